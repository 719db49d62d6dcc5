"""`planish compare`."""

import argparse
import contextlib
import importlib.util
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

import planish
from planish.cli import output
from planish.cli.columns import count_left_out, naming, read_columns
from planish.cli.messages import describe
from planish.cli.streams import closed_pipe_as_error, is_standard_output, note
from planish.dates.spellings import to_dates


def _end_of(arguments: argparse.Namespace) -> pd.Timestamp | None:
    """Give the last moment that counts: the end of the day or month, unless a time is given."""
    if arguments.end is None:
        return None
    try:
        end = to_dates(pd.Series([arguments.end]), "", arguments.dayfirst).iloc[0].tz_localize(None)
    except ValueError:
        rule = "a date such as 2009-12-31, with the year first unless --dayfirst or --monthfirst"
        raise ValueError(f"--end must be {rule}; got {arguments.end!r}") from None
    if ":" in arguments.end:
        return end
    month_only = len(re.findall(r"\d+|[A-Za-z]+", arguments.end)) == 2
    return end.to_period("M" if month_only else "D").end_time.floor("us")


def _trading_days(
    file: str | None, arguments: argparse.Namespace, end: pd.Timestamp | None
) -> pd.Series[Any]:
    columns = read_columns(file, arguments, as_series=True)
    frame, name = columns.frame, file or arguments.example
    dates: Any = frame.iloc[:, 0] if frame.shape[1] > 1 else frame.index.to_series()
    drops = {
        "no date": dates.isna(),
        "no price": frame.iloc[:, -1].isna(),
        "zero volume": columns.idle,
    }
    with naming(name):
        if end is not None:
            if not pd.api.types.is_datetime64_any_dtype(dates):
                raise ValueError("--end needs a column of dates, and there is none")
            drops["a date after --end"] = dates.dt.tz_localize(None) > end
        kept, counts = count_left_out(len(frame), drops)
        dates = dates[kept]
        if len(repeats := dates[dates.duplicated()]):
            first = dates.index[dates == repeats.iloc[0]][0]
            shown = str(repeats.iloc[0]).removesuffix(" 00:00:00")
            raise ValueError(
                f"line {repeats.index[0]} repeats the date {shown} of line {first}; leave one out "
                "with --skip, or join a column of times with --x Date+Time"
            )
    note(f"{name}: {columns.describe(counts)}")
    return frame.iloc[:, -1][kept].set_axis(pd.Index(dates)).sort_index()


def _read_all(arguments: argparse.Namespace) -> tuple[dict[str, Any], list[str]]:
    """Give the series, and the files that could not be read. Those do not stop the others."""
    end, files = _end_of(arguments), arguments.files
    if arguments.example:
        return {arguments.example: _trading_days(None, arguments, end)}, []
    stems = [Path(file).stem for file in files]
    series, unread = {}, []
    for name, file in zip(stems if len(set(stems)) == len(stems) else files, files, strict=True):
        try:
            # A file's name need not be valid text, which pandas' labels must be.
            series[name.encode(errors="replace").decode()] = _trading_days(file, arguments, end)
        except (ValueError, OSError) as error:
            unread.append(file)
            if len(unread) == len(files):
                raise
            note(f"error: {describe(error)}")
    return series, unread


@contextlib.contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise ImportError(
            "--scheduler needs Dask, which the extra 'planish[dask]' installs"
        ) from None
    with Client(address, timeout="10s") as client:  # type: ignore[no-untyped-call]
        # joblib would wait for ever on a task that a worker cannot load.
        if not all(client.run(importlib.util.find_spec, "planish").values()):
            raise ValueError(f"planish must be installed on every worker of {address}")
        with joblib.parallel_config(backend="dask"):
            yield


def run(arguments: argparse.Namespace) -> None:
    """Backtest the methods on the series of some files."""
    if bool(arguments.files) == bool(arguments.example):
        raise ValueError("give either FILE... or --example")
    if len(arguments.x or ()) > 1:
        raise ValueError("--x must be one column, of the dates")
    prints = not any(map(is_standard_output, (arguments.output, arguments.plot)))
    output.check_destinations(arguments.output, arguments.plot, arguments.files, prints)
    series, unread = _read_all(arguments)
    options = {
        name: getattr(arguments, name)
        for name in (
            "regressor",
            "lags",
            "window",
            "test",
            "horizon",
            "criterion",
            "metric",
            "level",
        )
    }
    with _cluster(arguments.scheduler):
        result = planish.compare(series, arguments.methods, n_jobs=arguments.jobs, **options)
    if arguments.output:
        output.write_csv(result.forecasts, arguments.output)
    if arguments.plot:
        with output.drawing(arguments.plot, rows=2) as (top, bottom):
            result.plot(ax=top)
            result.plot("forecasts", ax=bottom)
    if prints:
        with closed_pipe_as_error():
            print(result)
    if unread:
        raise ValueError(f"left out of the table, for the reasons above: {', '.join(unread)}")
