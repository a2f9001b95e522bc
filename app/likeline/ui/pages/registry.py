"""Every page beside the data plot. A page's module is not imported until the page is first shown."""

from dataclasses import dataclass
from pkgutil import resolve_name

from PySide6.QtWidgets import QWidget

from likeline.ui.session.editor import Editor


@dataclass(frozen=True)
class Page:
    name: str  # as documents and lessons save it
    factory: str  # "module:Class", within this package
    title: str
    tip: str
    share: float = 0.48  # of the width that it divides with the data plot
    always: bool = False  # whether it has a tab while another page is shown

    def build(self, editor: Editor) -> QWidget:
        widget: QWidget = resolve_name(f"{__package__}.{self.factory}")(editor)
        return widget


PAGES = (
    Page(
        "curves",
        "curves:CurvesPanel",
        "Curves",
        "SSE and the log-likelihood as the line moves",
        0.39,
        always=True,
    ),
    Page(
        "derivation",
        "derivation:DerivationPanel",
        "Derivation",
        "Why the two routes meet, step by step",
        0.58,
        always=True,
    ),
    Page(
        "table",
        "table.panel:TablePanel",
        "Table",
        "Every point, with its residual and its term of ℓ",
        0.58,
        always=True,
    ),
    Page("map", "map:MapPanel", "Map", "The log-likelihood over two parameters", always=True),
    Page(
        "variables",
        "variables:VariablesPanel",
        "Variables",
        "Several predictors, error bars, transforms and log axes",
    ),
    Page("noise", "loss:LossPanel", "Loss", "The noise density, and the loss that it implies"),
    Page(
        "uncertainty", "uncertainty:UncertaintyPanel", "Uncertainty", "Intervals, bands and predictions", 0.58
    ),
    Page(
        "diagnostics",
        "diagnostics:DiagnosticsPanel",
        "Diagnostics",
        "Whether the residuals look as assumed, and which points pull hardest",
    ),
    Page("compare", "compare:ComparePanel", "Compare", "Pinned fits, and choosing a polynomial’s degree"),
    Page(
        "sampling", "sampling.panel:SamplingPanel", "Sampling", "Repeat the experiment, or bootstrap the data"
    ),
    Page(
        "optimiser",
        "optimiser:OptimiserPanel",
        "Optimiser",
        "Watch gradient descent and Newton’s method climb",
    ),
    Page("prior", "prior:PriorPanel", "Prior", "Ridge, lasso and the Bayesian posterior"),
)
