"""Fits by R's mgcv, many samples to one call."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from bench.inputs import Floats

_SCRIPT = """
suppressMessages(library(mgcv))
samples <- array(readBin("in", "double", {size}), c({rows}, {columns}, {count}))
fit <- function(sample) {{
  data <- setNames(as.data.frame(sample), c("y", paste0("x", seq_len(ncol(sample) - 1))))
  fitted(gam(y ~ {term}, data = data, method = "REML"))
}}
writeBin(as.numeric(apply(samples, 3, fit)), "out")
"""


def fitted_by_reml(term: str, samples: list[tuple[Floats, Floats]]) -> Floats:
    """Give each sample's fitted values as a row. `term` calls the predictors x1, x2 and so on."""
    data = np.array([np.column_stack([y, x]).T for x, y in samples])
    count, columns, rows = data.shape
    script = _SCRIPT.format(size=data.size, rows=rows, columns=columns, count=count, term=term)
    with tempfile.TemporaryDirectory() as folder:
        data.tofile(Path(folder, "in"))
        Path(folder, "job.R").write_text(script)
        subprocess.run(["Rscript", "job.R"], cwd=folder, check=True)
        return np.fromfile(Path(folder, "out")).reshape(count, rows)
