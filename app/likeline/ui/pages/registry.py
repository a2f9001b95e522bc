"""Every page beside the data plot. A page's module is not imported until the page is first shown."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

from likeline.document.document import Document
from likeline.ui.controls.panel import Panel
from likeline.ui.session.editor import Editor

TABS = {
    "Likelihood": "Why least squares and maximum likelihood meet, and when they part",
    "Results": "The estimates, how sure they are, and predictions",
    "Table": "Every point, with its residual and its term of ℓ",
    "Check": "Whether the model suits the data, and how it compares with others",
    "Experiment": "Repeat the experiment, or watch the optimiser climb",
}


@dataclass(frozen=True)
class Page:
    tab: str
    name: str  # as documents and lessons save it
    factory: str  # "module:Class", within this package
    title: str
    tip: str
    manual: str  # the section that its “?” opens, as "page#heading"
    applies: Callable[[Document], bool] = lambda _: True  # whether it is offered while another is shown
    section: str = ""  # on the left, which holds its controls and unfolds when it is asked for by name

    @property
    def command(self) -> str:
        return f"showPage{self.name[0].upper()}{self.name[1:]}"

    def build(self, editor: Editor) -> Panel:
        """Return a new panel that the editor keeps up to date."""
        panel: Panel = resolve_name(f"{__package__}.{self.factory}")(editor)
        editor.watch(panel)
        return panel


def _shows_likelihood(document: Document) -> bool:
    return not document.squares_only


PAGES = (
    Page(
        "Likelihood",
        "curves",
        "curves:CurvesPanel",
        "Curves",
        "SSE and the log-likelihood as the line moves",
        "window#curves",
    ),
    Page(
        "Likelihood",
        "map",
        "map:MapPanel",
        "Map",
        "The log-likelihood over two parameters",
        "window#map",
        applies=_shows_likelihood,
    ),
    Page(
        "Likelihood",
        "noise",
        "loss:LossPanel",
        "Loss",
        "The noise density, and the loss that it implies",
        "window#loss",
        applies=_shows_likelihood,
    ),
    Page(
        "Likelihood",
        "derivation",
        "derivation:DerivationPanel",
        "Derivation",
        "Why the two routes meet, step by step",
        "window#derivation",
    ),
    Page(
        "Likelihood",
        "prior",
        "prior:PriorPanel",
        "Prior",
        "Ridge, lasso and the Bayesian posterior",
        "window#prior",
        applies=lambda document: document.model.prior is not None,
        section="curve",
    ),
    Page("Results", "results", "results.panel:ResultsPanel", "Estimates", TABS["Results"], "window#results"),
    Page(
        "Results",
        "variation",
        "results.variation:VariationPanel",
        "R²",
        "Squares about the mean beside squares about the line, and the correlation r",
        "first-course#r²-and-r",
    ),
    Page(
        "Results",
        "tests",
        "results.hypothesis:HypothesisPanel",
        "Tests",
        "Is the slope real? The t test, the ANOVA table and the shuffle test",
        "first-course#is-the-slope-real",
    ),
    Page("Table", "table", "table.panel:TablePanel", "Table", TABS["Table"], "window#table"),
    Page(
        "Check",
        "diagnostics",
        "diagnostics:DiagnosticsPanel",
        "Residuals",
        "Whether the residuals look as assumed, and which points pull hardest",
        "window#residuals",
    ),
    Page(
        "Check",
        "compare",
        "compare:ComparePanel",
        "Compare",
        "Pinned fits, and choosing a polynomial’s degree",
        "window#compare",
        applies=_shows_likelihood,
    ),
    Page(
        "Check",
        "variables",
        "predictors:PredictorsPanel",
        "Predictors",
        "What each predictor adds to the others",
        "window#predictors",
        applies=lambda document: len(document.variables.x) > 1,
        section="data",
    ),
    Page(
        "Experiment",
        "sampling",
        "sampling.panel:SamplingPanel",
        "Sampling",
        "Repeat the experiment, or bootstrap the data",
        "window#sampling",
    ),
    Page(
        "Experiment",
        "optimiser",
        "optimiser:OptimiserPanel",
        "Optimiser",
        "Watch gradient descent and Newton’s method climb",
        "window#optimiser",
        applies=_shows_likelihood,
    ),
)
_FORMER_NAMES = {"uncertainty": "results"}  # as documents and lessons of format 1 save them


def page_named(name: str) -> Page:
    """Return the page that a document or lesson means by this name; for an unknown one, the first."""
    return next((page for page in PAGES if page.name == _FORMER_NAMES.get(name, name)), PAGES[0])
