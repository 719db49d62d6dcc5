"""Type aliases that the package shares."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]

# Lists, arrays, masked arrays, pandas and Polars objects have no type in common.
Data: TypeAlias = Any

_Number: TypeAlias = float | np.floating[Any] | np.integer[Any]
Smoothing: TypeAlias = _Number | Sequence[_Number] | np.ndarray[Any, Any] | Literal["auto"]
