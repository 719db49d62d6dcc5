"""Two public-domain series to try things on.

``"co2"``
    Weekly atmospheric CO2 at Mauna Loa in ppmv, 1958 to 2001, with 59 weeks missing. Measured by
    C. D. Keeling and T. P. Whorf, Scripps Institution of Oceanography; published by the Carbon
    Dioxide Information Analysis Center, Oak Ridge National Laboratory (2004). Taken from
    statsmodels.
``"wti"``
    The daily spot price of West Texas Intermediate crude oil in US dollars a barrel, 1986 to 2019,
    with holidays missing. From the US Energy Information Administration, as series DCOILWTICO of
    FRED, Federal Reserve Bank of St. Louis. Taken from the arch package.
"""

from importlib import resources

lazy import pandas as pd

lazy from planish._options import choice

__all__ = ["NAMES", "load"]

NAMES = ("co2", "wti")


def load(name: str) -> pd.Series[float]:
    """Load ``"co2"`` or ``"wti"`` as a pandas Series on its dates, with NaN in the gaps.

    Examples
    --------
    >>> import planish
    >>> co2 = planish.datasets.load("co2")
    >>> len(co2), int(co2.isna().sum())
    (2284, 59)
    """
    file_name = choice("name", name, {known: f"{known}.csv" for known in NAMES})
    with resources.files(__name__).joinpath(file_name).open("rb") as file:
        return pd.read_csv(file, index_col=0, parse_dates=True).iloc[:, 0]
