"""The reader as one function."""

import re
from collections.abc import Iterable
from typing import Literal

import pandas as pd

from planish.reading.options import ReadOptions
from planish.reading.source import Source
from planish.reading.table import Table

#: Messages name the command's options; these patterns turn them into the function's.
_KEYWORDS = {
    "--dayfirst or --monthfirst": "dayfirst=True or dayfirst=False",
    r"--(decimal|sep) '?([.,;])'?": r"\1='\2'",
    r"--(header|missing) none": r"\1='none'",
    r"--(header|skip) (\d+)": r"\1=\2",
    r"--(encoding|header|missing|sep|sheet)\b=?": r"\1=",
    "--ragged": "ragged=True",
}


def _with_keywords(message: str) -> str:
    for option, keyword in _KEYWORDS.items():
        message = re.sub(option, keyword, message)
    return message


def read_table(
    path: Source,
    *,
    encoding: str | None = None,
    sep: str | None = None,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    columns: Iterable[str] | None = None,
    sheet: str | None = None,
    header: int | Literal["none"] | None = None,
    missing: str | float | Iterable[str | float] | None = None,
    skip: int | Iterable[int] | None = None,
    ragged: bool = False,
) -> pd.DataFrame:
    r"""Read a CSV, TSV or Excel file as vendors and spreadsheets write it.

    Titles, comments, extra header rows, empty rows and footers are skipped. Columns become numbers,
    dates or text, and the rows keep their order. What is ambiguous raises a `ValueError` that names
    the line and the option that settles it. ``attrs["notes"]`` lists what the reader decided.

    Parameters
    ----------
    path : path or open file
        ``"-"`` is standard input.
    encoding, sep, decimal : str, optional
        The text's encoding, the separator and the decimal mark, if they should not be detected.
    dayfirst : bool, optional
        Whether 01/02/2024 is the first of February.
    columns : iterable of str, optional
        Read only these. Names match whatever their case or padding, and ``"Year+Month+Day"`` joins
        columns into one of dates.
    sheet : str, optional
        Of a workbook. By default, the first visible one with data.
    header : int or "none", optional
        The line with the names, counted from 1. Columns past the last name are numbered.
    missing : str, number or list of those, optional
        Further codes for a missing value. A code such as -99.99, far below all other values of
        its column, is missing anyway; ``"none"`` turns that rule off.
    skip : int or iterable of int, optional
        Lines to leave out, counted from 1.
    ragged : bool
        Take any row with too few fields as lacking its last cells.

    Examples
    --------
    >>> import io, planish
    >>> file = io.StringIO("Prices\nDatum;Kurs\n28.09.2018;2.821,35\n27.09.2018;null\n")
    >>> planish.read_table(file)
           Datum     Kurs
    0 2018-09-28  2821.35
    1 2018-09-27      NaN
    """
    options = ReadOptions.checked(locals())
    try:
        table = Table(path, options)
        wanted = [columns] if isinstance(columns, str) else columns
        names = table.names if wanted is None else [table.require(name) for name in wanted]
        frame = table.read({name: table.kind(name) for name in names}).reset_index(drop=True)
    except ValueError as error:
        where = "the table" if hasattr(path, "read") else path
        raise ValueError(f"{where}: {_with_keywords(str(error))}") from None
    frame.attrs["notes"] = [_with_keywords(note) for note in table.notes()]
    return frame
