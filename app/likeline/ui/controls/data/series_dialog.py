"""Choosing several y columns, to be plotted together with a curve each."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from likeline.document.document import Document
from likeline.document.reshaping.stack import series_candidates, stack_columns
from likeline.stats.base.failure import CancelCheck, SpecError
from likeline.text.escaping import one_line
from likeline.ui.base.workers import Worker
from likeline.ui.controls.data.dialog import DataDialog
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import check_box, column, dialog_buttons, label, named

_WHAT_HAPPENS = (
    "The ticked columns are stacked into one, beside a column that names each. Undo parts them again."
)


class SeriesDialog(DataDialog):
    def __init__(self, parent: QWidget, editor: Editor) -> None:
        super().__init__(parent, editor, "Several y columns", lines=0)
        document = editor.document
        self._columns = series_candidates(document)
        self._worker = Worker(self)
        self.finished.connect(self._worker.shut_down)
        editor.closing.connect(self._worker.shut_down)
        self.list = named(QListWidget(), "The y columns")
        for index in self._columns:
            item = QListWidgetItem(one_line(document.table.columns[index].name), self.list)
            is_ticked = index == document.variables.y or len(self._columns) <= 4
            item.setCheckState(Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)
        self.replicates = check_box("They repeat one measurement: fit one curve to all", lambda _: None)
        self._say(_WHAT_HAPPENS)
        buttons = dialog_buttons(self, "Plot together")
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
        document, grouped = self._editor.document, not self.replicates.isChecked()

        def stack(_: CancelCheck) -> Document | str:
            try:
                return stack_columns(document, ticked, grouped=grouped)
            except SpecError as error:
                return str(error)

        self._worker.submit(stack, self._finish)

    def _finish(self, stacked: Document | str) -> None:
        if isinstance(stacked, str):
            self._say(stacked, is_mistake=True)
            return
        super().accept()
        self._editor.apply("Stack the y columns", stacked)
