"""What all plots share: axes, colours, safe text, and drawing very many points."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import dates, font_manager, ft2font
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.colors import LinearSegmentedColormap, LogNorm, to_rgba
from matplotlib.text import Text
lazy import matplotlib.pyplot as plt

from planish._input import Axis
from planish._types import Floats

DATA, CURVE, ACCENT = "#7f8c9a", "#0b62a4", "#d1495b"

_MOST_MARKERS = 20_000


def image_formats() -> list[str]:
    """List the file types that can be written."""
    return sorted(set(FigureCanvasBase.get_supported_filetypes()) - {"pgf"})  # That needs TeX.


def axes_or_new(ax: Axes | None) -> Axes:
    """Give the caller's axes, or those of a new figure."""
    if ax is None:
        ax = plt.subplots(figsize=(8, 4.5), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


@functools.cache
def _families_for(characters: frozenset[str]) -> list[str]:
    """Give the usual fonts, then installed ones for the characters that those lack."""
    families = list(mpl.rcParams["font.family"])
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    lacking = {c for c in characters if c.isprintable() and not usual.get_char_index(ord(c))}
    if not lacking:
        return families
    # Matplotlib's cached list leaves out fonts that were installed since it was made.
    for path in sorted(
        font_manager.findSystemFonts(), key=lambda name: ("bold" in name.lower(), name)
    ):
        try:
            font = ft2font.FT2Font(path)
            if covered := {c for c in lacking if font.get_char_index(ord(c))}:
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                lacking -= covered
        except RuntimeError, OSError:
            continue  # A damaged or bitmap-only font
        if not lacking:
            break
    return families


def keep_literal(*texts: Text) -> None:
    """Show users' words as they are: no mathematics at ``$``, and a font that has each letter."""
    for text in texts:
        text.set_parse_math(False)
        text.set_usetex(False)
        if not text.get_text().isascii():
            text.set_fontfamily(_families_for(frozenset(text.get_text())))


def label(ax: Axes, x: str, y: str, title: str = "", **style: Any) -> None:
    """Name the axes, and the plot unless it has a title."""
    keep_literal(ax.set_xlabel(x), ax.set_ylabel(y))
    if not (ax.get_title("left") or ax.get_title("center") or ax.get_title("right")):
        keep_literal(ax.set_title(title, loc="left", **style))


def entry(name: object) -> str:
    """Word a user's name for a legend, which leaves out those that start with an underscore."""
    return f" {name}" if str(name).startswith("_") else str(name)


@contextlib.contextmanager
def in_view(ax: Axes, x: Floats, y: Floats) -> Iterator[None]:
    """Let these points, and not what is drawn meanwhile, count towards the limits.

    Setting the limits instead would cut off whatever else is drawn on this axis, or shares it.
    """
    before, was_empty = ax.dataLim.frozen(), ax.ignore_existing_data_limits
    yield
    ax.dataLim.set(before)
    ax.ignore_existing_data_limits = was_empty
    ax.update_datalim(np.column_stack([part.ravel() for part in np.broadcast_arrays(x, y)]))
    ax.autoscale_view()


def positions(ax: Axes, axis: Axis, values: Floats, which: str = "x") -> Floats:
    """Give a predictor's values as coordinates, and make the axis one of dates if they are."""
    scale = ax.xaxis if which == "x" else ax.yaxis
    if axis.kind == "durations":
        scale.set_major_formatter("{x:g} d")
    if axis.kind != "dates":
        return values + axis.offset
    scale.axis_date()
    locator = dates.AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
    scale.set_major_locator(locator)
    scale.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    origin: float = dates.date2num(axis.origin)  # type: ignore[no-untyped-call]
    return values + origin


def scatter(ax: Axes, x: Floats, y: Floats, name: str | None = None, color: Any = None) -> None:
    """Draw points; very many become a density image in which a lone point still shows."""
    color = DATA if color is None else color
    known = ~np.isnan(x + y)
    x, y = x[known], y[known]
    if len(x) <= _MOST_MARKERS or np.ptp(x) == 0 or np.ptp(y) == 0:
        size = float(np.clip(90 / np.sqrt(len(x) + 1), 1.2, 4.5))
        ax.plot(x, y, "o", color=color, markersize=size, markeredgewidth=0, alpha=0.7, label=name)
        return
    rows, columns = 220, 400
    column = ((x - x.min()) * ((columns - 1e-9) / np.ptp(x))).astype(np.intp)
    row = ((y - y.min()) * ((rows - 1e-9) / np.ptp(y))).astype(np.intp)
    counts = np.bincount(row * columns + column, minlength=rows * columns).reshape(rows, columns)
    image = ax.imshow(
        np.ma.masked_equal(counts, 0),
        extent=(x.min(), x.max(), y.min(), y.max()),
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        norm=LogNorm(1, max(int(counts.max()), 2)),
        cmap=LinearSegmentedColormap.from_list("density", [to_rgba(color, 0.4), to_rgba(color)]),
    )
    image.sticky_edges.x.clear()
    image.sticky_edges.y.clear()
    ax.autoscale_view()
    ax.plot([], [], "s", color=color, label=name and f"{name} (density)")
