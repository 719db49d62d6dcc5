"""The core's additive fits behind one estimator: one, or one for each of a list of quantiles."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
lazy from scipy import stats

from planish._core import core
from planish._types import Floats

Pair = tuple[Floats, Floats]


def _count_quantiles(mean: Floats, variance: Floats, chances: Floats) -> Floats:
    success = np.minimum(mean / variance, 1 - 1e-9)
    return np.asarray(stats.nbinom.ppf(chances, mean * success / (1 - success), success))


class Fits:
    """Evaluates the fits on floats. With a list of quantiles, results have a column for each."""

    def __init__(
        self, models: list[core.AdditiveModel], family: core.Family, levels: Floats
    ) -> None:
        self.models = models
        self.family = family
        self.levels = levels  # Empty unless they were given as a list

    @classmethod
    def fit(
        cls,
        call: core.FitCall,
        options: core.AdditiveOptions,
        quantile: list[float] | float | None,
        offset: Floats | None = None,
    ) -> Self:
        """Fit at each level, and warn if that does not converge."""
        models = []
        for level in quantile if isinstance(quantile, list) else [quantile]:
            options.quantile = level
            models.append(core.AdditiveModel(call, options, offset))
        if not all(model.summary.converged for model in models):
            message = (
                "the fit did not converge, and may be inaccurate; try fewer terms, or give lam"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return cls(models, options.family, np.array(quantile if isinstance(quantile, list) else []))

    def store(self) -> dict[str, Floats]:
        """Give named arrays that hold all of this."""
        arrays = {"family": np.array([float(self.family.value)]), "levels": self.levels}
        for i, model in enumerate(self.models):
            arrays |= {f"{i}/{name}": array for name, array in model.store().items()}
        return arrays

    @classmethod
    def restore(cls, arrays: Mapping[str, Any]) -> Self:
        """Undo `store`."""
        parts: list[dict[str, Floats]] = [{} for _ in range(max(len(arrays["levels"]), 1))]
        for key, array in arrays.items():
            if "/" in key:
                number, name = key.split("/")
                parts[int(number)][name] = array
        models = [core.AdditiveModel.restore(part) for part in parts]
        return cls(models, core.Family(int(arrays["family"][0])), arrays["levels"])

    def each(self, evaluate: Callable[[core.AdditiveModel], Any]) -> Floats:
        """Give what a function makes of each fit, along a last axis if there is a list."""
        if not len(self.levels):
            return np.asarray(evaluate(self.models[0]))
        return np.stack([evaluate(model) for model in self.models], axis=-1)

    def uncrossed(
        self,
        evaluate: Callable[[core.AdditiveModel], Any],
        x: Floats,
        offset: Floats | None,
        threads: int,
    ) -> Any:
        """Give the same, each from the fit that holds that level's place at that point."""
        if not len(self.levels):
            return evaluate(self.models[0])
        ascending = self.levels.argsort()
        curves = self.each(lambda model: model.predict(x, offset, threads))[:, ascending]
        bends = {term.term.shape.curvature for term in self.models[0].terms} - {0}
        shape = core.Shape(curvature=bends.pop() if len(bends) == 1 else 0)
        sources = ascending[core.uncrossed_columns(curves, shape)][:, ascending.argsort()]
        return self.each(evaluate)[..., np.arange(len(x))[:, None], sources]

    def predict(self, x: Floats, offset: Floats | None, threads: int) -> Floats:
        """Give the fit on the scale of y."""
        return np.asarray(
            self.uncrossed(lambda model: model.predict(x, offset, threads), x, offset, threads)
        )

    def estimate(self, x: Floats, offset: Floats | None, threads: int) -> Pair:
        """Give that and its standard error."""
        value, error = self.uncrossed(
            lambda model: model.estimate(x, offset, threads), x, offset, threads
        )
        return value, error

    def interval(
        self, x: Floats, level: float, kind: core.IntervalKind, offset: Floats | None, threads: int
    ) -> Pair:
        """Give the ends of an interval."""
        if kind == core.IntervalKind.prediction and self.family != core.Family.gaussian:
            return self._new_rows(x, level, offset, threads)
        lower, upper = self.uncrossed(
            lambda model: model.interval(x, level, kind, offset, threads), x, offset, threads
        )
        return lower, upper

    def _new_rows(self, x: Floats, level: float, offset: Floats | None, threads: int) -> Pair:
        """Take a distribution like the family's, with the variances of a row and of the fit."""
        model = self.models[0]
        model.critical_value(level, core.IntervalKind.confidence, 0)  # Checks the level
        mean, error = model.estimate(x, offset, threads)
        variance = model.row_variance(x, offset, threads) + error**2
        chances = np.array([[1 - level], [1 + level]]) / 2
        if self.family == core.Family.binomial:
            ends = stats.bernoulli.ppf(chances, mean)
        elif self.family == core.Family.gamma:
            ends = stats.gamma.ppf(chances, mean**2 / variance, scale=variance / mean)
        else:
            ends = _count_quantiles(mean, variance, chances)
        lower, upper = np.asarray(ends)
        return lower, upper

    def mean_slopes(self, mean: Floats) -> Pair:
        """Give the first two derivatives of the mean in its link."""
        if self.family == core.Family.gaussian:
            return np.ones_like(mean), np.zeros_like(mean)
        if self.family == core.Family.binomial:
            return mean * (1 - mean), mean * (1 - mean) * (1 - 2 * mean)
        return mean, mean
