"""Stepping or playing an optimiser from my line, with its path on the map."""

from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent

from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import optimiser_path
from likeline.document.document import Document
from likeline.document.limits import MOST_OPTIMISER_STEPS
from likeline.stats.base.failure import Failure
from likeline.stats.simulation.teaching_optimiser import METHODS
from likeline.text.numbers import number
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import ComboBox, Slider
from likeline.ui.controls.panel import Panel
from likeline.ui.pages.map import MapView
from likeline.ui.plots.likelihood.map_plot import MapPlot
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import (
    boxed,
    button,
    check,
    check_box,
    column,
    flow,
    label,
    paint,
    shared,
)

_FRAME_MS = 110
_STEP = "Step the optimiser"


class OptimiserPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.method = ComboBox("Optimiser", self._choose)
        self.rate = Slider(
            editor, "Learning rate", lambda rate: self._retraced(rate=rate), caption="Rate", letters=7
        )
        self.limit, self.progress = label(), label(wrap=True)
        self.centre = check_box(
            "Centre x",
            self._centre,
            "Step in coordinates where the valley is round. Results stay in the original units.",
        )
        self.step_button = button("Step", lambda: editor.apply(_STEP, self._retraced(1)))
        self.play_button = button("Play", self._play_or_pause)
        self.restart = button(
            "Back to start",
            lambda: editor.apply("Restart the optimiser", self._retraced(-MOST_OPTIMISER_STEPS)),
        )
        self.map = MapView(editor, MapPlot("optimiserPlot", with_path=True))
        controls = column(
            flow(self.method, self.centre),
            flow(self.rate, self.limit),
            flow(self.step_button, self.play_button, self.restart),
            self.progress,
            margin=6,
            spacing=4,
        )
        self.setLayout(shared(column(boxed(controls), self.map, spacing=0), 0, 1))
        self._timer = QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self._tick)
        self._ticking = False
        editor.changed.connect(self._interrupt)

    def _retraced(self, more: int = 0, **changes: Any) -> Document:
        return optimiser_path.retraced(self.editor.analysis, self.editor.document, more, **changes)

    def _choose(self, method: str) -> None:
        rate = optimiser_path.matching_rate(self.editor.analysis, method, self.editor.document.pages.centred)
        self.editor.apply("Choose the optimiser", self._retraced(method=method, rate=rate))

    def _centre(self, centred: bool) -> None:
        rate = optimiser_path.matching_rate(
            self.editor.analysis, self.editor.document.pages.descent.method, centred
        )
        self.editor.apply("Centre x", self._retraced(centred=centred, rate=rate))

    def _play_or_pause(self) -> None:
        self._set_playing(not self._timer.isActive())

    def _set_playing(self, playing: bool) -> None:
        self._timer.start() if playing else self._timer.stop()
        self.play_button.setText("Pause" if playing else "Play")

    def _interrupt(self) -> None:
        if not self._ticking:
            self._set_playing(False)

    def _tick(self) -> None:
        walk = optimiser_path.walk(self.editor.analysis)
        if isinstance(walk, Failure) or walk.ended or self.editor.in_gesture:
            self._set_playing(False)
            return
        before = self.editor.document
        # The first steps are worth watching one by one; the long crawl along the valley is not.
        after = self._retraced(1 + len(walk.thetas) // 12)
        self._ticking = not after.same_settings(before)
        self.editor.apply("Play the optimiser", after, merge=True)
        self._interrupt()
        self._ticking = False

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.progress.setMinimumHeight(round(2.1 * style.metrics().lineSpacing()))

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if steady and not analysis.cache.final:
            return
        pages, style = analysis.pages, self.theme
        limit, walk = (
            optimiser_path.limit(analysis, pages.descent.method, pages.centred),
            optimiser_path.walk(analysis),
        )
        self.method.offer(METHODS.items(), pages.descent.method)
        check(
            self.centre,
            pages.centred,
            visible=analysis.template is None or analysis.template.curve.has_intercept,
        )
        self.rate.setEnabled(not isinstance(limit, Failure))
        if isinstance(limit, Failure):
            self.rate.box.show_number(None)
        self.limit.setText("" if isinstance(limit, Failure) else f"stable below {number(limit, 3)}")
        if not isinstance(limit, Failure):
            rate = optimiser_path.rate(analysis, pages.descent, pages.centred)
            self.rate.show_value(rate, (limit / 100, limit * 2), log=True)
            paint(self.limit, style.muted if rate < limit else style.legible(style.warning))
        going = isinstance(walk, optimiser_path.OptimiserProgress) and not walk.ended
        self.step_button.setEnabled(going)
        self.play_button.setEnabled(going)
        self.restart.setEnabled(isinstance(walk, optimiser_path.OptimiserProgress) and len(walk.thetas) > 1)
        twin = {"descent": "ascent on ℓ", "ascent": "descent on MSE"}.get(pages.descent.method)
        dotted = (
            f" Dotted: {twin} at the matching rate."
            if isinstance(walk, optimiser_path.OptimiserProgress) and walk.twin is not None
            else ""
        )
        self.progress.setText(walk.text if isinstance(walk, Failure) else walk.explanation + dotted)
