"""Finds a table's header, among titles above it and rows of units or tickers below."""

from collections import Counter
from itertools import accumulate

from planish.reading.rows import SEPARATORS, Body, Row, is_value, split

_FAMILIAR_NAMES = {"date", "time", "close", "price", "value", "x", "y", "日期"}


def _names_of(row: Row, width: int) -> list[str]:
    """Allow a header to have another separator than its rows."""
    others = (split(row.text, sep) for sep in SEPARATORS) if len(row.cells) == 1 else ()
    return next((cells for cells in others if len(cells) == width), row.cells)


def _counts_up(row: Row) -> bool:
    """Tell a header of years, or of pandas' column numbers, after one label."""
    label, *rest = row.cells
    if is_value(label) or len(rest) < 2 or not (rest[0] == "0" or len(rest[0]) == 4):
        return False
    return rest[0].isdecimal() and rest == [str(int(rest[0]) + i) for i in range(len(rest))]


def _with_lower_rows(names: list[str], lower: list[list[str]]) -> list[str]:
    counts = Counter(names)
    names = [
        " ".join([name, *(row[i] for row in lower if i < len(row))]).strip()
        if counts[name] > 1
        else name
        for i, name in enumerate(names)
    ]
    # Several header rows end with the name of the index.
    return lower[-1] + names[1:] if lower and len(lower[-1]) == 1 < len(names) else names


def find_header(rows: list[Row], body: Body) -> tuple[list[str] | None, int]:
    """Give the names, if there are any, and the first row of data."""
    if len(rows) > 1 and _counts_up(rows[0]) and not _counts_up(rows[1]):
        return rows[0].cells, 1
    tests = (body.is_clean, body.has_values)
    first = next((i for test in tests for i, row in enumerate(rows) if test(row)), 0)
    while first > 0 and body.may_be_data(rows[first - 1]):
        first -= 1
    above = [_names_of(row, body.width) for row in rows[:first]]
    blocks = list(accumulate(row.after_gap for row in rows[:first]))

    def rank(i: int) -> tuple[bool, bool, bool, int, int, int]:
        names = {cell.casefold() for cell in above[i] if cell}
        wordy = not any(is_value(name) or name.endswith(":") for name in names)
        familiar = bool(names & _FAMILIAR_NAMES)
        return (
            len(above[i]) >= body.width,
            wordy,
            familiar,
            blocks[i],
            min(len(names), body.width),
            -i,
        )

    header = max(range(first), key=rank, default=None)
    if header is None or len(above[header]) < min(2, body.width):
        return None, first
    names_index = first - 1 > header and len(rows[first - 1].cells) == 1
    for i in range(header + 1, first):
        one_ticker = names_index or (len(above[i]) > 2 and len(set(above[i][1:])) == 1)
        if rows[i].is_garbled_data() or (body.has_values(rows[i]) and not one_ticker):
            first = i
            break
    return _with_lower_rows(above[header], above[header + 1 : first]), first


def distinct(names: list[str]) -> list[str]:
    """Name the unnamed columns, and tell repeated names apart."""
    counts = Counter(names)
    return [
        f"column {i}" if not name else name if counts[name] == 1 else f"{name} (column {i})"
        for i, name in enumerate(names, 1)
    ]
