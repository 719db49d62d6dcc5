"""`planish.smooth`."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd

from planish import _containers, _input, _labels, _options
from planish._core import core
from planish._progress import Progress
from planish._types import Data, Floats
from planish.series import batches
from planish.series.groups import Groups, key_list, key_names, number_groups
from planish.series.method import as_estimator, prepare


class Band(NamedTuple):
    """A curve with its confidence interval, each in the form that y had.

    Examples
    --------
    >>> import planish
    >>> band = planish.smooth(planish.datasets.load("co2"), level=0.95)
    >>> bool((band.lower < band.upper).all())
    True
    """

    fitted: Any
    lower: Any
    upper: Any


@dataclass(frozen=True, eq=False)
class _Smoothing:
    """A job for `batches`. With groups and points, it gives the points of each group in turn."""

    estimator: Any
    x: Data
    at: Data
    groups: Groups | None
    weights: Floats | None
    level: float | None
    causal: bool
    threads: int
    rows: int

    @property
    def parts(self) -> int:
        return 1 if self.level is None else 3

    def __call__(
        self, series: Floats, is_chunk: bool
    ) -> tuple[list[Floats], list[batches.Shortfall]]:
        options, x, at = prepare(self.estimator, self.x, self.at)
        codes = None if self.groups is None else self.groups.codes
        threads = self.threads or int(is_chunk)
        with Progress("Smoothing") as progress:
            fitted, lower, upper, lacking = core.smooth(
                x,
                series,
                options,
                codes,
                self.weights,
                at,
                self.level,
                self.causal,
                threads,
                None if is_chunk else progress,
            )
        parts = [fitted, lower, upper][: self.parts]
        if self.groups is None:
            return parts, [batches.Shortfall(one, None, reason) for one, _, reason in lacking]
        if at is not None:
            shape = (len(at), len(self.groups.labels), series.shape[1])
            parts = [
                part.reshape(shape).swapaxes(0, 1).reshape(self.rows, shape[2]) for part in parts
            ]
        names = self.groups.labels[[group for _, group, _ in lacking]].tolist()
        return parts, [
            batches.Shortfall(one, repr(name), reason)
            for (one, _, reason), name in zip(lacking, names, strict=True)
        ]


def _column_a_group(
    values: Any, series: _labels.Labelled, groups: Groups, at: Data
) -> pd.DataFrame:
    index, shape = _labels.points_index(at), values.shape[1:]
    blocks = np.asarray(values).reshape(len(groups.labels), len(index), int(np.prod(shape))).T
    frames = [pd.DataFrame(block, index, groups.labels) for block in blocks]
    if not shape:
        return frames[0]
    return pd.concat(frames, axis=1, keys=[series.name(place) for place in np.ndindex(shape)])


def _smooth_dataset(x: Data, dataset: Data, method: object, options: dict[str, Any]) -> Any:
    """Smooth the numbers that run along the dimension, and keep the others."""
    if options["dim"] is None:
        options["dim"] = next(iter(dataset.dims), None)
    names = [
        name
        for name, cube in dataset.items()
        if options["dim"] in cube.dims and cube.dtype.kind in "biuf"
    ]
    if not names:
        raise _options.refusal("dim", f"one of {list(dataset.dims)}", options["dim"])
    if options["by"] is not None and options["at"] is not None:
        raise ValueError("by and at together need one variable of the Dataset; got all of it")
    results = {name: smooth(x, dataset[name], method, **options) for name in names}
    rest = dataset if options["at"] is None else dataset.drop_dims(options["dim"])
    if options["level"] is None:
        return rest.assign(results)
    return Band(*(rest.assign({name: band[k] for name, band in results.items()}) for k in range(3)))


def smooth(
    x: Data,
    y: Data = None,
    method: object = None,
    *,
    by: Data = None,
    weights: Data = None,
    at: Data = None,
    level: float | None = None,
    causal: bool = False,
    dim: Hashable | None = None,
    n_jobs: int | None = None,
) -> Any:
    """Smooth one series or many, each as if it were alone, and keep their labels.

    Parameters
    ----------
    x : array-like of shape (n,) or (n, p)
        Numbers or dates. In ``smooth(y)`` it is the index, the one column of dates, the coordinate
        ``dim``, or else the row numbers.
    y : array, Series or DataFrame of pandas or Polars, or xarray
        A missing y is left out and still gets a value. An array on Dask stays lazy.
    method : estimator or str, optional
        Such as ``Loess(0.3)`` or ``"loess"``, which searches its span. By default a
        `SmoothingSpline`.
    by : array-like, name, or list of those, optional
        Each row's group. A name is that of a column, index level or coordinate of ``y``. A row
        with a missing key gives NaN. So does a series or group with too few rows, with a warning.
    weights : array-like of shape (n,), optional
        Precision weights, the same for all series.
    at : array-like, optional
        Where to evaluate, if not at ``x``.
    level : float, optional
        Asks for a confidence interval, such as 0.95.
    causal : bool
        Each value uses only the rows up to its x. The method must be ``Loess(neighbors=)``,
        ``KernelRegression(bandwidth=)`` or ``SmoothingSpline(lam=)``.
    dim : name or int, optional
        The dimension along which the series run; the first by default.
    n_jobs : int, optional
        Threads; all usable cores by default. The result does not depend on it.

    Returns
    -------
    The same kind of object as y, or with ``level`` a `Band` of three. With both ``by`` and ``at``,
    a DataFrame with a column a group.

    Examples
    --------
    >>> import pandas as pd, planish
    >>> table = pd.DataFrame({"day": [0, 1, 2, 3] * 2, "plant": list("aaaabbbb")})
    >>> table["height"] = [1, 2, None, 4, 2, 4, 6, 8]
    >>> planish.smooth(table.day, table.height, by=table.plant, at=[2]).round(6)
    plant    a    b
    2      3.0  6.0
    """
    if y is not None and method is None and (isinstance(y, str) or hasattr(y, "get_params")):
        y, method = None, y  # As in smooth(prices, "loess")
    if y is None:
        x, y = None, x
    if _labels.is_dataset(y):
        shared = {"by": by, "weights": weights, "at": at, "level": level, "causal": causal}
        return _smooth_dataset(x, y, method, {**shared, "dim": dim, "n_jobs": n_jobs})
    estimator = as_estimator(method)
    keys = key_list(by, len(y) if hasattr(y, "__len__") and not dim else None)
    _containers.check_alignment(x=x, y=y, weights=weights)
    for key in keys:
        _containers.check_alignment(y=y, by=key)
    series = _labels.labelled(y, dim, key_names(keys))
    rows = len(series.values)
    if not rows:
        raise ValueError("y must have rows; got none")
    x = series.as_x() if x is None else x
    groups = number_groups(keys, series) if keys else None
    copies = 1 if groups is None else len(groups.labels)
    job = _Smoothing(
        estimator,
        x,
        at,
        groups,
        _input.weights("weights", weights, rows),
        None if level is None else _options.number("level", level),
        _options.flag("causal", causal),
        _options.threads(estimator.n_jobs if n_jobs is None else n_jobs),
        rows if at is None else copies * len(_input.as_points(at)),
    )
    results = [
        series.wrap(part, at)
        if groups is None or at is None
        else _column_a_group(part, series, groups, at)
        for part in batches.run(job, series)
    ]
    return results[0] if level is None else Band(*results)
