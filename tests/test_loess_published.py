"""LOESS against published examples and stored results of R."""

import numpy as np
import pytest

import planish
from stored import stored

R = stored("loess.csv")


def figures(text):
    return np.array(text.split(), dtype=float)


def test_nist_handbook():
    """NIST/SEMATECH e-Handbook of Statistical Methods, section 4.1.4.4."""
    x = figures("""
        0.5578196 2.0217271 2.5773252 3.4140288 4.3014084 4.7448394 5.1073781 6.5411662
        6.7216176 7.2600583 8.1335874 9.1224379 11.9296663 12.3797674 13.2728619 14.2767453
        15.3731026 15.6476637 18.5605355 18.5866354 18.7572812
    """)
    y = figures("""
        18.63654 103.49646 150.35391 190.51031 208.70115 213.71135 228.49353 233.55387
        234.55054 223.89225 227.68339 223.91982 168.01999 164.95750 152.61107 160.78742
        168.55567 152.42658 221.70702 222.69040 243.18828
    """)
    published = figures("""
        20.59302 107.1603 139.7674 174.2630 207.2334 216.6616 220.5445 229.8607 229.8347
        229.4301 226.6045 220.3904 172.3480 163.8417 161.8490 160.3351 160.1920 161.0556
        227.3400 227.8985 231.5586
    """)
    fitted = planish.Loess(neighbors=7, degree=1).fit(x, y).predict(x)
    np.testing.assert_allclose(fitted, published, rtol=0, atol=6e-5)


def test_cleveland():
    """W. S. Cleveland's example for netlib's LOWESS."""
    x = figures("""
        1 2 3 4 5 6 6 6 6 6 6 6 6 6 6 8 10 12 14 50
    """)
    y = figures("""
        18 2 15 6 10 4 16 11 7 3 14 17 20 12 9 13 1 8 5 19
    """)
    plain = figures("""
        13.659 11.145 8.701 9.722 10.000 11.300 11.300 11.300 11.300 11.300 11.300 11.300
        11.300 11.300 11.300 13.000 6.440 5.596 5.456 18.998
    """)
    robust = figures("""
        14.811 12.115 8.984 9.676 10.000 11.346 11.346 11.346 11.346 11.346 11.346 11.346
        11.346 11.346 11.346 13.000 6.734 5.744 5.415 18.998
    """)
    for iterations, published in ((0, plain), (2, robust)):
        fitted = planish.lowess(x, y, 0.25, robust_iterations=iterations)
        np.testing.assert_allclose(fitted, published, rtol=0, atol=6e-4)


@pytest.mark.parametrize("iterations", [0, 3])
def test_r_lowess(iterations):
    fitted = planish.lowess(R["x"], R["y"], 0.3, robust_iterations=iterations)
    np.testing.assert_allclose(fitted, R[f"lowess_{iterations}"], rtol=0, atol=1e-8)


@pytest.mark.parametrize(
    ("column", "options", "weights"),
    [
        ("degree_0", {"span": 0.4, "degree": 0}, None),
        ("degree_1", {"span": 0.4, "degree": 1}, None),
        ("degree_2", {"span": 0.4}, None),
        ("wide", {"span": 2}, None),
        ("symmetric", {"span": 0.4, "robust_iterations": 3}, None),
        ("weighted", {"span": 0.4}, R["w"]),
    ],
)
def test_r_loess(column, options, weights):
    fitted = planish.Loess(**options).fit(R["x"], R["y"], weights).predict(R["at"])
    np.testing.assert_allclose(fitted, R[column], rtol=0, atol=1e-8)
