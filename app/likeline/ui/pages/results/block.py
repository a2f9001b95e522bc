"""What the blocks of the Results page share."""

from likeline.analysis.analysis import Analysis
from likeline.ui.base.style import Style
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import label


class Block(Row):
    """A row with a `heading`, shown with the best fit. In mid-drag the fit can vanish while it is shown."""

    title = ""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.heading = label(self.title)
        self.heading.setParent(self)

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return analysis.shown_fit is not None

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.heading.setFont(style.font(bold=True))
