"""Writes results whole or not at all, and never over the input."""

import argparse
import contextlib
import os
import re
import shutil
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from planish._core import core
from planish._types import Array
from planish.cli.streams import STANDARD, closed_pipe_as_error, descriptor_of, is_standard_output
lazy from planish.plot._canvas import image_formats

#: Gives some rows of a column as an array of floats, dates or encoded text.
_Formatter = Callable[[slice], Array]

_ROWS_AT_ONCE = 20_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SPREADSHEETS = (".xlsx", ".xls", ".xlsm", ".ods")


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


def _check_standard_output(inputs: list[Path]) -> None:
    if sys.stdout is None:
        raise ValueError("standard output is closed; give -o a file")
    with contextlib.suppress(OSError):
        status = os.fstat(sys.stdout.fileno())
        for path in inputs:
            if path.is_file() and os.path.samestat(path.stat(), status):
                raise ValueError(f"standard output is {path}, which this command reads")


def check_destinations(
    table: str | None, plot: str | None, inputs: Iterable[str], prints: bool
) -> None:
    """Refuse, before any work is done, outputs that cannot be written or would destroy input.

    ``prints`` says that the command writes to standard output besides the table and the plot.
    """
    taken = [Path("/dev/stdin" if name == STANDARD else name) for name in inputs]
    if prints or is_standard_output(table) or is_standard_output(plot):
        _check_standard_output(taken)
    if is_standard_output(plot) and (is_standard_output(table) or sys.stdout.isatty()):
        raise ValueError(
            "--plot - needs standard output to itself: redirect it, and give -o a file"
        )
    for option, name in (("--output", table), ("--plot", plot)):
        if name is None or name == STANDARD:
            continue
        path = Path(name)
        if path.is_dir() or not path.parent.is_dir():
            raise ValueError(f"{option} must name a file in a folder that exists; got {name}")
        if not path.is_char_device() and any(_same_file(path, other) for other in taken):
            raise ValueError(f"{option} would overwrite {name}, which this command also uses")
        taken.append(path)
    if table and table.lower().endswith(_SPREADSHEETS):
        raise ValueError(f"--output is CSV, which spreadsheets open; name it .csv, not {table}")
    if plot is not None and _image_format(plot) not in image_formats():
        raise ValueError(f"--plot must end in one of {', '.join(image_formats())}; got {plot}")


def checked_destination(arguments: argparse.Namespace) -> str:
    """Check the files of a command that reads one table, and say where its CSV goes."""
    if (arguments.file is None) == (arguments.example is None):
        raise ValueError("give either a FILE or --example")
    destination = STANDARD if arguments.output is None else str(arguments.output)
    check_destinations(destination, arguments.plot, filter(None, [arguments.file]), prints=False)
    return destination


@contextlib.contextmanager
def _replacing(name: str) -> Iterator[Path]:
    """Give a new file that takes the place of ``name`` once it is complete."""
    if Path(name).exists() and not Path(name).is_file():
        yield Path(name)  # A device or a pipe cannot be replaced.
        return
    target = Path(name).resolve()
    draft = target.with_name(f".planish-{uuid.uuid4().hex}")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), name) from None
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def _writing(name: str) -> Iterator[IO[bytes]]:
    """Open a destination. One that the shell has opened is written on, since it may be a log."""
    if is_standard_output(name):
        with closed_pipe_as_error():
            yield sys.stdout.buffer
    elif (descriptor := descriptor_of(name)) is not None:
        with open(descriptor, "wb", closefd=False) as file:
            yield file
    else:
        with _replacing(name) as draft, draft.open("wb") as file:
            yield file


def _as_text(value: object) -> str:
    """Quote a name as CSV needs, and keep a spreadsheet from running it as a formula."""
    text = value.isoformat() if isinstance(value, pd.Timestamp) else str(value)
    if text.lstrip(" ").startswith(_FORMULA_STARTS) and not re.fullmatch(r"-\d+(\.\d+)?", text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if set(text) & set('",;\t\r\n') else text


def _in_coarsest_unit(dates: pd.Series[Any]) -> Array:
    """Give dates, in UTC if they have a zone, in the unit that spells them shortest."""
    zoned = dates.dt.tz is not None
    values = (dates.dt.tz_convert(None) if zoned else dates).to_numpy()
    for unit in ("D", "s", "ms", "us")[zoned:]:
        coarse: Array = values.astype(f"M8[{unit}]")
        if np.array_equal(coarse, values, equal_nan=True):
            return coarse
    return values


def _formatter(column: pd.Series[Any]) -> _Formatter:
    if pd.api.types.is_datetime64_any_dtype(column):
        dates = _in_coarsest_unit(column)
        return lambda rows: dates[rows]
    if column.dtype == "Int64":
        digits, missing = column.to_numpy(np.int64, na_value=0), column.isna().to_numpy()
        return lambda rows: np.where(missing[rows], b"", digits[rows].astype("S"))
    values = column.to_numpy()
    if values.dtype == np.float64:
        return lambda rows: values[rows]
    if values.dtype.kind in "iu":
        return lambda rows: values[rows].astype("S")
    codes, names = pd.factorize(column)
    # The code of a missing value is -1, which is the last of these.
    texts = np.array([*(_as_text(name).encode(errors="replace") for name in names), b""])
    return lambda rows: texts[codes[rows]]


def write_csv(table: pd.DataFrame, name: str) -> None:
    """Write UTF-8 CSV to a file, or to standard output. Numbers keep all their digits."""
    formatters = [_formatter(column) for _, column in table.items()]
    in_utc = [isinstance(dtype, pd.DatetimeTZDtype) for dtype in table.dtypes]

    def lines(start: int) -> bytes:
        rows = slice(start, start + _ROWS_AT_ONCE)
        return core.csv_rows([formatter(rows) for formatter in formatters], in_utc)

    with _writing(name) as file, ThreadPoolExecutor(2) as pool:
        file.write((",".join(map(_as_text, table.columns)) + "\n").encode())
        for text in pool.map(lines, range(0, len(table), _ROWS_AT_ONCE), buffersize=4):
            file.write(text)


def write_results(table: pd.DataFrame, results: pd.DataFrame, name: str) -> None:
    """Write new columns beside those that were read."""
    table = table.rename(columns={column: f"{column} (input)" for column in results})
    write_csv(pd.concat([table, results], axis=1), name)


def _image_format(name: str) -> str:
    return Path(name).suffix.lower().lstrip(".") or "png"


@contextlib.contextmanager
def drawing(name: str, rows: int = 1, columns: int = 1, height: float = 4) -> Iterator[Any]:
    """Give axes that are saved as an image afterwards. No window or display is involved."""
    figure = Figure(figsize=(9, 1 + height * rows), dpi=130, layout="constrained")
    yield figure.subplots(rows, columns)
    with _writing(name) as file:
        figure.savefig(file, format=_image_format(name))
