"""Local regression on nearest-neighbour windows."""

from typing import Any

from planish import _input, _options
from planish._core import core
from planish._types import Data, Floats, Smoothing
from planish.estimators.base import KERNELS, Smoother

_COMPACT_KERNELS = {name: KERNELS[name] for name in KERNELS if name not in ("gaussian", "spline")}
_SURFACES = core.Surface.__members__


class Loess(Smoother[core.Loess]):
    """Local polynomial regression on nearest-neighbour windows (Cleveland 1979).

    Every value is an exact local fit. With one predictor the time is linear at any span.

    Parameters
    ----------
    span : float, sequence of float or "auto"
        The share of the rows in each window, candidates for it, or a search.
    degree : int or "auto"
        Of the local polynomial: 0 to 3, or 0 to 2 with several predictors. ``"auto"`` is 2, or with
        over four predictors the highest up to 2 that the rows can support.
    robust_iterations : int
        Refits that down-weight large residuals. R's ``family="symmetric"`` is 3.
    kernel : {"tricube", "epanechnikov", "biweight", "triangular", "uniform"}
        How a row's weight falls with its distance.
    neighbors : int, optional
        A number of rows in place of ``span``.
    surface : {"exact", "interpolate"}
        For large data with 2 to 4 predictors, ``"interpolate"`` blends exact fits at vertices.
        With one predictor both are exact.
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
    span_ : float
        The span in use.
    selection_ : Selection or None
        The search's scores.
    n_missing_ : int
        Rows left out for a missing value or a weight of zero.

    Examples
    --------
    >>> import numpy as np, planish
    >>> x = np.linspace(0, 10, 500)
    >>> y = np.sin(x) + np.random.default_rng(0).normal(0, 0.3, 500)
    >>> planish.Loess(span=0.3).fit(x, y).predict([np.pi / 2]).round(1)
    array([1.])
    """

    _smoothing = ("span",)
    span_: float

    def __init__(
        self,
        span: Smoothing = 0.75,
        *,
        degree: int | str = "auto",
        robust_iterations: int = 0,
        kernel: str = "tricube",
        neighbors: int | None = None,
        surface: str = "exact",
        scale: bool = True,
        criterion: str = "auto",
        errors: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.span = span
        self.degree = degree
        self.robust_iterations = robust_iterations
        self.kernel = kernel
        self.neighbors = neighbors
        self.surface = surface
        self.scale = scale
        self.criterion = criterion
        self.errors = errors
        self.n_jobs = n_jobs

    def _core_options(self, axes: tuple[_input.Axis, ...]) -> core.LoessOptions:
        return core.LoessOptions(
            span=_options.smoothing("span", self.span),
            degree=_options.whole_or_auto("degree", self.degree),
            robust_iterations=_options.whole("robust_iterations", self.robust_iterations),
            kernel=_options.choice("kernel", self.kernel, _COMPACT_KERNELS),
            neighbors=None
            if self.neighbors is None
            else _options.whole("neighbors", self.neighbors),
            surface=_options.choice("surface", self.surface, _SURFACES),
            scale=_options.flag("scale", self.scale),
            criterion=self._criterion,
            errors=self._errors,
        )

    def _fit_core(self, call: core.FitCall, axes: tuple[_input.Axis, ...]) -> core.Loess:
        return core.Loess(call, self._core_options(axes))

    def _chosen(self) -> dict[str, Any]:
        return {**super()._chosen(), "degree": self.degree_}

    @property
    def degree_(self) -> int:
        """The degree in use.

        Examples
        --------
        >>> import planish
        >>> planish.Loess().fit(range(9), range(9)).degree_
        2
        """
        return self._model.degree

    @property
    def robustness_weights_(self) -> Floats:
        """Each input row's weight in the last iteration: 0 for an outlier, NaN if left out.

        Examples
        --------
        >>> import planish
        >>> model = planish.Loess(1, degree=0, robust_iterations=3)
        >>> model.fit(range(7), [1, 2, 1, 50, 2, 1, 2]).robustness_weights_.round()
        array([1., 1., 1., 0., 1., 1., 1.])
        """
        return self._model.robustness_weights()

    def window(self, at: Data, X: Data = None) -> tuple[float, Floats]:
        """For one predictor, give the half-width of the window around a point, and its weights.

        The weights are the kernel's at ``X``, by default at the input rows.

        Examples
        --------
        >>> import planish
        >>> planish.Loess(neighbors=4, kernel="triangular").fit(range(6), range(6)).window(2)
        (2.0, array([0. , 0.5, 1. , 0.5, 0. , 0. ]))
        """
        if self.data_.x.shape[1] != 1:
            raise ValueError(f"a window needs one predictor; got {self.n_features_in_}")
        centre = _input.queries("at", at, self._axes)
        if len(centre) != 1:
            raise _options.refusal("at", "one point", at)
        points = self.data_.x if X is None else self._queries(X)
        return self._model.window(centre[0, 0], points[:, 0])
