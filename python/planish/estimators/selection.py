"""The outcome of a search for the smoothing."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from planish._core import core
from planish._types import Floats


class EdgeWarning(UserWarning):
    """The best of the caller's candidates is at an end of the list, so a better may lie beyond.

    Examples
    --------
    >>> import warnings, planish
    >>> with warnings.catch_warnings(action="ignore", category=planish.EdgeWarning):
    ...     model = planish.Loess(span=[0.5, 1.0], degree=0).fit(range(20), range(20))
    >>> model.selection_.at_edge
    True
    """


@dataclass(frozen=True, eq=False)
class Selection:
    """Every score that a search computed, kept as an estimator's ``selection_``.

    Attributes
    ----------
    parameter : str
        The parameter that was searched.
    criterion : str
        ``"loo"``, ``"gcv"``, ``"aicc"`` or ``"reml"``.
    values, scores : ndarray
        The values in ascending order, and their scores: infinite where a value cannot be used.
    exact : ndarray of bool
        False where a score is an estimate from a subsample of the rows.
    best_value, best_score : float
        The choice, and its score.
    at_edge : bool
        Whether the choice is the smallest or the largest value that was scored.

    Examples
    --------
    >>> import numpy as np, planish
    >>> x = np.linspace(0, 10, 200)
    >>> y = np.sin(x) + np.random.default_rng(0).normal(0, 0.3, 200)
    >>> planish.Loess(span=[0.05, 0.3, 0.9]).fit(x, y).selection_
    Selection(span=0.3 by loo, score 0.08898, of 3 values)
    """

    parameter: str
    criterion: str
    values: Floats
    scores: Floats
    exact: np.ndarray[Any, np.dtype[np.bool_]]
    best_value: float
    best_score: float
    at_edge: bool

    @classmethod
    def _from_core(cls, parameter: str, found: core.Selection) -> Self:
        return cls(
            parameter,
            found.criterion.name,
            np.array(found.values),
            np.array(found.scores),
            np.array(found.exact),
            found.best_value,
            found.best_score,
            found.at_edge,
        )

    def __repr__(self) -> str:
        return (
            f"Selection({self.parameter}={self.best_value:.4g} by {self.criterion}, "
            f"score {self.best_score:.4g}, of {len(self.values)} values)"
        )
