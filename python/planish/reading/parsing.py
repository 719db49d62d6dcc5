"""Hands a table's rows to pandas' parser, in parts that threads share."""

import io
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd

from planish.reading.quoting import SPACES

_BYTES_A_PART = 2**21


def _parts(body: bytes) -> list[memoryview]:
    """Cut at line ends. The cuts do not depend on the number of threads."""
    parts, start = [], 0
    while start < len(body):
        end = body.find(b"\n", start + _BYTES_A_PART) + 1 or len(body)
        parts.append(memoryview(body)[start:end])
        start = end
    return parts


def parse(
    body: bytes,
    sep: str,
    width: int,
    missing: dict[int, frozenset[str]],
    as_text: set[int],
    first_dates: dict[int, str],
    threads: int,
) -> pd.DataFrame:
    """Give the columns that ``missing`` has codes for, and one that takes any surplus field.

    There is a row for each line. A column with stray text comes back with mixed types.
    A column in ``first_dates`` comes back as dates if all of it is spelled like that date.
    """
    # A first row that is one field too long gives longer rows a column to show up in.
    # It also shows each part the same spelling of dates, so that pandas guesses none.
    cells = (f'"{first_dates.get(place, "")}"' for place in range(width + 1))
    placeholder = (sep.join(cells) + "\n").encode()
    options: dict[str, Any] = {
        "sep": r"\s+" if sep == SPACES else sep,
        "header": None,
        "names": range(width + 1),
        "usecols": [*missing, width],
        "dtype": dict.fromkeys(as_text, object),
        "parse_dates": [sorted(missing).index(place) for place in first_dates],
        "na_values": {**missing, width: [""]},
        "keep_default_na": False,
        "skip_blank_lines": False,
        "skipinitialspace": sep != "\t",
        "low_memory": False,
    }

    def parse_part(part: memoryview) -> pd.DataFrame:
        frame: pd.DataFrame = pd.read_csv(io.BytesIO(placeholder + part), **options)
        return frame.iloc[1:]

    parts = _parts(body)
    if len(parts) == 1:
        return parse_part(parts[0])
    with ThreadPoolExecutor(threads) as pool:
        return pd.concat(pool.map(parse_part, parts), ignore_index=True)
