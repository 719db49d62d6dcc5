"""Results of other programs, written by reference/make.R."""

from pathlib import Path

import numpy as np


def stored(name):
    table = np.genfromtxt(Path(__file__).parent / "reference" / name, delimiter=",", names=True)
    return {column: table[column].copy() for column in table.dtype.names}
