"""Sets planish up in .venv and runs it, its tests, its linters or its benchmarks.

python dev.py run ARGUMENTS   the planish command
python dev.py test            the Python tests, on each instruction set, and the C++ tests
python dev.py lint            ruff, mypy, clang-format and clang-tidy
python dev.py bench [SUITE]   the benchmarks; their R peers need Rscript
"""

import os
import subprocess
import sys
import sysconfig
import tomllib
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PLACES = sysconfig.get_paths("venv", vars={"base": str(VENV), "platbase": str(VENV)})
BIN, SITE = Path(PLACES["scripts"]), Path(PLACES["purelib"])
BUILD = ROOT / "build"
GROUPS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["dependency-groups"]


def call(tool: str, *arguments: str | Path, cwd: Path = ROOT, **variables: str) -> None:
    """Run a tool of the environment, or any program by its full path."""
    path = os.pathsep.join([str(BIN), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, **variables}
    subprocess.run([BIN / tool, *arguments], cwd=cwd, env=environment, check=True)


def pip_install(*arguments: str | Path) -> None:
    """Install into the environment."""
    call("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments)


def install(extras: str, *groups: str) -> None:
    """Build and install the project as it is now. A second build compiles only what changed."""
    if not SITE.exists():
        print("Setting up .venv and compiling; this takes a few minutes once.", file=sys.stderr)
        venv.create(VENV, with_pip=True)
    pip_install(*(package for group in ("cpp", *groups) for package in GROUPS[group]))
    pip_install(
        "--no-build-isolation", f"--config-settings=build-dir={BUILD / 'python'}", f".[{extras}]"
    )


def cmake(source: Path, folder: Path, *options: str) -> None:
    """Configure and build a CMake project against the environment's Eigen."""
    call("cmake", "-S", source, "-B", folder, "-GNinja", "--log-level=WARNING", *options,
         CMAKE_PREFIX_PATH=str(SITE))  # fmt: skip
    call("cmake", "--build", folder, "--parallel", str(os.cpu_count()), "--", "--quiet")


def test_cpp(name: str, *options: str) -> None:
    """Build the library without Python, and run its tests."""
    cmake(ROOT, BUILD / name, "-DPLANISH_TESTS=ON", *options)
    call("ctest", "--test-dir", BUILD / name, "--output-on-failure")


def run(*arguments: str) -> None:
    """Run the planish command."""
    install("plot,excel")
    call("planish", *arguments, cwd=Path.cwd())


def test(*arguments: str) -> None:
    """Run all tests."""
    install("plot,excel,dask", "test")
    test_cpp("cpp")
    call("pytest", "-q", *arguments)
    call("pytest", "-q", *arguments, PLANISH_CPU="baseline")


def lint() -> None:
    """Run the linters and the type checker."""
    install("plot,excel,dask", "lint")
    call("ruff", "check")
    call("ruff", "format", "--check")
    call("mypy")
    folders = ("cpp", "python/bindings", "tests/cpp")
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.[ch]pp")]
    call("clang-format", "--dry-run", "--Werror", *sources)
    flags = ["-std=c++20", "-Icpp/include", "-Icpp/src", "-DPLANISH_MODULE=core"]
    for headers in (SITE / "cmeel.prefix/include/eigen3", SITE / "pybind11/include"):
        flags.append(f"-isystem{headers}")
    flags.append(f"-isystem{sysconfig.get_path('include')}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        units = [path for path in sources if path.suffix == ".cpp"]
        list(pool.map(lambda path: call("clang-tidy", "--quiet", path, "--", *flags), units))


def bench(*arguments: str) -> None:
    """Run the benchmarks."""
    install("plot", "bench")
    call("python", "-m", "bench", *arguments)


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (run, test, lint, bench)}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    try:
        tasks[sys.argv[1]](*sys.argv[2:])
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
