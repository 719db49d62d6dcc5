"""Runs the benchmarks and prints them as Markdown."""

import argparse
import importlib
import os
import pkgutil
import warnings

import planish
from bench import cases
from planish._core import CPU


def main() -> None:
    suites = [module.name for module in pkgutil.iter_modules(cases.__path__)]
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("suite", nargs="*", help=f"any of {', '.join(suites)}; all by default")
    chosen = parser.parse_args().suite or suites
    if unknown := set(chosen) - set(suites):
        parser.error(f"no such suite: {', '.join(unknown)}")
    warnings.simplefilter("ignore", planish.EdgeWarning)
    print(f"{os.cpu_count()} cores, {CPU} module\n")
    for suite in chosen:
        module = importlib.import_module(f"bench.cases.{suite}")
        print(f"### {suite}: {module.__doc__}\n")
        module.run()


if __name__ == "__main__":
    main()
