"""Fits by R's mgcv, many samples to one call."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from bench.inputs import Floats

Samples = list[tuple[Floats, Floats]]

_SCRIPT = """
suppressMessages({{ library(mgcv); {setup} }})
samples <- array(readBin("in", "double", {size}), c({rows}, {columns}, {count}))
fit <- function(sample) {{
  data <- setNames(as.data.frame(sample), c("y", paste0("x", seq_len(ncol(sample) - 1))))
  {expression}
}}
writeBin(as.numeric(apply(samples, 3, fit)), "out")
"""


def on_each(expression: str, samples: Samples, setup: str = "") -> Floats:
    """Give a row a sample: an expression's values, in which `data` has y, x1, x2 and so on."""
    data = np.array([np.column_stack([y, x]).T for x, y in samples])
    count, columns, rows = data.shape
    script = _SCRIPT.format(
        size=data.size, rows=rows, columns=columns, count=count, expression=expression, setup=setup
    )
    with tempfile.TemporaryDirectory() as folder:
        data.tofile(Path(folder, "in"))
        Path(folder, "job.R").write_text(script)
        subprocess.run(["Rscript", "job.R"], cwd=folder, check=True)
        return np.fromfile(Path(folder, "out")).reshape(count, -1)


def fitted_by_reml(term: str, samples: Samples) -> Floats:
    """Give each sample's fitted values as a row."""
    return on_each(f'fitted(gam(y ~ {term}, data = data, method = "REML"))', samples)


def bands(model: str, samples: Samples) -> Floats:
    """Give the lower and upper 95% ends for each sample. They are NaN where the fit fails."""
    expression = f"""tryCatch(suppressWarnings({{
      both <- lapply(predict({model}, se.fit = TRUE), function(part) as.matrix(part)[, 1])
      c(both$fit - 1.96 * both$se.fit, both$fit + 1.96 * both$se.fit)
    }}), error = function(error) rep(NaN, 2 * nrow(data)))"""
    return on_each(expression, samples).reshape(len(samples), 2, -1)
