"""`planish smooth`."""

import argparse
from typing import Any

import pandas as pd

import planish
from planish._methods import METHODS
from planish.cli import note, output
from planish.cli.parser import METHOD_OPTIONS, option_name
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
    output.check_destinations(arguments.output, arguments.plot, filter(None, [arguments.file]))
    model = _estimator(arguments)
    if arguments.example:
        table = planish.datasets.load(arguments.example).reset_index()
    else:
        table = pd.read_csv(arguments.file, usecols=[*arguments.x, arguments.y])
        table = table[[*arguments.x, arguments.y]]
        if not pd.api.types.is_numeric_dtype(table.iloc[:, 0]):
            table[arguments.x[0]] = pd.to_datetime(table.iloc[:, 0], format="ISO8601")
    x, y = table.iloc[:, :-1], table.iloc[:, -1]
    results = {"fitted": model.fit(x, y).predict(x)}
    if arguments.interval is not None:
        results["lower"], results["upper"] = model.predict_interval(x, arguments.interval)
    note(f"{len(table):,} rows, {model.n_missing_:,} left out")
    note("; ".join(f"{name} {text}" for name, text in smoothing_choices(model).items()))
    if arguments.plot:
        with output.drawing(arguments.plot) as ax:
            model.plot(level=arguments.interval, ax=ax)
    output.write_csv(
        pd.concat([table, pd.DataFrame(results, table.index)], axis=1), arguments.output
    )
