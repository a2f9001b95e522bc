"""Choosing several y columns, to be plotted together with a curve each."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QListWidgetItem, QWidget

from likeline.document.reshaping.stack import series_candidates, stack_columns
from likeline.stats.base.failure import SpecError
from likeline.text.escaping import one_line
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import check_box, column, label, named, paint

_Button = QDialogButtonBox.StandardButton
_WHAT_HAPPENS = (
    "The ticked columns are stacked into one, beside a column that names each. Undo parts them again."
)


class SeriesDialog(QDialog):
    def __init__(self, parent: QWidget, editor: Editor) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Several y columns")
        self._editor, document = editor, editor.document
        self._columns = series_candidates(document)
        self.list = named(QListWidget(), "The y columns")
        for index in self._columns:
            item = QListWidgetItem(one_line(document.table.columns[index].name), self.list)
            is_ticked = index == document.variables.y or len(self._columns) <= 4
            item.setCheckState(Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)
        self.replicates = check_box("They repeat one measurement: fit one curve to all", lambda _: None)
        self.message = label(_WHAT_HAPPENS, wrap=True)
        paint(self.message, editor.style.muted)
        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        buttons.button(_Button.Ok).setText("Plot together")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        heading = label("Plot these columns against x, each as a group with its own curve:", wrap=True)
        self.setLayout(
            column(heading, self.list, self.replicates, self.message, buttons, margin=14, spacing=8)
        )
        self.resize(round(31 * editor.style.em), round(23 * editor.style.em))

    def accept(self) -> None:
        states = (self.list.item(place).checkState() for place in range(self.list.count()))
        ticked = [
            index
            for index, state in zip(self._columns, states, strict=True)
            if state == Qt.CheckState.Checked
        ]
        try:
            document = stack_columns(self._editor.document, ticked, grouped=not self.replicates.isChecked())
        except SpecError as error:
            self.message.setText(str(error))
            paint(self.message, self._editor.style.legible(self._editor.style.warning))
            return
        super().accept()
        self._editor.apply("Stack the y columns", document)
