"""The command in a shell, with its streams closed, full or redirected."""

import os
import shlex
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs sh and /dev")

DATA = "x,y\n" + "".join(f"{i},{100 + i % 3}\n" for i in range(20))
BACKTEST = "--window 10 --test 3 --methods knn-uniform"


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "a.csv").write_text(DATA)

    def call(line, code=0, **variables):
        result = subprocess.run(
            line.replace("planish", f"{shlex.quote(sys.executable)} -m planish"),
            shell=True,
            cwd=tmp_path,
            capture_output=True,
            env={**os.environ, "HOME": str(tmp_path), **variables},
        )
        assert result.returncode == code, result.stderr
        assert b"Traceback" not in result.stderr
        assert b"Exception" not in result.stderr
        assert (tmp_path / "a.csv").read_text() == DATA
        return result

    return call


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("planish smooth '~/a.csv' -o a.csv", "would overwrite"),
        ("planish smooth a.csv --output='~/a.csv'", "would overwrite"),
        ("planish smooth a.csv >> a.csv", "standard output is a.csv"),
        ("planish smooth a.csv >&-", "standard output is closed"),
        (f"planish compare a.csv {BACKTEST} >&-", "standard output is closed"),
        ("planish smooth - <&-", "standard input: is closed"),
        ("planish smooth a.csv > /dev/full", "No space left"),
        ("planish smooth a.csv --plot -", "give -o a file"),
    ],
)
def test_refusals(shell, line, message):
    assert message in shell(line, code=1).stderr.decode()


@pytest.mark.parametrize("ending", ["/dev/stdout >> log", "/dev/fd/3 3>> log"])
def test_a_log_is_appended_to(shell, ending):
    written = shell(f"echo earlier > log; planish smooth a.csv -o {ending}; cat log").stdout
    assert written.startswith(b"earlier\nx,y,fitted\n")


@pytest.mark.parametrize("ending", ["2>&-", "2> /dev/full", "-o b.csv >&- && cat b.csv"])
def test_only_csv_comes_out(shell, ending):
    lines = shell(f"planish smooth a.csv {ending}").stdout.splitlines()
    assert (lines[0], len(lines)) == (b"x,y,fitted", 21)


def test_a_plot_on_standard_output(shell, tmp_path):
    assert shell("planish smooth a.csv -o b.csv --plot -").stdout.startswith(b"\x89PNG")
    assert not (tmp_path / "-").exists()


def test_names_that_the_terminal_cannot_show(shell):
    line = f"head -n 5 a.csv > 浦发.csv; planish compare a.csv 浦发.csv {BACKTEST}"
    assert rb"\u6d66\u53d1" in shell(line, PYTHONIOENCODING="cp1252").stdout
