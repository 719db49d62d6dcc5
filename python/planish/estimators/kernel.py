"""Local regression with a fixed bandwidth."""

from planish import _input, _options
from planish._core import core
from planish._types import Distance
from planish.estimators.base import KERNELS, Smoother


class KernelRegression(Smoother[core.KernelRegression]):
    """Nadaraya-Watson and local polynomial regression with a fixed bandwidth.

    Every value is exact. With one predictor the time is linear at any bandwidth.

    Parameters
    ----------
    bandwidth : float, duration, sequence of those or "auto"
        The Gaussian kernel's standard deviation, or the distance at which a compact kernel ends.
        It is in the units of X: days for dates, and standard deviations for scaled predictors.
        On dates it may be a timedelta, or text such as ``"30D"``.
    kernel : str
        ``"gaussian"``, ``"epanechnikov"``, ``"tricube"``, ``"biweight"``, ``"triangular"``,
        ``"uniform"``, or for one predictor and degree 0 Silverman's ``"spline"``.
    degree : int
        Of the local polynomial: 0 to 3, or 0 to 2 with several predictors.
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
    bandwidth_ : float
        The bandwidth in use.
    selection_ : Selection or None
        The search's scores.
    n_missing_ : int
        Rows left out for a missing value or a weight of zero.

    Examples
    --------
    >>> import numpy as np, planish
    >>> x = np.linspace(0, 10, 500)
    >>> y = np.sin(x) + np.random.default_rng(0).normal(0, 0.3, 500)
    >>> round(planish.KernelRegression(degree=1).fit(x, y).bandwidth_, 1)
    0.3
    """

    _smoothing = ("bandwidth",)
    bandwidth_: float

    def __init__(
        self,
        bandwidth: Distance = "auto",
        *,
        kernel: str = "gaussian",
        degree: int = 0,
        scale: bool = True,
        criterion: str = "auto",
        errors: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.bandwidth = bandwidth
        self.kernel = kernel
        self.degree = degree
        self.scale = scale
        self.criterion = criterion
        self.errors = errors
        self.n_jobs = n_jobs

    @property
    def _one_predictor_only(self) -> bool:
        return self.kernel == "spline"

    def _core_options(self, axes: tuple[_input.Axis, ...]) -> core.KernelOptions:
        return core.KernelOptions(
            bandwidth=self._distances("bandwidth", axes),
            kernel=_options.choice("kernel", self.kernel, KERNELS),
            degree=_options.whole("degree", self.degree),
            scale=_options.flag("scale", self.scale),
            criterion=self._criterion,
            errors=self._errors,
        )

    def _fit_core(self, call: core.FitCall, axes: tuple[_input.Axis, ...]) -> core.KernelRegression:
        return core.KernelRegression(call, self._core_options(axes))
