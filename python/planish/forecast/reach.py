"""Keeps a smoother's forecasts within what its window of the series has shown."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from planish._types import Floats
from planish.estimators.base import Smoother

# A fit whose held-out errors have less than this share of the changes' variance has found a law.
_ALMOST_EXACT = 1e-4


@dataclass(frozen=True, eq=False)
class Reach:
    """The predictions of a model that was fitted to ``steps``, held to that window's changes.

    A smoother that is asked beyond its rows extends the slope or the bend of the last few, and on
    noisy steps that is chance. Other regressors, and fits that are almost exact, are left alone.
    """

    model: Any
    steps: Floats
    are_changes: bool  # Returns or differences, and not the values themselves

    @functools.cached_property
    def _changes(self) -> Floats:
        return self.steps if self.are_changes else np.diff(self.steps)

    @functools.cached_property
    def _is_free(self) -> bool:
        if not isinstance(self.model, Smoother):
            return True
        return bool(np.mean(self.model.loo_residuals_**2) < _ALMOST_EXACT * self._changes.var())

    def _held(self, values: Floats, low: Floats | float, high: Floats | float) -> Floats:
        held = np.clip(values, low, high)
        return values if (held == values).all() or self._is_free else held

    def _predict(self, x: Floats) -> Floats:
        return np.ravel(self.model.predict(x))

    def next_steps(self, recent: Floats) -> Floats:
        """Predict the step that follows each row of ``recent`` ones, which are oldest first."""
        if self.are_changes:
            seen = np.lib.stride_tricks.sliding_window_view(self.steps[:-1], recent.shape[1])
            lags = self._held(recent, seen.min(axis=0), seen.max(axis=0))
            return self._held(self._predict(lags.copy()), self.steps.min(), self.steps.max())
        last = recent[:, -1]
        low, high = last + min(self._changes.min(), 0), last + max(self._changes.max(), 0)
        if self.steps.min() > 0:
            # A fall that was small at a high price would wipe out a low one.
            floor = last * min((self.steps[1:] / self.steps[:-1]).min(), 1)
            low = np.where(last > 0, np.maximum(low, floor), low)
        return self._held(self._predict(recent.copy()), low, high)

    def values_ahead(self, horizon: int) -> Floats:
        """Predict the next values from their row numbers."""
        ahead = np.arange(1.0, horizon + 1)
        low = self.steps.min() + ahead * min(self._changes.min(), 0)
        high = self.steps.max() + ahead * max(self._changes.max(), 0)
        return self._held(self._predict((len(self.steps) - 1 + ahead)[:, None]), low, high)
