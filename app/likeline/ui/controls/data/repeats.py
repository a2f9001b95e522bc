"""What to do with an x that comes again and again: draw its readings as a mean, or take it for a category."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from likeline.analysis import replicates
from likeline.analysis.analysis import Analysis
from likeline.text.escaping import one_line
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import check_box, column, discard, row


class ReplicatesControl(Row):
    name = "replicates"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.choice = ComboBox(
            "Draw replicates as",
            lambda how: editor.change_display("Change how replicates are drawn", replicates=how),
            "How readings at the same x are drawn. The fit uses every point either way.",
        )
        self.setLayout(column(row(self.caption("Repeats"), self.choice)))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        repeats = replicates.repeats(analysis.document.table, analysis.document.variables.x[0])
        return analysis.display.replicates != "points" or (analysis.one_predictor and repeats)

    @staticmethod
    def summary(analysis: Analysis) -> str:
        return (
            "" if analysis.display.replicates == "points" else replicates.TITLES[analysis.display.replicates]
        )

    def show_settled(self, analysis: Analysis) -> None:
        self.choice.offer(replicates.TITLES.items(), analysis.display.replicates)


def _numbered_predictors(analysis: Analysis) -> list[int]:
    """Return the predictors whose numbers could be labels."""
    table, variables = analysis.document.table, analysis.document.variables
    return [i for i in variables.x if i in variables.categorical or replicates.repeats(table, i)]


class CategoriesControl(Row):
    name = "categories"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.boxes: dict[tuple[int, str], QCheckBox] = {}
        self._layout = column(spacing=2)
        self.setLayout(self._layout)

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return bool(_numbered_predictors(analysis))

    @staticmethod
    def summary(analysis: Analysis) -> str:
        columns = analysis.document.table.columns
        return " · ".join(
            f"{columns[index].name} as categories" for index in analysis.document.variables.categorical
        )

    def _tick(self, index: int, on: bool) -> None:
        others = [one for one in self.editor.document.variables.categorical if one != index]
        self.set_variables("Change the categories", categorical=(*others, *[index] * on))

    def show_settled(self, analysis: Analysis) -> None:
        wanted = [
            (index, analysis.document.table.columns[index].name) for index in _numbered_predictors(analysis)
        ]
        discard(*map(self.boxes.pop, self.boxes.keys() - wanted))
        for index, name in wanted:
            if (index, name) not in self.boxes:
                text = f"{one_line(name if len(name) < 15 else name[:13] + '…')} as categories".replace(
                    "&", "&&"
                )
                tip = "Fit a level for each value, and no slope."
                self.boxes[index, name] = check_box(text, partial(self._tick, index), tip)
                self._layout.addWidget(self.boxes[index, name])
            self.boxes[index, name].setChecked(index in analysis.document.variables.categorical)
