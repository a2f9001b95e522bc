"""The model checks in the window: what their views share, and the one sentence beside the fit."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QPushButton, QSizePolicy

from likeline.analysis.analysis import Analysis
from likeline.analysis.cache import FitCache
from likeline.ui.base.style import Style
from likeline.ui.base.workers import Worker
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, label, named, paint, say, tooltip

if TYPE_CHECKING:
    from likeline.stats.inference.checks.base import Finding, Remedy

_FIRST_WAIT_MS = 400  # loading the checks and SciPy must not hold up the first picture


def _findings(analysis: Analysis) -> "tuple[Finding, ...] | None":
    from likeline.analysis.checks import findings

    return findings(analysis)


class RemedyButton(QPushButton):
    """Makes a finding's change as one undo step. It is hidden while there is none."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._remedy: Remedy | None = None
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.clicked.connect(self._apply)
        self.hide()

    def offer(self, remedy: "Remedy | None") -> None:
        self._remedy = remedy
        self.setText(remedy.label if remedy else "")
        self.setVisible(remedy is not None)

    def _apply(self) -> None:
        from likeline.analysis.checks import remedied

        if self._remedy:
            self._editor.apply(self._remedy.label, remedied(self._editor.document, self._remedy))


class FindingsView(Row):
    """Runs the checks on a worker after each final fit. Until they are back, the last ones are greyed."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.found: tuple[Finding, ...] = ()
        self._checked: FitCache | None = None
        self._worker = Worker(self)
        self._timer = QTimer(self, singleShot=True, interval=_FIRST_WAIT_MS)
        self._timer.timeout.connect(self._check)
        editor.closing.connect(self._timer.stop)
        editor.closing.connect(self._worker.shut_down)

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return analysis.shown_fit is not None

    @property
    def current(self) -> bool:
        """Whether `found` is of the fit on screen."""
        return self._checked is self.editor.analysis.cache

    def show_findings(self) -> None:
        """Lay out `found`."""

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        self.setEnabled(self.current)
        if self.current:
            return
        self._worker.cancel()
        if analysis.cache.final and not steady and not self._timer.isActive():
            self._timer.start()

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.show_findings()

    def _check(self) -> None:
        self._timer.setInterval(0)
        analysis = self.editor.analysis
        if not analysis.cache.final:
            return

        def arrived(found: "tuple[Finding, ...] | None") -> None:
            if self.editor.in_gesture:
                return  # nothing may come or go now, and the gesture's end asks again
            self.found, self._checked = found or (), analysis.cache
            self.setEnabled(self.current)
            self.show_findings()

        self._worker.submit(lambda cancel: _findings(replace(analysis, draft=False, cancel=cancel)), arrived)


class ModelCheck(FindingsView):
    name = "model_check"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.sentence = named(label(wrap=True), name="modelCheck")
        self.remedy = RemedyButton(editor)
        self.setLayout(column(self.sentence, self.remedy, spacing=3))

    def show_findings(self) -> None:
        style, fit, worst, passed = self.theme, self.editor.analysis.fit, None, False
        if self.found:
            from likeline.analysis.checks import all_clear
            from likeline.stats.inference.checks.registry import most_serious

            worst, passed = most_serious(self.found), bool(fit and all_clear(fit, self.found))
        self.remedy.offer(worst.remedy if worst else None)
        if worst:
            text, colour = f"⚠ {worst.text}", style.legible(style.warning)
        elif passed:
            text, colour = "✓ Passes the model checks", style.legible(style.truth)
        else:
            text, colour = "", style.muted
        say(self.sentence, text)
        paint(self.sentence, colour)
        method = f"{worst.check.method} " if worst else ""
        self.sentence.setToolTip(tooltip(f"{method}The Check tab lists every check."))
