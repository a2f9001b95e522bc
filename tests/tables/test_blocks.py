"""A table is one block of a file's cells."""

import json

import numpy as np
import pytest

from likeline.cli.main import main
from likeline.tables.formats import delimited
from likeline.tables.reader import read_text
from likeline.tables.table import CellRange, ReadOptions, TableError

X, Y = [1, 2, 3, 4, 5, 6], [2.25, 4.5, 5.75, 8.25, 10.5, 11.75]
SLOPE, INTERCEPT = np.polyfit(X, Y, 1)


def rows(pattern="{x},{y}", shift=0):
    return "".join(pattern.format(x=x, y=y + shift) + "\n" for x, y in zip(X, Y, strict=True))


def points(table):
    x, y = (table.columns[index] for index in table.usable_columns()[:2])
    kept = np.isfinite(x.values + y.values)
    kept[list(table.set_aside)] = False
    return x.values[kept].tolist(), y.values[kept].tolist()


NOT_DATA = {
    "working under it": "x,y\n" + rows() + "\n3.5,7.17\n1.87,3.6\n",
    "labelled working": "x,y\n" + rows() + "\nGradient from the graph\n9.5,4.9\n",
    "LINEST under it": "x,y\n"
    + rows()
    + f"\n{SLOPE:.5f},{INTERCEPT:.5f}\n0.08,0.3\n0.993,0.33\n600,4\n66,0.44\n",
    "LINEST with no gap": "x,y\n" + rows() + f"{SLOPE:.5f},{INTERCEPT:.5f}\n0.08,0.3\n",
    "means and deviations with no gap": "x,y\n" + rows() + "3.5,7.1667\n1.87,3.6\n",
    "sums and means with no gap": "x,y\n" + rows() + "21,43\n3.5,7.17\n",
    "sums for least squares": "x,y\n" + rows() + "\n21,43\n91,184.5\n",
    "a result far beyond x": "x,y\n" + rows() + "\n981,0.02\n",
    "constants above it with no gap": "g,L\n9.81,0.25\nx,y\n" + rows(),
    "errors in the last digits": rows("{x} {y:.2f}(5)"),
    "a count above it": "6\n" + rows("{x} {y}"),
    "a count of rows and columns": "6 2\n" + rows("{x} {y}"),
    "stray numbers beside it": "k,,x,y\n" + "9.81" + rows(",,{x},{y}"),
    "a last line cut short": "x,y,z\n" + rows("{x},{y},1.5") + "7,1",
    "a second run": "Run 1\n" + rows("{x} {y}") + "Run 2\n" + rows("{x} {y}", 9),
    "runs under comments": "x,y\n# 20 C\n" + rows() + "# 30 C\n" + rows(shift=9),
    "a second table with no gap": "x,y\n" + rows() + "mass,length\n" + rows(shift=9),
    "the header again, and x starts over": "x,y\n" + rows() + "x,y\n" + rows(shift=9),
    "a labelled log": rows("T: {x}, H: {y}"),
    "a log with units": "Sensor ready\n" + rows("Time={x} s | Temp={y} *C"),
    "a log over two lines": rows("t: {x}\nv: {y}"),
    "LaTeX": "\\begin{tabular}{cc}\n\\hline\n$x$ & $y$ \\\\\n"
    + rows("{x} & ${y}$ \\\\")
    + "\\end{tabular}\n",
    "brackets on one line": "[" + rows("({x}, {y}),").replace("\n", " ") + "]",
    "two separators": rows("{x}|{y};7.5;"),
    "x and y with unnamed errors": rows("{x},0.005,{y},0.0{x}"),
    "two decimal marks": rows("{x},0;{y}"),
    "braces": rows("{{{x}, {y}}},"),
}
ONE_BLOCK = {
    "a blank line": "x,y\n" + rows().replace("4,", "\n4,"),
    "a page break": "x,y\n" + rows().replace("4,", "x,y\n4,"),
    "a logger's message": "x,y\n" + rows().replace("4,", "Sensor timeout\n4,"),
    "double spacing": "x,y\n" + rows().replace("\n", "\n\n"),
}


@pytest.mark.parametrize("in_bulk", [False, True])
@pytest.mark.parametrize("kind", [*NOT_DATA, *ONE_BLOCK])
def test_just_the_table_is_read(kind, in_bulk, monkeypatch):
    monkeypatch.setattr(delimited, "BULK_BYTES", 0 if in_bulk else 10**9)
    assert points(read_text((NOT_DATA | ONE_BLOCK)[kind])) == (X, Y)


RUNS = "Cooling\nx,y\nRun A\n" + rows() + "Run B\n" + rows(shift=10) + "\nRun C\n" + rows(shift=20)


def test_the_first_run_is_read_and_the_note_says_how_to_read_another():
    table = read_text(RUNS)
    assert [(str(b.cells), b.label, b.rows) for b in table.blocks] == [
        ("2:9", "Run A", 6),
        ("11:16", "Run B", 6),
        ("19:24", "Run C", 6),
    ]
    assert "choose its cells: 11:16" in table.notes[0]
    second = read_text(RUNS, ReadOptions(cells=table.blocks[1].cells))
    assert ([column.name for column in second.columns], points(second)[1][0]) == (["x", "y"], 12.25)


def test_all_runs_can_be_read_as_groups():
    table = read_text(RUNS, ReadOptions(all_blocks=True))
    assert points(table) == (3 * X, [y + shift for shift in (0, 10, 20) for y in Y])
    assert list(table.columns[table.group].texts.values()) == [f"Run {run}" for run in "ABC" for _ in X]
    with pytest.raises(TableError, match="same columns"):
        read_text(NOT_DATA["a second table with no gap"], ReadOptions(all_blocks=True))


@pytest.mark.parametrize("cells", ["C2:D8", "c3:d8", "$D$8:$C$3", "C3:D"])
def test_a_rectangle_is_read_whatever_stands_round_it(cells):
    text = "Lab 4,,,\nk,m,x,y\n" + rows("7,8,{x},{y}")
    table = read_text(text, ReadOptions(cells=CellRange.parse(cells)))
    assert ([column.name for column in table.columns], points(table)) == (["x", "y"], (X, Y))


@pytest.fixture
def run(tmp_path, capsys):
    def run(text, options=""):
        (path := tmp_path / "table.txt").write_text(text, "utf-8")
        status = main(["fit", str(path), "--json", *options.split()])
        out, err = capsys.readouterr()
        return err if status else [one["estimate"] for one in json.loads(out)["parameters"]]

    return run


@pytest.mark.parametrize(
    ("cells", "words"), [("A3", "two corners"), ("A90:B99", "last line is 24"), ("F1:G9", "no data")]
)
def test_cells_that_cannot_be_read_are_named(run, cells, words):
    assert words in run(RUNS, f"--cells {cells}")


def test_the_command_reads_chosen_cells(run):
    assert run(RUNS, "--cells A11:B16") == pytest.approx([INTERCEPT + 10, SLOPE])


@pytest.mark.parametrize(
    ("text", "cause", "answer", "line"),
    [
        (
            "x;y\n" + rows("1{x}0.5;{x};{y}"),
            "2 names, but the rows have 3",
            "--x x --y y --unnamed first",
            [INTERCEPT, SLOPE],
        ),
        ("x,y\n" + rows() + "7,-9999\n8,-9999\n", "-9999 in 2 rows", "--codes missing", [INTERCEPT, SLOPE]),
        ("x,y\n" + rows() + "7,127\n8,127\n", "127 in 2 rows", "--codes missing", [INTERCEPT, SLOPE]),
        ("x;y\n900;1\n1000;2\n1100;3\n1.200;4\n", "“1.200” on line 5", "--decimal ,", [-8, 0.01]),
        ("x,y\n900,1\n1000,2\n1100,3\n1.200,4\n", "“1.200” on line 5", "--decimal ,", [-8, 0.01]),
        ("t,y\n0:00,1\n0:30,2\n1:00,3\n1:30,4\n", "“1:30”", "--times m:ss", [1, 1 / 30]),
    ],
)
def test_two_readings_are_refused_until_one_is_chosen(run, text, cause, answer, line):
    refusal = run(text)
    assert cause in refusal
    assert answer.split()[-2] in refusal
    assert run(text, answer) == pytest.approx(line)


def test_one_column_alone_gives_its_mean(run):
    assert run("period\n" + rows("{y}"), "--model constant") == pytest.approx([np.mean(Y)])
    assert "add --model constant" in run("period\n" + rows("{y}"))


def test_a_stamp_and_a_space_part_the_time_from_the_first_reading():
    x, y = points(read_text(rows("12:00:0{x}.500 {y},40")))
    assert (np.array(x) * 86_400 - 43_200.5, y) == (pytest.approx(X), Y)


def test_of_several_header_rows_the_distinct_one_names_the_columns_and_units_follow():
    table = read_text("Roof,Roof\nsun,panel\nW/m2,V\n" + rows())
    assert [(column.name, column.unit) for column in table.columns] == [("sun", "W/m2"), ("panel", "V")]


def test_a_numeric_second_header_is_no_point():
    table = read_text("Well,Abs,Abs\n,260,280\n" + rows("A{x},{x},{y}"))
    assert (points(table), table.columns[2].name) == ((X, Y), "Abs 280")


def test_a_value_and_its_error_in_one_cell_give_error_bars(run):
    text = "x,y\n" + rows("{x},{y} ± 0.{x}")
    assert run(text) == pytest.approx(np.polyfit(X, Y, 1, w=1 / np.array(X))[::-1])
    assert run(text, "--uncertainty y=none") == pytest.approx([INTERCEPT, SLOPE])
    assert run(text.replace(" ± 0.3", "")) == pytest.approx([INTERCEPT, SLOPE])


@pytest.mark.parametrize(
    ("names", "offered"),
    [
        ("x,y,error", 2),
        ("x,σ_x,y,σ_y", 3),
        ("x,y,Uncertainty (s)", 2),
        ("x,y,terror", None),
        ("x,dx,y", None),
    ],
)
def test_a_column_of_errors_is_offered_and_is_no_default(names, offered):
    table = read_text(
        f"{names}\n" + rows(",".join({"x": "{x}", "y": "{y}"}.get(n, "0.{x}") for n in names.split(",")))
    )
    x, y = table.usable_columns()[:2]
    assert (points(table), table.offered_errors([x], y)) == ((X, Y), offered)


@pytest.mark.parametrize(("last", "n"), [("7,10", 6), ("7,1012.5", 7), ("7,1012.5\n", 7), ("7,10\n", 7)])
def test_a_last_number_that_a_logger_cut_short_is_set_aside(last, n):
    assert len(points(read_text("t,p\n" + rows(shift=1000) + last))[0]) == n


@pytest.mark.parametrize("header", ["#x\ty\t\t38 mm", "Notes\n**x**\t**y**"])
def test_names_are_found_beside_a_remark_and_inside_markup(header):
    assert [column.name for column in read_text(header + "\n" + rows("{x}\t{y}")).columns[:2]] == ["x", "y"]


def test_a_date_in_several_columns_is_joined_and_is_the_default_x():
    table = read_text("Year,Month,Day,Hour,Minute,T\n" + rows("1970,2,{x},6,0,{y}") + "1970,2,30,6,0,9\n")
    assert points(table) == ([30.25 + x for x in X], Y)
    assert points(read_text("Year,Month,T\n" + rows("1970,{x},{y}"))) == (X, Y)


def test_a_lone_zero_in_a_column_is_no_count_of_rows():
    assert read_text("t: 11.2\t0\nv: 2.25\nt: 2\nv: 40").columns[1].values[0] == 0


def test_working_is_found_under_rows_in_no_order():
    text = "x,y\n3,5.75\n1,2.25\n6,11.75\n2,4.5\n5,10.5\n4,8.25\n\n"
    for working in ("3.5,7.17\n1.87,3.6\n", "21,43\n3.5,7.17\n", "9.81,0.02\n"):
        assert points(read_text(text + working))[0] == [3, 1, 6, 2, 5, 4]


@pytest.mark.parametrize(
    ("last", "point"),
    [
        ("3.5,7.17\n", (3.5, 7.17)),
        ("\n7,90.5\n", (7, 90.5)),
        ("\n200,391\n", (200, 391)),
        ("7,900", (7, 900)),
    ],
    ids=["at the centre", "an outlier after a gap", "far along the line", "too large to be cut short"],
)
def test_a_true_last_row_is_kept(last, point):
    assert points(read_text("x,y\n" + rows("{x},{y:.2f}") + last)) == ([*X, point[0]], [*Y, point[1]])


def test_a_number_cut_short_in_a_steep_run_is_set_aside():
    assert points(read_text("t,v\n1,24.10\n2,34.55\n3,45.02\n4,55.71\n5,6"))[0] == [1, 2, 3, 4]


def test_a_count_of_rows_and_columns_is_found_where_x_rises_from_it():
    assert points(read_text("6 2\n" + rows("{x}0 {y}", 20)))[0] == [10 * x for x in X]


@pytest.mark.parametrize(
    ("text", "n", "cells"),
    [("x,y\n" + rows() + "\n" + rows(shift=9), 12, "2:7"), ("9.81,0.25\n\n" + rows(), 7, "3:8")],
)
def test_rows_joined_across_a_doubtful_blank_line_get_a_note(text, n, cells):
    table = read_text(text)
    assert len(table.lines) == n
    assert table.notes[0].endswith(f"choose their cells: {cells}.")
    assert not read_text(ONE_BLOCK["a blank line"]).notes


@pytest.mark.parametrize("header", ["", "mass length\n"])
def test_a_space_before_three_digits_parts_two_columns(header):
    assert points(read_text(header + "10 120\n20 245\n30 371\n")) == ([10, 20, 30], [120, 245, 371])


@pytest.mark.parametrize(
    ("text", "first"), [("Einwohner (Stadt)\n10 120\n20 245\n", 10120), ("10 120\n20 045\n", 10120)]
)
def test_a_space_parts_thousands_under_one_name_or_before_a_zero(text, first):
    assert read_text(text).columns[0].values[0] == first


def test_an_error_in_the_last_digits_is_scaled():
    table = read_text("x;y\n1;9,81(5)\n2;-1,234(12)\n")
    assert table.columns[1].values.tolist() == [9.81, -1.234]
    assert table.columns[table.columns[1].errors].values.tolist() == [0.05, 0.012]


@pytest.mark.parametrize("spelling", ["{}m{:02}s", "{} min {} s", "0h {}m {}.0s", "{}:{:02}"])
def test_a_stopwatch_read_from_past_a_minute_gives_seconds(spelling):
    text = "Time,y\n" + "".join(spelling.format(*divmod(t, 60)) + ",1\n" for t in (70, 105, 140))
    assert points(read_text(text, ReadOptions(times="m:ss")))[0] == [70, 105, 140]
    assert bool(read_text(text).columns[0].question) == (spelling == "{}:{:02}")


def test_a_column_in_an_unknown_notation_is_not_passed_over_in_silence():
    assert "“1.5k” is not a plain number" in read_text("R,x,y\n" + rows("{x}.5k,{x},{y}")).notes[0]
