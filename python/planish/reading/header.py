"""Finds a table's header, among titles above it and rows of units or tickers below."""

from collections import Counter
from itertools import accumulate

from planish.reading.quoting import SEPARATORS, SPACES, fields, split
from planish.reading.rows import Body, Row, is_value

_FAMILIAR_NAMES = {"date", "time", "close", "price", "value", "x", "y", "year", "yyyy", "日期"}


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
    names_index = lower and len(lower[-1]) == 1 < len(names) and lower[-1][0].strip("-=_")
    return lower[-1] + names[1:] if names_index else names


def _is_prose(row: Row, body: Body, sep: str) -> bool:
    """Tell a sentence, which spaces cut into cells too, from names that are spaced as the data."""
    if sep != SPACES:
        return False
    text = row.text.strip()
    return text.endswith((".", ":")) or ("  " in body.usual_row.text.strip() and "  " not in text)


def _first_data_row(rows: list[Row], body: Body, earliest: int) -> int:
    later = range(earliest, len(rows))
    tests = (body.is_clean, body.has_values)
    first = next((i for test in tests for i in later if test(rows[i])), earliest)
    while first > earliest and body.may_be_data(rows[first - 1]):
        first -= 1
    return first


def _likeliest_header(above: list[Row], body: Body, sep: str) -> int | None:
    """Choose among the lines above the data. Each criterion breaks the ties of those before it."""
    blocks = list(accumulate(row.after_gap for row in above))
    data_fields = len(fields(body.usual_row.text, sep))

    def rank(i: int) -> tuple[int, ...]:
        cells = _names_of(above[i], body.width)
        names = {cell.casefold() for cell in cells if cell}
        is_prose = _is_prose(above[i], body, sep)
        return (
            len(cells) == body.width or not is_prose,
            len(cells) >= body.width,
            not any(is_value(name) or name.endswith(":") for name in names),
            bool(names & _FAMILIAR_NAMES),
            not is_prose,
            blocks[i],
            min(len(names), body.width),
            -abs(len(cells) - data_fields),
            -i,
        )

    header = max(range(len(above)), key=rank, default=None)
    if header is None or len(_names_of(above[header], body.width)) < min(2, body.width):
        return None
    return header


def names_and_data(rows: list[Row], body: Body, header: int) -> tuple[list[str], int]:
    """Give the names of a known header, and the first row of data after any rows of units."""
    first = _first_data_row(rows, body, header + 1)
    lower = [_names_of(row, body.width) for row in rows[header + 1 : first]]
    names_index = bool(lower) and len(rows[first - 1].cells) == 1
    for i, cells in enumerate(lower):
        row = rows[header + 1 + i]
        one_ticker = names_index or (len(cells) > 2 and len(set(cells[1:])) == 1)
        if row.is_garbled_data() or (body.has_values(row) and not one_ticker):
            first, lower = header + 1 + i, lower[:i]
            break
    return _with_lower_rows(_names_of(rows[header], body.width), lower), first


def find_header(rows: list[Row], body: Body, sep: str) -> tuple[int | None, int]:
    """Give the row of names, if there is one, and a row at which the data start without one."""
    full = next(i for i, row in enumerate(rows) if len(row.cells) >= body.width)
    for row in rows[full + 1 :]:
        if len(row.cells) <= len(rows[full].cells) or body.has_values(row):
            break
        full += 1
    if full + 1 < len(rows) and _counts_up(rows[full]) and not _counts_up(rows[full + 1]):
        return full, full + 1
    # Narrower lines above a full line of words are titles, even if they hold a date or a number.
    is_words = not body.has_values(rows[full]) and any(map(body.has_values, rows[full:]))
    first = _first_data_row(rows, body, full if is_words else 0)
    return _likeliest_header(rows[:first], body, sep), first


def distinct(names: list[str]) -> list[str]:
    """Name the unnamed columns, and tell repeated names apart."""
    counts = Counter(names)
    return [
        f"column {i}" if not name else name if counts[name] == 1 else f"{name} (column {i})"
        for i, name in enumerate(names, 1)
    ]
