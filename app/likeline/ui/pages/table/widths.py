"""Column widths that keep as many columns in view as can be read."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from likeline.ui.pages.table import fit_columns
from likeline.ui.pages.table.model import TableModel
from likeline.ui.widgets.listing import GridView, sampled

_SIZED_COLUMNS = 100


class Widths:
    """Short of room, headings wrap; then terms lose digits; then the table scrolls."""

    def __init__(self, view: GridView, model: TableModel) -> None:
        self._view, self._model = view, model
        self._needs = np.zeros((3, 0), int)  # each column's width at the least, for every digit, and at ease
        self._room = 0
        view.resized.connect(self._follow_room)

    def measure(self, totals: Sequence[str], *, afresh: bool) -> None:
        """Unless measured afresh, needs only grow, so that the columns hold still."""
        model = self._model
        places = [*sampled(model.count, 6), self._view.currentIndex().row()]
        rows = [at for place in places if (at := model.row(place)) is not None]
        sections = range(min(model.columnCount(), _SIZED_COLUMNS))
        # Row by row, as the model computes its terms a page of rows at a time.
        cells = [
            [[model.shown_text(section, at, brief=brief) for brief in (True, False)] for section in sections]
            for at in rows
        ]
        needs = np.array([self._need(at, [line[at] for line in cells], totals) for at in sections]).T
        if not afresh:
            needs = np.maximum(needs, self._needs)
        if afresh or (needs != self._needs).any():
            self._needs = needs
            self._share_out()

    def _need(self, section: int, cells: list[list[str]], totals: Sequence[str]) -> Sequence[int]:
        width_for, term = self._view.width_for, self._model.layout.term(section)
        heading, _ = self._model.heading(section)
        least, ease = ["0000", *(brief for brief, _ in cells)], ["000000"]
        if term is not None and term >= fit_columns.RESIDUAL:
            least += ["−0.0000", f"{totals[term]}0"]  # a total is bold
            ease += ["−0.00000"]
        narrowest = max(width_for(least, 24), width_for(heading.split(), 6 if term is None else 8))
        full = max(narrowest, width_for([text for _, text in cells], 24))
        return narrowest, full, max(full, width_for(ease, 24), width_for(heading.splitlines(), 15))

    def _follow_room(self) -> None:
        if self._view.viewport().width() != self._room:
            self._share_out()

    def _share_out(self) -> None:
        view, end = self._view, self._model.layout.count
        self._room = room = view.viewport().width()
        widths = self._needs[-1].copy()
        widths[:end] = self._needs[0, :end]
        for less, more in pairwise(self._needs[:, :end]):
            share = min(max(room - less.sum(), 0) / max((more - less).sum(), 1), 1.0)
            widths[:end] += (share * (more - less)).astype(int)
        for section, width in enumerate(widths.tolist()):
            view.setColumnWidth(section, width)
        view.set_heading_lines(2 if (widths == self._needs[-1]).all() else 3)
