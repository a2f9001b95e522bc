"""The strip that a lesson speaks from. It keeps one height for a whole lesson, so the plots never jump."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from likeline.analysis.analysis import Analysis
from likeline.lessons.homework.hand_in import collected
from likeline.lessons.lesson import MOST_WATCHED, Lesson, Step
from likeline.lessons.playback import Playback
from likeline.lessons.values import VALUES
from likeline.lessons.wording import filled
from likeline.text.escaping import one_line
from likeline.ui.base.style import Style
from likeline.ui.controls.panel import Panel
from likeline.ui.controls.registry import CONTROLS
from likeline.ui.lessons.cover import about
from likeline.ui.lessons.responses import Responses
from likeline.ui.lessons.rich_text import LessonText, height_of
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import LiveLabel, button, label, paint

_TEXT_SIZE = 1.06
_QUESTION_SHARE = 0.48
_MARGIN_EMS, _LINE_EMS = 0.8, 1.75
_MOST_OF_WINDOW = 0.33
_CONTROL_EMS = {"curve": 27, "noise": 21, "scale": 21, "priorFamily": 15, "prior": 33}
_WAITING = "Working it out…"


def _replies(step: Step) -> Iterator[str]:
    """Yield the replies that a step can give, with figures of a usual width."""
    yield filled(f"✗ Not quite. {step.answer}", None)
    for choice in step.choices:
        yield filled(f"✗ Not quite. {choice.feedback} {step.answer}", None)


def _recap(lesson: Lesson) -> str:
    return "\n".join(f"•  {one_line(point)}" for point in lesson.recap) or "That is the end of the lesson."


def _put(widget: QWidget, x: float, y: float, width: float, height: float) -> None:
    """Place a widget at a fixed size, so that text which changes in every frame asks for no new layout."""
    widget.setFixedSize(max(round(width), 1), max(round(height), 1))
    widget.move(round(x), round(y))


class LessonBar(Panel):
    def __init__(self, editor: Editor, run: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(editor)
        self.setAutoFillBackground(True)
        self.playing: Playback | None = None
        self._card, self._rule = (
            QWidget(self, autoFillBackground=True),
            QWidget(self, autoFillBackground=True),
        )
        self.title, self.place = label(), LiveLabel()
        self.text, self.reply = LessonText("lessonText"), LessonText("lessonReply")
        self.responses = Responses(self)
        self.choices = self.responses.choices
        self.watched_values = [label() for _ in range(MOST_WATCHED)]
        self.controls: dict[str, QWidget] = {}
        self.put_back = button("Put it back", run["put back"], "Return to the scene of this step.")
        self.hand_in = button("Hand in…", run["hand in"], "Write your answers to a file, and a PDF of them.")
        self.score = label()
        self.back = button("◀ Back", run["back"], "Page Up")
        self.next = button("", run["next"], "Page Down")
        self.leave = button("Leave", run["leave"], "Go back to your own work. Your place here is kept.")
        self._tray = [*self.responses.widgets, *self.watched_values, self.hand_in, self.score]
        words = (self.title, self.place, self.text, self.reply)
        for part in (*words, *self.watched_values, self.put_back, self.hand_in, self.score):
            part.setParent(self)
        for part in (self.back, self.next, self.leave):
            part.setParent(self)
        self._arranged_for: object = None
        self._full_size = editor.style
        self._fitted: tuple[object, Style, tuple[float, int]] = (None, editor.style, (0.0, 0))
        self._said: dict[LessonText, object] = {}
        editor.watch(self)

    def set_style(self, style: Style) -> None:
        self._full_size, self._arranged_for = style, None
        self._take_style(style)

    def _take_style(self, style: Style) -> None:
        self.theme = style
        self.setFont(style.font())
        paint(self, style.tint(style.likelihood, 0.12), QPalette.ColorRole.Window)
        paint(self._rule, style.rule, QPalette.ColorRole.Window)
        self.title.setFont(style.font(bold=True))
        paint(self.title, style.legible(style.likelihood))
        for part in (self.place, self.put_back, self.back, self.next, self.leave, *self._tray):
            if not isinstance(part, Panel):
                part.setFont(
                    style.font(_TEXT_SIZE, bold=True) if part in self.watched_values else style.font()
                )

    def prepare(self, analysis: Analysis) -> object:
        if (playing := self.playing) is None:
            return None
        words = playing.question(analysis), playing.reply(analysis), playing.doubt(analysis)
        return words, playing.reached(analysis), self._watched(playing.step, analysis)

    @staticmethod
    def _watched(step: Step, analysis: Analysis) -> list[str]:
        return [f"{VALUES[name].title}: {VALUES[name].text(analysis)}" for name in step.watch]

    def _verdict(self, playing: Playback, analysis: Analysis) -> tuple[str, bool]:
        """Return what to say beside the question, and whether it is a doubt in place of the answer."""
        editor = self.editor
        if playing.at_recap:
            return "", False
        if playing.strays(editor.document):
            return playing.strayed(editor.document), True
        doubt = playing.doubt(analysis)
        lagging = not (
            analysis.cache.serves(editor.document) and analysis.document.same_settings(editor.document)
        )
        unsettled = analysis.pending or playing.waits_for_values(analysis) or (editor.busy and bool(doubt))
        if lagging or unsettled or (editor.in_gesture and playing.asking):
            return (playing.reply(analysis) if playing.asking else _WAITING * playing.visit.answered), False
        return doubt or playing.reply(analysis), bool(doubt)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if (playing := self.playing) is None:
            return
        if not steady:
            self._show_heading(playing)
            self._arrange(playing)
        style, (reply, doubted) = self.theme, self._verdict(playing, analysis)
        question = _recap(playing.lesson) if playing.at_recap else playing.question(analysis)
        self._say(self.text, question, style.muted if doubted else style.foreground)
        self.reply.setContentsMargins(0, 0, self.put_back.width() * doubted, 0)
        self._say(self.reply, reply, style.foreground)
        self._card.setVisible(bool(reply))
        paint(self._card, style.tint(style.warning, 0.16 * doubted), QPalette.ColorRole.Window)
        self.put_back.setVisible(doubted)
        self.responses.show_state(playing, style, trusted=not doubted)
        for shown, text in zip(self.watched_values, self._watched(playing.step, analysis), strict=False):
            shown.setText(text)

    def _show_heading(self, playing: Playback) -> None:
        lesson = playing.lesson
        self.title.setText(one_line(lesson.title) or "Lesson")
        place = "Recap" if playing.at_recap else f"Step {playing.index + 1} of {len(lesson.steps)}"
        extras = (one_line(playing.student), about(lesson) * (playing.index == 0 and not playing.at_recap))
        self.place.setText("  ·  ".join(filter(None, (place, *extras))))
        self.back.setEnabled(not playing.at_start)
        asks = "Show me ▶" if playing.step.is_question else "Answer ▶"
        self.next.setText("Finish" if playing.at_recap else asks if playing.asking else "Next ▶")
        if playing.at_recap:
            self.score.setText(collected(playing, "", with_scenes=False).score)

    def _say(self, where: LessonText, words: str, colour: str) -> None:
        """Show words. Unusually long numbers make the type smaller, never the strip taller."""
        state = (words, colour, where.size(), self.theme)
        if state == self._said.get(where):
            return
        size, width = _TEXT_SIZE, where.contentsRect().width()
        while size > 0.7 and height_of(words, self.theme.font(size), width) > where.height():
            size -= 0.04
        paint(where, colour)
        where.show_words(words, self.theme.font(size), colour)
        self._said[where] = state

    def remark(self, sentence: str) -> None:
        """Say why what was typed is no answer yet, until the scene next changes."""
        self._say(self.reply, sentence.replace("\\", ""), self.theme.foreground)
        self._card.show()
        self.announce()

    def announce(self) -> None:
        text = self.reply.text() or f"{self.place.text()}. {self.text.text()}"
        self.setAccessibleDescription(text)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    # Layout

    def _control(self, name: str) -> QWidget:
        if name not in self.controls:
            self.controls[name] = control = CONTROLS[name].built(self.editor)
            if isinstance(layout := control.layout(), QBoxLayout):
                layout.setDirection(QBoxLayout.Direction.LeftToRight)
            control.setParent(self)
            self.setTabOrder(self.responses.submit, control)
            self._tray.append(control)
        return self.controls[name]

    @property
    def _has_side_panel(self) -> bool:
        sidebar = self.window().findChild(QWidget, "sidebar")
        return sidebar is not None and not sidebar.isHidden()

    def _offered(self, step: Step) -> list[str]:
        """Return the controls that join the strip. The side panel has them all, when it is there."""
        if self._has_side_panel:
            return []
        # Steps that show the prior's page ask for its controls without naming them.
        of_prior = step.goal is not None and step.start.view.get("panel") == "prior"
        return list(dict.fromkeys((*step.controls, *("priorFamily", "prior") * of_prior)))

    def _parts(self, step: Step, room: float, written: Callable[[str], str]) -> list[tuple[QWidget, float]]:
        """Return what a step puts under its words, each with its width."""
        style = self.theme
        bold, watched = style.metrics(_TEXT_SIZE, bold=True), (VALUES[name] for name in step.watch)
        widest = (f"{one.title}: {'−0.00000 ± 0.00000' if one.error else '0.000×10⁻⁰'}" for one in watched)
        return [
            *self.responses.parts(step, style, room, written),
            *((self._control(name), _CONTROL_EMS[name] * self._full_size.em) for name in self._offered(step)),
            *zip(
                self.watched_values, (bold.horizontalAdvance(one) + style.em for one in widest), strict=False
            ),
        ]

    def _flow(self, widths: Sequence[float], room: float) -> list[tuple[float, int]]:
        """Return the offset and the row of each."""
        places, x, row = [], 0.0, 0
        for width in widths:
            if x and x + width > room:
                x, row = 0.0, row + 1
            places.append((x, row))
            x += width + 0.5 * self.theme.em
        return places

    def _columns(self) -> tuple[float, float, float]:
        """Return the widths of the question, of the reply, and of the whole."""
        margin = _MARGIN_EMS * self.theme.em
        whole = self.width() - 2 * margin
        return _QUESTION_SHARE * whole - margin, (1 - _QUESTION_SHARE) * whole - 1.5 * margin, whole

    def _measure(self, lesson: Lesson) -> tuple[float, int]:
        """Return the height of the tallest words, and the most rows that any step's controls take."""
        font, (question, reply, whole) = self.theme.font(_TEXT_SIZE), self._columns()
        heights = [height_of(_recap(lesson), font, whole), 3.6 * self.theme.em]  # three lines, for a doubt
        rows = [0]
        for step in lesson.steps:
            heights.append(height_of(filled(step.text, None), font, question))
            heights += [height_of(text, font, reply) for text in _replies(step)]
            parts = self._parts(step, whole, partial(filled, reading=None))
            rows += [row for _, row in self._flow([width for _, width in parts], whole)]
        return max(heights), max(rows) + 1

    def _fit(self, lesson: Lesson) -> tuple[float, int]:
        """Shrink enlarged type until the plots keep most of the window, and return `_measure` of it."""
        state = (lesson, self.width(), self.window().height(), self._full_size, self._has_side_panel)
        if state != self._fitted[0]:
            style = self._full_size
            while True:
                self._take_style(style)
                height, rows = self._measure(lesson)
                tall = height + (rows + 1.4) * (_LINE_EMS + 0.3) * style.em
                if tall <= _MOST_OF_WINDOW * self.window().height() or style.scale <= 1.05:
                    break
                style = style.scaled(0.95)
            self._fitted = state, style, (height, rows)
        self._take_style(self._fitted[1])
        return self._fitted[2]

    def _arrange(self, playing: Playback) -> None:
        step = playing.step
        offered = [self._control(name) for name in self._offered(step)]
        tallest = max((one.sizeHint().height() for one in offered), default=0)
        state = (
            playing.lesson,
            playing.index,
            playing.at_recap,
            self.width(),
            self.window().height(),
            offered,
            tallest,
        )
        if state == self._arranged_for:
            return
        self._arranged_for = state
        height, rows = self._fit(playing.lesson)
        em, metrics, (asked, replied, whole) = self.theme.em, self.theme.metrics(), self._columns()
        margin, gap, line = _MARGIN_EMS * em, 0.3 * em, round(_LINE_EMS * em)
        top, right = gap, self.width() - margin
        for made, caption in ((self.leave, "Leave"), (self.next, "Show me ▶"), (self.back, "◀ Back")):
            width = metrics.horizontalAdvance(caption) + 1.2 * em
            _put(made, right - width, top, width, line)
            right -= width + gap
        title = min(self.theme.width(self.title.text(), bold=True) + 2, right - margin - 7 * em)
        _put(self.title, margin, top, title, line)
        _put(self.place, margin + title + em, top, right - margin - title - em, line)
        top += line + 2 * gap
        card = margin + _QUESTION_SHARE * whole
        _put(self.text, margin, top, whole if playing.at_recap else asked, height)
        _put(self._card, card, top - gap, self.width() - card - margin, height + 2 * gap)
        _put(self.reply, card + 0.75 * margin, top, replied, height)
        restore = metrics.horizontalAdvance(self.put_back.text()) + 1.6 * em
        _put(self.put_back, self.width() - 1.5 * margin - restore, top, restore, line)
        top += height + 2 * gap
        ending: list[tuple[QWidget, float]] = [(self.hand_in, 7.5 * em), (self.score, whole - 8.5 * em)]
        parts = dict(ending if playing.at_recap else self._parts(step, whole, playing.as_asked))
        for part in self._tray:
            part.setVisible(part in parts)
        # The window's own controls keep their size, so a typed formula's editor makes the strip grow.
        pitch = (tallest if tallest > 1.5 * line else line) + gap
        places = self._flow([*parts.values()], whole)
        rows = max([rows, *(row + 1 for _, row in places)])  # long numbers in choices can need another
        for (part, width), (x, row) in zip(parts.items(), places, strict=True):
            if part in self.watched_values:
                part.setContentsMargins(round(em) * bool(x), 0, 0, 0)
            _put(
                part, margin + x, top + row * pitch, min(width, whole), pitch - 1 if part in offered else line
            )
        self.setFixedHeight(round(top + rows * pitch + 0.15 * em))
        _put(self._rule, 0, self.maximumHeight() - 1, self.width(), 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_analysis(self.editor.analysis, False)
