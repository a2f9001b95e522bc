"""Format 1 read `kx` as one name. What was saved then must give the same fit now."""

import json
from codecs import BOM_UTF8

import numpy as np
import pytest

from likeline.analysis import pins
from likeline.analysis.analysis import analyse
from likeline.lessons import lesson_file
from likeline.lessons.playback import Playback
from likeline.storage.format import decode, encode

X = np.arange(1.0, 7.0)
DATA = {"columns": [{"name": "x", "values": X.tolist()}, {"name": "y", "values": (3 * X**2 + 7).tolist()}]}
FORMULA = "a*x^2 + kx"


def saved(version, **settings):
    return json.dumps({"format": "likeline", "version": version, "data": DATA, **settings}).encode()


def estimates(document):
    fit = analyse(document).fit
    return dict(zip(fit.best.curve.names, fit.parameters, strict=True))


def test_a_parameter_called_kx_stays_one_parameter():
    document = decode(saved(1, setup={"curve": FORMULA, "starts": [["kx", 5]]}))
    assert estimates(document) == pytest.approx({"a": 3, "kx": 7})
    assert json.loads(encode(document))["version"] == 2
    assert estimates(decode(encode(document))) == pytest.approx({"a": 3, "kx": 7})
    assert set(estimates(decode(saved(2, setup={"curve": FORMULA})))) == {"a", "k"}


def test_a_pin_keeps_its_curve():
    pin = {"label": "Old", "variables": {}, "setup": {"curve": FORMULA}, "theta": [3, 7], "frame": []}
    ((_, _, curve),) = pins.drawable(analyse(decode(saved(1, scene={"pins": [pin]}))))
    assert curve((X,)) == pytest.approx(3 * X**2 + 7)


def test_a_lesson_keeps_its_curves_and_goals():
    steps = [
        {"start": {"data": 0}, "goal": {"kind": "curve_is", "name": FORMULA}},
        {"start": {"setup": {"curve": "bx + c*x^2"}}},
    ]
    file = {"format": "likeline-lesson", "version": 1, "lesson": {"steps": steps}}
    raw = json.dumps(file | {"tables": [json.loads(saved(1))]}).encode()
    lesson = lesson_file.decode(lesson_file.encode(lesson_file.decode(BOM_UTF8 + raw)))
    answered = Playback.begin(lesson).show_answer()
    assert estimates(answered.document) == pytest.approx({"a": 3, "kx": 7})
    assert estimates(answered.forward(answered.document).document) == pytest.approx({"bx": 7, "c": 3})


def test_a_byte_order_mark_is_no_damage():
    assert estimates(decode(BOM_UTF8 + saved(1, setup={"curve": FORMULA}))) == pytest.approx(
        {"a": 3, "kx": 7}
    )
