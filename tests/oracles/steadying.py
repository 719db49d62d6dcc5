"""Local fits between their rows: ever wider windows, blended by how steady each is."""

import numpy as np
from scipy.optimize import nnls

from oracles.local import Local, as_matrix, monomials, smoother_row


def distance_to_hull(offsets):
    # With the weights' sum as one more equation, least squares finds the hull's nearest point.
    equations = np.vstack([offsets.T.astype(float), np.ones(len(offsets))])
    weights, _ = nnls(equations, np.eye(len(equations))[-1])
    return np.linalg.norm(weights @ offsets.astype(float)) / weights.sum()


class SteadyLocal(Local):
    """For fits without robustness weights."""

    def first_width_and_concern(self, t, h, degree):
        distance = np.sqrt((np.unique(t.astype(float), axis=0) ** 2).sum(axis=1))
        d = np.sqrt((t**2).sum(axis=1)).min()
        if t.shape[1] == 1:
            if d == 0 or t.min() > 0 or t.max() < 0:
                return h, 0
            gap = t[t > 0].min() - t[t < 0].max()
            inside, scale, needed = 1, min(gap, max(h, d)), np.sort(distance)[degree]
        else:
            inside = d and max(1 - distance_to_hull(t / d) / 0.05, 0) ** 4
            scale, needed = max(h, d), d
        least = d / 2.5 if self.kernel == "gaussian" else needed + d / 2
        return h + inside * max(least - h, 0), inside and inside * min(1, 100 * d / scale)

    def strain(self, x0, t, h, degree):
        distance = np.sqrt((t**2).sum(axis=1))
        w = self.weights_at_width(x0 / self.scale, distance, np.ones(self.n, bool), h) * self.w
        row = np.zeros_like(w)
        row[w > 0], terms = smoother_row(t[w > 0], w[w > 0], degree)
        reach = h * (2.5 if self.kernel == "gaussian" else 1)
        remoteness = w.sum() * (row[w > 0] ** 2 / w[w > 0]).sum()
        dropped = distance.min() / h * (terms <= degree)
        if t.shape[1] > 1:
            missed = [row @ column for _, column in monomials(t / h, degree)[1:]]
            dropped = np.linalg.norm(missed) * (terms < smoother_row(t, self.w, degree)[1])
        in_gap = min(1, 50 * distance.min() / (reach / h * self.width(distance)))
        return row, max(
            (row**2).sum() / 2,
            in_gap * (np.abs(row).sum() / 1.5 - 1),
            remoteness * (distance.min() / reach) ** 2,
            1000 * dropped,
        )

    def parts(self, x0):
        """The rows of the smoother matrix that are blended, each times its share."""
        t = (self.x - x0) / self.scale
        top = min(self.degree, len(np.unique(t)) - 1) if t.shape[1] == 1 else self.degree
        first, concern = self.first_width_and_concern(t, self.width(np.sqrt((t**2).sum(1))), top)
        if not concern or (self.degree == 0 and self.kernel in ("gaussian", "uniform")):
            return [self.row(x0)]
        widest = max(first, 3 * np.linalg.norm(np.ptp(self.x / self.scale, axis=0)))
        steps = int(np.ceil(np.log(widest / first) / np.log(1.5)))
        parts, covered = [], 0
        for degree in range(top, -1, -1):
            for h in [*(first * 1.5 ** np.arange(steps)), widest]:
                row, strain = self.strain(x0, t, h, degree)
                steady = 1 if (degree, h) == (0, widest) else np.clip(2 - concern * strain, 0, 1)
                if steady > covered:
                    parts.append((steady - covered) * row)
                    covered = steady
                if covered == 1:
                    return parts
        raise AssertionError("the widest mean is always steady")

    def matrix(self, at):
        return np.array([sum(self.parts(x0)) for x0 in as_matrix(at)])

    def deviations(self, at):
        """The standard errors for a sigma of one."""
        parts = (np.array(self.parts(x0)) for x0 in as_matrix(at))
        return np.array([np.sqrt((rows**2 / self.w).sum(axis=1)).sum() for rows in parts], float)
