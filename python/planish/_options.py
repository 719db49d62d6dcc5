"""Checks the types of options. Their ranges are checked by the core, for C++ callers too."""

import numbers
from collections.abc import Callable, Iterable, Mapping

import numpy as np

_LARGEST_INT = 2**31 - 1


def refusal(name: str, rule: str, value: object) -> ValueError:
    """Word an error as the core does."""
    shown = repr(value)
    return ValueError(
        f"{name} must be {rule}; got {shown if len(shown) < 80 else shown[:77] + '...'}"
    )


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool | np.timedelta64)


def number(name: str, value: object) -> float:
    """Accept a real number."""
    if type(value) is float:
        return value
    if not _is_number(value):
        raise refusal(name, "a number", value)
    try:
        return float(value)  # type: ignore[arg-type]
    except OverflowError:
        raise refusal(name, "within the range of a float", value) from None


def whole(name: str, value: object) -> int:
    """Accept a whole number, also as a float such as ``3.0``."""
    if type(value) is int and abs(value) <= _LARGEST_INT:
        return value
    if not (_is_number(value) and number(name, value).is_integer()):
        raise refusal(name, "a whole number", value)
    if abs(number(name, value)) > _LARGEST_INT:
        raise refusal(name, f"at most {_LARGEST_INT} in size", value)
    return int(number(name, value))


def at_least(name: str, value: object, least: int) -> int:
    """Accept a whole number from ``least`` up."""
    if (count := whole(name, value)) < least:
        raise refusal(name, f"at least {least}", value)
    return count


def level(value: object) -> float:
    """Accept the coverage of an interval."""
    if not 0 < (coverage := number("level", value)) < 1:
        raise refusal("level", "between 0 and 1, such as 0.95", value)
    return coverage


def flag(name: str, value: object) -> bool:
    """Accept True or False."""
    if not isinstance(value, bool | np.bool_):
        raise refusal(name, "True or False", value)
    return bool(value)


def choice[T](name: str, value: object, options: Mapping[str, T]) -> T:
    """Look a name up."""
    if not isinstance(value, str) or value not in options:
        raise refusal(name, "one of " + ", ".join(map(repr, options)), value)
    return options[value]


def threads(n_jobs: object) -> int:
    """Turn ``n_jobs`` into the core's thread count, where zero is the default."""
    if n_jobs is None:
        return 0
    count = whole("n_jobs", n_jobs)
    if count == 0:
        raise refusal("n_jobs", "None, a number of threads, or -1 for all cores", n_jobs)
    return count


def is_auto(value: object) -> bool:
    """Tell the request for a search."""
    return isinstance(value, str) and value == "auto"


def whole_or_auto(name: str, value: object) -> int | None:
    """Accept a whole number, or ``"auto"``, which gives None."""
    if is_auto(value):
        return None
    if not _is_number(value):
        raise refusal(name, "a whole number or 'auto'", value)
    return whole(name, value)


def is_searched(value: object) -> bool:
    """Tell a smoothing parameter that is ``"auto"`` or a list of candidates."""
    return is_auto(value) or np.ndim(value) > 0  # type: ignore[arg-type]


def smoothing(
    name: str, value: object, convert: Callable[[str, object], float] = number
) -> float | list[float] | None:
    """Read a smoothing parameter: a number, a list of candidates, or None for ``"auto"``."""
    if type(value) is float:
        return value
    if is_auto(value):
        return None
    if value is None or (isinstance(value, str) and convert is number):
        raise refusal(name, "a number, a sequence of candidates or 'auto'", value)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [convert(name, candidate) for candidate in value]
    return convert(name, value)
