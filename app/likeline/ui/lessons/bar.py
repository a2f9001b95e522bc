"""The strip that a lesson speaks from. It keeps one height for a whole lesson, so the plots never jump."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QFontMetrics,
    QKeySequence,
    QPalette,
    QResizeEvent,
    QShortcut,
)
from PySide6.QtWidgets import QBoxLayout, QLabel, QWidget

from likeline.analysis.analysis import Analysis
from likeline.lessons.lesson import MOST_CHOICES, MOST_WATCHED, Lesson, Step
from likeline.lessons.playback import Playback, answer_text
from likeline.lessons.values import VALUES, filled
from likeline.text.escaping import one_line
from likeline.ui.base.style import Style
from likeline.ui.controls.panel import Panel
from likeline.ui.controls.registry import CONTROLS
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import button, label, paint

_TEXT_SIZE = 1.06
_HEADING_EMS = 9.6
_CONTROL_EMS = {"curve": 27, "noise": 21, "scale": 21, "priorFamily": 15, "prior": 33}
_PAIR = "−0.000 ± 0.000"
_WRAPPED = Qt.TextFlag.TextWordWrap.value


def _as_if_filled(text: str) -> str:
    return filled(text, lambda value, _: _PAIR if value.error else "00.00")


def _texts(step: Step) -> Iterator[str]:
    yield step.text
    for chosen in (None, *range(len(step.choices))):
        yield answer_text(step, chosen, True)


def _put(widget: QWidget, x: float, y: float, width: float, height: float) -> None:
    """A fixed size, so that text which changes in every frame asks for no new layout."""
    widget.setFixedSize(max(round(width), 1), max(round(height), 1))
    widget.move(round(x), round(y))
    widget.show()


class LessonBar(Panel):
    def __init__(
        self,
        editor: Editor,
        step: Callable[[int], None],
        choose: Callable[[int], None],
        leave: Callable[[], None],
    ) -> None:
        super().__init__(editor)
        self.setAutoFillBackground(True)
        self.playing: Playback | None = None
        self.title, self.place, self.text = label(wrap=True), label(muted=True), label(wrap=True)
        self.text.setObjectName("lessonText")
        self.choices = [button("", partial(choose, place)) for place in range(MOST_CHOICES)]
        self.watched_values = [label() for _ in range(MOST_WATCHED)]
        self.controls: dict[str, QWidget] = {}
        self.back = button("◀ Back", partial(step, -1), "Page Up")
        self.next = button("", partial(step, 1), "Page Down")
        self.leave = button("Leave", leave, "End the lesson and go back to your own work.")
        self._rule = QWidget()
        self._rule.setAutoFillBackground(True)
        self._tray: list[QWidget] = [*self.choices, *self.watched_values]
        for part in (
            self.title,
            self.place,
            self.text,
            *self._tray,
            self.back,
            self.next,
            self.leave,
            self._rule,
        ):
            part.setParent(self)
        for text in (self.title, self.text):
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
        for place, made in enumerate(self.choices):
            QShortcut(QKeySequence(str(place + 1)), made).activated.connect(made.click)
        self._arranged_for: object = None
        editor.watch(self)

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.setFont(style.font())
        paint(self._rule, style.rule, QPalette.ColorRole.Window)
        self.title.setFont(style.font(bold=True))
        paint(self.title, style.legible(style.likelihood))
        for value in self.watched_values:
            value.setFont(style.font(_TEXT_SIZE, bold=True))

    def prepare(self, analysis: Analysis) -> object:
        playing = self.playing
        if playing is None:
            return None
        return playing.text(analysis), playing.goal_met(analysis), self._watched(playing.step, analysis)

    @staticmethod
    def _watched(step: Step, analysis: Analysis) -> list[str]:
        return [f"{VALUES[name].title}: {VALUES[name].text(analysis)}" for name in step.watch]

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if (playing := self.playing) is None:
            return
        self.text.setText(playing.text(analysis))
        for shown, text in zip(self.watched_values, self._watched(playing.step, analysis), strict=False):
            shown.setText(text)
        if steady:
            return
        self.title.setText(one_line(playing.lesson.title) or "Lesson")
        self.place.setText(f"Step {playing.index + 1} of {len(playing.lesson.steps)}")
        tint = self.theme.truth if playing.visit.answered else self.theme.likelihood
        paint(self, self.theme.tint(tint, 0.12), QPalette.ColorRole.Window)
        self.back.setEnabled(not playing.at_start)
        asks = "Show me ▶" if playing.step.goal else "Answer ▶"
        self.next.setText("Finish" if playing.at_end else asks if playing.asking else "Next ▶")
        self._show_choices(playing, analysis)
        self._arrange(playing)
        self._fit_text()

    def _show_choices(self, playing: Playback, analysis: Analysis) -> None:
        visit, style, judged = playing.visit, self.theme, playing.step.judged
        for place, (made, choice) in enumerate(zip(self.choices, playing.step.choices, strict=False)):
            marked = visit.answered and (choice.right or place == visit.chosen)
            mark = ("✓" if choice.right else "✗" if judged else "●") if marked else "①②③④"[place]
            made.setText(f"{mark} {playing.fill(choice.text, analysis)}".replace("&", "&&"))
            made.setEnabled(marked or not visit.answered)
            colour = style.tint(
                style.warning if judged and not choice.right else style.truth, 0.3 if marked else 0.0
            )
            paint(made, colour, QPalette.ColorRole.Button)

    def announce(self) -> None:
        text = f"{self.place.text()}. {self.text.text()}"
        self.setAccessibleDescription(text)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    # Layout

    def _control(self, name: str) -> QWidget:
        if name not in self.controls:
            self.controls[name] = control = CONTROLS[name](self.editor)
            if isinstance(layout := control.layout(), QBoxLayout):
                layout.setDirection(QBoxLayout.Direction.LeftToRight)
            control.setParent(self)
            self.setTabOrder(self.choices[-1], control)
            self._tray.append(control)
        return self.controls[name]

    def _offered(self, step: Step) -> list[str]:
        """The side panel has them all, when it is there."""
        sidebar = self.window().findChild(QWidget, "sidebar")
        if sidebar and not sidebar.isHidden():
            return []
        # Steps that show the prior's page ask for its controls without naming them.
        of_prior = ("priorFamily", "prior") if self.editor.document.viewport.panel == "prior" else ()
        return list(dict.fromkeys((*step.controls, *of_prior)))

    def _widths(self, step: Step) -> list[float]:
        style = self.theme
        plain, bold = style.metrics(), style.metrics(_TEXT_SIZE, bold=True)
        watched = [VALUES[name] for name in step.watch]
        return [
            *(plain.horizontalAdvance(_as_if_filled(one.text)) + 2.7 * style.em for one in step.choices),
            *(_CONTROL_EMS[name] * style.em for name in self._offered(step)),
            *(
                bold.horizontalAdvance(f"{value.title}: {_PAIR if value.error else '0.000×10⁻⁰'}")
                for value in watched
            ),
        ]

    def _flow(self, widths: Sequence[float], room: float) -> list[tuple[float, int]]:
        """The offset and the row of each."""
        places, x, row = [], 0.0, 0
        for width in widths:
            if x and x + width > room:
                x, row = 0.0, row + 1
            places.append((x, row))
            x += width + 0.5 * self.theme.em
        return places

    def _height_of(self, text: str, width: float, size: float = _TEXT_SIZE, *, bold: bool = False) -> int:
        metrics = QFontMetrics(self.theme.font(size, bold=bold))
        return metrics.boundingRect(QRect(0, 0, round(width), 9999), _WRAPPED, text).height()

    def _measure(self, lesson: Lesson, text_width: float, room: float) -> tuple[float, int]:
        """The height of the tallest text, and the most rows that any step's choices and controls take."""
        texts = (_as_if_filled(text) for step in lesson.steps for text in _texts(step))
        rows = (row for step in lesson.steps for _, row in self._flow(self._widths(step), room))
        return max(self._height_of(text, text_width) for text in texts), max(rows, default=0) + 1

    def _arrange(self, playing: Playback) -> None:
        step, em, metrics = playing.step, self.theme.em, self.theme.metrics()
        offered = [self._control(name) for name in self._offered(step)]
        line = round(1.75 * em)
        tallest = max((one.sizeHint().height() for one in offered), default=0)
        state = (playing, playing.index, self.width(), self.theme, len(offered), tallest)
        if state == self._arranged_for:
            return
        self._arranged_for = state
        margin, gap, left = 0.7 * em, 0.3 * em, (_HEADING_EMS + 1.6) * em
        navigation = [(self.leave, "Leave"), (self.next, "Show me ▶"), (self.back, "◀ Back")]
        widths = [metrics.horizontalAdvance(caption) + 1.2 * em for _, caption in navigation]
        room, text_width = self.width() - 2 * margin - sum(widths) - 3 * gap, self.width() - left - margin
        text_height, rows = self._measure(playing.lesson, text_width, room)
        title_height = self._height_of(self.title.text(), _HEADING_EMS * em, 1.0, bold=True)
        top = 0.45 * em
        _put(self.title, margin, top, _HEADING_EMS * em, title_height)
        _put(self.place, margin, top + title_height, _HEADING_EMS * em, metrics.height())
        text_height = max(text_height, title_height + metrics.height())
        _put(self.text, left, top, text_width, text_height)
        top += text_height + gap
        right = self.width() - margin
        for (made, _), width in zip(navigation, widths, strict=True):
            _put(made, right - width, top, width, line)
            right -= width + gap
        parts = [*self.choices[: len(step.choices)], *offered, *self.watched_values[: len(step.watch)]]
        for part in self._tray:
            part.setVisible(part in parts)
        # A typed formula's editor is the one thing that makes the strip grow.
        pitch, widths = (tallest if tallest > 1.3 * line else line) + gap, self._widths(step)
        for part, width, (x, row) in zip(parts, widths, self._flow(widths, room), strict=True):
            height = line if isinstance(part, QLabel) or part in self.choices else pitch - gap
            _put(part, margin + x, top + row * pitch, min(width, room), height)
        self.setFixedHeight(round(top + rows * pitch + 0.15 * em))
        _put(self._rule, 0, self.maximumHeight() - 1, self.width(), 1)

    def _fit_text(self) -> None:
        """Numbers far longer than were allowed for make the type smaller, never the strip taller."""
        size = _TEXT_SIZE
        while size > 0.7 and self._height_of(self.text.text(), self.text.width(), size) > self.text.height():
            size -= 0.04
        self.text.setFont(self.theme.font(size))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_analysis(self.editor.analysis, False)
