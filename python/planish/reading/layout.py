"""Finds the table in a text: its separator, and where its rows start and end."""

import contextlib
import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from planish.reading.cells import MISSING
from planish.reading.header import distinct, find_header
from planish.reading.rows import FILLER, SEPARATORS, SPACES, Body, Row, is_value, split

# Not a spreadsheet's #N/A, #REF! or ####, nor an identifier such as #12: those are cells.
COMMENT = re.compile(r"^[ \t]*#(?!N/A|[A-Z/0]+[!?]|#+[,;\t]|\d+[,;\t]).*", re.MULTILINE)
_LINE = re.compile(r"^.+", re.MULTILINE)
_ODD_QUOTES = re.compile(r'^[^"\n]*+(?:"[^"\n]*+"[^"\n]*+)*+"', re.MULTILINE)
_SAMPLED_LINES = 200
_LONGEST_FOOTER = 50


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


def too_many_fields(line: object, names: int) -> ValueError:
    """Word the error for a row that is longer than the header."""
    return ValueError(
        f"line {line} has more fields than the {names} names of the header; add the missing "
        "name to the header, or put quotes around a value that holds the separator"
    )


def _lines_backward(text: str, end: int) -> Iterator[tuple[int, str]]:
    while end > 0:
        start = text.rfind("\n", 0, end) + 1
        yield start, text[start:end]
        end = start - 1


def _footer(text: str, sep: str, body: Body, start: int) -> tuple[int, int]:
    """Give where the rows end, and how many lines with text follow."""
    end, count = len(text), 0
    for place, line in _lines_backward(text, len(text)):
        if not line.strip(FILLER) or COMMENT.match(line):
            continue
        row = Row.of(text, place, line, sep)
        if place <= start or not body.may_be_footer(row):
            return end, count
        end, count = place, count + 1
        if count > _LONGEST_FOOTER:
            break
    return len(text), 0


def _commented_header(text: str, first: Row, sep: str, width: int) -> list[str] | None:
    """Find a header that is written as a comment, as NumPy does."""
    line = next((line for _, line in _lines_backward(text, first.start) if line.strip()), "")
    options = (split(line.lstrip("# "), sep), split(line, sep)) if COMMENT.match(line) else ()
    return next((cells for cells in options if len(cells) == width), None)


def _first_lines(text: str) -> list[re.Match[str]]:
    lines = (m for m in _LINE.finditer(text) if m[0].strip(FILLER) and not COMMENT.match(m[0]))
    return list(islice(lines, _SAMPLED_LINES))


def find_separator(text: str) -> str:
    """Take the one that cuts the lines into several cells, most of which are numbers or dates."""
    lines = [line[0] for line in _first_lines(text)]

    def merit(sep: str) -> float:
        rows = [[cell for cell in split(line, sep) if cell] for line in lines if sep in line]
        return sum(sum(is_value(c) or c in MISSING for c in row) / len(row) for row in rows if row)

    best = max(SEPARATORS, key=merit)
    whole = sum(is_value(line.strip()) for line in lines)
    if best == "," and merit(best) and whole == len(lines) - 1 and "," not in lines[0]:
        raise ValueError(f"{lines[1]!r} could be one number or two; give --sep ';' or --sep ,")
    # Spaces also lie within dates, so they separate only what nothing else does.
    return SPACES if merit(SPACES) > 2 * max(merit(best), whole) else best


def unwrap_cells(text: str, sep: str) -> str:
    """Put each row with line breaks in its cells on one line. Later lines keep their numbers."""
    if '"' not in text or not _ODD_QUOTES.search(text):
        return text
    lines = text.split("\n")
    reader = csv.reader(
        ("" if COMMENT.match(line) else line for line in [*lines, ""]),
        delimiter=sep,
        skipinitialspace=sep != "\t",
    )
    start = 0
    with contextlib.suppress(csv.Error):  # A cell that never ends is reported below.
        for _ in reader:
            wrapped = lines[start : reader.line_num]
            swallows_rows = any(
                sep in line and is_value(line.split(sep)[0]) for line in wrapped[1:]
            )
            if swallows_rows or reader.line_num > len(lines):
                break
            lines[start : reader.line_num] = [" ".join(wrapped), *[""] * (len(wrapped) - 1)]
            start = reader.line_num
    if start < len(lines):
        raise ValueError(f"line {start + 1}: a quotation mark is never closed; remove it")
    return "\n".join(lines)


def find_layout(text: str, sep: str) -> Layout:
    """Work out the layout from the first and the last lines."""
    rows = [Row.of(text, line.start(), line[0], sep) for line in _first_lines(text)]
    if not rows:
        raise ValueError("is empty")
    body = Body(rows)
    names, first = find_header(rows, body)
    names = names or _commented_header(text, rows[first], sep, body.width)
    names = names or [""] * max(body.width, len(rows[first].cells))
    start = rows[first].start
    end, footer_lines = _footer(text, sep, body, start)
    data = [row for row in rows[first:] if row.start < end]
    for row in data:
        if len(row.cells) > len(names):
            raise too_many_fields(text.count("\n", 0, row.start) + 1, len(names))
    columns = ((row.cells[i] for row in data if i < len(row.cells)) for i in range(len(names)))
    sample = [[cell for cell in column if cell not in MISSING] for column in columns]
    return Layout(
        sep, distinct(names), start, end, text.count("\n", 0, start) + 1, footer_lines, sample
    )
