"""Type aliases that the package shares."""

import datetime
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]

# Lists, arrays, masked arrays, pandas and Polars objects have no type in common.
Data: TypeAlias = Any

_Number: TypeAlias = float | np.floating[Any] | np.integer[Any]
Smoothing: TypeAlias = _Number | Sequence[_Number] | np.ndarray[Any, Any] | Literal["auto"]

_Duration: TypeAlias = datetime.timedelta | np.timedelta64 | str
#: A smoothing parameter in the units of x, which on dates may be a duration such as "30D"
Distance: TypeAlias = Smoothing | _Duration | Sequence[_Duration]
