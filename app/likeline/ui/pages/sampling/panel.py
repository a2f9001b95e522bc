"""Repeat an experiment whose truth is known, or resample the data, and watch the estimates pile up."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QProgressBar, QSizePolicy

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import sampling
from likeline.analysis.exploring.sampling import SamplingRun
from likeline.document.limits import MOST_SAMPLE_POINTS, MOST_SAMPLES
from likeline.reports.teaching import sampling as words
from likeline.stats.base.failure import Failure
from likeline.text.words import plural
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.panel import Panel
from likeline.ui.pages.sampling.runner import SamplingRunner
from likeline.ui.plots.checks.sampling_fan import draw_samples, fan_keys
from likeline.ui.plots.checks.sampling_plot import SamplingPlot, shown_view
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.banner import Banner
from likeline.ui.widgets.export_saver import Saver
from likeline.ui.widgets.layouts import (
    boxed,
    button,
    check_box,
    column,
    flow,
    label,
    named,
    row,
    shared,
    tooltip,
)
from likeline.ui.widgets.number_box import NumberBox

_SOURCES = {"truth": "From a true curve", "bootstrap": "Bootstrap my data", "shuffle": "Shuffle test"}
_DRAWS = (1, 100, 10_000)
_MOST_SEED = 999_999_999


class SamplingPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.runner = SamplingRunner(editor, self)
        self.plot, self.verdict = SamplingPlot(), label(wrap=True)
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.verdict.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._build_settings()
        self.draws = [
            button(f"{count:,}", partial(self._draw, count), f"Draw and fit {count:,} more.")
            for count in _DRAWS
        ]
        self.stop = button("Reset", self._stop)
        self.export = button("Export…", self._export, "Save every sample’s estimates and the seed as CSV.")
        for count, made in zip(_DRAWS, self.draws, strict=True):
            made.setAccessibleName(f"Draw {plural(count, 'sample')}")
        self.progress = named(QProgressBar(alignment=Qt.AlignmentFlag.AlignCenter), "Samples drawn")
        drawing = flow(label("Draw"), *self.draws, self.progress, self.stop, self.export, spacing=4)
        controls = column(
            shared(row(self.source, self.shown), 4, 5),
            flow(self.parameter, self._truth, boxed(row(label("seed"), self.seed, None))),
            self.ignoring,
            drawing,
            margin=6,
            spacing=4,
        )
        below = boxed(column(self.verdict, margin=6))
        self.setLayout(shared(column(boxed(controls), self.plot, below, spacing=0), 0, 1, 0))
        self._later = QTimer(self, singleShot=True, interval=0)
        self._later.timeout.connect(self._follow)
        self.runner.progressed.connect(self._show_run)
        editor.analysed.connect(self._follow)
        editor.watch(self.plot)

    def _build_settings(self) -> None:
        self.source = ComboBox(
            "Where samples come from",
            lambda source: self._set("Choose where samples come from", source=source, count=0),
            "A true curve takes its shape and its kind of noise from the Curve and Noise controls.",
        )
        self.shown = ComboBox("What to show", lambda shown: self._set("Choose what to show", shown=shown))
        self.parameter = ComboBox(
            "Parameter",
            lambda index: self.editor.change_pages("Choose the parameter", parameter=index),
            "The parameter that is plotted, and whose true value stands beside it.",
        )
        self.value = NumberBox("True value of the parameter", self._set_value, letters=6)
        self.scale = NumberBox("True noise scale", self._set_scale, letters=5)
        self.size_box = NumberBox("Points in a sample (n)", self._set_size, letters=5, whole=True)
        self.seed = NumberBox("Seed", self._set_seed, letters=4)
        for box in (self.value, self.scale, self.size_box):
            box.setToolTip(tooltip(f"{box.accessibleName()}. Leave it blank to follow the data and its fit."))
        self.seed.setToolTip(tooltip("The same seed gives the same samples."))
        self.ignoring = check_box(
            "Fit the samples ignoring it",
            lambda on: self._set("Change how samples are fitted", ignoring=on),
            "Samples still come from your model. See what a simpler fit does to estimates and intervals.",
        )
        self._symbol = label()
        self._truth = boxed(
            row(label("true"), self.value, self._symbol, self.scale, label("n"), self.size_box)
        )

    # Edits

    def _set(self, step: str, **changes: object) -> None:
        self.editor.apply(step, sampling.with_sampling(self.editor.document, **changes))

    def _refuse(self, why: str) -> None:
        self.verdict.setText(why)
        self.editor.said.emit(why)

    def _set_value(self, value: float | None) -> None:
        if abs(value or 0.0) > 1e100:
            self._refuse("A true value must lie within ±10¹⁰⁰.")
            return
        index = sweeps.parameter_index(self.editor.analysis)
        self.editor.apply(
            "Change the true curve", sampling.with_true_parameter(self.editor.document, index, value)
        )

    def _set_scale(self, scale: float | None) -> None:
        if scale is None or 1e-100 <= scale <= 1e100:
            self._set("Change the true noise scale", scale=scale)
        else:
            self._refuse("The true noise scale must be a positive number, from 10⁻¹⁰⁰ to 10¹⁰⁰.")

    def _set_size(self, n: float | None) -> None:
        if n is None or 1 <= n <= MOST_SAMPLE_POINTS:
            self._set("Change the sample size", n=n and round(n))
        else:
            self._refuse(f"A sample can have from 1 to {MOST_SAMPLE_POINTS:,} points.")

    def _set_seed(self, seed: float | None) -> None:
        if seed is not None and seed.is_integer() and 0 <= seed <= _MOST_SEED:
            self._set("Change the seed", seed=int(seed))
        else:
            self._refuse(f"The seed is a whole number from 0 to {_MOST_SEED:,}.")

    def _draw(self, more: int) -> None:
        count = sampling.wanted(self.editor.document)
        if count == MOST_SAMPLES:
            self._refuse(f"A run has at most {count:,} samples. Reset it, or change the seed.")
        else:
            self._set("Draw samples", count=min(count + more, MOST_SAMPLES))

    def _stop(self) -> None:
        """Cancelling keeps the samples that have arrived."""
        if self.runner.running and self.runner.run:
            self._set("Cancel sampling", count=len(self.runner.run.results))
        else:
            self._set("Reset the samples", count=0)

    def _export(self) -> None:
        run, banner = self.runner.run, self.window().findChild(Banner)
        if run and banner:
            saver = Saver(self.window(), self.editor, banner)
            saver.save_as("Samples", f"-samples-seed-{run.source.seed}.csv", partial(words.csv, run))

    # Showing

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.progress.setFixedWidth(round(7.5 * style.em))
        self.verdict.setFixedHeight(round(3.1 * style.metrics().lineSpacing()))
        for made, caption in zip(
            (*self.draws, self.stop, self.export), ("100", "100", "10,000", "Cancel", "Export…"), strict=True
        ):
            made.setFixedWidth(round(style.metrics().horizontalAdvance(caption) + 1.1 * style.em))

    def hideEvent(self, event: QHideEvent) -> None:
        self._later.start()

    def _in_use(self) -> bool:
        """True too while an enlarged data plot covers the tab."""
        return self.editor.document.viewport.panel == "sampling" and self.window().isVisible()

    def _follow(self) -> None:
        before = self.runner.outcome
        self.runner.follow() if self._in_use() else self.runner.rest()
        if self.runner.outcome is not before or not self.editor.in_gesture:
            self._show_run()

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        fit, settings = analysis.fit, analysis.pages.sampling
        if steady:
            return
        self._later.start()
        self.source.offer(_SOURCES.items(), settings.source)
        self.seed.show_number(settings.seed, 12)
        self._truth.setVisible(settings.source == "truth" and fit is not None)
        self.parameter.setVisible(settings.source != "shuffle")
        ignorable = sampling.ignorable(fit) if fit and settings.source == "truth" else ""
        self.ignoring.setVisible(bool(ignorable))
        self.ignoring.setText(f"Fit ignoring {ignorable}")
        self.ignoring.setChecked(settings.ignoring)
        index = sweeps.parameter_index(analysis)
        self.parameter.offer(enumerate(fit.names if fit else ()), index)
        if fit:
            value, scale = dict(enumerate(settings.parameters)).get(index), settings.scale or fit.model.scale
            if analysis.shown_fit:
                value = float(sampling.true_curve(fit, settings).parameters[index])
                scale = sampling.true_scale(fit, settings)
            self.value.show_number(value)
            self.scale.show_number(scale, 3)
            self.size_box.show_number(settings.n or fit.n, 12)
            self._symbol.setText(fit.noise.scale_symbol)
            self.scale.setVisible(fit.noise.has_scale)

    def _show_run(self) -> None:
        analysis, run, outcome = self.editor.analysis, self.runner.run, self.runner.outcome
        self._lay_fan(run if self._in_use() and analysis.one_predictor else None)
        if not self._in_use():
            return
        have, count = len(run.results) if run else 0, sampling.wanted(self.editor.document)
        self.progress.setRange(0, max(count, have, 1))
        self.progress.setValue(have)
        self.progress.setFormat(f"{have:,} drawn")
        self.stop.setText("Cancel" if have < count and self.runner.running else "Reset")
        self.stop.setEnabled(count > 0)
        self.export.setEnabled(have > 0)
        for made in self.draws:
            made.setEnabled(not isinstance(outcome, Failure))
        self.plot.run, self.plot.without = run, outcome.text if isinstance(outcome, Failure) else ""
        self.plot.show_analysis(analysis, False)
        if run:
            views = [
                view
                for view in words.views(run).items()
                if view[0] != "race" or not analysis.document.squares_only
            ]
            self.shown.offer(views, shown_view(analysis, run))
            self.shown.setVisible(len(views) > 1)
        self.verdict.setText(self.plot.verdict())

    def _lay_fan(self, run: SamplingRun | None) -> None:
        plot = self.window().findChild(DataPlot)
        if plot is None or not (run or plot.underlay_keys):
            return
        racing = run is not None and shown_view(self.editor.analysis, run) == "race"
        plot.underlay = partial(draw_samples, run=run, racing=racing) if run else None
        # The legend keeps its size while a run is being set up again, so that the axes do not jump.
        if run or not (self._in_use() and self.editor.analysis.one_predictor):
            plot.underlay_keys = fan_keys(run, self.theme) if run else []
        plot.show_analysis(self.editor.analysis, self.editor.in_gesture)
