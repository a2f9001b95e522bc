"""Which parameters the groups have in common, and what the data say to that."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from likeline.analysis.analysis import Analysis
from likeline.text.words import unbroken
from likeline.ui.controls.curve.parameters import parameter_names
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import check_box, column, discard, flow, label, say


class SharingControl(Row):
    name, slow = "sharing", True

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.boxes: dict[str, QCheckBox] = {}
        self.verdict = label(wrap=True, muted=True)
        self._flow = flow(self.caption("share"))
        self.setLayout(column(self._flow, self.verdict, spacing=2))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return analysis.document.variables.group is not None

    def _share(self, name: str, on: bool) -> None:
        others = [one for one in self.editor.document.model.shared if one != name]
        self.set_model(f"{'Share' if on else 'Separate'} {name}", shared=(*others, *[name] * on))

    def prepare(self, analysis: Analysis) -> object:
        from likeline.analysis import groups

        return groups.tests(analysis)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        from likeline.analysis import groups

        self.verdict.setEnabled(not steady)  # the Results page follows a drag
        if steady:
            return
        model = analysis.document.model
        if (names := tuple(dict.fromkeys((*parameter_names(analysis), *model.shared)))) != tuple(self.boxes):
            discard(*self.boxes.values())
            tip = "Fit one value of this for all the groups."
            self.boxes = {
                name: check_box(name.replace("&", "&&"), partial(self._share, name), tip) for name in names
            }
            for name, box in self.boxes.items():
                box.setAccessibleName(f"Share {name}")
                self._flow.addWidget(box)
        for name, box in self.boxes.items():
            box.setChecked(name in model.shared)
            box.setEnabled(name not in model.fixed)
        if tests := groups.tests(analysis):
            said = groups.sentences(analysis, tests, brief=True) if analysis.shown_fit else []
            say(self.verdict, unbroken(said[0]) if said else "")
