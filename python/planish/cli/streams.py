"""Standard output and standard error, which may be closed, full, redirected or not UTF-8."""

import contextlib
import errno
import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path

STANDARD = "-"


def prepare() -> None:
    """Make messages safe to print."""
    if sys.stderr is None:
        # Else `print` falls back on standard output, and notes land among the results.
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115 - for the life of the process
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def note(text: str) -> None:
    """Tell the user something, apart from the results. A note that is lost stops nothing."""
    try:
        print(f"planish: {text}", file=sys.stderr)
    except OSError:
        discard(sys.stderr)


@contextlib.contextmanager
def closed_pipe_as_error() -> Iterator[None]:
    """Around writes to standard output, of whose closed pipe Windows says only EINVAL."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise BrokenPipeError from None
        raise


def discard(stream: object) -> None:
    """Drop what a stream could not write, since Python would try again at exit and complain."""
    with contextlib.suppress(OSError, AttributeError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # type: ignore[attr-defined]


def descriptor_of(name: str) -> int | None:
    """Give the open descriptor that a name such as /dev/stdout or /dev/fd/3 stands for."""
    path = Path(name)
    if not path.is_symlink() and path.parent != Path("/dev/fd"):
        return None
    for descriptor in (int(path.name),) if path.name.isdecimal() else (1, 2):
        with contextlib.suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def is_standard_output(name: str | None) -> bool:
    """Tell whether a destination is standard output, by any of its names."""
    return name is not None and (name == STANDARD or descriptor_of(name) == 1)
