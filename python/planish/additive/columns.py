"""Turns the columns that an additive model reads into floats, with codes for levels."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from planish import _containers, _input
from planish._types import Data, Floats
from planish.dates import columns as dates


class Slot(NamedTuple):
    """One column of the core's matrix."""

    position: int  # In X
    name: str
    axis: _input.Axis = _input.NUMBERS
    levels: list[Any] | None = None  # Those of a factor, by their codes
    allows_new: bool = False  # Whether only random effects read it


class Rows(NamedTuple):
    """The input rows of a fit, as floats."""

    x: Floats
    y: Floats
    weights: Floats | None
    offset: Floats | None


class Table:
    """The caller's X, by columns."""

    def __init__(self, X: Data) -> None:
        self.rows, self._columns = _input.named_columns("X", X)
        self.labels = _containers.table_labels(X) if _containers.is_table(X) else None
        self._only_name = getattr(X, "name", None) if _containers.is_vector(X) else None

    def __len__(self) -> int:
        return len(self._columns)

    def position(self, column: Hashable) -> int:
        """Find a column by its label, or else by its number."""
        labels = self.labels or [self._only_name]
        if column is not None and labels.count(column) == 1:
            return labels.index(column)
        if isinstance(column, int | np.integer) and -len(self) <= column < len(self):
            return int(column) % len(self)
        known = f"{self.labels}" if self.labels else f"0 to {len(self) - 1}"
        raise ValueError(f"X must have one column {column!r}; its columns are {known}")

    def name(self, position: int) -> str:
        """Name a column for reports."""
        if self.labels:
            return str(self.labels[position])
        return str(self._only_name or "x") if len(self) == 1 else f"x{position}"

    def _series(self, position: int) -> pd.Series[Any]:
        part = self._columns[position][1]
        return pd.Series(_containers.to_pandas(part), copy=False)

    def is_categorical(self, position: int) -> bool:
        """Tell categories, booleans, and text that is not dates."""
        called, part = self._columns[position]
        if isinstance(part, np.ndarray) and part.dtype.kind in "iufcMm":
            return False
        series = self._series(position)
        if isinstance(series.dtype, pd.CategoricalDtype) or "dictionary" in str(series.dtype):
            return True
        if series.dtype.kind not in "OUS":
            return bool(series.dtype.kind == "b")
        kinds = set(map(type, series.dropna().iloc[:: max(1, len(series) // 1000)]))
        if kinds and kinds <= {bool, np.bool_}:
            return True
        is_text = any(issubclass(kind, str | bytes) for kind in kinds)
        return is_text and dates.as_index(called, series) is None

    def has_dates(self, position: int) -> bool:
        """Tell a column of dates. One that cannot be read has none."""
        try:
            part = self._columns[position][1]
            if getattr(getattr(part, "dtype", None), "kind", "O") in "biuf":
                return False
            return not self.is_categorical(position) and self.numbers(position)[1].kind == "dates"
        except ValueError:
            return False

    def numbers(self, position: int, axis: _input.Axis | None = None) -> tuple[Floats, _input.Axis]:
        """Give a column of numbers or dates, on the axis of a fit if there is one."""
        return _input.one_predictor(*self._columns[position], axis)

    def factorize(self, position: int) -> tuple[Floats, list[Any]]:
        """Give a column's codes, with NaN for what is missing, and its levels."""
        codes, levels = pd.factorize(self._series(position), sort=True)
        return np.where(codes < 0, np.nan, codes), levels.tolist()

    def encode(self, position: int, slot: Slot) -> Floats:
        """Give a column as the fit read it. A new level of a random effect gets the code -1."""
        if slot.levels is None:
            return self.numbers(position, slot.axis)[0]
        codes, levels = self.factorize(position)
        known = {level: code for code, level in enumerate(slot.levels)}
        new = [level for level in levels if level not in known]
        if new and not slot.allows_new:
            shown = ", ".join(map(repr, slot.levels[:10])) + ", ..." * (len(slot.levels) > 10)
            raise ValueError(
                f"column {slot.name!r} of X has the level {new[0]!r}, which the fit did not see; "
                f"it saw {shown}. A RandomEffect gives new levels an effect of zero"
            )
        return recode(codes, np.array([known.get(level, -1) for level in levels]))


def recode(codes: Floats, new_codes: Any) -> Floats:
    """Replace each code by its element of an array. NaN stays."""
    table = np.append(new_codes.astype(float), np.nan)
    return np.asarray(table[np.nan_to_num(codes, nan=-1).astype(np.intp)])


def drop_unused_levels(x: Floats, slots: list[Slot], is_used: Any) -> list[Slot]:
    """Forget the levels that only rows outside the fit have, and give those rows new codes."""
    kept = []
    for column, slot in zip(x.T, slots, strict=True):
        if slot.levels is not None:
            is_seen = np.bincount(column[is_used].astype(np.intp), minlength=len(slot.levels)) > 0
            if not is_seen.all():
                unseen = -1 if slot.allows_new else np.nan
                column[:] = recode(column, np.where(is_seen, is_seen.cumsum() - 1, unseen))
                slot = slot._replace(levels=[slot.levels[i] for i in np.flatnonzero(is_seen)])
        kept.append(slot)
    return kept
