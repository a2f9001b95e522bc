"""The bands around the curve, and y at a chosen x."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QFormLayout, QLabel

from likeline.analysis import residuals
from likeline.analysis.analysis import Analysis
from likeline.analysis.uncertainty import level_text
from likeline.reports.after_fit import labelled
from likeline.reports.options import predictions
from likeline.text.numbers import interval_text, number
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import DisplaySwitch
from likeline.ui.pages.results.block import Block
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.card import Card, Readout
from likeline.ui.widgets.layouts import column, flow, label
from likeline.ui.widgets.number_box import NumberBox


class PredictionBlock(Block):
    name, title = "prediction", "y from x"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.card = Card("predictionCard")
        self.boxes: list[NumberBox] = []
        self._names: list[QLabel] = []
        self._form = QFormLayout()
        bands = flow(
            DisplaySwitch(
                editor,
                "confidence_band",
                "Confidence band",
                "Where the true curve lies, at the confidence level.",
            ),
            DisplaySwitch(
                editor,
                "prediction_band",
                "Prediction band",
                "Where a new point will fall, at the confidence level.",
            ),
        )
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        self.setLayout(column(self.heading, bands, self._form, self.card, spacing=4))

    def _predict_at(self, index: int, value: float | None) -> None:
        x, at = self.editor.analysis.points.data.predictors, self.editor.document.display.predict_at
        places = list(
            at or (float(f"{np.mean(residuals.thinned(values)):.4g}") if len(values) else 0.0 for values in x)
        )
        places[index] = value or 0.0
        self.editor.change_display("Predict", predict_at=None if value is None else tuple(places))

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.card.set_theme(style, style.likelihood)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if (fit := analysis.shown_fit) is None:
            self.card.blank()
            return
        names, at = fit.data.pooled().x_names, analysis.display.predict_at
        at = at if at is not None and len(at) == len(names) else None
        if not steady:
            while len(self.boxes) < len(names):
                self.boxes.append(NumberBox("", partial(self._predict_at, len(self.boxes)), letters=16))
                self._names.append(label())
                self._form.addRow(self._names[-1], self.boxes[-1])
            for index, box in enumerate(self.boxes):
                self._form.setRowVisible(index, index < len(names))
                if index < len(names):
                    box.dates = analysis.points.x_is_date
                    box.setAccessibleName(caption := f"Predict at {names[index][:30]} =")
                    self._names[index].setText(caption)
                    box.show_number(at[index] if at else None, 15)
            self.card.setVisible(at is not None)
        if at:
            level, figures = level_text(analysis), list[Readout]()
            for group, one in predictions(fit, at, analysis.pages.level).items():
                figures += [
                    Readout(
                        labelled("Predicted mean", group), number(one.fit), "the fitted curve’s height there."
                    ),
                    Readout(
                        f"{level} for the mean",
                        interval_text(one.confidence_interval),
                        "where the true curve passes.",
                    ),
                    Readout(
                        f"{level} for a new point",
                        interval_text(one.prediction_interval),
                        "wider, because a new point has noise of its own.",
                    ),
                ]
            self.card.fill("Prediction", "", figures, steady=steady)
