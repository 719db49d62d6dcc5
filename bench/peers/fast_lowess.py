"""fastlowess and fastloess, set up to compute the standard estimator."""

from functools import partial
from typing import Any

import fastloess
import fastlowess
import numpy as np

from bench.harness import Peer
from bench.inputs import Floats

_STANDARD = {"boundary_policy": "noboundary", "scaling_method": "mar"}


def lowess(x: Floats, y: Floats, span: float, exact: bool) -> Peer:
    def call(parallel: bool) -> Floats:
        options = {"delta": 0.0} if exact else {}
        model = fastlowess.Lowess(span, iterations=3, parallel=parallel, **_STANDARD, **options)
        if y.ndim == 1:
            return np.asarray(model.fit(x, y).y)
        return np.array([model.fit(x, series).y for series in np.ascontiguousarray(y.T)]).T

    name = f"fastlowess, {'exact' if exact else 'approximate'}"
    return Peer.of(name, partial(call, False), partial(call, True))


def loess(x: Floats, y: Floats, span: float, exact: bool) -> Peer:
    options: dict[str, Any] = {
        "iterations": 0,
        "degree": "quadratic",
        "dimensions": 1 if x.ndim == 1 else x.shape[1],
        "surface_mode": "direct" if exact else "interpolation",
    }

    def call(parallel: bool) -> Floats:
        model = fastloess.Loess(span, parallel=parallel, **_STANDARD, **options)
        return np.asarray(model.fit(x.ravel(), y).y)

    name = f"fastloess, {'exact' if exact else 'interpolated'}"
    return Peer.of(name, partial(call, False), partial(call, True))
