"""The frames of a drag: this document with one point moved, at a cost that does not grow with the data."""

from likeline.analysis.analysis import SMALL, Analysis, draft_analysis, located
from likeline.analysis.cache import FitCache
from likeline.analysis.residuals import predictions, sample_across
from likeline.document.document import Document
from likeline.document.fit_rows import gather
from likeline.document.row_filter import is_selected
from likeline.document.table import as_rows
from likeline.stats.fitting.drag import DragUpdater
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference.slices import LikelihoodSlices


def can_drag(analysis: Analysis, document: Document) -> bool:
    """Return whether the analysis is of the document's own points, and no frame of an earlier drag."""
    return analysis.cache.serves(document) and not (analysis.fit and analysis.fit.reference.lagging)


class Drag:
    def __init__(self, grabbed: Analysis, row: int) -> None:
        self.row = row
        self._cache = cache = grabbed.cache
        index = cache.points.index_of(row)
        self._across = None if grabbed.one_predictor else sample_across(grabbed)
        self._grabbed, self._was_selected = grabbed, self._is_selected(grabbed.document)
        self._live = None
        if index is not None and not cache.points.problem and not grabbed.pending:
            self._live = DragUpdater(cache.outcome, cache.points.data, cache.model, index)

    def _is_selected(self, document: Document) -> bool:
        variables = document.variables
        is_limited = variables.filters or variables.fit_range != (None, None)
        return not is_limited or bool(is_selected(document.table, variables, as_rows([self.row]))[0])

    def frame(self, document: Document) -> Analysis:
        """The draft for a document that differs from the grabbed one in this row alone."""
        before = self._cache
        small = len(before.points.data) <= SMALL
        if small and self._is_selected(document) != self._was_selected:  # it has crossed the fit range
            return draft_analysis(document, self._grabbed)
        outcome, slices = before.outcome, before.slices
        point = before.points.locate(self.row, document)
        if self._live:
            outcome = self._live.moved(point.x, point.y, point.y_error)
            slices = LikelihoodSlices(outcome) if isinstance(outcome, Fit) else None
        points = gather(document.table, document.variables) if small else before.points
        cache = FitCache(points, before.requested, before.model, outcome, slices, final=False)
        frame = Analysis(document, cache, draft=True)
        if not before.points.categories:  # whose terms may change with the points
            frame.keep(located, point, self.row)
        if not small and self._across is not None:
            frame.keep(predictions, self._across)  # the crowd stays where it was drawn
        return frame
