"""Adding and removing peaks by clicking the data plot."""

from PySide6.QtCore import QPointF

from likeline.analysis import peaks
from likeline.ui.gestures.base import Gesture
from likeline.ui.gestures.points import tidy_value
from likeline.ui.plots.core.pane import Pane
from likeline.ui.session.editor import Editor


def places_peaks(editor: Editor) -> bool:
    """Return whether a click on the plot is now about peaks, not points."""
    return (
        editor.clicks_place_peaks and editor.analysis.one_predictor and bool(peaks.peaks_of(editor.document))
    )


class PlacePeak(Gesture):
    """A click adds a peak. A drag does whatever it would have done."""

    def __init__(self, editor: Editor, pane: Pane, pressed: QPointF, dragged: Gesture) -> None:
        self._editor, self._x, self._dragged = editor, tidy_value(pane.x, pressed.x()), dragged

    def move(self, at: QPointF) -> None:
        self._dragged.move(at)

    def finish(self) -> None:
        self._dragged.finish()

    def tidy(self) -> None:
        self._dragged.tidy()

    def click(self) -> None:
        from likeline.stats.curves.peaks import MOST_PEAKS

        if len(peaks.placed(self._editor.document)) >= MOST_PEAKS:
            self._editor.said.emit(f"There can be at most {MOST_PEAKS} peaks. Right-click one to remove it.")
        else:
            self._editor.apply("Add a peak", peaks.add_peak(self._editor.document, self._x))


def remove_nearest(editor: Editor, pane: Pane, at: QPointF) -> None:
    """Remove the peak whose centre is nearest: the fitted one, or with no fit its start."""
    starts = editor.document.model.starts
    centres = [(one.centre, one.number) for one in peaks.components(editor.analysis)] or [
        (starts[f"centre{number}"], number)
        for number in peaks.placed(editor.document)
        if f"centre{number}" in starts
    ]
    if centres:
        _, number = min(centres, key=lambda pair: abs(pane.x.exact_pixel(pair[0]) - at.x()))
        editor.apply("Remove a peak", peaks.remove_peak(editor.document, number))
