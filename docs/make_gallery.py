"""Draws the images of the README and the manual: python docs/make_gallery.py."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

import planish
from planish import plot

FOLDER = Path(__file__).parent / "images"


@contextmanager
def image(name: str, rows: int = 1, columns: int = 1) -> Iterator[Any]:
    """Give axes, and save them afterwards."""
    figure = Figure(figsize=(8 if columns == 1 else 10, 3.8 * rows**0.8), layout="constrained")
    yield figure.subplots(rows, columns)
    figure.savefig(FOLDER / f"{name}.png", dpi=90)


def draw_analyses() -> None:
    """Run the page of worked analyses, and save each plot under the name that follows its code."""
    page, names = (FOLDER.parent / "analyses.md").read_text("utf-8"), {}
    for code, name in re.findall(r"(?s)```python\n(.*?)```\s*(?:!\[.*?\]\(images/(\S+)\))?", page):
        exec(code, names)
        if name:
            plt.savefig(FOLDER / name, dpi=90, bbox_inches="tight")
            plt.close()


def main() -> None:
    """Draw every image."""
    draw_analyses()
    rng = np.random.default_rng(0)
    wti = planish.datasets.load("wti")["2005":]
    x = np.sort(rng.uniform(0, 10, 200))
    y = np.sin(x) + 0.15 * x + rng.normal(0, 0.3, 200)
    spoiled = np.where(np.arange(200) % 29 == 9, y + rng.choice([-2.5, 2.5], 200), y)

    with image("fit") as ax:
        planish.Loess(0.3, robust_iterations=3).fit(x, spoiled).plot(ax=ax)
    with image("window") as ax:
        plot.loess_window(planish.Loess(0.35, degree=1).fit(x[::2], y[::2]), 3.2, ax=ax)
    with image("residuals", 2, 2) as axes:
        co2 = planish.datasets.load("co2")
        model = planish.Loess(0.3).fit(co2.index, co2)
        for kind, ax in zip(("fitted", "x", "qq", "acf"), axes.flat, strict=True):
            plot.residuals(model, kind, ax=ax)
    with image("search", 1, 2) as (left, right):
        plot.selection(planish.KernelRegression(degree=1).fit(x, y), ax=left)
        plot.loss_curve(planish.RBFNetwork(solver="gradient").fit(x, y), ax=right)
    with image("backtest", 1, 2) as (left, right):
        comparison = planish.compare(wti, test=40)
        comparison.plot(ax=left).set_title("", loc="left")
        comparison.plot("forecasts", ax=right)
    with image("large", 1, 2) as (left, right):
        many = rng.normal(5, 2, 1_000_000)
        planish.SmoothingSpline().fit(many, rng.normal(np.sin(many), 0.5)).plot(ax=left)
        plane = rng.uniform(0, 8, (3000, 2))
        planish.Loess(0.05).fit(plane, rng.normal(np.sin(plane).sum(axis=1), 0.3)).plot(ax=right)


if __name__ == "__main__":
    main()
