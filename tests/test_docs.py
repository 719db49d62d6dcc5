"""The examples in docstrings and docs run, and the docs' claims about the tree hold."""

import doctest
import importlib
import inspect
import pkgutil
import re
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

import planish
from planish.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MODULES = [
    m.name for m in pkgutil.walk_packages(planish.__path__, "planish.") if "_core_" not in m.name
]
DOCUMENTED = [
    name
    for name in ["planish", *MODULES]
    if any(test.examples for test in doctest.DocTestFinder().find(importlib.import_module(name)))
]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.mark.filterwarnings("ignore:More than 20 figures")
@pytest.mark.parametrize("name", DOCUMENTED)
def test_docstring_examples(name):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.testmod(importlib.import_module(name), optionflags=flags).failed == 0


def is_ours(attribute):
    function = getattr(attribute, "fget", attribute)
    return inspect.isfunction(function) and function.__module__.startswith("planish")


def test_every_public_name_has_an_example():
    modules = (
        planish,
        planish.datasets,
        planish.metrics,
        planish.model_selection,
        planish.plot,
        planish.terms,
    )
    members = [getattr(module, name) for module in modules for name in module.__all__]
    members = [member for member in members if callable(member)]
    members += [
        attribute
        for kind in members
        for base in getattr(kind, "__mro__", ())
        for name, attribute in vars(base).items()
        if not name.startswith("_") and is_ours(attribute)
    ]
    assert planish.Loess.fitted_ in members
    assert [m for m in members if ">>>" not in inspect.getdoc(m)] == []


@pages_with("python")
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["planish"] is planish


@pages_with("sh")
def test_commands(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "".join(blocks(page, "sh")).replace("python3 dev.py run", "planish")
    # The study's prices are not part of the project.
    text = text.replace("prices/*.csv", "--example wti")
    commands = [shlex.split(line)[1:] for line in text.splitlines() if line.startswith("planish ")]
    assert {main(command) for command in commands} == {0}


@pages_with("cpp")
def test_cpp_examples_compile(page):
    eigen = Path(planish.__file__).parents[1] / "cmeel.prefix/include/eigen3"
    if not (eigen.exists() and shutil.which("c++")):
        pytest.skip("needs a compiler and Eigen")
    command = [
        "c++",
        "-std=c++20",
        "-fsyntax-only",
        f"-I{ROOT / 'cpp/include'}",
        f"-I{eigen}",
        "-xc++",
        "-",
    ]
    assert subprocess.run(command, input="".join(blocks(page, "cpp")), text=True).returncode == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_version_is_that_of_the_project():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert planish.__version__ == project["version"]


def test_includes_point_one_way():
    order = re.findall(
        r"^cpp/src/(\w+)/", (ROOT / "docs/architecture.md").read_text("utf-8"), re.MULTILINE
    )
    for path in (ROOT / "cpp/src").rglob("*.?pp"):
        allowed = {"planish", *order[order.index(path.relative_to(ROOT / "cpp/src").parts[0]) :]}
        assert set(re.findall(r'#include "(\w+)/', path.read_text("utf-8"))) <= allowed, path


def test_only_lanes_uses_the_internals_of_eigen():
    sources = [path for top in ("cpp", "python") for path in (ROOT / top).rglob("*.[ch]pp")]
    users = [p.name for p in sources if re.search("Eigen::internal|packet::", p.read_text("utf-8"))]
    assert users == ["lanes.hpp"]


def test_plots_use_only_public_members():
    for path in (ROOT / "python/planish/plot").glob("*.py"):
        source = path.read_text("utf-8")
        assert not re.search(r"planish\.(estimators|forecast)\b", source), path
        assert not re.findall(r"(?<!plot)(?<!planish)\._[a-z]\w*", source), path
