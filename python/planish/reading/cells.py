"""What a cell's text can be, and the error for one that does not fit its column."""

from typing import TYPE_CHECKING, TypeAlias

import pandas as pd

if TYPE_CHECKING:
    #: A column's text, indexed by line number.
    Cells: TypeAlias = pd.Series[str]
else:
    Cells = pd.Series

_MISSING_WORDS = ("null", "nan", "NaN", "na", "n/a", "#n/a", "n.a.", "<na>", "none", "nil", "NaT")
MISSING = frozenset(
    {"", ".", "?", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}"}
    | {spell(word) for word in _MISSING_WORDS for spell in (str, str.upper, str.title)}
)


def complaint(cells: Cells, line: object, problem: str, unit: str = "line") -> ValueError:
    """Word an error about one cell."""
    shown = str(cells[line])[:40]  # type: ignore[call-overload]
    return ValueError(f"{unit} {line}: {shown!r} in {cells.name} {problem}")
