"""How many peaks there are, their shape, and the baseline under them."""

from likeline.analysis import peaks
from likeline.analysis.analysis import Analysis
from likeline.text.words import plural
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import button, check_box, column, label, named, row


class PeaksControl(Row):
    name = "peaks"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.count = label()
        self.fewer = named(button("−", self._remove, "Remove the last peak."), "Remove a peak")
        self.more = named(button("+", self._add, "Add a peak wherever it fits best."), "Add a peak")
        self.shape = ComboBox("Shape of the peaks", lambda chosen: self._change(lorentzian=chosen))
        self.baseline = ComboBox("Baseline", lambda chosen: self._change(sloping=chosen))
        self.clicking = check_box(
            "Click each peak on the plot",
            lambda on: setattr(editor, "clicks_place_peaks", on),
            "A click adds a peak there, and a right-click removes the nearest. Untick this to edit points.",
        )
        self.setLayout(
            column(
                self.clicking,
                row(self.count, None, self.fewer, self.more, spacing=4),
                row(self.caption("shape"), self.shape),
                row(self.caption("base"), self.baseline),
                spacing=4,
            )
        )

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return peaks.peaks_of(analysis.document) is not None

    def _change(self, more: int = 0, **kinds: bool) -> None:
        document = self.editor.document
        if curve := peaks.peaks_of(document):
            kept = {number: number for number in range(1, curve.count + 1)}
            step = "Add a peak" if more else "Change the peaks"
            self.editor.apply(step, peaks.with_peaks(document, kept, curve.count + more, **kinds))

    def _add(self) -> None:
        self._change(1)

    def _remove(self) -> None:
        if curve := peaks.peaks_of(self.editor.document):
            self.editor.apply("Remove a peak", peaks.remove_peak(self.editor.document, curve.count))

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        from likeline.stats.curves.peaks import MOST_PEAKS

        if steady or (curve := peaks.peaks_of(self.editor.document)) is None:
            return
        self.count.setText(plural(curve.count, "peak"))
        self.fewer.setEnabled(curve.count > 1)
        self.more.setEnabled(curve.count < MOST_PEAKS)
        self.shape.offer([(False, "Gaussian"), (True, "Lorentzian")], curve.lorentzian)
        self.baseline.offer([(False, "constant"), (True, "sloping")], curve.sloping)
        self.clicking.setChecked(self.editor.clicks_place_peaks)
