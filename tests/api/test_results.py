"""The options for groups and bounds, and for what is worked out after the fit."""

import json
import shlex
import time

import numpy as np
import pytest
import statsmodels.formula.api as smf

import likeline
from likeline.cli.main import main
from likeline.text.numbers import interval_text
from tests.api.test_prepare import FRAME

LINE = "t,v\n1,2.1\n2,3.9\n3,6.2\n4,7.8\n5,10.1\n"


@pytest.fixture
def run(tmp_path, capsys):
    def run(options, text=None):
        (path := tmp_path / "table.csv").write_text(text or FRAME.to_csv(index=False), "utf-8")
        status = main(["fit", str(path), *shlex.split(options)])
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in options else out

    return run


def test_groups_are_named_compared_and_predicted(run):
    found = run("--x t --y v --group kind --share slope --predict 20 --json")
    expected, one, apart = (
        smf.ols(f"v ~ {terms}", FRAME).fit() for terms in ("0 + kind + t", "t", "kind * t")
    )
    names = ["intercept[ash]", "intercept[none]", "intercept[oak]", "slope"]
    assert {one["name"]: one["estimate"] for one in found["parameters"]} == pytest.approx(
        dict(zip(names, expected.params, strict=True))
    )
    assert found["comparisons"]["one_curve"]["p_value"] == pytest.approx(expected.compare_f_test(one)[1])
    assert found["comparisons"]["separate_curves"]["p_value"] == pytest.approx(
        apart.compare_f_test(expected)[1]
    )
    assert found["prediction"]["oak"]["fit"] == pytest.approx(expected.params @ [0, 0, 1, 20])


def test_a_group_with_no_fitted_row_has_no_curve_and_a_row_with_no_group_is_left_out(run):
    found = run(
        "--group g --where g!=b --json", "x,y,g\n1,1,a\n2,2,a\n3,4,a\n1,5,b\n1,2,c\n2,5,c\n3,6,c\n4,4,\n"
    )
    assert (found["groups"], found["n"]) == (["a", "c"], 6)
    assert found["parameters"][3]["estimate"] == pytest.approx(2)


def test_too_many_groups_are_refused_quickly(run):
    text, began = (
        "x,y,g\n" + "".join(f"{n % 7},{n % 5},id{n // 3}\n" for n in range(30_000)),
        time.process_time(),
    )
    assert "has 10,000 different values, and there can be at most 100 groups" in run(
        "--group g --model decay", text
    )
    assert time.process_time() - began < 5


def test_a_parameter_at_its_bound_keeps_its_place_with_no_error(run):
    found = run("--bound intercept=1: --json", LINE)
    assert [(one["name"], one["std_error"] is None) for one in found["parameters"]] == [
        ("intercept", True),
        ("slope", False),
    ]
    assert found["routes"]["least_squares"] == pytest.approx([1, 95.2 / 55])
    assert found["correlation"] == [[None, None], [None, pytest.approx(1)]]
    assert (found["bounds"], found["k"]) == ({"intercept": [1, None]}, 3)
    assert "1 (at its bound)" in run("--bound intercept=1:", LINE)


def test_a_formula_may_name_the_x_column(run):
    for formula, heading in (("a*t^b", "t"), ("a*t^b", "t (s)"), ("a*{lap time}^b", "lap time")):
        assert run(f"--model '{formula}' --json", LINE.replace("t", heading, 1))["model"] == "a*x^b"
    assert [one["name"] for one in run("--model 't*x' --json", LINE)["parameters"]] == ["t"]
    assert "has no x" in run("--model 'a*t' --x-transform log", LINE)


@pytest.mark.parametrize(
    ("transform", "model"), [("log10", "logarithm"), ("reciprocal", "a + b/x"), ("square", "a + b*x^2")]
)
def test_x_from_y_is_in_the_columns_own_units(run, transform, model):
    one, other = (
        run(f"--invert 6.5 --json {how}", LINE)["inverse"]
        for how in (f"--x-transform {transform}", f"--model '{model}'")
    )
    assert (one["x"], one["std_error"]) == pytest.approx((other["x"], other["std_error"]))
    assert one["interval"][0] == pytest.approx(other["interval"][0])


def test_a_reading_goes_through_the_transform_of_y(run):
    assert run("--y-transform log --invert 6 --json", LINE)["inverse"]["x"] == pytest.approx(
        run("--column 'z=ln(v)' --x t --y z --invert " + f"{np.log(6)} --json", LINE)["inverse"]["x"]
    )
    found = run("--y-transform log --invert -1 --json", LINE)
    assert found["inverse"]["x"] is None and "never reaches" in found["notes"][-1]


def test_rows_with_no_x_are_unknowns_when_asked(run):
    text = LINE + ",5\nsoil,7\nsoil,7.2\n"
    assert "unknowns" not in run("--json", text)
    blank, soil = run("--unknowns --json", text)["unknowns"]
    assert (blank["name"], soil["name"], soil["y"]) == ("Row 7", "soil", [7, 7.2])
    assert soil["interval"] == run("--invert 7,7.2 --json", LINE)["inverse"]["interval"]
    assert "Detection limit (3.3·s/slope)" in run("--unknowns", text)


def test_a_named_curve_offers_its_quantities_unless_the_name_is_taken(run):
    falling = "t,v\n0,8.1\n1,3.9\n2,2.05\n3,1\n4,0.5\n"
    found = run("--model exponential --json", falling)["derived"]
    assert list(found) == ["half_life"] and found["half_life"]["estimate"] == pytest.approx(1, abs=0.05)
    assert (
        run("--model exponential --derive half_life=3 --json", falling)["derived"]["half_life"]["estimate"]
        == 3
    )
    doses = "dose,dead\n1,0\n2,0\n4,1\n8,0\n16,1\n32,1\n"
    found = run("--noise bernoulli --x-transform log10 --json", doses)
    assert found["derived"]["LD50"]["estimate"] == pytest.approx(32**0.5)


def test_the_python_function_takes_the_same_options():
    found = likeline.fit(
        "t",
        "v",
        data=FRAME,
        group="kind",
        share=["slope"],
        bound={"slope": (1, None)},
        derive={"gap": "intercept[oak] - intercept[ash]"},
    )
    means = FRAME.groupby("kind").v.mean()
    assert found.derived["gap"].estimate == pytest.approx(means["oak"] - means["ash"])
    assert (found.parameters["slope"].estimate, found.parameters["slope"].std_error) == (1, None)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--bound slope", "NAME=LOW:HIGH"),
        ("--bound slope=1", "NAME=LOW:HIGH"),
        ("--bound slope=a:b", "needs a number, not “a”"),
        ("--bound slope=nan:", "needs a number"),
        ("--bound slope=0: --bound slope=:1", "twice"),
        ("--bound slope=3:1", "must be below its upper bound"),
        ("--share slope", "needs groups"),
        ("--group v --x t --y v", "cannot both split"),
        ("--group kind --prior ridge:1", "A prior cannot go with groups"),
        ("--derive g=1/slop", "Did you mean slope?"),
        ("--invert 1,x", "needs a number"),
        ("--invert inf", "finite"),
        ("--invert 50 --x t --x dose --y v", "needs one x column"),
        ("--model peaks:9", "from 1 to 6"),
    ],
)
def test_mistakes_name_their_cause(run, options, cause):
    assert cause in run(options)


def test_a_quantity_of_one_parameter_takes_its_profile_interval(run):
    text = "t,v\n0,8.4\n1,4.1\n2,3.2\n3,1.4\n4,1.6\n5,0.7\n"
    found = run("--model decay --derive k=1/tau --derive top=A+c --derive 'gap=(tau-1.5)^2' --json", text)[
        "derived"
    ]
    rewritten = run("--model 'A*exp(-k*x) + c' --json", text)["parameters"][1]
    assert found["k"]["profile_interval"] == pytest.approx(rewritten["profile_interval"], rel=1e-5)
    assert ["profile_interval" in one for one in found.values()] == [True, True, False, False]
    assert interval_text(found["k"]["profile_interval"]) in run("--model decay --derive k=1/tau", text)


def test_an_unbounded_profile_stays_so_in_what_is_derived_from_it(run):
    found = run("--model decay --json", "t,v\n0,9\n1,7.6\n2,7.1\n3,5.7\n4,5.4\n5,4.3\n")
    (low, high), half_life = found["parameters"][1]["profile_interval"], found["derived"]["half_life"]
    assert high is None
    assert half_life["profile_interval"] == [pytest.approx(low * np.log(2)), None]


def test_the_python_function_gives_x_from_y(run):
    found = likeline.fit([1, 2, 3, 4, 5], [2.1, 3.9, 6.2, 7.8, 10.1], invert=[7, 7.2]).unknowns["7, 7.2"]
    expected = run("--invert 7,7.2 --json", LINE)["inverse"]
    assert (found.estimate, [*found.interval]) == (expected["x"], expected["interval"])
