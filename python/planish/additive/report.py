"""The table of an additive model's terms, and its summary in the manner of mgcv's."""

import numpy as np
import pandas as pd

from planish._core import core
from planish.additive.columns import Slot
from planish.additive.fits import Fits
from planish.additive.formula import term_name
from planish.estimators.noise import describe
from planish.estimators.summary import Report

_LINKS = {"gaussian": "identity", "binomial": "logit"}
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_MOST_LEVELS_SHOWN = 12


def _table_of(model: core.AdditiveModel, slots: list[Slot]) -> pd.DataFrame:
    rows = [
        (one.term.kind.name, one.df, one.lam, one.p_value, one.term.n_basis) for one in model.terms
    ]
    names = pd.Index([term_name(one.term, slots) for one in model.terms], name="term")
    return pd.DataFrame(rows, names, ["kind", "df", "lam", "p_value", "n_basis"]).astype(
        {"n_basis": "Int64"}
    )


def term_table(fits: Fits, slots: list[Slot]) -> pd.DataFrame:
    """Give a row a term; with a list of quantiles, those of each in turn."""
    tables = [_table_of(model, slots) for model in fits.models]
    return (
        pd.concat(tables, keys=list(fits.levels), names=["quantile"])
        if len(fits.levels)
        else tables[0]
    )


def deviance_explained(model: core.AdditiveModel) -> float:
    """Give the share of a constant's deviance that the terms remove."""
    found = model.summary
    return 1 - found.deviance / found.null_deviance if found.null_deviance > 0 else float("nan")


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True)]).rstrip()
        for name, *cells in rows
    ]


def _coefficients(model: core.AdditiveModel, slots: list[Slot]) -> list[list[str]]:
    rows = [["", "Estimate", "Std. error"], ["(Intercept)", f"{model.summary.intercept:.5g}", ""]]
    for number, one in enumerate(model.terms):
        slot, is_line = slots[one.term.column], one.term.kind == core.TermKind.linear
        levels = slot.levels or []
        if not is_line and (
            one.term.kind != core.TermKind.factor or len(levels) > _MOST_LEVELS_SHOWN
        ):
            continue
        names = [slot.name] if is_line else [f"{slot.name} = {level}" for level in levels]
        x = np.zeros((len(names), len(slots)))
        x[:, one.term.column] = range(len(names))
        values, errors = model.estimate_term(x, number, int(is_line), False, 1)
        rows += [
            [name, f"{value:.5g}", f"{error:.3g}"]
            for name, value, error in zip(names, values, errors, strict=True)
        ]
    return rows


def _significance(model: core.AdditiveModel, slots: list[Slot]) -> list[list[str]]:
    rows = [["", "edf", "lam", "p-value", ""]]
    for one in model.terms:
        stars = next((mark for limit, mark in _STARS if one.p_value < limit), "")
        p_value = "<2e-16" if one.p_value < 2e-16 else f"{one.p_value:.3g}"
        lam = "" if np.isnan(one.lam) else f"{one.lam:.3g}"
        rows.append([term_name(one.term, slots), f"{one.df:.2f}", lam, p_value, stars.ljust(3)])
    return rows


def _report(
    model: core.AdditiveModel, family: str, slots: list[Slot], y_name: str, left_out: int
) -> list[str]:
    found = model.summary
    if found.quantile is not None:
        heading = [f"Quantile: {found.quantile:g}"]
        figures = [f"Check loss explained = {deviance_explained(model):.1%}"]
    else:
        theta = f" (theta {found.theta:.4g})" if found.theta else ""
        heading = [f"Family: {family}{theta}", f"Link function: {_LINKS.get(family, 'log')}"]
        figures = [
            f"Deviance explained = {deviance_explained(model):.1%}",
            f"AIC = {found.aic:.2f}",
            f"Scale est. = {found.dispersion:.4g}",
        ]
    has_noise = family == "gaussian" and found.quantile is None
    return [
        *heading,
        "",
        f"Formula: {y_name} ~ {' + '.join(term_name(one.term, slots) for one in model.terms)}",
        "",
        "Parametric coefficients, with every term centred:",
        *_aligned(_coefficients(model, slots)),
        "",
        "Approximate significance of terms:",
        *_aligned(_significance(model, slots)),
        "",
        "   ".join(figures),
        f"n = {found.rows:,.0f} ({left_out:,} left out)   df = {found.df:.2f}",
        *([f"Noise: {describe(found.correlation, found.size_varies)}"] if has_noise else []),
        *([] if found.converged else ["The fit did not converge."]),
    ]


def summarize(fits: Fits, slots: list[Slot], y_name: str, left_out: int) -> str:
    """Write the report of each fit."""
    family = fits.family.name.replace("_", "-")
    return Report(
        "\n\n".join(
            "\n".join(_report(model, family, slots, y_name, left_out)) for model in fits.models
        )
    )
