"""Reads a table's columns, each as numbers, dates or text."""

import functools
import re
from typing import Any

import numpy as np
import pandas as pd

from planish._cells import Cells
from planish._containers import EXACT_INTEGERS
from planish.dates.spellings import are_dates, plain_dates, to_dates
from planish.reading import joined_dates
from planish.reading.layout import blank_lines, find_layout, find_separator, from_header_on
from planish.reading.missing import BLANKS, MISSING, codes_of_nines
from planish.reading.numbers import looks_like_number, proven_marks, to_numbers
from planish.reading.options import ReadOptions
from planish.reading.parsing import parse
from planish.reading.quoting import COMMENT, SPACES, unwrap_cells
from planish.reading.rows import FILLER
from planish.reading.source import Source, read_text
from planish.reading.widths import is_remark, settle_short_rows, too_many_fields

_PLAIN_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?")
_PLAIN_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?", re.ASCII)
_CELLS_THAT_DECIDE = 200


def _key(name: str) -> str:
    return " ".join(name.split()).casefold()


def _kind(cells: list[str], heading: str) -> str:
    if not cells:
        return "empty"
    if are_dates(cells, heading):
        return "dates"
    return "numbers" if 2 * sum(map(looks_like_number, cells)) >= len(cells) else "text"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class Table:
    """A file whose layout is known. Only the columns that are asked for are converted."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self._options = options
        self._missing = MISSING | options.missing.texts
        text, self._encoding, self._sheet, self._other_sheets = read_text(
            source, options.encoding, options.sheet
        )
        text = blank_lines(text, options.skip)
        if options.header:
            text = from_header_on(text, options.header)
        try:
            sep = "," if self._sheet is not None else options.sep or find_separator(text)
            text = unwrap_cells(text, sep)
            self._layout = layout = find_layout(text, sep, options.header)
        except ValueError as error:
            raise ValueError(f"{error}{self._other_sheets_hint()}") from None
        self.names = layout.names
        self._places = {name: place for place, name in enumerate(self.names)}
        self._kinds: dict[str, str] = {}
        self._joined: dict[str, list[str]] = {}
        rows = text[layout.start : layout.end]
        rows, self._comment_lines = COMMENT.subn("", rows) if "#" in rows else (rows, 0)
        self._body = rows.encode()
        self._may_have_short_rows = not options.ragged
        self._short_rows = 0
        self._remarks: list[str] = []
        self._codes_found: list[str] = []

    def sample(self, name: str) -> list[str]:
        """Give a column's first cells, without the missing ones."""
        place = self._places[name]
        cells = (row[place] for row in self._layout.first_rows if place < len(row))
        return [cell for cell in cells if cell not in self._missing]

    def kind(self, name: str) -> str:
        """Give "numbers", "dates", "text" or "empty", by a column's first cells."""
        if name not in self._kinds:
            self._kinds[name] = _kind(self.sample(name), name)
        return self._kinds[name]

    def find(self, wanted: str) -> str | None:
        """Give the column of this name, whatever its case or padding."""
        if wanted in self._places:
            return wanted
        matches = [name for name in self.names if _key(name) == _key(wanted)]
        others = self._layout.other_names.items()
        matches = matches or [self.names[i] for name, i in others if _key(name) == _key(wanted)]
        return matches[0] if len(matches) == 1 else None

    def require(self, wanted: str) -> str:
        """Give the column of this name, or list the columns. ``Year+Month`` joins two."""
        if (name := self.find(wanted)) is not None:
            return name
        if "+" in wanted.strip("+"):
            parts = [self.require(part) for part in wanted.split("+")]
            return self.join("+".join(parts), parts)
        raise ValueError(f"has no column {wanted!r}; its columns are {self.listing()}")

    def join(self, name: str, parts: list[str]) -> str:
        """Add a column of dates that is made of others."""
        if len(set(parts)) < len(parts):
            raise ValueError(f"cannot join {name}: a column is named twice")
        self._joined[name], self._kinds[name] = parts, "dates"
        return name

    def parts(self, name: str) -> list[str]:
        """Give the columns of the file that a column is made of."""
        return self._joined.get(name, [name])

    def listing(self) -> str:
        """List the columns for a message, with the options that would give other ones."""
        names = ", ".join(map(repr, self.names[:40])) + (", ..." if len(self.names) > 40 else "")
        options = "--header" if names.isascii() or self._sheet else "--header or --encoding"
        return f"{names}. If those are not its names, give {options}{self._other_sheets_hint()}"

    def _other_sheets_hint(self) -> str:
        if not self._other_sheets:
            return ""
        others = ", ".join(map(repr, self._other_sheets[:40]))
        return f". That is the sheet {self._sheet!r}; --sheet also takes {others}"

    def notes(self) -> list[str]:
        """Say what was decided about the file, and about the columns that have been read."""
        layout = self._layout
        skipped = {
            "title line": layout.title_lines,
            "comment line": self._comment_lines,
            "footer line": layout.footer_lines,
        }
        # They are shown, since one such as "million" would belong to its number.
        words = ", ".join(repr(word[:20]) for word in list(dict.fromkeys(self._remarks))[:5])
        remarks = f"{_counted(len(self._remarks), 'trailing remark')} skipped ({words})"
        short = f"{_counted(self._short_rows, 'short row')} taken as lacking the last cells"
        return [
            *([f"sheet {self._sheet!r}"] if self._sheet is not None else []),
            *([f"encoding {self._encoding}"] if self._encoding else []),
            *([f"header on line {layout.header_line}"] if (layout.header_line or 1) > 1 else []),
            *(f"{_counted(count, what)} skipped" for what, count in skipped.items() if count),
            *([remarks] if self._remarks else []),
            *([short] if self._short_rows else []),
            *self._codes_found,
        ]

    def _parse(self, places: list[int], as_text: set[int]) -> pd.DataFrame:
        """Give some columns and the surplus one, indexed by line."""
        layout, width = self._layout, len(self.names)
        missing = {place: BLANKS if place in as_text else self._missing for place in places}
        typed = (self.names[place] for place in places if place not in as_text)
        dates = {self._places[n]: self.sample(n)[0] for n in typed if self.kind(n) == "dates"}
        frame = parse(self._body, layout.sep, width, missing, as_text, dates, self._options.threads)
        frame.index = pd.RangeIndex(layout.first_line, layout.first_line + len(frame))
        self._remarks = []
        for line, cell in frame.iloc[:, -1].dropna().items():
            if self._layout.takes_remarks and is_remark(str(cell).strip()):
                self._remarks.append(str(cell).strip())
            elif str(cell).strip():
                raise too_many_fields(line, width)
        return frame

    def _parse_whole_rows(self, places: list[int], as_text: set[int]) -> pd.DataFrame:
        """Parse, and see to short rows. There are none if the last column has no gaps."""
        frame, layout, last = self._parse(places, as_text), self._layout, len(self.names) - 1
        # A word in the last column may be a remark that has slipped into a gap.
        may_be_remark = layout.sep == SPACES and layout.takes_remarks
        is_full = last in places and not frame[last].hasnans
        is_full = is_full and not (may_be_remark and frame[last].dtype.kind not in "if")
        if not self._may_have_short_rows or is_full:
            return frame
        settled, self._short_rows = settle_short_rows(
            self._body, layout.sep, last + 1, layout.first_line, layout.takes_remarks
        )
        self._may_have_short_rows = False
        if settled is self._body:
            return frame
        self._body = settled
        return self._parse(places, as_text)

    def _is_plain(self, name: str) -> bool:
        """Tell whether pandas can convert a column by itself, which is far quicker."""
        cells = self.sample(name)
        if self.kind(name) == "dates":
            # pandas would take these two words for dates.
            has_words = b"o" in self._body and re.search(b"now|today", self._body)
            return all(map(_PLAIN_DATE.fullmatch, cells)) and not has_words
        if self.kind(name) != "numbers" or not all(map(_PLAIN_NUMBER.fullmatch, cells)):
            return False
        if self._options.decimal:
            return self._options.decimal == "."
        return any("." in proven_marks([cell]) for cell in cells) or "." not in "".join(cells)

    def _is_whole(self, name: str) -> bool:
        return all(cell.lstrip("+-").isdigit() for cell in self.sample(name))

    def _came_out_plain(self, column: pd.Series[Any], name: str) -> bool:
        if self.kind(name) == "dates":
            return column.dtype.kind == "M"
        if column.dtype.kind != "f" or np.isinf(column).any():
            return False
        if not self._is_whole(name):
            return True
        # After whole numbers, 1.234 may be a thousand; and very long ones have lost digits.
        return not ((column % 1 > 0) | (column.abs() > EXACT_INTEGERS)).any()

    @functools.cached_property
    def _proven_marks(self) -> set[str]:
        if self._sheet is not None:
            return {"."}
        numeric = (name for name in self.names if self.kind(name) == "numbers")
        return proven_marks(cell for name in numeric for cell in self.sample(name))

    def _from_text(self, column: Cells, name: str, kind: str) -> pd.Series[Any]:
        if kind == "dates" and not self._options.missing.texts:  # noqa: SIM102
            if (dates := plain_dates(column)) is not None:
                return dates
        cells = pd.Series([cell.strip() for cell in column.tolist()], column.index, object, name)
        cells = cells[~cells.isin(BLANKS | self._options.missing.texts)]
        values = cells[~cells.isin(MISSING)]
        if kind == "empty" and len(cells):
            kind = _kind(values.iloc[:_CELLS_THAT_DECIDE].tolist(), name)
            kind = "text" if kind == "empty" else kind
        if kind == "text":
            return cells.astype(str)
        if kind == "dates":
            return to_dates(values, name, self._options.dayfirst)
        return to_numbers(
            values, self._options.decimal, self._layout.sep, lambda: self._proven_marks
        )

    def _without_codes(self, column: pd.Series[Any], name: str) -> pd.Series[Any]:
        codes = self._options.missing
        if codes.numbers:
            column = column[~column.isin(codes.numbers)]
        for code in codes_of_nines(column.to_numpy()) if codes.finds_nines else ():
            is_code = column == code
            column = column[~is_code]
            self._codes_found.append(
                f"{code:.15g} in {name} taken as missing {_counted(int(is_code.sum()), 'time')} "
                "(--missing none keeps it)"
            )
        return column

    def _columns(self, kinds: dict[str, str]) -> tuple[dict[str, Any], pd.Index[int]]:
        """Give columns of the file without their missing cells, and the numbers of all lines."""
        places = {name: self._places[name] for name in kinds}
        as_text = {places[n] for n in kinds if kinds[n] != self.kind(n) or not self._is_plain(n)}
        frame = self._parse_whole_rows(list(places.values()), as_text)
        spoiled = [
            place
            for name, place in places.items()
            if place not in as_text and not self._came_out_plain(frame[place], name)
        ]
        if spoiled:
            frame[spoiled] = self._parse(spoiled, set(spoiled))[spoiled]
            as_text.update(spoiled)
        columns = {}
        for name, place in places.items():
            column = frame[place].dropna().rename(name)
            if place in as_text:
                column = self._from_text(column, name, kinds[name])
            elif kinds[name] == "numbers" and self._is_whole(name):
                column = column.astype(np.int64)
            columns[name] = (
                self._without_codes(column, name) if column.dtype.kind in "if" else column
            )
        return columns, frame.index

    def read(self, kinds: dict[str, str]) -> pd.DataFrame:
        """Read columns as the given kinds, indexed by line, without the empty rows."""
        own = {name: kind for name, kind in kinds.items() if name not in self._joined}
        columns, lines = self._columns(own) if own else ({}, pd.Index([], dtype=np.int64))
        for name in (name for name in kinds if name in self._joined):
            parts = {p: "dates" if self.kind(p) == "dates" else "text" for p in self._joined[name]}
            cells, lines = self._columns(parts)
            columns[name] = joined_dates.join(pd.DataFrame(cells).sort_index())
        lines = self._filled_lines(lines, [column.index for column in columns.values()])
        return pd.DataFrame({name: _spread(columns[name], lines) for name in kinds}, lines)

    def _filled_lines(self, lines: pd.Index[int], with_values: list[Any]) -> pd.Index[int]:
        """Leave out the empty lines, but not those on which only the wanted cells are missing."""
        if any(len(some) == len(lines) for some in with_values):
            return lines
        filled = np.zeros(len(lines), bool)
        for some in with_values:
            filled[some.to_numpy(np.int64) - lines[0]] = True
        texts = self._body.split(b"\n")
        for place in np.flatnonzero(~filled):
            filled[place] = bool(texts[place].strip(FILLER.encode()))
        return lines[filled]


def _spread(column: pd.Series[Any], lines: pd.Index[int]) -> pd.Series[Any]:
    """Put the missing cells back. Integers become floats, unless they would lose digits."""
    if len(column) == len(lines):
        return column.set_axis(lines)
    if column.dtype.kind == "i" and (column.abs() > EXACT_INTEGERS).any():
        column = column.astype("Int64")
    return column.reindex(lines)
