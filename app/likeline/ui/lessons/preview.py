"""A step as students will read it, with its own scene's numbers, and any slips in it."""

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QWidget

from likeline.lessons.lesson import PARTS, Lesson, LessonError
from likeline.lessons.playback import Playback
from likeline.lessons.wording import mistakes_in, texts_of
from likeline.lessons.worked import work_out
from likeline.stats.base.failure import CancelCheck
from likeline.text.words import listed
from likeline.ui.base.workers import Worker
from likeline.ui.lessons.rich_text import LessonText, typeset_all
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, label, paint, say

_PAUSE_MS = 200
_Previewed = tuple[str, str, list[str]]  # the question, the answer and the slips


def _previewed(lesson: Lesson, index: int, cancel: CancelCheck) -> _Previewed:
    unset = [f"“{latex}” cannot be typeset." for latex in typeset_all(texts_of(lesson.steps[index]))]
    first = max((at for at in range(index + 1) if lesson.steps[at].start.data), default=0)
    try:
        playing = Playback.begin(replace(lesson, steps=lesson.steps[first:]), cancel=cancel)
        worked, _ = work_out(playing.skip_to(index - first, cancel), cancel)
    except LessonError as error:
        return lesson.steps[index].text, lesson.steps[index].answer, [str(error), *unset]
    choices = "   ".join(f"{mark} {text}" for mark, text in zip("①②③④", worked.choices, strict=False))
    answer = "\n".join(filter(None, (worked.right and f"✓ {worked.right}", worked.answer)))
    return "\n".join(filter(None, (worked.question, choices))), answer, [*worked.slips, *unset]


class StepPreview(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__(autoFillBackground=True)
        self._editor, self._wanted = editor, (Lesson(), -1)
        self.text, self.answer = LessonText("previewText"), LessonText("previewAnswer")
        self.slips, self.unseen = label(wrap=True), label(wrap=True)
        self._worker = Worker(self)
        self._soon = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._soon.timeout.connect(self._work)
        self.setLayout(column(self.slips, self.text, self.answer, None, self.unseen, margin=6))

    @property
    def busy(self) -> bool:
        return self._soon.isActive() or self._worker.busy

    def show_step(self, lesson: Lesson, index: int) -> None:
        """Say at once what is misspelt. What needs the scene's fit follows when the typing pauses."""
        self._wanted = lesson, index
        self._worker.cancel()
        parts = [PARTS[name] for name in lesson.steps[index].hide if name in PARTS] if index >= 0 else []
        hidden = listed(f"“{title}”" for title in parts)
        say(self.unseen, hidden and f"Students will not see {hidden}. Change that under Scene.")
        if index < 0:
            self._show(("A preview of each step appears here.", "", []))
            return
        say(
            self.slips,
            "\n".join(slip for text in texts_of(lesson.steps[index]) for slip in mistakes_in(text)),
        )
        self._soon.start()

    def _work(self) -> None:
        lesson, index = self._wanted
        if index >= 0:
            self._worker.submit(lambda cancel: _previewed(lesson, index, cancel), self._show)

    def _show(self, previewed: _Previewed) -> None:
        (question, answer, slips), style = previewed, self._editor.style
        paint(self, style.tint(style.likelihood, 0.12), QPalette.ColorRole.Window)
        paint(self.slips, style.legible(style.warning))
        paint(self.answer, style.muted)
        paint(self.unseen, style.muted)
        say(self.slips, "\n".join(slips))
        self.text.show_words(question, style.font(), style.foreground)
        self.answer.show_words(answer, style.font(), style.muted)

    def shut_down(self) -> None:
        self._soon.stop()
