"""Type aliases that the package shares."""

import datetime
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

type Array = np.ndarray[Any, Any]
type Floats = np.ndarray[Any, np.dtype[np.float64]]

# Lists, arrays, masked arrays, pandas and Polars objects have no type in common.
type Data = Any

type _Number = float | np.floating[Any] | np.integer[Any]
type Smoothing = _Number | Sequence[_Number] | np.ndarray[Any, Any] | Literal["auto"]

type _Duration = datetime.timedelta | np.timedelta64 | str
#: A smoothing parameter in the units of x, which on dates may be a duration such as "30D"
type Distance = Smoothing | _Duration | Sequence[_Duration]
