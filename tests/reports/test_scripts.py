import json
import runpy
import shutil
import subprocess
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pytest

from likeline.analysis import derived, pins, unknowns
from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.document import Document, Variables
from likeline.document.table import DataTable
from likeline.reports.scripts.script import DATA_NAME, python_script, r_script
from likeline.stats.noise.registry import noise_choices
from likeline.storage.records import Setup
from tests.reports.cases import HOSTILE, MODELS, analysed, five_points, table

RESULTS = (
    "estimates",
    "std_errors",
    "log_likelihood",
    "derived",
    "derived_errors",
    "unknown",
    "unknown_errors",
)
RSCRIPT = shutil.which("Rscript")
R_PACKAGES = "find.package('quantreg'); find.package('MASS'); find.package('nlme')"
needs_r = pytest.mark.skipif(
    not RSCRIPT or subprocess.run([RSCRIPT, "-e", R_PACKAGES], capture_output=True).returncode != 0,
    reason="needs R with quantreg, MASS and nlme",
)


def hostile():
    values = table()
    data = DataTable.from_values(dict(zip(HOSTILE, (values["x"], values["y"], values["other"]), strict=True)))
    document = Document(replace(data, measured=True, title=HOSTILE[1]), Variables(x=(1, 2), y=0))
    document = edits.move_point(edits.exclude_rows(document, np.array([3])), 5, None, 2.0)
    return analyse(pins.pin_fit(analyse(document)))


def exact(**setup):
    return analyse(
        Document(DataTable.from_values({"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}), model=Setup(**setup).model())
    )


@pytest.fixture(scope="module")
def analyses():
    return {name: analysed(**model) for name, model in MODELS.items()} | {
        name: make() for name, make in SPECIAL.items()
    }


SPECIAL = {
    "hostile": hostile,
    "exact": exact,
    "exact huber": lambda: exact(noise="huber"),
    "exact formula": lambda: exact(curve="a + x*b^2 - 0*x", starts=(("a", 1), ("b", 1))),
    "prior alone": lambda: analyse(Document(model=Setup(prior="normal:2", sigma=1.0).model())),
}
NAMES = [*MODELS, *SPECIAL]


def written(script, path):
    path.parent.mkdir(exist_ok=True)
    path.write_text(script.text, encoding="utf-8")
    if script.data:
        path.with_name(DATA_NAME).write_bytes(b"".join(script.data))
    return path


def assert_same(found, fit):
    errors = np.abs(fit.parameters) if fit.std_errors is None else fit.std_errors
    assert (np.abs(np.array(found["estimates"]) - fit.parameters) <= 2e-5 * errors).all()
    if fit.log_likelihood is not None:
        assert found["log_likelihood"] == pytest.approx(fit.log_likelihood, abs=1e-5)
    if fit.std_errors is not None:
        np.testing.assert_allclose(found["std_errors"], fit.std_errors, rtol=1e-4)


def assert_same_after_the_fit(found, analysis):
    for name, pairs in {
        "derived": [(one.estimate, one.std_error) for one in derived.quantities(analysis)],
        "unknown": [(one.x, one.std_error) for one in unknowns.unknowns(analysis)],
    }.items():
        for index, (value, error) in enumerate(pairs):
            assert np.atleast_1d(found[name])[index] == pytest.approx(value, abs=1e-4 * (error or 1e-8))
            if error is not None:
                assert np.atleast_1d(found[f"{name}_errors"])[index] == pytest.approx(error, rel=2e-4)


@pytest.fixture
def figures(monkeypatch):
    """Collect what a Python script would save, as drawing every figure would be slow."""
    plt.switch_backend("agg")
    saved = []
    monkeypatch.setattr(plt.Figure, "savefig", lambda figure, *_, **__: saved.append(figure))
    monkeypatch.setattr(plt, "show", lambda: None)
    with plt.rc_context():
        yield saved
    plt.close("all")


@pytest.mark.parametrize("name", NAMES)
def test_python_script_gives_the_same_numbers_and_curve(name, analyses, tmp_path, capsys, figures):
    found = runpy.run_path(str(written(python_script(analyses[name]), tmp_path / "fit.py")))
    assert_same(found, analyses[name].fit)
    assert_same_after_the_fit(found, analyses[name])
    assert repr(float(found["estimates"][0])) in capsys.readouterr().out
    fit = analyses[name].fit
    if fit.n and analyses[name].one_predictor:
        grid, curve = figures[0].axes[0].lines[-1].get_data()
        x = (grid, *(np.full(len(grid), others.max()) for others in fit.data.x[1:]))
        np.testing.assert_allclose(curve, fit.best(x), atol=1e-4 * np.ptp(fit.data.y))


@pytest.fixture(scope="module")
def from_r(analyses, tmp_path_factory):
    """One R process runs them all."""
    folder = tmp_path_factory.mktemp("r")
    for index, name in enumerate(NAMES):
        written(r_script(analyses[name]), folder / f"{index}.R")
    driver = f"""
    for (index in 0:{len(NAMES) - 1}) {{
      run <- new.env()
      run$png <- function(...) pdf(NULL)  # quicker
      if (inherits(try(capture.output(source(paste0(index, ".R"), run))), "try-error")) next
      for (name in intersect(c{RESULTS}, ls(run)))
        cat(index, " ", name, " [", paste(sprintf("%.17g", run[[name]]), collapse = ","), "]\\n", sep = "")
    }}"""
    (folder / "driver.R").write_text(driver)
    done = subprocess.run([RSCRIPT, "driver.R"], cwd=folder, capture_output=True, text=True, check=True)
    found = {name: {} for name in NAMES}
    for index, key, values in map(str.split, done.stdout.splitlines()):
        found[NAMES[int(index)]][key] = np.squeeze(json.loads(values))
    return found, done.stderr


@needs_r
@pytest.mark.parametrize("name", NAMES)
def test_r_script_gives_the_same_numbers(name, analyses, from_r):
    found, complaints = from_r
    assert found[name], complaints
    assert_same(found[name], analyses[name].fit)
    assert_same_after_the_fit(found[name], analyses[name])


@needs_r
def test_r_script_finds_its_data_from_another_folder(analyses, tmp_path):
    path = written(r_script(analyses["large"]), tmp_path / "my work" / "fit.R")
    done = subprocess.run([RSCRIPT, path], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert float(done.stdout.split()[-1]) == pytest.approx(analyses["large"].fit.log_likelihood)
    assert (tmp_path / "likeline-figure.png").stat().st_size > 20_000


@needs_r
@pytest.mark.parametrize("call", ["source('my work/fit.R')", "source('my work/fit.R', chdir = TRUE)"])
def test_r_script_finds_its_data_under_source(analyses, tmp_path, call):
    written(r_script(analyses["large"]), tmp_path / "my work" / "fit.R")
    done = subprocess.run([RSCRIPT, "-e", call], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert float(done.stdout.split()[-1]) == pytest.approx(analyses["large"].fit.log_likelihood)


def test_a_script_names_just_the_packages_that_it_uses(analyses):
    assert (
        "# It needs: pip install numpy scipy statsmodels matplotlib\n" in python_script(analyses["line"]).text
    )
    assert "# It needs: only R itself\n" in r_script(analyses["line"]).text
    assert '# It needs: install.packages(c("quantreg"))\n' in r_script(analyses["quantile"]).text


def test_small_data_is_in_the_script_and_large_data_beside_it(analyses):
    assert python_script(analyse(five_points())).data is None
    large = python_script(analyses["large"])
    assert len(large.text.partition("# The figure")[0].splitlines()) < 50
    assert b"".join(large.data).count(b"\n") == 401


def test_script_says_which_rows_were_left_out_or_altered(analyses):
    text = python_script(analyses["hostile"]).text
    assert "# Row 4: excluded by you." in text
    assert "# Moved or added by hand since the file was read: row 6." in text
    assert "# Pinned, and not repeated here: A: " in text


def test_every_noise_model_can_be_scripted():
    for noise in noise_choices():
        python, r = noise.script.log_density
        assert "y" in python and "y" in r, noise.family


def test_a_dose_of_zero_leaves_the_axis_logarithmic(tmp_path, figures):
    table = DataTable.from_values({"dose": [0, 1, 10, 100, 1000], "y": [1, 2, 2.5, 4, 9]})
    analysis = analyse(edits.with_display(Document(table), log_x=True))
    runpy.run_path(str(written(python_script(analysis), tmp_path / "fit.py")))
    axes = figures[0].axes[0]
    assert axes.get_xscale() == "log" and 0.1 < axes.get_xlim()[0] < 1
