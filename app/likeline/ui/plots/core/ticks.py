"""Where an axis's ticks go and what they say. Labels stay short, so that the margins never move."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from likeline.document.document import Span
from likeline.text.numbers import number, power_of_ten

AxisKind = Literal["linear", "log", "date", "whole"]

# Calendar steps: a numpy unit, how many of it, and its length in days.
_CALENDAR = [
    *(("s", count, count / 86400) for count in (1, 2, 5, 15, 30)),
    *(("m", count, count / 1440) for count in (1, 2, 5, 15, 30)),
    *(("h", count, count / 24) for count in (1, 3, 6, 12)),
    *(("D", count, count) for count in (1, 2, 7, 14)),
    *(("M", count, count * 30.4) for count in (1, 2, 3, 6)),
    *(("Y", count, count * 365.25) for count in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)),
]
_SPELLING = {"s": "%H:%M:%S", "m": "%H:%M", "h": "%H:%M", "D": "%d %b", "M": "%b %Y", "Y": "%Y"}
_FIRST_DAY, _LAST_DAY = -354_285, 2_932_896  # the years 1000 and 9999


@dataclass(frozen=True)
class Ticks:
    marks: tuple[tuple[float, str], ...] = ()
    remark: str = ""  # what the labels leave out, for the axis name: "× 10⁶"
    minor: tuple[float, ...] = ()  # unlabelled


def round_step(at_least: float) -> float:
    """The next of 1, 2, 5, 10, 20…"""
    power = 10.0 ** math.floor(math.log10(at_least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= at_least * (1 - 1e-9))


def rounded_outwards(span: Span, parts: int = 8) -> Span:
    """A slightly wider span with round ends, so that small changes in the data leave an axis alone."""
    low, high = span
    if not (high > low and math.isfinite(high - low)):
        return padded(span)
    step = round_step((high - low) / parts / 2)
    return math.floor(low / step) * step, math.ceil(high / step) * step


def padded(span: Span, share: float = 0.08) -> Span:
    low, high = span
    if not math.isfinite(high - low):
        return 0.0, 1.0
    room = (high - low) * share if high - low > abs(high) * 1e-14 else abs(high) * 0.1 or 1.0
    return low - room, high + room


def ticks(span: Span, room: float, kind: AxisKind) -> Ticks:
    """At most about `room` ticks. A log axis's span is in powers of ten."""
    low, high = span
    room = max(room, 2.6)
    if kind == "date" and _FIRST_DAY < low < high < _LAST_DAY and (high - low) * 86400 > max(room, 4):
        return _date_ticks(low, high, max(room * 0.7, 2.6))
    if kind == "log":
        return _log_ticks(max(low, -300), min(high, 300), room)
    step = round_step((high - low) / (room * (2 if kind == "whole" else 1)))  # counts have short labels
    if math.floor(high / step) <= math.ceil(low / step):  # one tick gives no sense of scale
        step = round_step(step / 2.6)
    return _linear_ticks(low, high, max(step, 1) if kind == "whole" else step)


def _linear_ticks(low: float, high: float, step: float) -> Ticks:
    counts = range(math.ceil(low / step), math.floor(high / step) + 1)
    remarks, offset = [], 0.0
    if max(abs(low), abs(high)) > step * 1e4:
        coarse = 10.0 ** math.ceil(math.log10(high - low) + 1)
        offset = round((low + high) / 2 / coarse) * coarse
    largest = max(abs(low - offset), abs(high - offset))
    needs_unit = largest >= 1e5 or step < 1e-3
    unit = 10.0 ** (3 * math.floor(math.log10(largest) / 3)) if needs_unit else 1.0
    if needs_unit:
        remarks.append(
            "× " + (number(unit, 1) if 1e-3 <= unit <= 1e3 else power_of_ten(round(math.log10(unit))))
        )
    if offset:
        remarks.append(f"{'+' if offset > 0 else '−'} {number(abs(offset), 15, trim=True)}")
    decimals = max(0, -math.floor(math.log10(step / unit) + 1e-9))
    labels = (f"{round((count * step - offset) / unit, decimals) + 0.0:.{decimals}f}" for count in counts)
    marks = tuple(
        (count * step, label.replace("-", "−")) for count, label in zip(counts, labels, strict=True)
    )
    return Ticks(marks, " ".join(remarks))


def _log_ticks(low: float, high: float, room: float) -> Ticks:
    if not low < high or 10**high == 10**low:
        return Ticks()
    if high - low < 1:
        plain = _linear_ticks(10**low, 10**high, round_step((10**high - 10**low) / room * 1.4))
        return Ticks(tuple((math.log10(at), label) for at, label in plain.marks if at > 0), plain.remark)
    step = max(1, round(round_step((high - low) / room)))
    factors = (1, 2, 5) if (high - low) * 3.3 <= room else (1,)
    powers = range(math.floor(low / step) * step, math.ceil(high) + 1, step)
    values = [factor * 10.0**power for power in powers for factor in factors]
    as_powers = factors == (1,) and (low < -4 or high >= 6)
    marks = (
        (math.log10(value), power_of_ten(round(math.log10(value))) if as_powers else number(value, 1))
        for value in values
    )
    between = range(1, 10) if high - low <= 1.2 * room else (1,)
    decades = range(math.floor(low), math.ceil(high)) if high - low <= 8 * room else ()
    minor = (power + math.log10(factor) for power in decades for factor in between)
    return Ticks(
        tuple(mark for mark in marks if low <= mark[0] <= high),
        minor=tuple(at for at in minor if low <= at <= high),
    )


def _date_ticks(low: float, high: float, room: float) -> Ticks:
    unit, count, _ = next((step for step in _CALENDAR if step[2] * room >= high - low), _CALENDAR[-1])
    ends = (np.array([low, high]) * 86400).astype("datetime64[s]")
    first, last = ends.astype(f"datetime64[{unit}]").astype(np.int64)
    first -= (first + (1970 if unit == "Y" else 0)) % count
    moments = np.arange(first, last + 1, count).astype(f"datetime64[{unit}]").astype("datetime64[s]")
    moments = moments[moments >= ends[0]]
    if len(moments) < 2:
        return _date_ticks(low, high, room * 1.5)
    marks = []
    for moment in moments:
        day = float(moment.astype(np.int64)) / 86400
        spelling = _SPELLING["D" if unit in "hm" and day % 1 == 0 else unit]
        label = moment.item().strftime(spelling)
        marks.append((day, label.removeprefix("0") if spelling == _SPELLING["D"] else label))
    context = "" if unit in "MY" else "%Y" if unit == "D" else "%Y-%m-%d"
    return Ticks(
        tuple(marks),
        " to ".join(dict.fromkeys(moment.item().strftime(context) for moment in moments[[0, -1]])),
    )
