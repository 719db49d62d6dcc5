"""One date from several columns: year, month and day, or a date and a time of day."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from planish._cells import Cells, complaint
from planish.dates.spellings import looks_like_time, month_number, to_times

#: The usual headings of the parts of a date, from the largest part down
_HEADINGS = {
    "year": ("year", "yyyy", "yr", "jahr", "année", "año", "年", "年份"),
    "month": ("month", "mm", "mo", "mon", "monat", "mois", "mes", "月", "月份"),
    "day": ("day", "dd", "dy", "date", "tag", "jour", "día", "日"),
    "hour": ("hour", "hh", "hr", "stunde", "heure", "时"),
    "minute": ("minute", "mi", "mn", "分"),
    "second": ("second", "ss", "秒"),
}
_PARTS = list(_HEADINGS)
#: These count from 1 as months and days do, and would pass for them.
_OTHER_PERIODS = ("quarter", "qtr", "q", "week", "wk", "doy", "季度", "周")
_RANGES = {
    "year": (1000, 9999),
    "month": (1, 12),
    "day": (1, 31),
    "hour": (0, 24),
    "minute": (0, 59),
    "second": (0, 59),
}
_SECONDS = {"hour": 3600, "minute": 60, "second": 1}


def _part_named(name: str) -> str | None:
    return next((part for part in _PARTS if name.casefold() in _HEADINGS[part]), None)


def _number(cell: str, part: str) -> float:
    """Read one part of a date; NaN if the cell is none."""
    whole = cell.removesuffix(".0")
    number = int(whole) if whole.isdecimal() and len(whole) < 9 else None
    if number is None and part == "month":
        number = month_number(cell)
    low, high = _RANGES[part]
    return number if number is not None and low <= number <= high else np.nan


def _mostly(test: Callable[[str], Any], cells: list[str]) -> bool:
    return 2 * sum(map(bool, map(test, cells))) > len(cells)


def are_times(cells: list[str]) -> bool:
    """Tell a column of times of day by its first cells."""
    return _mostly(looks_like_time, cells)


def find_parts(names: list[str], sample: Callable[[str], list[str]], largest: str) -> list[str]:
    """Give the columns headed as the parts of a date, from ``largest`` down to the first gap."""
    found = []
    for part in _PARTS[_PARTS.index(largest) :]:
        headed = (name for name in names if _part_named(name) == part)
        fitting = [
            name
            for name in headed
            if _mostly(lambda cell: not np.isnan(_number(cell, part)), sample(name))  # noqa: B023
        ]
        if not fitting:
            break
        found.append(fitting[0])
    return found


def _numbers(cells: Cells, part: str) -> pd.Series[float]:
    numbers = cells.map({cell: _number(cell, part) for cell in cells.unique()}).astype(float)
    if numbers.hasnans:
        low, high = _RANGES[part]
        line = numbers.isna().idxmax()
        problem = f"is not a {part} from {low} to {high}; join other columns, or give --skip {line}"
        raise complaint(cells, line, problem)
    return numbers


def _parts_of(names: list[str], parts: list[str]) -> list[str]:
    """Give the part that each column holds: by their headings if those say so, else by order."""
    if len(names) > len(parts):
        raise ValueError(f"cannot join {'+'.join(names)}: a date has no more parts than a second")
    headed = [_part_named(name) or "" for name in names]
    by_order = parts[: len(names)]
    if sorted(headed) == sorted(by_order):
        return headed
    for name, says, part in zip(names, headed, by_order, strict=True):
        is_minute = (name.casefold(), part) == ("mm", "minute")  # As in hh mm
        if (says not in ("", part) and not is_minute) or name.casefold() in _OTHER_PERIODS:
            raise ValueError(
                f"cannot join {name}: it would count as the {part}, since a date is joined from "
                "its year, month, day, hour, minute and second, with no gap. Join other columns, "
                "or name one alone"
            )
    return by_order


def _days(cells: dict[str, Cells]) -> pd.Series[Any]:
    year, month = _numbers(cells["year"], "year"), _numbers(cells["month"], "month")
    months = (12 * (year - 1970) + month - 1).to_numpy(np.int64).astype("M8[M]")
    days = months.astype("M8[D]")
    if "day" in cells:
        days = days + (_numbers(cells["day"], "day").to_numpy(np.int64) - 1).astype("m8[D]")
        if (too_late := days.astype("M8[M]") != months).any():
            line = year.index[too_late][0]
            raise complaint(cells["day"], line, f"is past its month's end; give --skip {line}")
    return pd.Series(days.astype("M8[s]"), year.index)


def join(columns: pd.DataFrame) -> pd.Series[Any]:
    """Join columns of text, of which the first may be dates. A row that lacks a part gets none."""
    columns = columns.dropna()
    names = [str(name) for name in columns]
    clock = next((name for name in names if are_times([*map(str, columns[name].head(200))])), None)
    names = [name for name in names if name != clock]
    starts_with_dates = bool(names) and columns[names[0]].dtype.kind == "M"
    if not starts_with_dates and len(names) < 2:
        raise ValueError(
            f"cannot join {'+'.join(map(str, columns))}: a date needs a year and a month, or "
            "starts with a column of dates"
        )
    moments = columns[names.pop(0)] if starts_with_dates else None
    parts = _parts_of(names, list(_SECONDS) if starts_with_dates else _PARTS)
    cells = {part: columns[name] for part, name in zip(parts, names, strict=True)}
    moments = _days(cells) if moments is None else moments
    for part in (part for part in _SECONDS if part in cells):
        seconds = _SECONDS[part] * _numbers(cells[part], part).to_numpy(np.int64)
        moments = moments + seconds.astype("m8[s]")
    return moments if clock is None else moments + to_times(columns[clock])
