"""The report, the table, the scripts and the equation, through the menu."""

import csv
import os
import re
import subprocess
import sys
from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from likeline.analysis import pins
from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.document import Display, Document, Variables
from likeline.document.limits import MOST_PINS
from likeline.document.table import DataTable
from likeline.ui.base.style import PRINT
from likeline.ui.export.pdf_report import prepare_report, report_pdf
from likeline.ui.session import scheduler
from tests.ui.driver import LEFT, points
from tests.ui.exported import coloured, needs_poppler, pdf_pixels, pdf_text, save_as

X, Y = [1, 2, 3, 4, 5], [2, 4, 5, 4, 5]


def export(app, text, path):
    app.menu("Export", text)
    return save_as(app, path)


def large(count):
    rng = np.random.default_rng(2)
    x = rng.uniform(0, 10, count)
    return x, 2 + 0.5 * x + rng.normal(size=count)


def test_the_equation_is_copied_as_text_and_as_latex(app):
    app.menu("Export", "Copy the equation")
    assert QGuiApplication.clipboard().text() == "y = (2.20 ± 0.94) + (0.60 ± 0.28)·x"
    app.menu("Export", "Copy the equation as LaTeX")
    assert r"0.60 \pm 0.28" in QGuiApplication.clipboard().text()


def test_an_export_is_of_the_current_document_while_the_screen_still_lags(launch, monkeypatch):
    app, release, menu_place = launch(points(*large(5000))), Event(), QPoint(20, 20)
    monkeypatch.setattr(scheduler, "analyse", lambda *what: (release.wait(30), analyse(*what))[1])
    app.editor.apply("Change degree", edits.set_model(app.editor.document, curve="poly:2"))
    QGuiApplication.clipboard().clear()
    (menu := app.window.commands.menus["Export"]).popup(menu_place)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(app.window.commands["copyEquation"]).center())
    app.wait_until(QGuiApplication.clipboard().text)
    shown = app.fit.names
    release.set()
    QApplication.processEvents()
    assert len(shown) == 2
    assert QGuiApplication.clipboard().text().count("±") == 3


def test_without_a_fit_only_the_figure_and_the_table_are_offered(launch, tmp_path):
    app = launch(points([1], [2]))
    offered = [one.objectName() for one in app.window.commands.menus["Export"].actions() if one.isEnabled()]
    assert list(filter(None, offered)) == ["exportFigure", "exportPoints", "copyFigure"]
    assert "no fit" in export(app, "Points", tmp_path / "a.csv").read_text(encoding="utf-8-sig")


def test_the_points_table_has_the_residuals_and_no_live_formula(launch, tmp_path):
    app = launch(Document(DataTable.from_values({"=cmd|a": X, 'y, "q"': Y})))
    with export(app, "Points", tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[1:3] == ["'=cmd|a", 'y, "q"']
    assert [float(row["residual"]) for row in rows] == pytest.approx([-0.8, 0.6, 1.0, -0.6, -0.2])


def test_a_script_and_its_data_replace_nothing_unasked_and_then_repeat_the_fit(launch, tmp_path):
    app = launch(points(*(data := large(1000))))
    (beside := tmp_path / "my fit-data.csv").write_text("precious")
    script = export(app, "Python", tmp_path / "my fit.py")
    assert "would replace “my fit-data.csv”" in app.text("banner")
    assert (beside.read_text(), script.exists()) == ("precious", False)
    app.push("Replace", app.window.banner)
    printed = subprocess.run(
        [sys.executable, script],
        capture_output=True,
        check=True,
        cwd=tmp_path,
        env=os.environ | {"MPLBACKEND": "agg"},
    ).stdout.decode()
    numbers = np.array(re.findall(r"\d+\.\d+", printed), float)
    for expected in np.polyfit(*data, 1):
        assert np.abs(numbers - expected).min() < 1e-4


@pytest.mark.parametrize("typed", ["fit", "fit.R"])
def test_a_small_r_script_stands_alone(app, tmp_path, typed):
    (folder := tmp_path / "out").mkdir()
    export(app, "R script", folder / typed)
    assert [path.name for path in folder.iterdir()] == ["fit.R"]
    assert "<- c(" in (folder / "fit.R").read_text(encoding="utf-8")


@needs_poppler
def test_the_report_is_light_and_has_every_section(launch, tmp_path):
    document = points([*X, 6], [*Y, 40], display=Display(show_my_line=True, predict_at=(10.0,)))
    document = replace(document, table=replace(document.table, excluded=np.array([5])))
    app = launch(pins.pin_fit(analyse(document)))
    app.window.prefer("theme", "dark")
    path = export(app, "Report", tmp_path / "report.pdf")
    text = pdf_text(path)
    assert text.index("Residual") < text.index("Results") < text.index("Statistics")
    expected = (
        "slope 0.60 ± 0.28",
        "Gaussian",
        "x values have no error",
        "5 rows fitted",
        "Row 6: excluded",
        "A: Line",
    )
    assert [words for words in (*expected, "−5.2598", "Fitted y 8.2") if words not in text] == []
    assert "My line" not in text
    assert b"/Subtype /Image" not in path.read_bytes()
    page = pdf_pixels(path, 1240, 1754)
    assert coloured(page[:900], PRINT.likelihood).sum() > 500
    assert coloured(page[1000:], PRINT.foreground, 40).sum() > 3000


@needs_poppler
@pytest.mark.parametrize("name", ["<b>p{}</b> &amp;", "Длина {} " + "long " * 60, "{}" + "w" * 500])
def test_a_crowded_report_stays_inside_its_pages_with_names_as_text(qapp, tmp_path, name):
    rng = np.random.default_rng(3)
    columns = {name.format(index): rng.normal(size=60) for index in range(16)}
    data = replace(DataTable.from_values(columns, title="<i>T</i>"), excluded=np.arange(0, 60, 3))
    document = Document(data, Variables(tuple(range(15)), 15))
    for _ in range(MOST_PINS):
        document = pins.pin_fit(analyse(document))
    (path := tmp_path / "report.pdf").write_bytes(report_pdf(*prepare_report(analyse(document))))
    text = pdf_text(path)
    assert "page 2 of" in text
    assert all(words in text for words in ("<i>T</i>", name.format(14)[:16].strip(), "F: "))
    figure, _, results = text.partition("Results")
    assert figure.count("±") + sum(map(int, re.findall(r"and (\d+) more", figure))) == 16
    assert len(re.findall(r"\d ± \d", results)) == 16
    blank = coloured(pdf_pixels(path, 620, 877), "#FFFFFF")
    assert blank[-18:].all() and blank[:, -30:].all()
