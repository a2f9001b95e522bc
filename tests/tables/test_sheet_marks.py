"""What a workbook says about its cells besides their values."""

import openpyxl
import pytest
from odf import opendocument, table, text

from likeline.cli.main import main
from likeline.tables.reader import read_table
from tests.tables.test_blocks import X, Y, points

ROWS = [["x", "y"], *map(list, zip(X, Y, strict=True))]


@pytest.fixture
def xlsx(tmp_path):
    def save(rows, mark=lambda sheet: None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        mark(book.active)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_hidden_rows_are_left_out_with_a_note(xlsx):
    read = read_table(
        xlsx([*ROWS[:3], [2.5, 99], *ROWS[3:]], lambda s: setattr(s.row_dimensions[4], "hidden", True))
    )
    assert (points(read), read.set_aside) == ((X, Y), {2: "a hidden row"})
    assert "hidden or filtered" in read.notes[0]


def test_a_hidden_column_is_no_default(xlsx):
    rows = [[x, "old" if x == "x" else 7 * x, y] for x, y in ROWS]
    assert points(read_table(xlsx(rows, lambda s: setattr(s.column_dimensions["B"], "hidden", True)))) == (
        X,
        Y,
    )


def test_a_merged_x_fills_its_rows(xlsx):
    def merge(sheet):
        sheet.merge_cells("A2:A4")
        sheet.merge_cells("A5:A7")

    assert points(read_table(xlsx(ROWS, merge))) == ([1, 1, 1, 4, 4, 4], Y)


def test_no_other_column_stands_in_for_formulas_with_no_value(xlsx, capsys):
    path = xlsx([["x", "y", "z"], *([x, f"=A{x + 1}*2", y] for x, y in ROWS[1:])])
    assert main(["fit", str(path)]) == 1
    assert "formula in cell B2 has no stored value" in capsys.readouterr().err
    assert main(["fit", str(path), "--y", "z"]) == 0


def test_an_ods_error_stored_as_zero_is_a_gap_and_a_filtered_row_is_left_out(tmp_path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Data")
    for cells in [*ROWS, [7, "#DIV/0!"], [8, 99]]:
        row = table.TableRow(visibility="filter" if cells[0] == 8 else "visible")
        for value in cells:
            stored = (
                {"valuetype": "string"} if isinstance(value, str) else {"valuetype": "float", "value": value}
            )
            if value == "#DIV/0!":
                stored = {"valuetype": "float", "value": 0, "formula": "of:=1/0"}
            row.addElement(cell := table.TableCell(**stored))
            cell.addElement(text.P(text=str(value)))
        sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    book.save(str(tmp_path / "book.ods"))
    assert points(read_table(tmp_path / "book.ods")) == (X, Y)
