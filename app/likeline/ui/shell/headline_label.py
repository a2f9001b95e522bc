"""The strip over the data plot: the headline, and σ while the side panel is away.

Its height is fixed, so the plot never moves.
"""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QLabel

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.reports.teaching.headline import Headline, headline
from likeline.ui.base.style import Style
from likeline.ui.controls.noise.scale import ScaleControl
from likeline.ui.controls.panel import Panel
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import named, paint, tooltip

_SIZES = (1.15, 1.05, 0.97, 0.9, 0.82)
_SCALE_EMS = 11.5


class HeadlineLabel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.setAutoFillBackground(True)
        self.label = named(QLabel(self, wordWrap=True, textFormat=Qt.TextFormat.RichText), name="headline")
        self.shown = Headline("")
        self.offers_scale = False
        self.scale: ScaleControl | None = None
        editor.editable_changed.connect(lambda: self.show_analysis(editor.analysis, False))
        editor.watch(self)

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        paint(self, style.paper, QPalette.ColorRole.Window)
        self.setFixedHeight(round(3.4 * style.em))
        self._write()

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        moved = not steady and self._offer_scale(analysis)
        if (found := headline(analysis, editable=self.editor.editable)) != self.shown or moved:
            self.shown = found
            self._write()

    @property
    def _has_scale(self) -> bool:
        return self.scale is not None and not self.scale.isHidden()

    def _offer_scale(self, analysis: Analysis) -> bool:
        """Show or hide the slider, and return whether that changed the room for the sentence."""
        wanted = self.offers_scale and sweeps.has_own_scale(analysis) and not analysis.document.squares_only
        if wanted == self._has_scale:
            return False
        if self.scale is None:
            self.scale = ScaleControl.built(self.editor)
            self.scale.bare = True
            self.scale.setParent(self)
        self.scale.setVisible(wanted)
        return True

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._write()

    def _write(self) -> None:
        """Use the largest type at which the whole sentence fits; past the smallest, cut its end."""
        style, label, (statement, suggestion) = self.theme, self.label, self.shown
        width, height = max(self.width() - round(1.8 * style.em), 1), self.height() - round(0.4 * style.em)
        if self.scale and self._has_scale:
            room = min(round(_SCALE_EMS * style.em), width // 2)
            width -= room + round(0.5 * style.em)
            self.scale.setGeometry(self.width() - room - round(0.4 * style.em), 0, room, self.height())
        label.setMinimumSize(0, 0)
        label.setToolTip(tooltip(f"{statement} {suggestion}"))

        def fits(size: float, rest: str, gap: str = " ") -> bool:
            label.setFont(style.font(size))
            muted = f'<span style="color:{style.muted}">{html.escape(rest)}</span>'
            label.setText(f"<b>{html.escape(statement)}</b>{gap}{muted}")
            return label.heightForWidth(width) <= height

        if not any(fits(size, suggestion, gap) for size in _SIZES for gap in ("<br>", " ")):
            words = suggestion.split()[:60]
            while words and not fits(_SIZES[-1], " ".join(words[:-1]) + " …" * (len(words) > 1)):
                words.pop()
        label.setFixedSize(width, height)
        label.move(round(style.em), self.height() - height)
