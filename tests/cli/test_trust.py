import json

import numpy as np
import pytest
import statsmodels.api as sm

from likeline.cli.main import main

X = np.linspace(0, 10, 20)
NOISE = np.random.default_rng(1).normal(size=20)


@pytest.fixture
def run(tmp_path, capfd):
    def fit(y, *options, status=0):
        path = tmp_path / "points.csv"
        np.savetxt(path, np.column_stack([X, y, 1 + X / 5]), delimiter=",", header="t,v,bar", comments="")
        assert main(["fit", str(path), *options]) == status
        out, error = capfd.readouterr()
        return error if status else json.loads(out) if "--json" in options else out

    return fit


@pytest.mark.parametrize("level", ["0.9", "90", "90%"])
def test_the_level_reaches_intervals_predictions_and_headings(run, level):
    report = run(X + NOISE, "--level", level, "--predict", "4", "--json")
    peer = sm.OLS(X + NOISE, sm.add_constant(X)).fit()
    assert np.array([one["interval"] for one in report["parameters"]]) == pytest.approx(peer.conf_int(0.1))
    expected = peer.get_prediction([1, 4]).conf_int(obs=True, alpha=0.1)[0]
    assert report["prediction"]["prediction_interval"] == pytest.approx(expected)
    text = run(X + NOISE, "--level", level, "--predict", "4")
    assert "90% confidence interval" in text and "95%" not in text


@pytest.mark.parametrize("level", ["0.05", "1", "100", "-3"])
def test_a_level_out_of_range_is_refused(run, level):
    assert "from 50% to 99.99%" in run(X + NOISE, "--level", level, status=2)


def test_a_finding_is_printed_with_its_remedy(run):
    assert "Warning: The residuals follow a pattern along t" in (text := run(X**2 + NOISE))
    assert "Try --model poly:2." in text
    first = run(X**2 + NOISE, "--json")["checks"][0]
    assert (first["name"], first["passed"], first["remedy"]) == ("pattern", False, "--model poly:2")
    assert "Warning" not in run(X**2 + NOISE, "--model", "poly:2")


def test_a_formula_reports_its_profile_and_says_when_it_is_unbounded(run):
    options = ("--model", "top*x/(half+x)")
    report = run(X + NOISE - X**2 / 200, *options, "--json")
    assert report["reported_interval"] == "profile_interval"
    assert report["parameters"][0]["profile_interval"][1] is None
    assert "unbounded above" in run(X + NOISE - X**2 / 200, *options)


def test_error_bars_give_one_answer(run):
    report = run(X + NOISE, "--errors", "bar", "--json")
    assert report["routes"]["least_squares"] == pytest.approx(report["routes"]["maximum_likelihood"])
    assert (report["chi2_df"], report["chi2_reduced"]) == (18, pytest.approx(report["chi2"] / 18))


def test_a_column_against_itself_is_refused(run):
    assert "“t” is both x and y" in run(X, "--x", "t", "--y", "t", status=1)
