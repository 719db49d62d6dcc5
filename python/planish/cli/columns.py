"""Chooses and reads the columns that a command works on."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import pandas as pd

import planish
from planish.reading.dates import looks_like_time, to_times
from planish.reading.table import Table

_PREDICTORS = ("Date", "日期", "x")
_VALUES = ("Close", "收盘价", "收盘", "Price", "Close/Last", "y")
_VOLUMES = ("Volume", "Vol", "Vol.", "成交量")


class Columns(NamedTuple):
    """The chosen columns, with the predictors first and y last."""

    frame: pd.DataFrame
    idle: "pd.Series[bool] | None"  # Rows with zero volume, where most have some
    remark: str

    def describe(self, left_out: dict[str, int]) -> str:
        """Say which columns and rows were used."""
        *x, y = self.frame.columns
        reasons = ", ".join(
            f"{count:,} with {reason}" for reason, count in left_out.items() if count
        )
        names = (f"x = {', '.join(x)}; " if x else "no dates, so oldest first; ") + f"y = {y}"
        rows = f"{len(self.frame):,} rows read, left out: {reasons or 'none'}"
        return f"{names}; {rows}{self.remark}"


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Put the file's name before an error's message."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{'standard input' if file == '-' else file}: {error}") from None


def _first_found(table: Table, names: tuple[str, ...], kind: str | None) -> str | None:
    found = (table.find(name) for name in names)
    return next((name for name in found if name and kind in (None, table.kinds[name])), None)


def _orders_rows(table: Table, name: str) -> bool:
    """Tell a column such as a year or a counter, by its first rows."""
    cells = pd.Series(table.layout.sample[table.names.index(name)])
    steps = pd.to_numeric(cells, errors="coerce").diff()[1:]
    return bool((steps > 0).all() or (steps < 0).all())


def _choose(
    table: Table, x_given: list[str] | None, y_given: str | None, as_series: bool
) -> list[str]:
    x = [table.require(name) for name in x_given or ()]
    y = table.require(y_given) if y_given is not None else None
    dates = [name for name in table.names if table.kinds[name] == "dates" and name != y]
    if not x and (found := dates[0] if len(dates) == 1 else _first_found(table, _PREDICTORS, None)):
        x = [found]
    y = y or _first_found(table, _VALUES, "numbers")
    # An unnamed first column is the row numbers that pandas and R write.
    numbered = (
        len(table.names) > 2 and table.names[0] == "column 1" and table.names[1] != "column 2"
    )
    free = [name for name in table.names[numbered:] if name not in (*x, y)]
    two_columns = len(table.names) - numbered <= 2 and len(dates) < 2
    if two_columns and y is None and free:
        y = free.pop()
    if not x and free and (_orders_rows(table, free[0]) if as_series else two_columns):
        x = free[:1]
    # A series needs no x, unless some column may be dates that were not understood.
    needs_x = not as_series or any(table.kinds[name] in ("dates", "text") for name in free)
    lacking = ["--x"] * (needs_x and not x) + ["--y"] * (y is None)
    if lacking or y is None:
        raise ValueError(f"give {' and '.join(lacking)}; the columns are {table.listing()}")
    if len({*x, y}) <= len(x):
        raise ValueError(f"--x and --y must name different columns; got {', '.join([*x, y])}")
    return [*x, y]


def _times_of(table: Table, dates: str) -> str | None:
    """Give the column of times that follows one of whole days, as in intraday prices."""
    place, sample = table.names.index(dates), table.layout.sample
    if table.kinds[dates] != "dates" or any(":" in cell for cell in sample[place]):
        return None
    cells = sample[place + 1] if place + 1 < len(sample) else []
    # Where no day repeats, a column such as "Sunrise" need not be the time of its row.
    is_intraday = len(set(sample[place])) < len(sample[place])
    is_time = 2 * sum(map(looks_like_time, cells)) > len(cells)
    return table.names[place + 1] if is_intraday and is_time else None


def _idle_rows(volume: "pd.Series[str]") -> "pd.Series[bool] | None":
    # As text, since volumes are also written as 13.43B.
    mantissa = volume.dropna().astype(str).str.replace(r"[eE][-+]?\d+$", "", regex=True)
    traded = mantissa.str.contains("[1-9]")
    idle = ~traded & mantissa.str.contains("0")
    return idle.reindex(volume.index, fill_value=False) if 2 * traded.sum() > len(traded) else None


def read_columns(
    file: str | None, arguments: argparse.Namespace, as_series: bool = False
) -> Columns:
    """Read a file, or the example. For a series, x is optional and the volume is looked at."""
    if file is None:
        return Columns(planish.datasets.load(arguments.example).reset_index(), None, "")
    with naming(file):
        table = Table(
            file, arguments.encoding, arguments.sep, arguments.dayfirst, arguments.decimal
        )
        names = _choose(table, arguments.x, arguments.y, as_series)
        kinds = {
            name: "dates" if table.kinds[name] == "dates" and name != names[-1] else "numbers"
            for name in names
        }
        volume = _first_found(table, _VOLUMES, None) if as_series else None
        clock = None if arguments.x else _times_of(table, names[0])
        extras = {name: "text" for name in (volume, clock) if name and name not in kinds}
        frame = table.read(kinds | extras)
        idle = _idle_rows(frame.pop(volume)) if volume in extras else None
        if clock in extras:
            moments = frame.pop(names[0]) + to_times(frame.pop(clock).dropna())
            frame.insert(0, f"{names[0]} {clock}", moments)
    skipped = {"comment": table.comment_lines, "footer": table.layout.footer_lines}
    return Columns(
        frame,
        idle,
        "".join(f"; {n} {kind} line{'s' * (n > 1)} skipped" for kind, n in skipped.items() if n),
    )
