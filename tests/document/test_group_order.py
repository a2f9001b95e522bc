"""Groups come in the order in which a person would list them."""

import pytest

from likeline.analysis.analysis import analyse
from likeline.document.document import Document, Variables
from likeline.document.table import DataTable
from likeline.tables.reader import read_text


def test_numbers_within_labels_rise_and_each_group_keeps_its_points():
    rows = "".join(f"dose {g},{x},{g * x + (x == 2)}\n" for g in (10, 2, 0.5, 30) for x in (1, 2, 3))
    table = DataTable.from_table(read_text("g,x,y\n" + rows), "doses")
    analysis = analyse(Document(table, Variables((1,), 2, group=0)))
    assert analysis.fit.data.groups == ("dose 0.5", "dose 2", "dose 10", "dose 30")
    slopes = [analysis.fit.estimates[f"slope[{label}]"] for label in analysis.fit.data.groups]
    assert slopes == pytest.approx([0.5, 2, 10, 30]) and analysis.points.locate(0).x[-1] == 2
