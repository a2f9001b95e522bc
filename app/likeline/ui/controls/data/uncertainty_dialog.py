"""Giving each column its uncertainty: a size, a percentage, √N or another column."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from likeline.document import column_edits, computed
from likeline.document.document import Document
from likeline.document.table import ErrorRule
from likeline.stats.base.failure import SpecError
from likeline.text.escaping import one_line
from likeline.ui.controls.data.dialog import DataDialog
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, dialog_buttons, grid, label, named
from likeline.ui.widgets.number_box import decimal_mark

_MOST_LISTED = 10
_ROOT_N = "√N"
_HOW = (
    "Type a size such as 0.2 or a percentage such as 2%, or choose √N for counts or a column that holds them."
)


def _listed(document: Document, first: int | None) -> list[int]:
    """Return the columns to offer, in their order. In a wide table, those behind the plot come first."""
    columns, variables = document.table.columns, document.variables
    plotted = (one for index in (*variables.x, variables.y) for one in computed.formula_chain(columns, index))
    wanted = dict.fromkeys([*([] if first is None else [first]), *plotted, *range(len(columns))])
    errors = {one.errors for one in columns} | {variables.errors, variables.x_errors}
    offered = [
        index
        for index in wanted
        if columns[index].kind == "number" and (index == first or index not in errors)
    ]
    return sorted(offered[:_MOST_LISTED])


def _as_typed(document: Document, index: int) -> str:
    columns = document.table.columns
    errors = columns[index].errors
    if errors is None or not computed.has_own_uncertainty(columns, index):
        return ""
    rule = columns[errors].error_rule
    if rule is None or rule.of != index:
        return columns[errors].name
    size = f"{rule.size:.15g}".replace(".", decimal_mark())
    return {"constant": size, "percent": f"{size}%"}.get(rule.kind, _ROOT_N)


class UncertaintyDialog(DataDialog):
    def __init__(self, parent: QWidget, editor: Editor, first: int | None = None) -> None:
        super().__init__(parent, editor, "Uncertainties")
        self._before = document = column_edits.with_bars_as_uncertainties(editor.document)
        columns, indices = document.table.columns, _listed(document, first)
        self.boxes: dict[str, QLineEdit] = {}  # by the column's name, since its number may change
        self._typed = {columns[index].name: _as_typed(document, index) for index in indices}
        lines = grid(8, 6)
        lines.setColumnStretch(2, 1)
        for place, index in enumerate(indices):
            name, unit = columns[index].name, columns[index].name_and_unit[1]
            choice = named(QComboBox(editable=True), f"Uncertainty of {name}")
            choice.setCompleter(None)  # type: ignore[arg-type]
            choice.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            others = (
                c.name
                for i, c in enumerate(columns)
                if c.kind == "number" and i != index and not c.error_rule
            )
            choice.addItems(["", _ROOT_N, *others])
            choice.setEditText(self._typed[name])
            box = self.boxes[name] = choice.lineEdit() or QLineEdit()
            box.setPlaceholderText("propagated from its sources" if columns[index].formula else "none")
            lines.addWidget(label(one_line(name[:40])), place, 0, Qt.AlignmentFlag.AlignRight)
            lines.addWidget(label("±"), place, 1)
            lines.addWidget(choice, place, 2)
            lines.addWidget(label(one_line(unit[:12]), muted=True), place, 3)
        self._say(_HOW)
        buttons = dialog_buttons(self)
        self.setLayout(column(lines, self.message, None, buttons, margin=14, spacing=10))
        self.resize(round(30 * editor.style.em), 1)
        wanted = computed.measured_sources(columns, document.variables.y) if first is None else [first]
        for index in [index for index in wanted if index in indices][:1]:
            self.boxes[columns[index].name].setFocus()

    def _given(self, document: Document, index: int, text: str) -> ErrorRule | int | None:
        names = [one.name for one in document.table.columns]
        if not text or text in names:
            return names.index(text) if text else None
        if rule := column_edits.read_uncertainty(text, index, decimal_mark()):
            return rule
        raise SpecError(f"“{text[:40]}” is not a number, a percentage or a column’s name.")

    def accept(self) -> None:
        document = self._before
        for name, box in self.boxes.items():
            names = [one.name for one in document.table.columns]
            if (text := box.text().strip()) != self._typed[name] and name in names:
                try:
                    index = names.index(name)
                    document = column_edits.set_uncertainty(
                        document, index, self._given(document, index, text)
                    )
                except SpecError as error:
                    self._say(str(error), is_mistake=True)
                    box.setFocus()
                    box.selectAll()
                    return
        super().accept()
        if document is not self._before:
            self._editor.apply("Change the uncertainties", document)
