"""Finds the table in a text: its separator, its names, and where its rows start and end."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

from planish.reading.header import distinct, find_header, names_and_data
from planish.reading.missing import MISSING
from planish.reading.options import NO_HEADER
from planish.reading.quoting import COMMENT, SEPARATORS, SPACES, split
from planish.reading.rows import FILLER, Body, Row, is_value
from planish.reading.widths import aligned_columns, is_remark, too_many_fields

_LINE = re.compile(r"^.+", re.MULTILINE)
_SAMPLED_LINES = 200
_SAMPLED_CHARACTERS = 4000  # Of a line, to find its separator
_LONGEST_FOOTER = 50


@dataclass(frozen=True)
class Layout:
    """Where a text's table is, and its first rows."""

    sep: str
    names: list[str]
    other_names: dict[str, int]  # Too unsure to name a column, but a user may ask for them
    start: int
    end: int
    header_line: int | None
    first_line: int
    title_lines: int
    footer_lines: int
    first_rows: list[list[str]]
    takes_remarks: bool  # A word after the last column is a remark, not a value out of place.


def _line_number(text: str, place: int) -> int:
    return text.count("\n", 0, place) + 1


def blank_lines(text: str, ranges: list[range]) -> str:
    """Empty some lines. The others keep their numbers."""
    if not ranges:
        return text
    lines = text.split("\n")
    for numbers in ranges:
        for number in range(numbers.start, min(numbers.stop, len(lines) + 1), numbers.step):
            lines[number - 1] = ""
    return "\n".join(lines)


def from_header_on(text: str, line: int) -> str:
    """Empty the lines above a given header, and take any comment sign off it."""
    *above, rest = text.split("\n", line - 1)
    if len(above) < line - 1 or not rest.partition("\n")[0].strip(FILLER + "#"):
        raise ValueError(f"line {line} is empty or past the end; --header names the line of names")
    if COMMENT.match(rest):
        rest = rest.replace("#", " ", 1)
    return "\n" * len(above) + rest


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


def _names_by_position(header: str, data: list[Row], width: int) -> list[str] | None:
    """Give each word of a header to the aligned column that is nearest below it."""
    columns = aligned_columns(row.text for row in data)
    if len(columns) != width:
        return None
    words: list[list[str]] = [[] for _ in columns]
    for word in re.finditer(r"\S+", header):
        gaps = [max(start - word.end(), word.start() - end) for start, end in columns]
        words[gaps.index(min(gaps))].append(word[0])
    return [" ".join(name) for name in words]


def _words_above(text: str, data: list[Row], width: int) -> dict[str, int]:
    """Give the column below each heading that the last comments spread over aligned columns."""
    above = (line for _, line in _lines_backward(text, data[0].start - 1))
    comments = takewhile(lambda line: COMMENT.match(line) and line.strip("# "), islice(above, 3))
    lines = [_names_by_position(line.replace("#", " ", 1), data, width) or [] for line in comments]
    joined = [" ".join(words[::-1]).strip() for words in zip(*lines, strict=True)]
    return {word: place for words in (*lines, joined) for place, word in enumerate(words) if word}


def _first_lines(text: str) -> Iterator[re.Match[str]]:
    lines = (m for m in _LINE.finditer(text) if m[0].strip(FILLER) and not COMMENT.match(m[0]))
    return islice(lines, _SAMPLED_LINES)


def find_separator(text: str) -> str:
    """Take the one that cuts the lines into several cells, most of which are numbers or dates."""
    lines = [line[0][:_SAMPLED_CHARACTERS] for line in _first_lines(text)]

    def merit(sep: str) -> float:
        rows = [[cell for cell in split(line, sep) if cell] for line in lines if sep in line]
        return sum(sum(is_value(c) or c in MISSING for c in row) / len(row) for row in rows if row)

    best = max(SEPARATORS, key=merit)
    whole = sum(is_value(line.strip()) for line in lines)
    if best == "," and merit(best) and whole == len(lines) - 1 and "," not in lines[0]:
        raise ValueError(f"{lines[1]!r} could be one number or two; give --sep ';' or --sep ,")
    # Spaces also lie within dates, so they separate only what nothing else does.
    return SPACES if merit(SPACES) > 2 * max(merit(best), whole) else best


def _takes_remarks(data: list[Row], width: int) -> bool:
    """Tell whether a word after the last column cannot be that column's own cell, pushed on."""
    last_cells = [row.cells[-1] for row in data if len(row.cells) == width]
    are_values = 2 * sum(map(is_value, last_cells)) > len(last_cells)
    return are_values or (bool(last_cells) and not any(map(is_remark, last_cells)))


def find_layout(text: str, sep: str, given_header: int | None) -> Layout:
    """Work out the layout from the first and the last lines. A given header is the first line."""
    rows = [Row.of(text, line.start(), line[0], sep) for line in _first_lines(text)]
    if not rows:
        raise ValueError("is empty")
    body = Body(rows[1:] if given_header else rows)
    header, first = (0, 1) if given_header else find_header(rows, body, sep)
    names = None
    if header is not None:
        names, first = names_and_data(rows, body, header)
    start = rows[first].start
    end, footer_lines = _footer(text, sep, body, start)
    data = [row for row in rows[first:] if row.start < end]
    if given_header == NO_HEADER:
        header, names = None, None
    elif given_header and names and len(names) != body.width:
        by_position = _names_by_position(rows[0].text, data, body.width) if sep == SPACES else None
        names = by_position or names + [""] * (body.width - len(names))
    elif header is None:
        names = _commented_header(text, rows[first], sep, body.width)
    has_comments_only = not names and sep == SPACES
    names = names or [""] * max(body.width, len(rows[first].cells))
    header_line = None if header is None else _line_number(text, rows[header].start)
    takes_remarks = _takes_remarks(data, len(names))
    for row in data:
        if len(row.cells) > len(names) and not (takes_remarks and is_remark(row.cells[len(names)])):
            lacks_names = header_line if len(names) < body.width else None
            raise too_many_fields(_line_number(text, row.start), len(names), lacks_names)
    return Layout(
        sep=sep,
        names=distinct(names),
        other_names=_words_above(text, data, len(names)) if has_comments_only else {},
        start=start,
        end=end,
        header_line=header_line,
        first_line=_line_number(text, start),
        title_lines=first if header is None else header,
        footer_lines=footer_lines,
        first_rows=[row.cells for row in data],
        takes_remarks=takes_remarks,
    )
