import random
from datetime import UTC, datetime, timedelta

import pytest

from likeline.tables.cells.cells import format_date, parse_cell


def days(*moment):
    return datetime(*moment, tzinfo=UTC).timestamp() / 86400


NUMBERS = {
    "1.200": 1.2,
    "0,125": 0.125,
    " 2,5 ": 2.5,
    ".5": 0.5,
    "5.": 5,
    "5,-": 5,
    "−3": -3,
    "3.5-": -3.5,
    "($1,200.50)": -1200.5,
    "-€ 4": -4,
    "1.234,5 €": 1234.5,
    "1\u202f234,5": 1234.5,
    "1'234.5": 1234.5,
    "12,34,567.5": 1234567.5,
    "12 %": 12,
    "1,5E-3": 0.0015,
    "1.5D+02": 150,
    '="12"': 12,
    "１２．５": 12.5,
}
DATES = {
    "2024-01-31": (2024, 1, 31),
    "2024-01-31T10:30:15.25Z": (2024, 1, 31, 10, 30, 15, 250000),
    "2024-01-31 10:30+05:30": (2024, 1, 31, 5),
    "2024-01-31 10:30:00 GMT-0200": (2024, 1, 31, 12, 30),
    "20240131T103000": (2024, 1, 31, 10, 30),
    "01.02.2024": (2024, 2, 1),
    "31/01/2024": (2024, 1, 31),
    "1/31/24 12:05 AM": (2024, 1, 31, 0, 5),
    "1/31/99 12:05 p.m.": (1999, 1, 31, 12, 5),
    "31-Jan-24": (2024, 1, 31),
    "Wednesday, January 31st, 2024": (2024, 1, 31),
    "3. März 2024": (2024, 3, 3),
    "3 de agosto de 2024": (2024, 8, 3),
    "Thu Apr 20 21:15:04 CEST 2017": (2017, 4, 20, 19, 15, 4),
    "2024年1月31日": (2024, 1, 31),
    "2024-02": (2024, 2, 1),
    "Feb 1850": (1850, 2, 1),
    "2024 Q3": (2024, 7, 1),
    "06:00": (1970, 1, 1, 6),
    "01:30.5": (1970, 1, 1, 0, 1, 30, 500000),
}


@pytest.mark.parametrize("text", NUMBERS)
def test_numbers(text):
    assert parse_cell(text, "number") == NUMBERS[text]


@pytest.mark.parametrize("text", DATES)
def test_dates(text):
    assert parse_cell(text, "date") == days(*DATES[text])


@pytest.mark.parametrize(
    "text",
    ["", "1,200", "nan", "inf", "1e999", "<0.5", "1.2.3", "1,2,3", "--3", "(3", "5K", "3 mV", "2024-01-31"],
)
def test_what_is_no_number(text):
    assert parse_cell(text, "number") is None


@pytest.mark.parametrize(
    "text", ["01/02/2024", "2023-02-29", "13/13/2024", "2024-01-31 25:00", "12", "1 Foo 2024"]
)
def test_what_is_no_date(text):
    assert parse_cell(text, "date") is None


def test_numbers_round_as_float_does():
    rng = random.Random(1)
    for _ in range(500):
        text = f"{rng.getrandbits(20)}.{rng.getrandbits(90)}e{rng.randint(-320, 300)}"
        assert parse_cell(text, "number") == float(text)


def test_a_shown_date_reads_back():
    rng = random.Random(2)
    for _ in range(300):
        moment = datetime(1800, 1, 1) + timedelta(milliseconds=rng.randrange(10**13))
        text = moment.isoformat(" ", "milliseconds").removesuffix(".000")
        assert format_date(parse_cell(text, "date")) == text


def test_dates_are_shown_briefly():
    assert [format_date(value) for value in (0, 0.5, 1e12, float("nan"))] == [
        "1970-01-01",
        "1970-01-01 12:00:00",
        "1e+12",
        "",
    ]
