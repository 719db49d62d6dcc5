"""The planish command."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager, ft2font
from numpy.testing import assert_allclose, assert_array_equal

import planish
from planish._methods import METHODS
from planish.cli import main, output

COMMAND = [sys.executable, "-m", "planish"]
WTI = planish.datasets.load("wti")[-120:]
PRICES = pd.DataFrame({"Date": WTI.index, "Open": 1.0, "Close": WTI.to_numpy(), "Volume": 100})
NUMBERS = ("Close", "fitted", "lower", "upper", "forecast")
BACKTEST = ["--window", "40", "--test", "6", "--methods", "loess,knn-uniform"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PRICES.to_csv("prices.csv", index=False, na_rep="null")

    def call(*arguments, code=0):
        assert main(arguments) == code
        return capsys.readouterr()

    return call


def number(text):
    return float(text or "nan")


def table(csv):
    return pd.read_csv(io.StringIO(csv), converters=dict.fromkeys(NUMBERS, number))


def test_smooth_finds_its_columns_and_says_so(run):
    out, err = run("smooth", "prices.csv", "--span", "0.3", "--interval", "0.9")
    result, model = table(out), planish.Loess(0.3).fit(WTI.index, WTI)
    assert list(result) == ["Date", "Close", "fitted", "lower", "upper"]
    assert_array_equal(result["Date"], WTI.index.strftime("%Y-%m-%d"))
    assert_array_equal(result["Close"], WTI)
    assert_array_equal(result["fitted"], model.predict(WTI.index))
    assert_array_equal(result[["lower", "upper"]].T, model.predict_interval(WTI.index, 0.9))
    assert f"x = Date; y = Close; 120 rows read, left out: {WTI.isna().sum()} with no y" in err


@pytest.mark.parametrize("name", METHODS)
def test_every_method_reports_its_choice(run, name):
    out, err = run("smooth", "prices.csv", "--method", name)
    model = METHODS[name].make(**({"span": "auto"} if name == "loess" else {})).fit(WTI.index, WTI)
    assert_array_equal(table(out)["fitted"], model.predict(WTI.index))
    parameter = model._smoothing[0]
    assert f"{name}: {parameter} {getattr(model, parameter + '_'):.6g}, " in err


def test_example_with_a_plot(run):
    run("smooth", "--example", "co2", "--plot", "co2.png", "-o", "co2.csv")
    assert Path("co2.png").read_bytes().startswith(b"\x89PNG")
    assert pd.read_csv("co2.csv")["fitted"].notna().sum() == 2284


def test_a_series_with_nothing_set_gets_a_curve_and_a_band(run):
    out, err = run("smooth", "--example", "co2", "--interval", "0.95")
    result = table(out)
    assert (result["upper"] - result["lower"]).between(0.2, 8).all()
    assert 0.1 < (result["CO2"] - result["fitted"]).std() < 0.6
    assert "planish: noise: " in err


@pytest.mark.parametrize("errors", ["auto", "independent"])
def test_slopes_and_a_simultaneous_band_on_a_grid(run, errors):
    options = "--span 0.4 --derivative --grid 7 --interval-kind simultaneous --plot a.png"
    result = table(run("smooth", "prices.csv", *options.split(), "--errors", errors).out)
    model, at = (
        planish.Loess(0.4, errors=errors).fit(WTI.index, WTI),
        pd.to_datetime(result["Date"]),
    )
    assert at.tolist() == pd.date_range(WTI.index[0], WTI.index[-1], 7).tolist()
    for columns, expected in (
        (["lower", "upper"], model.predict_interval(at, kind="simultaneous")),
        (["derivative", "derivative_se"], model.derivative(at, return_std=True)),
        (
            ["derivative_lower", "derivative_upper"],
            model.predict_interval(at, kind="simultaneous", derivative=1),
        ),
    ):
        assert_allclose(result[columns].T, expected)


def test_a_grid_over_two_predictors(run):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(size=(50, 2)), columns=["a", "b"])
    frame.assign(y=2 * frame["a"] - frame["b"]).to_csv("plane.csv", index=False)
    result = table(
        run("smooth", "plane.csv", "--x", "a", "--x", "b", "--grid", "3", "--derivative").out
    )
    assert_allclose(result[["derivative_a", "derivative_b"]], [[2, -1]] * 9)
    assert "--grid must be at least 2" in run("smooth", "prices.csv", "--grid", "1", code=1).err


def test_an_additive_model_of_counts_with_a_factor(run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"hour": rng.uniform(0, 24, 300), "shop": rng.choice(["a, b", "=c"], 300)})
    frame["n"] = rng.poisson(np.exp(np.sin(frame["hour"] / 4) + (frame["shop"] == "=c")))
    frame.to_csv("sales.csv", index=False)
    options = "--x hour --x shop --y n --method additive --family poisson"
    extras = "--interval 0.9 --derivative --plot a.png"
    out, err = run("smooth", "sales.csv", *options.split(), *extras.split())
    model = planish.AdditiveModel(family="poisson").fit(frame[["hour", "shop"]], frame["n"])
    assert_allclose(table(out)["lower"], model.predict_interval(frame, 0.9)[0])
    assert_allclose(table(out)["derivative_hour"], model.derivative(frame, 0))
    assert set(table(out)["shop"]) == {"a, b", "'=c"}
    assert "n ~ s(hour) + shop" in err
    grid = table(run("smooth", "sales.csv", *options.split(), "--period", "24", "--grid", "3").out)
    assert_allclose(grid["fitted"][:2], grid["fitted"][4:], rtol=0.05)


def test_quantiles_with_a_shape(run):
    result = table(
        run(
            "smooth",
            "prices.csv",
            "--quantile",
            "0.1,0.9",
            "--shape",
            "decreasing,concave",
            "--plot",
            "a.png",
        ).out
    )
    model = planish.PenalizedSpline(quantile=[0.1, 0.9], shape=("decreasing", "concave"))
    assert_allclose(result[["fitted_0.1", "fitted_0.9"]], model.fit(WTI.index, WTI).fitted_)


def test_several_predictors_in_any_case(run):
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(size=(50, 3)), columns=["East", " north", "z"]
    )
    frame.to_csv("survey.csv")
    result = table(run("smooth", "survey.csv", "--x", "EAST", "--x", "North ", "--y", "Z").out)
    assert_allclose(
        result["fitted"], planish.Loess("auto").fit(frame.iloc[:, :2], frame["z"]).fitted_
    )


@pytest.mark.parametrize(
    ("content", "header"),
    [
        ("a,b\n1,2\n2,4\n3,5", "a,b"),
        ("1,2\n2,4\n3,5", "column 1,column 2"),
        (",y,x\n0,1,2\n1,2,4\n2,3,5", "x,y"),
        ("level,day\n2,2020-01-01\n3,2020-01-02", "day,level"),
        ("日期,开盘,收盘\n2020/1/1,1,2\n2020/1/2,2,3", "日期,收盘"),
        ("=cmd(),-b\n1,2\n2,4", "'=cmd(),'-b"),
        ('"a;=1","@b"\n1,2\n2,4', '"a;=1",\'@b'),
    ],
)
def test_default_columns_and_names_that_stay_text(run, content, header):
    Path("in.csv").write_text(content, "utf-8")
    assert run("smooth", "in.csv", "--encoding", "utf-8").out.splitlines()[0] == f"{header},fitted"


def test_times_are_written_in_full(run):
    Path("in.csv").write_text("t,y\n2020-01-01 09:30:00.25,1\n2020-01-01 10:00,2\n,3")
    assert table(run("smooth", "in.csv").out)["t"].fillna("").tolist() == [
        "2020-01-01T09:30:00.250",
        "2020-01-01T10:00:00.000",
        "",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("smooth", "give either a FILE or --example"),
        ("smooth absent.csv", "absent.csv: No such file"),
        ("smooth prices.csv --y Last", "has no column 'Last'; its columns are 'Date', 'Open'"),
        ("smooth prices.csv --x Close", "--x and --y must name different columns"),
        ("smooth prices.csv --y Date --x Close", "line 2: '2018-07-20' in Date is not a number"),
        ("smooth prices.csv --span -1", "span must be above zero"),
        ("smooth prices.csv --k 3", "--k does not apply to --method loess"),
        ("smooth prices.csv --interval 95", "--interval must be between 0 and 1"),
        ("smooth prices.csv -o ./prices.csv", "would overwrite"),
        ("smooth prices.csv -o a.png --plot a.png", "would overwrite"),
        ("smooth prices.csv -o no/such.csv", "a folder that exists"),
        ("smooth prices.csv -o out.xlsx", "--output is CSV"),
        ("smooth prices.csv --plot out.txt", "--plot must end in"),
        ("compare prices.csv", "series must have 310 values"),
        ("compare prices.csv --end soon", "--end must be a date"),
    ],
)
def test_mistakes(run, arguments, message):
    before = Path("prices.csv").read_bytes()
    out, err = run(*arguments.split(), code=1)
    assert message in err
    assert not out
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [("prices.csv", before)]


def test_output_is_written_whole_or_not_at_all(run, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    Path("out.csv").write_text("earlier")
    monkeypatch.setattr(output.core, "csv_rows", full_disk)
    assert "out.csv: No space left" in run("smooth", "prices.csv", "-o", "out.csv", code=1).err
    assert Path("out.csv").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["out.csv", "prices.csv"]


def test_compare_leaves_out_days_without_trading(run):
    idle = np.arange(120) % 10 == 3
    PRICES.assign(Volume=np.where(idle, "0.00K", "1.5M"))[::-1].to_csv("=a.csv", index=False)
    PRICES.assign(Volume=0).to_csv("fund.csv", index=False)
    out, err = run(
        "compare",
        "=a.csv",
        "fund.csv",
        "--end",
        "2018-12-20",
        "-o",
        "f.csv",
        "--plot",
        "f.png",
        *BACKTEST,
    )
    series = {"'=a": WTI[~idle][:"2018-12-20"], "fund": WTI[:"2018-12-20"]}
    expected = planish.compare(series, ["loess", "knn-uniform"], window=40, test=6)
    written = table(Path("f.csv").read_text())
    assert (
        written[["series", "forecast"]].to_dict()
        == expected.forecasts[["series", "forecast"]].to_dict()
    )
    assert out.strip() == repr(expected)
    assert err.count("with zero volume") == 1


def test_compare_refuses_repeated_dates_and_keeps_the_other_files(run):
    pd.concat([PRICES, PRICES[2:3]]).to_csv("twice.csv", index=False)
    out, err = run("compare", "twice.csv", "prices.csv", *BACKTEST, code=1)
    assert "twice.csv: line 122 repeats the date 2018-07-24 of line 4" in err
    assert out.startswith("6 forecasts of 1 series")


def test_compare_without_dates(run):
    values = WTI.dropna().to_numpy()
    expected = repr(planish.compare(values, ["loess", "knn-uniform"], window=40, test=6))
    years = np.arange(1900, 1900 + len(values))
    for frame, said in (
        (pd.DataFrame({"Open": values[::-1], "Close": values}), "no dates, so oldest first"),
        (pd.DataFrame({"Year": years, "Open": 1, "Close": values})[::-1], "x = Year"),
    ):
        frame.to_csv("in.csv", index=False)
        out, err = run("compare", "in.csv", *BACKTEST)
        assert out.strip() == expected
        assert said in err
    PRICES.assign(Date="week one").rename(columns={"Date": "When"}).to_csv("in.csv", index=False)
    assert "give --x" in run("compare", "in.csv", *BACKTEST, code=1).err


def test_standard_input_and_a_closed_pipe():
    rows = "x,y\n" + "".join(f"{i},{i % 7}\n" for i in range(50_000))
    with subprocess.Popen(
        [*COMMAND, "smooth", "-"], stdin=-1, stdout=-1, stderr=-1, text=True
    ) as process:
        process.stdin.write(rows)
        process.stdin.close()
        assert process.stdout.readline() == "x,y,fitted\n"
        process.stdout.close()
        assert len(process.stderr.readlines()) == 3
    assert process.returncode == 141


@pytest.mark.parametrize(
    ("option", "shown"),
    [("--help", "planish compare --example"), ("--version", planish.__version__)],
)
def test_help_and_version_load_nothing_heavy(option, shown):
    result = subprocess.run(
        [*COMMAND, option],
        capture_output=True,
        text=True,
        env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"},
    )
    assert shown in result.stdout
    assert "numpy" not in result.stderr


def test_chinese_labels_have_their_glyphs(run):
    if not any(
        ft2font.FT2Font(path).get_char_index(ord("收")) for path in font_manager.findSystemFonts()
    ):
        pytest.skip("no font with Chinese characters is installed")
    PRICES.rename(columns={"Close": "收盘价"}).to_csv("in.csv", index=False)
    assert "Glyph" not in run("smooth", "in.csv", "--plot", "out.png").err


@pytest.mark.parametrize("clock", ["%H:%M", "%I:%M:%S %p"])
def test_a_column_of_times_is_joined_to_the_dates(run, clock):
    moments = pd.date_range("2024-03-13 09:00", periods=120, freq="50min")
    prices = PRICES.assign(Date=moments)
    prices.to_csv("joined.csv", index=False)
    prices.insert(1, "Time", moments.strftime(clock))
    prices.assign(Date=moments.strftime("%m/%d/%Y")).to_csv("apart.csv", index=False)
    assert run("smooth", "apart.csv").out == run("smooth", "joined.csv").out.replace(
        "Date", "Date Time"
    )
    assert run("compare", "apart.csv", *BACKTEST).out == run("compare", "joined.csv", *BACKTEST).out
    assert "\n2024-03-13," in run("smooth", "apart.csv", "--x", "Date").out
    prices.loc[7, "Time"] = "25:61"
    prices.assign(Date=moments.date).to_csv("apart.csv", index=False)
    assert "line 9: '25:61' in Time is not a time" in run("smooth", "apart.csv", code=1).err


def test_plots_without_matplotlib_name_the_extra(run):
    script = "import sys; sys.modules['matplotlib'] = None; import planish.__main__ as command"
    arguments = [
        sys.executable,
        "-c",
        f"{script}; command.main()",
        "smooth",
        "prices.csv",
        "--plot",
        "a.png",
    ]
    assert "planish[plot]" in subprocess.run(arguments, capture_output=True, text=True).stderr


def test_smoothing_its_own_output_keeps_the_names_apart(run):
    run("smooth", "prices.csv", "-o", "once.csv")
    assert run("smooth", "once.csv", "--y", "fitted").out.startswith("Date,fitted (input),fitted\n")


def test_dates_with_and_without_a_zone_are_both_iso_8601(run):
    PRICES.assign(Date=WTI.index.strftime("%Y-%m-%d 10:00+09:00")).to_csv("zoned.csv", index=False)
    written = run("compare", "prices.csv", "zoned.csv", *BACKTEST, "-o", "-").out
    assert ",2019-01-03T10:00:00+09:00," in written
    assert ",2019-01-03T00:00:00," in written


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_utf_8(run):
    name = os.fsdecode(b"caf\xe9.csv")
    Path("prices.csv").rename(name)
    written = subprocess.check_output([*COMMAND, "compare", name, *BACKTEST, "-o", "-"])
    assert b"\ncaf?,naive," in written


def test_groups_and_causal_fits(run):
    both = pd.concat([PRICES.assign(Code="001"), PRICES.assign(Code="=1", Close=-PRICES["Close"])])
    both.to_csv("both.csv", index=False)
    out, _ = run("smooth", "both.csv", "--by", "Code", "--interval", "0.9", "--plot", "groups.png")
    assert out.splitlines()[1].startswith("001,")
    assert out.splitlines()[-1].startswith("'=1,")
    band = planish.smooth(WTI, "loess", level=0.9)
    assert_allclose(table(out)["upper"], [*band.upper, *-band.lower])
    out, _ = run("smooth", "both.csv", "--by", "Code", "--grid", "2")
    assert_allclose(table(out)["fitted"], np.outer([1, -1], band.fitted.iloc[[0, -1]]).ravel())
    out, _ = run("smooth", "prices.csv", "--causal", "--neighbors", "20", "--plot", "past.png")
    assert_allclose(
        table(out)["fitted"], planish.smooth(WTI, planish.Loess(neighbors=20), causal=True)
    )
    assert "--causal needs --neighbors" in run("smooth", "prices.csv", "--causal", code=1).err


def test_each_group_has_its_own_grid(run):
    pd.DataFrame({"x": range(40), "y": 1.0, "key": [-9] * 20 + [3] * 20}).to_csv(
        "two.csv", index=False
    )
    out, _ = run("smooth", "two.csv", "--by", "key", "--grid", "2")
    assert_allclose(table(out), [[-9, 0, 1], [-9, 19, 1], [3, 20, 1], [3, 39, 1]])


def test_decompose(run):
    out, err = run("decompose", "prices.csv", "--period", "7D,20", "--plot", "parts.png")
    parts = planish.stl(WTI, [5, 20])
    assert "period in rows: 5, 20" in err
    assert_allclose(
        table(out)[["trend", "seasonal_20", "remainder"]].T,
        [parts.trend, parts.seasonals[20], parts.remainder],
    )
    PRICES.assign(Date=range(120))[::-1].to_csv("counted.csv", index=False)
    out, _ = run("decompose", "counted.csv", "--period", "5")
    assert_allclose(table(out)["trend"][::-1], planish.stl(WTI).trend)


def test_a_closed_pipe_as_windows_reports_it(run, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(
        sys, "stdout", SimpleNamespace(buffer=SimpleNamespace(write=refuse), fileno=refuse)
    )
    assert main(["smooth", "prices.csv"]) == 141


@pytest.mark.parametrize("unit", ["D", "s", "ms", "us", "ns"])
@pytest.mark.parametrize("zone", [None, "UTC"])
def test_dates_are_written_as_numpy_spells_them(tmp_path, unit, zone):
    moments = np.random.default_rng(0).integers(-(9 * 10**18), 9 * 10**18, 200).view("M8[ns]")
    dates = np.append(moments.astype(f"M8[{unit}]"), np.datetime64("NaT", unit))
    output.write_csv(
        pd.DataFrame({"t": pd.Series(dates).dt.tz_localize(zone)}), str(tmp_path / "t")
    )
    spelled = np.datetime_as_string(
        dates[:-1], "s" if zone and unit == "D" else unit, zone or "naive"
    )
    assert (tmp_path / "t").read_text().split("\n") == ["t", *spelled, "", ""]


@pytest.mark.parametrize("stray", ["today", "now", "2020", "2020-03", "01/02/2020x"])
def test_a_stray_cell_far_down_a_column_of_dates(run, stray):
    days = [*pd.date_range("2000", periods=2000).strftime("%Y-%m-%d")]
    days[1500] = stray
    pd.DataFrame({"Date": days, "Close": 1.5}).to_csv("in.csv", index=False)
    assert "line 1502" in run("smooth", "in.csv", code=1).err


def test_grids_of_groups_are_those_of_each_alone(run):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"shop": rng.choice(list("cab"), 150), "u": rng.uniform(0, 9, 150)})
    rows["day"] = pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 400, 150), "D")
    rows["y"] = rows["u"] + rng.normal(size=150)
    rows.to_csv("all.csv", index=False)
    options = ["--x", "day", "--x", "u", "--y", "y", "--grid", "4", "--span", "0.9"]
    together = table(run("smooth", "all.csv", "--by", "shop", *options).out)
    assert together["shop"].tolist() == sorted("abc" * 16)
    for shop, part in rows.groupby("shop"):
        part.to_csv("one.csv", index=False)
        alone = table(run("smooth", "one.csv", *options).out)
        own = together[together["shop"] == shop].drop(columns="shop").reset_index(drop=True)
        assert_array_equal(pd.to_datetime(own["day"]), pd.to_datetime(alone["day"]))
        assert_allclose(own[["u", "fitted"]], alone[["u", "fitted"]], rtol=1e-7)


def test_decompose_without_dates_passes_over_a_blank_line(run):
    values = [str(i % 4 + i / 10) for i in range(40)]
    Path("in.csv").write_text("\n".join(["y", *values[:20], "# a remark", *values[20:]]))
    assert len(table(run("decompose", "in.csv", "--period", "4").out)) == 40


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("smooth prices.csv --jobs 0", "--jobs must be a number of threads"),
        ("smooth prices.csv --robust-iterations -1", "--robust-iterations must"),
        ("smooth --example co2 --y Close", "only the columns Date and CO2"),
        ("decompose prices.csv --low-pass 4", "--low-pass must"),
        ("compare prices.csv --interval 95", "--interval must"),
    ],
)
def test_errors_name_options_and_not_keywords(run, arguments, words):
    assert words in run(*arguments.split(), code=1).err
