"""Whether the groups differ, in a sentence for each test."""

from PySide6.QtCore import Qt

from likeline.analysis import groups
from likeline.analysis.analysis import Analysis
from likeline.text.words import unbroken
from likeline.ui.pages.results.block import Block
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, label, tooltip

_MEANING = (
    "p is how often the model with more parameters would fit this much better by chance alone. "
    "Tick a parameter under Curve to test whether the groups share it."
)


class GroupsBlock(Block):
    name, title, slow = "groups", "Do the groups differ?", True

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.sentences = label(wrap=True)
        self.sentences.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.sentences.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.sentences.setToolTip(tooltip(_MEANING))
        self.setLayout(column(self.heading, self.sentences, spacing=4))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return analysis.shown_fit is not None and len(analysis.points.data.groups) > 1

    def prepare(self, analysis: Analysis) -> object:
        return groups.tests(analysis)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        tests = groups.tests(analysis) if analysis.shown_fit else None
        self.sentences.setEnabled(tests is not None)
        # In a drag the words may change, but what is below them must stay put.
        height = self.sentences.height()
        self.sentences.setMinimumHeight(height if steady else 0)
        self.sentences.setMaximumHeight(height if steady else 1 << 20)
        if tests is not None:
            self.sentences.setText(
                unbroken("\n".join(groups.sentences(analysis, tests))) or "These fits allow no test."
            )
