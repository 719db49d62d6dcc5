"""Numbers the groups of rows."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd

from planish import _containers, _options
from planish._labels import Labelled
from planish._types import Array, Data


class Groups(NamedTuple):
    """Each row's place in ``labels``, or -1 if one of its keys is missing."""

    codes: Array
    labels: pd.Index[Any]


def key_list(by: Data, rows: int | None = None) -> list[Data]:
    """Split ``by`` into its keys: columns, or names of them."""
    if by is None:
        return []
    if _containers.is_table(by):
        return _containers.table_columns(by)
    if isinstance(by, np.ndarray) and by.ndim == 2:
        return list(by.T)
    if not isinstance(by, list | tuple) or not by:
        return [by]
    are_names = len(by) != rows and all(isinstance(key, str) for key in by)
    has_columns = any(
        isinstance(key, list) or getattr(key, "ndim", _containers.is_vector(key)) for key in by[:9]
    )
    return list(by) if are_names or has_columns else [by]


def key_names(keys: list[Data]) -> list[Hashable]:
    """Give the names that keys are, or have."""
    return [
        key if isinstance(key, str | int) else key.name
        for key in keys
        if isinstance(key, str | int) or getattr(key, "name", None) is not None
    ]


def _factorize(key: Data, rows: int) -> Groups:
    name = getattr(key, "name", None)
    if isinstance(key, list | tuple):
        key = pd.array(key)
    else:
        key = _containers.to_pandas(key) if _containers.is_vector(key) else np.asarray(key)
    if key.shape != (rows,):
        raise _options.refusal("by", f"one label a row, of shape ({rows},)", key.shape)
    codes, labels = pd.factorize(key, sort=True)
    return Groups(codes, pd.Index(labels, name=name))


def number_groups(keys: list[Data], series: Labelled) -> Groups:
    """Give the combinations of keys that occur, in sorted order."""
    columns = [series.key(key) if isinstance(key, str | int) else key for key in keys]
    each = [_factorize(column, len(series.values)) for column in columns]
    if len(each) == 1:
        return Groups(each[0].codes.astype(np.int32), each[0].labels)
    known = np.logical_and.reduce([key.codes >= 0 for key in each])
    codes = np.zeros(known.sum(), np.int64)
    for key in each:
        codes = pd.factorize(codes * len(key.labels) + key.codes[known], sort=True)[0]
    example = np.empty(codes.max(initial=-1) + 1, np.intp)
    example[codes] = np.flatnonzero(known)
    all_codes = np.full(len(known), -1, np.int32)
    all_codes[known] = codes
    return Groups(
        all_codes, pd.MultiIndex.from_arrays([key.labels[key.codes[example]] for key in each])
    )
