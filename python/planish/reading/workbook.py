"""Chooses a sheet of an Excel workbook, and gives it as CSV."""

import contextlib
import importlib.util
import io
import zipfile
from collections.abc import Iterator
from typing import Any

import pandas as pd

from planish.reading.limits import check_size
from planish.reading.rows import is_value

_ENGINES: dict[bytes, Any] = {b"PK\x03\x04": "openpyxl", b"\xd0\xcf\x11\xe0": "xlrd"}
_ROWS_THAT_DECIDE = 200
_END_OF_ROW = "\x1e"  # A control character, which cells do not hold


def is_workbook(data: bytes) -> bool:
    """Tell a workbook by its first bytes."""
    return data[:4] in _ENGINES


@contextlib.contextmanager
def _as_value_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each engine has errors of its own.
        raise ValueError(
            f"not a readable Excel workbook; if it is an archive, unpack it ({error})"
        ) from None


def _open(data: bytes) -> pd.ExcelFile:
    engine = _ENGINES[data[:4]]
    if importlib.util.find_spec(engine) is None:
        raise ImportError(f"Excel files need {engine}, which the extra 'planish[excel]' installs")
    with _as_value_errors():
        if engine == "xlrd":
            # Its remarks would go to standard output, among the results.
            return pd.ExcelFile(io.BytesIO(data), engine, engine_kwargs={"logfile": io.StringIO()})
        check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        return pd.ExcelFile(io.BytesIO(data), engine)


def _visible_sheets(file: Any) -> list[str]:
    if file.engine == "xlrd":
        return [sheet.name for sheet in file.book.sheets() if not sheet.visibility]
    return [sheet.title for sheet in file.book.worksheets if sheet.sheet_state == "visible"]


def _cells(file: pd.ExcelFile, name: str) -> pd.DataFrame:
    with _as_value_errors():
        return pd.read_excel(file, name, header=None, dtype=object, na_filter=False)


def _share_of_data(cells: pd.DataFrame) -> float:
    """Give the share of the first rows that hold a value.

    A row's first cell does not count among several, since a table of contents is numbered there.
    """
    rows = [
        [str(cell) for cell in row if cell != ""] for row in cells.to_numpy()[:_ROWS_THAT_DECIDE]
    ]
    rows = [row for row in rows if row]
    return sum(any(map(is_value, row[1:] or row)) for row in rows) / max(len(rows), 1)


def _first_with_data(file: pd.ExcelFile, names: list[str]) -> tuple[str, pd.DataFrame]:
    """Take the first sheet that is mostly data, or else the one that comes nearest."""
    best = (-1.0, "", pd.DataFrame())
    for name in names:
        cells = _cells(file, name)
        best = max(best, (_share_of_data(cells), name, cells), key=lambda sheet: sheet[0])
        if best[0] > 0.5:
            break
    return best[1:]


def sheet_as_csv(data: bytes, wanted: str | None) -> tuple[str, str, tuple[str, ...]]:
    """Give a sheet's text, its name, and the names of the other sheets."""
    with _open(data) as file:
        names = [str(name) for name in file.sheet_names]
        if wanted is None:
            name, cells = _first_with_data(file, _visible_sheets(file) or names)
        else:
            matches = [name for name in names if name.strip().lower() == wanted.strip().lower()]
            if not matches:
                raise ValueError(f"has no sheet {wanted!r}; give --sheet one of {names}")
            name, cells = matches[0], _cells(file, matches[0])
    # Line breaks within cells go, so that a line has the number of its row in the sheet.
    text = cells.to_csv(header=False, index=False, lineterminator=_END_OF_ROW)
    text = text.replace("\r", " ").replace("\n", " ").replace(_END_OF_ROW, "\n")
    return text, name, tuple(other for other in names if other != name)
