"""What the user is looking at, shared by every view and kept in no document."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from likeline.document.table import NO_ROWS
from likeline.stats.base.dataset import Indices

if TYPE_CHECKING:
    from likeline.reports.teaching.derivation import Topic


@dataclass(frozen=True, eq=False)
class Selection:
    hovered: int | None = None  # a row
    selected: Indices = field(default_factory=lambda: NO_ROWS)  # sorted rows
    topic: "Topic" = ""
