"""Additive models: their values, their inference, and awkward data."""

import copy
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import block_diag
from scipy.special import expit
from sklearn.datasets import load_diabetes
from sklearn.model_selection import KFold, cross_val_score

import planish
from additive_cases import CASES
from models import rms
from noises import arma
from oracles import additive as oracle
from planish import AdditiveClassifier, AdditiveModel, PenalizedSpline
from planish.terms import Factor, Linear, RandomEffect, Smooth, Surface

MGCV = json.loads((Path(__file__).parent / "reference/additive.json").read_text())
FAMILIES = ["gaussian", "binomial", "poisson", "negative-binomial", "gamma"]


def draw(rng, family, link):
    """Give y, and its true mean."""
    mean = link if family == "gaussian" else expit(link) if family == "binomial" else np.exp(link)
    return {
        "gaussian": lambda: rng.normal(mean, 0.5),
        "binomial": lambda: 1.0 * (rng.random(len(mean)) < mean),
        "poisson": lambda: rng.poisson(mean),
        "negative-binomial": lambda: rng.poisson(rng.gamma(3, mean / 3)),
        "gamma": lambda: rng.gamma(4, mean / 4),
    }[family](), mean


def mixed_table(n=400, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "day": pd.Timestamp("2020") + pd.to_timedelta(rng.permutation(n), "D"),
            "dose": rng.uniform(0, 6, n),
            "site": rng.choice(["north", "south", "west"], n),
            "treated": rng.random(n) < 0.5,
            "grade": rng.integers(1, 4, n),
        }
    )
    truth = np.sin(table["dose"]) + (table["site"] == "west") + 0.5 * table["grade"]
    return table, truth + rng.normal(0, 0.3, n), truth


@pytest.mark.parametrize("levels", [12, 130])
@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson", "gamma"])
def test_given_lams_against_a_dense_fit(family, levels):
    rng, n = np.random.default_rng(0), 500
    x = np.c_[rng.uniform(0, 1, (n, 6)), np.arange(n) % 3, rng.permutation(n) % levels]
    y = draw(rng, family, np.sin(5 * x[:, 0]) + x[:, 2] * x[:, 3])[0]
    weights, offset = rng.uniform(0.5, 2, n), rng.normal(0, 0.2, n)
    terms = [
        Smooth(0, n_basis=9, lam=2),
        Smooth(1, period=0.7, n_basis=6, lam=0.5),
        Surface(2, 3, n_basis=5, lam=3),
        Linear(4),
        Smooth(5, by=6, n_basis=5, lam=4),
        RandomEffect(7, lam=6),
    ]
    first, second, own = (oracle.b_splines(x[:, j], 5) for j in (2, 3, 5))
    design = np.column_stack(
        [
            oracle.b_splines(x[:, 0], 9),
            oracle.cyclic_b_splines(x[:, 1], 6, 0.7),
            (first[:, :, None] * second[:, None]).reshape(n, -1),
            x[:, 4],
            *(own * (x[:, 6:7] == level) for level in range(3)),
            x[:, 7:] == np.arange(levels),
        ]
    )
    small = oracle.differences(5)
    root = block_diag(
        np.sqrt(2) * oracle.differences(9),
        np.sqrt(0.5) * oracle.cyclic_differences(6),
        np.sqrt(3) * np.vstack([np.kron(small, np.eye(5)), np.kron(np.eye(5), small)]),
        0,
        *[2 * small] * 3,
        np.sqrt(6) * np.eye(levels),
    )
    mean, variances = oracle.reweighted(design, root, y, weights, offset, family)
    model = AdditiveModel(terms, family, errors="independent").fit(x, y, weights, offset)
    value, error = model.predict(x, True, offset)
    assert_allclose(value, mean, atol=1e-7 if family == "gaussian" else 5e-4)
    assert_allclose(
        error**2, model.dispersion_ * variances, rtol=0.35 if family == "gamma" else 1e-3
    )
    link = {
        "gaussian": value,
        "binomial": np.log(value / (1 - value)) if family == "binomial" else 0,
    }.get(family, np.log(abs(value)))
    assert_allclose(model.predict_terms(x).sum(axis=1) + model.intercept_ + offset, link, atol=1e-9)
    assert_allclose(model.predict_terms(x)[:, :4].mean(axis=0), 0, atol=1e-10)


@pytest.mark.parametrize("name", CASES)
def test_against_mgcv(name):
    load, family, terms, _ = CASES[name]
    table, theirs = load(), MGCV[name]
    model = AdditiveModel(terms, family, criterion="reml", errors="independent")
    value, error = model.fit(table, table["y"], offset=table.get("o")).predict(
        table, True, table.get("o")
    )
    assert abs(value - theirs["fitted"]).max() < 0.02 * table["y"].std()
    assert np.median(error / theirs["se"]) == pytest.approx(1, abs=0.03)
    assert_allclose(model.terms_.dropna(subset="lam")["df"], theirs["df"], atol=0.2)
    assert model.deviance_explained_ == pytest.approx(theirs["overall"][0], abs=0.01)
    parameters = model.df_ + (family not in ("binomial", "poisson"))
    assert model.aic_ - 2 * parameters == pytest.approx(theirs["overall"][1], abs=1.5)


def test_diabetes_is_predicted_as_well_as_by_mgcv():
    scores = cross_val_score(
        AdditiveModel(), *load_diabetes(return_X_y=True), cv=KFold(5, shuffle=True, random_state=0)
    )
    assert scores.mean() > MGCV["diabetes r2"] - 0.01


def test_lines_and_factors_against_statsmodels():
    table, y, _ = mixed_table()
    trials = 5 + np.arange(400) % 7
    hits = np.random.default_rng(0).binomial(trials, expit(y - 1.5))
    design = sm.add_constant(pd.get_dummies(table[["grade", "site"]], drop_first=True, dtype=float))
    theirs = sm.GLM(np.c_[hits, trials - hits], design, sm.families.Binomial()).fit()
    model = AdditiveModel([Linear("grade"), Factor("site")], "binomial", errors="independent")
    model.fit(table, hits / trials, trials)
    assert_allclose(model.fitted_, theirs.fittedvalues, atol=1e-6)
    assert model.aic_ == pytest.approx(theirs.aic, abs=1e-3)
    slope, error = model.derivative(table[:1], 0, return_std=True)
    assert_allclose([slope[0], error[0]], [theirs.params["grade"], theirs.bse["grade"]], rtol=1e-4)
    wald = theirs.wald_test(np.eye(4)[2:], scalar=True).pvalue
    assert np.log(model.terms_["p_value"]["site"]) == pytest.approx(np.log(wald), rel=1e-3)


def test_a_penalised_spline_is_the_case_of_one_term():
    table, y, _ = mixed_table()
    at = np.linspace(-2, 8, 50)
    ours = AdditiveModel([Smooth(0, lam=5)], errors="independent").fit(table["dose"], y)
    plain = PenalizedSpline(5, errors="independent").fit(table["dose"], y)
    assert_allclose(ours.predict(at, True), plain.predict(at, True), atol=1e-7)
    assert_allclose(ours.derivative(at, 0, True), plain.derivative(at, return_std=True), atol=1e-7)


@pytest.mark.parametrize("family", FAMILIES)
def test_bands_cover_and_a_useless_term_is_found_out(family):
    rng, held, useless = np.random.default_rng(0), [], []
    for x in rng.uniform(0, 1, (100, 400, 3)):
        y, mean = draw(rng, family, np.sin(6 * x[:, 0]) + 2 * x[:, 1] ** 2 - 0.5)
        model = AdditiveModel(family=family).fit(x, y)
        lower, upper = model.predict_interval(x)
        assert family == "gaussian" or lower.min() > 0
        held.append((lower < mean) & (mean < upper))
        useless.append(model.terms_[["df", "p_value"]].iloc[2])
    df, p_values = np.transpose(useless)
    assert 0.92 < np.mean(held) < 0.99
    assert np.median(df) < 0.6
    assert np.mean(p_values < 0.05) <= 0.1


@pytest.mark.parametrize("family", FAMILIES)
def test_prediction_intervals_hold_new_rows(family):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, 4000)
    y, new = (
        draw(rng, family, np.sin(6 * x) + (0 if family == "binomial" else 3))[0] for _ in "ab"
    )
    lower, upper = PenalizedSpline(family=family).fit(x, y).predict_interval(x, kind="prediction")
    assert 0.935 < np.mean((lower <= new) & (new <= upper)) <= (1 if family == "binomial" else 0.97)


def test_overdispersed_counts_widen_the_bands():
    x = np.linspace(0, 1, 600)
    y = 5 * np.random.default_rng(0).poisson(np.exp(1 + np.sin(6 * x)))
    ours, plain = (
        AdditiveModel(family="poisson", errors=e).fit(x, y) for e in ("auto", "independent")
    )
    assert ours.dispersion_ == pytest.approx(5, rel=0.15)
    assert np.mean(ours.predict(x, True)[1] / plain.predict(x, True)[1]) == pytest.approx(
        2.3, rel=0.12
    )
    assert ours.df_ < 11


@pytest.mark.parametrize("has_trend", [True, False])
def test_noise_that_is_correlated_in_time_and_of_unequal_size(has_trend):
    rng, n, held, sizes = np.random.default_rng(0), 800, [], []
    days = pd.date_range("2020", periods=n)
    for _ in range(40):
        table = pd.DataFrame(
            {"day": days, "heat": arma(rng, n, [0.9]), "wind": rng.uniform(0, 1, n)}
        )
        truth = has_trend * np.sin(np.arange(n) / 120) + np.tanh(table["heat"]) + table["wind"]
        y = truth + arma(rng, n, [0.7]) * np.linspace(0.2, 0.6, n)
        model = AdditiveModel(None if has_trend else [Smooth("heat"), Smooth("wind")]).fit(table, y)
        lower, upper = model.predict_interval(table)
        held.append((lower < truth) & (truth < upper))
        sizes.append([model.df_, model.noise_.correlation, model.noise_.size_varies])
    assert 0.92 < np.mean(held) < 0.99
    assert np.mean(sizes, axis=0)[0] < 16
    assert_allclose(np.mean(sizes, axis=0)[1:], [0.69, 1], atol=0.06)


@pytest.mark.parametrize(("shared", "memory"), [(0, 0), (0.7, 0), (0.7, 0.7), (0, 0.7)])
def test_several_shops_on_each_date(shared, memory):
    rng, days, shops, held = np.random.default_rng(0), 400, 6, []
    table = pd.DataFrame({"day": pd.date_range("2020", periods=days).repeat(shops)})
    trend = np.sin(np.arange(days) / 60).repeat(shops)
    for _ in range(30):
        table["price"] = rng.uniform(0, 1, len(table))
        own = np.column_stack([arma(rng, days, [memory]) for _ in range(shops)])
        noise = (0.5 * own + shared * arma(rng, days, [memory])[:, None]).ravel()
        truth = trend - table["price"]
        model = AdditiveModel().fit(table, truth + noise)
        lower, upper = model.predict_interval(table)
        held.append((lower < truth) & (truth < upper))
    assert 0.91 < np.mean(held) < 0.995
    assert (model.noise_.correlation > 0) == (shared + memory > 0)


@pytest.mark.parametrize("flaw", [pd.NaT, pd.Timestamp("2020-01-01 00:04")])
def test_one_missing_or_repeated_time_changes_little(flaw):
    rng, n = np.random.default_rng(0), 120_000
    table = pd.DataFrame({"time": pd.date_range("2020", periods=n, freq="min")})
    table["heat"] = arma(rng, n, [0.9])
    y = np.tanh(table["heat"]) + arma(rng, n, [0.7]) * np.linspace(0.2, 0.6, n)
    model = AdditiveModel([Smooth("heat")]).fit(table, y)
    clean = model.predict(table[:50], return_std=True)
    lower, upper = model.predict_interval(table.iloc[[0, -1]], kind="prediction")
    assert (upper - lower)[1] > 2 * (upper - lower)[0]
    table.loc[5, "time"] = flaw
    model = AdditiveModel([Smooth("heat")]).fit(table, y)
    assert_allclose(model.predict(table[:50], return_std=True)[1], clean[1], rtol=0.1)


def test_a_surface_grows_whatever_the_order_of_its_columns():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.uniform(0, 1, 4000), rng.integers(0, 7, 4000)])
    y = np.sin(22 * x[:, 0]) * (1 + x[:, 1] / 6) + rng.normal(0, 0.1, 4000)
    one, other = (
        AdditiveModel([Surface(*order)]).fit(x, y).predict(x) for order in ((0, 1), (1, 0))
    )
    assert_allclose(one, other, atol=0.02)
    assert np.std(y - one) < 0.15


def test_a_summary_says_when_the_noise_was_not_examined():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.uniform(0, 1, 900), "person": np.arange(900) % 150})
    model = AdditiveModel([Smooth("x"), RandomEffect("person")]).fit(table, rng.normal(size=900))
    assert "Noise: not examined" in model.summary()


def test_a_plain_term_is_what_its_column_gets_by_default():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.uniform(0, 9, 200), "dose": rng.integers(0, 3, 200)})
    table["site"], y = rng.choice(list("abc"), 200), np.sin(table["x"]) + rng.normal(size=200)
    listed = AdditiveModel([planish.terms.Term(name) for name in table]).fit(table, y)
    assert_allclose(listed.predict(table), AdditiveModel().fit(table, y).predict(table))


def test_cross_validation_skips_a_missing_x():
    x = np.r_[np.nan, np.linspace(0, 1, 59)]
    y = np.nan_to_num(2 * x)
    assert planish.model_selection.cross_validate(AdditiveModel(), x, y, 3).score < 1e-6


def test_co2_as_trend_and_season():
    co2 = planish.datasets.load("co2").reset_index()
    model = AdditiveModel([Smooth("Date"), Smooth("Date", period="year")]).fit(co2, co2["CO2"])
    growth, error = 365.25 * np.array(model.derivative(co2, 0, return_std=True))
    assert 0.2 < growth.min() < growth.max() < 3
    assert 0.05 < np.median(error) < 0.4
    assert np.ptp(model.predict_terms(co2)[:, 1]) == pytest.approx(6.2, abs=0.5)
    assert "Noise: correlated" in model.summary()


@pytest.mark.parametrize(
    "convert",
    [
        lambda table: table,
        pl.from_pandas,
        lambda table: table.astype({"site": "category"}).convert_dtypes(),
    ],
)
def test_each_column_gets_what_suits_it(convert):
    table, y, truth = mixed_table()
    table.loc[3, "site"], table.loc[4, "dose"], y[5] = None, np.nan, np.nan
    model = AdditiveModel().fit(convert(table), y.to_numpy())
    assert model.terms_["kind"].tolist() == ["smooth", "smooth", "factor", "factor", "linear"]
    assert model.terms_["df"][["s(day)", "treated"]].sum() < 2
    assert model.n_missing_ == 3
    assert np.isnan(model.fitted_).nonzero()[0].tolist() == [3, 4]
    assert rms((model.predict(table[table.columns[::-1]]) - truth)[5:]) < 0.07


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_a_basis_grows_to_a_fine_signal(family):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, (4000, 2))
    y, mean = draw(rng, family, np.sin(150 * x[:, 0]) + x[:, 1] + 1)
    model = AdditiveModel(family=family).fit(x, y)
    assert rms(model.fitted_ - mean) < 0.12 * mean.std()
    assert model.terms_["n_basis"].iloc[0] > 60 > model.terms_["n_basis"].iloc[1]


def test_knots_are_not_spent_before_a_far_x():
    x = np.r_[np.linspace(0, 1, 199), 1e4]
    y = np.sin(6 * x) + np.random.default_rng(0).normal(0, 0.2, 200)
    assert rms((AdditiveModel().fit(x, y).fitted_ - np.sin(6 * x))[:-1]) < 0.08


@pytest.mark.parametrize("levels", [20, 300])
def test_random_effects_and_new_levels(levels):
    rng = np.random.default_rng(0)
    group, effects = np.arange(3000) % levels, rng.normal(0, 2, levels)
    table = pd.DataFrame({"group": [f"g{k}" for k in group], "x": rng.uniform(0, 1, 3000)})
    y = effects[group] + table["x"] + rng.normal(0, 1, 3000)
    model = AdditiveModel([RandomEffect("group"), Smooth("x")]).fit(table, y)
    assert model.terms_["lam"].iloc[0] == pytest.approx(1 / effects.var(), rel=0.15)
    assert model.terms_["p_value"].iloc[0] < 1e-10
    value, error = model.predict_terms(table[:1].assign(group="new"), return_std=True)
    assert (value[0, 0], error[0, 0]) == (0, pytest.approx(effects.std(), rel=0.1))
    with pytest.raises(ValueError, match="'group' of X has the level 'new', which the fit did not"):
        AdditiveModel().fit(table, y).predict(table[:1].assign(group="new"))


def test_separated_classes():
    x = np.random.default_rng(0).normal(size=(200, 2))
    table = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "sign": x[:, 0] > 0})
    for terms in None, [Linear("a")], [Factor("sign")], [Smooth("a"), Smooth("b")]:
        model = AdditiveClassifier(terms).fit(table, np.where(x[:, 0] > 0, "yes", "no"))
        assert model.score(table, np.where(x[:, 0] > 0, "yes", "no")) > 0.98
        assert np.isfinite(model.predict_terms(table, return_std=True)).all()


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    "trouble", ["collinear", "constant", "lone level", "few rows", "constant y"]
)
def test_awkward_designs_give_a_sensible_fit(trouble, family):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, (15, 30) if trouble == "few rows" else (200, 3))
    y = draw(rng, family, x[:, 0])[0]
    terms = [Linear(j) for j in range(x.shape[1])]
    if trouble == "collinear":
        x[:, 1], x[:, 2] = x[:, 0], 1 - 2 * x[:, 0]
    elif trouble == "constant":
        x[:, 1] = 0.3
    elif trouble == "lone level":
        x[:, 1], terms[1] = np.arange(200) == 7, Factor(1)
    elif trouble == "constant y":
        y = np.full(200, float(family == "gamma"))
    for model in AdditiveModel(terms, family), AdditiveModel(family=family):
        ends = np.array([*model.fit(x, y).predict_interval(x), model.fitted_])
        assert np.isfinite(ends).all()
        assert y.min() - 0.6 < model.fitted_.min() <= model.fitted_.max() < y.max() + 0.6


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (AdditiveModel(family="binomial"), r"from 0 to 1 for the binomial.*got 2 at row 2"),
        (AdditiveModel(family="gamma"), "above 0 for the gamma family; got 0 at row 0"),
        (AdditiveModel(family="normal"), "family must be one of 'gaussian', 'binomial'"),
        (AdditiveModel([Smooth("depth")]), "X must have one column 'depth'; its columns are"),
        (AdditiveModel([Smooth("site")]), "column 'site' of X must be numbers or dates, not text"),
        (AdditiveModel([Smooth("dose", period="year")]), "a number unless the column holds dates"),
        (AdditiveModel(["dose"]), "terms must be None, or a list of those in planish.terms"),
        (AdditiveModel([Surface("dose", "day", 60)]), "at most 3000 coefficients.*got 3601"),
        (AdditiveModel(criterion="gcv"), "criterion must be one of 'auto', 'reml'"),
    ],
)
def test_refusals(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(mixed_table(30)[0], np.arange(30))


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_threads_change_no_bit(family):
    rng = np.random.default_rng(0)
    x = np.c_[rng.uniform(0, 1, (30_000, 2)), rng.integers(0, 200, 30_000)]
    y = draw(rng, family, np.sin(6 * x[:, 0]))[0]
    terms = [Smooth(0), Surface(0, 1), RandomEffect(2)]
    assert_array_equal(
        *(AdditiveModel(terms, family, n_jobs=k).fit(x, y).predict(x, True) for k in (1, 3))
    )


def test_pickles_and_compact_copies():
    table, y, _ = mixed_table(3000)
    terms = [
        Smooth("day", period="year"),
        Smooth("dose", by="site"),
        Surface("dose", "day"),
        RandomEffect("grade"),
    ]
    model = AdditiveModel(terms).fit(table, y * (1 + table["dose"]))
    for other in copy.deepcopy(model), pickle.loads(pickle.dumps(model.compact())):
        assert_array_equal(
            other.predict_interval(table, kind="prediction"),
            model.predict_interval(table, kind="prediction"),
        )
        assert other.summary() == model.summary()
        assert other.terms == terms
    assert table["dose"].to_numpy()[:2].tobytes() not in pickle.dumps(model.compact())
    with pytest.raises(ValueError, match="compact copy, which holds no training rows"):
        _ = other.fitted_
    state = model.__getstate__()
    state["fit"]["arrays"]["0/coefficients"][0] += 1
    with pytest.raises(ValueError, match=r"damaged.*checksum"):
        AdditiveModel().__setstate__(state)


@pytest.mark.parametrize("growing", [0, 1])
@pytest.mark.parametrize(
    ("model", "predictors"),
    [
        (PenalizedSpline(), 1),
        (PenalizedSpline(shape="concave"), 1),
        (planish.RBFNetwork(), 1),
        (planish.RBFNetwork(), 2),
    ],
)
def test_compact_splines_and_networks(model, predictors, growing):
    rng = np.random.default_rng(0)
    x, at = (
        rng.uniform(0, 1, (20_000, predictors)) * [3, 50][:predictors],
        rng.uniform(0, 3, (99, predictors)),
    )
    model.fit(x, rng.normal(np.sin(x[:, 0]), 0.2 + 0.1 * growing * x[:, 0]))
    stored = pickle.dumps(model.compact())
    small = pickle.loads(stored)
    assert len(stored) < 130_000
    assert_allclose(small.predict(1.2 * at), model.predict(1.2 * at), atol=1e-7)
    assert_allclose(
        small.predict(1.2 * at, True)[1],
        model.predict(1.2 * at, True)[1],
        rtol=2e-3 if growing else 1e-6,
    )
    for kind in "confidence", "prediction", "simultaneous":
        widths = [np.diff(one.predict_interval(at, kind=kind), axis=0) for one in (small, model)]
        assert np.median(abs(widths[0] / widths[1] - 1)) < (0.01 if predictors == 1 else 0.5)
    assert small.df_ == pytest.approx(model.df_)
    with pytest.raises(ValueError, match="holds no training rows"):
        _ = small.residuals_


def test_the_plot_has_a_panel_a_term():
    table, y, _ = mixed_table()
    terms = [
        Smooth("day", period="year"),
        Smooth("dose", by="site"),
        Surface("dose", "day"),
        Factor("treated"),
        Linear("grade"),
    ]
    axes = AdditiveModel(terms).fit(table, y).plot()
    assert [ax.get_xlabel() for ax in axes] == ["day", "dose", "dose", "treated", "grade"]
    assert [text.get_text() for text in axes[1].get_legend().get_texts()] == [
        "north",
        "south",
        "west",
    ]
    assert len(axes[4].lines[0].get_xdata()) == len(table)
