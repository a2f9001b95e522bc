"""The table of estimates, with their intervals and tests."""

from typing import Any

from PySide6.QtCore import Qt

from likeline.analysis import uncertainty
from likeline.analysis.analysis import Analysis
from likeline.analysis.units import units_sentence
from likeline.reports.equation import equation
from likeline.stats.base.dataset import Array
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference.intervals import IntervalMethod, interval_method
from likeline.text.numbers import UNDEFINED, interval_text, p_value, with_error
from likeline.ui.pages.results.block import Block
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, label, row, tooltip
from likeline.ui.widgets.number_box import NumberBox
from likeline.ui.widgets.results_table import ResultsTable

_LONGEST_EQUATION = 400
_MOST_EQUATIONS = 4  # of groups
_P_VALUE = "How often an estimate this far from zero would turn up if the true value were zero."
_PROFILE = "The values at which ℓ, with the others refitted, stays near its peak. It can be lopsided."


def _shows_profiles_too(fit: Fit) -> bool:
    """Return whether profile intervals would add to the reported ones. A Gaussian line's are the same."""
    return not fit.closed_form and interval_method(fit) in (IntervalMethod.WALD, IntervalMethod.RANKS)


def _columns(analysis: Analysis, fit: Fit) -> list[Array | None]:
    """Return the p-values, the intervals and any profile intervals; None for those still to come."""
    profiles = [uncertainty.profile_limits(analysis)] if _shows_profiles_too(fit) else []
    return [uncertainty.p_values(analysis), uncertainty.parameter_intervals(analysis), *profiles]


class EstimatesBlock(Block):
    name, title, slow = "estimates", "Estimates", True

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.table, self.method = ResultsTable("Parameters"), label(wrap=True, muted=True)
        self.equation = label(wrap=True)
        self.equation.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.level = NumberBox("Confidence level, per cent", self._set_level, letters=4, limits=(50, 99.99))
        self.level.setToolTip(tooltip("The confidence level of every interval and band."))
        top = row(self.heading, None, label("intervals at", muted=True), self.level, label("%", muted=True))
        self.setLayout(column(top, self.equation, self.table, self.method, spacing=4))

    def _set_level(self, percent: float | None) -> None:
        self.editor.change_pages("Change the confidence level", level=round((percent or 95) / 100, 10))

    def prepare(self, analysis: Analysis) -> object:
        return analysis.fit and _columns(analysis, analysis.fit)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        fit = analysis.shown_fit
        if fit is None:
            self.table.blank()
            return

        def each(values: Array | None) -> list[Any]:
            return [None] * len(fit.names) if values is None else list(values.tolist())

        def limits(ends: list[float] | None) -> str:
            return "…" if ends is None and (steady or self.editor.busy) else interval_text(ends)

        rows = [
            [name, with_error(value, error), *map(limits, ends), p_value(p)]
            for name, value, error, p, *ends in zip(
                fit.names, *map(each, (fit.parameters, fit.std_errors, *_columns(analysis, fit))), strict=True
            )
        ]
        if at_bounds := fit.model.at_bounds:
            rest = ["at its bound", *[UNDEFINED] * (len(rows[0]) - 3)]
            named = {one[0]: one for one in rows} | {
                n: [n, with_error(v, None), *rest] for n, v in at_bounds.items()
            }
            rows = [named[name] for name in fit.estimates]
        level, method = uncertainty.level_text(analysis), interval_method(fit).value
        headings = [
            ("", "The parameter."),
            ("Estimate", "The best value ± one standard error."),
            (f"{level} interval", method),
            *[(f"{level} profile", _PROFILE)] * _shows_profiles_too(fit),
            ("p", _P_VALUE),
        ]
        self.table.fill(headings, rows, steady=steady)
        lines = equation(fit.best, analysis.points.symbols if fit.data.groups else fit.data).split("; ")
        written = ";\n".join(lines[:_MOST_EQUATIONS]) + "; …" * (len(lines) > _MOST_EQUATIONS)
        self.equation.setText(
            written if len(written) < _LONGEST_EQUATION else written[:_LONGEST_EQUATION] + " …"
        )
        if not steady:
            self.level.show_number(100 * analysis.pages.level, 6)
            self.method.setText(f"{units_sentence(analysis)} {fit.error_method} {method}".strip())
