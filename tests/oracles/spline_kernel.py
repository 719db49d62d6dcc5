"""Silverman's kernel by direct sums, with the rule that bounds it."""

import numpy as np


def spline_kernel_matrix(x, at, bandwidth, weights=1.0, leave_out=False):
    a = np.abs(np.subtract.outer(at, x)) / bandwidth / np.sqrt(2)
    nearest = np.where(np.eye(*a.shape, dtype=bool) & leave_out, np.inf, a)
    envelope = weights * np.exp(nearest.min(axis=1, keepdims=True) - nearest)
    kernel = envelope * np.sin(a + np.pi / 4)
    total, envelope_total = kernel.sum(axis=1, keepdims=True), envelope.sum(axis=1, keepdims=True)
    trust = np.clip(4 * total / envelope_total, 0, 1) ** 2
    return trust * kernel / total + (1 - trust) * envelope / envelope_total
