"""A document is data, what is fitted to it, and what is shown. Every part is immutable."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from likeline.document.figure import FigureSettings
from likeline.document.table import DataTable
from likeline.stats.curves.base import Scaling
from likeline.stats.curves.grouped import GroupedCurve
from likeline.stats.curves.registry import parse_curve
from likeline.stats.model.model import Model
from likeline.stats.noise.registry import parse_noise

Theta = tuple[float, ...]
Named = tuple[tuple[str, float], ...]
Estimates = tuple[tuple[str, float, float | None], ...]  # each name, value and standard error
Span = tuple[float, float]
Transform = Literal["none", "log", "log10", "sqrt", "square", "reciprocal"]
ErrorKind = Literal["known", "rescaled", "weights"]
Relation = Literal["=", "≠", "<", "≤", ">", "≥"]
Limits = tuple[float | None, float | None]  # None is an open end

# The fields of Variables that each hold a column or None.
OPTIONAL_COLUMNS = ("errors", "x_errors", "trials", "group")
DEFAULT_MODEL = Model(parse_curve("line"), parse_noise("gaussian"))


@dataclass(frozen=True)
class RowFilter:
    """A test that a row's cell must pass for the row to be drawn and fitted."""

    column: int
    relation: Relation
    value: float | str  # a label, in a column of text


@dataclass(frozen=True)
class Variables:
    """Which columns are fitted, by position, through which transforms, and in which rows."""

    x: tuple[int, ...] = (0,)
    y: int = 1
    errors: int | None = None
    errors_are: ErrorKind = "known"
    x_transform: Transform = "none"
    y_transform: Transform = "none"
    x_errors: int | None = None
    categorical: tuple[int, ...] = ()  # predictors whose numbers are labels; those of text always are
    fit_range: Limits = (None, None)  # of the first x, before any transform
    filters: tuple[RowFilter, ...] = ()
    trials: int | None = None  # y counts successes out of these, and is plotted as a proportion
    group: int | None = None  # each of its values has a curve of its own

    @property
    def has_error_bars(self) -> bool:
        return self.errors is not None and self.errors_are != "weights"

    @property
    def columns(self) -> tuple[int, ...]:
        """The columns in which a fitted row needs a value."""
        optional = (getattr(self, name) for name in OPTIONAL_COLUMNS)
        return (*self.x, self.y, *(index for index in optional if index is not None))

    @property
    def every_column(self) -> tuple[int, ...]:
        """Those, and the columns that are filtered."""
        return (*self.columns, *(test.column for test in self.filters))

    @property
    def axes(self) -> "Variables":
        """What is plotted against what, whatever the error bars and the choice of rows."""
        return replace(
            self, errors=None, errors_are="known", x_errors=None, fit_range=(None, None), filters=()
        )

    def renumbered(self, places: Mapping[int, int]) -> "Variables":
        """Return the variables with each column at its new place. An optional one with none is dropped."""
        optional: dict[str, Any] = {name: places.get(getattr(self, name)) for name in OPTIONAL_COLUMNS}
        return replace(
            self,
            x=tuple(places[index] for index in self.x),
            y=places[self.y],
            categorical=tuple(places[index] for index in self.categorical if index in places),
            filters=tuple(
                replace(one, column=places[one.column]) for one in self.filters if one.column in places
            ),
            **optional,
        )


@dataclass(frozen=True)
class MyLine:
    """The user's own candidate, and those tried before it, in the coordinates of `frame`."""

    theta: Theta
    frame: Scaling
    trail: tuple[Theta, ...] = ()


@dataclass(frozen=True)
class Guess:
    """A named attempt at the curve, which competes with my line and with other guesses."""

    name: str
    parameters: tuple[float, ...]  # as they are reported, such as the intercept and the slope


@dataclass(frozen=True)
class Pin:
    """A fit as it was when it was pinned."""

    label: str
    variables: Variables
    model: Model
    theta: Theta
    frame: Scaling
    responses: int = 0  # a checksum of the y values: likelihoods compare only where it is the same
    k: int | None = None
    log_likelihood: float | None = None
    aic: float | None = None
    bic: float | None = None
    estimates: Estimates = ()


@dataclass(frozen=True)
class OptimiserSettings:
    """The optimiser's settings, and how far it has gone from where it started."""

    method: str = "descent"
    rate: float | None = None  # None: a safe share of the stability limit
    start: MyLine | None = None
    steps: int = 0


@dataclass(frozen=True)
class SamplingSettings:
    """A repeated-sampling experiment. With the seed, these settle every sample."""

    source: Literal["truth", "bootstrap", "shuffle"] = "truth"
    parameters: tuple[float | None, ...] = ()  # of the true curve; any not given are the best fit's
    scale: float | None = None  # likewise
    n: int | None = None  # None takes the data's own x values
    seed: int = 1
    count: int = 0
    shown: Literal["estimates", "intervals", "variance", "corrected", "race"] = "estimates"
    ignoring: bool = False  # fit as if x were exact, and the noise independent, of one size or Poisson


@dataclass(frozen=True)
class Display:
    """What the data and residual plots draw. A field added here is saved and undoable."""

    residuals: Literal["none", "sticks", "squares"] = "squares"
    bells: bool = True
    best_fit: bool = True
    show_my_line: bool = False
    confidence_band: bool = False
    prediction_band: bool = False
    posterior_lines: bool = True
    predict_at: tuple[float, ...] | None = None
    unknowns: tuple[tuple[float, ...], ...] = ()  # each one's readings of y, whose x is wanted
    unknown_rows: bool = False  # rows with a y and no x are unknowns too
    influence: bool = False
    point_of_means: bool = False
    guesses: tuple[Guess, ...] = ()
    squares_only: bool = False  # under Gaussian noise, hide all that is about likelihood
    unweighted_fit: bool = False  # the ghost of the fit that ignores the error bars
    residuals_against_fitted: bool = False
    standardised_residuals: bool = False
    log_x: bool = False
    log_y: bool = False
    range_handles: bool = False  # out even while no fit range is set
    replicates: Literal["points", "sd", "sem"] = "points"  # how rows with the same x are drawn
    figure: FigureSettings = field(default_factory=FigureSettings)


@dataclass(frozen=True)
class PageSettings:
    """What is chosen on the pages, several of which share a choice. Saved and undoable likewise."""

    # The SSE and ℓ curves: over a parameter (by position) or over the noise scale.
    parameter: int = 1
    over_scale: bool = False
    others_held: bool = False
    map_parameters: tuple[int, int] = (1, 0)
    centred: bool = False
    by_sums: bool = False  # derive a line with sums, and no matrices
    level: float = 0.95  # of every interval and band
    added_variable: int = 0  # the predictor, by its place among those chosen
    derived: tuple[str, ...] = ()  # quantities to work out, as “g = 4*pi^2/slope”
    descent: OptimiserSettings = OptimiserSettings()
    sampling: SamplingSettings = SamplingSettings()


@dataclass(frozen=True)
class Viewport:
    """Where the user is looking. Saved, but never an undo step."""

    x_range: Span | None = None  # in data units; None fits the data
    y_range: Span | None = None
    panel: str = "curves"


@dataclass(frozen=True)
class Document:
    table: DataTable = field(default_factory=lambda: DataTable.from_values({"x": [], "y": []}))
    variables: Variables = Variables()
    model: Model = DEFAULT_MODEL  # changed only by `edits.set_model`
    display: Display = Display()
    pages: PageSettings = PageSettings()
    my_line: MyLine | None = None
    pins: tuple[Pin, ...] = ()
    viewport: Viewport = Viewport()

    @property
    def meets_least_squares(self) -> bool:
        """Whether the likeliest curve is the plain or weighted least-squares one."""
        model = self.model
        return (
            model.noise.quadratic and not (model.prior or model.nuisance) and self.variables.x_errors is None
        )

    @property
    def squares_only(self) -> bool:
        """Whether all that is about likelihood is hidden."""
        return self.display.squares_only and self.meets_least_squares

    def pins_renumbered(self, places: Mapping[int, int]) -> tuple[Pin, ...]:
        """Return the pins whose columns all have a new place, with those places."""
        kept = (pin for pin in self.pins if places.keys() >= set(pin.variables.every_column))
        return tuple(replace(pin, variables=pin.variables.renumbered(places)) for pin in kept)

    def same_settings(self, other: "Document") -> bool:
        """Return whether the two differ in nothing but their tables and viewports."""
        return self == replace(other, table=self.table, viewport=self.viewport)


def model_to_fit(variables: Variables, model: Model) -> Model:
    """Return the model with a scale of 1 where known error bars stand in for one, and any groups."""
    if variables.group is not None:
        model = replace(model, curve=GroupedCurve(model.curve, model.shared))
    known_errors = variables.errors is not None and variables.errors_are == "known"
    return replace(model, scale=1.0) if known_errors and model.scale is None else model
