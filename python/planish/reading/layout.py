"""Finds the table in a text: its separator, its header, and where its rows start and end."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from planish.reading.cells import MISSING
from planish.reading.dates import looks_like_date
from planish.reading.numbers import looks_like_number

SPACES = " "
_SEPARATORS = ("\t", ";", ",", "|")
_SAMPLED_LINES = 200
_LONGEST_FOOTER = 50
# A spreadsheet's errors, such as #N/A and #REF!, are cells.
COMMENT = re.compile(r"^[ \t]*#(?!N/A|[A-Z/0]+[!?]).*", re.MULTILINE)
_LINE = re.compile(r"^.+", re.MULTILINE)
_FILLER = ' \t\n,;|"'
_SUMMARY = re.compile(r"(?i)(grand )?total|sum|mean|average|count|source|合计|总计|平均|.*:$")
_FAMILIAR_NAMES = {"date", "time", "close", "price", "value", "x", "y", "日期"}


class _Row(NamedTuple):
    start: int  # In the text
    text: str
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    """Where a text's table is, and a sample of its cells."""

    sep: str
    names: list[str]
    start: int
    end: int
    first_line: int
    footer_lines: int
    sample: list[list[str]]  # A list a column, without missing cells


def _split(line: str, sep: str) -> list[str]:
    try:
        cells = next(
            csv.reader(
                [line.strip() if sep == SPACES else line],
                delimiter=sep,
                skipinitialspace=sep != "\t",
            ),
            [],
        )
    except csv.Error as error:
        raise ValueError(f"is not a table: {error}") from None
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_value(cell: str) -> bool:
    return len(cell) < 64 and (looks_like_number(cell) or looks_like_date(cell))


def _separator(lines: list[str]) -> str:
    """Take the one that cuts the lines into several cells, most of which are numbers or dates."""

    def merit(sep: str) -> float:
        rows = [[cell for cell in _split(line, sep) if cell] for line in lines if sep in line]
        return sum(sum(_is_value(c) or c in MISSING for c in row) / len(row) for row in rows if row)

    best = max(_SEPARATORS, key=merit)
    # Spaces also lie within dates, so they separate only what nothing else does.
    whole = sum(_is_value(line.strip()) for line in lines)
    return SPACES if merit(SPACES) > 2 * max(merit(best), whole) else best


class _Body:
    """Tells rows of data from other lines, by the columns that mostly hold numbers or dates."""

    def __init__(self, rows: list[_Row]) -> None:
        widths = Counter(len(row.cells) for row in rows if any(map(_is_value, row.cells)))
        if not widths:
            raise ValueError("has no rows of numbers or dates")
        self.width = max(widths, key=lambda width: (widths[width], width))
        columns = zip(*(row.cells for row in rows if len(row.cells) == self.width), strict=True)
        present = ([cell for cell in column if cell not in MISSING] for column in columns)
        self.typed = [
            i
            for i, cells in enumerate(present)
            if cells and 2 * sum(map(_is_value, cells)) >= len(cells)
        ]

    def verdicts(self, row: _Row) -> list[bool]:
        """Tell for each of the row's cells in those columns whether it is a value."""
        cells = (row.cells[i] for i in self.typed if i < len(row.cells))
        return [_is_value(cell) for cell in cells if cell not in MISSING]

    def is_clean(self, row: _Row) -> bool:
        verdicts = self.verdicts(row)
        return len(verdicts) >= min(2, max(1, len(self.typed))) and all(verdicts)

    def may_be_data(self, row: _Row) -> bool:
        """Include a row with gaps or stray text, which must be reported and not skipped."""
        lead = next((row.cells[i] for i in self.typed if i < len(row.cells)), "")
        return _is_value(lead) or (
            len(row.cells) > 1 and all(cell in MISSING for cell in row.cells)
        )


def _first_data_row(rows: list[_Row], body: _Body) -> int:
    first = next((i for i, row in enumerate(rows) if body.is_clean(row)), None)
    if first is None:
        first = next((i for i, row in enumerate(rows) if any(body.verdicts(row))), 0)
    # Rows with stray text may come before the first clean one.
    while first > 0:
        row = rows[first - 1]
        under_header = first > 1 and len(rows[first - 2].cells) >= body.width
        one_ticker = len(row.cells) > 2 and len(set(row.cells[1:])) == 1
        if not (
            body.may_be_data(row) or (under_header and any(body.verdicts(row)) and not one_ticker)
        ):
            break
        first -= 1
    return first


def too_many_fields(line: object, names: int) -> ValueError:
    """Word the error for a row that is longer than the header."""
    return ValueError(
        f"line {line} has more fields than the {names} names of the header; add the missing "
        "name to the header, or put quotes around a value that holds the separator"
    )


def _header_cells(row: _Row, width: int) -> list[str]:
    """Allow a header to have another separator than its rows."""
    others = (_split(row.text, sep) for sep in _SEPARATORS) if len(row.cells) == 1 else ()
    return next((cells for cells in others if len(cells) == width), row.cells)


def _names(above: list[list[str]], width: int) -> list[str]:
    """Choose the header among titles above it and rows of units or tickers below."""

    def rank(i: int) -> tuple[bool, bool, bool, int, int]:
        names = {cell.casefold() for cell in above[i] if cell}
        wordy = not any(_is_value(name) or name.endswith(":") for name in names)
        familiar = bool(names & _FAMILIAR_NAMES)
        return len(above[i]) >= width, wordy, familiar, min(len(names), width), -i

    chosen = max(range(len(above)), key=rank, default=None)
    if chosen is None or len(above[chosen]) < min(2, width):
        return [f"column {i + 1}" for i in range(width)]
    names, below = list(above[chosen]), above[chosen + 1 :]
    if below and len(below[-1]) == 1:
        names[0] = below[-1][0]  # Several header rows end with the name of the index.
    counts = Counter(names)
    for i, name in enumerate(names):
        if not name:
            names[i] = f"column {i + 1}"
        elif counts[name] > 1:
            extra = [row[i] for row in below if i < len(row) and row[i]]
            names[i] = " ".join([name, *extra])
    counts = Counter(names)
    return [
        name if counts[name] == 1 else f"{name} (column {i + 1})" for i, name in enumerate(names)
    ]


def _lines_backward(text: str) -> Iterator[tuple[int, str]]:
    end = len(text)
    while end > 0:
        start = text.rfind("\n", 0, end) + 1
        yield start, text[start:end]
        end = start - 1


def _footer(text: str, sep: str, body: _Body, start: int) -> tuple[int, int]:
    """Give where the rows end, and how many lines with text follow."""
    end, count = len(text), 0
    for place, line in _lines_backward(text):
        if not (cells := _split(line, sep)) or COMMENT.match(line):
            continue
        row = _Row(place, line, cells)
        lone_cell = body.width == 1 and cells[0][:1].isdigit()
        set_apart = not text[text.rfind("\n", 0, max(place - 1, 0)) + 1 : place].strip(_FILLER)
        mistyped = any(body.verdicts(row)) and not (set_apart or _SUMMARY.match(cells[0]))
        if place <= start or body.may_be_data(row) or mistyped or lone_cell:
            return end, count
        end, count = place, count + 1
        if count > _LONGEST_FOOTER:
            break
    return len(text), 0


def _commented_header(text: str, first: _Row, sep: str, width: int) -> list[list[str]]:
    """Find a header that is written as a comment, as NumPy does."""
    for _, line in _lines_backward(text[: first.start]):
        if line.strip():
            options = (_split(line.lstrip("# "), sep), _split(line, sep))
            return [cells for cells in options if COMMENT.match(line) and len(cells) == width][:1]
    return []


def find_layout(text: str, sep: str | None) -> Layout:
    """Work out the layout from the first and the last lines."""
    with_content = (
        m for m in _LINE.finditer(text) if m[0].strip(_FILLER) and not COMMENT.match(m[0])
    )
    lines = list(islice(with_content, _SAMPLED_LINES))
    if not lines:
        raise ValueError("is empty")
    sep = sep or _separator([line[0] for line in lines])
    rows = [_Row(line.start(), line[0], _split(line[0], sep)) for line in lines]
    body = _Body(rows)
    first = _first_data_row(rows, body)
    above = [_header_cells(row, body.width) for row in rows[:first]]
    if not any(len(cells) >= min(2, body.width) for cells in above):
        above = _commented_header(text, rows[first], sep, body.width)
    names = _names(above, body.width if above else max(body.width, len(rows[first].cells)))
    start = rows[first].start
    end, footer_lines = _footer(text, sep, body, start)
    data = [row.cells for row in rows[first:] if row.start < end]
    for row in rows[first : first + len(data)]:
        if len(row.cells) > len(names):
            raise too_many_fields(text.count("\n", 0, row.start) + 1, len(names))
    sample = [
        [row[i] for row in data if i < len(row) and row[i] not in MISSING]
        for i in range(len(names))
    ]
    return Layout(sep, names, start, end, text.count("\n", 0, start) + 1, footer_lines, sample)
