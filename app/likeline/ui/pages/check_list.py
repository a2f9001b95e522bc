"""Every model check, with what it found."""

from PySide6.QtCore import Qt

from likeline.analysis.checks import all_clear
from likeline.stats.inference.checks.base import Finding
from likeline.stats.inference.checks.registry import most_serious
from likeline.text.numbers import p_value
from likeline.ui.controls.model_check import FindingsView, RemedyButton
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, discard, grid, label, paint, say, tooltip


class CheckList(FindingsView):
    name = "checks"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.setObjectName("checkList")
        self._timer.setInterval(0)  # the page was asked for, so there is no first picture to wait for
        self._grid, self._note = grid(6, 2), label(wrap=True, muted=True)
        self._grid.setColumnStretch(1, 1)
        self.setLayout(column(self._grid, self._note, spacing=2))

    def show_findings(self) -> None:
        while (item := self._grid.takeAt(0)) and (widget := item.widget()):
            discard(widget)
        for place, finding in enumerate(self.found):
            self._add(2 * place, finding)
        fit, note = self.editor.analysis.fit, ""
        if self.current and fit and not self.found:
            note = "An exact fit, or one with a prior, is not checked."
        if fit and self.found and not (most_serious(self.found) or all_clear(fit, self.found)):
            note = "With so few points, only a gross fault could show."
        say(self._note, note)

    def _add(self, row: int, finding: Finding) -> None:
        style = self.theme
        mark, text = label("✓" if finding.passed else "⚠"), label(finding.text, wrap=True)
        mark.setFixedWidth(round(style.em))
        paint(mark, style.legible(style.truth if finding.passed else style.warning))
        if not finding.passed:
            paint(text, style.legible(style.warning))
        chance = "" if finding.p_value is None else f" Its p-value is {p_value(finding.p_value)}."
        for place, widget in enumerate((mark, text)):
            widget.setToolTip(tooltip(f"{finding.check.title}. {finding.check.method}{chance}"))
            widget.setAlignment(Qt.AlignmentFlag.AlignTop)
            self._grid.addWidget(widget, row, place)
        if finding.remedy:
            self._grid.addWidget(button := RemedyButton(self.editor), row + 1, 1, Qt.AlignmentFlag.AlignLeft)
            button.offer(finding.remedy)
