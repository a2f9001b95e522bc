"""Times with no date, which may be times of day or durations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likeline.tables.cells.candidates import Reading, pack
from likeline.tables.cells.patterns import SECONDS_A_DAY, DateForm, Floats, present
from likeline.tables.columns.batches import Piece

_TIME_NAME = re.compile(r"(?:time|(?:uhr)?zeit|tid|tijd|aika|klo|h?ora|heure)\b", re.I)
_CLOCK_NAME = re.compile(r"clock|uhrzeit|of day|stamp|\b(?:utc|gmt|local|hora|heure|klo)\b", re.I)
_DURATION_NAME = re.compile(
    r"dura|dauer|durée|elapsed|stop ?watch|timer|(?:run|up) ?time"
    r"|\b(?:pace|lap|split|moving|finish|record)\b",
    re.I,
)
_MINUTES_IN_NAME = re.compile(
    r"(?<![a-z:])(?:mm?|mins?) ?: ?s|[(\[/] ?min|\b(?:pace|lap)\b|stop ?watch", re.I
)
_HOURS_IN_NAME = re.compile(r"(?<![a-z])(?:hh?|hrs?|hours?)(?![a-z])", re.I)
_DOTTED_TIME = re.compile(rb"\d\d?\.\d\d\.\d\d")


@dataclass(frozen=True)
class Clocks:
    """How the times of one column are read."""

    minutes_first: bool  # 59:58 is under an hour, as it is under the name mm:ss or beside 1:00:10
    are_durations: bool  # for certain
    are_times_of_day: bool  # for certain
    is_open: bool  # whether 1:30 could have been read the other way
    is_short: bool  # written as 1:30, as a stopwatch shows it

    @classmethod
    def of(cls, readings: Sequence[Reading], name: str, answer: str | None) -> "Clocks":
        forms = [r.form for r in readings if isinstance(r.form, DateForm)]
        short = [r.values.max() for r in readings if _has_two_parts(r)]
        only_short = len(short) == len(readings)
        past_a_day = 1 < max(short, default=0) < 60 / 24 and not only_short
        has_hours = any(form.part("hour") and form.part("second") for form in forms)
        is_stopwatch = not has_hours and any(form.part("part") for form in forms)
        hinted = past_a_day or bool(_MINUTES_IN_NAME.search(name) and not _HOURS_IN_NAME.search(name))
        minutes_first = is_stopwatch or bool(short and (answer == "m:ss" if answer else hinted))
        is_long = any(
            len(form.part("hour") or "") > 2 or form.part("days") or form.part("worded") for form in forms
        )
        is_long |= max(r.values.max() for r in readings) > 1
        of_day = any(form.part("half") or form.part("zone") or form.part("east") for form in forms)
        durations = not of_day and (minutes_first or is_long or bool(_DURATION_NAME.search(name)))
        is_open = only_short and not (answer or hinted or _HOURS_IN_NAME.search(name))
        is_short = only_short and any(form.part("hour") == "0" for form in forms)
        of_day = of_day or (not durations and bool(_CLOCK_NAME.search(name)))
        return cls(minutes_first, durations, of_day, is_open, is_short)

    def days(self, reading: Reading) -> Floats:
        return reading.values / 60 if self.minutes_first and _has_two_parts(reading) else reading.values

    def have_elapsed(self, days: Floats) -> bool:
        """Return whether they are durations. Unless cells or name say, a clock starts well after 0:00."""
        if self.are_durations or self.are_times_of_day:
            return self.are_durations
        hours = 24 * present(days)
        is_lap = self.is_short and (np.round(hours * 60) % 60 > 0).any()
        return bool(len(hours) and hours.min() < (1 if (np.diff(hours) >= 0).all() and not is_lap else 5))


def as_seconds(days: Floats) -> Floats:
    """Return seconds, rid of the rounding that days brought."""
    return np.round(days * SECONDS_A_DAY, 9 if np.nanmax(days) < 10 else 6)


def with_colons(piece: Piece, name: str) -> Piece:
    """Times of day written as 10.15.00, which would pass for dates."""
    if piece.cells is None or not _TIME_NAME.match(name):
        return piece
    if not any(map(_DOTTED_TIME.fullmatch, piece.cells[:20].tolist())):
        return piece
    texts = [cell.replace(b".", b":", 2).decode() for cell in piece.cells.tolist()]
    return Piece.of_cells(pack(texts), piece.numbers)


def _has_two_parts(reading: Reading) -> bool:
    return isinstance(reading.form, DateForm) and reading.form.match.string in ("0:00", "00:00")
