"""The additive regressor."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from planish import _containers, _options
from planish._types import Data
from planish.additive import options
from planish.additive.base import Additive
from planish.estimators.base import r_squared, response_vector
from planish.estimators.noise import Noise
from planish.terms import Term


class AdditiveModel(RegressorMixin, Additive):  # type: ignore[misc]
    """A generalised additive model, with all its smoothing chosen together by REML.

    Parameters
    ----------
    terms : list of terms from `planish.terms`, optional
        By default each column gets a factor for text, categories and booleans, a line for up to
        five distinct values, and otherwise a smooth. Any of those can shrink to nothing.
    family : {"gaussian", "binomial", "poisson", "negative-binomial", "gamma"}
        The distribution of y. The link is the logit for the binomial, and the logarithm for the
        last three.
    quantile : float or list of float, optional
        Fit these quantiles of y in place of its mean. A list gives a column each.
    criterion : {"auto", "reml"}
        ``"auto"`` is REML that allows for correlated noise and overdispersed counts.
    time : name or number, "auto" or None
        The column along which Gaussian noise may be correlated; by default the only one of dates.
    errors : {"auto", "independent"}
        ``"auto"`` allows for correlated, unequal or overdispersed noise, and for doubt about the
        smoothing. The other gives mgcv's errors.
    n_jobs : int, optional
        Threads; all usable cores by default. The result does not depend on it.

    Attributes
    ----------
    n_missing_ : int
        Rows left out for a missing value or a weight of zero.

    Examples
    --------
    >>> import planish
    >>> from planish.terms import Smooth
    >>> co2 = planish.datasets.load("co2").reset_index()
    >>> model = planish.AdditiveModel([Smooth("Date"), Smooth("Date", period="year")])
    >>> round(model.fit(co2[["Date"]], co2["CO2"]).deviance_explained_, 3)
    0.999
    """

    def __init__(
        self,
        terms: Sequence[Term] | None = None,
        family: str = "gaussian",
        quantile: float | Sequence[float] | None = None,
        criterion: str = "auto",
        time: Hashable | None = "auto",
        errors: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.terms = terms
        self.family = family
        self.quantile = quantile
        self.criterion = criterion
        self.time = time
        self.errors = errors
        self.n_jobs = n_jobs

    def fit(self, X: Data, y: Data, sample_weight: Data = None, offset: Data = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : table or array-like of shape (n, p)
            Numbers, dates and labels. Columns that no term reads may hold anything.
        y : array-like of shape (n,)
            For the binomial family, 0 and 1 or proportions.
        sample_weight : array-like of shape (n,), optional
            Precision weights, or the trials of a proportion.
        offset : array-like of shape (n,), optional
            Added on the scale of the link, such as the logarithm of an exposure.

        Examples
        --------
        >>> import planish
        >>> model = planish.AdditiveModel(family="binomial").fit([0, 1], [0.2, 0.6], [500, 500])
        >>> model.fitted_.round(2)
        array([0.2, 0.6])
        """
        _containers.check_alignment(X=X, y=y, sample_weight=sample_weight, offset=offset)
        family = _options.choice("family", self.family, options.FAMILIES)
        name, quantile = str(getattr(y, "name", None) or "y"), options.quantiles(self.quantile)
        return self._fit(
            X, response_vector(self, y), name, sample_weight, offset, family, quantile, self.time
        )

    def predict(self, X: Data, return_std: bool = False, offset: Data = None) -> Any:
        """Give the fit on the scale of y, and with ``return_std`` its standard error.

        Without an ``offset``, that is zero.

        Examples
        --------
        >>> import planish
        >>> planish.AdditiveModel().fit(range(9), range(9)).predict([2.5, 20]).round(3)
        array([ 2.5, 20. ])
        """
        return self._mean(X, return_std, offset)

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """Give R² over the rows where neither X nor y is missing.

        Examples
        --------
        >>> import planish
        >>> round(planish.AdditiveModel().fit(range(9), range(9)).score([1, 2, 3], [1, None, 3]), 6)
        1.0
        """
        return r_squared(self, X, y, sample_weight)

    @property
    def noise_(self) -> Noise:
        """How the noise is correlated along ``time``, and its size at any row.

        Examples
        --------
        >>> import planish
        >>> planish.AdditiveModel().fit([0, 0, 1, 1], [1, 3, 1, 3]).noise_
        Noise(independent, of one size)
        """
        model, frozen = self._fitted.models[0], self.compact()
        varies = model.summary.size_varies or self._fits.family.name != "gaussian"

        def sd(X: Data) -> Any:
            return np.sqrt(model.row_variance(frozen._queries(X), None, frozen._threads))

        return Noise(model.summary.correlation, varies, None, sd, "")
