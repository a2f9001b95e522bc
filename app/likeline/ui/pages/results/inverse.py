"""x from y: the unknowns' readings, what they give, and a line's limits of detection."""

import re

from likeline.analysis import uncertainty, unknowns
from likeline.analysis.analysis import Analysis
from likeline.document.limits import MOST_UNKNOWNS
from likeline.reports.after_fit import LIMIT_NAMES, labelled, unknown_cells
from likeline.tables.cells.typed import TypedValueError, read_typed
from likeline.text.numbers import number, number_text
from likeline.text.words import plural
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import DisplaySwitch
from likeline.ui.pages.results.block import Block
from likeline.ui.pages.results.entries import Entries
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, label, paint, say, tooltip
from likeline.ui.widgets.number_box import decimal_mark, not_taken
from likeline.ui.widgets.results_table import ResultsTable

_MOST_REMARKS = 5
_ERROR = "Where the curve has this height ± one standard error, from the curve’s and the reading’s own."
_LIMIT_MEANINGS = (
    "3.3·s/slope: the least x that can be told from none.",
    "10·s/slope: the least x that can be measured to about 10%.",
)


def read_readings(text: str, mark: str) -> tuple[float, ...]:
    """Return the numbers between spaces, semicolons or commas. Raises TypedValueError.

    A comma between digits is a decimal mark, unless the text has decimal points.
    """
    gaps = r"[\s;,]+" if "." in text and mark == "." else r"(?:[\s;]|,(?!\d))+"
    return tuple(read_typed(part, "number", mark) for part in re.split(gaps, text) if part)


def _can_invert(analysis: Analysis) -> bool:
    varies = analysis.document.model.curve.spec != "constant"
    return analysis.shown_fit is not None and varies and unknowns.applies(analysis.document)


class InverseBlock(Block):
    name, title = "inverse", "x from y"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.entries = Entries("Unknown", self._enter)
        self.entries.setToolTip(
            tooltip("One unknown a line, with any repeated readings side by side. Clear a line to remove it.")
        )
        self.rows = DisplaySwitch(editor, "unknown_rows", "", "Rows that have a y and no x.", "Unknown rows")
        self.table, self.limits = ResultsTable("Unknowns"), ResultsTable("Limits of detection")
        self.limits.horizontalHeader().hide()
        self.remarks = label(wrap=True)
        self.setLayout(
            column(self.heading, self.entries, self.rows, self.table, self.remarks, self.limits, spacing=4)
        )

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return _can_invert(analysis) and not len(unknowns.blank_rows(analysis))

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.entries.set_style(style)
        paint(self.remarks, style.legible(style.warning))

    def _enter(self, place: int, text: str) -> str:
        try:
            readings = read_readings(text, decimal_mark())
        except TypedValueError as cause:
            return not_taken(text, cause)
        every = list(self.editor.document.display.unknowns)
        every[place : place + 1] = [readings] * bool(readings)
        if len(every) > MOST_UNKNOWNS:
            return f"At most {MOST_UNKNOWNS} unknowns can be typed here. Put more in the table, with no x."
        self.editor.change_display(
            "Read x from y" if readings else "Remove an unknown", unknowns=tuple(every)
        )
        return ""

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if analysis.shown_fit is None:
            self.table.blank()
            self.limits.blank()
            return
        variables, columns = analysis.document.variables, analysis.document.table.columns
        x, y, every = columns[variables.x[0]], columns[variables.y], unknowns.unknowns(analysis)
        if every:
            level = f"{uncertainty.level_text(analysis)} interval"
            headings = [
                (y.name[:20], "The unknown."),
                (x.label[:24], _ERROR),
                (level, "Fieller’s: every x at which such a reading would be no surprise."),
            ]
            rows = [[labelled(one.name, one.group), *unknown_cells(analysis, one)] for one in every]
            self.table.fill(headings, rows, steady=steady)
        limits = [
            (labelled(name, group), f"{number(value, 3)} {x.name_and_unit[1]}".strip(), meaning)
            for group, pair in unknowns.detection_limits(analysis).items()
            for name, value, meaning in zip(LIMIT_NAMES, pair, _LIMIT_MEANINGS, strict=True)
        ]
        if limits:
            self.limits.fill(
                [("", "")] * 2,
                [one[:2] for one in limits],
                steady=steady,
                meanings=[one[2] for one in limits],
            )
        if steady:
            return
        self.table.setVisible(bool(every))
        self.limits.setVisible(bool(limits))
        typed = [
            "; ".join(map(number_text, one)).replace(".", decimal_mark()) for one in analysis.display.unknowns
        ]
        name = y.name[:24] if variables.trials is None else "proportion"
        self.entries.show_entries(typed, f"Type the {name} of an unknown")
        count = len(unknowns.blank_rows(analysis))
        first = f"the first {unknowns.MOST_ROWS} of " * (count > unknowns.MOST_ROWS)
        self.rows.setText(
            f"Read {first}the {plural(count, 'row')} with no {x.name_and_unit[0][:16]}".replace("&", "&&")
        )
        self.rows.setVisible(count > 0)
        doubts = [f"{labelled(one.name, one.group)}: {one.remark}" for one in every if one.remark]
        more = [f"And {len(doubts) - _MOST_REMARKS} more."] * (len(doubts) > _MOST_REMARKS)
        say(self.remarks, "\n".join(doubts[:_MOST_REMARKS] + more))


class UnknownRowsBlock(InverseBlock):
    """The same, high on the page, for a table that has unknowns waiting in it."""

    name = "unknown_rows"

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return _can_invert(analysis) and len(unknowns.blank_rows(analysis)) > 0
