"""Sets planish up in .venv and runs it, its tests, its linters or its benchmarks.

python dev.py run ARGUMENTS      the planish command
python dev.py test               the C++ tests and example, and the Python tests
python dev.py lint               ruff, mypy, stubtest, clang-format and clang-tidy
python dev.py sanitize [thread]  the C++ tests under the address and undefined-behaviour sanitizers
python dev.py wheel [PYTHON...]  an sdist, a manylinux wheel from it, and its tests in a clean place
python dev.py bench [SUITE...]   the benchmarks; their R peers need Rscript
"""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PLACES = sysconfig.get_paths("venv", vars={"base": str(VENV), "platbase": str(VENV)})
BIN, SITE = Path(PLACES["scripts"]), Path(PLACES["purelib"])
BUILD, DIST = ROOT / "build", ROOT / "dist"
MAIN_BUILD = BUILD / "python"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
GROUPS = PROJECT["dependency-groups"]


def call(tool: str, *arguments: str | Path, cwd: Path = ROOT, **variables: str) -> None:
    """Run a tool of the environment, or any program by its full path."""
    path = os.pathsep.join([str(BIN), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, **variables}
    # Without cached bytecode, each process that a test starts would compile its imports again.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    subprocess.run([BIN / tool, *arguments], cwd=cwd, env=environment, check=True)


def pip_install(*arguments: str | Path) -> None:
    """Install into the environment."""
    # Few of the dependencies' modules are ever imported, and those are compiled then.
    options = ("--quiet", "--disable-pip-version-check", "--no-compile")
    call("python", "-m", "pip", "install", *options, *arguments)


def prepare(*groups: str) -> None:
    """Make the environment, with the build tools and these dependency groups."""
    if not SITE.exists():
        print("Setting up .venv and compiling; this takes a few minutes once.", file=sys.stderr)
        venv.create(VENV, with_pip=True)
    pip_install(*(package for group in ("cpp", *groups) for package in GROUPS[group]))


def install(extras: str, *groups: str, everything: bool = False) -> None:
    """Build and install the project as it is now. A second build compiles only what changed.

    That is the module for this processor alone, or else `everything`: each module, and the C++
    library with its tests.
    """
    prepare(*groups)
    definitions = {
        "PLANISH_CPUS": "all" if everything else "native",
        "PLANISH_LIBRARY": everything,
        "PLANISH_TESTS": everything,
    }
    settings = [f"cmake.define.{name}={value}" for name, value in definitions.items()]
    settings.append(f"build-dir={MAIN_BUILD}")
    pip_install(
        "--no-build-isolation", *(f"--config-settings={one}" for one in settings), f".[{extras}]"
    )


def cmake(source: Path, name: str, *options: str) -> None:
    """Configure and build a CMake project against the environment's Eigen."""
    prefixes = os.pathsep.join([str(SITE), str(BUILD / "installed")])
    configure = ("-S", source, "-B", BUILD / name, "-GNinja", "--log-level=WARNING", *options)
    call("cmake", *configure, CMAKE_PREFIX_PATH=prefixes)
    call("cmake", "--build", BUILD / name, "--parallel", str(os.cpu_count()), "--", "--quiet")


def cmake_and_test(source: Path, name: str, *options: str) -> None:
    """Build a CMake project, and run its tests."""
    cmake(source, name, *options)
    call("ctest", "--test-dir", BUILD / name, "--output-on-failure")


def test_cpp() -> None:
    """Test the library without Python, install it, and use it from a project with other flags."""
    call("ctest", "--test-dir", MAIN_BUILD, "--output-on-failure")
    call("cmake", "--install", MAIN_BUILD, "--component=library", "--prefix", BUILD / "installed")
    flags = "-march=native" if platform.machine() == "x86_64" else ""
    cmake_and_test(ROOT / "cpp/examples", "examples", f"-DCMAKE_CXX_FLAGS={flags}")


def run(*arguments: str) -> None:
    """Run the planish command."""
    install("plot,excel")
    call("planish", *arguments, cwd=Path.cwd())


def test(*arguments: str) -> None:
    """Run all tests."""
    install("plot,excel,dask", "test", everything=True)
    test_cpp()
    call("pytest", "-q", *arguments)
    call("pytest", "-q", "-m", "each_module", *arguments, PLANISH_CPU="baseline")


def lint() -> None:
    """Run the linters and the type checker."""
    prepare("lint")
    extras = PROJECT["project"]["optional-dependencies"].values()
    pip_install(*PROJECT["project"]["dependencies"], *(one for extra in extras for one in extra))
    call("ruff", "check")
    call("ruff", "format", "--check")
    with ThreadPoolExecutor(1) as pool:
        # mypy takes over a minute on one core, and needs no build.
        types = pool.submit(call, "mypy")
        install("plot,excel,dask", everything=True)
    types.result()
    stubs = ("--mypy-config-file=python/stubtest.ini", "--allowlist=python/stubtest_allowlist.txt")
    call("stubtest", *stubs, "planish._core_baseline", "planish._cpu")
    folders = ("cpp", "python/bindings", "tests/cpp", "bench/cpp")
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.[ch]pp")]
    call("clang-format", "--dry-run", "--Werror", *sources)
    flags = ["-std=c++20", "-Icpp/include", "-Icpp/src", "-DPLANISH_MODULE=core"]
    for headers in (SITE / "cmeel.prefix/include/eigen3", SITE / "pybind11/include"):
        flags.append(f"-isystem{headers}")
    flags.append(f"-isystem{sysconfig.get_path('include')}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        # As the build groups them, since each unit would spend most of its time on Eigen.
        targets = ("planish_objects", "_core_baseline", "planish_tests")
        units = [path for name in targets for path in MAIN_BUILD.rglob(f"{name}.dir/Unity/*.cxx")]
        units += [*ROOT.glob("cpp/examples/*.cpp"), *ROOT.glob("bench/cpp/*.cpp")]
        units += ROOT.glob("python/bindings/cpu/*.cpp")
        checks = [pool.submit(call, "clang-tidy", "--quiet", path, "--", *flags) for path in units]
    for check in checks:  # Only now, so that one unit's findings do not hide another's.
        check.result()


def sanitize(kinds: str = "address,undefined") -> None:
    """Run the C++ tests under sanitizers, with the assertions of Eigen and the standard library."""
    prepare()
    flags = f"-O1 -g1 -fsanitize={kinds} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
    options = ("-DPLANISH_TESTS=ON", "-DCMAKE_BUILD_TYPE=None", f"-DCMAKE_CXX_FLAGS={flags}")
    cmake_and_test(ROOT, kinds.replace(",", "-"), *options)


def wheel(*pythons: str) -> None:
    """Build an sdist, and for each Python a Linux wheel from it, tested with no compiler."""
    prepare("wheel")
    DIST.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        call("python", "-m", "build", "--sdist", "--outdir", name)
        sdist = shutil.copy(next(Path(name).glob("*.tar.gz")), DIST)
    for python in pythons or [sys.executable]:
        with tempfile.TemporaryDirectory() as name:
            place = Path(name)
            subprocess.run([python, "-m", "venv", place], check=True)
            pip = (str(place / "bin/python"), "-m", "pip", "--quiet", "--disable-pip-version-check")
            call(*pip, "wheel", "--no-deps", "--wheel-dir", place, sdist)
            call("auditwheel", "repair", "--wheel-dir", place / "repaired", *place.glob("*.whl"))
            repaired = shutil.copy(next(place.glob("repaired/*.whl")), DIST)
            bare = {"PATH": str(place / "bin")}
            call(
                *pip,
                "install",
                "--only-binary=:all:",
                f"{repaired}[plot,excel,dask]",
                *GROUPS["test"],
                **bare,
            )
            call(str(place / "bin/pytest"), "-q", ROOT / "tests", cwd=place, **bare)


def bench(*arguments: str) -> None:
    """Run the benchmarks."""
    install("plot", "bench")
    if not arguments or "interfaces" in arguments:
        cmake(ROOT / "bench/cpp", "bench")
    call("python", "-m", "bench", *arguments)


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (run, test, lint, sanitize, wheel, bench)}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    try:
        tasks[sys.argv[1]](*sys.argv[2:])
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
