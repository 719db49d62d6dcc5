"""Draws an additive model, a panel a term."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
lazy import matplotlib.pyplot as plt

from planish._core import core
from planish._types import Floats
from planish.additive.columns import Slot
from planish.additive.fits import Fits
from planish.additive.formula import term_name
from planish.plot import _canvas, _legend
from planish.plot._fit import curve_points
from planish.plot._surface import draw_contours

_MOST_LABELS = 30
_MOST_BARS = 200
_MOST_CURVES_NAMED = 10


class _Panel:
    """One term, with the rows of the fit."""

    def __init__(
        self, fits: Fits, slots: list[Slot], number: int, x: Floats, level: float | None
    ) -> None:
        self.fits, self.slots, self.number, self.x = fits, slots, number, x
        self.model = fits.models[0]
        self.term = self.model.terms[number].term
        self.slot = slots[self.term.column]
        kind = core.IntervalKind.confidence
        self.multiple = (
            None if level is None or len(fits.levels) else self.model.critical_value(level, kind, 0)
        )

    def at(self, values: dict[int, Any]) -> Floats:
        """Give the term and its standard error, with these values in its columns."""
        points = np.zeros((len(values[self.term.column]), len(self.slots)), order="F")
        for column, value in values.items():
            points[:, column] = value
        return self.fits.each(lambda model: model.estimate_term(points, self.number, 0, False, 0))

    def draw_rows(
        self,
        ax: Axes,
        place: Floats,
        residuals: Floats | None,
        rows: Any = slice(None),
        color: Any = None,
    ) -> None:
        """Draw partial residuals. Those of a family can be vast, so the extreme ones are let go."""
        if residuals is None:
            return
        partial = (self.model.estimate_term(self.x, self.number, 0, False, 0)[0] + residuals)[rows]
        if not np.isfinite(partial).any():
            return
        if self.fits.family != core.Family.gaussian:
            low, high = np.nanquantile(partial, [0.05, 0.95])
            partial[abs(partial - (low + high) / 2) > high - low] = np.nan
        _canvas.scatter(ax, place[rows], partial, color=color)

    def draw_curves(self, ax: Axes, residuals: Floats | None, color: Any) -> None:
        """Draw a smooth or a line; by a factor, a curve for each level."""
        x, period, by = self.x[:, self.term.column], self.term.period, self.term.by
        axis = self.slot.axis
        if period is not None:
            phase = axis.offset % period
            x, axis = (
                (x + phase) % period,
                type(axis)("numbers" if axis.kind == "numbers" else "durations"),
            )
        levels = [None] if by is None else self.slots[by].levels or []
        for code, name in enumerate(levels):
            rows = slice(None) if by is None else self.x[:, by] == code
            shade = color if by is None else f"C{code}"
            self.draw_rows(
                ax, _canvas.positions(ax, axis, x), residuals, rows, None if by is None else shade
            )
            points = curve_points(x[rows], 200) if period is None else np.linspace(0, period, 400)
            values = {self.term.column: points if period is None else points - phase}
            value, error = self.at(values if by is None else {**values, by: code})
            place = _canvas.positions(ax, axis, points)
            is_named = by is not None and len(levels) <= _MOST_CURVES_NAMED
            ax.plot(
                place,
                value,
                color=shade,
                lw=1.8,
                zorder=3,
                label=_canvas.entry(name) if is_named else None,
            )
            if self.multiple is not None:
                ends = value - self.multiple * error, value + self.multiple * error
                ax.fill_between(place, *ends, color=shade, alpha=0.25, lw=0, zorder=2.5)
        if 1 < len(levels) <= _MOST_CURVES_NAMED:
            _legend.add(ax)

    def draw_levels(self, ax: Axes, residuals: Floats | None, color: Any) -> None:
        """Draw each level's value. Many are sorted, and not named."""
        levels = self.slot.levels or []
        codes = np.arange(len(levels), dtype=float)
        value, error = (part.reshape(len(codes), -1) for part in self.at({self.term.column: codes}))
        place = codes
        if len(levels) <= _MOST_LABELS:
            jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(self.x))
            self.draw_rows(ax, self.x[:, self.term.column] + jitter, residuals)
            names = [str(level) for level in levels]
            ax.set_xticks(codes, names, rotation=90 if sum(map(len, names)) > 35 else 0)
            _canvas.keep_literal(*ax.get_xticklabels())
        else:
            place = value[:, 0].argsort().argsort().astype(float)
        if self.multiple is not None and len(levels) <= _MOST_BARS:
            ax.errorbar(
                place, value[:, 0], self.multiple * error[:, 0], ls="", color=color, zorder=3
            )
        ax.plot(
            place, value, "o", color=color, ms=5 if len(levels) <= _MOST_LABELS else 2, zorder=4
        )

    def draw(self, ax: Axes, residuals: Floats | None, color: Any) -> None:
        """Draw the term as suits its kind."""
        name = term_name(self.term, self.slots)
        title = f"{name}, df {self.model.terms[self.number].df:.2f}"
        if self.term.kind == core.TermKind.surface:
            columns = [self.term.column, self.term.second_column]
            slots, rows = [self.slots[j] for j in columns], self.x[:, columns]

            def surface(points: Floats) -> Floats:
                return np.asarray(
                    self.at(dict(zip(columns, points.T, strict=True)))[0]
                    .reshape(len(points), -1)
                    .mean(axis=1)
                )

            rows = rows[~np.isnan(rows).any(axis=1)]
            draw_contours(
                ax,
                rows,
                [slot.axis for slot in slots],
                [slot.name for slot in slots],
                surface,
                "effect",
            )
            _canvas.label(ax, slots[0].name, slots[1].name, title)
            return
        (self.draw_curves if self.slot.levels is None else self.draw_levels)(ax, residuals, color)
        _canvas.label(ax, self.slot.name, "effect", title)


def draw_terms(
    fits: Fits,
    slots: list[Slot],
    x: Floats,
    residuals: Floats | None,
    fitted: Floats,
    level: float | None,
    color: Any,
    axes: Any,
) -> Any:
    """Draw each term on its own axes, and give the array of those."""
    count = len(fits.models[0].terms)
    if axes is None:
        columns = count if count <= 3 else 2 if count == 4 else 3 if count <= 9 else 4
        rows = -(-count // columns)
        figure = plt.figure(figsize=(max(4.2 * columns, 7), 3.4 * rows + 0.4), layout="constrained")
        axes = [figure.add_subplot(rows, columns, k + 1) for k in range(count)]
    axes = np.ravel(np.array(axes, dtype=object))
    if len(axes) < count:
        raise ValueError(f"ax must have axes for each of {count} term(s); got {len(axes)}")
    on_link = None
    if residuals is not None and not len(fits.levels):
        on_link = residuals / np.maximum(fits.mean_slopes(fitted)[0], 1e-12)
    for number in range(count):
        panel = _Panel(fits, slots, number, x, level)
        panel.draw(
            _canvas.axes_or_new(axes[number]), on_link, _canvas.CURVE if color is None else color
        )
    return axes
