import csv
import json

import numpy as np
import pytest

import likeline
from likeline.cli import fit as command
from likeline.cli.main import main
from likeline.document import edits
from likeline.storage import disk

FIVE = "x,y\n1,2\n2,4\n3,5\n4,4\n5,5\n"
FILES = {"a.csv": FIVE, "=bad.csv": "x,y\n1,2\n", "b.csv": "x,y\n1,1\n2,3\n3,2\n4,5\n"}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return lambda *arguments: (main(["fit", *arguments]), *capsys.readouterr())


def test_json_is_one_line_a_file_and_a_bad_file_stops_nothing(run):
    status, out, err = run("./a.csv", "=bad.csv", "--json", "gone.csv", "b.csv", "--points")
    first, bad, gone, last = map(json.loads, out.splitlines())
    assert status == 1 and err.count("\n") == 2
    assert first == json.loads(run("./a.csv", "--json", "--points")[1]) and first["file"] == "./a.csv"
    assert list(bad) == ["file", "error"] and "does not exist" in gone["error"]
    assert last["parameters"][1]["estimate"] == pytest.approx(1.1)


def test_csv_is_one_row_a_file(run):
    status, out, _ = run(*FILES, "--csv", "--derive", "twice=2*slope", "--profile", "--predict", "2")
    first, bad, last = csv.DictReader(out.splitlines())
    expected = likeline.fit("a.csv").parameters["slope"]
    assert status == 1 and (bad["file"], bad["slope"]) == ("'=bad.csv", "") and "point" in bad["error"]
    assert (float(first["slope"]), float(first["slope_std_error"])) == (expected.estimate, expected.std_error)
    assert (float(first["slope_lower"]), float(first["slope_upper"])) == pytest.approx(expected.interval)
    assert [float(last[key]) for key in ("twice", "n", "prediction")] == pytest.approx([2.2, 4, 2.2])
    assert run("a.csv", "b.csv", "--csv")[::2] == (0, "")


def test_text_reports_follow_each_other(run):
    status, out, _ = run("a.csv", "b.csv")
    assert status == 0 and out == "".join(f"== {name} ==\n{run(name)[1]}\n" for name in ("a.csv", "b.csv"))


def test_a_fault_of_our_own_in_one_file_stops_nothing(run, monkeypatch):
    fitted = command.build.fitted
    monkeypatch.setattr(command.build, "fitted", lambda d, **_: 1 / 0 if d.table.size == 5 else fitted(d))
    first, last = csv.DictReader(run("a.csv", "b.csv", "--csv")[1].splitlines())
    assert "ZeroDivisionError" in first["error"] and last["n"] == "4"


@pytest.mark.parametrize(
    "options", ["--csv --json", "--csv --points", "--figure a.png", "--noise none", "--like b.csv"]
)
def test_wrong_usage_is_said_once_and_before_any_file(run, options):
    status, out, err = run("a.csv", "b.csv", *options.split())
    assert (status, out, err.count("\n")) == (2, "", 1)


@pytest.fixture
def pendulum(run, tmp_path):
    """Fits the table with `--like`, from a document with a computed column, errors and an excluded row."""
    data = {"L (m)": [0.2, 0.4, 0.6, 0.8, 1.0], "t10": [9.0, 12.7, 15.5, 18.0, 20.1]}
    options = {"column": ["T2=(t10/10)^2"], "uncertainty": ["t10=0.1"], "derive": ["g=4*pi^2/slope"]}
    document = likeline.fit("L (m)", "T2", data=data, model="origin", **options).document
    disk.save(edits.exclude_rows(document, np.array([0])), tmp_path / "first.likeline")

    def like(header, *more, rows="0.3,11\n0.5,14.2\n0.9,19\n"):
        (tmp_path / "next.csv").write_text(f"{header}\n{rows}", encoding="utf-8")
        status, out, err = run("next.csv", "--like", "first.likeline", "--json", *more)
        return err if status else json.loads(out)

    like.direct = lambda: likeline.fit("L (m)", "T2", data="next.csv", model="origin", **options).to_dict()
    return like


def test_like_takes_the_columns_model_and_derived_quantities_but_not_the_rows(pendulum):
    found = pendulum("L (m),t10")
    assert found == pendulum.direct() and found["n"] == 3
    assert found["derived"]["g"]["estimate"] == pytest.approx(9.81, abs=0.05)
    assert pendulum("T10,l (m)", rows="11,0.3\n14.2,0.5\n19,0.9\n")["parameters"] == found["parameters"]
    renamed = pendulum("length,time")
    assert renamed["parameters"] == found["parameters"] and "“time” is taken for “t10”" in str(
        renamed["notes"]
    )
    assert pendulum("L (m),t10", "--noise", "huber")["noise"].startswith("huber")


def test_like_refuses_a_file_that_is_not_alike(pendulum):
    assert "other units" in pendulum("L (cm),t10")
    assert "no column “t10”" in pendulum("L (m),a,b", rows="1,2,3\n2,3,5\n3,5,6\n")
    assert "holds dates, not numbers" in pendulum(
        "L (m),t10", rows="2024-01-01,1\n2024-01-02,2\n2024-01-05,4\n"
    )


def test_the_figures_words(run, tmp_path):
    assert (
        run("a.csv", "--figure", "a.svg", "--title", "Growth", "--x-label", "Week", "--y-label", "Mass")[0]
        == 0
    )
    drawn = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert all(word in drawn for word in ("Growth", "Week", "Mass"))
