"""The `planish` command."""

import atexit
import gc
import importlib
import sys
import warnings
from collections.abc import Sequence

from planish.cli import streams
from planish.cli.messages import describe, reworded
from planish.cli.parser import make_parser
from planish.cli.streams import note

_MISTAKE, _INTERRUPTED, _CLOSED_PIPE = 1, 130, 141


def _flush_or_discard() -> None:
    try:
        sys.stdout.flush()
    except OSError, AttributeError:
        streams.discard(sys.stdout)


def _tune_process() -> None:
    """Make the savings that are only safe where the command has the interpreter to itself."""
    # It need not keep searching its imports for cycles.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # The estimators need little of scikit-learn, whose imports take as long as a large fit.
    importlib.import_module("numpy")  # First, so that its own imports stay as they are
    sys.set_lazy_imports("all")
    try:
        importlib.import_module("sklearn.base")
    finally:
        sys.set_lazy_imports("normal")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit code."""
    streams.prepare()
    arguments = make_parser().parse_args(argv)
    try:
        if argv is None:
            _tune_process()
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: note(
                f"warning: {reworded(str(message))}"
            )
            # Imported this late so that --help is instant.
            importlib.import_module(f"planish.cli.{arguments.command}").run(arguments)
        if sys.stdout is not None:
            with streams.closed_pipe_as_error():
                sys.stdout.flush()
    except BrokenPipeError:
        streams.discard(sys.stdout)
        return _CLOSED_PIPE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (ValueError, OSError, ImportError, MemoryError) as error:
        note(f"error: {describe(error)}")
        _flush_or_discard()
        return _MISTAKE
    return 0
