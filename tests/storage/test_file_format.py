import json
import random
from dataclasses import replace

import numpy as np
import pytest

from likeline.analysis import pins
from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.document import Document, MyLine
from likeline.document.table import DataTable
from likeline.reports.json_report import json_report
from likeline.reports.points_csv import points_csv
from likeline.reports.text_report import text_report
from likeline.storage.format import DocumentError, decode, encode, encode_chunks, from_record, to_record
from likeline.storage.records import Setup
from tests.document.documents import bits, random_document


def plain():
    data = DataTable.from_values({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})
    document = edits.move_point(Document(replace(data, measured=True)), 2, None, 6.0)
    analysis = analyse(edits.exclude_rows(edits.add_point(document, 6, 7), np.array([0])))
    line = edits.as_my_line(analysis.fit.best)
    return edits.with_my_line(pins.pin_fit(analysis), line)


@pytest.mark.parametrize("seed", range(60))
def test_round_trip_keeps_every_bit(seed):
    document = random_document(seed)
    raw = encode(document)
    assert bits(decode(raw)) == bits(document)
    assert bits(from_record(json.loads(json.dumps(to_record(document), allow_nan=False)))) == bits(document)


def test_long_columns_are_written_in_small_pieces():
    document = random_document(1, n=150_000)
    chunks = list(encode_chunks(document))
    assert max(map(len, chunks)) < 1_000_000
    assert bits(decode(b"".join(chunks))) == bits(document)


def test_short_columns_are_readable_and_edits_stay_apart():
    raw = encode(plain())
    assert json.loads(raw)["data"]["columns"][1]["values"] == [2, 4, 5, 4, 5]
    assert analyse(decode(raw)).points.altered.tolist() == [2, 5]


def test_a_record_needs_only_its_columns():
    columns = [{"name": "x", "values": [1, 2, None]}, {"name": "y", "values": [3, 5, "inf"]}]
    document = from_record({"data": {"columns": columns}, "setup": {"sigma": 1}})
    assert analyse(document).fit.parameters.tolist() == pytest.approx([1, 2])


def test_a_pin_of_a_named_curve_far_from_zero_survives():
    x = 20_000 + np.arange(8.0)
    data = DataTable.from_values({"x": x, "y": np.exp(0.3 * (x - x[0])) + np.sin(x) / 10})
    document = pins.pin_fit(analyse(Document(data, model=Setup("exponential").model())))
    assert document.pins[0].frame
    assert decode(encode(document)).same_settings(document)


def test_a_setting_that_could_not_be_loaded_does_not_cost_the_data():
    document = edits.with_display(
        replace(plain(), my_line=MyLine((np.inf, 1.0), ((0.0, 1.0),))), bells=np.False_
    )
    document = edits.with_table(
        edits.with_viewport(document, x_range=(np.float64(2), 2.0)), title="caf\udce9"
    )
    loaded = decode(encode(document))
    assert bits(loaded.table.columns) == bits(document.table.columns)
    assert loaded.same_settings(replace(document, my_line=None)) and loaded.viewport.x_range is None
    assert loaded.table.title == "caf?"


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"", "not a Likeline document"),
        (b"x,y\n1,2\n", "not a Likeline document"),
        (b'{"format": "other"}', "not a Likeline document"),
        (b"\xff\xfe\x00", "not a Likeline document"),
        (b'{"format": "likeline", "version": 3, "data": 0}', "newer Likeline"),
        (b'{"format": "likeline", "version": 1, "data": {"col', "damaged"),
        pytest.param(b'{"format": "likeline", "a": ' + b"[" * 100_000, "damaged", id="deep"),
    ],
)
def test_other_files_are_named_for_what_they_are(raw, message):
    with pytest.raises(DocumentError, match=message):
        decode(raw)


def put(record, path, value):
    for step in path[:-1]:
        record = record[step]
    record[path[-1]] = value


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (("variables", "y"), -1, "column does not exist"),
        (("variables", "x"), [], "column does not exist"),
        (("data", "added"), 10**9, "added rows"),
        (("data", "excluded"), [2, 1], "out of order"),
        (("data", "removed"), [6], "out of range"),
        (("data", "set_aside"), {"9": "why"}, "set aside"),
        (("data", "lines"), [5, 4, 3, 2, 1], "line numbers"),
        (("data", "columns", 1, "values"), [1], "1 values for 5 rows"),
        (("data", "columns", 1, "values"), {"packed": ["AAAA"]}, "damaged"),
        (("data", "columns", 1, "edited_values"), [], "edits of column 2"),
        (("setup", "curve"), "__import__('os')", "setup.curve"),
        (("setup", "sigma"), 0, "setup.sigma"),
        (("setup", "noixe"), "laplace", "noixe.*newer Likeline"),
        (("scene", "my_line", "frame"), [[0, 0]], "scene.my_line"),
        (("scene", "pins", 0, "theta"), [1], "scene.pins"),
        (("scene", "sampling", "count"), 10**12, "scene.sampling"),
        (("scene", "predict_at"), [1, 2], "scene.predict_at"),
        (("view", "x_range"), [-1e308, 1e308], "view.x_range"),
    ],
)
def test_damage_is_named(path, value, cause):
    record = to_record(plain())
    put(record, path, value)
    with pytest.raises(DocumentError, match=cause):
        from_record(record)


def paths(node, path=()):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield (*path, key)
        yield from paths(node[key], (*path, key))


def loads_and_works(raw):
    try:
        document = decode(raw)
    except DocumentError as error:
        assert str(error).isprintable()
        return False
    analysis = analyse(document)
    pins.drawable(analysis)
    if analysis.fit and document.display.show_my_line:
        assert analysis.my_line.theta.shape == analysis.fit.best.theta.shape
        assert analysis.my_score.sse.shape == (1,)
    assert decode(encode(document)).same_settings(document)
    assert next(points_csv(analysis))
    if analysis.fit:
        assert json.loads("".join(json_report(analysis)))["n"] == analysis.fit.n
        assert "".join(text_report(analysis))
    return True


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_mutated_file_is_refused_or_works():
    rng, raw = random.Random(1), encode(plain())
    odd = [
        None,
        True,
        -1,
        0,
        1,
        7,
        2**63,
        10**30,
        -1e308,
        1e-320,
        "",
        "inf",
        "poly:9",
        "poisson",
        [],
        [0],
        [[]],
        {},
    ]
    outcomes, places = [], list(paths(json.loads(raw)))
    for _ in range(1200):
        record = json.loads(raw)
        put(record, rng.choice(places), rng.choice(odd))
        outcomes.append(loads_and_works(json.dumps(record).encode()))
    for _ in range(400):
        at = rng.randrange(len(raw))
        outcomes.append(loads_and_works(raw[:at] + rng.randbytes(rng.randrange(2)) + raw[at + 1 :]))
    assert 0.05 < np.mean(outcomes) < 0.6
