"""One lesson in the live window: its moves, which are worked out on a worker, and its progress on disk."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QWidget

from likeline.document.document import Document
from likeline.document.table import NO_ROWS
from likeline.lessons.homework import progress
from likeline.lessons.homework.personal import personalised
from likeline.lessons.homework.progress import Progress
from likeline.lessons.lesson import Lesson, LessonError, attempted
from likeline.lessons.playback import Playback
from likeline.lessons.wording import texts_of
from likeline.stats.base.failure import CancelCheck
from likeline.tables.cells.typed import TypedValueError, read_typed
from likeline.ui.base.preferences import state_folder
from likeline.ui.base.workers import Worker
from likeline.ui.gestures.viewing import look
from likeline.ui.lessons.bar import LessonBar
from likeline.ui.lessons.cover import LessonCover, kept_progress
from likeline.ui.lessons.homework import Homework
from likeline.ui.lessons.rich_text import typeset_all
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.banner import Banner
from likeline.ui.widgets.number_box import decimal_mark, not_taken

Move = Callable[[Playback, Document, CancelCheck], Playback]

_KEEP_MS = 700


def _put_away(part: QWidget) -> bool:
    return part.isHidden() and part.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide)


class LessonSession(QObject):
    def __init__(self, place: QWidget, editor: Editor, banner: Banner) -> None:
        super().__init__(place)
        self._place, self._editor, self._banner = place, editor, banner
        self.playing: Playback | None = None
        self.original = Lesson()  # as it was set, before any student's data
        self._path: Path | None = None  # of the progress; an author's trial keeps none
        self._hidden: list[QWidget] = []
        self._announced = True
        self._mover, self._keeper = Worker(self), Worker(self)
        self._presses: deque[int] = deque()  # of a clicker, while a move is under way
        self.homework = Homework(place.window(), editor, banner, self._as_it_stands)
        self.cover = LessonCover(self._begin)
        self.bar = LessonBar(
            editor,
            {
                "back": partial(self.step, -1),
                "next": partial(self.step, 1),
                "leave": editor.end_lesson,
                "put back": self._put_back,
                "hand in": self.homework.hand_in,
            },
        )
        self.bar.responses.chosen.connect(self._choose)
        self.bar.responses.submitted.connect(self._submit)
        for part in (self.cover, self.bar):
            part.hide()
        self.cover.installEventFilter(self)
        # An answer is an undo step, so it must wait until the student's own step has been pushed.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._notice)
        self._keep_soon = QTimer(self, singleShot=True, interval=_KEEP_MS)
        self._keep_soon.timeout.connect(self._keep)
        self.bar.responses.box.textEdited.connect(self._changed)
        editor.changed.connect(self._changed)
        editor.analysed.connect(self._analysed)
        editor.lesson_ending.connect(self._keep_now)
        editor.closing.connect(self._keep_now)
        editor.lesson_ended.connect(self._ended)
        editor.panel_wanted.connect(self._show_tabs)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.HideToParent:
            self._place.setVisible(self.playing is not None)
        return False

    # Beginning and ending

    def play(self, lesson: Lesson) -> None:
        if not lesson.steps:
            self._banner.notify("This lesson has no steps yet.")
            return
        self._keep_now()
        self.homework.withdraw_receipt()
        if lesson.personal or kept_progress(lesson, ""):
            self._editor.end_lesson()
            self._place.show()
            self.cover.offer(lesson, self._editor.style)
        else:
            self._begin(lesson, "", None)

    def try_out(self, lesson: Lesson, first: int) -> None:
        """Play a lesson for its author, from one of its steps and on its own data."""
        self._keep_now()
        self._start(
            lesson, None, "", lambda cancel: Playback.begin(lesson, "", cancel).skip_to(first, cancel)
        )

    def _begin(self, lesson: Lesson, student: str, kept: Progress | None) -> None:
        def begin(cancel: CancelCheck) -> Playback:
            own = personalised(lesson, student, cancel)
            return progress.resumed(own, kept, cancel) if kept else Playback.begin(own, student, cancel)

        path = progress.progress_path(state_folder() / "progress", lesson, student)
        self._start(lesson, path, kept.typing if kept else "", begin)

    def _start(
        self, lesson: Lesson, path: Path | None, typing: str, begin: Callable[[CancelCheck], Playback]
    ) -> None:
        def job(cancel: CancelCheck) -> Playback:
            typeset_all([*lesson.recap, *(text for step in lesson.steps for text in texts_of(step))])
            return begin(cancel)

        def begun(playing: Playback) -> None:
            self.original, self._path = lesson, path
            self._arrive(playing, typing)
            self.cover.hide()

        self._presses.clear()
        self._run(job, begun, "The lesson cannot be played.")

    def _ended(self) -> None:
        self._mover.cancel()
        self._presses.clear()
        self.playing = self.bar.playing = self._path = self._editor.guard = None
        self._hide_parts(())
        self.bar.hide()
        self._place.hide()
        self._plot.terse = False
        self._plot.setFocus()

    # Moves

    def _run(
        self, job: Callable[[CancelCheck], Playback], done: Callable[[Playback], None], failed: str
    ) -> None:
        def finish(result: Playback | LessonError) -> None:
            if isinstance(result, LessonError):
                self._presses.clear()
                self._banner.notify(f"{failed} {result}")
                return
            done(result)
            while self._presses and not self._mover.busy:
                self.step(self._presses.popleft())

        self._mover.submit(partial(attempted, job), finish)

    def _move(self, move: Move, done: Callable[[Playback], None]) -> None:
        if self.playing and not (self._mover.busy or self._editor.in_gesture):
            job = partial(move, self.playing, self._editor.document)
            self._run(job, done, "The lesson cannot go on from this scene.")

    def step(self, direction: int) -> None:
        """Go back or on. A question is answered before it is left, so a clicker alone shows everything."""
        playing = self.playing
        if self._mover.busy:
            self._presses.append(direction)
        elif playing is None:
            if direction > 0 and self.cover.isVisible():
                self.cover.go_on()
        elif direction < 0:
            self._move(lambda one, document, _: one.back(document), self._arrive)
        elif playing.at_recap:
            self._editor.end_lesson()
        elif playing.asking:
            self._move(lambda one, *_: one.show_answer(), self._answered)
        else:
            self._move(Playback.forward, self._arrive)

    def _choose(self, choice: int) -> None:
        playing = self.playing
        if playing and playing.asking and all(one.choice != choice for one in playing.visit.tries):
            self._move(lambda one, document, _: one.choose(choice, document), self._answered)

    def _submit(self) -> None:
        playing, text = self.playing, self.bar.responses.box.text().strip()
        if not (playing and playing.step.ask and self.bar.responses.submit.isEnabled()):
            return
        ask = playing.step.ask
        if ask.kind == "line":
            self._move(lambda one, document, _: one.place_line(document), self._answered)
        elif not text:
            self.bar.remark("Type your answer first.")
        elif ask.kind == "sentence":
            self._move(lambda one, document, _: one.enter_sentence(text, document), self._answered)
        else:
            figures = text.removesuffix(ask.unit).strip()
            try:  # a lesson writes its numbers with points, so a typed point is a decimal mark everywhere
                value = read_typed(figures, "number", decimal_mark().strip(".") + ".")
            except TypedValueError as cause:
                self.bar.remark(not_taken(text, cause))
            else:
                self._move(
                    lambda one, document, _: one.enter_number(figures, value, document), self._answered
                )

    def _put_back(self) -> None:
        def restored(playing: Playback) -> None:
            self._apply("Put the scene back", playing)
            self._focus(playing)

        self._move(lambda one, document, _: one.put_back(document), restored)

    def _arrive(self, playing: Playback, typing: str = "") -> None:
        self.playing = self.bar.playing = playing
        self.bar.responses.begin(playing, typing)
        self._hide_parts(())
        self._plot.terse = "equations" in playing.step.hide
        self._editor.begin_lesson(playing.document)
        self._editor.guard = self._refusal
        self._zoom(playing)
        self._place.show()
        self.bar.show()
        revealed = playing.visit.answered and playing.step.page_of_answer
        self._hide_parts([name for name in playing.step.hide if not (revealed and name == "tabs")])
        self._speak()
        self._focus(playing)

    def _answered(self, playing: Playback) -> None:
        if playing.document is not self._editor.document:
            self._editor.set_selection(selected=NO_ROWS)
        self._apply("Show the answer", playing)
        if not playing.step.goal:
            self._focus(playing)

    def _apply(self, label: str, playing: Playback) -> None:
        editor, panel = self._editor, playing.document.viewport.panel
        self.playing = self.bar.playing = playing
        editor.apply(label, playing.document)
        self._zoom(playing)
        if panel != editor.document.viewport.panel or (
            playing.visit.answered and playing.step.page_of_answer
        ):
            editor.panel_wanted.emit(panel)
        self._speak()

    def _zoom(self, playing: Playback) -> None:
        """Move between a question's axes and its answer's, which no edit of the same data would do."""
        if playing.step.answer_zooms and self._plot.analysis:
            view = playing.document.viewport
            look(self._editor, self._plot, view.x_range, view.y_range)

    def _focus(self, playing: Playback) -> None:
        step, target = playing.step, self.bar.next
        if playing.at_recap or not playing.asking:
            target.setFocus()
        elif step.choices:
            self.bar.setFocus()  # from here Tab reaches the choices, and none of them is suggested
        elif step.ask and step.ask.kind != "line":
            self.bar.responses.box.setFocus()
            self.bar.responses.box.selectAll()
        else:
            (self._plot if self._plot.isVisible() else target).setFocus()

    def _refusal(self, document: Document) -> str:
        lock = self.playing.lock_against(self._editor.work.document, document) if self.playing else None
        return f"This step of the lesson keeps the {lock} as it is." if lock else ""

    # Following the student

    def _speak(self) -> None:
        self._announced = False
        self._keep()
        self._editor.refresh()

    def _changed(self) -> None:
        if self.playing and not self._keep_soon.isActive():  # steady typing must not put it off
            self._keep_soon.start()

    def _analysed(self) -> None:
        if self.playing and not self._editor.in_gesture:
            self._soon.start()

    def _notice(self) -> None:
        playing, editor = self.playing, self._editor
        analysis, document = editor.analysis, editor.document
        current = analysis.cache.final and analysis.cache.serves(document)
        if (
            playing is None
            or editor.in_gesture
            or not (current and analysis.document.same_settings(document))
        ):
            return
        if (
            playing.asking
            and not playing.at_recap
            and playing.touched(document)
            and playing.reached(analysis)
        ):
            self._move(lambda one, shown, _: one.reach_goal(shown), self._reached(document))
        elif not self._announced and not playing.waits_for_values(analysis):
            self._announced = True
            self.bar.announce()

    def _reached(self, document: Document) -> Callable[[Playback], None]:
        def done(playing: Playback) -> None:
            now = self._editor.document  # the student may have gone on meanwhile, and must not be undone
            if now.table is document.table and now.same_settings(document) and not self._editor.in_gesture:
                self._answered(playing)
            else:
                self._analysed()

        return done

    # Progress

    def _as_it_stands(self) -> Playback | None:
        return self.playing.leaving(self._editor.work.document) if self.playing else None

    def _writer(self) -> Callable[..., str] | None:
        """Return a job that writes the progress and gives the cause of any failure; None if there is none."""
        playing, path = self._as_it_stands(), self._path
        if playing is None or path is None:
            return None
        typing = self.bar.responses.box.text() * (playing.asking and playing.step.ask is not None)

        def write(*_: object) -> str:
            try:
                if playing.begun or typing:
                    progress.keep(playing, typing, path)
                else:
                    path.unlink(missing_ok=True)
            except OSError as error:
                return error.strerror or str(error)
            return ""

        return write

    def _keep(self) -> None:
        self._keep_soon.stop()
        if write := self._writer():
            self._keeper.submit(write, self._kept, interrupt=False)

    def _keep_now(self) -> None:
        self._keep_soon.stop()
        if write := self._writer():
            self._keeper.shut_down()
            self._kept(write())

    def _kept(self, failure: str) -> None:
        if failure and self._path:
            self._path = None
            self._banner.notify(
                f"Your place in this lesson cannot be kept: {failure}. Hand in before you leave it."
            )

    # The rest of the window

    @property
    def _plot(self) -> DataPlot:
        return self._place.window().findChildren(DataPlot)[0]

    def _hide_parts(self, names: Sequence[str]) -> None:
        """Put these out of sight and bring the others back. What the user had hidden is left alone."""
        found = (self._place.window().findChild(QWidget, name) for name in names)
        parts = [part for part in found if part and (part in self._hidden or not _put_away(part))]
        for part in self._hidden:
            part.setVisible(part not in parts)
        for part in parts:
            part.hide()
        self._hidden = parts

    def _show_tabs(self) -> None:
        """Bring the tabs back, since someone has asked for a page."""
        self._hide_parts([part.objectName() for part in self._hidden if part.objectName() != "tabs"])
