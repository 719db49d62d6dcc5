"""Causal smoothing of rows as they arrive."""

from typing import Any

import numpy as np

from planish import _containers, _input, _options
from planish._containers import EXACT_INTEGERS
from planish._core import core
from planish._types import Data
from planish.estimators.base import Smoother
from planish.series.method import as_estimator

_FORMAT = 1


class Stream:
    """Gives the values of ``smooth(..., causal=True)`` as the rows arrive.

    It keeps only the rows that can still matter, and it pickles.

    Parameters
    ----------
    method : estimator
        ``Loess(neighbors=)``, ``KernelRegression(bandwidth=)`` or ``SmoothingSpline(lam=)``.

    Examples
    --------
    >>> import planish
    >>> stream = planish.Stream(planish.Loess(neighbors=20, degree=1))
    >>> stream.update([0, 1, 2, 3], [0, 2, 4, 6]).round(6) + 0
    array([0., 2., 4., 6.])
    """

    def __init__(self, method: object) -> None:
        self._estimator = as_estimator(method)
        if not isinstance(self._estimator, Smoother):
            raise _options.refusal("method", "a LOESS, a kernel or a smoothing spline", method)
        # The first rows fix the axis. Until then dates stand in, which allow any bandwidth.
        self._adopt(None, self._start(_input.Axis("dates")))

    def _start(self, axis: _input.Axis, state: Any = None) -> core.Stream:
        return core.Stream(self._estimator._core_options((axis,)), state)

    def _adopt(self, axis: _input.Axis | None, stream: core.Stream) -> None:
        self._axis, self._stream = axis, stream
        is_plain = axis is not None and axis.kind == "numbers" and axis.origin == 0
        self._push = stream.push if is_plain else None

    def update(self, x: Data, y: Data, weights: Data = None) -> Any:
        """Take one row or many, and give the fit at each to the rows received up to its x.

        A missing y adds no row and still gets a value. A row older than the last is an error,
        which leaves the stream as it was.

        Examples
        --------
        >>> import planish
        >>> stream = planish.Stream(planish.SmoothingSpline(lam=10))
        >>> stream.update("2024-01-01", 5.0)
        5.0
        """
        if (
            self._push
            and weights is None
            and isinstance(y, float)
            and (isinstance(x, float) or (type(x) is int and abs(x) < EXACT_INTEGERS))
        ):
            return self._push(x, y)
        _containers.check_alignment(x=x, y=y, weights=weights)
        rows = _input.as_points(x)
        try:
            matrix, (axis, *others) = _input.predictors("x", rows, self._axis and (self._axis,))
        except _input.WidthError:
            others = [_input.NUMBERS]
        if others:
            raise ValueError("x must be one column for a causal fit; got several")
        values = _input.vector("y", _input.as_points([None] if y is None else y))
        precisions = _input.weights("weights", _input.as_points(weights), len(values))
        is_first = self._axis is None and not np.isnan(matrix).all()
        stream = self._start(axis) if is_first else self._stream
        fitted = stream.update(matrix[:, 0], values, precisions, self._estimator._threads)
        if is_first:
            self._adopt(axis, stream)
        return fitted if rows is x else float(fitted[0])

    def __getstate__(self) -> dict[str, Any]:
        axis = self._axis and tuple(self._axis)
        return {
            "format": _FORMAT,
            "method": self._estimator,
            "axis": axis,
            "state": self._stream.state(),
        }

    def __setstate__(self, stored: dict[str, Any]) -> None:
        if stored["format"] > _FORMAT:
            raise ValueError(
                "this Stream was saved by a later release of planish; upgrade to open it"
            )
        self._estimator = stored["method"]
        axis = stored["axis"] and _input.Axis(*stored["axis"])
        self._adopt(axis, self._start(axis or _input.Axis("dates"), stored["state"]))
