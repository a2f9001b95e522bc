"""Reports say only what is so of bounds, groups and tests."""

import csv

from likeline.analysis.analysis import analyse
from likeline.analysis.comparison import nested_text
from likeline.document import edits
from likeline.reports.content import summarise
from likeline.reports.points_csv import points_csv
from likeline.stats.inference.nested import NestedTest
from likeline.storage.examples import example


def test_a_parameter_that_reached_its_bound_is_not_said_to_be_held():
    analysis = analyse(edits.set_model(example("study").document(), bounds=(("slope", None, 0.0),)))
    assert analysis.fit.model.at_bounds == {"slope": 0.0}
    methods = summarise(analysis).methods
    assert "bounded by slope ≤ 0" in methods and "held" not in methods


def test_the_points_csv_adds_a_transformed_x_and_no_column_of_group_codes():
    document = edits.with_variables(example("enzyme").document(), x_transform="sqrt")
    group = document.table.columns[document.variables.group].name
    titles = next(csv.reader(b"".join(points_csv(analyse(document))).decode().splitlines()))
    assert [title for title in titles if title.startswith(group)] == [group]
    assert sum(title.startswith("√") for title in titles) == 1


def test_a_vanishing_p_value_reads_as_an_inequality():
    assert nested_text(NestedTest(4.2, 1, 20, 0.054)) == "F(1, 20) = 4.20, p = 0.054"
    assert nested_text(NestedTest(9e3, 2, None, 0.0)) == "likelihood ratio χ²(2) = 9000, p < 10⁻³⁰⁰"
