"""The curve of one colour in one facet."""

import numpy as np
import pandas as pd

from planish._types import Data
from planish.series.smoothing import smooth


def curve(
    rows: pd.DataFrame,
    points: Data,
    method: object,
    level: float | None,
    x: str = "x",
    y: str = "y",
) -> pd.DataFrame:
    """Give the columns x and y, and with a level ymin and ymax. Too few rows give none."""
    rows = rows[np.isfinite(rows[x].to_numpy(float)) & np.isfinite(rows[y].to_numpy(float))]
    names = [y] if level is None else [y, f"{y}min", f"{y}max"]
    if rows.empty:
        return pd.DataFrame(columns=[x, *names], dtype=float)
    # As a frame, so that a group with too few rows is a warning and the others are drawn.
    found = smooth(
        rows[x],
        rows[[y]].set_axis([f"{y} of a colour or facet"], axis=1),
        method,
        weights=rows.get("weight"),
        at=points,
        level=level,
    )
    parts = [found] if level is None else found
    columns = {name: part.iloc[:, 0].to_numpy() for name, part in zip(names, parts, strict=True)}
    return pd.DataFrame({x: points, **columns}).dropna()
