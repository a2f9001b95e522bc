"""Quantities worked out from the parameters, and the boxes in which they are typed."""

from collections.abc import Mapping

from likeline.analysis import derived, uncertainty
from likeline.analysis.analysis import Analysis
from likeline.analysis.units import result_units, with_unit
from likeline.document import edits
from likeline.document.limits import MOST_QUANTITIES
from likeline.reports.after_fit import result_cells
from likeline.stats.curves.grouped import common_name
from likeline.text.words import listed
from likeline.ui.base.style import Style
from likeline.ui.pages.results.block import Block
from likeline.ui.pages.results.entries import Entries
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, label, paint, say, tooltip
from likeline.ui.widgets.results_table import ResultsTable

_ERROR = "The value ± one standard error, which allows for the correlations between the parameters."


class DerivedBlock(Block):
    name, title, slow = "derived", "Derived quantities", True

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.table, self.problems = ResultsTable("Derived quantities"), label(wrap=True)
        self._units: Mapping[str, str] = {}
        self.entries = Entries("Derived quantity", self._enter)
        self.setLayout(column(self.heading, self.table, self.problems, self.entries, spacing=4))

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.entries.set_style(style)
        paint(self.problems, style.legible(style.warning))

    def _enter(self, place: int, text: str) -> str:
        document = self.editor.document
        texts = list(document.pages.derived)
        texts[place : place + 1] = [text] * bool(text)
        if len(texts) > MOST_QUANTITIES:
            return f"There can be at most {MOST_QUANTITIES} derived quantities."
        changed = edits.with_pages(document, derived=tuple(texts))
        if text and (fit := self.editor.analysis.fit) and (mistake := derived.mistake(fit, changed, text)):
            return mistake
        self.editor.apply("Derive a quantity" if text else "Remove a quantity", changed)
        return ""

    def prepare(self, analysis: Analysis) -> object:
        return derived.reported(analysis)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if (fit := analysis.shown_fit) is None:
            self.table.blank()
            return
        every = derived.reported(analysis)
        headings = [
            ("", "The quantity."),
            ("Estimate", _ERROR),
            (
                f"{uncertainty.level_text(analysis)} interval",
                "The estimate ± a multiple of its error; for one parameter of a formula, from its profile.",
            ),
        ]
        if every:
            self._units = self._units if steady else result_units(analysis)
            rows = [
                [
                    with_unit(one.name, self._units.get(one.name)),
                    *result_cells(one.estimate, one.std_error, one.interval),
                ]
                for one in every
            ]
            for row, one in zip(rows, every, strict=True):
                if one.std_error is not None and one.interval is None and (steady or self.editor.busy):
                    row[-1] = "…"
            self.table.fill(headings, rows, steady=steady, meanings=[one.text for one in every])
        if steady:
            return
        self.table.setVisible(bool(every))
        say(self.problems, "\n".join(f"{one.name}: {one.problem}" for one in every if one.problem))
        self.entries.show_entries(analysis.pages.derived, f"Type one, such as {derived.example(fit)}")
        names = dict.fromkeys(common_name(name, fit.data.groups) for name in fit.estimates)
        self.entries.setToolTip(
            tooltip(
                f"A name, =, and a formula in {listed(list(names)[:20], 'or')}. Clear a line to remove it."
            )
        )
