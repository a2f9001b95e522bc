"""Choosing which of a file's cells are read, with the pointer and the keyboard."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.ui.files.test_files import opened, write, ys  # noqa: F401

RUNS = "Cooling\nt,T,error\ns,°C,°C\n"
RUNS += "Run A\n0,80,1\n10,70,1\n20,62,2\n30,55,2\nRun B\n0,90,1\n10,78,1\n20,69,2\n30,60,2\n"


@pytest.fixture
def preview(app, write):  # noqa: F811
    return lambda text: opened(app, write(text))


def centre(dialog, line, column):
    dialog.grid.scrollTo(index := dialog.grid.model().index(line - 1, column))
    return dialog.grid.visualRect(index).center()


def test_a_dragged_rectangle_is_read_under_the_names_above_it(app, preview):
    dialog = preview(RUNS)
    assert dialog.cells.text() == "A2:C8"
    assert dialog.grid.model().headerData(1, Qt.Orientation.Horizontal) == "B\ny"
    end, start = centre(dialog, 13, 1), centre(dialog, 11, 0)
    app.drag(start, end, dialog.grid.viewport())
    assert dialog.cells.text() == "A11:B13"
    app.push("Open", dialog)
    assert (ys(app), app.editor.analysis.points.y_label) == ([78, 69, 60], "T (°C)")


def test_cells_can_be_typed_and_a_mistake_is_named(app, preview):
    dialog = preview(RUNS)
    dialog.cells.setFocus()
    dialog.cells.selectAll()
    QTest.keyClicks(dialog.cells, "A5\r")
    app.settle()
    assert "two corners" in dialog.problem.text() and dialog.isVisible()
    dialog.cells.selectAll()
    QTest.keyClicks(dialog.cells, "a5:b7\r")
    app.settle()
    app.push("Open", dialog)
    assert ys(app) == [80, 70, 62]


def test_a_click_picks_another_run_and_its_errors_are_offered(app, preview):
    dialog = preview(RUNS)
    app.click(centre(dialog, 11, 1), dialog.grid.viewport())
    place = dialog.grid.mapTo(dialog, dialog.grid.rect().topLeft())
    assert dialog.error_offer.geometry().bottom() < place.y()
    app.push("Use “error” as error bars", dialog)
    assert dialog.grid.mapTo(dialog, dialog.grid.rect().topLeft()) == place
    app.push("Open", dialog)
    assert (ys(app), app.fit.data.y_error.tolist()) == ([90, 78, 69, 60], [1, 1, 2, 2])


def test_all_runs_open_as_groups(app, preview):
    dialog = preview(RUNS)
    app.choose(dialog.block, "All 2 runs")
    app.push("Open", dialog)
    slopes = dict(zip(app.fit.names, app.fit.parameters, strict=True))
    assert (slopes["slope[Run A]"], slopes["slope[Run B]"]) == pytest.approx((-0.83, -0.99))


def test_a_missing_value_code_is_asked_about(app, preview):
    dialog = preview("x,y\n1,2\n2,-9999\n3,5\n4,-9999\n5,7\n")
    assert not dialog.open_button.isEnabled()
    app.push("a missing value", dialog)
    app.push("Open", dialog)
    assert ys(app) == [2, 5, 7]


def test_a_guessed_code_page_opens_the_preview(preview):
    assert "guessed" in preview("t,°C\n1,2\n2,4\n3,5\n".encode("cp1252")).notes.text()


def test_stopwatch_readings_have_seconds_on_their_axis(app, preview):
    app.push("Open", preview("time,v\n0:10.0,1\n0:40.0,2\n1:10.0,4\n"))
    assert (app.editor.analysis.points.x_labels, app.fit.parameters[1]) == (
        ("time (s)",),
        pytest.approx(0.05),
    )


def test_one_column_opens_with_its_mean(app, preview):
    app.push("Open", preview("period\n2.0\n2.1\n2.5\n"))
    assert app.fit.parameters == pytest.approx([2.2])


def test_a_worksheet_opens_with_its_blank_column_as_y(app, preview):
    app.push("Open", preview("t,absorbance\n10,\n20,\n30,\n"))
    assert app.editor.analysis.points.y_label == "absorbance"
    assert app.panel("table").model.takes_values(1)
