import numpy as np
import pytest

from likeline.ui.plots.core.ticks import rounded_outwards, ticks


@pytest.mark.parametrize("seed", range(5))
def test_labels_are_short_and_distinct_at_any_offset_and_scale(seed):
    rng = np.random.default_rng(seed)
    for _ in range(400):
        width = 10 ** rng.uniform(-20, 20)
        low = width * rng.choice([0, -0.5, -1, 1]) * 10 ** rng.uniform(0, 11)
        marks = ticks((low, low + width), rng.uniform(2, 12), "linear").marks
        labels = [label for _, label in marks]
        assert len(set(labels)) == len(labels) >= 2 and max(map(len, labels)) <= 7, (low, width)
        assert all(low - width * 1e-3 <= at <= low + width * 1.001 for at, _ in marks)
        wider = rounded_outwards((low, low + width))
        assert wider[0] <= low + width * 1e-3 and wider[1] >= low + width * 0.999


def test_an_offset_goes_into_the_axis_name():
    found = ticks((1.7e12, 1.7e12 + 4), 4, "linear")
    assert [label for _, label in found.marks] == list("01234") and found.remark == "+ 1700000000000"


@pytest.mark.parametrize(
    ("span", "first", "remark"),
    [
        ((19723, 19730), "2 Jan", "2024"),
        ((19723.4, 19723.6), "10:00", "2024-01-01"),
        ((-3000, 19000), "1970", ""),
    ],
)
def test_dates_are_spelt_for_their_span(span, first, remark):
    found = ticks(span, 9, "date")
    assert (found.marks[0][1], found.remark) == (first, remark)


def test_a_log_axis_marks_powers_of_ten():
    assert ticks((-0.2, 3.2), 5, "log").marks == ((0, "1"), (1, "10"), (2, "100"), (3, "1000"))
