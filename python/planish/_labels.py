"""Takes the labels off a user's series, and puts them back on the results."""

import sys
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
lazy import pandas as pd

from planish import _containers, _input, _options
from planish._types import Data
from planish.dates.columns import as_index


class Labelled:
    """Series in an array of any shape, which may be Dask's. Subclasses add labels."""

    #: The series, with their rows along the first axis
    values: Any
    #: What labels the rows, if anything does
    index: Data = None

    def __init__(self, y: Data, dim: Hashable | None) -> None:
        values = y if is_lazy(y) else _containers.as_array("y", y)
        self._axis = 0 if dim is None else _options.whole("dim", dim)
        if not -values.ndim <= self._axis < values.ndim:
            raise _options.refusal("dim", f"an axis of y, which has {values.ndim}", dim)
        self.values = np.moveaxis(values, self._axis, 0) if self._axis else values

    def as_x(self) -> Data:
        """Give the labels of the rows, or else their numbers."""
        if self.index is None:
            return np.arange(len(self.values))
        if _containers.is_table(self.index) or isinstance(self.index, pd.MultiIndex):
            names = list(getattr(self.index, "names", None) or self.index.columns)
            raise ValueError(
                f"y has several labels for its rows, {names}; give x, or name in by the groups"
            )
        return self.index

    def key(self, name: Hashable) -> Data:
        """Give the column, index level or coordinate of this name."""
        raise ValueError(f"by must be the groups of the rows, or name a label of y; got {name!r}")

    def name(self, position: Sequence[int]) -> Hashable:
        """Name the series at this position along the other axes."""
        return position[0] if len(position) == 1 else tuple(position)

    def without_values(self) -> Labelled:
        """Give labels that name the series, and are small enough to send with each chunk."""
        return Labelled([], None)

    def wrap(self, values: Any, at: Data = None) -> Data:
        """Give values, for the rows or for the points ``at``, in the form that y had."""
        return np.moveaxis(values, 0, self._axis) if self._axis else values


def is_lazy(values: object) -> bool:
    """Tell an array of Dask."""
    return hasattr(values, "map_blocks") and hasattr(values, "rechunk")


def points_index(at: Data) -> pd.Index[Any]:
    """Give the points of evaluation as labels."""
    points = _input.as_points(at)
    if _containers.is_table(points) or np.ndim(points) == 2:
        columns = [_containers.to_pandas(part) for _, part in _input.named_columns("at", points)[1]]
        names = _containers.column_names(points)
        index = pd.MultiIndex.from_arrays(columns, names=names)
        return index if len(columns) > 1 else index.get_level_values(0)
    labels: pd.Index[Any] = pd.Index(_containers.to_pandas(points))
    return labels


def _are_dates(column: Data) -> bool:
    values = _containers.to_pandas(column)
    return values.dtype.kind not in "biuf" and as_index("y", pd.Index(values)) is not None


def _index_as_x(index: pd.Index[Any] | None, keys: Sequence[Hashable]) -> Data:
    """Leave out the levels that name groups. Several that remain are no x, unless one is enough."""
    if not isinstance(index, pd.MultiIndex):
        return index
    levels = [index.get_level_values(i) for i, name in enumerate(index.names) if name not in keys]
    if len(levels) == 1:
        return levels[0]
    dates = next(filter(_are_dates, levels), None)
    return dates if dates is not None and dates.is_unique else index


class _Column(Labelled):
    def __init__(self, y: Data, keys: Sequence[Hashable]) -> None:
        self._y, self.values = y, _input.vector("y", y)
        if isinstance(y, pd.Series):
            self.index = _index_as_x(y.index, keys)

    def key(self, name: Hashable) -> Data:
        if isinstance(self._y, pd.Series) and name in self._y.index.names:
            return self._y.index.get_level_values(str(name))
        return super().key(name)

    def wrap(self, values: Any, at: Data = None) -> Data:
        if not isinstance(self._y, pd.Series):
            return sys.modules["polars"].Series(self._y.name, values, nan_to_null=True)
        index = self._y.index if at is None else points_index(at)
        return pd.Series(values, index, name=self._y.name, copy=False)


class _Frame(Labelled):
    """Its columns of groups, and those of dates, are labels. The others are series."""

    def __init__(self, y: Data, keys: Sequence[Hashable]) -> None:
        self._y, self._is_pandas = y, isinstance(y, pd.DataFrame)
        self._names = _containers.table_labels(y)
        self._places = [j for j, name in enumerate(self._names) if name not in keys]
        self.index = _index_as_x(y.index, keys) if self._is_pandas else None
        if (
            self._is_pandas
            and len(self._places) == y.shape[1]
            and set(y.dtypes) == {np.dtype(float)}
        ):
            self.values = y.to_numpy()
            return
        columns = _containers.table_columns(y)
        dated = [j for j in self._places if _are_dates(columns[j])]
        if dated:
            self.index = (
                columns[dated[0]] if len(dated) == 1 else y[[self._names[j] for j in dated]]
            )
            self._places = [j for j in self._places if j not in dated]
        self.values = np.empty((y.shape[0], len(self._places)), order="F")
        for k, j in enumerate(self._places):
            self.values[:, k] = _input.vector(f"column {self._names[j]!r} of y", columns[j])

    def key(self, name: Hashable) -> Data:
        if name in self._names:
            return self._y[name]
        if self._is_pandas and name in self._y.index.names:
            return self._y.index.get_level_values(name)
        raise _options.refusal("by", f"among the columns of y, {self._names[:20]}", name)

    def name(self, position: Sequence[int]) -> Hashable:
        label: Hashable = self._names[self._places[position[0]]]
        return label

    def wrap(self, values: Any, at: Data = None) -> Data:
        if not self._is_pandas:
            polars = sys.modules["polars"]
            series = [
                polars.Series(self._names[j], column, nan_to_null=True)
                for j, column in zip(self._places, values.T, strict=True)
            ]
            return self._y.with_columns(series) if at is None else polars.DataFrame(series)
        index = self._y.index if at is None else points_index(at)
        frame = pd.DataFrame(values, index, self._y.columns[self._places], copy=False)
        if at is None:
            for j in sorted(set(range(len(self._names))) - set(self._places)):
                frame.insert(j, self._names[j], self._y.iloc[:, j].array, allow_duplicates=True)
        return frame


class _Cube(Labelled):
    def __init__(self, y: Data, dim: Hashable | None, keys: Sequence[Hashable]) -> None:
        self._dim = y.dims[0] if dim is None and y.dims else dim
        if self._dim not in y.dims:
            raise _options.refusal("dim", f"one of the dimensions of y, {y.dims}", dim)
        self._dims, self._y = y.dims, y.transpose(self._dim, ...)
        self.values, self.index = self._y.data, _index_as_x(y.indexes.get(self._dim), keys)
        if hasattr(self.index, "calendar"):  # A climate model's, whose year may have 360 days
            self.index = pd.to_timedelta(self.index - self.index.min())

    def key(self, name: Hashable) -> Data:
        return self._y[name].to_numpy() if name in self._y.coords else super().key(name)

    def name(self, position: Sequence[int]) -> Hashable:
        places = zip(self._y.dims[1:], position, strict=True)
        return "(" + ", ".join(f"{dim}={self._y[dim].values[i]}" for dim, i in places) + ")"

    def without_values(self) -> Labelled:
        labels = object.__new__(_Cube)
        empty = self._y.isel({self._dim: slice(0)}).reset_coords(drop=True)
        labels._y = empty.copy(data=np.empty(empty.shape))
        return labels

    def wrap(self, values: Any, at: Data = None) -> Data:
        y, coords = self._y, self._y.coords
        if at is not None:
            coords = {name: part for name, part in coords.items() if self._dim not in part.dims}
            coords[self._dim] = points_index(at).rename(self._dim)
        return type(y)(values, coords, y.dims, y.name, y.attrs).transpose(*self._dims)


def labelled(y: Data, dim: Hashable | None, keys: Sequence[Hashable] = ()) -> Labelled:
    """Take y apart. ``keys`` are the names of its labels that hold groups."""
    library = _containers.library(y)
    if library == "xarray":
        return _Cube(y, dim, keys)
    if library not in ("pandas", "polars") or isinstance(y, pd.Index):
        return Labelled(y, dim)
    if dim not in (None, 0, "index"):
        raise _options.refusal("dim", "left out for a frame, whose series are its columns", dim)
    if not (_containers.is_table(y) or _containers.is_vector(y)):
        raise _options.refusal("y", "a Series or a DataFrame", type(y).__name__)
    return _Frame(y, keys) if _containers.is_table(y) else _Column(y, keys)


def is_dataset(y: Data) -> bool:
    """Tell a Dataset of xarray, each of whose variables is a cube."""
    return _containers.library(y) == "xarray" and hasattr(y, "data_vars")
