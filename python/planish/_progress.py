"""A progress bar for long calls, on a terminal only."""

import sys
import time
from typing import Any, Self

lazy from tqdm import tqdm

_PATIENCE = 1.0  # seconds


class Progress:
    """Shows the share of a job that is done, once the job has proved slow."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._start = time.monotonic()
        self._bar: Any = None

    def __call__(self, share: float) -> None:
        """Move the bar to ``share``, from 0 to 1."""
        if self._bar is None:
            if time.monotonic() - self._start < _PATIENCE or not (
                sys.stderr and sys.stderr.isatty()
            ):
                return
            layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
            self._bar = tqdm(
                desc=self._label, total=1.0, bar_format=layout, leave=False, miniters=0
            )
        self._bar.update(max(0.0, min(share, 1.0) - self._bar.n))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
