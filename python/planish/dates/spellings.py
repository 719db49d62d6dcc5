"""Dates in their usual spellings."""

import datetime
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from planish._cells import Cells, complaint, unreadable

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
_TIME = (
    r"(?:(?:T|,?\s+)(?P<hour>\d\d?)(?P<clock>:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r"\s*(?P<half>[ap]m)?\s*(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?"
)
_SPELLINGS = [
    re.compile(_WEEKDAY + date + _TIME, re.IGNORECASE | re.ASCII)
    for date in (
        r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)日?",
        r"(?P<year>(?:1[89]|2[01])\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
        r"(?P<year>\d{4})[-/年](?P<month>\d\d?)月?",
        r"(?P<month>\d\d?)[-/](?P<year>\d{4})",
        rf"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?{_YEAR}",
        rf"{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}(?:[-/ ]|, ?){_YEAR}",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
        rf"{_NAME},?[-/ ](?P<year>\d{{4}})",
        rf"{_NAME}-(?P<year>\d\d)",
    )
]
_MIDNIGHT = re.compile(r"\d{4}-\d\d-\d\d[T ]00:00(:00)?(Z|[-+][\d:]+)")
_ANY_DAY = "2000-01-01"
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_OFFSET = re.compile(r":\d\d[.\d]* ?(?:Z|[-+][\d:]+)$")

# 202401 and 2024.01 are also numbers, so they are months only under a heading that says so.
_NUMERIC_MONTH = re.compile(r"((?:1[6-9]|2[01])\d\d)(?:(0[1-9]|1[0-2])|\.(0?[1-9]|1[0-2]))")
_HEADING_OF_DATES = re.compile(
    r"(?<!up)date|month(?!ly)|period|yyyy|月|日期|时间"
    r"|^(?:time|ym|datum|monat|mois|mes|fecha|column 1)$",
    re.IGNORECASE,
)


def _parts(text: str) -> dict[str, Any] | None:
    return next((m.groupdict() for spelling in _SPELLINGS if (m := spelling.fullmatch(text))), None)


def looks_like_date(text: str) -> bool:
    """Tell whether the text is spelled like a date, valid or not."""
    return _parts(text) is not None


def _are_numeric_months(cells: Sequence[str], heading: str) -> bool:
    if not _HEADING_OF_DATES.search(heading):
        return False
    months = [found[2] or found[3] for cell in cells if (found := _NUMERIC_MONTH.fullmatch(cell))]
    # With one digit throughout, as in 2024.1 and 2024.2, they are tenths of a year or quarters.
    return 4 * len(months) >= 3 * len(cells) and any(len(month) == 2 for month in months)


def _spell_out_months(cells: Cells) -> Cells:
    is_padded = cells.str.contains(".0", regex=False).any()

    def spell_out(cell: str) -> str:
        if not (found := _NUMERIC_MONTH.fullmatch(cell)):
            return cell
        month = found[2] or found[3]
        # A spreadsheet shortens October's 2024.10 to 2024.1.
        return f"{found[1]}-{month.ljust(2, '0') if is_padded else month}"

    return cells.map(spell_out)


def are_dates(cells: Sequence[str], heading: str) -> bool:
    """Tell from its first cells whether a column holds dates. A few may be faulty."""
    dates = [cell for cell in cells if looks_like_date(cell)]
    # 20121231 is also a number, and a date only if nearly all the numbers of its column are.
    numbers = sum(map(str.isdecimal, cells))
    spelled = bool(dates) and 2 * len(dates) >= len(cells) and 4 * len(dates) >= 3 * numbers
    return spelled or _are_numeric_months(cells, heading)


def month_number(text: str) -> int | None:
    """Read the name of a month, whole or shortened."""
    found = re.fullmatch(_NAME, text, re.IGNORECASE)
    return _MONTHS.index(found["name"].lower()) + 1 if found else None


def looks_like_time(text: str) -> bool:
    """Tell whether the text is spelled like a time of day."""
    return looks_like_date(f"{_ANY_DAY} {text}")


def to_times(cells: Cells) -> pd.Series[pd.Timedelta]:
    """Convert times of day without missing cells, to the time since midnight."""
    texts = [_iso(_parts(f"{_ANY_DAY} {text}"), False) for text in cells.tolist()]
    moments = pd.to_datetime(
        pd.Series(texts, cells.index), format="ISO8601", errors="coerce", utc=True
    )
    if moments.hasnans:
        raise unreadable(cells, moments.isna().idxmax(), "is not a time of day")
    return moments - pd.Timestamp(_ANY_DAY, tz="UTC")


def _full_year(text: str) -> int:
    """Take two digits for the latest such year that is at most ten years ahead."""
    latest = datetime.date.today().year + 10
    return int(text) if len(text) == 4 else latest - (latest - int(text)) % 100


def _iso(parts: dict[str, Any] | None, dayfirst: bool) -> str:
    if parts is None:
        return "?"
    month, day = parts.get("month"), parts.get("day", 1)
    if "first" in parts:
        day, month = (parts["first"], parts["second"])[:: 1 if dayfirst else -1]
    elif "name" in parts:
        month = _MONTHS.index(parts["name"].lower()) + 1
    date = f"{_full_year(parts['year']):04}-{month:0>2}-{day:0>2}"
    if parts["hour"] is None:
        return date
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    zone = "Z" if (parts["zone"] or "").isalpha() else parts["zone"] or ""
    return f"{date}T{hour:02}{parts['clock'].replace(',', '.')}{zone}"


def _from_iso(texts: Cells, in_file: bool) -> pd.Series[pd.Timestamp]:
    if in_file and all(map(_MIDNIGHT.fullmatch, texts)):
        texts = texts.str[:10]  # Calendar days, which another time zone would move
    try:
        return pd.to_datetime(texts, format="ISO8601", errors="coerce", cache=False)
    except ValueError:  # Several offsets, as around daylight saving time
        zoned = texts.str.contains(_OFFSET)
        dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
        return dates.where(zoned == (2 * zoned.sum() >= len(zoned)))


def plain_dates(cells: Cells, in_file: bool = True) -> pd.Series[pd.Timestamp] | None:
    """Convert a column quickly if all of it is in ISO 8601."""
    texts = cells.to_numpy(object)
    if cells.empty or not _ISO_DATE.match(texts[0]):
        return None
    # pandas would also take "today", "now" and "2020", all of which are shorter than a date.
    if min(map(len, texts)) < len(_ANY_DAY) or texts[0].endswith(" "):
        return None
    dates = _from_iso(cells, in_file)
    return None if dates.hasnans else dates


def _is_ordered(dates: pd.Series[Any]) -> bool:
    return bool(dates.is_monotonic_increasing or dates.is_monotonic_decreasing)


def _may_start_with_year(parts: list[dict[str, Any]], dates: pd.Series[Any]) -> bool:
    """Tell whether 24/01/15 and its column are in better order, or closer together, as 2024."""
    if not parts or len(parts[0]["year"]) > 2:
        return False
    fields = [(int(p["first"]), int(p["second"]), int(p["year"])) for p in parts]
    firsts, seconds, lasts = map(set, zip(*fields, strict=True))
    if max(seconds) > 12 or not 1 <= min(lasts) <= max(lasts) <= 31:
        return False
    return _is_ordered(pd.Series(fields)) and (len(lasts) > len(firsts) or not _is_ordered(dates))


def _parts_of_column(cells: Cells, heading: str) -> list[dict[str, Any] | None]:
    """Give each cell's parts, or None. A month among days is a date that was cut short."""
    if _are_numeric_months(cells.iloc[:200].tolist(), heading):
        cells = _spell_out_months(cells)
    parts = [_parts(text) for text in cells.tolist()]
    has_day = [found is not None and ("day" in found or "first" in found) for found in parts]
    if 2 * sum(has_day) < len(parts):
        return parts
    return [found if is_day else None for found, is_day in zip(parts, has_day, strict=True)]


def to_dates(
    cells: Cells, heading: str, dayfirst: bool | None, in_file: bool = True
) -> pd.Series[pd.Timestamp]:
    """Convert a column without missing cells. Day and month are never guessed."""
    if (dates := plain_dates(cells, in_file)) is not None:
        return dates
    unit = "line" if in_file else "position"
    remedy = "give --dayfirst or --monthfirst" if in_file else "convert it with pandas.to_datetime"
    parts = _parts_of_column(cells, heading)
    open_order = [found for found in parts if found and "first" in found]
    orders = [bool(dayfirst)] if dayfirst is not None or not open_order else [True, False]
    readings = [
        _from_iso(pd.Series([_iso(found, order) for found in parts], cells.index, object), in_file)
        for order in orders
    ]
    best = min(readings, key=lambda reading: reading.isna().sum())
    if best.hasnans:
        line, problem = best.isna().idxmax(), "is not a date like the others"
        if best.dt.tz is not None or _OFFSET.search(cells[best.isna()].iloc[0]):
            problem += ", in its spelling or in having a time zone"
        if in_file:
            raise unreadable(cells, line, problem)
        raise complaint(cells, line, f"{problem}; correct it, or make it None", unit)
    if (
        not any(reading.hasnans for reading in readings)
        and (differs := readings[0] != readings[-1]).any()
    ):
        raise complaint(
            cells, differs.idxmax(), f"reads both day-first and month-first; {remedy}", unit
        )
    if (
        dayfirst is None
        and len(open_order) == len(parts)
        and _may_start_with_year(open_order, best)
    ):
        problem = f"may start with its year; write years with four digits, or {remedy}"
        raise complaint(cells, cells.index[0], problem, unit)
    return best
