"""LOWESS in one call, with nothing heavier than NumPy loaded."""

import warnings

from planish import _containers, _input, _options
from planish._core import core
from planish._types import Data, Floats

# A whole span this large was meant as a number of rows, as in MATLAB's `smooth`.
_FEWEST_ROWS_MEANT = 5


def _not_one_predictor(name: str, columns: int) -> ValueError:
    rule = "one predictor (planish.Loess takes several)"
    return ValueError(f"{name} must be {rule}; got {columns} columns")


def lowess(
    x: Data,
    y: Data,
    span: float = 2 / 3,
    *,
    degree: int = 1,
    robust_iterations: int | str = "auto",
    neighbors: int | None = None,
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
    robust_iterations : int or "auto"
        Refits that down-weight large residuals. ``"auto"`` is 3, but none for a series of events,
        which would all count as outliers: one of 0 and 1, or one where over half of the rows have
        the least value and at least five do not.
    neighbors : int, optional
        A number of rows in each window, in place of ``span``.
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
    _containers.check_alignment(x=x, y=y, weights=weights)
    matrix, axes = _input.predictors("x", x)
    if len(axes) != 1:
        raise _not_one_predictor("x", len(axes))
    try:
        points = None if at is None else _input.queries("at", at, axes)[:, 0]
    except _input.WidthError as error:
        raise _not_one_predictor("at", error.columns) from None
    if isinstance(span, int) and span >= _FEWEST_ROWS_MEANT and neighbors is None:
        message = (
            f"span={span} is {span} times all the rows, so the fit is nearly one polynomial; for "
            f"windows of {span} rows, pass neighbors={span}"
        )
        warnings.warn(message, stacklevel=2)
    series = _input.numbers("y", y)
    if not series.flags.forc:
        series = series.copy()
    options = core.LowessOptions(
        span=_options.number("span", span),
        degree=_options.whole("degree", degree),
        robust_iterations=_options.whole_or_auto("robust_iterations", robust_iterations),
    )
    if neighbors is not None:
        options.neighbors = _options.whole("neighbors", neighbors)
    if (precisions := _input.weights("weights", weights, len(matrix))) is not None:
        options.weights = precisions
    if points is not None:
        options.at = points
    columns = series[:, None] if series.ndim == 1 else series
    smoothed = core.lowess(matrix[:, 0], columns, options, _options.threads(n_jobs))
    return smoothed[:, 0] if series.ndim == 1 else smoothed
