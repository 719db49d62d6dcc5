"""Chooses and reads the columns that a command works on."""

import argparse
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import planish
from planish._types import Array
from planish.reading import joined_dates
from planish.reading.options import ReadOptions
from planish.reading.table import Table

_DATES = ("Date", "日期")
_VALUES = ("Close", "收盘价", "收盘", "Price", "Close/Last", "y")
_VOLUMES = ("Volume", "Vol", "Vol.", "成交量")
_PRICE = re.compile(r"(?i)close|price|\b(open|high|low|last|settle)\b|收盘|开盘|最高|最低|价")
_TIME_BUT_MIDNIGHT = re.compile(r"(?i)[T ](?!0?0:00(:00)?$|12:00(:00)? ?am$)\d\d?:")


def count_left_out(rows: int, reasons: Mapping[str, Any]) -> tuple[Array, dict[str, int]]:
    """Give the rows that no mask applies to, and count each other row under its first reason."""
    kept, counts = np.ones(rows, bool), {}
    for reason, applies in reasons.items():
        if applies is not None:
            counts[reason] = int((kept & np.asarray(applies)).sum())
            kept &= ~np.asarray(applies)
    return kept, counts


class Columns(NamedTuple):
    """The chosen columns, with the predictors first and y last."""

    frame: pd.DataFrame
    idle: pd.Series[bool] | None  # Days without trading, in a file where most days have some
    notes: list[str]
    keys: pd.DataFrame  # The columns of --by

    def usable_y(self) -> tuple[pd.Series[float], dict[str, int]]:
        """Give y without its idle days, and how many rows are left out for each reason."""
        y = self.frame.iloc[:, -1]
        reasons = {
            "no x": self.frame.iloc[:, :-1].isna().any(axis=1),
            "no y": y.isna(),
            "zero volume": self.idle,
            "no group": self.keys.isna().any(axis=1),
        }
        _, left_out = count_left_out(len(y), reasons)
        return (y if self.idle is None else y.mask(self.idle)), left_out

    def describe(self, left_out: dict[str, int]) -> str:
        """Say which columns and rows were used."""
        *x, y = self.frame.columns
        reasons = ", ".join(
            f"{count:,} with {reason}" for reason, count in left_out.items() if count
        )
        names = (f"x = {', '.join(x)}; " if x else "no dates, so oldest first; ") + f"y = {y}"
        rows = f"{len(self.frame):,} rows read, left out: {reasons or 'none'}"
        return "; ".join([names, rows, *self.notes])


def is_text(column: pd.Series[Any]) -> bool:
    """Tell a factor from numbers and dates."""
    return column.dtype.kind in "OU"


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Put the file's name before an error's message."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{'standard input' if file == '-' else file}: {error}") from None


def _first_found(table: Table, names: tuple[str, ...], kind: str | None = None) -> str | None:
    found = (table.find(name) for name in names)
    return next((name for name in found if name and kind in (None, table.kind(name))), None)


def _orders_rows(table: Table, name: str) -> bool:
    """Tell a column such as a year or a counter, by its first rows."""
    steps = pd.to_numeric(pd.Series(table.sample(name)), errors="coerce").diff()[1:]
    return bool((steps > 0).all() or (steps < 0).all())


def _time_columns(table: Table, days: str, y: str | None) -> list[str]:
    """Find the time of day: right after the days, or else under a heading that says so."""
    following = table.names[table.names.index(table.parts(days)[-1]) + 1 :]
    for name in (*following[:1], table.find("Time")):
        if name and joined_dates.are_times(table.sample(name)):
            return [name]
    if table.parts(days) != [days]:
        return []  # Days that are joined from parts have taken any hours already.
    return joined_dates.find_parts(
        [name for name in table.names if name != y], table.sample, "hour"
    )


def _with_times(table: Table, days: str, y: str | None) -> str:
    """Join whole days to their times of day, as in intraday prices."""
    parts = table.parts(days)
    if table.kind(days) != "dates" or any(map(_TIME_BUT_MIDNIGHT.search, table.sample(parts[-1]))):
        return days
    # Where no day repeats, a column such as "Sunrise" need not be the time of its row.
    is_intraday = pd.DataFrame([table.sample(part) for part in parts]).T.duplicated().any()
    times = _time_columns(table, days, y) if is_intraday else []
    return table.join(" ".join([days, *times]), [*parts, *times]) if times else days


def _usual_x(table: Table, dates: list[str], y: str | None) -> str | None:
    if len(dates) == 1:
        return _with_times(table, dates[0], y)
    others = [name for name in table.names if name != y]
    parts = joined_dates.find_parts(others, table.sample, "year")
    if 2 <= len(parts) < len(table.names) and not dates and not table.find("x"):
        return _with_times(table, table.join("+".join(parts), parts), y)
    found = _first_found(table, (*_DATES, "x"))
    return found and _with_times(table, found, y)


def _choose(
    table: Table, x_given: list[str] | None, y_given: str | None, as_series: bool, by: list[str]
) -> list[str]:
    x = [table.require(name) for name in x_given or ()]
    y = table.require(y_given) if y_given is not None else None
    dates = []
    if not x or y is None:
        dates = [
            name for name in table.names if name not in (y, *by) and table.kind(name) == "dates"
        ]
    if not x and (found := _usual_x(table, dates, y)):
        x = [found]
    y = y or _first_found(table, _VALUES, "numbers")
    # An unnamed first column is the row numbers that pandas and R write.
    numbered = (
        len(table.names) > 2 and table.names[0] == "column 1" and table.names[1] != "column 2"
    )
    taken = {y, *by, *(part for name in x for part in table.parts(name))}
    free = [name for name in table.names[numbered:] if name not in taken]
    is_obvious = len(free) == (not x) + (y is None) and len(dates) < 2
    if is_obvious and y is None:
        y = free.pop()
    if not x and free and (_orders_rows(table, free[0]) if as_series else is_obvious):
        x = free[:1]
    if y is None and not x and len(free) == 1:
        y = free.pop()
    # A series needs no x, unless some column may be dates that were not understood.
    needs_x = not as_series or any(table.kind(name) in ("dates", "text") for name in free)
    lacking = ["--x"] * (needs_x and not x) + ["--y"] * (y is None)
    if lacking or y is None:
        raise ValueError(f"give {' and '.join(lacking)}; the columns are {table.listing()}")
    if len({*x, y}) <= len(x):
        raise ValueError(f"--x and --y must name different columns; got {', '.join([*x, y])}")
    if shared := {*x, y} & {*by}:
        raise ValueError(f"--by must name other columns than --x and --y; got {shared.pop()}")
    if table.parts(y) != [y]:
        raise ValueError(f"--y must be one column; got {y}")
    return [*x, y]


def _idle_rows(volume: pd.Series[str], price: pd.Series[float]) -> pd.Series[bool] | None:
    """Tell the days with zero volume, or with no volume and a price of zero."""
    # As text, since volumes are also written as 13.43B.
    mantissa = volume.dropna().astype(str).str.replace(r"[eE][-+]?\d+$", "", regex=True)
    traded = mantissa.str.contains("[1-9]")
    if 2 * traded.sum() <= len(traded):
        return None
    is_zero = mantissa.str.contains("0").reindex(volume.index, fill_value=False)
    has_no_price = (price == 0).fillna(False).astype(bool)
    return ~traded.reindex(volume.index, fill_value=False) & (is_zero | has_no_price)


def read_columns(
    file: str | None,
    arguments: argparse.Namespace,
    as_series: bool = False,
    takes_text: bool = False,
) -> Columns:
    """Read a file, or the example. For a series, x is optional and y is taken for a price."""
    by = getattr(arguments, "by", None) or []
    if file is None:
        if by:
            raise ValueError("--by needs a FILE, since the examples have no groups")
        frame = planish.datasets.load(arguments.example).reset_index()
        named = {name.casefold() for name in (*(arguments.x or ()), arguments.y) if name}
        if not named <= {name.casefold() for name in frame.columns}:
            raise ValueError(f"--example has only the columns {' and '.join(frame.columns)}")
        return Columns(frame, None, [], frame[[]])
    options = ReadOptions.checked(vars(arguments))
    with naming(file):
        table = Table(file, options)
        by = list(dict.fromkeys(map(table.require, by)))
        *x, y = _choose(table, arguments.x, arguments.y, as_series, by)
        kept = ("dates", "text") if takes_text else ("dates",)
        kinds = {name: table.kind(name) if table.kind(name) in kept else "numbers" for name in x}
        kinds[y] = "numbers"
        # Against several predictors, a price and a volume need not be those of a trading day.
        is_price = as_series or (_PRICE.search(y) and len(x) == 1)
        volume = _first_found(table, _VOLUMES) if is_price else None
        volume = None if volume in (*kinds, *by) else volume
        # Keys are text, since 000001 and 1 may be two tickers.
        frame = table.read(kinds | dict.fromkeys(filter(None, [*by, volume]), "text"))
    idle = None if volume is None else _idle_rows(frame[volume], frame[y])
    return Columns(frame[list(kinds)], idle, table.notes(), frame[by])
