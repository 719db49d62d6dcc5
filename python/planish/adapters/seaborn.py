"""A smooth curve with its band, for `seaborn.objects`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from seaborn.objects import Stat

from planish.adapters._curve import curve


@dataclass
class Smooth(Stat):  # type: ignore[misc]
    """Gives a ``Line`` its curve and a ``Band`` its confidence interval, by colour and facet.

    Parameters
    ----------
    method : estimator or str, optional
        As for `planish.smooth`.
    level : float or None
        The coverage of the band.
    gridsize : int
        The number of points on each curve.

    Examples
    --------
    >>> import planish, seaborn.objects as so
    >>> smooth = planish.adapters.seaborn.Smooth()
    >>> plot = so.Plot(planish.datasets.load("co2").reset_index(), x="Date", y="CO2")
    >>> plot = plot.add(so.Line(), smooth).add(so.Band(), smooth)
    """

    method: Any = None
    level: float | None = 0.95
    gridsize: int = 400

    def __call__(self, data: pd.DataFrame, groupby: Any, orient: str, scales: Any) -> Any:
        """Smooth each group. seaborn has made numbers of dates by now."""
        other = "y" if orient == "x" else "x"

        def of_group(rows: pd.DataFrame) -> pd.DataFrame:
            points = np.linspace(rows[orient].min(), rows[orient].max(), self.gridsize)
            return curve(rows, points, self.method, self.level, orient, other)

        return groupby.apply(data, of_group)
