"""Gets the text of a file."""

import codecs
import io
import os
import sys
from pathlib import Path
from typing import IO, Any, NamedTuple

import chardet

from planish.reading import workbook
from planish.reading.limits import check_size

Source = str | os.PathLike[str] | IO[Any]

# A table has too few letters to choose among all encodings: with Thai or Cyrillic on offer, a
# lone £ is taken for one of their letters.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "gb18030", "cp932"),
)


class Text(NamedTuple):
    """A file's text, which for a workbook is one sheet as CSV."""

    text: str
    encoding: str | None = None  # Unless it is UTF-8
    sheet: str | None = None
    other_sheets: tuple[str, ...] = ()


def _content(source: Source) -> Any:
    if source == "-":
        if sys.stdin is None:
            raise ValueError("is closed")
        return sys.stdin.buffer.read()
    if not isinstance(source, str | os.PathLike):
        return source.read()
    path = Path(os.path.expanduser(source))  # noqa: PTH111 - pathlib's refuses a name like ~$a.csv
    check_size(path.stat().st_size)
    return path.read_bytes()


def read_text(source: Source, encoding: str | None, sheet: str | None) -> Text:
    """Read a file, standard input or an open file."""
    data = _content(source)
    if isinstance(data, str):
        data, encoding = data.encode(), "utf-8"
    if workbook.is_workbook(data):
        text, sheet, others = workbook.sheet_as_csv(data, sheet)
        return Text(text, None, sheet, others)
    if sheet is not None:
        raise ValueError("is not a workbook, so it takes no --sheet")
    if encoding is None:
        found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
        encoding = found["encoding"] or "utf-8"
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"cannot be read as text ({error}); name its encoding with --encoding"
        ) from None
    name = codecs.lookup(encoding).name
    return Text(text, None if name in ("ascii", "utf-8", "utf-8-sig") else name)
