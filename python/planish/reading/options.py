"""What a user may say about a file, where the reader should not decide."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from planish import _options
from planish._core import core
from planish.reading.missing import MissingCodes

NO_HEADER = 0


@dataclass(frozen=True)
class ReadOptions:
    """The checked options of `planish.read_table`. None leaves a choice to the reader."""

    encoding: str | None
    sep: str | None
    dayfirst: bool | None
    decimal: str | None
    sheet: str | None
    header: int | None  # A line number, or NO_HEADER
    missing: MissingCodes
    skip: list[range]
    ragged: bool
    threads: int

    @classmethod
    def checked(cls, given: dict[str, Any]) -> Self:
        """Pick the options out of a call's or a command's arguments."""
        sep, dayfirst, decimal = given["sep"], given["dayfirst"], given["decimal"]
        sep = "\t" if sep in ("\\t", "tab") else sep
        if sep is not None and (not isinstance(sep, str) or len(sep) != 1 or sep in '"\r\n'):
            raise _options.refusal("sep", "one character, or 'tab'", sep)
        if given["sheet"] is not None and not isinstance(given["sheet"], str):
            raise _options.refusal("sheet", "the name of a sheet", given["sheet"])
        marks = {".": ".", ",": ","}
        return cls(
            encoding=given["encoding"],
            sep=sep,
            dayfirst=None if dayfirst is None else _options.flag("dayfirst", dayfirst),
            decimal=None if decimal is None else _options.choice("decimal", decimal, marks),
            sheet=given["sheet"],
            header=_header_line(given["header"]),
            missing=MissingCodes.of(_several(given["missing"])),
            skip=[_lines(item) for item in _several(given["skip"])],
            ragged=_options.flag("ragged", given["ragged"]),
            threads=core.thread_count(_options.threads(given.get("jobs"))),
        )


def _several(value: Any) -> list[Any]:
    if value is None:
        return []
    is_one = isinstance(value, str | range) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)


def _line(name: str, value: object) -> int:
    if (line := _options.whole(name, value)) < 1:
        raise _options.refusal(name, "a line number, counted from 1", value)
    return line


def _header_line(header: object) -> int | None:
    if header is None:
        return None
    return NO_HEADER if header == "none" else _line("header", header)


def _lines(item: object) -> range:
    if isinstance(item, range):
        if item.start < 1 or item.step < 1:
            raise _options.refusal("skip", "ascending line numbers, counted from 1", item)
        return item
    return range(_line("skip", item), _line("skip", item) + 1)
