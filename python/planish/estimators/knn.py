"""Regression on the k nearest rows."""

from planish import _input, _options
from planish._core import core
from planish._types import Smoothing
from planish.estimators.base import Smoother

_RANK_WEIGHTS = core.RankWeights.__members__


class KNNRegression(Smoother[core.KNNRegression]):
    """The weighted mean of the k nearest rows.

    Rows at equal distance share the weight of the ranks that they occupy, so the order of the rows
    never matters.

    Parameters
    ----------
    k : int, sequence of int or "auto"
        The number of neighbours, candidates for it, or a search. That stops at 65,536, unless
        there is one predictor and the weights are uniform.
    weights : {"uniform", "linear", "quadratic"}
        The i-th nearest row weighs 1, ``k + 1 - i``, or the square of that.
    scale : bool
        Divide each of several predictors by its trimmed standard deviation.
    criterion : {"auto", "loo", "gcv", "aicc"}
        The score that a search minimises. ``"auto"`` aims at the true curve, with guards.
    errors : {"auto", "independent"}
        ``"auto"`` allows for correlated or unequal noise and for bias; the other is the textbook's.
    n_jobs : int, optional
        Threads; all usable cores by default. The result does not depend on it.

    Attributes
    ----------
    k_ : int
        The k in use.
    selection_ : Selection or None
        The search's scores.
    n_missing_ : int
        Rows left out for a missing value or a weight of zero.

    Examples
    --------
    >>> import planish
    >>> x, y = [0, 1, 1, 3, 3, 6, 8], [0, 10, 20, 30, 60, 5, 5]
    >>> planish.KNNRegression(k=2).fit(x, y).predict([2])
    array([30.])
    """

    _smoothing = ("k",)
    k_: int

    def __init__(
        self,
        k: Smoothing = "auto",
        *,
        weights: str = "uniform",
        scale: bool = True,
        criterion: str = "auto",
        errors: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.weights = weights
        self.scale = scale
        self.criterion = criterion
        self.errors = errors
        self.n_jobs = n_jobs

    def _core_options(self, axes: tuple[_input.Axis, ...]) -> core.KNNOptions:
        return core.KNNOptions(
            k=_options.smoothing("k", self.k),
            weights=_options.choice("weights", self.weights, _RANK_WEIGHTS),
            scale=_options.flag("scale", self.scale),
            criterion=self._criterion,
            errors=self._errors,
        )

    def _fit_core(self, call: core.FitCall, axes: tuple[_input.Axis, ...]) -> core.KNNRegression:
        return core.KNNRegression(call, self._core_options(axes))
