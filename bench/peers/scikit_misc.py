"""scikit-misc, which wraps netlib's interpolating LOESS."""

from skmisc.loess import loess as netlib_loess

from bench.harness import Peer
from bench.inputs import Floats


def loess(x: Floats, y: Floats, span: float) -> Peer:
    def call() -> Floats:
        # Version 0.5.3 reads a matrix in the wrong order, which this layout makes up for.
        columns = x if x.ndim == 1 else x.ravel(order="F").reshape(x.shape)
        model = netlib_loess(columns, y, span=span, trace_hat="approximate")
        model.fit()
        return model.outputs.fitted_values

    return Peer.of("scikit-misc, interpolated", call)
