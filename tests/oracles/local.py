"""Local regression, one query at a time, in extended precision where the platform has it."""

import numpy as np

REAL = np.longdouble
EPS = np.finfo(float).eps

COMPACT = {
    "tricube": lambda u: (1 - u**3) ** 3,
    "epanechnikov": lambda u: 1 - u**2,
    "biweight": lambda u: (1 - u**2) ** 2,
    "triangular": lambda u: 1 - u,
    "uniform": np.ones_like,
}


def as_matrix(x):
    x = np.asarray(x, dtype=REAL)
    return x[:, None] if x.ndim == 1 else x


def trimmed_scale(x):
    trim = int(np.ceil(0.1 * len(x)))
    scales = []
    for column in np.sort(x, axis=0).T:
        middle = column[trim : len(column) - trim]
        trimmed = middle.std(ddof=1) if len(middle) > 1 and middle[0] < middle[-1] else 0
        scales.append(trimmed or (column.std(ddof=1) if column[0] < column[-1] else 1))
    return np.array(scales)


def tie_tolerance(x0, distance):
    return 2.5 * EPS * (np.abs(x0).sum() + distance)


def monomials(t, degree):
    """(degree, values) of each term, lowest first."""
    p = t.shape[1]
    if p == 1:
        return [(k, t[:, 0] ** k) for k in range(degree + 1)]
    terms = [(0, np.ones_like(t[:, 0]))]
    if degree >= 1:
        terms += [(1, t[:, i]) for i in range(p)]
    if degree >= 2:
        terms += [(2, t[:, i] * t[:, j]) for i in range(p) for j in range(i, p)]
    return terms


def smoother_row(t, w, degree, term=0):
    """The coefficient of one term as weights on y, and how many terms are supported."""
    if not w.any():
        return np.zeros_like(w), 0
    basis = []
    terms = monomials(t, degree)
    for k, (_, column) in enumerate(terms):
        rest, coefficients = column.copy(), np.eye(len(terms), dtype=REAL)[k]
        for _ in range(3):
            for other, other_coefficients, norm in basis:
                share = (w * rest * other).sum() / norm
                rest, coefficients = rest - share * other, coefficients - share * other_coefficients
        norm = (w * rest**2).sum()
        if norm > max(1e-10 * (w * column**2).sum(), 1e-280):
            basis.append((rest, coefficients, norm))
        elif t.shape[1] == 1:
            break
    return sum(w * rest * c[term] / norm for rest, c, norm in basis), len(basis)


class Local:
    """LOESS if given a span, kernel regression if given a bandwidth."""

    def __init__(self, x, y, *, span=None, bandwidth=None, degree=1, kernel="tricube",
                 robust_iterations=0, weights=None, scale=True):  # fmt: skip
        self.x, self.y = as_matrix(x), np.asarray(y, dtype=REAL)
        self.n, p = self.x.shape
        self.scale = trimmed_scale(self.x) if scale and p > 1 else np.ones(p)
        self.w = np.ones(self.n, dtype=REAL) if weights is None else np.asarray(weights, dtype=REAL)
        self.span, self.bandwidth, self.degree, self.kernel = span, bandwidth, degree, kernel
        self.robustness = np.ones(self.n, dtype=REAL)
        self.iterate(robust_iterations)

    def iterate(self, iterations):
        deviations = np.abs(self.y - np.median(self.y))
        negligible = 1e-9 * np.median(deviations[deviations > 0]) if deviations.any() else np.inf
        s = None
        for _ in range(iterations):
            r = np.abs(self.y - self.predict(self.x))
            if r.max() <= negligible:
                return
            if np.median(r) > negligible:
                s = 6 * np.median(r)
            elif s is None:
                s = 6 * r.mean()
            self.robustness = np.where(r < s, (1 - (r / s) ** 2) ** 2, 0)

    def width(self, distance, times=1):
        if self.bandwidth is not None:
            return self.bandwidth
        q = np.clip(int(self.span * self.n + 1e-7), 2, self.n)
        return np.sort(distance)[min(times * q, self.n) - 1] * np.sqrt(REAL(max(self.span, 1)))

    def weights_at_width(self, x0, distance, present, h):
        nearest = distance[present].min()
        if self.kernel == "gaussian":
            # The difference of squared distances, in a form that keeps its digits far away.
            x = self.x / self.scale
            closest = x[present][distance[present].argmin()]
            excess = np.maximum(((x - closest) * ((x - x0) + (closest - x0))).sum(axis=1), 0)
            return np.exp(-excess / (2 * h**2)) * present
        inside = present & (distance < h - tie_tolerance(x0, h))
        if not inside.any():
            return (present & (distance <= nearest + tie_tolerance(x0, nearest))).astype(REAL)
        return np.where(inside, COMPACT[self.kernel](distance / h), 0)

    def row(self, x0, without=None, term=0):
        t = (self.x - x0) / self.scale
        distance = np.sqrt((t**2).sum(axis=1))
        present = np.arange(self.n) != without

        def fit(times, robustness):
            h = self.width(distance, times)
            w = self.weights_at_width(x0 / self.scale, distance, present, h) * self.w * robustness
            row = np.zeros(self.n, dtype=REAL)
            row[w > 0], terms = smoother_row(t[w > 0], w[w > 0], self.degree, term)
            return row, terms

        plain, wanted = fit(1, 1)
        for times in (1, 2, 4) if (self.robustness < 1).any() else ():
            row, terms = fit(times, self.robustness)
            if terms >= wanted:
                return row
        return plain

    def matrix(self, at, term=0):
        return np.array([self.row(x0, term=term) for x0 in as_matrix(at)])

    def apply(self, rows):
        level = np.median(self.y)
        return (level + rows @ (self.y - level)).astype(float)

    def predict(self, at):
        return self.apply(self.matrix(at))

    def loo_residuals(self):
        rows = np.array([self.row(x0, without=i) for i, x0 in enumerate(self.x)])
        return self.y.astype(float) - self.apply(rows)
