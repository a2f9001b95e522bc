"""Columns whose cells mean more than they spell."""

import numpy as np
import pytest

from likeline.tables.cells.cells import format_date
from likeline.tables.reader import read_text


def table_of(name, cells):
    """The cells, and a column of numbers after them."""
    return read_text(f"{name};y\n" + "".join(f"{cell};{row}\n" for row, cell in enumerate(cells.split("|"))))


def dates(column):
    assert (column.kind, column.question) == ("date", None)
    return [format_date(days) for days in column.values]


@pytest.mark.parametrize("cells", ["TRUE|NA|false", "Yes|-|no", "Y|?|N", "WAHR|#NV|FALSCH", "sí||no"])
def test_yes_and_no_are_one_and_zero(cells):
    np.testing.assert_array_equal(table_of("passed", cells).columns[0].values, [1, np.nan, 0])


@pytest.mark.parametrize("cells", ["NO|NO", "M|F", "F|F", "yes|no|maybe", "true|no"])
def test_other_words_stay_text(cells):
    assert table_of("label", cells).columns[0].kind == "text"


def test_yes_and_no_are_the_last_choice_for_x_and_y():
    assert read_text("id,passed,hours\n1,no,2.5\n2,yes,4\n").usable_columns() == [2, 1, 0]
    assert read_text("smokes,age,pulse\nno,20,60\nyes,30,70\n").usable_columns() == [1, 2, 0]


def test_a_constant_called_x_is_still_x():
    assert read_text("x,y,error\n1,2,0.1\n1,3,0.2\n1,5,0.1\n").usable_columns()[:2] == [0, 1]


def test_unnamed_years_are_no_row_numbers():
    assert read_text(",a,b\n2019,1.5,2\n2020,2.5,4\n").usable_columns()[0] == 0


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("Date", "201912|202001", ["2019-12-01", "2020-01-01"]),
        ("Monat", "12.2019|01.2020", ["2019-12-01", "2020-01-01"]),
        ("MESS_DATUM", "2020011323|2020011400", ["2020-01-13 23:00:00", "2020-01-14"]),
        ("TIMESTAMP_START", "202001132330", ["2020-01-13 23:30:00"]),
        ("Date", "21916|29221", ["1960-01-01", "1980-01-01"]),
        ("Date (DD/MM/YYYY)", "01/02/2024", ["2024-02-01"]),
        ("Date (mm/dd/yy)", "01/02/24", ["2024-01-02"]),
        ("Date (DD/MM/YYYY)", "01/02/2024|01/13/2024", ["2024-01-02", "2024-01-13"]),
        ("When", "08/18/10 02:00:00  PM", ["2010-08-18 14:00:00"]),
        ("When", "13JAN2020:10:00:00", ["2020-01-13 10:00:00"]),
    ],
)
def test_dates(name, cells, expected):
    assert dates(table_of(name, cells).columns[0]) == expected


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("Timestamp", "1701011200|1701011201", "number"),
        ("Timestamp", "45322|45323", "number"),
        ("Date", "1958.2027|1958.2877", "number"),
        ("Date", "201912|201913", "number"),
        ("Period", "1.2005|2.2010", "number"),
        ("Years", "2006-10|2011-15", "text"),
        ("Tag", "13.5.|14.5.", "text"),
    ],
)
def test_what_is_no_date(name, cells, kind):
    assert table_of(name, cells).columns[0].kind == kind


@pytest.mark.parametrize(
    ("name", "cells", "minutes"),
    [
        ("t", "9:5:7|9:5:37", [545 + 7 / 60, 545 + 37 / 60]),
        ("t", "23:58|23:59|0:00|0:01", [1438, 1439, 1440, 1441]),
        ("t", "14:00|15:00|9:00|10:00", [840, 900, 540, 600]),
    ],
)
def test_times_of_day(name, cells, minutes):
    assert table_of(name, cells).columns[0].values * 1440 == pytest.approx(minutes)


@pytest.mark.parametrize(
    ("name", "cells", "seconds"),
    [
        ("t", "59:30|1:00:30", [3570, 3630]),
        ("t (mm:ss)", "1:30|2:00", [90, 120]),
        ("t (hh:mm:ss)", "0:30|2:00:30", [1800, 7230]),
        ("t", "0:08.11|1:05.3", [8.11, 65.3]),
        ("t", "0:00:00|0:00:30|0:01:00", [0, 30, 60]),
        ("t", "23:00:00|24:00:00|125:30:00", [82_800, 86_400, 451_800]),
        ("t", "0 days 23:00:00|1 days 01:00:00", [82_800, 90_000]),
        ("Elapsed", "9:00:00|10:00:00", [32_400, 36_000]),
    ],
)
def test_elapsed_times_are_seconds(name, cells, seconds):
    column = table_of(name, cells).columns[0]
    assert (column.values.tolist(), column.kind, column.unit, column.question) == (
        seconds,
        "number",
        "s",
        None,
    )


def test_times_take_the_date_beside_them():
    dotted = read_text("Datum;Zeit;y\n13.01.2020;10.11.00;1\n").columns[1]
    first = read_text("t,day,y\n9:00,2020-01-13,1\n9:30,2020-01-13,2\n").columns[0]
    assert (dates(dotted), dates(first)[1]) == (["2020-01-13 10:11:00"], "2020-01-13 09:30:00")


@pytest.mark.parametrize(
    ("text", "index"),
    [
        ("Date,Time\n2020-01-13,1:05:00\n2020-01-14,1:03:00\n", 1),
        ("Date,Duration,km\n2020-01-13,1:05:00,10\n2020-01-14,1:03:00,11\n", 1),
        ("Date,Time,km\n2020-01-13,3:43.1,10\n2020-01-14,3:42.5,11\n", 1),
        ("Time,Date,km\n1:05:00,2020-01-13,10\n1:03:00,2020-01-14,11\n", 0),
    ],
)
def test_race_times_take_no_date(text, index):
    assert read_text(text).columns[index].values[0] in (3900, 223.1)


@pytest.mark.parametrize(
    ("cells", "note"),
    [("1|2|9.9E+37", "9.9e+37"), ("1|2|9999", "9999"), ("500|1 kHz|2 kHz", "no unit"), ("1|2*", "footnote")],
)
def test_doubtful_numbers_are_noted(cells, note):
    (given,) = table_of("x", cells).notes
    assert note in given


def test_a_flag_is_not_taken_for_the_unit_of_its_column():
    np.testing.assert_array_equal(table_of("x", "900 m|950 m|1 b").columns[0].values, [900, 950, np.nan])


def test_a_missing_value_declared_in_a_long_sentence():
    sentence = "The value for missing data, which could not be worked out or lay beyond the record: -999"
    assert np.isnan(read_text(f"{sentence}\nx,y\n1,-999\n2,3\n").columns[1].values[0])
