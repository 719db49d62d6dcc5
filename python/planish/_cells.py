"""Columns of text, and the errors for a cell that does not fit its column."""

import pandas as pd

#: A column's text, indexed by line number.
type Cells = pd.Series[str]

_SHOWN_CHARACTERS = 40


def complaint(cells: Cells, line: object, problem: str, unit: str = "line") -> ValueError:
    """Word an error about one cell."""
    shown = str(cells[line])[:_SHOWN_CHARACTERS]  # type: ignore[call-overload]
    return ValueError(f"{unit} {line}: {shown!r} in {cells.name} {problem}")


def unreadable(cells: Cells, line: object, problem: str) -> ValueError:
    """Word the error for a file's cell that holds no value, with the options that get past it."""
    text = str(cells[line])  # type: ignore[call-overload]
    remedy = f"leave out its line with --skip {line}"
    if len(text) <= _SHOWN_CHARACTERS:
        remedy = f"take it as missing with --missing={text!r}, or {remedy}"
    if not text.isascii():
        remedy += ". If its letters look wrong, name the file's encoding with --encoding"
    return complaint(cells, line, f"{problem}; {remedy}")
