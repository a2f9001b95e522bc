"""The results as they arrive in a spreadsheet, a word processor, LaTeX and Markdown."""

import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest
import statsmodels.api as sm
from markdown_it import MarkdownIt
from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication

from likeline.document.document import Document, Variables
from likeline.document.table import DataTable
from tests.ui.driver import points

X, Y = np.arange(1.0, 6), np.array([2.0, 4, 5, 4, 5])
NAMES = ('=cmd|"a"', "<b>*x*</b> & 5%_")


def cells():
    return list(csv.reader(io.StringIO(QGuiApplication.clipboard().text()), "excel-tab"))


@pytest.fixture
def german():
    QLocale.setDefault(QLocale("de_DE"))
    yield
    QLocale.setDefault(QLocale.system())


@pytest.mark.parametrize("unit", [1, 1e-9, 1e12])
def test_one_click_copies_numbers_that_a_spreadsheet_reads(launch, german, unit):
    app = launch(points(X, -Y * unit))
    app.push("Copy results", app.panel("uncertainty"))
    oracle = sm.OLS(-Y * unit, sm.add_constant(X)).fit()
    header, _, slope, *rest = cells()
    assert header == ["Quantity", "Value", "Standard error", "Lower 95%", "Upper 95%"]
    assert "." not in "".join(slope) and "".join(slope).isascii()
    found = [float(cell.replace(",", ".")) for cell in slope[1:]]
    expected = [oracle.params[1], oracle.bse[1], *oracle.conf_int()[1]]
    assert found == pytest.approx(expected, abs=oracle.bse[1] / 100)
    assert [row[:2] for row in rest] == [["R²", "0,6"], ["Points", "5"]]


def test_names_stay_text_in_every_form(launch):
    table = DataTable.from_values({NAMES[0]: X, NAMES[1]: X**2 % 7, "y": Y})
    app = launch(Document(table, Variables((0, 1), 2)))
    app.keys("Ctrl+Shift+R")
    assert [row[0] for row in cells()[2:4]] == ["'" + NAMES[0], NAMES[1]]
    html = QGuiApplication.clipboard().mimeData().html()
    rows = ElementTree.fromstring(html[html.index("<table") :]).findall("tr")
    assert [[cell.text or "" for cell in row] for row in rows] == cells()
    app.menu("Export", "Copy results as Markdown")
    page = ElementTree.fromstring(MarkdownIt("js-default").render(QGuiApplication.clipboard().text()))
    assert tuple(row[0].text for row in page.find("tbody"))[1:3] == NAMES
    app.menu("Export", "Copy results as LaTeX")
    assert (
        r"\textless{}b\textgreater{}*x*\textless{}/b\textgreater{} \& 5\%\_"
        in QGuiApplication.clipboard().text()
    )


def test_latex_is_rounded_to_the_errors(app):
    app.menu("Export", "Copy results as LaTeX")
    text = QGuiApplication.clipboard().text()
    assert r"$\mathrm{slope}$ & $0.60 \pm 0.28$ & $-0.300$ to $1.50$ \\" in text and text.isascii()
