"""A penalised spline with a family, a shape, a period or a quantile, as an additive model."""

import math
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
lazy from scipy.interpolate import PPoly
lazy from scipy.optimize import brentq

from planish import _input, _options
from planish._core import core
from planish._types import Floats
from planish.additive import options, report
from planish.additive.columns import Slot
from planish.additive.fits import Fits, Pair
from planish.estimators.compact import refuse_rows
from planish.estimators.pieces import as_ppoly


def _lam_for_df(call: core.FitCall, settings: core.AdditiveOptions, df: float) -> float:
    """Shapes are set aside, since the df of a constrained fit jumps as lam moves."""
    (asked,) = settings.terms
    fields = ("kind", "period", "n_basis", "degree", "penalty_order")
    term = core.Term(**{name: getattr(asked, name) for name in fields})
    trial = core.AdditiveOptions(family=settings.family, quantile=settings.quantile)

    def excess(log_lam: float) -> float:
        term.lam = math.exp(log_lam)
        trial.terms = [term]
        return core.AdditiveModel(call, trial, None).summary.df - df

    scale = math.log(np.nanstd(call.y) or 1) if settings.quantile else 0
    low, high = -scale - 14, -scale + 45
    if not excess(high) < 0 < excess(low):
        rule = f"between {excess(high) + df:.3g} and {excess(low) + df:.3g} for this spline"
        raise _options.refusal("df", rule, df)
    return math.exp(brentq(excess, low, high, xtol=1e-7))


def one_term_options(
    axes: tuple[_input.Axis, ...], given: Mapping[str, Any], plain: core.PenalizedSplineOptions
) -> core.AdditiveOptions:
    """Read an estimator's parameters, of which `plain` has those of a plain spline."""
    if len(axes) != 1:
        raise _options.refusal("X", "one column for a spline; AdditiveModel takes more", len(axes))
    term = core.Term(
        kind=core.TermKind.smooth,
        period=options.period(given["period"], axes[0]),
        shape=options.shape(given["shape"]),
        n_basis=plain.n_basis,
        lam=options.lam(given["lam"]),
        degree=plain.degree,
        penalty_order=plain.penalty_order,
        shrink=False,
    )
    family = _options.choice("family", given["family"], options.FAMILIES)
    return core.AdditiveOptions(
        terms=[term], family=family, criterion=plain.criterion, time=0, errors=plain.errors
    )


class OneTermModel:
    """The members of `core.PenalizedSpline`, on additive fits."""

    selection = None

    def __init__(self, fits: Fits, call: core.FitCall | None, rows_left_out: int) -> None:
        self._fits = fits
        self._rows = None
        self.is_compact = call is None
        self.rows_left_out = rows_left_out
        if call is not None:
            self._rows = np.array(call.x, order="F"), np.array(call.y), call.sample_weight
            for values in self._rows:
                values.flags.writeable = False
        first = fits.models[0].terms[0]
        self._term = first.term
        self.n_basis = first.term.n_basis
        self.lam: Any = fits.each(lambda model: model.terms[0].lam)[()]
        self.df = float(np.mean([model.summary.df for model in fits.models]))

    @classmethod
    def fit(
        cls, call: core.FitCall, settings: core.AdditiveOptions, levels: object, df: float | None
    ) -> Self:
        """Fit at an estimator's quantiles, if it has any, and to its df."""
        quantile, (term,) = options.quantiles(levels), settings.terms
        if df is not None:
            if term.lam is not None:
                raise ValueError("give lam or df, not both")
            settings.quantile = None if quantile is None else float(np.mean(quantile))
            term.lam = _lam_for_df(call, settings, df)
            settings.terms = [term]
        fits = Fits.fit(call, settings, quantile)
        return cls(fits, call, len(call.y) - int(fits.models[0].summary.rows))

    def store(self) -> dict[str, Any]:
        """Give named arrays that hold all but the rows."""
        return {**self._fits.store(), "rows left out": self.rows_left_out}

    @classmethod
    def restore(cls, call: core.FitCall, arrays: Mapping[str, Any]) -> Self:
        """Undo `store`. A call with no rows gives a compact model."""
        return cls(Fits.restore(arrays), call if len(call.y) else None, arrays["rows left out"])

    def without_rows(self) -> Self:
        """Give a compact copy."""
        return type(self)(self._fits, None, self.rows_left_out)

    @property
    def x(self) -> Floats:
        """The input rows' x."""
        return (self._rows or refuse_rows())[0]

    @property
    def y(self) -> Floats:
        """Their y."""
        return (self._rows or refuse_rows())[1]

    @property
    def sample_weight(self) -> Floats:
        """Their weights; empty if there were none."""
        return (self._rows or refuse_rows())[2]

    def predict(self, x: Floats, threads: int) -> Floats:
        """Give the fit on the scale of y."""
        return self._fits.predict(x, None, threads)

    def estimate(self, x: Floats, threads: int) -> Pair:
        """Give that and its standard error."""
        return self._fits.estimate(x, None, threads)

    def interval(
        self, x: Floats, level: float, kind: core.IntervalKind, derivative: int, threads: int
    ) -> Pair:
        """Give the ends of an interval, for the curve or for a derivative."""
        if not derivative:
            return self._fits.interval(x, level, kind, None, threads)
        if kind == core.IntervalKind.prediction:
            raise _options.refusal(
                "kind", "'confidence' or 'simultaneous' for a derivative", kind.name
            )
        value, error = (part[:, 0] for part in self.estimate_derivative(x, derivative, threads))
        multiple = self._fits.each(lambda model: model.critical_value(level, kind, derivative))
        return value - multiple * error, value + multiple * error

    def estimate_derivative(self, x: Floats, order: int, threads: int) -> Pair:
        """Give a derivative on the scale of y and its standard error, each as a column."""

        def on_link(k: int) -> Any:
            return self._fits.uncrossed(
                lambda model: model.estimate_term(x, 0, k, False, threads), x, None, threads
            )

        value, error = on_link(_options.at_least("order", order, 1))
        if self._fits.family != core.Family.gaussian:
            if order > 2:
                raise _options.refusal("order", "1 or 2 with this family", order)
            first, second = self._fits.mean_slopes(self.predict(x, threads))
            value = first * value + (second * on_link(1)[0] ** 2 if order == 2 else 0)
            error = first * error
        return value[:, None], error[:, None]

    def derivative(self, x: Floats, order: int, threads: int) -> Floats:
        """Give the derivative alone."""
        return self.estimate_derivative(x, order, threads)[0]

    def diagnostics(self, threads: int) -> SimpleNamespace:
        """Give the rows' fitted values, leverages and residuals when left out."""
        weights = self.sample_weight if len(self.sample_weight) else None
        call = core.FitCall(self.x, self.y, weights, None, threads, None)

        def of(model: core.AdditiveModel) -> Pair:
            found = model.diagnostics(call, None)
            return found.leverage, found.loo_residuals

        leverage, left_out = self._fits.each(of)
        return SimpleNamespace(
            fitted=self.predict(self.x, threads), leverage=leverage, loo_residuals=left_out
        )

    def noise(self, threads: int) -> tuple[float, float]:
        """Give the root of the dispersion, and its degrees of freedom."""
        found = self._fits.models[0].summary
        return math.sqrt(found.dispersion), found.error_dof

    def noise_structure(self, threads: int) -> SimpleNamespace:
        """Give what was found in the noise. A family's own variance follows its mean."""
        found = self._fits.models[0].summary
        varies = found.size_varies or self._fits.family != core.Family.gaussian
        return SimpleNamespace(correlation=found.correlation, size_varies=varies, period=0)

    def noise_sd(self, x: Floats, threads: int) -> Floats:
        """Give the standard deviation of a new y."""
        return np.sqrt(self._fits.models[0].row_variance(x, None, threads))

    def summary(self, x_name: str, y_name: str) -> str:
        """Write the report of an additive model."""
        return report.summarize(self._fits, [Slot(0, x_name)], y_name, self.rows_left_out)

    def to_scipy(self, offset: float) -> PPoly[np.float64]:
        """Give the curve's pieces, if it is one curve on the scale of y."""
        if self._fits.family != core.Family.gaussian or len(self._fits.levels):
            raise ValueError(
                "to_scipy needs one curve that is a spline on the scale of y: "
                "no family, and no list of quantiles"
            )
        model = self._fits.models[0]
        knots, orders = np.array(model.knots(0)), range(self._term.degree + 1)
        # Expanded about their middles, where no rounding can put a point in the next piece
        middles, halves = (knots[1:] + knots[:-1]) / 2, np.diff(knots) / 2
        at_middles = [model.estimate_term(middles[:, None], 0, k, False, 1)[0] for k in orders]
        at_middles[0] += model.summary.intercept
        powers = np.array(
            [
                sum(
                    at_middles[j] * (-halves) ** (j - k) / math.factorial(j - k) for j in orders[k:]
                )
                / math.factorial(k)
                for k in orders
            ]
        )
        curve = PPoly(powers[::-1], knots + offset, "periodic" if self._term.period else True)
        if self._term.period:
            return curve
        end = np.zeros(len(orders))
        end[:2] = curve(curve.x[-1]), curve(curve.x[-1], 1)
        return as_ppoly(knots, np.vstack([powers.T, end]), offset)
