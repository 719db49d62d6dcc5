"""Smoothing and penalised splines."""

from collections.abc import Sequence
from typing import Any, Self

lazy from scipy.interpolate import PPoly

from planish import _input, _options
from planish._core import core
from planish._types import Smoothing
from planish.estimators import compact
from planish.estimators.base import Smoother
from planish.estimators.pieces import as_ppoly
lazy from planish.additive.one_term import OneTermModel, one_term_options


class _Spline[SplineT: core.Spline](Smoother[SplineT]):
    _smoothing = ("lam",)
    lam: Smoothing
    df: float | None
    lam_: float

    @property
    def _one_predictor_only(self) -> bool:
        return True

    @property
    def _df(self) -> float | None:
        return None if self.df is None else _options.number("df", self.df)

    def _chosen(self) -> dict[str, Any]:
        return {**super()._chosen(), "df": None}

    def to_scipy(self) -> PPoly:
        """Give the curve as a `scipy.interpolate.PPoly`, with its straight ends as extra pieces.

        For dates, its argument is days since 1970-01-01.

        Examples
        --------
        >>> import planish
        >>> curve = planish.SmoothingSpline(lam=1).fit([0, 1, 2, 3], [0, 1, 2, 3]).to_scipy()
        >>> round(float(curve.integrate(0, 4)), 9)
        8.0
        """
        if isinstance(self._model, OneTermModel):
            return self._model.to_scipy(self._axes[0].offset)
        return as_ppoly(*self._model.pieces(), self._axes[0].offset)


class SmoothingSpline(_Spline[core.SmoothingSpline]):
    """The natural cubic smoothing spline, with a knot at every distinct x.

    It minimises ``sum(w * (y - f(x))**2) + lam * integral(f''**2)``, in linear time and accurately
    at any size, with any ties. Outside the data it is a straight line.

    Parameters
    ----------
    lam : float, sequence of float or "auto"
        The penalty's weight, with x in the caller's units. 0 interpolates, and infinity gives the
        least-squares line.
    df : float, optional
        Degrees of freedom in place of ``lam``: from 2 to the number of distinct x.
    criterion : {"auto", "gcv", "loo", "aicc", "reml"}
        The score that a search minimises. ``"auto"`` aims at the true curve, with guards.
    errors : {"auto", "independent"}
        ``"auto"`` allows for correlated or unequal noise and for bias; the other is the textbook's.
    n_jobs : int, optional
        Threads; all usable cores by default. The result does not depend on it.

    Attributes
    ----------
    lam_ : float
        The lam in use.
    selection_ : Selection or None
        The search's scores.
    n_missing_ : int
        Rows left out for a missing value or a weight of zero.

    Examples
    --------
    >>> import numpy as np, planish
    >>> x = np.linspace(0, 10, 500)
    >>> y = np.sin(x) + np.random.default_rng(0).normal(0, 0.3, 500)
    >>> round(planish.SmoothingSpline(df=10).fit(x, y).df_, 6)
    10.0
    """

    def __init__(
        self,
        lam: Smoothing = "auto",
        *,
        df: float | None = None,
        criterion: str = "auto",
        errors: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.lam = lam
        self.df = df
        self.criterion = criterion
        self.errors = errors
        self.n_jobs = n_jobs

    def _core_options(self, axes: tuple[_input.Axis, ...]) -> core.SmoothingSplineOptions:
        return core.SmoothingSplineOptions(
            lam=_options.smoothing("lam", self.lam),
            df=self._df,
            criterion=self._criterion,
            errors=self._errors,
        )

    def _fit_core(self, call: core.FitCall, axes: tuple[_input.Axis, ...]) -> core.SmoothingSpline:
        return core.SmoothingSpline(call, self._core_options(axes))


class PenalizedSpline(_Spline[Any]):
    """B-splines with a difference penalty (Eilers and Marx 1996).

    The penalty bridges stretches of x without data. Outside the data the curve is a straight line.

    Parameters
    ----------
    lam : float, sequence of float or "auto"
        The penalty's weight, from 0 to infinity.
    df : float, optional
        Degrees of freedom in place of ``lam``: from ``penalty_order`` to ``n_basis``.
    n_basis : int or "auto"
        The number of B-splines on even knots, at most 10,000. With ``lam="auto"``, ``"auto"``
        starts at 40, grows while that helps, and moves the knots to where x is. With a given
        ``lam`` or ``df`` it is 40, or twice a larger ``df``.
    degree : int
        Of the B-splines, 1 to 5.
    penalty_order : int
        Of the differences that are penalised, 1 to 4.
    family : {"gaussian", "binomial", "poisson", "negative-binomial", "gamma"}
        The distribution of y. With this or any of the next three, the spline is an
        `AdditiveModel` of one term: ``degree`` is at most 3, and ``criterion`` is auto or reml.
    shape : str or pair of str, optional
        ``"increasing"``, ``"decreasing"``, ``"convex"`` or ``"concave"``, or one of each kind.
    period : float, duration or "year", optional
        The curve repeats with it.
    quantile : float or list of float, optional
        Fit these quantiles of y in place of its mean. A list gives a column each.
    criterion : {"auto", "reml", "gcv", "loo", "aicc"}
        The score that a search minimises. ``"auto"`` aims at the true curve, with guards.
    errors : {"auto", "independent"}
        ``"auto"`` allows for correlated or unequal noise and for bias; the other is the textbook's.
    n_jobs : int, optional
        Threads; all usable cores by default. The result does not depend on it.

    Attributes
    ----------
    lam_ : float
        The lam in use.
    selection_ : Selection or None
        The search's scores.
    n_missing_ : int
        Rows left out for a missing value or a weight of zero.

    Examples
    --------
    >>> import numpy as np, planish
    >>> x = np.linspace(0, 10, 500)
    >>> y = np.sin(x) + np.random.default_rng(0).normal(0, 0.3, 500)
    >>> planish.PenalizedSpline().fit(x, y).predict([np.pi / 2]).round(1)
    array([1.])
    """

    def __init__(
        self,
        lam: Smoothing = "auto",
        *,
        df: float | None = None,
        n_basis: int | str = "auto",
        degree: int = 3,
        penalty_order: int = 2,
        family: str = "gaussian",
        shape: str | tuple[str, str] | None = None,
        period: Any = None,
        quantile: float | Sequence[float] | None = None,
        criterion: str = "auto",
        errors: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.lam = lam
        self.df = df
        self.n_basis = n_basis
        self.degree = degree
        self.penalty_order = penalty_order
        self.family = family
        self.shape = shape
        self.period = period
        self.quantile = quantile
        self.criterion = criterion
        self.errors = errors
        self.n_jobs = n_jobs

    def _plain_options(self) -> core.PenalizedSplineOptions:
        return core.PenalizedSplineOptions(
            lam=_options.smoothing("lam", self.lam),
            df=self._df,
            n_basis=_options.whole_or_auto("n_basis", self.n_basis),
            degree=_options.whole("degree", self.degree),
            penalty_order=_options.whole("penalty_order", self.penalty_order),
            criterion=self._criterion,
            errors=self._errors,
        )

    def _core_options(self, axes: tuple[_input.Axis, ...]) -> Any:
        is_gaussian = isinstance(self.family, str) and self.family == "gaussian"
        if is_gaussian and self.shape is None and self.period is None and self.quantile is None:
            return self._plain_options()
        parameters = {name: getattr(self, name) for name in self._parameter_names()}
        return one_term_options(axes, parameters, self._plain_options())

    def _fit_core(self, call: core.FitCall, axes: tuple[_input.Axis, ...]) -> Any:
        options = self._core_options(axes)
        if isinstance(options, core.PenalizedSplineOptions):
            return core.PenalizedSpline(call, options)
        return OneTermModel.fit(call, options, self.quantile, self._df)

    def _chosen(self) -> dict[str, Any]:
        if not isinstance(self._model, core.PenalizedSpline):
            return dict(self._model.store())
        return {**super()._chosen(), "n_basis": self.n_basis_, "knots": self._model.uneven_knots}

    def summary(self) -> str:
        """Describe the fit: its smoothing, the rows it used, and how well it does.

        Examples
        --------
        >>> import planish
        >>> model = planish.PenalizedSpline(family="poisson").fit(range(6), [0, 1, 1, 4, 6, 13])
        >>> model.summary().splitlines()[0]
        'Family: poisson'
        """
        if isinstance(self._model, OneTermModel):
            return self._model.summary(self._x_names[0], self._y_name)
        return super().summary()

    def compact(self) -> Self:
        """Give a copy that predicts, with errors, and holds no training rows.

        Examples
        --------
        >>> import planish
        >>> planish.PenalizedSpline().fit(range(9), range(9)).compact().predict([2.5])
        array([2.5])
        """
        model = self._model
        if isinstance(model, OneTermModel):
            return self._with_model(model.without_rows())
        if isinstance(model, compact.CompactSpline):
            return self._with_model(model)
        return self._with_model(compact.CompactSpline.of(model, self._threads))

    def _rebuild(self, call: core.FitCall, params: dict[str, Any], chosen: dict[str, Any]) -> Any:
        if "family" in chosen:
            return OneTermModel.restore(call, chosen)
        if "grid" in chosen:
            return compact.CompactSpline(chosen)
        fixed = {**params, **chosen}
        knots = fixed.pop("knots", [])
        options = PenalizedSpline(**fixed)._plain_options()
        options.knots = knots
        return core.PenalizedSpline(call, options)

    @property
    def n_basis_(self) -> int:
        """The number of B-splines in use. `to_scipy` has their knots as its breakpoints.

        Examples
        --------
        >>> import planish
        >>> planish.PenalizedSpline(lam=1).fit(range(9), range(9)).n_basis_
        40
        """
        return int(self._model.n_basis)
