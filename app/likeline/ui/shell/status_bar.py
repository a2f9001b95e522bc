"""The status bar: how many points there are, what can be done with them, and where they came from."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QSizePolicy, QStatusBar

from likeline.analysis.exploring.handles import handle_count
from likeline.text.words import plural
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import label, paint, tooltip

_REMARK_MS = 6000
_SLOW_MS = 250


class StatusBar(QStatusBar):
    def __init__(self, editor: Editor) -> None:
        super().__init__(sizeGripEnabled=False)
        self._editor = editor
        self._remark = ""
        self.hint, self.credit, self.working = label(muted=True), label(muted=True), label("Refining…")
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setContentsMargins(6, 0, 8, 0)
        self.addWidget(self.hint, 1)
        self.addPermanentWidget(self.working)
        self.addPermanentWidget(self.credit)
        self.credit.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.credit.setMinimumWidth(1)
        self._fade = QTimer(self, singleShot=True, interval=_REMARK_MS)
        self._fade.timeout.connect(lambda: self._say(""))
        self._slow = QTimer(self, singleShot=True, interval=_SLOW_MS)
        self._slow.timeout.connect(lambda: self.working.setVisible(editor.busy))
        editor.said.connect(self._say)
        self.messageChanged.connect(self._pass_on)
        editor.analysed.connect(self._analysed)
        editor.selection_changed.connect(self.refresh)
        editor.editable_changed.connect(lambda: self._say(""))
        self._analysed()

    def _pass_on(self, tip: str) -> None:
        """Turn a control's status tip into a remark, which fades."""
        if tip:
            self.clearMessage()
            self._editor.said.emit(tip)

    def _say(self, remark: str) -> None:
        if remark != self._remark or not remark:
            self._remark = remark
            self.refresh()
        if remark:
            self._fade.start()

    def _analysed(self) -> None:
        if not self._editor.in_gesture:
            self.refresh()
            if self._editor.busy:
                self._slow.start()
            else:
                self.working.hide()

    def _hint(self) -> str:
        editor = self._editor
        points, selected = editor.analysis.points, len(editor.selection.selected)
        count = plural(len(points.data), "point")
        if len(points.dropped):
            count += f", {len(points.dropped):,} left out"
        if selected and isinstance(QApplication.focusWidget(), QAbstractItemView):
            return f"{count}  ·  {selected:,} selected"
        if selected:
            return f"{selected:,} selected  ·  Arrow keys move, X excludes, Delete removes, Esc lets go"
        if (line := editor.analysis.my_line) and not (handle_count(line) and editor.analysis.one_predictor):
            return f"{count}  ·  Move my line with its sliders, or on the curves or the map"
        if line:
            return f"{count}  ·  Drag my line by its handles, or nudge it with the arrow keys"
        if editor.in_lesson:  # its steps say what may be done
            return count
        if not editor.editable:
            return f"{count}  ·  Locked: switch on Edit points to change them. Shift-drag selects"
        return f"{count}  ·  Click to add, drag to move, right-click to remove, Shift-drag to select"

    def refresh(self) -> None:
        text, style = self._remark or self._hint(), self._editor.style
        self.hint.setText(text)
        self.hint.setForegroundRole(self.foregroundRole())
        paint(self.hint, style.foreground if self._remark else style.muted)
        self.hint.setFont(style.font(bold=bool(self._remark)))
        credit, metrics = self._editor.document.table.credit, self.fontMetrics()
        room = self.width() - self.hint.fontMetrics().horizontalAdvance(text) - round(4 * style.em)
        self.credit.setText(metrics.elidedText(credit, Qt.TextElideMode.ElideRight, room))
        self.credit.setToolTip(tooltip(credit))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.refresh()
