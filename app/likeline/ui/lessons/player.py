"""The Lessons menu, and the place in the window where lessons play. Little is loaded until one is wanted."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QSizePolicy, QWidget

from likeline.lessons import FILE_KIND, is_lesson
from likeline.ui.base.commands import Command, Item, Menu
from likeline.ui.base.workers import Worker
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
    from likeline.ui.lessons.session import LessonSession


class LessonPlayer(QWidget):
    def __init__(self, editor: Editor, banner: Banner) -> None:
        super().__init__()
        named(self, "Lesson", "lesson")
        self._editor, self._banner = editor, banner
        self._session: LessonSession | None = None
        self.author: LessonEditor | None = None
        self._reader = Worker(self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.hide()

    @property
    def session(self) -> LessonSession:
        from likeline.ui.lessons.session import LessonSession

        if self._session is None:
            self._session = LessonSession(self, self._editor, self._banner)
            self.setLayout(column(self._session.cover, self._session.bar, spacing=0))
        return self._session

    @property
    def strip(self) -> LessonBar:
        return self.session.bar

    @property
    def playing(self) -> Playback | None:
        return self._session.playing if self._session else None

    def menu(self) -> Menu:
        return Menu("&Lessons", self._items)

    def _items(self) -> list[Item]:
        from likeline.lessons.lesson import TRACKS

        def playing() -> bool:
            return self.playing is not None

        return [
            *(Menu(title, partial(self._track, track)) for track, title in TRACKS.items()),
            Command("openLesson", "&Open a lesson…", self._choose_file),
            None,
            Command("handIn", "&Hand in…", lambda: self.session.homework.hand_in(), enabled=playing),
            Command("leaveLesson", "&Leave the lesson", self._editor.end_lesson, enabled=playing),
            None,
            Command("writeLesson", "&Write a lesson…", self.write),
            Command("copyLesson", "&Edit a copy of this lesson…", self._copy, enabled=playing),
            Command(
                "printLesson",
                "&Print as a worksheet…",
                lambda: self.session.homework.worksheet(),
                tip="A PDF of this lesson’s questions, and another with the answers",
                enabled=playing,
            ),
            Command("readHandIns", "&Read a class’s hand-ins…", self._choose_folder),
        ]

    def _track(self, track: str) -> list[Item]:
        from likeline.lessons.course import BUNDLED, bundled, outline
        from likeline.ui.lessons.cover import about

        names = [name for name in BUNDLED if outline(name).track == track]
        return [
            Command(
                f"lesson-{name}",
                f"{'&' * (number < 10)}{number}. {outline(name).title}\t{outline(name).minutes} min",
                partial(self._reader.submit, partial(lambda one, _: bundled(one), name), self.play),
                tip=f"{outline(name).summary}.\n{about(outline(name))}",
            )
            for number, name in enumerate(names, 1)
        ]

    def _choose_file(self) -> None:
        if path := file_to_open(self.window(), recent.folder(), FILE_KIND):
            self.open_files([path])

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self.window(), "The folder of hand-ins", str(recent.folder())
        ):
            self.open_files([Path(folder)])

    def open_files(self, paths: Sequence[Path]) -> None:
        """Play a lesson file, or show the class table of hand-ins and their folders; or say why not."""
        from likeline.lessons import lesson_file
        from likeline.lessons.lesson import LessonError, attempted

        def done(found: Lesson | LessonError) -> None:
            if isinstance(found, LessonError):
                self._banner.notify(f"Could not open “{paths[0].name}”. {found}")
            else:
                recent.add(paths[0])
                self.play(found)

        if len(paths) == 1 and is_lesson(paths[0]):
            self._reader.submit(lambda _: attempted(lesson_file.load, paths[0]), done)
        else:
            self.session.homework.read_class(paths)

    def play(self, lesson: Lesson) -> None:
        self.session.play(lesson)

    def step(self, direction: int) -> None:
        self.session.step(direction)

    def write(self) -> LessonEditor:
        from likeline.ui.lessons.author import LessonEditor

        self.author = self.author or LessonEditor(self._editor, self.session.try_out, self.window())
        self.author.show()
        return self.author

    def _copy(self) -> None:
        if self.playing:
            self.write().take(self.session.original, None)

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
