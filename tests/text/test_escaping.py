import ast
import csv

import pytest

from likeline.text.escaping import comment, csv_cell, one_line, string_literal
from tests.reports.cases import HOSTILE


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", " =1", HOSTILE[0]])
def test_a_cell_is_never_a_formula(text):
    assert next(csv.reader([csv_cell(text)])) == ["'" + one_line(text)]


def test_plain_cells_are_left_alone():
    assert [csv_cell(text) for text in ("mass (g)", "a;=b")] == ["mass (g)", '"a;=b"']


@pytest.mark.parametrize("text", HOSTILE)
def test_literals_and_comments_hold_any_text(text):
    assert string_literal(text).isascii()
    assert ast.literal_eval(string_literal(text)) == one_line(text)
    assert ast.parse(comment(text)).body == []
