"""Seeded untidy spellings of known numbers. Each is read right, at once or after one question."""

import csv
import io
import random
from datetime import datetime, timedelta

import numpy as np
import pytest

from likeline.tables.formats import delimited
from likeline.tables.layout import text_file
from likeline.tables.reader import read_table
from likeline.tables.table import ReadOptions

DATE_SPELLINGS = {
    "%Y-%m-%d": None,
    "%Y/%m/%d %H:%M": None,
    "%Y-%m-%dT%H:%M:%SZ": None,
    "%d.%m.%Y": None,
    "%d %b %Y": None,
    "%B %d, %Y": None,
    "%d/%m/%Y": "day-first",
    "%d-%m-%Y %H:%M:%S": "day-first",
    "%m/%d/%Y %I:%M %p": "month-first",
}


class Untidy:
    """A file's bytes, with the values and lines of its points."""

    def __init__(self, seed, count):
        self.rng = rng = random.Random(seed)
        self.separator = rng.choice([",", ",", ";", "\t", "|", " "])
        self.decimal = rng.choice(".,")
        self.encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
        self.dates = None
        self.names = rng.sample(["Zeit", "Größe", "cost", "T_°C", "x", "depth"], rng.randint(2, 4))
        spellers = [self._number_speller() for _ in self.names]
        if self.separator != " " and rng.random() < 0.3:
            spellers[0] = self._date_speller()
        self.labelled = rng.random() < 0.4
        self.has_header = rng.random() < 0.85
        self.quoting = csv.QUOTE_ALL if rng.random() < 0.15 else csv.QUOTE_MINIMAL
        self.trailing = [""] * (self.separator != " " and rng.random() < 0.15)
        self.text, self.values, self.lines = self._top(), [], []
        for row in range(count):
            self._add_row(row, spellers, count)
        self._add_bottom()
        ending = rng.choice(["\n", "\r\n", "\r"])
        self.data = (ending.join(self.text) + ending * rng.randint(0, 3)).encode(self.encoding)

    def _join(self, label, cells):
        out = io.StringIO()
        writer = csv.writer(out, delimiter=self.separator, quoting=self.quoting, lineterminator="")
        writer.writerow([label] * self.labelled + cells + self.trailing)
        return out.getvalue()

    def _top(self):
        titles = ["Pendulum, second try", "# logged on 2024-01-05", "", "Operator: A", "Rate: 50 Hz"]
        top = self.rng.sample(titles, self.rng.choice([0, 0, 1, 3])) if self.has_header else []
        if self.has_header:
            top.append(self._join("site", self.names))
            if self.rng.random() < 0.25:
                top.append(self._join("(name)", ["(m)"] * len(self.names)))
        return top

    def _add_row(self, row, spellers, count):
        rng = self.rng
        values, cells = map(list, zip(*(spell(row) for spell in spellers), strict=True))
        if count > 5 and rng.random() < 2 / count and (row or self.has_header):
            spoilt = rng.randrange(len(cells))
            gaps = ["NA", "#DIV/0!", "-", "nan", "broken", *[""] * (self.separator != " ")]
            values[spoilt], cells[spoilt] = np.nan, rng.choice(gaps)
        if row and rng.random() < 1 / count:
            self.text.append(rng.choice(["", "# paused, 3 s", self.separator * 2]))
        label = rng.choice(
            ["a", "Zürich"] if self.separator == " " else ["a", "Zürich", "Smith, J", "site 4"]
        )
        self.text.append(self._join(label, cells))
        self.values.append(values)
        self.lines.append(len(self.text))

    def _add_bottom(self):
        if self.labelled and self.rng.random() < 0.4:
            self.text.append(self._join(self.rng.choice(["Total", "Summe", "MEAN"]), ["7"] * len(self.names)))
        if self.rng.random() < 0.2:
            self.text += ["", "Source: our own measurements"]

    def _number_speller(self):
        rng = self.rng
        places, scale = rng.choice([0, 1, 2, 3, 6]), rng.choice([3, 900, 50_000, 3e6])
        spaced = self.separator != " "
        group = rng.choice(["", "", {".": ",", ",": "."}[self.decimal], *["\u00a0", "'"] * spaced])
        if group == "." and self.separator in ", ":
            places = places or 1  # between commas or spaces, a lone 1.200 is a decimal by rule
        exponent = not group and rng.random() < 0.2
        dress = rng.choice(["{}", "{}", "{}", "${}", "{}%", "{} €" if spaced else "£{}"])
        minus = "−" if self.encoding != "cp1252" and rng.random() < 0.2 else "-"

        def spell(_row):
            value = rng.uniform(-scale / 5, scale)
            plain = f"{value:.{places}e}" if exponent else f"{value:,.{places}f}"
            marks = str.maketrans({",": group, ".": self.decimal, "-": minus})
            return float(plain.replace(",", "")), dress.format(plain.translate(marks))

        return spell

    def _date_speller(self):
        spelling, self.dates = self.rng.choice(list(DATE_SPELLINGS.items()))
        step = timedelta(hours=self.rng.choice([7, 24, 500]))

        def spell(row):
            text = (datetime(2021, 3, 1) + row * step).strftime(spelling)
            return (datetime.strptime(text, spelling) - datetime(1970, 1, 1)) / timedelta(1), text

        return spell


def check(untidy, path):
    path.write_bytes(untidy.data)
    table = read_table(path)
    if any(column.question for column in table.columns):
        table = read_table(path, ReadOptions(decimal=untidy.decimal, dates=untidy.dates))
    columns = table.columns[untidy.labelled :]
    kept = np.delete(np.arange(len(table.lines)), list(table.set_aside))
    assert not any(column.question for column in columns)
    assert table.lines[kept].tolist() == untidy.lines
    np.testing.assert_array_equal(np.column_stack([column.values[kept] for column in columns]), untidy.values)
    if untidy.has_header:
        assert [column.name for column in columns] == untidy.names


@pytest.mark.parametrize("first_seed", range(0, 600, 100))
def test_small_files(first_seed, tmp_path):
    for seed in range(first_seed, first_seed + 100):
        check(Untidy(seed, [4, 9, 30][seed % 3]), tmp_path / f"{seed}.csv")


@pytest.mark.parametrize("first_seed", range(1000, 1060, 20))
def test_files_read_in_bulk(first_seed, tmp_path, monkeypatch):
    monkeypatch.setattr(text_file, "CHUNK_BYTES", 2000)
    monkeypatch.setattr(delimited, "BULK_BYTES", 0)
    for seed in range(first_seed, first_seed + 20):
        check(Untidy(seed, 400), tmp_path / f"{seed}.csv")
