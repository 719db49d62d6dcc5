"""The outcome of a search for the smoothing."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from planish._core import core
from planish._types import Floats

CRITERION_NAMES = {
    "loo": "leave-one-out",
    "gcv": "GCV",
    "aicc": "AICc",
    "reml": "REML",
    "cp": "Mallows' Cp",
}


#: While this is set, ``criterion="auto"`` aims at the next row and takes the noise as independent.
#: It is no parameter, so that it also reaches an estimator inside a pipeline.
IS_FORECASTING = ContextVar("IS_FORECASTING", default=False)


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
        What was scored: ``"loo"``, ``"gcv"``, ``"aicc"``, ``"reml"``, or under correlated noise
        ``"cp"``.
    values, scores : ndarray
        The values in ascending order, and their scores: infinite where a value cannot be used.
    exact : ndarray of bool
        False where a score is an estimate from a subsample of the rows.
    best_value, best_score : float
        The choice, and its score.
    at_edge : bool
        Whether the choice is the smallest or the largest value that was scored.
    automatic : bool
        Whether ``criterion="auto"`` picked that score, and applied its guards.
    copies : float
        How many times it found the rows to be entered; they then count once.
    noiseless : bool
        Whether it found no noise in y, and left the fit free to interpolate.
    correlation : float
        That of the noise at neighbouring x, which it allowed for; 0 if it found none.

    Examples
    --------
    >>> import numpy as np, planish
    >>> x = np.linspace(0, 10, 200)
    >>> y = np.sin(x) + np.random.default_rng(0).normal(0, 0.3, 200)
    >>> planish.Loess(span=[0.05, 0.3, 0.9], criterion="loo").fit(x, y).selection_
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
    automatic: bool = False
    copies: float = 1.0
    noiseless: bool = False
    correlation: float = 0.0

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
            found.automatic,
            found.copies,
            found.noiseless,
            found.correlation,
        )

    @property
    def description(self) -> str:
        """How the choice was made, in plain words.

        Examples
        --------
        >>> import numpy as np, planish
        >>> x, y = np.random.default_rng(0).normal(size=(2, 50))
        >>> planish.SmoothingSpline().fit(np.tile(x, 2), np.tile(y, 2)).selection_.description
        'REML, with a guard against interpolating noise; rows entered 2 times count once'
        """
        words = CRITERION_NAMES[self.criterion]
        if self.noiseless:
            return f"{words}, since y shows no noise"
        if self.correlation and self.criterion == "cp":
            return f"{words}, for noise whose neighbours correlate by {self.correlation:.2g}"
        if self.automatic and self.criterion == "gcv":
            words += ", since the curve has much detail"
        elif self.automatic and self.criterion != "loo":
            guard = "with a guard" if self.criterion == "reml" else "which guards"
            words += f", {guard} against interpolating noise"
        if self.copies > 1 and self.criterion != "loo":
            words += f"; rows entered {self.copies:.3g} times count once"
        return words

    def __repr__(self) -> str:
        how = self.description if self.automatic else self.criterion
        return (
            f"Selection({self.parameter}={self.best_value:.4g} by {how}, "
            f"score {self.best_score:.4g}, of {len(self.values)} values)"
        )
