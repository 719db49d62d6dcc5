"""Finds the even grid that a series' dates lie on, and counts periods in its steps."""

from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd

from planish import _input, _options
from planish._types import Array
from planish.dates.columns import DAYS_IN_YEAR, DURATION_TYPES

_DAY = np.timedelta64(1, "D")
# A date far from all others is a mistake, and would fill the memory with gaps.
_MOST_STEPS_A_DATE = 20
_RESAMPLE = "resample y to even dates, or give its values without dates and a period in rows"


class Grid(NamedTuple):
    """Each row's place among even steps."""

    places: Array
    days_in_step: float
    usual_period: int | None


def _in_steps(counts: Array) -> tuple[Array, int] | None:
    """Give the places and the step, if most neighbours are one step apart."""
    gaps = np.diff(np.sort(counts))
    step = int(np.gcd.reduce(gaps))
    if (
        not gaps.all()
        or 3 * (gaps == step).sum() < len(gaps)
        or gaps.sum() // step > _MOST_STEPS_A_DATE * len(counts)
    ):
        return None
    return (counts - counts.min()) // step, step


def _monthly(days: Array) -> Grid | None:
    """Allow a few days' play, as the last working days of months have."""
    months = days.astype("M8[M]")
    if len(days) > 1 + np.ptp(months.astype(np.int64)):
        return None
    whole = days < days.max()  # The last month may have only begun.
    play = min(np.ptp((days - start)[whole]) for start in (months, months + np.timedelta64(1, "M")))
    if play > 4 * _DAY or not (found := _in_steps(months.astype(np.int64))):
        return None
    places, step = found
    return Grid(
        places, step * DAYS_IN_YEAR / 12, 12 // step if step < 12 and 12 % step == 0 else None
    )


def _daily(days: Array) -> Grid | None:
    if not (found := _in_steps(days.astype(np.int64))):
        return None
    places, step = found
    if step == 1 and places.max() >= 7 and np.is_busday(days).all():
        return Grid(np.busday_count(days.min(), days), 7 / 5, 5)
    return Grid(places, step, {1: 7, 14: 26, 28: 13}.get(step))


def _weekly(days: Array) -> Grid | None:
    """Allow a few dates on another weekday, as holidays cause."""
    counts = days.astype(np.int64)
    tally = np.bincount(counts % 7)
    found = _in_steps((counts - tally.argmax() + 3) // 7)
    return (
        Grid(found[0], 7, 52) if found and found[1] == 1 and tally.max() > 0.8 * len(days) else None
    )


def _by_clock(times: Array) -> Grid | None:
    if not (found := _in_steps(times.astype(np.int64))):
        return None
    places, ticks = found
    step = np.timedelta64(ticks, np.datetime_data(times.dtype)[0])  # type: ignore[call-overload]
    usual = int(_DAY // step) if step < _DAY and not _DAY % step else 7 if step == _DAY else None
    return Grid(places, float(step / _DAY), usual)


def rises_evenly(numbers: Array) -> bool:
    """Allow for decimal years, which are rounded and whose months differ in length."""
    steps = np.diff(numbers)
    return not steps.size or bool((abs(steps - np.median(steps)) < 0.2 * np.median(steps)).all())


def find_grid(dates: pd.Index[Any]) -> Grid:
    """Take dates, periods or durations in any order, of which some may be absent."""
    if dates.hasnans or dates.has_duplicates:
        odd = dates[dates.isna() | dates.duplicated()][0]
        raise ValueError(
            f"y must have one row a date; got {odd} for a further row. Drop it, or {_RESAMPLE}"
        )
    if len(dates) < 4:
        raise _options.refusal("y", "at least two periods long", len(dates))
    if isinstance(dates, pd.PeriodIndex):
        dates = dates.to_timestamp()
    grid = None
    if isinstance(dates, pd.DatetimeIndex):
        # Days are those of the local calendar, which summer time does not shift.
        days = dates.tz_localize(None).to_numpy().astype("M8[D]")
        if len(np.unique(days)) == len(days):
            grid = _monthly(days) or _weekly(days) or _daily(days)
        if dates.tz is not None:
            grid = grid or _by_clock(dates.tz_convert(None).to_numpy())
            dates = dates.tz_localize(None)
    if not (grid := grid or _by_clock(dates.to_numpy())):
        raise ValueError(f"the dates of y have no regular spacing; {_RESAMPLE}")
    return grid


def period_in_rows(period: object, grid: Grid | None) -> int:
    """Accept a number of rows, and on dates a duration, ``"year"``, or None for the usual."""
    if period is None:
        if grid is None or grid.usual_period is None:
            cause = (
                "y has no dates"
                if grid is None
                else f"its dates are {grid.days_in_step:.4g} days apart"
            )
            raise ValueError(
                f"the period cannot be inferred, since {cause}; give it in rows, such as 12"
            )
        return grid.usual_period
    if not isinstance(period, (str, *DURATION_TYPES)):
        return _options.at_least("period", period, 2)
    if grid is None:
        raise _options.refusal("period", "a number of rows, since y has no dates", period)
    rows = _input.period(period, _input.Axis("dates")) / grid.days_in_step
    # A year is no whole number of weeks or days, and is near enough.
    if rows < 1.5 or abs(rows - round(rows)) > 0.01 * rows:
        raise _options.refusal(
            "period", f"a whole number of rows from 2 up, and this is {rows:.3g}", period
        )
    return round(rows)
