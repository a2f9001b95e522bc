"""What the user is looking at, shared by every view and kept in no document."""

from dataclasses import dataclass, field

from likeline.document.data import NO_ROWS
from likeline.reports.derivation import Topic
from likeline.stats.sample import Indices


@dataclass(frozen=True, eq=False)
class Attention:
    hovered: int | None = None  # a row
    selected: Indices = field(default_factory=lambda: NO_ROWS)  # sorted rows
    topic: Topic = ""
