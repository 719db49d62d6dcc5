"""What the plots draw."""

import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.dates import num2date
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import planish
from designs import sample, sample_several
from models import ONE_PREDICTOR, each
from planish import plot

X, Y = sample("uniform", 200)


@pytest.fixture
def ax():
    axes = Figure().add_subplot()
    yield axes
    axes.figure.savefig(io.BytesIO(), format="png", dpi=30)


def line(ax, label):
    return next(drawn for drawn in ax.lines if drawn.get_label() == label).get_xydata().T


@each(ONE_PREDICTOR)
def test_curve_and_band(make, ax):
    model = make().fit(X, Y)
    assert model.plot(ax=ax) is ax
    x, curve = line(ax, "fit")
    assert_allclose(curve, model.predict(x))
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert_allclose([band.min(), band.max()], np.quantile(model.predict_interval(x), [0, 1]))


def test_dates_and_outliers(ax):
    dates, y = pd.date_range("2020-01-01", periods=200), np.where(np.arange(200) == 31, 50, Y)
    planish.Loess(robust_iterations=3).fit(dates, y).plot(ax=ax)
    (x,), (value,) = line(ax, "down-weighted")
    assert (str(num2date(x).date()), value) == ("2020-02-01", 50)


def test_many_points_become_a_density(ax):
    planish.Loess().fit(*sample("uniform", 50_000)).plot(ax=ax)
    assert ax.images[0].get_array().sum() == 50_000


def test_contour_map(ax):
    x, y = sample_several("uniform", 300)
    planish.Loess().fit(pd.DataFrame(x, columns=["east", "north"]), y).plot(ax=ax)
    assert (ax.get_xlabel(), ax.get_ylabel(), len(ax.figure.axes)) == ("east", "north", 2)
    with pytest.raises(ValueError, match="one or two predictors; got 3"):
        planish.Loess().fit(*sample_several("uniform", 50, 3)).plot()


def test_names_stay_text(ax):
    planish.Loess().fit(pd.Series(X, name="$\\oops$"), pd.Series(Y, name="US$ per HK$")).plot(ax=ax)
    assert not ax.yaxis.label.get_parse_math()


def test_a_name_with_an_underscore_is_in_the_legend(ax):
    plot.fits({"_mine": planish.Loess().fit(X, Y)}, ax=ax)
    assert [text.get_text().strip() for text in ax.get_legend().get_texts()] == ["_mine"]


def test_durations_show_their_unit(ax):
    planish.Loess().fit(pd.to_timedelta(X, "D"), Y).plot(ax=ax)
    assert ax.xaxis.get_major_formatter()(2.5) == "2.5 d"


def test_spans(ax):
    assert plot.spans(X, Y, [0.1, 0.6], ax=ax, degree=1) is ax
    x, curve = line(ax, "span 0.1")
    assert_allclose(curve, planish.Loess(0.1, degree=1).fit(X, Y).predict(x))


@pytest.mark.parametrize(
    "model", [planish.KNNRegression(), planish.PenalizedSpline(), planish.ExactRBFNetwork(1)]
)
def test_selection(model, ax):
    found = model.fit(X, Y).selection_
    assert plot.selection(model, ax=ax) is ax
    assert line(ax, f"chosen: {found.best_value:.4g}")[0, 0] == found.best_value
    with pytest.raises(ValueError, match="this fit made no search"):
        plot.selection(planish.Loess().fit(X, Y))


@pytest.mark.parametrize("kind", ["fitted", "x", "qq"])
def test_residuals(kind, ax):
    model = planish.Loess().fit(X, np.where(X > 9.8, np.nan, Y))
    assert plot.residuals(model, kind, ax=ax) is ax
    assert_allclose(np.sort(ax.lines[0].get_ydata()), np.sort(model.residuals_[X <= 9.8]))


def test_autocorrelation(ax):
    plot.residuals(planish.Loess().fit(range(200), np.tile([1, -1], 100)), "acf", ax=ax)
    tips = [segment[1, 1] for segment in ax.collections[0].get_segments()[:2]]
    assert_allclose(tips, [-1, 1], atol=0.02)


def test_loss_curve(ax):
    model = planish.RBFNetwork(solver="gradient").fit(X, Y)
    assert_allclose(plot.loss_curve(model, ax=ax).lines[0].get_ydata(), model.loss_curve_)
    with pytest.raises(ValueError, match="RBFNetwork that was trained"):
        plot.loss_curve(planish.RBFNetwork().fit(X, Y))


def test_loess_window(ax):
    assert plot.loess_window(planish.Loess(0.3, degree=1).fit(X, Y), 4, ax=ax) is ax
    h = np.sort(np.abs(X - 4))[59]
    local = np.polynomial.Polynomial.fit(
        X, Y, 1, w=np.clip(1 - (np.abs(X - 4) / h) ** 3, 0, 1) ** 1.5
    )
    x, drawn = line(ax, "local line")
    assert_allclose(x[[0, -1]], [4 - h, 4 + h])
    assert_allclose(drawn, local(x), atol=1e-10)
    assert_allclose(line(ax, "fitted value").ravel(), [4, local(4)])


def points_of(ax):
    return np.concatenate([drawn.get_xydata() for drawn in ax.lines if drawn.get_marker() == "o"])


def assert_all_data_show(ax):
    ax.figure.draw_without_rendering()
    assert not ax.yaxis_inverted()
    places = ax.transData.transform(points_of(ax))
    assert ax.bbox.count_contains(places) == len(places)
    assert ax.get_legend().get_window_extent().count_contains(places) == 0


@pytest.mark.parametrize("levels", [(0, 10), (10, 0)])
@pytest.mark.parametrize("panels", [1, 2])
@pytest.mark.parametrize("draw", [plot.fit, lambda model, ax: plot.loess_window(model, 4, ax=ax)])
def test_two_models_share_an_axis(levels, panels, draw):
    axes = Figure().subplots(1, panels, sharey=True, squeeze=False)[0]
    for i, level in enumerate(levels):
        draw(planish.Loess().fit(X, Y + level), ax=axes[i % panels])
    for panel in axes:
        assert_all_data_show(panel)


def test_the_legend_of_a_search_is_off_its_curve():
    ax = Figure(figsize=(5, 3.8)).subplots()
    plot.selection(planish.KernelRegression().fit(X, Y), ax=ax)
    ax.figure.draw_without_rendering()
    curve = ax.lines[0].get_path().transformed(ax.transData)
    assert not curve.intersects_bbox(ax.get_legend().get_window_extent(), filled=False)


def test_two_searches_share_an_axis(ax):
    models = [planish.KernelRegression().fit(X, size * Y) for size in (1, 10)]
    for model in models:
        plot.selection(model, ax=ax)
    bottom, top = ax.get_ylim()
    assert bottom < models[0].selection_.best_score < models[1].selection_.best_score < top


def test_a_vast_band_does_not_squeeze_the_data(ax):
    model = planish.PenalizedSpline(1e-9).fit(np.where(X > 5, X + 50, X), Y)
    assert np.ptp(model.plot(ax=ax).get_ylim()) < 3 * np.ptp(Y)


def test_limits_that_were_set_stay(ax):
    ax.set_ylim(-7, 7)
    assert planish.Loess().fit(X, Y).plot(ax=ax).get_ylim() == (-7, 7)


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_the_legend_of_a_small_panel_covers_nothing(layout):
    panel = Figure(figsize=(6, 4), layout=layout).subplots(2, 2)[0, 0]
    planish.Loess().fit(X, np.random.default_rng(0).uniform(size=200)).plot(ax=panel)
    assert_all_data_show(panel)


def test_titles(ax):
    model = planish.SmoothingSpline(df=12).fit(X, Y)
    assert model.plot().get_title("left") == "SmoothingSpline, df 12"
    ax.set_title("Mine")
    model.plot(ax=ax)
    assert (ax.get_title(), ax.get_title("left")) == ("Mine", "")


def test_colour_and_label(ax):
    planish.Loess().fit(X, Y).plot(ax=ax, color="green", label="north")
    assert {drawn.get_color() for drawn in ax.lines} == {"green"}
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["north"]


def test_fits_to_different_data_show_their_own_points(ax):
    plot.fits([planish.Loess().fit(X, Y), planish.Loess().fit(X + 1, Y + 10)], ax=ax)
    curves, points = ax.lines[::2], ax.lines[1::2]
    assert [drawn.get_color() for drawn in points] == [drawn.get_color() for drawn in curves]
    assert_allclose(points_of(ax), np.r_[np.c_[X, Y], np.c_[X + 1, Y + 10]])
    assert len(ax.get_legend().get_texts()) == 2


def test_a_surface_is_blank_far_from_the_data(ax):
    rng = np.random.default_rng(0)
    x = np.c_[X, X + rng.normal(0, 0.3, 200)]
    y = 20 * (x[:, 0] - x[:, 1]) ** 2
    filled = planish.Loess().fit(x, y).plot(ax=ax).collections[0]
    assert filled.levels[-1] < 200  # The empty corners reach 2,000.
    assert not any(path.contains_point((1, 9)) for path in filled.get_paths())
