"""Plays lessons in the live window. Nothing else of the lessons is loaded until one is wanted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSizePolicy, QWidget

from likeline.document.document import Document
from likeline.document.table import NO_ROWS
from likeline.lessons import FILE_KIND
from likeline.ui.base.commands import Command, Item, Menu
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.session.editor import Editor
from likeline.ui.widgets import recent
from likeline.ui.widgets.banner import Banner
from likeline.ui.widgets.layouts import column, named
from likeline.ui.widgets.prompts import file_to_open

if TYPE_CHECKING:
    from likeline.lessons.lesson import Lesson
    from likeline.lessons.playback import Playback
    from likeline.ui.lessons.author import LessonEditor
    from likeline.ui.lessons.bar import LessonBar


class LessonPlayer(QWidget):
    def __init__(self, editor: Editor, banner: Banner) -> None:
        super().__init__()
        named(self, "Lesson", "lesson")
        self._editor, self._banner = editor, banner
        self.playing: Playback | None = None
        self.strip: LessonBar | None = None
        self.author: LessonEditor | None = None
        self._hidden: list[QWidget] = []
        self._announced = True
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.hide()
        # An answer is an undo step, so it must wait until the student's own step has been pushed.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._notice)
        editor.analysed.connect(self._analysed)
        editor.lesson_ended.connect(self._ended)
        editor.closing.connect(self._shut_down)

    def menu(self) -> Menu:
        return Menu("&Lessons", self._items)

    def _items(self) -> list[Item]:
        from likeline.lessons.lesson_file import BUNDLED, bundled

        def entry(number: int, name: str) -> Command:
            lesson = bundled(name)
            text = f"{'&' * (number < 10)}{number}. {lesson.title}"
            return Command(f"lesson-{name}", text, partial(self.play, lesson), tip=lesson.summary)

        return [
            *(entry(number, name) for number, name in enumerate(BUNDLED, 1)),
            None,
            Command("openLesson", "&Open a lesson…", self._choose_file),
            Command("writeLesson", "&Write a lesson…", self.write),
            Command("copyLesson", "&Edit a copy of this lesson…", self._copy, enabled=self.isVisible),
            Command("leaveLesson", "&Leave the lesson", self._editor.end_lesson, enabled=self.isVisible),
        ]

    def _choose_file(self) -> None:
        if path := file_to_open(self.window(), recent.folder(), FILE_KIND):
            self.open_file(path)

    def open_file(self, path: Path) -> None:
        """Play a lesson file, or say why not."""
        from likeline.lessons import lesson_file
        from likeline.lessons.lesson import LessonError

        try:
            self.play(lesson_file.load(path))
        except LessonError as error:
            self._banner.notify(f"Could not open “{path.name}”. {error}")

    def play(self, lesson: Lesson, first: int = 0) -> None:
        from likeline.lessons.playback import Playback
        from likeline.ui.lessons.bar import LessonBar

        if not lesson.steps:
            self._banner.notify("This lesson has no steps yet.")
            return
        if self.strip is None:
            self.strip = LessonBar(self._editor, self.step, self._choose, self._editor.end_lesson)
            self.setLayout(column(self.strip))
            self._editor.panel_wanted.connect(self._show_tabs)
        playing = Playback(lesson)
        self._move(playing, lambda: playing.skip_to(first))

    def step(self, direction: int) -> None:
        """Forwards, a question is answered before it is left, so that a clicker alone shows everything."""
        playing, editor = self.playing, self._editor
        if playing is None or editor.in_gesture:
            return
        if direction < 0:
            self._move(playing, playing.back)
        elif playing.asking:
            self._choose(None)
        elif playing.at_end:
            editor.end_lesson()
        else:
            self._move(playing, lambda: playing.forward(editor.document, editor.analysis))

    def _attempt(self, move: Callable[[], Document]) -> Document | None:
        from likeline.lessons.lesson import LessonError

        try:
            return move()
        except LessonError as error:
            self._banner.notify(f"The lesson cannot go on from this scene. {error} Go back, and try again.")
            return None

    def _move(self, playing: Playback, move: Callable[[], Document]) -> None:
        if (document := self._attempt(move)) is None or self.strip is None:
            return
        self.playing = self.strip.playing = playing
        self.show()
        self.strip.setFocus()  # from here Tab reaches the choices, and none of them is suggested
        self._hide_parts(())
        self._plot.terse = "equations" in playing.step.hide
        self._editor.begin_lesson(document)
        self._hide_parts(playing.step.hide)
        self._speak()
        if not (playing.asking and playing.step.choices):
            (self._plot if self._plot.isVisible() and playing.asking else self.strip.next).setFocus()

    @property
    def _plot(self) -> DataPlot:
        return self.window().findChildren(DataPlot)[0]

    def _choose(self, choice: int | None) -> None:
        playing, editor = self.playing, self._editor
        if playing is None or self.strip is None or not playing.asking or editor.in_gesture:
            return
        if document := self._attempt(lambda: playing.answer(editor.document, editor.analysis, choice)):
            panel = document.viewport.panel
            if choice is not None:
                self.strip.next.setFocus()
            if not playing.visit.reached:
                editor.set_selection(selected=NO_ROWS)
            editor.apply("Show the answer", document)
            if panel != editor.document.viewport.panel:
                editor.panel_wanted.emit(panel)
            self._speak()

    def _speak(self) -> None:
        self._announced = False
        self._editor.refresh()

    def _analysed(self) -> None:
        if self.playing and not self._editor.in_gesture:
            self._soon.start()

    def _notice(self) -> None:
        from likeline.analysis import sampling

        playing, editor = self.playing, self._editor
        analysis, document = editor.analysis, editor.document
        current = (
            analysis.cache.final
            and analysis.cache.serves(document)
            and analysis.document.same_settings(document)
        )
        if playing is None or self.strip is None or editor.in_gesture or not current:
            return
        opening = playing.visit.opening
        touched = document.table is not opening.table or not document.same_settings(opening)
        drawing = document.viewport.panel == "sampling" and sampling.wanted(document)
        if playing.asking and touched and playing.goal_met(analysis):
            self._choose(None)
        elif not self._announced and not (drawing and sampling.finished(analysis) is None):
            self._announced = True
            self.strip.announce()

    def _hide_parts(self, names: Sequence[str]) -> None:
        parts = [part for name in names if (part := self.window().findChild(QWidget, name))]
        for part in self._hidden:
            part.setVisible(part not in parts)
        for part in parts:
            part.hide()
        self._hidden = parts

    def _show_tabs(self) -> None:
        """Someone has asked for a panel."""
        self._hide_parts([part.objectName() for part in self._hidden if part.objectName() != "tabs"])

    def _ended(self) -> None:
        self.playing = None
        if self.strip:
            self.strip.playing = None
        self._hide_parts(())
        self.hide()
        self._plot.terse = False
        self._plot.setFocus()

    # Writing

    def write(self) -> LessonEditor:
        from likeline.ui.lessons.author import LessonEditor

        self.author = self.author or LessonEditor(self._editor, self.play, self.window())
        self.author.show()
        self.author.activateWindow()
        return self.author

    def _copy(self) -> None:
        if self.playing:
            self.write().take(self.playing.lesson, None)

    def _shut_down(self) -> None:
        if self.author:
            self.author.shut_down()

    def may_close(self) -> bool:
        """A lesson being written is kept as a draft; only if that fails is there anything to ask."""
        author = self.author
        if author is None or author.keep_draft():
            return True

        def close_anyway() -> None:
            author.forget_changes()
            self.window().close()

        self._banner.notify(
            "The lesson that you are writing is not saved, and no draft of it could be kept.",
            [("Go to the lesson", self.write), ("Close without it", close_anyway)],
        )
        return False
