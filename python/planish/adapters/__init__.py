"""planish's curves and bands inside seaborn and plotnine, which stay optional."""

lazy from planish.adapters import plotnine as plotnine
lazy from planish.adapters import seaborn as seaborn
