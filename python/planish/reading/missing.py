"""The ways in which files mark a missing value."""

import contextlib
import re
from typing import Any, NamedTuple, Self

import numpy as np

from planish._types import Array

_WORDS = ("null", "nan", "NaN", "na", "n/a", "#n/a", "n.a.", "<na>", "none", "nil", "NaT")
#: Missing in any column
BLANKS = frozenset(
    {"", ".", "?", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}"}
    | {spell(word) for word in _WORDS for spell in (str, str.upper, str.title)}
)
#: Missing among numbers or dates. In a column of text, stars may be a rating.
MISSING = BLANKS | {mark * length for mark in "*-." for length in range(1, 13)}

_NINES = re.compile(r"-9+\.(9+|0)")


class MissingCodes(NamedTuple):
    """The user's further codes, and whether codes of nines are looked for."""

    texts: frozenset[str]
    numbers: list[float]
    finds_nines: bool

    @classmethod
    def of(cls, codes: list[Any]) -> Self:
        """Take codes as text or numbers. ``"none"`` turns the rule of nines off."""
        texts = {str(code).strip() for code in codes}
        numbers = []
        for text in texts:
            with contextlib.suppress(ValueError):
                numbers.append(float(text))
        return cls(frozenset(texts - {"none"}), numbers, "none" not in texts)


def codes_of_nines(values: Array) -> list[float]:
    """Give the codes such as -99.99 or -999 that lie far below all other values of a column."""
    codes = []
    while len(values) and _NINES.fullmatch(repr(code := float(values.min()))):
        values = values[values > code]
        if not _is_far_below(code, values):
            break
        codes.append(code)
    return codes


def _is_far_below(code: float, others: Array) -> bool:
    least = float(others.min()) if len(others) else 0.0
    # An amount such as rainfall may spread widely, but it does not reach far below zero.
    if code <= -99 and least > code / 10:
        return True
    with np.errstate(over="ignore"):
        return bool(len(others) and least - code > max(-code / 2, 3 * others.std()))
