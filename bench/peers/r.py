"""R, timed inside R and without its start-up."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from bench.harness import Peer, Timing
from bench.inputs import Floats

_SCRIPT = """
data <- matrix(readBin("in", "double", {size}), ncol = {columns})
y <- data[, 1]; x <- data[, -1]
{setup}
job <- function() {{ {expression} }}
best <- Inf; runs <- 0; start <- Sys.time()
repeat {{
  before <- Sys.time(); values <- job(); after <- Sys.time()
  best <- min(best, as.numeric(after - before, units = "secs")); runs <- runs + 1
  if (as.numeric(after - start, units = "secs") > if (runs >= 3) 1 else 10) break
}}
writeBin(c(best, as.numeric({finish})), "out")
"""


def peer(
    name: str, x: Floats, y: Floats, expression: str, finish: str = "values", setup: str = ""
) -> Peer:
    """Time `expression`. `finish` turns its `values` into one a row, off the clock."""

    def time() -> Timing:
        data = np.column_stack([y, x])
        script = _SCRIPT.format(
            size=data.size, columns=data.shape[1], expression=expression, finish=finish, setup=setup
        )
        with tempfile.TemporaryDirectory() as folder:
            data.T.tofile(Path(folder, "in"))
            Path(folder, "job.R").write_text(script)
            subprocess.run(["Rscript", "job.R"], cwd=folder, check=True)
            result = np.fromfile(Path(folder, "out"))
        return Timing(result[0], result[1:])

    return Peer(name, time)


# For functions that return their values in the order of sorted x.
UNSORT = 'values$y[rank(x, ties.method = "first")]'
