"""Type aliases that the package shares."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]

# Lists, arrays, masked arrays, pandas and Polars objects have no type in common.
Data: TypeAlias = Any

Smoothing: TypeAlias = float | Sequence[float] | Floats | Literal["auto"]
