"""LOWESS in one call, with nothing heavier than NumPy loaded."""

from planish import _input, _options
from planish._core import core
from planish._types import Data, Floats


def _one_predictor(
    name: str, data: Data, axes: tuple[_input.Axis, ...] | None
) -> tuple[Floats, tuple[_input.Axis, ...]]:
    try:
        matrix, found = _input.predictors(name, data, axes)
        if len(found) != 1:
            raise _input.WidthError(len(found))
    except _input.WidthError as error:
        rule = "one predictor (planish.Loess takes several)"
        raise ValueError(f"{name} must be {rule}; got {error.columns} columns") from None
    return matrix[:, 0], found


def lowess(
    x: Data,
    y: Data,
    span: float = 2 / 3,
    *,
    degree: int = 1,
    robust_iterations: int = 3,
    weights: Data = None,
    at: Data = None,
    n_jobs: int | None = None,
) -> Floats:
    """Smooth ``y`` against ``x`` by robust local regression, exactly and in linear time.

    Parameters
    ----------
    x : array-like of shape (n,)
        Numbers or dates, in any order and with any ties. A missing x gives NaN.
    y : array-like of shape (n,) or (n, m)
        One series, or m series on the same x. A missing y is left out of the fit and still gets
        a smoothed value.
    span : float
        The share of the rows in each window.
    degree : int
        Of the local polynomial, 0 to 3.
    robust_iterations : int
        Refits that down-weight large residuals.
    weights : array-like of shape (n,), optional
        Precision weights. A row with weight zero is left out.
    at : array-like, optional
        Where to evaluate the curve, if not at ``x``.
    n_jobs : int, optional
        Threads; all usable cores by default. The result does not depend on it.

    Returns
    -------
    ndarray
        The smoothed values in the order of ``x`` or ``at``, with a column a series if ``y`` has.

    Examples
    --------
    >>> import planish
    >>> planish.lowess([3, 0, 1, 2, 4, 5], [6, 0, 2, float("nan"), 8, 10], span=1).round(6) + 0
    array([ 6.,  0.,  2.,  4.,  8., 10.])
    """
    x_values, axes = _one_predictor("x", x, None)
    series = _input.numbers("y", y)
    if not series.flags.forc:
        series = series.copy()
    smoothed = core.lowess(
        x_values,
        series[:, None] if series.ndim == 1 else series,
        _options.number("span", span),
        _options.whole("degree", degree),
        _options.whole("robust_iterations", robust_iterations),
        _input.weights("weights", weights, len(x_values)),
        None if at is None else _one_predictor("at", at, axes)[0],
        _options.threads(n_jobs),
    )
    return smoothed[:, 0] if series.ndim == 1 else smoothed
