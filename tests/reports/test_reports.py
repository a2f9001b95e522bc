import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest

from likeline.analysis import pins
from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.document import Document, Variables
from likeline.document.table import DataColumn, DataTable
from likeline.reports.content import comparison_problem, summarise
from likeline.reports.json_report import json_report
from likeline.reports.options import Extras
from likeline.reports.points_csv import points_csv
from likeline.reports.text_report import text_report
from tests.reports.cases import HOSTILE, MODELS, analysed, five_points


def rows_of(analysis):
    return list(csv.DictReader(io.StringIO(b"".join(points_csv(analysis)).decode("utf-8-sig"))))


def as_json(analysis, **extras):
    return json.loads("".join(json_report(analysis, Extras(**extras))), parse_constant=pytest.fail)


@pytest.mark.parametrize("name", MODELS)
def test_every_model_reports_terms_that_add_up(name):
    analysis = analysed(**MODELS[name])
    fit = analysis.fit
    extras = {"points": True, "predict_at": tuple(float(x[3]) for x in fit.data.predictors)}
    report, rows = as_json(analysis, **extras), rows_of(analysis)
    assert sum(report["points"]["log_density"]) == pytest.approx(report["log_likelihood"])
    prediction = report["prediction"]
    if fit.data.groups:
        prediction = prediction[fit.data.groups[fit.data.codes[3]]]
    assert prediction["fit"] == pytest.approx(report["points"]["fitted"][3])
    assert sum(float(row.get("weighted square", row["square"])) for row in rows) == pytest.approx(
        report["sse"]
    )
    assert [float(row["residual"]) for row in rows] == report["points"]["residual"]
    text = "".join(text_report(analysis, Extras(**extras)))
    assert report["equation"] in text
    assert not {"nan", "None", "inf"} & set(text.split())


@pytest.mark.parametrize(
    ("name", "present", "absent"),
    [
        ("line", "residual_sd r2 loocv_mse", "chi2 df deviance log_evidence points prediction"),
        ("log", "chi2 chi2_p_value y_transform", "df"),
        ("student", "df scale", "r2 chi2 loocv_mse"),
        ("poisson", "deviance held", "scale residual_sd"),
        ("formula", "residual_sd", "loocv_mse"),
        ("ridge", "prior sse", "aic bic k log_evidence"),
        ("normal", "log_evidence", "aic chi2"),
    ],
)
def test_only_keys_that_apply(name, present, absent):
    keys = set(as_json(analysed(**MODELS[name])))
    assert keys >= set(present.split())
    assert not keys & set(absent.split())


def test_a_penalised_fit_shows_no_classical_errors():
    analysis = analysed(**MODELS["lasso"])
    assert set(as_json(analysis)["parameters"][0]) == {"name", "estimate"}
    assert summarise(analysis).estimates.header == ("Parameter", "Estimate")
    assert "AIC" not in "".join(text_report(analysis))


def test_an_exact_fit_has_nulls():
    analysis = analyse(Document(DataTable.from_values({"x": [1, 2, 3], "y": [3, 5, 7]})))
    report = as_json(analysis, points=True, profile=True)
    assert (report["log_likelihood"], report["aic"], report["points"]["log_density"]) == (
        None,
        None,
        [None] * 3,
    )
    assert report["parameters"][1]["profile_interval"] is None


def test_summary_of_the_worked_example():
    summary = summarise(analyse(five_points()))
    assert summary.estimates.rows[1] == ("slope", "0.60 ± 0.28", "−0.300 to 1.50", "0.12")
    statistics = dict(summary.statistics)
    assert statistics["Log-likelihood (ℓ)"] == "−5.2598"
    assert statistics["Residual standard deviation (s)"] == "0.894427"
    assert summary.rows == ("5 rows fitted, none left out.",)


def untidy():
    columns = (
        DataColumn(HOSTILE[0], np.array([1, 2, 3, 4, 5, 6, 7, 8.5]), "date"),
        DataColumn("status", np.array([2, np.nan, 5, 4, np.inf, 7, 6, 9]), texts={1: "=cmd|x"}),
        DataColumn(HOSTILE[2], np.full(8, np.nan), "text", {0: "@a, b"}),
    )
    document = Document(DataTable(columns, np.arange(3, 11), measured=True, title=HOSTILE[1]))
    document = edits.remove_rows(edits.exclude_rows(document, np.array([3])), np.array([6]))
    return edits.add_point(edits.move_point(document, 2, None, 5.5), 9, 9)


def test_points_csv_accounts_for_every_row():
    rows = rows_of(analyse(untidy()))
    assert {row["row"]: row["status (Likeline)"] for row in rows} == {
        "3": "fitted",
        "4": "left out: status holds “=cmd|x”, not a number",
        "5": "altered",
        "6": "left out: excluded by you",
        "7": "left out: status is infinite",
        "8": "fitted",
        "10": "fitted",
        "11": "altered",
    }
    assert [row["'" + HOSTILE[0]] for row in rows[-2:]] == ["1970-01-09 12:00:00", "1970-01-10"]
    assert (rows[1]["status"], rows[1]["residual"], list(rows[0].values())[3]) == ("'=cmd|x", "", "'@a, b")


def test_points_csv_without_a_fit_still_gives_the_data():
    rows = rows_of(analyse(five_points(curve="poly:7")))
    assert rows[4] == {"row": "5", "x": "5.0", "y": "5.0", "status": "no fit"}


def test_reports_of_many_pieces():
    analysis = analysed(n=9000)
    assert as_json(analysis, points=True)["points"]["row"] == list(range(1, 9001))
    assert "".join(text_report(analysis, Extras(points=True))).partition("Studentised")[2].count("\n") == 9001
    assert [float(row["y"]) for row in rows_of(analysis)] == analysis.fit.data.y.tolist()


def test_text_names_altered_rows_and_holds_no_control_codes():
    text = "".join(text_report(analyse(untidy())))
    assert "Moved or added by hand since the file was read: rows 5, 11." in text
    assert "Removed by hand since the file was read: row 9." in text
    assert "slope (per day)" in text
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda d: edits.set_model(d, noise="laplace", curve="poly:2"), None),
        (lambda d: edits.with_variables(d, x_transform="log"), None),
        (lambda d: edits.with_variables(d, y_transform="log"), "y transform"),
        (lambda d: replace(d, variables=Variables(x=(1,), y=0)), "y column"),
        (lambda d: edits.exclude_rows(d, np.array([1])), "other rows"),
        (lambda d: edits.move_point(d, 0, None, 1.0), "y values changed"),
        (lambda d: edits.set_model(d, noise="poisson"), "density"),
        (lambda d: edits.set_model(d, prior="ridge:1"), "prior"),
    ],
)
def test_pins_compare_only_where_that_is_valid(change, problem):
    analysis = analyse(change(pins.pin_fit(analyse(five_points()))))
    found, summary = comparison_problem(analysis, analysis.document.pins[0]), summarise(analysis)
    assert found is None if problem is None else problem in found
    assert (
        summary.pins.rows[1][0].endswith("*") == any("compared" in n for n in summary.notes) == bool(problem)
    )
    assert as_json(analysis)["pins"][0]["comparison_problem"] == found
