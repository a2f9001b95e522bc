"""A class's hand-ins as a table, with one student's answer and plot beside it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QDialog, QTableWidget, QTableWidgetItem, QWidget

from likeline.analysis.analysis import Analysis, analyse
from likeline.lessons.homework.class_table import ClassTable, Collection
from likeline.lessons.homework.hand_in import Answer, HandIn, Mark
from likeline.lessons.wording import without_maths
from likeline.stats.base.failure import CancelCheck
from likeline.storage.format import DocumentError
from likeline.text.escaping import one_line
from likeline.text.words import listed, plural
from likeline.ui.base.style import Style
from likeline.ui.base.workers import Worker
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.panel import scrolling
from likeline.ui.lessons.printing import scene_picture
from likeline.ui.widgets.export_saver import Saver
from likeline.ui.widgets.layouts import boxed, button, column, label, named, paint, row, say, shared, tooltip

_SIGNS = {
    Mark.RIGHT: "✓",
    Mark.SECOND_TRY: "✓ 2nd try",
    Mark.WRONG: "✗",
    Mark.SHOWN: "shown",
    Mark.BLANK: "–",
}
_FIRST = 2  # the column of the first question
_MOST_NAMED = 8
_DETAIL_EMS = 27


def _cell(text: str, tip: str = "", colour: str = "") -> QTableWidgetItem:
    item = QTableWidgetItem(one_line(text))
    item.setToolTip(tooltip(tip))
    if colour:
        item.setBackground(QColor(colour))
    return item


def _remarks(table: ClassTable | None, found: Collection) -> str:
    remarks = [f"“{path.name}” was skipped. {cause}" for path, cause in found.skipped[:_MOST_NAMED]]
    if rest := found.skipped[_MOST_NAMED:]:
        remarks.append(f"Also skipped: {listed(path.name for path, _ in rest)}.")
    if table and (names := table.repeated_names()):
        remarks.append(f"More than one hand-in has the name {listed(names)}. Each has its row, oldest first.")
    return "\n".join(map(one_line, remarks))


class ClassWindow(QDialog):
    def __init__(self, parent: QWidget, style: Style, saver: Saver, found: Collection) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Hand-ins")
        self._style, self._saver, self._found = style, saver, found
        self._table = found.tables[0]
        self._worker = Worker(parent)  # its thread may outlast this window
        self.lesson = ComboBox("Lesson", self._show_table)
        self.grid = named(QTableWidget(), "The class’s answers", "classTable")
        self.grid.setWordWrap(False)
        self.grid.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.grid.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.grid.setTabKeyNavigation(False)
        self.grid.currentCellChanged.connect(lambda place, section, *_: self._show_detail(place, section))
        self.detail, self.figure, self.remarks = label(wrap=True), label(), label(wrap=True)
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        paint(self.remarks, style.legible(style.warning))
        side = scrolling(boxed(column(self.detail, self.figure, None, margin=4)))
        side.setFixedWidth(round(_DETAIL_EMS * style.em))
        buttons = row(None, button("Export CSV…", self._export), button("Close", self.close))
        self.setLayout(
            shared(column(self.lesson, row(self.grid, side), self.remarks, buttons, margin=12), 0, 1)
        )
        self.resize(parent.size().boundedTo(QSize(92, 50) * style.em))
        self._show_table(0)
        self.grid.setFocus()

    def _show_table(self, place: int) -> None:
        table, grid, style = self._found.tables[place], self.grid, self._style
        self._table = table
        titles = (f"{one_line(one.title)} ({plural(len(one.rows), 'hand-in')})" for one in self._found.tables)
        self.lesson.offer(list(enumerate(titles)), place)
        say(self.remarks, _remarks(table, self._found))
        grid.clear()
        grid.setColumnCount(_FIRST + len(table.questions))
        grid.setRowCount(1 + len(table.rows))
        grid.verticalHeader().hide()
        grid.setHorizontalHeaderLabels(
            ["Student", "First try", *(f"Step {one.step}" for one in table.questions)]
        )
        tints = {
            Mark.RIGHT: (style.truth, 0.25),
            Mark.SECOND_TRY: (style.truth, 0.1),
            Mark.WRONG: (style.warning, 0.2),
        }
        for down, (path, work) in enumerate(table.rows, 1):
            grid.setItem(down, 0, _cell(work.student, path.name))
            grid.setItem(down, 1, _cell(f"{work.count(Mark.RIGHT)} of {work.judged}"))
            for across, answer in enumerate(work.answers, _FIRST):
                colour = style.tint(*tints[answer.mark]) if answer.mark in tints else ""
                text = _SIGNS.get(answer.mark) or answer.given[-1]
                grid.setItem(down, across, _cell(text, " → ".join(answer.given), colour))
        for across, text in enumerate(self._totals(table)):
            grid.setItem(
                0, across, item := _cell(text, "Right at the first try, of the whole class", style.panel)
            )
            item.setFont(style.font(bold=True))
        grid.resizeColumnsToContents()
        for across in range(grid.columnCount()):
            grid.setColumnWidth(across, min(grid.columnWidth(across), round(14 * style.em)))
        grid.setCurrentCell(0, min(_FIRST, grid.columnCount() - 1))

    @staticmethod
    def _totals(table: ClassTable) -> list[str]:
        count, asked = len(table.rows), sum(work.judged for _, work in table.rows)
        right = sum(work.count(Mark.RIGHT) for _, work in table.rows)
        return [
            "Whole class",
            f"{right / asked:.0%}" if asked else "",
            *(
                f"{table.marks(place)[Mark.RIGHT] / count:.0%}"
                if one.judged
                else f"{table.marks(place)[Mark.GIVEN]} answered"
                for place, one in enumerate(table.questions)
            ),
        ]

    def _show_detail(self, place: int, section: int) -> None:
        table, question = self._table, section - _FIRST
        self._worker.cancel()
        self.figure.clear()
        if place < 0 or (place == 0 and question < 0):
            lines = ["Choose a cell to see a student’s tries and plot, or a total to see how the class did."]
        elif place == 0:
            lines = self._of_class(question)
        elif question < 0:
            lines = self._of_student(*table.rows[place - 1])
        else:
            work = table.rows[place - 1][1]
            lines = [
                f"{work.student}, step {work.answers[question].step}",
                *self._of_answer(work.answers[question]),
            ]
            self._worker.submit(partial(_analysed, work.answers[question]), self._show_figure)
        self.detail.setText("\n\n".join(map(one_line, lines)))

    def _of_class(self, question: int) -> list[str]:
        table = self._table
        marks, asked = table.marks(question), table.questions[question]
        lines = [f"Step {asked.step}", without_maths(asked.question)]
        lines.append(", ".join(f"{marks[mark]} {mark.value}" for mark in Mark if marks[mark]) + ".")
        if mistake := table.commonest_mistake(question):
            lines.append(f"The commonest wrong first try was “{mistake[0]}”, from {mistake[1]} students.")
        return lines

    @staticmethod
    def _of_student(path: Path, work: HandIn) -> list[str]:
        return [work.student, f"Handed in at {work.time:%H:%M on %Y-%m-%d}, as “{path.name}”.", work.score]

    @staticmethod
    def _of_answer(answer: Answer) -> list[str]:
        right = [f"Right answer: {answer.right}"] * bool(answer.right)
        return [without_maths(answer.question), *answer.tries_in_words(), *right]

    def _show_figure(self, analysis: Analysis | str) -> None:
        if isinstance(analysis, str):
            self.figure.setText(analysis)
            return
        ratio = self.devicePixelRatioF()
        picture = QPixmap.fromImage(
            scene_picture(analysis, round((_DETAIL_EMS - 2) * self._style.em * ratio))
        )
        picture.setDevicePixelRatio(ratio)
        self.figure.setPixmap(picture)

    def _export(self) -> None:
        self._saver.save_as("Class table", ".csv", self._table.csv, self._table.title)

    def done(self, result: int) -> None:
        self._worker.cancel()
        super().done(result)


def _analysed(answer: Answer, cancel: CancelCheck) -> Analysis | str:
    try:
        document = answer.document()
    except DocumentError:
        return "The plot cannot be read."
    return analyse(document, cancel=cancel) if document else ""
