"""A row is one small view in a list of them: a control on the left, or a block of a page on the right."""

from collections.abc import Container, Sequence
from typing import Self, Unpack

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QLabel

from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.document.model_spec import ModelSpec
from likeline.ui.base.style import Style
from likeline.ui.controls.panel import Panel
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, label

CAPTION_EMS = 3.9


class Row(Panel):
    """A subclass builds its widgets, and fills them in `show_settled`.

    It is not built until it first applies, so `applies` and `summary` read the analysis alone.
    """

    name = ""  # by which lessons and tests find it

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._captions: list[QLabel] = []

    @classmethod
    def built(cls, editor: Editor) -> Self:
        """Return a new row that the editor keeps up to date."""
        editor.watch(made := cls(editor))
        return made

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        """Return whether the row has anything to offer. It runs after every edit, so it must be instant."""
        return True

    @staticmethod
    def summary(analysis: Analysis) -> str:
        """Return a few words on what is set here, for when it is folded away; nothing at the defaults."""
        return ""

    def caption(self, text: str = "") -> QLabel:
        """Return a label of the width that all captions share, so that controls line up."""
        self._captions.append(label(text, muted=True))
        return self._captions[-1]

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        for caption in self._captions:
            caption.setFixedWidth(round(CAPTION_EMS * style.em))

    def set_model(self, step: str, **changes: Unpack[ModelSpec]) -> None:
        """Change the model, as one undo step of this name."""
        self.editor.apply(step, edits.set_model(self.editor.document, **changes))

    def set_variables(self, step: str, **changes: object) -> None:
        """Change what is fitted, as one undo step of this name."""
        self.editor.apply(step, edits.with_variables(self.editor.document, **changes))


class RowList(Panel):
    """Rows one under another, each shown while it applies. Nothing comes or goes in mid-gesture."""

    def __init__(
        self,
        editor: Editor,
        kinds: Sequence[type[Row]],
        spacing: int = 4,
        set_apart: Container[type[Row]] = (),
    ) -> None:
        super().__init__(editor)
        self.kinds, self._set_apart = kinds, set_apart
        self.rows: dict[str, Row] = {}
        self._layout = column(spacing=spacing)
        self.setLayout(self._layout)
        editor.watch(self)

    def show_settled(self, analysis: Analysis) -> None:
        place = 0
        for kind in self.kinds:
            applies = kind.applies(analysis)
            if applies and kind.name not in self.rows:
                self.rows[kind.name] = kind.built(self.editor)
                self.rows[kind.name].setContentsMargins(0, 8 * (kind in self._set_apart), 0, 0)
                self._layout.insertWidget(place, self.rows[kind.name])
            if kind.name in self.rows:
                self.rows[kind.name].setVisible(applies)
                place += 1

    def hideEvent(self, event: QHideEvent) -> None:
        """Hide each row too. Qt shows children before their parent, and by then a row may no longer apply."""
        for one in () if event.spontaneous() else self.rows.values():
            one.hide()
