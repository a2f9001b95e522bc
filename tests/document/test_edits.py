from dataclasses import replace

import numpy as np
import pytest

from likeline.analysis import pins
from likeline.analysis.analysis import analyse, draft_analysis
from likeline.analysis.drag import Drag
from likeline.document import edits
from likeline.document.document import Document, Variables
from likeline.document.table import DataTable, as_rows
from likeline.storage.records import Setup


def table(measured=False, **columns):
    return Document(replace(DataTable.from_values(columns), measured=measured))


@pytest.mark.parametrize("seed", range(10))
def test_sparse_edits_match_a_plain_list_of_rows(seed):
    rng = np.random.default_rng(seed)
    rows = {row: [*rng.normal(size=2), False] for row in range(8)}
    document = table(x=[row[0] for row in rows.values()], y=[row[1] for row in rows.values()])
    for _ in range(60):
        row, (x, y), action = int(rng.choice(list(rows))), rng.normal(size=2), rng.integers(4)
        if action == 0 or len(rows) < 3:
            rows[document.table.size] = [x, y, False]
            document = edits.add_point(document, x, y)
        elif action == 1:
            rows[row][:2] = x, y
            document = edits.move_point(document, row, x, y)
        elif action == 2:
            rows[row][2] = not rows[row][2]
            document = edits.toggle_excluded(document, as_rows([row]))
        else:
            del rows[row]
            document = edits.remove_rows(document, as_rows([row]))
        points = analyse(document).points
        fitted = [(row, x, y) for row, (x, y, excluded) in rows.items() if not excluded]
        assert list(zip(points.rows, points.data.x[0], points.data.y, strict=True)) == fitted
        assert set(document.table.columns[0].edited_rows) <= set(rows)
        assert list(points.excluded.rows) == [row for row in rows if rows[row][2]]
        assert list(points.data.lines) == [row + 1 for row, _, _ in fitted]


def test_each_row_left_out_has_its_line_and_reason():
    document = table(x=[1, 2, np.nan, 4, 5, 6, 7], y=[1, 0, 3, np.inf, 5, 6, 8])
    document = edits.exclude_rows(edits.with_variables(document, y_transform="log"), as_rows([4]))
    assert list(analyse(document).points.left_out()) == [
        (2, "y is 0, outside the domain of log"),
        (3, "x is blank"),
        (4, "y is infinite"),
        (5, "excluded by you"),
    ]


def test_a_measurement_that_is_put_back_is_no_longer_marked():
    document = edits.move_point(table(True, x=[1, 2, 3], y=[1, 3, 2]), 1, 2, 9)
    assert list(analyse(edits.add_point(document, 4, 4)).points.altered) == [1, 3]
    assert not len(analyse(edits.move_point(document, 1, 2, 3)).points.altered)


@pytest.mark.parametrize(
    ("transform", "function"),
    [
        ("log", np.log),
        ("log10", np.log10),
        ("sqrt", np.sqrt),
        ("square", np.square),
        ("reciprocal", np.reciprocal),
    ],
)
def test_a_transform_carries_error_bars_and_can_be_dragged_through(transform, function):
    y = np.array([2.0, 3.0, 5.0])
    document = replace(
        table(x=[1, 2, 3], y=y, error=[0.1] * 3), variables=Variables(errors=2, y_transform=transform)
    )
    slope = (function(y + 1e-6) - function(y - 1e-6)) / 2e-6
    assert analyse(document).points.data.y_error == pytest.approx(0.1 * np.abs(slope))
    assert analyse(edits.move_point(document, 0, None, 0.7)).points.data.y[0] == pytest.approx(0.7)


def test_a_zero_weight_is_left_out_and_a_negative_one_refused():
    def weighted(weights):
        return analyse(
            replace(
                table(x=[1, 2, 3, 4], y=[1, 3, 2, 5], w=weights),
                variables=Variables(errors=2, errors_are="weights"),
            )
        )

    assert list(weighted([1, 0, 1, 1]).points.left_out()) == [(2, "its weight is zero")]
    assert "row 3" in weighted([1, 1, -1, 1]).failure.text


def test_moving_my_line_refits_nothing():
    first = analyse(table(x=[1, 2, 3], y=[1, 3, 2]))
    moved = edits.with_my_line(first.document, first.moved_to(first.fit.best.with_parameter(1, 4.0)))
    assert draft_analysis(moved, first).fit is first.fit and analyse(moved, first).my_line.parameters[
        1
    ] == pytest.approx(4)


@pytest.mark.parametrize("curve", ["line", "origin", "poly:3", "exponential"])
def test_a_pin_keeps_its_curve_on_dates_after_the_data_changes(curve):
    x = 19_000 + np.arange(8.0)
    analysis = analyse(
        replace(table(x=x, y=np.exp(0.2 * (x - x[0])) + np.cos(x) / 9), model=Setup(curve).model())
    )
    later = analyse(edits.add_point(edits.set_model(pins.pin_fit(analysis), curve="constant"), 19_500, 1))
    ((_, _, pinned),) = pins.drawable(later)
    assert pinned((x,)) == pytest.approx(analysis.fit.best((x,)))


@pytest.mark.parametrize("n", [30, 20_000])
def test_drag_frames_equal_a_fresh_fit_even_after_a_trip_to_1e12(n):
    rng = np.random.default_rng(n)
    document = replace(table(x=rng.uniform(0, 10, n), y=rng.normal(size=n)), model=Setup("poly:2").model())
    drag = Drag(analyse(document), 3)
    for x, y in [*rng.uniform(0, 10, (1000, 2)), (5, 1e12), (1e12, 1e12), (4, 2)]:
        moved = edits.move_point(document, 3, x, y)
        frame = drag.frame(moved)
    fresh = analyse(moved).fit
    assert frame.fit.parameters == pytest.approx(fresh.parameters, rel=1e-10)
    assert frame.fit.log_likelihood == pytest.approx(fresh.log_likelihood, rel=1e-12)


def test_rows_that_were_added_and_removed_again_do_not_pile_up():
    document = Document(DataTable.from_values({"x": [0.0, 1.0], "y": [5.0, 6.0]}))
    document = edits.remove_rows(document, as_rows([0]))
    kept = [1.0]
    for step in range(2, 900):
        document = edits.add_point(document, float(step), 0.0)
        last = as_rows([document.table.size - 1])
        if step % 100:
            document = edits.remove_rows(document, last)
        else:
            kept.append(float(step))
            document = edits.exclude_rows(document, last) if step == 300 else document
    table = document.table
    assert len(table.removed) <= 256 and table.columns[0].at(table.rows()).tolist() == kept
    assert table.columns[0].at(table.excluded).tolist() == [300.0]


def test_bounds_and_sharing_follow_a_renamed_column_and_go_with_a_dropped_one():
    table = DataTable.from_values({name: [1.0, 2.0] for name in ("a", "b", "c", "y")})
    asked = {"bounds": (("a", 0.0, None), ("b", None, 1.0)), "shared": ("a",)}
    document = edits.set_model(Document(table, Variables((0, 1, 2), 3)), **asked)
    renamed = edits.rename_column(document, 0, "dose").model
    assert (set(renamed.bounds), renamed.shared) == ({"dose", "b"}, ("dose",))
    dropped = edits.with_variables(document, x=(1, 2)).model
    assert (set(dropped.bounds), dropped.shared) == ({"b"}, ())
