"""Puts the library's errors and warnings into the words of the command line."""

import re
from typing import Any

from planish.cli.parser import METHOD_OPTIONS, option_name

_KEYWORDS = "|".join(
    [*METHOD_OPTIONS, "seasonal", "trend", "low_pass", "window", "lags", "test", "horizon"]
)
_REWORDINGS: dict[str, Any] = {
    "^n_jobs must be None, ": "--jobs must be ",
    "^level must": "--interval must",
    r"\buse (\w+)='auto'": lambda found: f"give {option_name(found[1])} auto",
    rf"^({_KEYWORDS}) must": lambda found: f"{option_name(found[1])} must",
    r"max_iter=(\d+) steps; raise it or tol": r"\1 steps; give a larger --ridge",
    r"pass a number(?: of rows)?, as in \w+\((\w+)=(\d+)\)": r"give --\1 a number such as \2",
    "or use lowess for": "or use planish smooth for",
}


def reworded(message: str) -> str:
    """Name options where a message names keywords."""
    for pattern, words in _REWORDINGS.items():
        message = re.sub(pattern, words, message)
    return message


def describe(error: Exception) -> str:
    """Word an error for the user."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return "out of memory" if isinstance(error, MemoryError) else reworded(str(error))
