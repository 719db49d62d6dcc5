"""Tells rows of data from the lines around them."""

import re
from collections import Counter
from typing import NamedTuple, Self

from planish.dates.spellings import looks_like_date
from planish.reading.limits import check_width
from planish.reading.missing import MISSING
from planish.reading.numbers import looks_like_number
from planish.reading.quoting import split

#: What an empty row may consist of
FILLER = ' \t\n,;|"'

_SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|mean|average|count|source)|合计|总计|平均|.*:")
_WORD = re.compile(r"[^\W\d]{3}")
_COLUMNS_THAT_DECIDE = 200


def is_value(cell: str) -> bool:
    """Tell a number or a date."""
    return len(cell) < 64 and (looks_like_number(cell) or looks_like_date(cell))


class Row(NamedTuple):
    """A line that is not empty."""

    start: int  # In the text
    text: str
    cells: list[str]
    after_gap: bool

    @classmethod
    def of(cls, text: str, start: int, line: str, sep: str) -> Self:
        """Make the row that starts at this place in the text."""
        before = text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
        cells = split(line, sep)
        check_width(len(cells))
        return cls(start, line, cells or [""], not before.strip(FILLER))

    def has_value(self) -> bool:
        """Tell whether any of the first cells is a number or a date."""
        return any(map(is_value, self.cells[:_COLUMNS_THAT_DECIDE]))

    def is_garbled_data(self) -> bool:
        """Tell a row whose first cell has digits and no word, whatever else is wrong with it."""
        return any(map(str.isdigit, self.cells[0])) and not _WORD.search(self.cells[0])


class Body:
    """The columns that mostly hold numbers or dates.

    A row with gaps or stray text still counts as data, so that it is reported and not skipped.
    """

    def __init__(self, rows: list[Row]) -> None:
        widths = Counter(len(row.cells) for row in rows if row.has_value())
        if not widths:
            raise ValueError(
                "has no rows of numbers or dates; if it should, give --sep or --encoding"
            )
        self.width = max(widths, key=lambda width: (widths[width], width))
        usual = [row for row in rows if len(row.cells) == self.width]
        self.usual_row = usual[-1]
        columns = zip(*(row.cells[:_COLUMNS_THAT_DECIDE] for row in usual), strict=True)
        present = ([cell for cell in column if cell not in MISSING] for column in columns)
        self._typed = [
            i
            for i, cells in enumerate(present)
            if cells and 2 * sum(map(is_value, cells)) >= len(cells)
        ]

    def _verdicts(self, row: Row) -> list[bool]:
        cells = (row.cells[i] for i in self._typed if i < len(row.cells))
        return [is_value(cell) for cell in cells if cell not in MISSING]

    def has_values(self, row: Row) -> bool:
        """Tell whether a row has a value in any of those columns."""
        return any(self._verdicts(row))

    def is_clean(self, row: Row) -> bool:
        """Tell a row that is surely data."""
        verdicts = self._verdicts(row)
        return len(verdicts) >= min(2, max(1, len(self._typed))) and all(verdicts)

    def may_be_data(self, row: Row) -> bool:
        """Tell a row that starts with a value, or a missing value in a single column."""
        lead = next((row.cells[i] for i in self._typed if i < len(row.cells)), "")
        return is_value(lead) or (self.width == 1 and lead in MISSING)

    def may_be_footer(self, row: Row) -> bool:
        """Tell a total, a remark, or anything that an empty line sets apart and is not data."""
        if _SUMMARY.fullmatch(row.cells[0]):
            return True
        if self.may_be_data(row) or row.is_garbled_data():
            return False
        return row.after_gap or not self.has_values(row)
