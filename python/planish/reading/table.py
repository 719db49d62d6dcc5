"""Reads a table's columns, each as numbers, dates or text."""

import io
import re
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from planish import _options
from planish.reading.cells import MISSING, Cells
from planish.reading.dates import looks_like_date, plain_dates, to_dates
from planish.reading.layout import (
    COMMENT,
    find_layout,
    find_separator,
    too_many_fields,
    unwrap_cells,
)
from planish.reading.numbers import looks_like_number, proven_marks, to_numbers
from planish.reading.rows import FILLER, SPACES
from planish.reading.source import Source, read_text

# Before version 3.1, pandas rounds the last digits wrongly unless it is asked not to.
_ROUNDS_RIGHT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EVERY_DIGIT: dict[str, Any] = {} if _ROUNDS_RIGHT else {"float_precision": "round_trip"}
_PLAIN_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?")


def _key(name: str) -> str:
    return " ".join(name.split()).casefold()


def _kind(cells: list[str]) -> str:
    numbers, dates = sum(map(looks_like_number, cells)), sum(map(looks_like_date, cells))
    if not cells:
        return "empty"
    # 20121231 is both, and a date only if nearly all of its column's numbers are.
    if 2 * dates >= len(cells) and 4 * dates >= 3 * numbers:
        return "dates"
    return "numbers" if 2 * numbers >= len(cells) else "text"


class Table:
    """A file whose layout is known. Only the columns that are asked for are converted."""

    def __init__(
        self,
        source: Source,
        encoding: str | None = None,
        sep: str | None = None,
        dayfirst: bool | None = None,
        decimal: str | None = None,
    ) -> None:
        sep = {"\\t": "\t", "tab": "\t"}.get(sep or "", sep)
        if sep is not None and (not isinstance(sep, str) or len(sep) != 1 or sep in '"\r\n'):
            raise _options.refusal("sep", "one character, or 'tab'", sep)
        self._decimal = (
            None if decimal is None else _options.choice("decimal", decimal, {".": ".", ",": ","})
        )
        self._dayfirst = None if dayfirst is None else _options.flag("dayfirst", dayfirst)
        text, self._is_workbook = read_text(source, encoding)
        sep = "," if self._is_workbook else sep or find_separator(text)
        text = unwrap_cells(text, sep)
        self.layout = find_layout(text, sep)
        self.names = self.layout.names
        self.kinds = dict(zip(self.names, map(_kind, self.layout.sample), strict=True))
        body = text[self.layout.start : self.layout.end]
        body, self.comment_lines = COMMENT.subn("", body) if "#" in body else (body, 0)
        # A first row that is one field too long gives longer rows a column to show up in.
        self._body = (self.layout.sep.join(['""'] * (len(self.names) + 1)) + "\n" + body).encode()

    def find(self, wanted: str) -> str | None:
        """Give the column of this name, whatever its case or padding."""
        if wanted in self.names:
            return wanted
        matches = [name for name in self.names if _key(name) == _key(wanted)]
        return matches[0] if len(matches) == 1 else None

    def require(self, wanted: str) -> str:
        """Give the column of this name, or list the columns."""
        if (name := self.find(wanted)) is None:
            raise ValueError(f"has no column {wanted!r}; its columns are {self.listing()}")
        return name

    def listing(self) -> str:
        """List the columns for a message."""
        return ", ".join(map(repr, self.names[:40])) + (", ..." if len(self.names) > 40 else "")

    def _parse(self, places: list[int], as_text: list[int]) -> pd.DataFrame:
        """Give some columns and the surplus one, indexed by line."""
        surplus = len(self.names)
        missing: Any = {**dict.fromkeys(places, MISSING), surplus: [""]}
        # A column with stray text gets mixed types, and is then read again as text.
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame: pd.DataFrame = pd.read_csv(
                io.BytesIO(self._body),
                sep=r"\s+" if self.layout.sep == SPACES else self.layout.sep,
                header=None,
                names=range(surplus + 1),
                usecols=[*places, surplus],
                dtype=dict.fromkeys([*as_text, surplus], object),
                na_values=missing,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=self.layout.sep != "\t",
                **_EVERY_DIGIT,
            )
        frame.index += self.layout.first_line - 1
        extra = frame.iloc[:, -1].dropna()
        if len(extra := extra[extra.map(str.strip).astype(bool)]):
            raise too_many_fields(extra.index[0], surplus)
        return frame.iloc[1:]

    def _is_plain(self, place: int) -> bool:
        """Tell whether pandas can convert a column by itself, which is far quicker."""
        cells = self.layout.sample[place]
        if self.kinds[self.names[place]] != "numbers" or not all(
            map(_PLAIN_NUMBER.fullmatch, cells)
        ):
            return False
        if self._decimal:
            return self._decimal == "."
        return "." in proven_marks(cells) or not any("." in cell for cell in cells)

    def _convert(self, cells: Cells, kind: str) -> "pd.Series[Any]":
        if kind == "empty":
            kind = _kind(cells.iloc[:200].tolist())
        if kind == "dates":
            return to_dates(cells, self._dayfirst)
        if kind == "text":
            return cells.astype(str)
        samples = zip(self.layout.sample, self.kinds.values(), strict=True)
        others = (cell for sample, kind in samples if kind == "numbers" for cell in sample)
        elsewhere = {"."} if self._is_workbook else proven_marks(others)
        return to_numbers(cells, self._decimal, self.layout.sep, elsewhere)

    def read(self, kinds: dict[str, str]) -> pd.DataFrame:
        """Read columns as the given kinds, indexed by line, without the empty rows."""
        places = {name: self.names.index(name) for name in kinds}
        as_text = [
            place
            for name, place in places.items()
            if kinds[name] != "numbers" or not self._is_plain(place)
        ]
        frame = self._parse(list(places.values()), as_text)
        spoiled = [
            place
            for place in places.values()
            if place not in as_text and not self._came_out_plain(frame[place], place)
        ]
        if spoiled:
            frame[spoiled] = self._parse(spoiled, spoiled)[spoiled]
        columns = {}
        for name, place in places.items():
            column = frame[place].dropna().rename(name)
            if kinds[name] == "dates" and (dates := plain_dates(column)) is not None:
                column = dates
            elif place in as_text or place in spoiled:
                cells = pd.Series(
                    [cell.strip() for cell in column.tolist()], column.index, object, name
                )
                column = self._convert(cells[~cells.isin(MISSING)], kinds[name])
            elif self._is_whole(place) and not (column % 1).any():
                column = column.astype(np.int64)
            columns[name] = column
        table = pd.DataFrame(columns)
        return table.reindex(
            table.index.union(self._filled(frame.index.difference(table.index)), sort=True)
        ).sort_index()

    def _filled(self, lines: "pd.Index[int]") -> "pd.Index[int]":
        """Keep the lines that are not empty, although their wanted cells are missing."""
        texts = self._body.split(b"\n") if len(lines) else []
        return lines[
            [
                bool(texts[line - self.layout.first_line + 1].strip(FILLER.encode()))
                for line in lines
            ]
        ]

    def _is_whole(self, place: int) -> bool:
        return all(cell.lstrip("+-").isdigit() for cell in self.layout.sample[place])

    def _came_out_plain(self, column: "pd.Series[Any]", place: int) -> bool:
        if column.dtype.kind != "f" or np.isinf(column).any():
            return False
        # After whole numbers, 1.234 may be a thousand; and very long ones have lost digits.
        return not self._is_whole(place) or not ((column % 1 > 0) | (column.abs() > 2**53)).any()


def read_table(
    path: Source,
    *,
    encoding: str | None = None,
    sep: str | None = None,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    columns: Iterable[str] | None = None,
) -> pd.DataFrame:
    r"""Read a CSV, TSV or Excel file as vendors and spreadsheets write it.

    Titles, comments, extra header rows, empty rows and footers are skipped. Columns become numbers,
    dates or text, and the rows keep their order. What is ambiguous raises a `ValueError` that names
    the line and the option that settles it.

    Parameters
    ----------
    path : path or open file
        ``"-"`` is standard input. Of a workbook, the first sheet is read.
    encoding, sep, decimal : str, optional
        The text's encoding, the separator and the decimal mark, if they should not be detected.
    dayfirst : bool, optional
        Whether 01/02/2024 is the first of February.
    columns : iterable of str, optional
        Read only these. Names match whatever their case or padding.

    Examples
    --------
    >>> import io, planish
    >>> file = io.StringIO("Prices\nDatum;Kurs\n28.09.2018;2.821,35\n27.09.2018;null\n")
    >>> planish.read_table(file)
           Datum     Kurs
    0 2018-09-28  2821.35
    1 2018-09-27      NaN
    """
    try:
        table = Table(path, encoding, sep, dayfirst, decimal)
        wanted = [columns] if isinstance(columns, str) else columns
        names = table.names if wanted is None else [table.require(name) for name in wanted]
        return table.read({name: table.kinds[name] for name in names}).reset_index(drop=True)
    except ValueError as error:
        message = str(error)
        for option, keyword in _KEYWORDS.items():
            message = message.replace(option, keyword)
        where = "the table" if hasattr(path, "read") else path
        raise ValueError(f"{where}: {message}") from None


#: Messages name the command's options; these are the same for `read_table`.
_KEYWORDS = {
    "--dayfirst or --monthfirst": "dayfirst=True or dayfirst=False",
    "--decimal . or --decimal ,": "decimal='.' or decimal=','",
    "--sep ';' or --sep ,": "sep=';' or sep=','",
    "--encoding": "encoding=",
}
