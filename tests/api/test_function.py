import json
import os
import pickle
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.optimize import curve_fit

import likeline
from likeline.api.options import FitOptions
from likeline.cli.main import main
from likeline.cli.options import parse
from likeline.stats.curves.named import NAMED_CURVES
from likeline.stats.model.registry import PROBLEMS
from likeline.stats.noise.registry import noise_choices
from likeline.storage import disk
from tests.reports import cases

X, Y = np.arange(1.0, 6), np.array([2.0, 4, 5, 4, 5])
DECAY = "a*exp(-x/tau) + c"


def frame(n=40):
    rng = np.random.default_rng(3)
    x = np.linspace(0.5, 9, n)
    return pd.DataFrame(
        {
            "x": x,
            "y": 3 + 8 * np.exp(-x / 2.5) + 0.2 * rng.standard_t(4, n),
            "dy": rng.uniform(0.15, 0.3, n),
            "dx": rng.uniform(0.02, 0.1, n),
            "count": rng.negative_binomial(4, 4 / (4 + np.exp(1 + 0.3 * x))),
            "class": (rng.random(n) < x / 10).astype(int),
            "hits": rng.binomial(20, x / 10),
            "of": 20,
            "state": np.resize(["treated", "control"], n),
        }
    )


def for_noise(noise):
    y = next(
        name
        for name in ("y", "count", "class")
        if noise.permits(frame()[name].to_numpy(float)).all() or name == "class"
    )
    return {"noise": noise.spec} | ({"y": "hits", "trials": "of"} if noise.needs_trials else {"y": y})


OPTIONS = [
    *map(for_noise, noise_choices()),
    *({"model": model} for model in ("constant", "origin", "poly:3", "decay", DECAY)),
    {"x": ["x", "dx"], "weights": "dy"},
    {"x": ["x", "state"], "predict": "2,control"},
    {"model": DECAY, "errors": "dy", "start": {"tau": 3}, "hold": {"c": 3}, "profile": True, "points": True},
    {"model": DECAY, "errors": "dy", "x_errors": "dx", "rescale_errors": True},
    {"model": DECAY, "sigma_power": "fit"},
    {"model": DECAY, "autocorrelated": True},
    {"model": DECAY, "group": "state", "share": "tau"},
    {"model": DECAY, "bound": ["c=3.5:"], "derive": ["half=tau*ln(2)"], "level": 0.9},
    {"model": DECAY, "invert": "5,5.2", "predict": "4"},
    {"prior": "ridge:2", "model": "poly:4"},
    {"prior": "lasso:2", "model": "poly:4"},
    {"prior": "normal:10,2", "sigma": 1.5},
    {"x_transform": "sqrt", "y_transform": "log", "errors": "dy", "range": "1:8", "where": ["state=treated"]},
    {"column": ["z=y^2"], "y": "z", "uncertainty": ["y=2%"]},
]


def as_arguments(options):
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, dict):
            value = ",".join(f"{key}={one}" for key, one in value.items())
        for one in value if isinstance(value, list) else [value]:
            yield from [flag] if one is True else [flag, str(one)]


def printed(capsys, *arguments):
    status = main(["fit", *map(str, arguments), "--json"])
    out, err = capsys.readouterr()
    assert (status, err) == (0, "")
    return json.loads(out)


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: " ".join(as_arguments(options)))
def test_the_function_gives_the_commands_json(options, tmp_path, capsys):
    options, path = {"x": "x", "y": "y"} | options, tmp_path / "table.csv"
    frame().to_csv(path, index=False)
    expected, result = printed(capsys, path, *as_arguments(options)), likeline.fit(data=str(path), **options)
    assert result.to_dict() == expected
    for one in expected["parameters"]:
        mine = result.parameters[one["name"]]
        assert (mine.estimate, mine.std_error) == (one["estimate"], one.get("std_error"))
        assert mine.p_value == one.get("p_value")
        for kind in one.keys() & {"interval", "profile_interval"}:
            ends = getattr(mine, kind)
            assert (ends and [end if np.isfinite(end) else None for end in ends]) == one[kind]
    # A frame counts its rows from 1, where a file has a header above them.
    from_frame = likeline.fit(data=frame(), **options).to_dict()
    for key in expected.keys() - {"file", "points", "checks"}:
        assert from_frame[key] == expected[key], key


def test_those_cases_reach_every_kind_of_likelihood():
    results = (likeline.fit(data=frame(), **{"x": "x", "y": "y"} | options) for options in OPTIONS)
    assert {type(result._fit.problem) for result in results} == set(PROBLEMS)


@pytest.mark.parametrize("name", cases.MODELS)
def test_a_saved_document_gives_the_commands_json(name, tmp_path, capsys):
    disk.save(cases.analysed(**cases.MODELS[name]).document, path := tmp_path / "a.likeline")
    assert likeline.fit(path).to_dict() == printed(capsys, path)


def test_every_option_of_the_command_is_a_keyword():
    arguments = vars(parse(["fit", "a.csv"])).keys() - {"command", "files", "json", "csv"}
    assert arguments == {one.name for one in fields(FitOptions)}


@pytest.mark.parametrize(
    "options",
    [
        *({"model": name} for name in NAMED_CURVES),
        *({"noise": noise.spec} for noise in noise_choices()),
        {"model": DECAY, "errors": "dy", "start": {"tau": 3}, "hold": {"c": np.float32(3)}, "level": 90},
        {"errors": "dy", "rescale_errors": True, "model": "poly:2"},
        {"prior": "normal:10,2", "sigma": 2},
    ],
    ids=str,
)
def test_plain_arrays_take_a_short_cut_to_the_same_result(options):
    def outcome(convert):
        data = frame(20)
        given = options | ({"errors": convert(data["dy"])} if "errors" in options else {})
        try:
            return likeline.fit(convert(data["x"]), convert(data["y"]), **given).to_dict()
        except likeline.FitError as error:
            return str(error)

    assert outcome(np.array) == outcome(list)


def test_arrays_against_scipy():
    x, y, dy = (frame()[name].to_numpy() for name in ("x", "y", "dy"))
    result = likeline.fit(x, y, model=DECAY, errors=dy)

    def curve(x, a, tau, c):
        return a * np.exp(-x / tau) + c

    values, covariance = curve_fit(curve, x, y, [8, 2, 3], dy, True, xtol=1e-14, ftol=1e-14)
    assert [float(one) for one in result.parameters.values()] == pytest.approx(values, rel=1e-6)
    assert result.covariance == pytest.approx(covariance, rel=1e-4)
    assert result.predict([1, 2, 3]) == pytest.approx(curve(np.arange(1, 4), *values), rel=1e-6)
    assert result.statistics["chi2"] == pytest.approx(np.square(result.residuals / dy).sum())


def test_categories_and_bands_against_statsmodels():
    data, new = frame(), pd.DataFrame({"state": ["control", "treated"], "x": [2.0, 7.0]})
    result, peer = likeline.fit(["x", "state"], "y", data=data), smf.ols("y ~ x + state", data).fit()
    assert result.parameters["state[treated]"].interval == pytest.approx(
        peer.conf_int().loc["state[T.treated]"].tolist()
    )
    bands, expected = result.bands(new), peer.get_prediction(new)
    assert pytest.approx(expected.conf_int()) == bands.confidence.T
    assert pytest.approx(expected.conf_int(obs=True)) == bands.prediction.T
    assert result.predict([[2, "control"]]) == pytest.approx(expected.predicted_mean[:1])


def test_groups_and_derived_quantities():
    data = frame()
    result = likeline.fit(data.x, data.y, group=data.state)
    alone = likeline.fit("x", "y", data=data, where={"state": "control"}, derive={"twice": "2*slope"})
    assert result.predict([1, 2], group="control") == pytest.approx(alone.predict([1, 2]))
    assert alone.derived["twice"].std_error == pytest.approx(2 * alone.parameters["slope"].std_error)
    assert alone.derived["twice"].interval == pytest.approx(2 * np.array(alone.parameters["slope"].interval))
    with pytest.raises(likeline.UsageError, match="control, treated"):
        result.predict([1])


@pytest.mark.parametrize(
    "call",
    [
        lambda: likeline.fit(range(1, 6), (2, 4, 5, 4, 5)),
        lambda: likeline.fit(X[:, None], Y.astype(np.float32)),
        lambda: likeline.fit([[one] for one in X], Y),
        lambda: likeline.fit({"t": X, "v": Y}),
        lambda: likeline.fit(0, 1, data=pd.DataFrame(np.c_[X, Y])),
        lambda: likeline.fit("t", Y, data=np.array([(one,) for one in X], [("t", float)])),
        lambda: likeline.fit([*X, 6], [*Y, None]),
        lambda: likeline.fit(np.append(X, np.inf), np.append(Y, 1)),
        lambda: likeline.fit([*X, 6], np.ma.masked_greater([*Y, 99], 50)),
        lambda: likeline.fit([*X, 6], pd.Series([*Y, None], dtype="Int64")),
        lambda: likeline.fit([*X, 6], pd.Series([*map(str, Y), "n/a"])),
        lambda: likeline.fit(pd.to_timedelta(X, "s"), Y),
        lambda: likeline.fit(pd.Series(pd.to_datetime(X, unit="D")), Y),
        lambda: likeline.fit(pd.Series(pd.to_datetime(X, unit="D", utc=True)).dt.tz_convert("-05:00"), Y),
        lambda: likeline.fit(X, Y, errors=0.5),
    ],
)
def test_columns_as_people_hold_them(call):
    result = call()
    assert [one.estimate for one in result.parameters.values()] == pytest.approx([2.2, 0.6])
    assert (result.n, result.n_dropped) == (5, len(result.fitted) - 5)
    assert result.residuals[:5] == pytest.approx(Y - 2.2 - 0.6 * X) and np.isnan(result.fitted[5:]).all()


def test_a_named_curve_offers_its_own_quantities():
    result = likeline.fit("x", "y", data=frame(), model="decay")
    half, tau = result.derived["half_life"], result.parameters["tau"]
    assert (half.estimate, half.std_error) == pytest.approx(
        np.log(2) * np.array([tau.estimate, tau.std_error])
    )


def test_a_curve_that_does_not_suit_is_said_in_a_notebook():
    result = likeline.fit("x", "y", data=frame())
    assert "pattern" in result.warnings[0] and result.warnings[0] in result._repr_html_()
    assert likeline.fit(X, Y).warnings == ()


def test_a_result_can_be_pickled():
    result = likeline.fit(X, Y, model="power")
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_one_column_alone_has_a_mean():
    assert likeline.fit(y=Y, model="constant").predict(1) == pytest.approx(4)


def test_a_result_does_not_follow_its_arrays():
    y = Y.copy()
    result = likeline.fit(X, y)
    y[:] = 0
    assert result.to_dict() == likeline.fit(X, Y).to_dict()


def test_a_result_serves_as_the_pattern_for_others():
    first = likeline.fit("x", "y", data=frame(), model=DECAY, errors="dy", hold={"c": 3})
    other = frame(30)[["dy", "y", "x"]]
    expected = likeline.fit("x", "y", data=other, model=DECAY, errors="dy", hold={"c": 3})
    assert likeline.fit(other, like=first).to_dict() == expected.to_dict()


@pytest.mark.parametrize(
    ("arguments", "options", "error", "cause"),
    [
        ((X, Y[:4]), {}, likeline.FitError, "x has 5 values but y has 4"),
        ((0 * X, Y), {}, likeline.FitError, "same x"),
        (([], []), {}, likeline.FitError, "point"),
        ((X, Y * np.nan), {}, likeline.FitError, "Rows left out: 5"),
        ((X, Y + 1j), {}, likeline.FitError, "not real numbers"),
        ((X, np.c_[Y, Y]), {}, likeline.FitError, r"shape \(5, 2\)"),
        ((X, Y), {"errors": -Y}, likeline.FitError, "positive"),
        ((X, Y), {"model": "a*(x"}, likeline.FitError, "mistake"),
        ((pd.Series(X)[::-1], pd.Series(Y)), {}, likeline.FitError, "different orders"),
        (("x", "z"), {"data": {"x": X, "y": Y}}, likeline.FitError, "no column “z”"),
        (("missing.csv",), {}, likeline.FitError, "does not exist"),
        (("x", "y"), {}, likeline.UsageError, "data="),
        ((X,), {}, likeline.UsageError, "nothing to fit"),
        ((X, Y), {"model": np.exp}, likeline.UsageError, "model needs text"),
        ((X, Y), {"sigma": -1}, likeline.UsageError, "positive"),
        ((X, Y), {"sigma": Y}, likeline.UsageError, "finite number"),
        ((X, Y), {"model": DECAY, "start": (1, 2, 3)}, likeline.UsageError, "by name"),
        ((X, Y), {"model": DECAY, "start": {"a": np.nan}}, likeline.UsageError, "finite"),
        ((X, Y), {"y_transform": "ln"}, likeline.UsageError, "one of 'none', 'log'"),
        ((X, Y), {"errors": Y, "weights": Y}, likeline.UsageError, "^errors and weights"),
        ((X, Y), {"sheet": "a"}, likeline.UsageError, "for reading a table"),
        ((X, Y), {"error": Y}, TypeError, "Did you mean errors"),
    ],
)
def test_a_mistake_is_named(arguments, options, error, cause):
    with pytest.raises(error, match=cause):
        likeline.fit(*arguments, **options)


def run(script, **settings):
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, env=os.environ | settings, timeout=200
    )
    assert done.returncode == 0, done.stderr.decode()
    return done


def test_using_it_loads_no_qt_and_changes_nothing_in_the_process(tmp_path):
    run(
        f"""
import gc, locale, os, signal, sys, threading, warnings
for name in ("OPENBLAS_NUM_THREADS", "QT_QPA_PLATFORM", "QT_NO_GUI_THREADPOOL"):
    os.environ.pop(name, None)
import numpy as np, scipy.special
def state():
    return (dict(os.environ), sys.getswitchinterval(), threading.active_count(), np.geterr(), gc.isenabled(),
        list(warnings.filters), sys.excepthook, signal.getsignal(signal.SIGINT),
        locale.setlocale(locale.LC_ALL))
before = state()
import likeline
assert [name for name in sys.modules if name.startswith("likeline")] == ["likeline"]
result = likeline.fit([1, 2, 3, 4], [2, 4, 5, 4], title="<b>")
result.to_dict(), str(result)
result.save_figure({str(tmp_path / "a.pdf")!r})
assert "data:image/png;base64,iVBOR" in result._repr_html_()
assert state() == before
assert not [name for name in sys.modules if name.startswith(("PySide6", "pyqtgraph", "pandas"))]
"""
    )
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_a_saved_result_opens_as_it_was_and_never_replaces_a_table(tmp_path):
    result = likeline.fit("x", "y", data=frame(), group="state", title="Rates")
    result.save(tmp_path / "a.likeline")
    again = likeline.fit(tmp_path / "a.likeline")
    assert again.parameters == result.parameters and again.document.display.figure.title == "Rates"
    with pytest.raises(likeline.UsageError, match="likeline"):
        result.save(tmp_path / "table.csv")


def test_names_stay_text_in_a_notebook():
    shown = likeline.fit(
        {"<script>": [*X, np.nan], "<b>": [*X**2, 1], "y": [*Y, 1]}, x_label="x"
    )._repr_html_()
    assert "&lt;script&gt; is blank" in shown and "<script>" not in shown


def test_show_opens_a_window_and_leaves_the_caller_free(tmp_path, monkeypatch):
    from likeline.api import display

    started, start = [], display._start
    monkeypatch.setenv("LIKELINE_HOME", str(tmp_path))
    monkeypatch.setattr(display, "_start", lambda job: started.append(start(job)) or started[-1])
    try:
        likeline.fit(X, Y).show()
        assert started[0].poll() is None
    finally:
        started[0].kill()
        started[0].wait()
    assert "failed" not in (tmp_path / "likeline.log").read_text()
