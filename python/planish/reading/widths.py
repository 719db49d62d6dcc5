"""Rows with fewer or more cells than the header, whose values could land in the wrong column."""

import re
from collections.abc import Iterable

import numpy as np

from planish._core import core
from planish._types import Array
from planish.reading.missing import MISSING
from planish.reading.quoting import SPACES, fields
from planish.reading.rows import FILLER

_SPACED_CELL = re.compile(r'"[^"]*"|\S+')
_NUMERIC = b"0123456789+-.:eE \t\n"  # A text of only these has no remarks to look for.


def is_remark(cell: str) -> bool:
    """Tell a word such as "Provisional" from a value that was pushed past the last column."""
    return cell not in MISSING and not any(map(str.isdigit, cell)) and any(map(str.isalpha, cell))


def too_many_fields(line: object, names: int, header_line: int | None = None) -> ValueError:
    """Word the error for a long row. ``header_line`` is given if most rows are that long."""
    remedy = f"put quotes around a value that holds the separator, or give --skip {line}"
    if header_line is not None:
        remedy = (
            f"give --header {header_line} if the names belong to the first {names} columns, or "
            "--header none to number the columns"
        )
    return ValueError(f"line {line} has more fields than the {names} names of the header; {remedy}")


def aligned_columns(lines: Iterable[str]) -> list[tuple[int, int]]:
    """Give the stretches of character positions that any of these lines fills."""
    spans = {cell.span() for line in lines for cell in _SPACED_CELL.finditer(line)}
    columns: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if columns and start <= columns[-1][1]:
            columns[-1] = (columns[-1][0], max(end, columns[-1][1]))
        else:
            columns.append((start, end))
    return columns


def _fill_blanks(lines: list[str], short: list[int], width: int) -> bool:
    """Mark the blanks of columns that are aligned by spaces, and tell whether they are."""
    first_cells = re.compile(rf"(?:\s*(?:{_SPACED_CELL.pattern})){{0,{width}}}")
    columns = aligned_columns(found[0] for found in map(first_cells.match, lines) if found)
    if len(columns) < width:
        return False
    # Whatever lies past the last column is a remark.
    cells = [[lines[i][start:end].strip() for start, end in columns[:width]] for i in short]
    if any(len(fields(cell, SPACES)) > 1 for row in cells for cell in row):
        return False
    for i, row in zip(short, cells, strict=True):
        lines[i] = " ".join([*(cell or '""' for cell in row), lines[i][columns[width - 1][1] :]])
    return True


def _field_counts(body: bytes, sep: str, width: int) -> Array:
    """Count each line's fields. Where most lines close with a separator, that one opens none."""
    counts: Array = core.field_counts(body, sep)
    if sep != SPACES and 2 * (counts > width).sum() > (counts > 1).sum() and width in counts:
        lines = body.decode().split("\n")
        for i in np.flatnonzero(counts == width):
            counts[i] -= lines[i].rstrip(" ").endswith(sep)
    return counts


def _ends_in_remark(line: str) -> bool:
    return line.rstrip()[-1:].isalpha() and is_remark(line.split()[-1])


def settle_short_rows(
    body: bytes, sep: str, width: int, first_line: int, takes_remarks: bool
) -> tuple[bytes, int]:
    """Refuse a row with too few fields, unless it is clear which cells it lacks.

    That is clear where columns are aligned, and where the file has the habit of dropping empty
    cells at the end: at least two rows, and a quarter of all, stop as early. Give the rows with
    their blanks marked, and how many are put down to that habit.
    """
    counts = _field_counts(body, sep, width)
    # Among aligned columns, a remark makes up for a blank in the count.
    may_have_remarks = sep == SPACES and takes_remarks and body.translate(None, _NUMERIC)
    if counts.min() >= width and not may_have_remarks:
        return body, 0
    lines = body.decode().split("\n")
    short = [i for i in np.flatnonzero(counts < width).tolist() if lines[i].strip(FILLER)]
    full = np.flatnonzero(counts == width).tolist() if may_have_remarks else []
    doubtful = short + [i for i in full if _ends_in_remark(lines[i])]
    if doubtful and sep == SPACES and _fill_blanks(lines, doubtful, width):
        return "\n".join(lines).encode(), 0
    if not short:
        return body, 0
    rows = len(short) + int((counts >= width).sum())
    as_short = np.bincount(counts[short], minlength=width).cumsum()
    is_habit = (as_short >= max(min(2, rows), rows / 4)).tolist()
    for i, count in zip(short, counts[short].tolist(), strict=True):
        may_hide_a_blank = sep == SPACES and "  " in lines[i].strip()
        if may_hide_a_blank or not is_habit[count]:
            line = first_line + i
            raise ValueError(
                f"line {line}: {lines[i][:60]!r} has {count} of the {width} fields, so its values "
                f"could land in the wrong columns; give --skip {line} to leave it out, or "
                "--ragged if rows lack only their last cells"
            )
    return body, len(short)
