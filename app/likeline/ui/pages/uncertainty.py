"""Intervals, tests, bands and a prediction."""

import math
from functools import partial

import numpy as np
from PySide6.QtWidgets import QFormLayout, QLabel

from likeline.analysis import residuals
from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.reports.statistics import page_rows
from likeline.stats.base.dataset import Array
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference import intervals
from likeline.text.numbers import UNDEFINED, digits_to_resolve, number, p_value, with_error
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import DisplaySwitch
from likeline.ui.controls.panel import Panel, scrolling
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.card import Card, Readout
from likeline.ui.widgets.layouts import boxed, column, label, row, say
from likeline.ui.widgets.number_box import NumberBox
from likeline.ui.widgets.results_table import ResultsTable

_HEADINGS = (
    ("", "The parameter."),
    ("Estimate", "The best value ± one standard error."),
    ("p-value", "How often an estimate this far from zero would turn up if the true value were zero."),
    ("95% interval", "The estimate, give or take about two standard errors."),
    (
        "95% profile",
        "The values at which ℓ, with the others refitted, stays near its peak. It can be lopsided.",
    ),
)


def interval_text(ends: Array | None) -> str:
    if ends is None or np.isnan(ends).any():
        return UNDEFINED
    step = (ends[1] - ends[0]) / 30
    texts = [
        number(end, digits_to_resolve(end, step, 2)) if math.isfinite(end) else "∞" if end > 0 else "−∞"
        for end in ends.tolist()
    ]
    return " to ".join(texts)


@part(Cost.SLOW)
def _profiles(analysis: Analysis) -> Array | None:
    fit = analysis.fit
    return None if fit is None or fit.closed_form else intervals.profile_intervals(fit, analysis.cancel)


class UncertaintyPanel(Panel):
    slow = True

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.table, self.method, self.absent = (
            ResultsTable("Parameters"),
            label(wrap=True, muted=True),
            label(wrap=True),
        )
        self.prediction, self.scores = Card("predictionCard"), Card("scoresCard")
        self.boxes: list[NumberBox] = []
        self._captions: list[QLabel] = []
        self._form = QFormLayout()
        bands = row(
            DisplaySwitch(
                editor, "confidence_band", "Confidence band", "Where the true curve lies, 95 times in 100."
            ),
            DisplaySwitch(
                editor, "prediction_band", "Prediction band", "Where a new point will fall, 95 times in 100."
            ),
            None,
        )
        self._results = boxed(
            column(self.table, self.method, bands, self._form, self.prediction, self.scores, spacing=9)
        )
        self.setLayout(column(scrolling(boxed(column(self.absent, self._results, None, margin=8)))))
        editor.watch(self)

    def _predict_at(self, index: int, value: float | None) -> None:
        x, at = self.editor.analysis.points.data.x, self.editor.document.display.predict_at
        places = list(
            at or (float(f"{np.mean(residuals.thinned(values)):.4g}") if len(values) else 0.0 for values in x)
        )
        places[index] = value or 0.0
        self.editor.change_display("Predict", predict_at=None if value is None else tuple(places))

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.prediction.set_theme(style, style.likelihood)
        self.scores.set_theme(style, style.muted)

    def prepare(self, analysis: Analysis) -> object:
        return _profiles(analysis)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        fit = analysis.shown_fit
        if not steady:
            say(self.absent, "" if fit else "This appears as soon as a best fit is shown.")
            self._results.setVisible(fit is not None)
        if fit is None:  # in mid-drag everything stays where it is, without its numbers
            self.table.fill(
                _HEADINGS[: self.table.columnCount()],
                [[line[0], *[UNDEFINED] * (len(line) - 1)] for line in self.table.texts()],
                steady=True,
            )
            self.scores.blank()
            self.prediction.blank()
            return

        def each(values: Array | None) -> list[Array | None]:
            return [None] * len(fit.names) if values is None else list(values)

        columns = zip(
            fit.names,
            fit.parameters,
            each(fit.std_errors),
            each(intervals.intervals(fit)),
            each(_profiles(analysis)),
            each(intervals.p_values(fit)),
            strict=True,
        )
        rows = [
            [
                name,
                with_error(value, None if error is None else float(error)),
                p_value(None if p is None else float(p)),
                interval_text(interval),
                "…" if profile is None and (steady or self.editor.busy) else interval_text(profile),
            ]
            for name, value, error, interval, profile, p in columns
        ]
        shown = len(_HEADINGS) - fit.closed_form  # a Gaussian line's two kinds of interval are the same
        self.table.fill(_HEADINGS[:shown], [line[:shown] for line in rows], steady=steady)
        scores = [Readout(*line) for line in page_rows(analysis, fit)]
        self.scores.fill("The fit as a whole", "", scores, steady=steady)
        self._show_prediction(analysis, fit, steady)
        if not steady:
            self.method.setText(
                fit.error_method
                + " Profile intervals are the same here." * (fit.closed_form and not fit.penalised)
            )
            self.scores.setVisible(bool(scores))

    def _show_prediction(self, analysis: Analysis, fit: Fit, steady: bool) -> None:
        names, at = fit.data.x_names, analysis.display.predict_at
        at = at if at is not None and len(at) == len(names) else None
        if not steady:
            while len(self.boxes) < len(names):
                self.boxes.append(NumberBox("", partial(self._predict_at, len(self.boxes)), letters=16))
                self._captions.append(label())
                self._form.addRow(self._captions[-1], self.boxes[-1])
            for index, box in enumerate(self.boxes):
                self._form.setRowVisible(index, index < len(names))
                if index < len(names):
                    box.dates = analysis.points.x_is_date
                    box.setAccessibleName(caption := f"Predict at {names[index][:30]} =")
                    self._captions[index].setText(caption)
                    box.show_number(at[index] if at else None, 15)
            self.prediction.setVisible(at is not None)
        if at:
            bands = intervals.bands(fit, tuple(np.array([value]) for value in at))
            figures = [
                Readout("Predicted mean", number(float(bands.fit[0])), "the fitted curve’s height there."),
                Readout(
                    "95% for the mean",
                    interval_text(None if bands.confidence is None else bands.confidence[:, 0]),
                    "where the true curve passes.",
                ),
                Readout(
                    "95% for a new point",
                    interval_text(None if bands.prediction is None else bands.prediction[:, 0]),
                    "wider, because a new point has noise of its own.",
                ),
            ]
            self.prediction.fill("Prediction", "", figures, steady=steady)
