"""The options that act before the fit, against statsmodels."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from likeline.cli.main import main

RNG = np.random.default_rng(5)
FRAME = pd.DataFrame(
    {
        "t": np.repeat(np.arange(0, 100, 10), 3),
        "kind": ["oak", "ash", "none"] * 10,
        "dose": RNG.choice([1, 2, 10], 30),
        "wet": RNG.choice(["yes", "no"], 30),
        "v": RNG.normal(50, 5, 30).round(2),
    }
)


@pytest.fixture
def run(tmp_path, capsys):
    def run(options, text=None):
        (path := tmp_path / "table.csv").write_text(text or FRAME.to_csv(index=False), "utf-8")
        status = main(["fit", str(path), *options.split()])
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in options else out

    return run


def agrees(result, oracle):
    found = np.array([[one["estimate"], one["std_error"]] for one in result["parameters"]])
    expected = np.column_stack([oracle.params, oracle.bse])
    return found[found[:, 0].argsort()] == pytest.approx(expected[expected[:, 0].argsort()], rel=1e-9)


@pytest.mark.parametrize(
    ("options", "query", "words"),
    [
        ("--range 70:", "t >= 70", "t ≥ 70"),
        ("--range :30", "t <= 30", "t ≤ 30"),
        ("--range -5:30", "t <= 30", "−5 ≤ t ≤ 30"),
        ("--where kind=OAK", "kind == 'oak'", "kind = oak"),
        ("--where kind=oak --where kind=none", "kind != 'ash'", "kind = oak or none"),
        ("--where kind!=oak --where dose<=2", "kind != 'oak' and dose <= 2", "kind ≠ oak and dose ≤ 2"),
        ("--where wet=yes --range 20:80", "wet == 'yes' and 20 <= t <= 80", "20 ≤ t ≤ 80 and wet = 1"),
        ("--column u=t/100*3 --where u<=0.3", "t <= 10", "u ≤ 0.3"),
    ],
)
def test_a_range_and_filters_choose_the_rows_and_are_reported(run, options, query, words):
    assert agrees(run(f"--y v {options} --json"), smf.ols("v ~ t", FRAME.query(query)).fit())
    assert words in run(f"--y v {options}")


def test_the_range_is_of_x_before_its_transform_and_has_its_unit(run):
    text = FRAME.rename(columns={"t": "t (s)"}).to_csv(index=False)
    result = run("--y v --range 70: --x-transform log --json", text)
    assert agrees(result, smf.ols("v ~ np.log(t)", FRAME.query("t >= 70")).fit())
    assert "t ≥ 70 s" in run("--y v --range 70:", text)


def test_a_range_of_dates_or_times(run):
    dated = "day,v\n" + "".join(f"2024-01-{day},{day % 3}\n" for day in range(10, 20))
    assert run("--range 2024-01-12:2024-01-17 --json", dated)["n"] == 6
    timed = "t,v\n" + "".join(f"{minute}:30.0,{minute % 3}\n" for minute in range(8))
    assert run("--range 1:30..4:30 --json", timed)["n"] == 4


@pytest.mark.parametrize(
    ("options", "formula", "names"),
    [
        ("--x t --x kind", "v ~ t + kind", ["t", "kind[none]", "kind[oak]"]),
        ("--x kind", "v ~ kind", ["kind[none]", "kind[oak]"]),
        ("--x t --categorical dose", "v ~ t + C(dose)", ["t", "dose[2]", "dose[10]"]),
        ("--x t --x kind --x-transform sqrt", "v ~ np.sqrt(t) + kind", ["√t", "kind[none]", "kind[oak]"]),
    ],
)
def test_categories_get_a_term_for_each_but_the_first(run, options, formula, names):
    result = run(f"--y v {options} --json")
    assert [one["name"] for one in result["parameters"]] == ["intercept", *names]
    assert agrees(result, smf.ols(formula, FRAME).fit())


def test_a_category_that_is_filtered_out_has_no_term(run):
    result = run("--y v --x kind --where kind!=ash --json")
    assert [one["name"] for one in result["parameters"]] == ["intercept", "kind[oak]"]
    assert agrees(result, smf.ols("v ~ kind", FRAME.query("kind != 'ash'")).fit())


def test_a_prediction_takes_a_category_by_name(run):
    expected = smf.ols("v ~ t + kind", FRAME).fit().predict(pd.DataFrame({"t": [35], "kind": ["oak"]}))[0]
    assert run("--y v --x t --x kind --predict 35,oak --json")["prediction"]["fit"] == pytest.approx(expected)


def test_an_uncertainty_weights_the_fit_of_a_computed_column(run):
    result = run("--column w=v^2 --uncertainty v=0.5 --y w --rescale-errors --json")
    assert agrees(result, smf.wls("I(v**2) ~ t", FRAME, weights=FRAME.v**-2.0).fit())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--column w=mass*2", "no column has that name"),
        ("--column w=kind*2", "“kind” holds text"),
        ("--uncertainty v=-1", "above zero"),
        ("--uncertainty v=v", "its own uncertainty"),
        ("--uncertainty v=kind", "holds text"),
        ("--uncertainty v", "COLUMN=SIZE"),
        ("--range 70", "LOW:HIGH"),
        ("--range 70:20", "past its end"),
        ("--range a:b", "needs a number"),
        ("--range 500:", "outside the fit range t ≥ 500"),
        ("--x kind --range 1:2", "no range"),
        ("--where kind=elm", "It holds “ash”, “none” and “oak”"),
        ("--where kind>ash", "equal or unequal"),
        ("--where kind", "COLUMN=VALUE"),
        ("--x kind --where kind=oak", "“oak” in every fitted row"),
        ("--x kind --predict elm", "No row has “elm”"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(run, options, words):
    assert words in run(f"--y v {options}")


def test_too_many_categories_are_refused(run):
    text = "id,v\n" + "".join(f"n{row // 2},{row % 7}\n" for row in range(400))
    assert "at most 100 categories" in run("--x id --y v", text)


WIDE = "s,rate cold (1/s),rate warm (1/s),dc,dw\n1,2,3,1,2\n2,4,,1,2\n3,5,8,2,1\n4,9,12,1,1\n5,10,13,3,2\n"
LONG = pd.DataFrame(
    {"s": [1, 2, 3, 4, 5, 1, 3, 4, 5], "rate": [2, 4, 5, 9, 10, 3, 8, 12, 13], "g": [*"cccccwwww"]}
)


def test_several_y_columns_are_groups_or_replicates(run):
    result = run("--series 2 --series 3 --json", WIDE)
    assert {one["name"] for one in result["parameters"]} >= {"slope[cold]", "slope[warm]"}
    assert (result["y"], agrees(result, smf.ols("rate ~ 0 + g + g:s", LONG).fit())) == ("rate", True)
    assert agrees(run("--series 2 --series 3 --pool --json", WIDE), smf.ols("rate ~ s", LONG).fit())


def test_each_stacked_column_keeps_its_own_uncertainty(run):
    options = "--series 2 --series 3 --pool --uncertainty 2=dc"
    weights = np.array([1, 1, 2, 1, 3, 2, 1, 1, 2.0]) ** -2
    result = run(f"{options} --uncertainty 3=dw --rescale-errors --json", WIDE)
    assert agrees(result, smf.wls("rate ~ s", LONG, weights=weights).fit())
    assert "has no uncertainty" in run(options, WIDE)


def test_stacked_runs_are_groups(run):
    runs = (LONG[LONG.g == g].to_csv(columns=["s", "rate"], header=False, index=False) for g in "cw")
    text = "s,rate\n" + "".join(f"Run {number}\n{rows}" for number, rows in enumerate(runs, 1))
    assert agrees(run("--all-blocks --json", text), smf.ols("rate ~ 0 + g + g:s", LONG).fit())


@pytest.mark.parametrize(("rule", "remedy"), [("sqrt", "Poisson noise"), ("5%", "a fixed uncertainty")])
@pytest.mark.parametrize("plotted", ["--y N", "--column r=N/10 --y r"])
def test_an_uncertainty_of_zero_names_its_row_and_the_remedy(run, rule, remedy, plotted):
    message = run(f"--uncertainty N={rule} {plotted}", "t,N\n1,9\n2,4\n3,0\n4,1\n")
    assert "N is 0 in row 4" in message and remedy in message


def test_the_numbers_of_tubes_are_not_the_default_x(run):
    result = run("--json", "Tube,c,A\n1,0,0.1\n2,5,1.2\n3,20,4.1\n")
    assert agrees(result, smf.ols("A ~ c", pd.DataFrame({"c": [0, 5, 20], "A": [0.1, 1.2, 4.1]})).fit())


def test_computed_columns_may_be_given_in_any_order(run):
    result = run("--column b=a*2 --column a=v+1 --x t --y b --json")
    assert agrees(result, smf.ols("I(2 * (v + 1)) ~ t", FRAME).fit())


def test_a_circle_of_new_columns_is_named(run):
    assert "circle: “a” needs “b”, which needs “a”" in run("--column a=b+1 --column b=a+1")


def test_a_column_has_one_uncertainty(run):
    assert "“v” is given an --uncertainty twice" in run("--y v --uncertainty v=1 --uncertainty V=2%")
