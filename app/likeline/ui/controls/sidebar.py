"""The left of the window: what is assumed, in folding sections, and under them the fit that follows."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from likeline.analysis.analysis import Analysis
from likeline.ui.base.style import LIGHT, Style
from likeline.ui.controls.panel import Panel, scrolling
from likeline.ui.controls.readouts import Readouts
from likeline.ui.controls.registry import SECTIONS, SectionSpec
from likeline.ui.controls.rows import Row, RowList
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, column, label, named, paint, say, tooltip


class SectionHeading(QAbstractButton):
    """A section's title, with a hint of what unfolding it offers. It is checked while unfolded."""

    def __init__(self, spec: SectionSpec) -> None:
        super().__init__(checkable=True, text=spec.title)
        named(self, f"{spec.title}: {spec.hint}", f"{spec.name}Section")
        self.setToolTip(tooltip(f"Show or fold away: {spec.hint} and more."))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.theme, self._hint = LIGHT, spec.hint

    def sizeHint(self) -> QSize:
        return QSize(1, round(1.6 * self.theme.em))

    def paintEvent(self, event: QPaintEvent) -> None:
        style, box, align = self.theme, QRectF(self.rect()), Qt.AlignmentFlag
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.fillRect(box, QColor(style.tint(style.likelihood, 0.2)))
            painter.setFont(style.font(0.92, bold=True))
            painter.setPen(QColor(style.foreground))
            painter.drawText(box, align.AlignVCenter, title := self.text().upper())
            if self.isEnabled():
                room = box.width() - style.width(title, 0.92, bold=True) - 2 * style.em
                hint = style.metrics(0.88).elidedText(self._hint, Qt.TextElideMode.ElideRight, room)
                painter.setFont(style.font(0.88))
                painter.setPen(QColor(style.likelihood if self.underMouse() else style.muted))
                text = "less ▾" if self.isChecked() else f"{hint} ▸"
                painter.drawText(box, align.AlignVCenter | align.AlignRight, text)


class Section(Panel):
    def __init__(self, editor: Editor, spec: SectionSpec) -> None:
        super().__init__(editor)
        self.spec = spec
        self.heading, self.summary = SectionHeading(spec), label(wrap=True)
        self.always, self.unfolded = (
            RowList(editor, spec.always),
            RowList(editor, spec.unfolded, set_apart=spec.set_apart),
        )
        self.setLayout(column(self.heading, self.always, self.summary, self.unfolded, spacing=4))
        self.unfolded.hide()
        self.heading.toggled.connect(lambda: self.show_analysis(editor.analysis, False))
        editor.watch(self)

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.heading.theme = style
        self.heading.updateGeometry()
        self.summary.setFont(style.font(0.92))
        paint(self.summary, style.muted)

    def show_settled(self, analysis: Analysis) -> None:
        offered = [kind for kind in self.spec.unfolded if kind.applies(analysis)]
        self.heading.setEnabled(bool(offered))
        self.unfolded.setVisible(is_open := self.heading.isChecked() and bool(offered))
        words = [] if is_open else [text for kind in offered if (text := kind.summary(analysis))]
        say(self.summary, " · ".join(words)[:160])


class Sidebar(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.setObjectName("sidebar")
        self.sections = {spec.name: Section(editor, spec) for spec in SECTIONS}
        self.readouts = Readouts(editor)
        content = column(*self.sections.values(), self.readouts, None, margin=9, spacing=9)
        self.setLayout(column(scrolling(boxed(content))))
        editor.watch(self)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        self.sections["noise"].setHidden(analysis.document.squares_only)

    def unfold(self, name: str) -> None:
        self.sections[name].heading.setChecked(True)

    def __getitem__(self, name: str) -> Row:
        """Return the named row, unfolding its section if it is in the fold. It must apply."""
        for section in self.sections.values():
            if any(kind.name == name for kind in section.spec.unfolded):
                self.unfold(section.spec.name)
            if found := section.always.rows.get(name) or section.unfolded.rows.get(name):
                return found
        raise KeyError(name)
