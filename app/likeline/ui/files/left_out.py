"""Every row that is not fitted, and every line that was taken for no row, with the reason."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTabWidget, QWidget

from likeline.analysis.analysis import points_for
from likeline.tables.table import SkippedLine
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, label
from likeline.ui.widgets.listing import Listing, cell_text


def list_skipped(listing: Listing, skipped: Sequence[SkippedLine]) -> None:
    listing.list_rows(
        ["Why", "Text"],
        len(skipped),
        lambda place: skipped[place].line,
        lambda place, index: (skipped[place].reason, skipped[place].text)[index],
    )


class LeftOut(QDialog):
    def __init__(self, parent: QWidget, editor: Editor) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Rows left out")
        self._editor = editor
        self.summary = label(wrap=True)
        self.rows, self.lines = Listing("Rows left out"), Listing("Skipped lines")
        self._tabs = QTabWidget()
        self._tabs.addTab(self.rows, "")
        self._tabs.addTab(self.lines, "")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(self.summary, self._tabs, buttons, margin=14, spacing=10))
        self.resize(round(52 * editor.style.em), round(32 * editor.style.em))
        self._points = points_for(editor.document, editor.analysis)
        self._list()
        self._tabs.setCurrentIndex(bool(self._points.table.skipped and not len(self._points.dropped)))
        editor.analysed.connect(self._follow)

    def _follow(self) -> None:
        if not self._editor.in_gesture and self._editor.analysis.points is not self._points:
            self._points = self._editor.analysis.points
            self._list()

    def _list(self) -> None:
        points = self._points
        data, dropped = points.table, points.dropped
        columns = [data.columns[index] for index in points.variables.columns]

        def cell(place: int, index: int) -> str:
            row = int(dropped[place])
            return cell_text(columns[index - 1], row) if index else points.why_left_out(row)

        names = ["Why", *(one.name for one in columns)]
        self.rows.list_rows(names, len(dropped), lambda place: data.line_of(int(dropped[place])), cell)
        list_skipped(self.lines, data.skipped)
        self._tabs.setTabText(0, f"Rows left out ({len(dropped):,})")
        self._tabs.setTabText(1, f"Skipped lines ({len(data.skipped):,})")
        fitted = f"Rows fitted: {len(points.data):,} of {len(points.data) + len(dropped):,}."
        self.summary.setText(
            f"{fitted} Each is numbered by its line in the file." if data.measured else fitted
        )
