"""A readable report on a fitted estimator."""

from typing import Any

import numpy as np

from planish import _options
from planish.estimators.selection import CRITERION_NAMES
lazy from planish.estimators.base import Smoother

_FEWEST_ROWS_WITH_NOISE = 3


class Report(str):
    """Text that a prompt or a notebook shows as it is."""

    def __repr__(self) -> str:
        return str(self)


def _how_chosen(model: Smoother[Any], name: str) -> str:
    given = getattr(model, name)
    for alternative in ("df", "neighbors"):
        if (value := getattr(model, alternative, None)) is not None:
            return f"for {alternative} {value:g}"
    if model.selection_ is None or not _options.is_searched(given):
        return "as given"
    how = f"chosen by {CRITERION_NAMES[model.selection_.criterion]}"
    if not _options.is_auto(given):
        how += f" among {len(given)} candidates"
    at_edge = model.selection_.at_edge and model.selection_.parameter == name
    return how + (", at an end of the range" if at_edge else "")


def smoothing_choices(model: Smoother[Any]) -> dict[str, str]:
    """Give each smoothing parameter's value, and how it came about."""
    values = {name: getattr(model, f"{name}_") for name in model._smoothing}
    return {name: f"{value:.6g}, {_how_chosen(model, name)}" for name, value in values.items()}


def describe_noise(model: Smoother[Any]) -> str | None:
    """Say what the noise is like, unless the rows are too few to show any."""
    if len(model._model.y) - model.n_missing_ < _FEWEST_ROWS_WITH_NOISE:
        return None
    is_ignored = model._fit_params["errors"] == "independent"
    return model.noise_.description + ("; the errors ignore this" if is_ignored else "")


def summarize(model: Smoother[Any]) -> str:
    """Write the report. Its averages are weighted, over the rows that were used."""
    y, weights, residuals = model._model.y, model._model.sample_weight, model.residuals_
    weights = weights if len(weights) else np.ones(len(y))
    used = ~np.isnan(residuals) & (weights > 0)

    def mean(values: Any) -> float:
        return float(np.average(values[used], weights=weights[used]))

    found = model.selection_
    variance = mean((y - mean(y)) ** 2) if np.ptp(y[used]) else 0
    lines = {
        **({"units": str(model.n_centers_)} if hasattr(model, "n_centers_") else {}),
        **({"B-splines": str(model.n_basis_)} if hasattr(model, "n_basis_") else {}),
        **smoothing_choices(model),
        **({"criterion": found.description} if found and found.automatic else {}),
        "rows": f"{used.sum():,} used, {model.n_missing_:,} left out",
        "df": f"{model.df_:.4g}",
        "sigma": "none: the fit interpolates" if np.isnan(model.sigma_) else f"{model.sigma_:.4g}",
        **({"noise": noise} if (noise := describe_noise(model)) else {}),
        "R²": f"{1 - mean(residuals**2) / variance:.4f}" if variance else "none: y is constant",
        "leave-one-out MSE": f"{mean(model.loo_residuals_**2):.4g}",
    }
    return Report(
        "\n".join([repr(model), *(f"  {name:<19}{text}" for name, text in lines.items())])
    )
