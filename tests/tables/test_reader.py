import gzip
import random
import subprocess
import sys

import numpy as np
import pytest

from likeline.tables import limits
from likeline.tables.cells.cells import format_date
from likeline.tables.reader import read_table, read_text
from likeline.tables.table import ReadOptions, TableError


def values(text, column=1, **options):
    read = read_text(text, ReadOptions(**options)).columns[column]
    assert read.question is None
    return [None if np.isnan(value) else value for value in read.values.tolist()]


def dates(text, column=0, **options):
    return [format_date(days) for days in values(text, column, **options)]


def set_aside(text):
    table = read_text(text)
    return {int(table.lines[row]): reason for row, reason in table.set_aside.items()}


def test_an_open_decimal_mark_is_a_question_for_its_column_alone():
    text = "x;y\n1;950\n2;1,200\n"
    x, y = read_text(text).columns
    assert x.question is None
    assert "“1,200” on line 3" in y.question.text
    assert (y.question.option, y.question.answers) == ("decimal", ((".", "1200"), (",", "1.2")))
    assert values(text, decimal=".") == [950, 1200]
    assert values(text, decimal=",") == [950, 1.2]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x;y\n0,5;1,200\n", 1.2),
        ("x;y\n0,5;1.200\n", 1200),
        ("x;y\n1,234,567;1,200\n", 1200),
        ("x;y\n0,125;1,200\n", 1.2),
        ("x,y\n1,1.200\n", 1.2),
        ("x y\n1 1.200\n", 1.2),
        ("x;y\n0,5;1.200\n1;2.5\n", 1.2),
    ],
)
def test_one_cell_settles_the_mark(text, expected):
    assert values(text)[0] == expected


@pytest.mark.parametrize("text", ["x;y\n1.;1.200\n", "x\ty\n1\t1.200\n", "x;y;z\n0,5;1,200;0.5\n"])
def test_a_mark_that_nothing_settles_is_asked(text):
    assert read_text(text).columns[1].question.option == "decimal"


def test_the_order_of_day_and_month():
    text = "day,y\n01/01/2024,1\n01/02/2024,2\n"
    question = read_text(text).columns[0].question
    assert question.answers == (("day-first", "2024-02-01"), ("month-first", "2024-01-02"))
    assert all(word in question.text for word in ("line 3", "01/02/2024", "day", "month"))
    assert dates(text, dates="month-first")[1] == "2024-01-02"
    assert dates(text + "13/02/2024,3\n")[1] == "2024-02-01"
    assert dates(text.replace("/", "."))[1] == "2024-02-01"
    assert dates("from,to\n01/02/2024,01/13/2024\n") == ["2024-01-02"]


def test_a_short_year_comes_first_only_where_nothing_else_makes_a_series():
    assert dates("t,y\n24/01/30,1\n24/01/31,2\n24/02/01,3\n")[0] == "2024-01-30"
    assert dates("t,y\n31/12/19,1\n31/12/20,2\n31/12/21,3\n")[0] == "2019-12-31"


def test_dates_held_as_numbers_need_a_dates_name():
    assert dates("Date,y\n20240131,1\n") == dates("Date,y\n45322,1\n") == ["2024-01-31"]
    assert (
        values("Price,Julian date\n45322,45322\n", 0) == values("Price,Julian date\n45322,45322\n") == [45322]
    )


def test_times_run_on_past_midnight():
    text = "Date,Time,y\n2024-01-31,23:59:00,1\n2024-02-01,00:01:00,2\n"
    assert dates(text, 1) == ["2024-01-31 23:59:00", "2024-02-01 00:01:00"]
    assert read_text(text).usable_columns() == [1, 2, 0]


def test_what_only_looks_like_dates_or_names():
    assert read_text("season,y\n2010-11,1\n2011-12,2\n").columns[0].kind == "text"
    assert values("1900,1905\n1950,2010\n") == [1905, 2010]


def test_percentages_keep_their_number_and_a_mixture_is_noted():
    assert values("x,y\n1,50%\n2,0.6\n") == [50, 0.6]
    assert "percent" in read_text("x,y\n1,50%\n2,0.6\n").notes[0]


def test_gaps_keep_rows_paired():
    table = read_text("x,y\n1,\n,4\n\n3,NA\n4,about 5\n5,6\n6,7\n")
    assert table.lines.tolist() == [2, 3, 5, 6, 7, 8]
    assert dict(table.columns[1].texts) == {2: "NA", 3: "about 5"}
    np.testing.assert_array_equal(table.columns[0].values, [1, np.nan, 3, 4, 5, 6])


def test_a_cell_in_other_units_gives_no_number():
    assert values("x,y\n1,2 V\n2,3 V\n3,500 mV\n") == [2, 3, None]


def test_a_declared_missing_value_is_missing_and_a_count_is_not():
    assert values("Missing: -999\nx,y\n1,-999.0\n2,3\n") == [None, 3]
    assert values("Missing values: 3\nx,y\n1,4\n2,3\n") == [4, 3]
    assert "-999" in read_text("x,y\n1,-999\n2,3\n").notes[0]


@pytest.mark.parametrize("label", ["Total", "TOTAL:", "Mean", "Summe", "Итого", "合计", "Total (all sites)"])
def test_labelled_totals(label):
    assert "total" in set_aside(f"site,x,y\na,1,2\nb,2,4\n{label},9,9\nc,3,5\n")[4]


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("a,1,2\nb,2,4\nc,4,5\n,7,11\n", [5]),
        ("a,1,2\nb,2,4\nNorth total,3,6\nc,4,5\nd,5,1\nSouth total,9,6\n", [4, 7]),
        ("a,1,2\nb,2,4\nMax,2,4\n", [4]),
        ("a,1,2\nb,2,4\nc,4,7\nLeague average,2.3,4.3\n", [5]),
        ("a,1,2\nb,2,4\nc,6,9\n,3,5\n", [5]),
        ("World,7,11\na,1,2\nb,2,4\nc,4,5\n", [2]),
        ("a,1,2\nb,2,4\nMean,1.5,3\nStandard error,0.5,1\n", [4, 5]),
        ("W,0,0\nS,2,4\nN,0,0\nE,1,1\nSE,2,4\nW,3,3\nN,0,0\n", []),
        ("Ann,1,2\nBo,2,4\nMax,3,5\n", []),
        ("Alien,1,2\nTotal Recall,2,4\nUp,3,5\n", []),
        ("Mean,1,2\nMean,2,4\nMean,3,5\n", []),
    ],
)
def test_rows_that_only_the_numbers_show_to_be_totals(body, lines):
    assert list(set_aside("name,x,y\n" + body)) == lines


def test_an_unlabelled_total_must_be_no_coincidence():
    assert "total" in set_aside("1,2\n2,4\n3,5\n4,4\n10,15\n")[5]
    for text in ("1,2\n2,4\n3,6\n", "0,0\n1,3\n2,4\n3,7\n", "1,2\n2,4\n3,6\n6,12\n", "1,2\n2,4\n3,5\n6,9\n"):
        assert set_aside(text) == {}


def test_rows_whose_cells_may_have_moved_are_set_aside():
    assert list(set_aside("x,y\n1,900\n2,950\n3,1,200\n4,990\n")) == [4]
    assert list(set_aside("x,y\n1,2\n2,4,99\n3,5\n")) == [3]
    assert list(set_aside("name,x,y\na,1,2\nSmith, J,2,4\nb,3,5\n")) == [3]
    assert list(set_aside("x y z\n1 2 3\n2 4\n3 5 7\n")) == [3]


def test_a_gap_in_lined_up_columns_stays_in_its_column():
    text = "x    y    z\n1  2.0  3.0\n2       4.0\n3  5.0  7.0\n"
    assert (values(text), values(text, 2)) == ([2, None, 5], [3, 4, 7])


def test_a_single_column_of_decimal_commas_is_not_two_columns():
    assert values("height\n1,05\n1,5\n", 0) == [1.05, 1.5]
    assert values("1,25\n1,5\n", 0, decimal=",") == [1.25, 1.5]


def test_names_are_unique_and_never_empty():
    table = read_text("x,,x,x (2),Column 2\n1,2,3,4,5\n")
    assert [column.name for column in table.columns] == ["x", "Column 2 (2)", "x (3)", "x (2)", "Column 2"]


def test_overrides():
    assert values("1,2\n3,4\n", header_line=1) == [4]
    assert values("x,y\n3,4\n5,6\n", header_line=0) == [None, 4, 6]
    assert values("x:y\n3:4\n", separator=":") == [4]
    assert values("x,y\n1,2\n3,4\n\na,b\n5,6\n", header_line=5) == [6]


def test_what_was_found_reads_the_same_when_given():
    text = "Title\nday;y\n13/01/2024;1.200\n01/02/2024;2,5\n"
    first = read_text(text)
    assert first.read_as == ReadOptions(None, ",", "day-first", "utf-8", ";", 2)
    assert read_text(text, first.read_as).columns[1].values.tolist() == [1200, 2.5]


def test_only_an_ordinary_two_column_file_is_plain():
    assert read_text("x,y\n1,2\n2,\n").is_plain
    for text in ("x,y,z\n1,2,3\n", "Title\nx,y\n1,2\n", "x;y\n1;1,200\n", "x,y\na,1\n"):
        assert not read_text(text).is_plain


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["°C", "µ", "m/s²", "£", "Größe €"])
def test_encodings(encoding, name, tmp_path):
    path = tmp_path / "table.txt"
    path.write_bytes(f"x,{name}\n1,€2\n".encode(encoding))
    column = read_table(path).columns[1]
    assert (column.name, column.values.tolist()) == (name, [2])


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (b"", {}, "empty"),
        (b"\xef\xbb\xbf \r\n", {}, "empty"),
        (b"x,y\n", {}, "no data rows"),
        (b"x,y\n,\n", {}, "no data rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "binary"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), {}, "encrypted"),
        (gzip.compress(b"x,y\n1,2\n", mtime=0), {}, "compressed"),
        (b"x,y\n0.5,1,200.25\n1.5,1,300.75\n", {}, "3 cells under 2 names"),
        (b"<html><table><tr><td>1,2</td></tr>", {}, "web page"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        (b"x,y\n1,5,2,5\n2,5,3,5\n", {}, "Line 2 has 4 cells under 2 names"),
        (b"x,y\n1,2\n", {"encoding": "klingon"}, "no text encoding named “klingon”"),
        (b"x,y\n1,2\n", {"encoding": "zip"}, "no text encoding"),
        (b"x,\xff\n1,2\n", {"encoding": "utf-8"}, "not utf-8"),
        (b"x,y\n1,2\n", {"sheet": "Data"}, "no sheet named “Data”"),
        (b"x,y\n1,2\n", {"header_line": 9}, "Line 9"),
        (b"x,y\n1,2\n", {"separator": "ab"}, "separator"),
        pytest.param(b"1" * 1_100_000, {}, "bytes in a line", id="long line"),
        pytest.param(b"1," * 6000, {}, "5,000 columns", id="wide"),
    ],
)
def test_refusals_name_the_cause(data, options, cause, tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(data)
    with pytest.raises(TableError, match=cause):
        read_table(path, ReadOptions(**options))


def test_missing_files_folders_and_too_many_rows(tmp_path, monkeypatch):
    with pytest.raises(TableError, match="does not exist"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(TableError, match="folder"):
        read_table(tmp_path)
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    assert len(read_text("x,y\n" + "1,2\n" * 3).lines) == 3
    with pytest.raises(TableError, match="limit of 3 rows"):
        read_text("x,y\n" + "1,2\n" * 4)


def scraps(rng):
    parts = [
        *'12,,;\t \n\n\n\r"#%-.|(',
        "1,5",
        "x",
        "Total",
        "2024-01-02",
        "3/4/05",
        "10:30",
        "é",
        "1e308",
        "NA",
    ]
    return "".join(rng.choices(parts, k=rng.randint(1, 40)))


def test_any_text_gives_a_sound_table_or_a_refusal():
    rng = random.Random(3)
    for _ in range(1500):
        try:
            table = read_text(scraps(rng), ReadOptions(header_line=rng.choice([None, None, 0, 2])))
        except TableError:
            continue
        assert (np.diff(table.lines) > 0).all()
        for column in table.columns:
            assert len(column.values) == len(table.lines)
            assert np.isnan(column.values[list(column.texts)]).all()


def test_a_small_file_loads_no_heavy_library():
    script = (
        "import sys; from likeline.tables.reader import read_text; read_text('x,y\\n1,2');"
        "print({'pandas', 'python_calamine', 'charset_normalizer'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
