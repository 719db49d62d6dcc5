"""What a fitted estimator finds in the noise of its rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from planish._types import Data, Floats


def describe(correlation: float, size_varies: bool) -> str:
    """Put a correlation and a changing size into plain words."""
    if math.isnan(correlation):
        return "not examined beside so many random levels, and taken as independent"
    words = f"correlated ({correlation:.2g} between neighbours)" if correlation else "independent"
    return words + (", of a size that varies with x" if size_varies else ", of one size")


@dataclass(frozen=True, eq=False)
class Noise:
    """The noise that ``errors="auto"`` allows for, kept as an estimator's ``noise_``.

    Attributes
    ----------
    correlation : float
        That of the noise at neighbouring x, without any outliers. It is 0 where there is no
        evidence of one, and with several predictors.
    size_varies : bool
        Whether there is evidence that its size changes with x.
    period : float or None
        That of the longest cycle which is much shorter than the fit's window, and so counts as
        noise. It is in the unit of x, or in days.

    Examples
    --------
    >>> import numpy as np, planish
    >>> x = np.linspace(0, 1, 1000)
    >>> y = np.sin(6 * x) + np.random.default_rng(0).normal(0, 0.1 + x)
    >>> planish.SmoothingSpline().fit(x, y).noise_
    Noise(independent, of a size that varies with x)
    """

    correlation: float
    size_varies: bool
    period: float | None
    _sd: Callable[[Data], Floats] = field(repr=False)
    _unit: str = field(repr=False)

    def sd(self, X: Data) -> Floats:
        """Give the standard deviation of a row of weight one at each point.

        Examples
        --------
        >>> import numpy as np, planish
        >>> x = np.linspace(0, 1, 1000)
        >>> y = np.sin(6 * x) + np.random.default_rng(0).normal(0, 0.1 + x)
        >>> planish.SmoothingSpline().fit(x, y).noise_.sd([0.1, 0.5]).round(1)
        array([0.2, 0.6])
        """
        return self._sd(X)

    @property
    def description(self) -> str:
        """What was found, in plain words.

        Examples
        --------
        >>> import numpy as np, planish
        >>> y = np.random.default_rng(0).normal(size=500)
        >>> planish.Loess().fit(range(500), y).noise_.description
        'independent, of one size'
        """
        words = describe(self.correlation, self.size_varies)
        if self.period is not None:
            words += (
                f"; a cycle of period {self.period:.3g}{self._unit} is much shorter than the "
                "window, and counts as noise, not bias"
            )
        return words

    def __repr__(self) -> str:
        return f"Noise({self.description})"
