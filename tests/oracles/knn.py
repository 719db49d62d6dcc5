"""k-NN regression by sorting all distances."""

import numpy as np

from oracles.local import as_matrix, tie_tolerance, trimmed_scale

POWERS = {"uniform": 0, "linear": 1, "quadratic": 2}


def knn_matrix(x, at, k, weights="uniform", sample_weight=1.0, leave_out=False):
    x, at = as_matrix(x), as_matrix(at)
    scale = trimmed_scale(x) if x.shape[1] > 1 else 1
    rows = np.zeros((len(at), len(x)))
    by_rank = np.r_[np.arange(k, 0, -1.0) ** POWERS[weights], np.zeros(len(x))]
    for j, x0 in enumerate(at):
        distance = np.sqrt((((x - x0) / scale) ** 2).sum(axis=1))
        order = np.argsort(distance)
        order = order[order != j] if leave_out else order
        ranked, start = distance[order], 0
        ends = np.searchsorted(ranked, ranked + tie_tolerance(x0 / scale, ranked), side="right")
        while start < min(k, len(order)):
            end = ends[start]
            rows[j, order[start:end]] = by_rank[start:end].sum() / (end - start)
            start = end
    rows *= sample_weight
    return rows / rows.sum(axis=1, keepdims=True)
