"""Runs a job of the core over many series: at once, in slabs, or lazily by Dask's chunks."""

import functools
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from planish import _input
from planish._labels import Labelled, is_lazy
from planish._types import Array, Floats

_CELLS_IN_SLAB = 2**22
_MOST_NAMES = 10


class Shortfall(NamedTuple):
    """A series, in a group if there are any, that has too few rows."""

    series: int
    group: str | None
    reason: str


class Job(Protocol):
    """Makes ``parts`` results of ``rows`` rows from each series. It must pickle."""

    @property
    def parts(self) -> int:
        """The number of results."""

    @property
    def rows(self) -> int:
        """The length of each."""

    def __call__(self, series: Floats, is_chunk: bool) -> tuple[list[Floats], list[Shortfall]]:
        """Take a column a series. A chunk is one of many that run at once."""


def _as_floats(series: Array) -> Floats:
    floats = _input.numbers("y", series)
    return floats if floats.flags.forc else floats.copy("K")


def _in_slabs(job: Job, series: Array, is_chunk: bool) -> tuple[list[Floats], list[Shortfall]]:
    """Convert a few series at a time, so that other types than float64 need no whole copy."""
    width = max(_CELLS_IN_SLAB // max(len(series), 1), 1)
    is_ready = type(series) is np.ndarray and series.dtype == np.float64 and series.flags.forc
    if is_ready or series.shape[1] <= width:
        return job(_as_floats(series), is_chunk)
    results = [np.empty((job.rows, series.shape[1]), order="F") for _ in range(job.parts)]
    shortfalls = []
    for first in range(0, series.shape[1], width):
        parts, lacking = job(_as_floats(series[:, first : first + width]), is_chunk)
        for result, part in zip(results, parts, strict=True):
            result[:, first : first + width] = part
        shortfalls += [one._replace(series=one.series + first) for one in lacking]
    return results, shortfalls


def _report(
    shortfalls: list[Shortfall], labels: Labelled, shape: Sequence[int], corner: Sequence[int]
) -> None:
    if not shape and shortfalls[0].group is None:
        raise ValueError(shortfalls[0].reason)  # The only series, so there is no rest to go on with

    def name(one: Shortfall) -> str:
        group = [] if one.group is None else [f"group {one.group}"]
        if not shape:
            return group[0]
        position = np.add(np.unravel_index(one.series, shape), corner).tolist()
        return " in ".join([f"series {labels.name(position)}", *group])

    names = ", ".join(map(name, shortfalls[:_MOST_NAMES]))
    if len(shortfalls) > _MOST_NAMES:
        names += f" and {len(shortfalls) - _MOST_NAMES:,} more"
    message = f"too few rows, so NaN, for {names}: {shortfalls[0].reason}"
    warnings.warn(message, skip_file_prefixes=(__file__.removesuffix("batches.py"),))


def _run(job: Job, labels: Labelled, values: Array, corner: Sequence[int] | None) -> list[Floats]:
    shape = values.shape[1:]
    series = values.reshape(len(values), int(np.prod(shape)))
    parts, shortfalls = _in_slabs(job, series, corner is not None)
    if shortfalls:
        _report(shortfalls, labels, shape, corner or [0] * len(shape))
    return [part.reshape(job.rows, *shape) for part in parts]


def _run_chunk(job: Job, labels: Labelled, values: Array, block_info: Any = None) -> Floats:
    corner = [first for first, _ in block_info[0]["array-location"][1:]]
    return np.stack(_run(job, labels, values, corner))


def run(job: Job, series: Labelled) -> list[Any]:
    """Give each result as an array with the series' other axes. Those of Dask stay lazy."""
    values = series.values
    if not is_lazy(values):
        return _run(job, series, values, None)
    job(np.empty((len(values), 0)), True)  # Refuses bad options now, and not on a worker
    if len(values.chunks[0]) > 1:
        # Whole series, in chunks no larger than before
        largest = values.dtype.itemsize * int(np.prod(values.chunksize))
        layout = {0: -1, **dict.fromkeys(range(1, values.ndim), "auto")}
        values = values.rechunk(layout, block_size_limit=max(largest, 2**20))
    stacked = values.map_blocks(
        functools.partial(_run_chunk, job, series.without_values()),
        new_axis=0,
        chunks=((job.parts,), (job.rows,), *values.chunks[1:]),
        meta=np.empty((0,) * (values.ndim + 1)),
    )
    return [stacked[part] for part in range(job.parts)]
