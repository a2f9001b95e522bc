"""Handing in, printing a worksheet, and reading a class's hand-ins."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QInputDialog, QWidget

from likeline.analysis.analysis import Analysis, analyse
from likeline.document import edits
from likeline.lessons import HAND_IN_SUFFIX
from likeline.lessons.homework import hand_in
from likeline.lessons.homework.class_table import Collection, collect
from likeline.lessons.homework.hand_in import HandIn
from likeline.lessons.lesson import LessonError, Step, attempted
from likeline.lessons.playback import Playback
from likeline.lessons.worked import WorkedStep, worked_steps
from likeline.stats.base.failure import CancelCheck
from likeline.ui.base.preferences import remembered, settings
from likeline.ui.lessons import printing
from likeline.ui.lessons.cover import STUDENT
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.banner import Banner
from likeline.ui.widgets.export_saver import Content, Saver, in_background

Result = TypeVar("Result")
Plots = tuple[QImage | None, ...]


def _to_rule_on(worked: WorkedStep) -> Analysis:
    """Return a step's opening, without my line where the student is to draw their own."""
    before, ask = worked.before, worked.step.ask
    if ask and ask.kind == "line":
        return Analysis(edits.with_display(before.document, show_my_line=False), before.cache)
    return before


class Homework:
    def __init__(
        self, window: QWidget, editor: Editor, banner: Banner, playing: Callable[[], Playback | None]
    ) -> None:
        self._window, self._editor, self._banner, self._playing = window, editor, banner, playing
        self._saver = Saver(window, editor, banner)
        self._receipt = ""

    def withdraw_receipt(self) -> None:
        """Take down the notice of the last hand-in, which may be another student's."""
        self._banner.withdraw(self._receipt)

    def _work(self, job: Callable[[CancelCheck], Result], done: Callable[[Result], object]) -> None:
        def finish(result: Result | LessonError) -> None:
            if isinstance(result, LessonError):
                self._banner.notify(str(result))
            else:
                done(result)

        in_background(self._window, partial(attempted, job), finish)

    def _draw(
        self, scenes: Sequence[tuple[Analysis | None, Step]], done: Callable[[Plots], None], plots: Plots = ()
    ) -> None:
        """Draw each scene's plot, one to a turn of the event loop, so that the window stays alive."""
        if len(plots) == len(scenes):
            done(plots)
            return
        scene, step = scenes[len(plots)]
        plot = None
        if scene and not {"dataPlot", "residualPlot"} <= set(step.hide):
            plot = printing.scene_picture(scene, printing.PRINTED_PIXELS, residuals="dataPlot" in step.hide)
        QTimer.singleShot(0, self._window, lambda: self._draw(scenes, done, (*plots, plot)))

    def _name(self) -> str:
        """Ask for the student's name, and return it; nothing if they cancel or give none."""
        name, accepted = QInputDialog.getText(
            self._window, "Hand in", "Your full name", text=remembered(STUDENT, "")
        )
        name = " ".join(name.split())[: hand_in.NAME_LETTERS]
        if accepted and not name:
            self._banner.notify("Nothing was handed in: your teacher needs your name.")
        elif accepted:
            settings().setValue(STUDENT, name)
        return name * accepted

    def hand_in(self) -> None:
        playing = self._playing()
        if playing is None or not (student := playing.student or self._name()):
            return

        def gather(cancel: CancelCheck) -> tuple[HandIn, list[Analysis | None]]:
            work = hand_in.collected(playing, student)
            scenes = (answer.document() for answer in work.answers)
            return work, [analyse(scene, cancel=cancel) if scene else None for scene in scenes]

        def write(path: Path, agreed: Path, gathered: tuple[HandIn, list[Analysis | None]]) -> None:
            work, scenes = gathered
            self._receipt = f"Send “{path.name}” to your teacher. It is in {path.parent}, with a PDF of it."

            def drawn(plots: Plots) -> None:
                files: dict[Path, Content] = {
                    path: partial(hand_in.encode, work),
                    path.with_suffix(".pdf"): partial(printing.hand_in_pdf, work, plots),
                }
                self._saver.write(files, [agreed], then=lambda: self._banner.notify(self._receipt))

            lesson = playing.lesson
            self._draw(
                [
                    (scene, lesson.steps[one.step - 1])
                    for scene, one in zip(scenes, work.answers, strict=True)
                ],
                drawn,
            )

        self._saver.ask_where(
            "Hand-in",
            HAND_IN_SUFFIX,
            lambda path, agreed: self._work(gather, partial(write, path, agreed)),
            stem=f"{student} {playing.lesson.title}",
        )

    def worksheet(self) -> None:
        """Write the lesson that is playing, with the data on screen, as two PDFs: questions, and answers."""
        if (playing := self._playing()) is None:
            return
        lesson = playing.lesson

        def write(path: Path, agreed: Path, steps: list[WorkedStep]) -> None:
            def drawn(plots: Plots) -> None:
                given = lesson, steps, playing.student
                files: dict[Path, Content] = {
                    path: partial(printing.worksheet_pdf, *given, plots[::2]),
                    path.with_stem(f"{path.stem}-key"): partial(printing.key_pdf, *given, plots[1::2]),
                }
                self._saver.write(files, [agreed])

            self._draw([(scene, one.step) for one in steps for scene in (_to_rule_on(one), one.after)], drawn)

        self._saver.ask_where(
            "Worksheet",
            ".pdf",
            lambda path, agreed: self._work(
                lambda cancel: list(worked_steps(lesson, cancel)), partial(write, path, agreed)
            ),
            stem=f"{lesson.title} worksheet",
        )

    def read_class(self, places: Sequence[Path]) -> None:
        def show(found: Collection) -> None:
            from likeline.ui.lessons.class_window import ClassWindow

            if found.tables:
                ClassWindow(self._window, self._editor.style, self._saver, found).show()
            elif found.skipped:
                path, cause = found.skipped[0]
                self._banner.notify(f"No hand-in could be read. “{path.name}”: {cause}")
            else:
                self._banner.notify(
                    f"“{places[0].name}” holds no hand-ins. Their names end in {HAND_IN_SUFFIX}."
                )

        self._work(partial(collect, places), show)
