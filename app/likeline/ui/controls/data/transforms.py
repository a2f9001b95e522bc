"""Transforms of x and y, which change the fit, and log axes, which change only the picture."""

from likeline.analysis.analysis import Analysis
from likeline.document.transforms import TRANSFORMS
from likeline.ui.controls.inputs import ComboBox, DisplaySwitch
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, row

_PICTURE_ONLY = "Changes only the picture, not the fit."


class TransformsControl(Row):
    name = "transforms"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.x_transform = ComboBox(
            "Transform of x",
            lambda name: self.set_variables("Transform x", x_transform=name),
            "Applied before the fit.",
        )
        self.y_transform = ComboBox(
            "Transform of y",
            lambda name: self.set_variables("Transform y", y_transform=name),
            "Applied before the fit. Error bars are carried along.",
        )
        log_x = DisplaySwitch(editor, "log_x", "log axis", _PICTURE_ONLY, "Log x axis")
        log_y = DisplaySwitch(editor, "log_y", "log axis", _PICTURE_ONLY, "Log y axis")
        self.setLayout(
            column(
                row(self.caption("Fit x as"), self.x_transform, log_x),
                row(self.caption("Fit y as"), self.y_transform, log_y),
                spacing=4,
            )
        )

    @staticmethod
    def summary(analysis: Analysis) -> str:
        variables, display = analysis.document.variables, analysis.display
        axes = (("x", variables.x_transform, display.log_x), ("y", variables.y_transform, display.log_y))
        words = [f"{axis}: {TRANSFORMS[name].title}" for axis, name, _ in axes if name != "none"]
        return " · ".join([*words, *(f"log {axis} axis" for axis, _, log in axes if log)])

    def show_settled(self, analysis: Analysis) -> None:
        variables = analysis.document.variables
        transforms = [
            (name, "it is" if name == "none" else mapping.title) for name, mapping in TRANSFORMS.items()
        ]
        self.x_transform.offer(transforms, variables.x_transform)
        self.y_transform.offer(transforms, variables.y_transform)
        self.y_transform.setEnabled(not analysis.noise.discrete or variables.y_transform != "none")
