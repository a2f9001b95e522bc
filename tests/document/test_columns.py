"""Computed columns and uncertainties."""

from dataclasses import replace

import numpy as np
import pytest

from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.column_edits import (
    define_column,
    definition,
    read_uncertainty,
    remove_column,
    set_uncertainty,
)
from likeline.document.computed import recomputed
from likeline.document.document import Document, RowFilter, Variables
from likeline.document.fit_rows import gather
from likeline.document.reread import carried_over
from likeline.document.table import DataTable, as_rows
from likeline.stats.base.failure import SpecError
from likeline.storage.format import DocumentError, decode, encode

L, T10 = np.array([0.2, 0.4, 0.6, 0.8, 1.0]), np.array([9.0, 12.6, 15.6, 17.9, 20.1])


def prepared(*formulas, y=None, x=None, **uncertainties):
    document = Document(DataTable.from_values({"L": L, "t10 (s)": T10, "dt": T10 / 50}))
    for formula in formulas:
        document = define_column(document, formula)[0]
    for name, text in uncertainties.items():
        index = place(document, name)
        document = set_uncertainty(document, index, read_uncertainty(text, index) or place(document, text))
    chosen = {"y": y and place(document, y), "x": x and (place(document, x),)}
    return edits.with_variables(document, **{axis: index for axis, index in chosen.items() if index})


def place(document, name):
    return [column.name.removesuffix(" (s)") for column in document.table.columns].index(name)


def cells(document, name):
    return document.table.columns[place(document, name)].values(document.table.size)


def test_a_chain_of_columns_follows_edits_and_new_rows():
    document = prepared("T = t10/10", "T^2", "k = 2*pi")
    assert cells(document, "T²") == pytest.approx(T10**2 / 100)
    document = edits.with_cells(edits.add_rows(document, 2), as_rows([1, 5]), {1: np.array([np.nan, 30])})
    assert cells(document, "T²") == pytest.approx(
        [0.81, np.nan, *(T10[2:] ** 2 / 100), 9, np.nan], nan_ok=True
    )
    assert cells(document, "k") == pytest.approx([2 * np.pi] * 7)
    assert cells(define_column(document, "T = t10/5")[0], "T²")[[0, 5]] == pytest.approx([3.24, 36])


@pytest.mark.parametrize(
    ("formulas", "message"),
    [
        (["a = a + 1"], "circle: “a” needs itself"),
        (["a = L", "b = a", "a = b*2"], "circle: “[ab]” needs “[ab]”, which needs"),
        (["a = mass*2"], "“mass”, but no column has that name"),
        (["L = 2*dt"], "column called “L” already"),
        (["a = "], "empty"),
        (["a = __import__('os')"], "cannot contain"),
    ],
)
def test_a_bad_formula_is_refused_with_its_cause(formulas, message):
    with pytest.raises(SpecError, match=message):
        prepared(*formulas)


def test_a_row_left_out_names_the_column_where_its_gap_begins():
    document = edits.with_cells(prepared("r = sqrt(t10 - 10)", y="r"), as_rows([2]), {1: np.array([np.nan])})
    reasons = dict(gather(document.table, document.variables).left_out())
    assert reasons == {1: "r cannot be computed from this row’s values", 3: "t10 (s) is blank"}


@pytest.mark.parametrize(
    ("given", "errors"), [("0.2", 0.2 + 0 * T10), ("3%", 0.03 * T10), ("√N", T10**0.5), ("dt", T10 / 50)]
)
def test_an_uncertainty_is_carried_through_formulas_and_transforms(given, errors):
    document = prepared("T = t10/10", "T2 = T^2", y="T2", t10=given)
    assert analyse(document).points.data.y_error == pytest.approx(2 * T10 * errors / 100)
    logged = edits.with_variables(document, y_transform="log")
    assert analyse(logged).points.data.y_error == pytest.approx(2 * errors / T10)


def test_a_source_that_comes_by_two_ways_counts_once():
    document = prepared("T = t10/10", "g = L/(T*t10)", "one = T/t10", t10="0.2", L="0.01")
    assert cells(document, "g ±") == pytest.approx(cells(document, "g") * np.hypot(0.01 / L, 0.4 / T10))
    assert cells(document, "one ±") == pytest.approx(0, abs=1e-15)


def test_a_computed_column_may_have_an_uncertainty_of_its_own():
    document = prepared("T = t10/10", "T2 = T^2", y="T2", t10="0.2", T="1%")
    assert cells(document, "T2 ±") == pytest.approx(0.02 * cells(document, "T2"))
    document = set_uncertainty(document, place(document, "T"), None)
    assert analyse(document).points.data.y_error == pytest.approx(0.004 * T10)
    document = set_uncertainty(document, 1, None)
    assert ([c.name for c in document.table.columns][3:], document.variables.errors) == (["T", "T2"], None)


def test_the_uncertainty_of_x_becomes_its_error_bars_once_y_has_some():
    waiting = analyse(prepared(L="0.01")).points
    assert "x_error" not in waiting.data.extra
    assert "uncertainty of L is not used" in waiting.notes[0]
    for order in ({"L": "0.01", "t10": "0.2"}, {"t10": "0.2", "L": "0.01"}):
        document = edits.with_variables(prepared(**order), x_transform="sqrt")
        assert gather(document.table, document.variables).data.extra["x_error"] == pytest.approx(
            0.005 / L**0.5
        )


def test_x_and_y_that_share_an_uncertain_column_are_refused():
    assert "both rest on “L”" in analyse(prepared("r = t10/L", y="r", L="0.01")).failure.text


def test_error_bars_that_were_chosen_first_are_carried_into_a_new_column():
    document, index = define_column(edits.with_variables(prepared(), errors=2), "T = t10/10")
    assert analyse(edits.with_variables(document, y=index)).points.data.y_error == pytest.approx(T10 / 500)


def test_a_renamed_column_is_renamed_in_formulas_and_error_bars():
    document = edits.rename_column(prepared("T = t10/10 + sqrt(L)", t10="0.2"), 1, "ten swings")
    document = edits.rename_column(document, 0, "sqrt")
    assert definition(document.table.columns, 3) == "T = {ten swings}/10 + sqrt(sqrt)"
    assert cells(document, "ten swings ±").tolist() == [0.2] * 5


def test_removing_a_column_keeps_the_others_in_their_roles():
    document = prepared("a = 2*L", "T = t10/10", "T2 = T^2", y="T2", t10="0.2")
    document = edits.with_variables(document, filters=(RowFilter(place(document, "T"), ">", 1.0),))
    assert (
        analyse(remove_column(document, 3)).fit.parameters.tolist()
        == analyse(document).fit.parameters.tolist()
    )
    with pytest.raises(SpecError, match="“T2” is computed from “T”"):
        remove_column(document, place(document, "T"))
    back = analyse(remove_column(document, place(document, "T2"))).points.data
    assert (back.y_name, back.y_error.tolist()) == ("T", pytest.approx([0.02] * 4))


@pytest.mark.parametrize("formula", ["v = (t10/10)^2", "v = ln(t10)/L", "v = 1/t10", "v = L*t10"])
def test_a_computed_point_moves_by_way_of_its_measurement(formula):
    document = prepared(formula, "u = 1/L", x="u", y="v")
    wanted = 1.7 * cells(document, "v")[2]
    moved = edits.move_point(document, 2, 2.5, wanted)
    assert (cells(moved, "L")[2], cells(moved, "v")[2]) == pytest.approx((0.4, wanted), rel=1e-10)
    assert cells(moved, "t10")[2] > 0


def test_a_point_does_not_move_to_where_its_formula_cannot_go():
    document = prepared("v = t10^2", y="v")
    assert edits.move_point(document, 2, 0.5, -1.0) is document


def test_sparse_updates_agree_with_working_everything_out_again():
    rng, document = np.random.default_rng(3), prepared("T = t10/10", "g = L/T^2", t10="dt", L="2%")
    for _ in range(40):
        document = edits.add_rows(document, int(rng.random() < 0.2))
        rows = as_rows([rng.integers(document.table.size)])
        document = edits.with_cells(document, rows, {int(rng.integers(3)): rng.uniform(1, 2, 1)})
    length, time, error = (cells(document, name) for name in ("L", "t10", "dt"))
    g = 100 * length / time**2
    assert cells(document, "g ±") == pytest.approx(g * np.hypot(0.02, 2 * error / time), nan_ok=True)
    assert np.array_equal(
        cells(replace(document, table=recomputed(document.table, None)), "g"), cells(document, "g"), True
    )


def test_definitions_are_saved_and_a_broken_one_is_named():
    document = prepared("T = t10/10", y="T", t10="2%")
    document = edits.with_variables(document, fit_range=(0.3, None), filters=(RowFilter(2, "<", 0.4),))
    opened = decode(encode(document))
    assert opened.variables == document.variables
    opened = edits.with_cells(opened, as_rows([1]), {1: np.array([50.0])})
    assert (cells(opened, "T")[1], cells(opened, "T ±")[1]) == pytest.approx((5, 0.1))
    for old, new in ((b"{t10 (s)}/10", b"T/10"), (b"{t10 (s)}/10", b"q/10"), (b'"of":1', b'"of":99')):
        with pytest.raises(DocumentError, match="damaged"):
            decode(encode(document).replace(old, new))


def test_reading_the_file_again_keeps_what_was_set_up():
    document = prepared("T = t10/10", "w = dt*2", y="T", t10="0.2")
    document = edits.with_variables(document, fit_range=(0.3, None))
    table = DataTable.from_values({"n": L, "t10 (s)": 2 * T10, "L": L, "m": L})
    after, lost = carried_over(document, table, Variables((2,), 0))
    data = analyse(after).points.data
    assert (data.y, data.y_error, lost) == (pytest.approx(T10[1:] / 5), pytest.approx([0.02] * 4), ["w"])


def test_error_bars_that_are_plotted_outlast_their_uncertainty():
    document = prepared(y="t10 ±", t10="10%")
    assert analyse(set_uncertainty(document, 1, None)).points.data.y == pytest.approx(T10 / 10)
    with pytest.raises(SpecError, match="would go too"):
        remove_column(document, 1)
