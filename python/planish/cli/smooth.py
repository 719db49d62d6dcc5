"""`planish smooth`."""

import argparse
from typing import Any

import pandas as pd

from planish._methods import METHODS
from planish.cli import output
from planish.cli.columns import read_columns
from planish.cli.parser import METHOD_OPTIONS, option_name
from planish.cli.streams import STANDARD, note
from planish.estimators.summary import smoothing_choices


def _estimator(arguments: argparse.Namespace) -> Any:
    method = METHODS[arguments.method]
    known = method.make().get_params()
    given = {name: getattr(arguments, name) for name in METHOD_OPTIONS}
    options = {name: value for name, value in given.items() if value is not None}
    for name in options:
        if name not in known:
            offered = ", ".join(option_name(other) for other in METHOD_OPTIONS if other in known)
            raise ValueError(
                f"{option_name(name)} does not apply to --method {arguments.method}, "
                f"which takes {offered}"
            )
    return method.make(**options, n_jobs=arguments.jobs)


def run(arguments: argparse.Namespace) -> None:
    """Smooth one column of a table."""
    if (arguments.file is None) == (arguments.example is None):
        raise ValueError("give either a FILE or --example")
    destination = STANDARD if arguments.output is None else arguments.output
    inputs = filter(None, [arguments.file])
    output.check_destinations(destination, arguments.plot, inputs, prints=False)
    if arguments.interval is not None and not 0 < arguments.interval < 1:
        raise ValueError(
            f"--interval must be between 0 and 1, such as 0.95; got {arguments.interval:g}"
        )
    model = _estimator(arguments)
    columns = read_columns(arguments.file, arguments)
    table = columns.frame
    x, y = table.iloc[:, :-1], table.iloc[:, -1]
    no_x = x.isna().any(axis=1)
    left_out = {"no x": int(no_x.sum()), "no y": int((y.isna() & ~no_x).sum())}
    if columns.idle is not None:
        left_out["zero volume"] = int((columns.idle & y.notna() & ~no_x).sum())
        y = y.mask(columns.idle)
    note(columns.describe(left_out))
    if arguments.plot and x.shape[1] > 2:
        raise ValueError(f"--plot needs one or two columns in --x; got {x.shape[1]}")
    results = {"fitted": model.fit(x, y).predict(x)}
    if arguments.interval is not None:
        results["lower"], results["upper"] = model.predict_interval(x, arguments.interval)
    choices = "; ".join(f"{name} {text}" for name, text in smoothing_choices(model).items())
    note(f"{arguments.method}: {choices}")
    if arguments.plot:
        with output.drawing(arguments.plot) as ax:
            model.plot(level=arguments.interval, ax=ax)
    table = table.rename(columns={name: f"{name} (input)" for name in results})
    output.write_csv(pd.concat([table, pd.DataFrame(results, table.index)], axis=1), destination)
