import json
import os
import subprocess
import sys

import numpy as np
import pytest

from likeline import __version__
from likeline.cli import fit
from likeline.cli.main import main
from likeline.document import edits
from likeline.storage import disk
from tests.reports.cases import five_points

FIVE = "x,y\n1,2\n2,4\n3,5\n4,4\n5,5\n"
WIDE = "name,Côte,err,Y,y ,1\na,1,0.5,2,9,7\nb,2,0.5,4,8,5\nc,3,0.5,5,6,6\nd,4,0.5,4,5,2\ne,5,0.5,5,1,1\n"
DATES = "day,y\n01/02/2024,1\n02/02/2024,3\n03/02/2024,2\n04/02/2024,5\n"


@pytest.fixture
def run(tmp_path, capsys):
    def run(*arguments, table=FIVE, path=None):
        if path is None:
            path = tmp_path / "table.csv"
            path.write_text(table, encoding="utf-8")
        return main(["fit", str(path), *arguments]), *capsys.readouterr()

    return run


@pytest.fixture
def report(run):
    def report(*arguments, **source):
        status, out, err = run(*arguments, "--json", **source)
        assert (status, err) == (0, "")
        return json.loads(out)

    return report


def estimates(report):
    return [parameter["estimate"] for parameter in report["parameters"]]


def test_worked_example(report, run):
    found = report("--points")
    assert estimates(found) == pytest.approx([2.2, 0.6])
    assert (found["log_likelihood"], found["aic"]) == pytest.approx((-5.2598, 16.5195), abs=1e-4)
    assert found["points"]["row"] == [2, 3, 4, 5, 6]
    assert "y = 2.200 + 0.6000x" in run()[1]


@pytest.mark.parametrize(
    ("arguments", "x", "y"),
    [
        (["--x", " co\u0302te", "--y", "Y"], "Côte", "Y"),
        (["--x", "2", "--y", "y"], "Côte", "y"),
        (["--x", "1", "--y", "4"], "1", "Y"),
        (["--errors", "ERR"], "Côte", "Y"),
        (["--y", "Côte", "--weights", "3"], "Y", "Côte"),
    ],
)
def test_columns_by_name_position_and_default(report, arguments, x, y):
    found = report(*arguments, table=WIDE)
    assert (found["x"], found["y"]) == ([x], y)


@pytest.mark.parametrize(("x", "y"), [("time", "rain"), ("wind", "rain"), ("rain", "time")])
def test_choosing_x_keeps_the_usual_y(report, x, y):
    assert report("--x", x, table="time,rain,wind\n0.5,2,7\n1,4,3\n2,3,4\n")["y"] == y


def test_values_may_start_with_a_minus(report):
    found = report("--model", "-a*x", "--predict", "-3e0")
    assert estimates(found) == pytest.approx([-1.2])
    assert found["prediction"]["fit"] == pytest.approx(-3.6)


def test_hold(report):
    found = report("--hold", "intercept=1")
    assert (found["held"], estimates(found)) == ({"intercept": 1}, pytest.approx([51 / 55]))


def test_prediction_takes_x_as_the_file_has_it(report):
    found = report("--x-transform", "log", "--predict", "7")
    assert found["prediction"]["fit"] == pytest.approx(np.dot(estimates(found), [1, np.log(7)]))
    dated = report("--dates", "day-first", "--predict", "2024-02-02T12:00", table=DATES)
    assert dated["prediction"]["fit"] == pytest.approx(2.75)


def test_options_override_a_document(report, run, tmp_path):
    path = tmp_path / "work.likeline"
    disk.save(edits.exclude_rows(five_points(curve="origin", prior=None, sigma=2.0), np.array([4])), path)
    found = report(path=path)
    assert (found["model"], found["n"], found["n_dropped"], found["scale"]) == ("origin", 4, 1, 2)
    assert estimates(report("--model", "line", path=path)) == pytest.approx([2, 0.7])
    assert run("--decimal", ",", path=path)[0] == 2
    path.write_bytes(path.read_bytes()[:200])
    assert "damaged" in run(path=path)[2]


@pytest.mark.parametrize(
    ("arguments", "table", "status", "cause"),
    [
        ("--y height", FIVE, 1, "no column “height”"),
        ("--y 3", FIVE, 1, "no column “3”"),
        ("--y AB", "x,Ab,aB\n1,2,3\n2,3,5\n", 1, "could be any"),
        ("--x name", WIDE, 1, "holds text"),
        ("", "x\n1\n2\n", 1, "none for y"),
        ("", DATES, 1, "--dates day-first"),
        ("--model a*x+", FIVE, 1, "model"),
        ("--model poly:7", FIVE, 1, "8 points"),
        ("--hold a=1", FIVE, 1, "no parameter called a"),
        ("--y-transform log", "x,y\n1,-1\n2,-3\n3,-2\n", 1, "domain of log"),
        ("--x-transform log --predict 0", FIVE, 1, "domain of log"),
        ("--noise poisson --sigma 1", FIVE, 1, "takes no"),
        ("--errors 1 --weights 1", FIVE, 2, "cannot go together"),
        ("--rescale-errors", FIVE, 2, "needs error bars"),
        ("--weights err --rescale-errors", WIDE, 2, "needs error bars"),
        ("--errors 1 --rescale-errors --sigma 1", FIVE, 2, "--sigma"),
        ("--start slope=1", FIVE, 2, "--start is for formulas"),
        ("--model a*x+b --start a=1 --hold a=2", FIVE, 2, "a is held"),
        ("--hold a", FIVE, 2, "NAME=NUMBER"),
        ("--prior ridge:1 --profile", FIVE, 2, "--profile"),
        ("--predict 1,2", FIVE, 2, "1, not 2"),
        ("--predict nan", FIVE, 2, "finite"),
        ("--sigma -1", FIVE, 2, "positive"),
        ("--noise cauchy", FIVE, 2, "cauchy"),
        ("--y 1 --y 2", FIVE, 2, "only once"),
        ("--model --json", FIVE, 2, "expected one argument"),
        ("--figure out.gif", FIVE, 2, ".png"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusal_is_one_line_that_names_the_cause(run, arguments, table, status, cause):
    found, out, err = run(*arguments.split(), table=table)
    assert (found, out, err.count("\n")) == (status, "", 1)
    assert cause in err


@pytest.mark.parametrize("option", ["--errors", "--weights"])
def test_a_new_spread_drops_a_documents_sigma(report, tmp_path, option):
    disk.save(five_points(sigma=7.0), path := tmp_path / "work.likeline")
    assert report(option, "1", path=path)["scale"] == report("--x", "x", "--y", "y", option, "1")["scale"]


def test_a_figure_never_replaces_the_table(run, tmp_path):
    (path := tmp_path / "table.svg").write_text(FIVE)
    status, _, err = run("--figure", str(tmp_path / ".." / tmp_path.name / "table.svg"), path=path)
    assert (status, "overwrite" in err, path.read_text()) == (2, True, FIVE)


def test_an_exact_fit_claims_no_standard_errors(run):
    assert "has no standard errors" in run(table="x,y\n1,2\n2,4\n3,6\n")[1]
    assert "errors use the given σ" in run("--sigma", "1", table="x,y\n1,2\n2,4\n3,6\n")[1]


def test_a_held_value_is_printed_in_full(report):
    assert report("--hold", "intercept=-1234567.125")["equation"].startswith("y = −1234567.125 + ")


def test_an_unexpected_fault_is_one_line(run, monkeypatch):
    monkeypatch.setattr(fit.build, "fitted", lambda *_, **__: {}["a\nb"])
    status, _, err = run()
    assert (status, err.count("\n"), "KeyError" in err) == (1, 1, True)


def command(*arguments, **settings):
    """Its standard error lists every module that it imported."""
    call = [sys.executable, "-X", "importtime", "-m", "likeline", *map(str, arguments)]
    return subprocess.run(call, capture_output=True, encoding="utf-8", env=os.environ | settings, check=True)


@pytest.mark.parametrize(("arguments", "says"), [("--version", __version__), ("--help", "likeline fit")])
def test_help_and_version_need_no_numpy(arguments, says):
    done = command(*arguments.split())
    assert says in done.stdout
    assert "numpy" not in done.stderr


def test_the_help_of_fit_lists_the_noises_and_loads_no_heavy_library():
    done = command("fit", "--help")
    assert "gaussian (default), laplace, student-t[:DF], huber[:K], quantile[:TAU]" in " ".join(
        done.stdout.split()
    )
    assert not [name for name in ("scipy", "pandas", "PySide6") if name in done.stderr]


def test_fit_prints_utf8_in_any_locale_and_loads_no_qt(tmp_path):
    (tmp_path / "a.csv").write_text(FIVE)
    done = command("fit", tmp_path / "a.csv", LC_ALL="C", PYTHONIOENCODING="ascii")
    assert "Log-likelihood (ℓ)" in done.stdout
    assert "numpy" in done.stderr
    assert "PySide6" not in done.stderr


def test_figure(tmp_path):
    (tmp_path / "a.csv").write_text(FIVE)
    command("fit", tmp_path / "a.csv", "--figure", tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe in another way")
def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-m", "likeline", "fit", "--help"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert done.stderr == b""
