"""Times with no date, which may be times of day or durations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from likeline.tables.cells.candidates import Reading, pack
from likeline.tables.cells.patterns import DateForm, Floats
from likeline.tables.columns.blocks import Piece

_TIME_NAME = re.compile(r"(?:time|(?:uhr)?zeit|tid|tijd|aika|klo|h?ora|heure)\b", re.I)
_DURATION_NAME = re.compile(r"dura|dauer|durée|elapsed|\b(?:pace|lap|split|moving|finish|record)\b", re.I)
_MINUTES_IN_NAME = re.compile(r"(?<![a-z:])(?:mm?|mins?) ?: ?s", re.I)
_DOTTED_TIME = re.compile(rb"\d\d?\.\d\d\.\d\d")


@dataclass(frozen=True)
class Clocks:
    """How the times of one column are read."""

    minutes_first: bool  # 59:58 is under an hour, as it is under the name mm:ss or beside 1:00:10
    are_durations: bool

    @classmethod
    def of(cls, readings: Sequence[Reading], name: str) -> "Clocks":
        longest = max((r.values.max() for r in readings if _has_two_parts(r)), default=0)
        past_a_day = 1 < longest < 60 / 24 and not all(map(_has_two_parts, readings))
        has_hours = any(isinstance(r.form, DateForm) and r.form.part("hour") for r in readings)
        minutes_first = not has_hours or bool(longest and (past_a_day or _MINUTES_IN_NAME.search(name)))
        return cls(minutes_first, minutes_first or bool(_DURATION_NAME.search(name)))

    def days(self, reading: Reading) -> Floats:
        return reading.values / 60 if self.minutes_first and _has_two_parts(reading) else reading.values

    @property
    def note(self) -> str:
        what = "durations" if self.are_durations else "times of day"
        unit = "a minute" if self.minutes_first else "an hour"
        return f"was read as {what}, in which 1:30 is {unit} and a half."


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
