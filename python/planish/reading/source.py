"""Gets the text of a file."""

import importlib.util
import io
import os
import sys
import zipfile
from pathlib import Path
from typing import IO, Any

import chardet
import pandas as pd

Source = str | os.PathLike[str] | IO[Any]

_MOST_BYTES = 4 * 2**30
_WORKBOOKS = {b"PK\x03\x04": "openpyxl", b"\xd0\xcf\x11\xe0": "xlrd"}


def _check_size(size: int) -> None:
    if size > _MOST_BYTES:
        raise ValueError(
            f"a table must be at most {_MOST_BYTES >> 30} GiB; got {size / 2**30:.1f} GiB"
        )


def _workbook_text(data: bytes, engine: Any) -> str:
    if importlib.util.find_spec(engine) is None:
        raise ImportError(f"Excel files need {engine}, which the extra 'planish[excel]' installs")
    try:
        if engine == "openpyxl":
            _check_size(
                sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
            )
        sheet = pd.read_excel(
            io.BytesIO(data), header=None, dtype=object, engine=engine, na_filter=False
        )
    except Exception as error:  # Each engine has errors of its own.
        raise ValueError(
            f"not a readable Excel workbook; if it is an archive, unpack it ({error})"
        ) from None
    return sheet.to_csv(header=False, index=False, lineterminator="\n")


def read_text(source: Source, encoding: str | None) -> tuple[str, bool]:
    """Give a file's text, and whether that is a workbook's first sheet as CSV."""
    if source == "-":
        source = sys.stdin.buffer
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        _check_size(path.stat().st_size)
        data = path.read_bytes()
    else:
        data = source.read()
    if isinstance(data, str):
        data, encoding = data.encode(), "utf-8"
    if data[:4] in _WORKBOOKS:
        return _workbook_text(data, _WORKBOOKS[data[:4]]), True
    encoding = encoding or chardet.detect(data, max_bytes=len(data) + 1)["encoding"]
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding or "utf-8").read().removeprefix(
            "\ufeff"
        ), False
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"cannot be read as text ({error}); name its encoding with --encoding"
        ) from None
