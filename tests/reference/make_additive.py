"""Stores mgcv's fits of the additive cases. Run it with tests/ on PYTHONPATH."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.model_selection import KFold

from additive_cases import CASES

FAMILIES = {"gamma": "Gamma(link='log')", "negative-binomial": "nb()"}
SCRIPT = """
suppressMessages(library(mgcv))
data <- read.csv("in.csv", stringsAsFactors = TRUE)
if ("band" %in% names(data)) data$band <- factor(data$band)
if (!"o" %in% names(data)) data$o <- 0
if (!"fitted" %in% names(data)) data$fitted <- 1
fit <- gam(y ~ {formula} + offset(o), {family}, data[data$fitted == 1, ], method = "REML",
           select = TRUE, knots = {knots})
terms <- sapply(fit$smooth, function(term) paste(term$term, collapse = ""))
df <- sapply(fit$smooth, function(term) sum(fit$edf[term$first.para:term$last.para]))
both <- predict(fit, data, type = "response", se.fit = TRUE)
writeLines(c(paste(both$fit, collapse = " "), paste(both$se.fit, collapse = " "),
             paste(tapply(df, factor(terms, unique(terms)), sum), collapse = " "),
             paste(summary(fit)$dev.expl, -2 * logLik(fit)[1])), "out")
"""


def run(table, family, formula):
    knots = "list(month = c(0, 12))" if "month" in formula else "NULL"
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "in.csv"), index=False)
        script = SCRIPT.format(formula=formula, family=FAMILIES.get(family, family), knots=knots)
        Path(folder, "job.R").write_text(script)
        subprocess.run(["Rscript", "job.R"], cwd=folder, check=True)
        lines = Path(folder, "out").read_text().splitlines()
    numbers = [[float(f"{float(word):.5g}") for word in line.split()] for line in lines]
    return dict(zip(("fitted", "se", "df", "overall"), numbers, strict=True))


def diabetes_r2():
    table = load_diabetes(as_frame=True).frame.rename(columns={"target": "y"})
    formula = " + ".join(name if name == "sex" else f"s({name})" for name in table.columns[:-1])
    scores = []
    for _, test in KFold(5, shuffle=True, random_state=0).split(table):
        fitted = run(table.assign(fitted=1 - table.index.isin(test)), "gaussian", formula)["fitted"]
        y = table["y"].to_numpy()[test]
        scores.append(1 - np.mean((y - np.take(fitted, test)) ** 2) / y.var())
    return round(np.mean(scores), 4)


if __name__ == "__main__":
    results = {
        name: run(load(), family, formula) for name, (load, family, _, formula) in CASES.items()
    }
    text = json.dumps(results | {"diabetes r2": diabetes_r2()}, separators=(",", ":"))
    Path(__file__).with_name("additive.json").write_text(text + "\n")
