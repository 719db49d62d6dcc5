"""`planish.stl`."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pandas as pd

from planish import _containers, _labels, _options
from planish._core import core
from planish._types import Array, Data, Floats
from planish.dates.columns import as_index
from planish.series import batches
from planish.series.spacing import Grid, find_grid, period_in_rows, rises_evenly
lazy from planish import plot


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition:
    """The result of `planish.stl`. Each part has the form and the labels that y had.

    Attributes
    ----------
    observed
        y itself, which is the sum of the next three.
    trend, seasonal
        They have values in y's gaps too. ``seasonal`` is the sum over the periods.
    remainder
        NaN where y is missing.
    seasonals : dict
        The season of each period, by that period in rows.
    dim
        As given.

    Examples
    --------
    >>> import planish
    >>> planish.stl(planish.datasets.load("co2"))
    Decomposition(periods=[52])
    """

    observed: Any
    trend: Any
    seasonal: Any
    remainder: Any
    seasonals: dict[int, Any]
    dim: Hashable | None = None

    def plot(self, *, ax: Any = None) -> Any:
        """Draw a panel for y with its trend, for each season and for the remainder.

        ``ax`` is that many Matplotlib axes. They are returned.

        Examples
        --------
        >>> import planish
        >>> len(planish.stl(planish.datasets.load("co2")).plot())
        3
        """
        return plot.decomposition(self, ax=ax)

    def __repr__(self) -> str:
        return f"Decomposition(periods={list(self.seasonals)})"


@dataclass(frozen=True, eq=False)
class _Decomposing:
    """A job for `batches`: the trend, the remainder and each season."""

    seasons: list[tuple[int, int | None, bool]]
    trend: int | None
    low_pass: int | None
    robust: bool
    threads: int
    rows: int
    places: Array | None  # On the grid, unless the rows fill it in order

    @property
    def parts(self) -> int:
        return 2 + len(self.seasons)

    def __call__(
        self, series: Floats, is_chunk: bool
    ) -> tuple[list[Floats], list[batches.Shortfall]]:
        on_grid = series
        if self.places is not None:
            on_grid = np.full((self.places.max() + 1, series.shape[1]), np.nan, order="F")
            on_grid[self.places] = series
        trend, seasonals, lacking = core.stl(
            on_grid,
            self.seasons,
            self.trend,
            self.low_pass,
            self.robust,
            self.threads or int(is_chunk),
        )
        if self.places is not None:
            trend, *seasonals = (part[self.places] for part in (trend, *seasonals))
        remainder = series - trend
        for seasonal in seasonals:
            remainder -= seasonal
        shortfalls = [batches.Shortfall(one, None, reason) for one, _, reason in lacking]
        return [trend, remainder, *seasonals], shortfalls


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]


def _window(name: str, value: object) -> int | None:
    return None if value is None else _options.whole(name, value)


def _seasons(period: Any, seasonal: Any, grid: Grid | None) -> list[tuple[int, int | None, bool]]:
    periods, windows = [period_in_rows(one, grid) for one in _listed(period)], _listed(seasonal)
    if len(set(periods)) < len(periods):
        raise _options.refusal("period", "all different in rows", periods)
    if len(windows) not in (1, len(periods)):
        raise _options.refusal("seasonal", "one window, or one for each period", seasonal)
    seasons = []
    for rows, window in zip(periods, windows * len(periods), strict=False):
        if isinstance(window, str) and window != "periodic":
            raise _options.refusal("seasonal", "an odd number or 'periodic'", window)
        is_periodic = isinstance(window, str)
        seasons.append((rows, None if is_periodic else _window("seasonal", window), is_periodic))
    return sorted(seasons, key=lambda season: season[0])


def _grid_of(series: _labels.Labelled) -> Grid | None:
    if series.index is None or (
        isinstance(series.index, pd.MultiIndex)
        and series.index.is_monotonic_increasing
        and all(level.dtype.kind in "iu" for level in series.index.levels)
    ):
        return None  # The rows are in order, as under years and months.
    index = pd.Index(_containers.to_pandas(series.as_x()))
    if (dates := as_index("the dates of y", index, whole_numbers=True)) is not None:
        return find_grid(dates)
    if index.dtype.kind in "iu" and index.is_monotonic_increasing and len(set(np.diff(index))) > 1:
        raise ValueError(
            "the index of y skips some numbers. If those are gaps, reindex y to have them; "
            "if not, pass y.to_numpy()"
        )
    if index.dtype.kind == "f" and not rises_evenly(index.to_numpy()):
        raise ValueError(
            "the index of y does not rise in even steps. Sort it, and reindex y to have any gaps; "
            "or if the rows are even as they stand, pass y.to_numpy()"
        )
    return None


def stl(
    y: Data,
    period: Any = None,
    *,
    seasonal: int | str | Sequence[int | str] | None = None,
    trend: int | None = None,
    low_pass: int | None = None,
    robust: bool = False,
    dim: Hashable | None = None,
    n_jobs: int | None = None,
) -> Decomposition:
    """Split evenly spaced series into trend, seasons and remainder (Cleveland and others 1990).

    Parameters
    ----------
    y : array, Series or DataFrame of pandas or Polars, or xarray
        One series or many, with any gaps. On dates, it may lack some and be in any order.
    period : int, duration, "year", or list of those, optional
        A whole number counts rows. On dates the default is a year of months, quarters or weeks, a
        week of days or business days, or a day of shorter steps. Several periods give MSTL.
    seasonal : odd int, "periodic", or list of those, optional
        The cycles over which the pattern may change: 7, or for several periods 11, 15, 19 and so
        on. ``"periodic"`` fixes the pattern.
    trend, low_pass : odd int, optional
        The other two windows, in rows; by default as in statsmodels.
    robust : bool
        Down-weight outliers, which then stay in the remainder.
    dim : name or int, optional
        The dimension along which the series run; the first by default.
    n_jobs : int, optional
        Threads; all usable cores by default. The result does not depend on it.

    Examples
    --------
    >>> import planish
    >>> parts = planish.stl([1, 3, 2, 4, 3, None, 4, 6], period=2)
    >>> parts.trend.round(2) + parts.seasonal.round(2)
    array([1., 3., 2., 4., 3., 5., 4., 6.])
    """
    if _labels.is_dataset(y):
        raise ValueError(f"y must be one variable of the Dataset, among {list(y.data_vars)}")
    series = _labels.labelled(y, dim)
    rows, grid = len(series.values), _grid_of(series)
    job = _Decomposing(
        _seasons(period, seasonal, grid),
        _window("trend", trend),
        _window("low_pass", low_pass),
        _options.flag("robust", robust),
        _options.threads(n_jobs),
        rows,
        None if grid is None or np.array_equal(grid.places, np.arange(rows)) else grid.places,
    )
    level, remainder, *each = batches.run(job, series)
    seasonals = {
        season[0]: series.wrap(part) for season, part in zip(job.seasons, each, strict=True)
    }
    total = series.wrap(sum(each[1:], each[0]))
    return Decomposition(y, series.wrap(level), total, series.wrap(remainder), seasonals, dim)
