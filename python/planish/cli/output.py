"""Writes results whole or not at all, and never over the input."""

import contextlib
import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SPREADSHEETS = (".xlsx", ".xls", ".xlsm", ".ods")


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


def check_destinations(table: str | None, plot: str | None, inputs: Iterable[str]) -> None:
    """Refuse, before any work is done, outputs that cannot be written or would destroy input."""
    taken = [Path("/dev/stdin" if name == "-" else name) for name in inputs]
    for option, name in (("--output", table), ("--plot", plot)):
        if name is None or name == "-":
            continue
        path = Path(name)
        if path.is_dir() or not path.parent.is_dir():
            raise ValueError(f"{option} must name a file in a folder that exists; got {name}")
        if not path.is_char_device() and any(_same_file(path, other) for other in taken):
            raise ValueError(f"{option} would overwrite {name}, which this command also uses")
        taken.append(path)
    if table and table.lower().endswith(_SPREADSHEETS):
        raise ValueError(f"--output is CSV, which spreadsheets open; name it .csv, not {table}")
    if plot is not None:
        from planish.plot._canvas import image_formats

        if _image_format(plot) not in image_formats():
            raise ValueError(f"--plot must end in one of {', '.join(image_formats())}; got {plot}")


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


def _as_text(value: object) -> object:
    """Keep a spreadsheet from running a name as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _iso_8601(dates: "pd.Series[Any]") -> Any:
    zoned = dates.dt.tz is not None
    values = (dates.dt.tz_convert(None) if zoned else dates).to_numpy()
    missing = np.isnat(values)
    units: Any = ("s", "ms", "us", "ns") if zoned else ("D", "s", "ms", "us", "ns")
    unit = next(u for u in units if ((values == values.astype(f"M8[{u}]")) | missing).all())
    text = np.datetime_as_string(values, unit=unit, timezone="UTC" if zoned else "naive")
    return np.where(missing, "", text)


def _cells(column: "pd.Series[Any]") -> Any:
    if pd.api.types.is_datetime64_any_dtype(column):
        return _iso_8601(column)
    return column if pd.api.types.is_numeric_dtype(column) else column.map(_as_text)


def write_csv(table: pd.DataFrame, name: str | None) -> None:
    """Write UTF-8 CSV to a file, or to standard output."""
    cells = pd.DataFrame({i: _cells(table.iloc[:, i]) for i in range(table.shape[1])})
    header = [str(_as_text(column)) for column in table.columns]
    with contextlib.ExitStack() as stack:
        to = (
            sys.stdout.buffer if name in (None, "-") else stack.enter_context(_replacing(str(name)))
        )
        cells.to_csv(to, header=header, index=False, encoding="utf-8", lineterminator=os.linesep)


def _image_format(name: str) -> str:
    return Path(name).suffix.lower().lstrip(".") or "png"


@contextlib.contextmanager
def drawing(name: str) -> Iterator["Axes"]:
    """Give axes that are saved as an image afterwards. No window or display is involved."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 5), dpi=130, layout="constrained")
    yield figure.add_subplot()
    with _replacing(name) as draft:
        figure.savefig(draft, format=_image_format(name))
