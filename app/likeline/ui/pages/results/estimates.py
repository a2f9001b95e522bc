"""The table of estimates, with their intervals and tests."""

import math

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.stats.base.dataset import Array
from likeline.stats.inference import intervals
from likeline.text.numbers import UNDEFINED, digits_to_resolve, number, p_value, with_error
from likeline.ui.pages.results.block import Block
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, label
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
    """Return “low to high”, with enough digits to show the interval's width."""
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


class EstimatesBlock(Block):
    name, title, slow = "estimates", "Estimates", True

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.table, self.method = ResultsTable("Parameters"), label(wrap=True, muted=True)
        self.setLayout(column(self.heading, self.table, self.method, spacing=4))
        editor.watch(self)

    def prepare(self, analysis: Analysis) -> object:
        return _profiles(analysis)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        fit = analysis.shown_fit
        if fit is None:  # in mid-drag everything stays where it is, without its numbers
            self.table.fill(
                _HEADINGS[: self.table.columnCount()],
                [[line[0], *[UNDEFINED] * (len(line) - 1)] for line in self.table.texts()],
                steady=True,
            )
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
        if not steady:
            self.method.setText(
                fit.error_method
                + " Profile intervals are the same here." * (fit.closed_form and not fit.penalised)
            )
