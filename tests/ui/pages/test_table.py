"""The Table tab, through the pointer and the keyboard."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy import stats

from likeline.document import edits
from likeline.document.document import Display, Document, Variables
from likeline.document.table import DataTable
from likeline.storage import examples
from likeline.tables.reader import read_text
from likeline.ui.pages.table.model import TableModel
from tests.ui.answers import answering
from tests.ui.driver import LEFT, NO_BUTTON, PLAIN, SHIFT, mouse, points

CONTROL = Qt.KeyboardModifier.ControlModifier


class Sheet:
    def __init__(self, app):
        self.app, self.panel = app, app.panel("table")
        self.view, self.model = self.panel.view, self.panel.model

    def at(self, place, section):
        return self.view.visualRect(self.model.index(place, section)).center()

    def click(self, place, section, held=PLAIN):
        self.view.setFocus()
        QTest.mouseClick(self.view.viewport(), LEFT, held, self.at(place, section))
        self.app.settle()

    def click_number(self, place):
        at = QPoint(5, self.at(place, 0).y())
        QTest.mouseClick(self.view.verticalHeader().viewport(), LEFT, PLAIN, at)

    def type(self, text):
        for letter in text:
            key = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return}.get(letter, letter)
            QTest.keyClick(QApplication.focusWidget(), key)
            QApplication.processEvents()
        self.app.settle()

    def paste(self, text, place, section):
        QApplication.clipboard().setText(text)
        self.click(place, section)
        self.app.keys("Ctrl+V")

    def column(self, section, role=Qt.ItemDataRole.DisplayRole):
        return [self.model.index(place, section).data(role) for place in range(self.model.count)]

    def numbers(self, section):
        return [float(text.replace("−", "-")) for text in self.column(section)]

    def shows(self, sections):
        cells = (self.view.visualRect(self.model.index(0, section)) for section in sections)
        return all(self.view.viewport().rect().contains(cell) for cell in cells)

    def heading(self, section):
        return self.model.headerData(section, Qt.Orientation.Horizontal)

    def totals(self):
        return [float(text.replace("−", "-") or "nan") for text in self.panel.totals.texts[2:]]

    @property
    def selected(self):
        return self.app.editor.selection.selected.tolist()

    @property
    def remark(self):
        return self.app.window.statusBar().hint.text()


@pytest.fixture
def sheet(app):
    return Sheet(app)


def measured(text, **variables):
    return Document(DataTable.from_table(read_text(text), "run"), Variables(**variables))


def test_each_point_has_its_terms_and_they_add_up(sheet):
    residuals = np.array([-0.8, 0.6, 1.0, -0.6, -0.2])
    terms = stats.norm.logpdf(residuals, scale=np.sqrt(0.48))
    assert sheet.numbers(2) == pytest.approx([2.8, 3.4, 4, 4.6, 5.2])
    assert sheet.numbers(3) == pytest.approx(residuals) and sheet.numbers(4) == pytest.approx(residuals**2)
    assert sheet.numbers(5) == pytest.approx(terms, rel=1e-3)
    assert sheet.totals() == pytest.approx([0, 2.4, terms.sum()], rel=1e-3)
    assert not sheet.view.horizontalScrollBar().isVisible()


def test_a_hidden_best_fit_stays_hidden(launch):
    sheet = Sheet(launch(points([1, 2, 3, 4, 5], [2, 4, 5, 4, 5], display=Display(best_fit=False))))
    sheet.app.push("Copy")
    assert QApplication.clipboard().text().splitlines()[1] == "1\t2\t\t\t\t"
    assert sheet.column(2) == [""] * 5 and not any(sheet.panel.totals.texts)
    sheet.app.push("My line")
    assert sheet.numbers(2) == [4] * 5 and sheet.totals()[1] == 6


@pytest.mark.parametrize(("n", "my_line"), [(20, False), (5000, False), (5000, True)])
def test_the_table_follows_a_drag(launch, n, my_line):
    rng = np.random.default_rng(n)
    x, y, errors = rng.uniform(0, 10, n), rng.normal(size=n), rng.uniform(1, 3, n)
    x[0], y[0] = 5, 9
    app = launch(points(x, y, errors, display=Display(show_my_line=my_line)))
    sheet = Sheet(app)
    app.press(app.pixel(5, 9))
    app.move(app.pixel(5, 6))
    assert app.editor.in_gesture
    x[0], y[0] = (float(sheet.model.index(0, section).data()) for section in (0, 1))
    residuals = y - app.editor.analysis.subject((x,))
    assert y[0] == pytest.approx(6, abs=0.1)
    assert float(sheet.model.index(0, 4).data()) == pytest.approx(residuals[0], rel=1e-3)
    expected = [((residuals / errors) ** 2).sum(), stats.norm.logpdf(residuals, scale=errors).sum()]
    assert sheet.totals()[1:] == pytest.approx(expected, rel=1e-3)
    app.release(app.pixel(5, 6))


def test_typing_edits_a_cell_in_one_undo_step(sheet):
    sheet.click(0, 1)
    sheet.type("3,5\n-7\n")
    assert sheet.column(1) == ["3.5", "−7", "5", "4", "5"] and sheet.selected == [2]
    sheet.app.keys("Ctrl+Z")
    assert sheet.app.fit.data.y.tolist() == [3.5, 4, 5, 4, 5]


def test_opening_and_closing_a_cell_keeps_every_bit(launch):
    sheet = Sheet(launch(points([1, 2, 3], [0.1 + 0.2, 1 / 3, 1e-300])))
    sheet.click(0, 1)
    sheet.type("\n\n\n\n")
    assert sheet.selected == [2] and not sheet.app.editor.undo_stack.count()


@pytest.mark.parametrize("typed", ["smb", "1,200"])
def test_letters_are_no_shortcuts_here_and_bad_text_is_refused(sheet, typed):
    before = sheet.app.editor.document
    sheet.click(0, 1)
    sheet.type(typed + "\n")
    assert sheet.app.editor.document is before and f"“{typed}” was not taken" in sheet.remark


def test_points_can_be_typed_into_an_empty_table(launch):
    sheet = Sheet(launch(Document()))
    sheet.app.push("Add row")
    sheet.type("1\t2\n2\t4\t3\t9\n")
    assert (sheet.column(0), sheet.column(1)) == (["1", "2", "3"], ["2", "4", "9"])
    assert sheet.app.fit.parameters == pytest.approx([-2, 3.5])


def test_measurements_need_the_switch_and_are_then_marked(launch):
    app = launch(measured("x,y\n1,2\n2,4\n3,5\n"))
    sheet, before = Sheet(app), app.editor.document
    sheet.paste("7", 0, 1)
    sheet.type("9")
    app.keys("Delete", "Shift+Space", "Delete")
    assert app.editor.document is before and "Edit points" in sheet.remark
    app.push("Edit points")
    assert not app.drawn(app.editor.style.legible(app.editor.style.warning), sheet.view.viewport(), 4).any()
    sheet.click(0, 1)
    sheet.type("9\n")
    assert "Changed by hand from 2" in sheet.column(1, Qt.ItemDataRole.AccessibleDescriptionRole)[0]
    assert app.drawn(app.editor.style.legible(app.editor.style.warning), sheet.view.viewport(), 4).any()


def test_delete_blanks_cells_and_removes_whole_rows(sheet):
    sheet.click(1, 1)
    sheet.app.keys("Delete")
    assert sheet.column(1) == ["2", "", "5", "4", "5"]
    assert "y is blank" in sheet.column(2, Qt.ItemDataRole.AccessibleDescriptionRole)[1]
    sheet.click_number(2)
    sheet.app.keys("Delete")
    assert sheet.column(0) == ["1", "2", "4", "5"]
    sheet.click(2, 0)
    sheet.type("8\n")
    assert sheet.app.fit.data.x[0].tolist() == [1, 8, 5] and sheet.selected == [4]


def test_rows_are_excluded_and_included(sheet):
    sheet.click(0, 0)
    sheet.app.keys("Shift+Down", "X")
    assert sheet.app.fit.n == 3 and sheet.column(3)[:2] == ["", ""]
    sheet.app.push("Include")
    assert sheet.app.fit.n == 5


def test_selection_and_hover_go_both_ways(sheet):
    app = sheet.app
    sheet.click(0, 0)
    sheet.click(2, 1, SHIFT)
    sheet.click(4, 0, CONTROL)
    sheet.click(1, 0, CONTROL)
    assert sheet.selected == [0, 2, 4]
    app.drag(sheet.at(1, 0), sheet.at(3, 1), sheet.view.viewport())
    assert sheet.selected == [1, 2, 3]
    mouse(sheet.view.viewport(), QEvent.Type.MouseMove, sheet.at(4, 0), NO_BUTTON, NO_BUTTON)
    assert app.editor.selection.hovered == 4
    app.click(app.pixel(1, 2))
    app.hover(app.pixel(3, 5))
    style, cells = app.editor.style, sheet.view.viewport()
    assert app.drawn(style.tint(style.likelihood, 0.26), cells, 1)[sheet.at(0, 0).y()].mean() > 0.5
    assert app.drawn(style.tint(style.glow, 0.4), cells, 1)[sheet.at(2, 0).y()].mean() > 0.5


def test_columns_are_added_and_renamed(sheet):
    with answering(sheet.app, "<b>mass"):
        QTest.mouseClick(sheet.view.horizontalHeader().viewport(), LEFT, PLAIN, QPoint(10, 10))
        QTest.mouseDClick(sheet.view.horizontalHeader().viewport(), LEFT, PLAIN, QPoint(10, 10))
    assert not len(sheet.app.editor.selection.selected)  # or Delete would now remove every point
    with answering(sheet.app, "note"):
        sheet.panel.add_column()
    sheet.type("7\n")
    columns = sheet.app.editor.document.table.columns
    assert [column.name for column in columns] == ["<b>mass", "y", "note"] and columns[2].value(0) == 7
    assert "&lt;b&gt;" in sheet.model.headerData(0, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)


def test_a_copy_is_exact_and_safe_in_a_spreadsheet(launch):
    text = "=name,x,y\n=1+1,1,-0.30000000000000004\n@b,2,4\nc,3,5\n"
    sheet = Sheet(launch(measured(text, x=(1,), y=2)))
    sheet.click(0, 0)
    sheet.click(1, 2, SHIFT)
    sheet.app.keys("Ctrl+C")
    assert QApplication.clipboard().text() == "'=name\tx\ty\n'=1+1\t1\t-0.30000000000000004\n'@b\t2\t4\n"
    sheet.app.keys("Ctrl+A", "Ctrl+C")
    assert QApplication.clipboard().text().startswith("'=name\tx\ty\tFitted\t")


def test_copied_rows_paste_back_without_their_computed_cells(launch):
    sheet = Sheet(launch(points([1.125, 2, 3], [2.375, 4, 5])))
    sheet.click_number(0)
    sheet.app.keys("Ctrl+C")
    sheet.click(3, 0)
    sheet.app.keys("Ctrl+V")
    assert sheet.column(1) == ["2.375", "4", "5", "2.375"] and sheet.model.layout.columns == 2


@pytest.mark.parametrize(
    ("text", "y"),
    [
        ("7\n", ["7", "4", "5", "4", "5"]),
        ("7,5\r\n8,25\r\n", ["7.5", "8.25", "5", "4", "5"]),
        ("7\n\n9\n", ["7", "", "9", "4", "5"]),
        ("\n8\n9\n", ["", "8", "9", "4", "5"]),
        ("NA\n8\n9\n", ["", "8", "9", "4", "5"]),
        ("7\noops\n9\n10\n", ["7", "", "9", "10", "5"]),
        ("height\n7\n8\n", ["7", "8", "5", "4", "5"]),
        ("7\n8\n\n", ["7", "8", "", "4", "5"]),
        ("2024-01-31\n2024-02-01\n", ["2", "4", "5", "4", "5"]),
        ("oops", ["2", "4", "5", "4", "5"]),
    ],
)
def test_a_pasted_column_stays_paired_with_its_rows(sheet, text, y):
    sheet.paste(text, 0, 1)
    assert sheet.column(1) == y and "asted" in sheet.remark


def test_a_pasted_block_grows_the_table_and_asks_what_is_in_doubt(sheet):
    with answering(sheet.app, "1200"):
        sheet.paste("6\t1,200\t1\n7\t2,400\t2\n", 4, 0)
    assert sheet.column(1) == ["2", "4", "5", "4", "1200", "2400"] and sheet.model.layout.columns == 3
    sheet.app.keys("Ctrl+Z")
    assert sheet.model.count == 5 and sheet.model.layout.columns == 2


def test_totals_stay_in_view_beside_many_columns(launch):
    values = {f"a long name {index}": [1, 2, 3, 5 + index] for index in range(12)}
    sheet = Sheet(launch(Document(DataTable.from_values(values), Variables((0,), 11))))
    style = sheet.app.editor.style
    sheet.app.click(sheet.app.pixel(2, 2))
    assert sheet.selected == [1] and sheet.shows(range(3))
    assert sheet.at(0, 15).x() > sheet.view.width()
    assert sheet.app.drawn(style.legible(style.least_squares), sheet.panel.totals).any()


def test_a_point_selected_on_the_plot_is_scrolled_to(launch):
    app = launch(points(np.arange(90), np.arange(90) % 9))
    app.click(app.pixel(70, 7))
    sheet = Sheet(app)
    assert sheet.selected == [70] and sheet.view.viewport().rect().contains(sheet.at(70, 0))


def test_work_does_not_grow_with_the_rows(launch, monkeypatch):
    n, asked = 200_000, []
    for name in ("flags", "data", "headerData"):
        real = getattr(TableModel, name)
        monkeypatch.setattr(TableModel, name, lambda *given, real=real: asked.append(1) or real(*given))
    document = edits.remove_rows(points(np.arange(n), np.arange(n) % 7), np.arange(0, n, 2))
    app = launch(replace(document, display=Display(residuals="none", bells=False)))
    sheet = Sheet(app)
    sheet.click(0, 0)
    app.keys("Ctrl+A")
    sheet.panel.grab()
    assert len(sheet.selected) == n // 2
    app.keys("Ctrl+End")
    app.keys("Up")
    assert sheet.selected == [n - 1] and 0 < len(asked) < 20_000


@pytest.mark.parametrize("name", ["study", "penguins", "stack-loss"])
def test_the_data_comes_first_and_is_in_view_on_a_small_screen(launch, name):
    sheet = Sheet(app := launch(examples.example(name).document()))
    layout = sheet.model.layout
    for width in (1280, 1700, 1280):
        app.window.resize(width, 720)
        app.settle()
        assert sheet.shows(range(layout.count if name == "study" else layout.columns))


def test_a_transformed_y_is_shown_so_that_each_row_adds_up(launch):
    sheet = Sheet(launch(measured("x,T\n1,0.9\n2,1.3\n3,1.5\n4,1.8\n", y_transform="square")))
    assert [sheet.heading(section) for section in (0, 1, 2)] == ["x\n", "T\nas y", "y²\n"]
    assert sheet.numbers(2) == pytest.approx([0.81, 1.69, 2.25, 3.24])
    assert np.add(sheet.numbers(3), sheet.numbers(4)) == pytest.approx(sheet.numbers(2), abs=1e-3)
    sheet.app.push("Copy")
    names, first = (line.split("\t") for line in QApplication.clipboard().text().splitlines()[:2])
    assert names[2:4] == ["Transformed y", "Fitted"] and float(first[2]) == pytest.approx(0.81)


def test_the_totals_say_whose_they_are_and_agree_with_the_card(launch):
    sheet = Sheet(app := launch(points([1, 2, 3, 4, 5], [1, 2, 3, 4, 15], noise="laplace")))
    totals, style = sheet.panel.totals, app.editor.style
    assert totals.title == "Total: maximum likelihood" and sheet.totals()[1] == pytest.approx(100)
    assert not app.drawn(style.legible(style.least_squares), totals).any()
    app.push("My line")
    assert totals.title == "Total: my line" and totals.texts[3] == "130.0"
    assert "130.0" in app.text(app.window.sidebar)


def test_typed_zeros_are_kept_and_saved(launch, tmp_path):
    from likeline.storage import disk

    sheet = Sheet(app := launch(points([1, 2, 3], [2, 4, 5])))
    sheet.model.setData(sheet.model.index(0, 1), "0.200")
    sheet.model.setData(sheet.model.index(1, 1), "4.000")
    app.settle()
    assert sheet.column(1) == ["0.200", "4.000", "5"]
    app.editor.set_editable(True)
    app.drag(app.pixel(2, 4), app.pixel(2, 3.3))
    assert float(sheet.column(1)[1]) == pytest.approx(3.3, abs=0.05) and sheet.column(1)[1] != "3.300"
    disk.save(app.editor.document, tmp_path / "typed.likeline")
    assert Sheet(launch(disk.load(tmp_path / "typed.likeline"))).column(1)[0] == "0.200"
