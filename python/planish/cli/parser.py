"""The command's options. Nothing heavy is imported here."""

import argparse
import os
import re
from collections.abc import Callable
from typing import Any

import planish
from planish._methods import BACKTEST_CRITERIA, METHODS, METRICS, REGRESSORS, SMOOTH_METHODS
from planish.datasets import NAMES

_SMOOTH_EXAMPLES = """\
examples:
  planish smooth --example co2 --plot co2.png
  planish smooth prices.csv --x Date --y Close --span 0.1 -o smooth.csv
  planish smooth prices.csv --method smoothing-spline --interval 0.95
  planish smooth survey.xlsx --x east --x north --y depth
  planish smooth --example co2 --span 0.3 --derivative --grid 100
  planish smooth prices.csv --by Ticker --causal --neighbors 60
"""
_DECOMPOSE_EXAMPLES = """\
examples:
  planish decompose --example co2 --plot parts.png -o parts.csv
  planish decompose load.csv --period 1D,7D --robust
"""
_COMPARE_EXAMPLES = """\
examples:
  planish compare --example wti
  planish compare prices/*.csv --regressor levels --end 2009-12-31 -o forecasts.csv
"""


def _path(text: str) -> str:
    """Expand ~ once for inputs and outputs, so that two names of one file are seen to be so."""
    return os.path.expanduser(text)  # noqa: PTH111 - a Path would also rewrite "./-" as "-"


def _header(text: str) -> int | str:
    if text != "none" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a line number, or none; got {text!r}")
    return text if text == "none" else int(text)


def _lines(text: str) -> list[range]:
    found = [re.fullmatch(r"(\d+)(?:-(\d+))?", part.strip()) for part in text.split(",")]
    ranges = [range(int(part[1]), int(part[2] or part[1]) + 1) for part in found if part]
    if len(ranges) < len(found) or not all(ranges):
        raise argparse.ArgumentTypeError(f"must be line numbers such as 7,12-15; got {text!r}")
    return ranges


def _distance(text: str) -> Any:
    """Read a smoothing parameter that on dates may be durations, such as 30D or 7D,30D."""
    parts = text.split(",")
    if not all(re.fullmatch(r"[\d.]+ ?[a-zA-Z]+", part) for part in parts):
        return _smoothing(text)
    return parts if len(parts) > 1 else text


def _smoothing(text: str) -> str | float | list[float]:
    if text == "auto":
        return text
    try:
        values = [float(part) for part in text.split(",")]
    except ValueError:
        values = []
    # "0,3" is a decimal comma far more often than a list that starts with zero.
    if not values or (len(values) == 2 and text.startswith("0,") and "." not in text):
        raise argparse.ArgumentTypeError(
            f"must be a number such as 0.3, a list such as 0.1,0.3,0.5, or auto; got {text!r}"
        )
    return values[0] if len(values) == 1 else values


def _period(text: str) -> str | float:
    try:
        return float(text)
    except ValueError:
        return text


def _levels(text: str) -> float | list[float]:
    try:
        levels = [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be numbers such as 0.1,0.9; got {text!r}") from None
    return levels[0] if len(levels) == 1 else levels


#: The estimators' parameters that `smooth` passes on: their types and their help.
METHOD_OPTIONS: dict[str, tuple[Callable[[str], Any], str]] = {
    "span": (_smoothing, "loess: share of the rows in each window (default auto)"),
    "neighbors": (int, "loess: number of rows in each window, in place of --span"),
    "robust_iterations": (int, "loess: refits that down-weight outliers (default 0)"),
    "kernel": (str, "loess, kernel: tricube, epanechnikov, biweight, triangular or uniform"),
    "bandwidth": (_distance, "kernel: in the units of x; on dates, days or 12h (default auto)"),
    "k": (_smoothing, "knn: number of neighbours (default auto)"),
    "lam": (_smoothing, "splines: weight of the penalty (default auto)"),
    "df": (float, "splines: degrees of freedom, in place of --lam"),
    "n_basis": (int, "penalized-spline: number of B-splines (default: chosen from the data)"),
    "penalty_order": (int, "penalized-spline: order of the differences (default 2)"),
    "spread": (_distance, "rbf: distance at which a unit answers one half (default auto)"),
    "ridge": (_smoothing, "rbf: penalty on the weights (default auto)"),
    "n_centers": (int, "rbf-gradient: number of units (default: chosen from the data)"),
    "surface": (str, "loess: exact, or interpolate for large data with 2 to 4 predictors"),
    "degree": (int, "degree of the polynomial"),
    "criterion": (
        str,
        "what a search minimises: auto (default), loo, gcv, aicc, or for splines reml",
    ),
    "family": (str, "gaussian (default), binomial, poisson, negative-binomial or gamma"),
    "shape": (
        lambda text: tuple(text.split(",")),
        "increasing, decreasing, convex, concave, or two with a comma; of the first --x",
    ),
    "period": (_period, "of the first --x: a number, a duration such as 7D, or year"),
    "quantile": (_levels, "quantiles to fit in place of the mean, such as 0.1,0.5,0.9"),
    "errors": (str, "auto (default), or independent for the textbook's bands"),
}


def option_name(parameter: str) -> str:
    """Spell a parameter as an option."""
    return "--" + parameter.replace("_", "-")


def _add_command(commands: Any, name: str, summary: str, examples: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=summary[0].upper() + summary[1:] + ".",
        epilog=examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--example", choices=NAMES, help="use a bundled series in place of a file")
    parser.add_argument(
        "--x",
        action="append",
        metavar="COL",
        help="the predictor (default: the dates); Year+Month+Day joins columns into dates, and "
        "smooth takes --x several times",
    )
    parser.add_argument("--y", metavar="COL", help="the values (default: the closing price)")
    parser.add_argument(
        "-o", "--output", type=_path, metavar="OUT", help="write the CSV to this file"
    )
    parser.add_argument(
        "--plot", type=_path, metavar="PNG", help="draw the result into this image file"
    )
    parser.add_argument("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    reading = parser.add_argument_group("reading", "Needed only where a file is ambiguous.")
    reading.add_argument("--encoding", help="such as utf-8, gbk or cp1252")
    reading.add_argument("--sep", metavar="CHAR", help="the separator, or tab")
    reading.add_argument(
        "--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,"
    )
    reading.add_argument(
        "--sheet", metavar="NAME", help="of a workbook (default: the first visible one with data)"
    )
    reading.add_argument(
        "--header", type=_header, metavar="LINE", help="the line with the names, or none"
    )
    reading.add_argument(
        "--missing",
        action="append",
        metavar="CODE",
        help="one more code for a missing value; none keeps codes such as -99.99 as numbers",
    )
    reading.add_argument(
        "--skip", type=_lines, action="extend", metavar="LINES", help="leave out, as in 7,12-15"
    )
    reading.add_argument(
        "--ragged", action="store_true", help="a row with too few fields lacks its last cells"
    )
    order = reading.add_mutually_exclusive_group()
    order.add_argument("--dayfirst", action="store_const", const=True, help="01/02 is 1 February")
    order.add_argument(
        "--monthfirst",
        action="store_const",
        const=False,
        dest="dayfirst",
        help="01/02 is January 2",
    )
    return parser


def _add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        type=_path,
        metavar="FILE",
        help="CSV, TSV or Excel; - for standard input",
    )


def _add_smooth(commands: Any) -> None:
    parser = _add_command(commands, "smooth", "smooth a column and write CSV", _SMOOTH_EXAMPLES)
    _add_file(parser)
    parser.add_argument(
        "--by",
        action="append",
        metavar="COL",
        help="smooth each group of this column alone; may be repeated",
    )
    parser.add_argument(
        "--causal",
        action="store_true",
        help="use only the rows up to each x; needs --neighbors, --bandwidth or --lam",
    )
    parser.add_argument(
        "--method",
        choices=SMOOTH_METHODS,
        metavar="NAME",
        help=", ".join(SMOOTH_METHODS) + " (default: loess; with --family, --shape, --period "
        "or --quantile, penalized-spline, or additive for several --x)",
    )
    parser.add_argument(
        "--interval",
        type=float,
        metavar="LEVEL",
        help="add the columns lower and upper: a band, such as 0.95",
    )
    parser.add_argument(
        "--interval-kind",
        choices=["confidence", "prediction", "simultaneous"],
        metavar="KIND",
        help="confidence (default) holds the curve at each point, simultaneous all of it at once, "
        "and prediction a new row",
    )
    parser.add_argument(
        "--derivative",
        action="store_true",
        help="add the slope, per day for dates, and its standard error; --plot then draws it too",
    )
    parser.add_argument(
        "--grid", type=int, metavar="N", help="write N evenly spaced x in place of the rows"
    )
    options = parser.add_argument_group(
        "options of the methods",
        "A smoothing parameter is a number, a list of candidates such as 0.1,0.3,0.5, or auto.",
    )
    for parameter, (kind, text) in METHOD_OPTIONS.items():
        options.add_argument(option_name(parameter), type=kind, help=text)


def _counts_or_words(text: str) -> list[int | str]:
    return [int(part) if part.isdecimal() else part for part in map(str.strip, text.split(","))]


def _add_decompose(commands: Any) -> None:
    parser = _add_command(
        commands,
        "decompose",
        "split a series into trend, seasons and remainder",
        _DECOMPOSE_EXAMPLES,
    )
    _add_file(parser)
    parser.add_argument(
        "--period",
        type=_counts_or_words,
        metavar="P,...",
        help="rows, a duration such as 7D, or year (default: from the spacing of the dates)",
    )
    parser.add_argument(
        "--seasonal",
        type=_counts_or_words,
        metavar="N,...",
        help="cycles over which the pattern may change, or periodic (default: 7)",
    )
    parser.add_argument("--trend", type=int, metavar="N", help="rows in the trend's window")
    parser.add_argument("--low-pass", type=int, metavar="N", help="rows in the low-pass window")
    parser.add_argument("--robust", action="store_true", help="down-weight outliers")


def _add_compare(commands: Any) -> None:
    parser = _add_command(
        commands, "compare", "backtest the methods as forecasters", _COMPARE_EXAMPLES
    )
    parser.add_argument(
        "files", nargs="*", type=_path, metavar="FILE", help="a file for each series"
    )
    study = parser.add_argument_group("the backtest")
    study.add_argument(
        "--methods",
        type=lambda text: text.replace(",", " ").split(),
        metavar="NAME,...",
        help="of " + ", ".join(METHODS) + " (default: all)",
    )
    study.add_argument(
        "--criterion",
        choices=BACKTEST_CRITERIA,
        default="auto",
        help="how each method is tuned (default: auto)",
    )
    study.add_argument(
        "--regressor",
        choices=REGRESSORS,
        help="what a method learns from (default: returns, or with another metric and values "
        "that are not all above zero, differences)",
    )
    study.add_argument(
        "--metric",
        choices=METRICS,
        default="mape",
        help="the error that is compared (default: mape)",
    )
    study.add_argument(
        "--interval",
        dest="level",
        type=float,
        metavar="LEVEL",
        help="also report how often intervals of this level hold, such as 0.95",
    )
    for name, default, text in (
        ("lags", 1, "past steps that are predictors"),
        ("window", 250, "values that each fit sees"),
        ("test", 60, "forecasts of each series"),
        ("horizon", 1, "steps ahead"),
    ):
        study.add_argument(
            f"--{name}", type=int, default=default, metavar="N", help=f"{text} (default: {default})"
        )
    study.add_argument("--end", metavar="DATE", help="the last date to forecast")
    study.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def make_parser() -> argparse.ArgumentParser:
    """Build the parser of the whole command."""
    parser = argparse.ArgumentParser(
        prog="planish",
        description="Exact nonparametric regression.",
        epilog=_SMOOTH_EXAMPLES
        + (_DECOMPOSE_EXAMPLES + _COMPARE_EXAMPLES).replace("examples:\n", ""),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"planish {planish.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_smooth(commands)
    _add_decompose(commands)
    _add_compare(commands)
    return parser
