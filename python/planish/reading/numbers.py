"""Numbers with a decimal point or a decimal comma."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from planish._cells import Cells, complaint, unreadable

_SPACERS = (
    " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
)
_CURRENCIES = "$€£¥￥₹"
# What stations write after a value that is estimated, or not final
_FOOTNOTE = r"(?:\s?[*#\N{DAGGER}]+|\s+(?i:provisional))"
_OTHER = {".": ",", ",": "."}


def _pattern(decimal: str) -> re.Pattern[str]:
    group = f"[{_OTHER[decimal]}{_SPACERS}]"
    lakhs = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}(?=\.)"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|{lakhs})"
    digits = rf"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    sign, money = "[-+\N{MINUS SIGN}]", f"[{_CURRENCIES}]"
    amount = rf"(?:{money}\s?)?{digits}(?:\s?(?:{money}|%))?"
    # Accounts put a negative amount in brackets.
    number = rf"{sign}?{amount}|{money}\s?{sign}{digits}|\({amount}\)"
    return re.compile(rf"({number}){_FOOTNOTE}?")


_PATTERNS = {decimal: _pattern(decimal) for decimal in _OTHER}
_TO_PLAIN = {
    decimal: str.maketrans(
        decimal + "\N{MINUS SIGN}(", ".--", other + _SPACERS + _CURRENCIES + "%)"
    )
    for decimal, other in _OTHER.items()
}


def looks_like_number(text: str) -> bool:
    """Tell whether the text is a number under either decimal mark."""
    return any(pattern.fullmatch(text) for pattern in _PATTERNS.values())


def proven_marks(cells: Iterable[str]) -> set[str]:
    """Give the decimal marks that some cell needs, since it is no number under the other."""
    proven = set()
    for text in cells:
        fitting = [mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(text)]
        if len(fitting) == 1:
            proven.add(fitting[0])
    return proven


def _decimal_mark(cells: Cells, sep: str, marks_elsewhere: Callable[[], set[str]]) -> str:
    """Decide by the column itself, by the other columns, and then by the separator."""
    for text in cells:
        if proven := proven_marks([text]):
            return proven.pop()
    marked = cells[cells.str.contains("[.,]")]
    marked = marked[marked.map(looks_like_number).astype(bool)]
    if marked.empty:
        return "."
    if len(elsewhere := marks_elsewhere()) == 1:
        return next(iter(elsewhere))
    usual = "," if sep == ";" else "."
    unusual = marked.str.contains(_OTHER[usual], regex=False)
    # 998 next to 2,821 suggests thousands.
    hundreds = sep != "," and len(marked) < len(cells) and bool(cells.str.len().min() >= 3)
    if not (unusual.any() or hundreds):
        return usual
    line = unusual.idxmax()
    raise complaint(
        cells, line, "could have decimals or thousands; give --decimal . or --decimal ,"
    )


def to_numbers(
    cells: Cells, decimal: str | None, sep: str, marks_elsewhere: Callable[[], set[str]]
) -> pd.Series[float]:
    """Convert a column without missing cells. Other columns may prove the decimal mark."""
    mark = decimal or _decimal_mark(cells, sep, marks_elsewhere)
    fits, amounts = _PATTERNS[mark].fullmatch, []
    for line, text in zip(cells.index, cells.tolist(), strict=True):
        if not (found := fits(text)):
            if looks_like_number(text):
                raise unreadable(cells, line, f"does not have the column's decimal mark {mark!r}")
            raise unreadable(cells, line, "is not a number")
        amounts.append(found[1])
        if amounts[-1].endswith("%") != amounts[0].endswith("%"):
            raise unreadable(cells, line, "mixes percentages and plain numbers")
    plain = [amount.translate(_TO_PLAIN[mark]) for amount in amounts]
    whole = all(
        text.lstrip("+-").isdigit() and len(text) <= 20 and abs(int(text)) < 2**63 for text in plain
    )
    return pd.Series(np.array([*map(int if whole else float, plain)]), cells.index, name=cells.name)
