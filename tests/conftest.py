import os
import zlib

import pytest

os.environ["MPLBACKEND"] = "Agg"
# The workers already fill the cores, and the idle threads of BLAS would spin.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

_AGAINST_ORACLES = ("loess", "kernel", "knn", "splines", "several", "rbf", "uncertainty")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark a fixed fifth of the numerical tests, to be run on the second module as well."""
    for item in items:
        is_numerical = item.path.stem.removeprefix("test_").startswith(_AGAINST_ORACLES)
        if is_numerical and zlib.crc32(item.name.encode()) % 5 == 0:
            item.add_marker(pytest.mark.each_module)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")
