"""Stand-ins for the core's splines and networks that hold no training rows.

The curve and its standard error under even noise are exact. What the noise and the bias add is
tabulated along each predictor, so on one predictor an interval is within about a percent of the
full model's. On several, the bias is that of an average row.
"""

from abc import ABC, abstractmethod
from typing import Any, NoReturn, Self

import numpy as np
lazy from scipy.linalg import solve_triangular
lazy from scipy.spatial.distance import cdist
lazy from scipy.special import ndtri

from planish import _options
from planish._core import core
from planish._types import Floats
from planish.estimators.pieces import as_ppoly, with_ends

_GRID_POINTS = 600
_SAMPLED_ROWS = 2000
_LEVEL = 0.95
_USUAL_SIMULTANEOUS_MULTIPLE = 3
_KINDS = core.IntervalKind

#: What the core's `units` gives
UNIT_FIELDS = ("centers", "spreads", "coefficients", "intercept")


def refuse_rows() -> NoReturn:
    """Answer a request that needs the training rows."""
    raise ValueError("this is a compact copy, which holds no training rows; ask the full model")


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.ones_like(top), where=bottom > 0))


class _Compact(ABC):
    """The members of `core.Model` that need no rows, on named arrays."""

    is_compact = True
    selection = None

    def __init__(self, arrays: dict[str, Any]) -> None:
        self._arrays = arrays
        self.df, self.rows_left_out = float(arrays["df"]), int(arrays["rows left out"])

    @abstractmethod
    def predict(self, x: Floats, threads: int = 0) -> Floats:
        """Give the fit."""

    @abstractmethod
    def _own_variance(self, x: Floats) -> Floats:
        """Give the fit's variance, before the tabulated factors."""

    def store(self) -> dict[str, Any]:
        """Give the arrays that make this again."""
        return dict(self._arrays)

    @classmethod
    def _tabulated(cls, arrays: dict[str, Any], model: core.Model, threads: int) -> Self:
        rows = model.x[~np.isnan(model.x).any(axis=1)]
        grid = np.linspace(rows.min(axis=0), rows.max(axis=0), _GRID_POINTS).T
        df = model.diagnostics(threads).leverage.sum()
        compact = cls({**arrays, "grid": grid, "df": df, "rows left out": model.rows_left_out})

        def half_width(x: Floats, kind: core.IntervalKind) -> Floats:
            lower, upper = model.interval(x, _LEVEL, kind, 0, threads)
            return (upper - lower) / (2 * ndtri((1 + _LEVEL) / 2))

        # Lines through the middle of the data, one along each predictor
        middle = rows.mean(axis=0)
        lines = [
            np.where(np.arange(len(grid)) == j, axis[:, None], middle)
            for j, axis in enumerate(grid)
        ]

        def noise(x: Floats) -> Floats:
            return _ratio(model.estimate(x, threads)[1] ** 2, compact._own_variance(x))

        def new_row(x: Floats) -> Floats:
            both, curve = (half_width(x, kind) for kind in (_KINDS.prediction, _KINDS.confidence))
            return np.asarray(abs(both**2 - curve**2))

        for name, factor in ("noise", noise), ("row", new_row):
            table = np.array([factor(line) for line in lines])
            table[1:] = _ratio(table[1:], np.broadcast_to(factor(middle[None]), table[1:].shape))
            compact._arrays[name] = table
        points = lines[0] if len(grid) == 1 else rows[:: max(1, len(rows) // _SAMPLED_ROWS)]
        variance = model.estimate(points, threads)[1] ** 2
        for kind in _KINDS.confidence, _KINDS.simultaneous:
            widening = _ratio(half_width(points, kind) ** 2, variance)
            table = np.ones_like(grid)
            table[0] = widening if len(grid) == 1 else np.sqrt(widening).mean() ** 2
            compact._arrays[kind.name] = table
        return compact

    def _factor(self, name: str, x: Floats) -> Floats:
        along = zip(x.T, self._arrays["grid"], self._arrays[name], strict=True)
        return np.asarray(np.prod([np.interp(*axis) for axis in along], axis=0))

    def estimate(self, x: Floats, threads: int = 0) -> tuple[Floats, Floats]:
        """Give the fit and its standard error."""
        return self.predict(x), np.sqrt(self._own_variance(x) * self._factor("noise", x))

    def interval(
        self, x: Floats, level: float, kind: core.IntervalKind, derivative: int, threads: int
    ) -> tuple[Floats, Floats]:
        """Give the ends of an interval."""
        if derivative:
            refuse_rows()
        value, error = self.estimate(x)
        is_new_row = kind == _KINDS.prediction
        variance = error**2 * self._factor("confidence" if is_new_row else kind.name, x)
        if is_new_row:
            variance += self._factor("row", x)
        multiple = ndtri((1 + _options.level(level)) / 2)
        if kind == _KINDS.simultaneous:
            # The chance that a curve leaves a band of c errors falls as exp(-c² / 2).
            growth = 2 * np.log((1 - _LEVEL) / (1 - level)) / _USUAL_SIMULTANEOUS_MULTIPLE**2
            multiple = ndtri((1 + _LEVEL) / 2) * np.sqrt(1 + growth)
        return value - multiple * np.sqrt(variance), value + multiple * np.sqrt(variance)

    def __getattr__(self, name: str) -> Any:
        if hasattr(core.Model, name) and not name.startswith("_"):
            refuse_rows()
        raise AttributeError(name)


class CompactSpline(_Compact):
    """A penalised spline's pieces, and those of its variance."""

    @classmethod
    def of(cls, model: core.PenalizedSpline, threads: int) -> Self:
        """Take what it needs from a full model."""
        breaks, coefficients = model.pieces()
        edges = with_ends(breaks)
        # Between knots the variance is a polynomial of twice the degree, and outside a parabola.
        count = 2 * coefficients.shape[1] - 1
        nodes = (1 - np.cos(np.pi * (np.arange(count) + 0.5) / count)) / 2
        points = edges[:-1] + np.diff(edges) * nodes[:, None]
        variances = model.estimate(points.reshape(-1, 1), threads)[1].reshape(points.shape) ** 2
        powers = np.polyfit(nodes, variances, count - 1)
        powers[:, [0, -1]] = 0
        powers[-3:, [0, -1]] = np.polyfit(nodes, variances[:, [0, -1]], 2)
        arrays = {
            "breaks": breaks,
            "coefficients": coefficients,
            "edges": edges,
            "variance": powers,
        }
        return cls._tabulated(
            {**arrays, "lam": model.lam, "n_basis": model.n_basis}, model, threads
        )

    def __init__(self, arrays: dict[str, Any]) -> None:
        super().__init__(arrays)
        self.lam, self.n_basis = float(arrays["lam"]), int(arrays["n_basis"])

    def pieces(self) -> tuple[Floats, Floats]:
        """Give the curve as the core does."""
        return self._arrays["breaks"], self._arrays["coefficients"]

    def predict(self, x: Floats, threads: int = 0) -> Floats:
        """Give the fit."""
        return as_ppoly(*self.pieces())(x[:, 0])

    def derivative(self, x: Floats, order: int, threads: int) -> Floats:
        """Give a derivative, as a column."""
        return as_ppoly(*self.pieces())(x, order)

    def _own_variance(self, x: Floats) -> Floats:
        edges = self._arrays["edges"]
        piece = (np.searchsorted(edges, x[:, 0], "right") - 1).clip(0, len(edges) - 2)
        share = (x[:, 0] - edges[piece]) / np.diff(edges)[piece]
        return np.asarray(abs(np.polyval(self._arrays["variance"][:, piece], share)))


class CompactNetwork(_Compact):
    """A network's units, and the precision of their weights."""

    @classmethod
    def of(cls, model: core.RBFNetwork, threads: int) -> Self:
        """Take what it needs from a full model."""
        arrays = dict(zip(UNIT_FIELDS, model.units(), strict=True))
        arrays |= {"scales": model.scales(), "precision": model.precision_factor()}
        return cls._tabulated(
            {**arrays, "spread": model.spread, "ridge": model.ridge}, model, threads
        )

    def __init__(self, arrays: dict[str, Any]) -> None:
        super().__init__(arrays)
        self.spread, self.ridge = float(arrays["spread"]), float(arrays["ridge"])

    def units(self) -> tuple[Any, ...]:
        """Give the units as the core does."""
        return tuple(self._arrays[name] for name in UNIT_FIELDS)

    def _in_blocks(self, x: Floats, use_answers: Any) -> Floats:
        centers, spreads, scales = (self._arrays[name] for name in ("centers", "spreads", "scales"))
        blocks = np.array_split((x - centers[0]) / scales, len(x) // 4096 + 1)
        distances = (
            cdist(block, (centers - centers[0]) / scales, "sqeuclidean") for block in blocks
        )
        return np.concatenate(
            [use_answers(np.exp2(-squares / spreads**2)) for squares in distances]
        )

    def predict(self, x: Floats, threads: int = 0) -> Floats:
        """Give the fit."""
        weights, bias = self._arrays["coefficients"], self._arrays["intercept"]
        return self._in_blocks(x, lambda answers: answers @ weights + bias)

    def _own_variance(self, x: Floats) -> Floats:
        def variance(answers: Floats) -> Any:
            columns = np.vstack([np.ones(len(answers)), answers.T])
            whitened = solve_triangular(
                self._arrays["precision"], columns, lower=True, check_finite=False
            )
            return (whitened**2).sum(axis=0)

        return self._in_blocks(x, variance)
