"""A method for plotnine's ``geom_smooth``."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from planish._types import Data
from planish.adapters._curve import curve
from planish.series.method import as_estimator


def method(method: object = None) -> Callable[..., pd.DataFrame]:
    """Give the ``method`` of ``geom_smooth``, whose ``se``, ``level`` and ``n`` keep their meaning.

    Parameters
    ----------
    method : estimator or str, optional
        As for `planish.smooth`.

    Examples
    --------
    >>> import planish, plotnine as p9
    >>> plot = p9.ggplot(planish.datasets.load("co2").reset_index(), p9.aes("Date", "CO2"))
    >>> plot += p9.geom_smooth(method=planish.adapters.plotnine.method())
    """
    estimator = as_estimator(method)

    def predict(data: pd.DataFrame, xseq: Data, params: Mapping[str, Any]) -> pd.DataFrame:
        return curve(data, xseq, estimator, params["level"] if params["se"] else None)

    return predict
