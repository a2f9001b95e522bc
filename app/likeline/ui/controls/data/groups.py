"""The column that splits the points into series."""

from likeline.analysis.analysis import Analysis
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import row


def _has_labels(analysis: Analysis) -> bool:
    return any(column.kind == "text" for column in analysis.document.table.columns)


class GroupsControl(Row):
    """Always in sight where the table has a column of words, which is most often a group's."""

    name = "groups"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.choice = ComboBox(
            "Groups",
            lambda index: self.set_variables("Change the groups", group=index),
            "Give each value of this column its own colour and curve.",
        )
        self.setLayout(row(self.caption("Groups"), self.choice))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return len(analysis.document.table.columns) > 2 and _has_labels(analysis)

    def show_settled(self, analysis: Analysis) -> None:
        variables = analysis.document.variables
        columns = sorted(enumerate(analysis.document.table.columns), key=lambda one: one[1].kind != "text")
        spare = [(i, one.name) for i, one in columns if i not in variables.columns or i == variables.group]
        self.choice.offer([(None, "none"), *spare], variables.group)


class NumberedGroupsControl(GroupsControl):
    """The same, folded away, for a table of numbers alone."""

    name = "numbered_groups"

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        document = analysis.document
        spare = len(document.table.columns) > 2 or document.variables.group is not None
        return spare and not GroupsControl.applies(analysis)

    @staticmethod
    def summary(analysis: Analysis) -> str:
        group = analysis.document.variables.group
        return "" if group is None else f"groups: {analysis.document.table.columns[group].name}"
