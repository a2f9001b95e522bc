import zipfile
from datetime import date, datetime, time

import openpyxl
import pandas as pd
import pytest

from likeline.tables import limits
from likeline.tables.cells.cells import format_date
from likeline.tables.reader import read_table
from likeline.tables.table import ReadOptions, TableError

POINTS = [["x", "y"], [1, 1.125], [2, 0.1 + 0.7]]


@pytest.fixture
def save(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_the_first_sheet_with_a_table_is_read_and_named(save):
    path = save(Blank=[], About=[["Read me"], ["Version", 2]], Data=POINTS, More=[["a", "b"], [7, 8]])
    table = read_table(path)
    assert (table.sheets, table.read_as.sheet) == (("Blank", "About", "Data", "More"), "Data")
    assert "“Data”" in table.notes[0]
    assert table.columns[1].values.tolist() == [1.125, 0.1 + 0.7]
    assert read_table(path, ReadOptions(sheet="More")).columns[0].name == "a"
    with pytest.raises(TableError, match=r"no sheet named “Nope”.*About, Data"):
        read_table(path, ReadOptions(sheet="Nope"))


def test_sheets_about_the_data_are_passed_over(save):
    unpaired = [["a", "b"], [1, None], [2, None], [None, 3], [None, 4]]
    assert read_table(save(Metadata=POINTS, Loose=unpaired, Run=POINTS)).read_as.sheet == "Run"


def test_a_zipped_table_is_named_as_such(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("table.csv", "x,y\n1,2\n")
    with pytest.raises(TableError, match="zip archive"):
        read_table(tmp_path / "export.zip")


def test_rows_keep_their_numbers_wherever_the_table_stands(save):
    table = read_table(save(Data=[[], [], [None, "Title"], *([None, *row] for row in POINTS)]))
    assert ([column.name for column in table.columns], table.lines.tolist()) == (["x", "y"], [5, 6])


def test_dates_errors_and_numbers_stored_as_text(save):
    rows = [[date(2024, 2, 1), "2,5", time(6)], [datetime(2024, 3, 1, 12, 30), "#DIV/0!", time(12)]]
    when, y, clock = read_table(save(Data=[["when", "y", "clock"], *rows])).columns
    assert [format_date(days) for days in when.values] == ["2024-02-01", "2024-03-01 12:30:00"]
    assert (y.values[0], dict(y.texts), clock.values.tolist()) == (2.5, {1: "#DIV/0!"}, [0.25, 0.5])


def test_stored_numbers_do_not_settle_a_mark_in_text(save):
    assert read_table(save(Data=[["x", "y"], [0.5, "1,200"]])).columns[1].question.option == "decimal"


def test_ods(tmp_path):
    path = tmp_path / "book.ods"
    pd.DataFrame(POINTS[1:], columns=POINTS[0]).to_excel(path, index=False)
    assert read_table(path).columns[1].values.tolist() == [1.125, 0.1 + 0.7]


def test_refusals(save, monkeypatch):
    with pytest.raises(TableError, match="empty"):
        read_table(save(Blank=[]))
    path = save(Data=POINTS)
    book = openpyxl.load_workbook(path)
    book.active["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(TableError, match=r"limit of .* cells"):
        read_table(path)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(TableError, match="unpacked"):
        read_table(path)
