"""One odd line deep in a file that is read in bulk."""

import numpy as np
import pytest

from likeline.tables.formats import delimited
from likeline.tables.layout import text_file
from likeline.tables.reader import read_table, read_text

ROWS, DEEP = 6000, 4321


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(text_file, "CHUNK_BYTES", 20_000)
    monkeypatch.setattr(delimited, "BULK_BYTES", 0)


def with_line(pattern, odd, header="x,y"):
    lines = [pattern.format(i=i) for i in range(ROWS)]
    lines[DEEP] = odd
    return "\n".join([header, *lines, ""])


def summary(table):
    columns = [
        (column.name, column.kind, (column.values + 0).tobytes(), dict(column.texts), column.question)
        for column in table.columns
    ]
    return columns, table.lines.tolist(), table.set_aside, table.skipped, table.notes


ODD_LINES = [
    "7,oops",
    "7,",
    "7,NA",
    "7,inf",
    "7,True",
    "",
    "x,y",
    "# 7,8",
    "7,8,9",
    "7",
    '7,"1,200"',
    '7,"2,5"',
]
ODD_LINES += [
    '7,"two\nlines"',
    '7,"open',
    "7,$3",
    "7,−3",
    "Total,9",
    "7," + "long " * 500,
    "7,8 # why",
    "7,8\r9,9",
]


@pytest.mark.parametrize("odd", ODD_LINES, ids=lambda odd: odd[:12])
@pytest.mark.parametrize("pattern", ["{i},{i}.25", "{i},1.125"])
def test_bulk_reading_agrees_with_reading_by_line(pattern, odd, monkeypatch):
    text = with_line(pattern, odd)
    in_bulk = summary(read_text(text))
    monkeypatch.setattr(delimited, "BULK_BYTES", np.inf)
    assert in_bulk == summary(read_text(text))


@pytest.mark.parametrize(("odd", "first"), [("7;2,5", 1.2), ("7;2.5", 1200), ("0,5;3", 1.2)])
def test_the_one_deciding_number(odd, first):
    column = read_text(with_line("{i};1,200", odd, "x;y")).columns[1]
    assert (column.question, column.values[0]) == (None, first)


def test_the_one_deciding_date_and_the_one_open_number():
    assert read_text(with_line("01/02/1970,{i}", "01/13/1970,7")).columns[0].values[0] == 1
    assert f"line {DEEP + 2}" in read_text(with_line("{i};5", "7;1.000", "x;y")).columns[1].question.text


def test_a_column_with_one_value_is_still_read():
    column = read_text(with_line("{i},{i},#N/A", "7,7,$5", "x,y,z")).columns[2]
    assert (column.kind, column.values[DEEP], len(column.texts)) == ("number", 5, ROWS - 1)


def test_yes_and_no_need_every_cell():
    assert read_text(with_line("{i},TRUE", "7,FALSE")).columns[1].values.sum() == ROWS - 1
    assert read_text(with_line("{i},TRUE", "7,maybe")).columns[1].kind == "text"


def test_padding_is_stripped_from_one_late_cell():
    assert read_text(with_line("{i},a", "7,b \t")).columns[1].texts[DEEP] == "b"


def test_labels_are_kept_whole_and_a_subtotal_is_found():
    table = read_text(with_line("site {i},{i},1", "Subtotal (every site in the north),7,7", "site,x,y"))
    texts = table.columns[0].texts
    assert (texts[ROWS - 1], texts[DEEP]) == (f"site {ROWS - 1}", "Subtotal (every site in the north)")
    assert (list(texts), list(table.set_aside)) == (list(range(ROWS)), [DEEP])


@pytest.mark.parametrize("mark", ".,")
def test_numbers_round_as_float_does(mark):
    rng = np.random.default_rng(1)
    numbers = (rng.normal(size=ROWS) * 10.0 ** rng.integers(-300, 300, ROWS)).tolist()
    cells = [(repr(number), f"{number:.24e}", f"{number:.14e}") for number in numbers]
    table = read_text("\n".join(";".join(row) for row in cells).replace(".", mark))
    for index, column in enumerate(table.columns):
        assert column.values.tolist() == [float(row[index]) for row in cells]


def test_a_late_accent_decides_the_encoding(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(with_line("a,{i},1", "Côte,7,7", "site,x,y").encode("cp1252"))
    assert read_table(path).columns[0].texts[DEEP] == "Côte"


def test_progress_rises_and_can_cancel(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(with_line("{i},{i}.5", "7,7"))
    shares = []
    read_table(path, progress=shares.append)
    assert (shares == sorted(shares), shares[-1], len(set(shares)) > 6) == (True, 1, True)

    def cancel(share):
        if share > 0.4:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        read_table(path, progress=cancel)
