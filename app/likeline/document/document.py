"""A document is data, what is fitted to it, and what is shown. Every part is immutable."""

from dataclasses import dataclass, field
from typing import Literal

from likeline.document.table import DataTable
from likeline.stats.curves.base import Scaling

Theta = tuple[float, ...]
Named = tuple[tuple[str, float], ...]
Span = tuple[float, float]
Transform = Literal["none", "log", "log10", "sqrt", "square", "reciprocal"]
ErrorKind = Literal["known", "rescaled", "weights"]


@dataclass(frozen=True)
class Variables:
    """Which columns are fitted, by position, and through which transforms."""

    x: tuple[int, ...] = (0,)
    y: int = 1
    errors: int | None = None
    errors_are: ErrorKind = "known"
    x_transform: Transform = "none"
    y_transform: Transform = "none"

    @property
    def has_error_bars(self) -> bool:
        return self.errors is not None and self.errors_are != "weights"

    @property
    def columns(self) -> tuple[int, ...]:
        return (*self.x, self.y, *(() if self.errors is None else (self.errors,)))


@dataclass(frozen=True)
class Setup:
    """The model, in the words that the command line takes."""

    curve: str = "line"
    noise: str = "gaussian"
    sigma: float | None = None
    prior: str | None = None
    starts: Named = ()
    held: Named = ()


@dataclass(frozen=True)
class MyLine:
    """The user's own candidate, and those tried before it, in the coordinates of `frame`."""

    theta: Theta
    frame: Scaling
    trail: tuple[Theta, ...] = ()


@dataclass(frozen=True)
class Pin:
    """A fit as it was when it was pinned."""

    label: str
    variables: Variables
    setup: Setup
    theta: Theta
    frame: Scaling
    responses: int = 0  # a checksum of the y values: likelihoods compare only where it is the same
    k: int | None = None
    log_likelihood: float | None = None
    aic: float | None = None
    bic: float | None = None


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

    source: Literal["truth", "bootstrap"] = "truth"
    parameters: tuple[float | None, ...] = ()  # of the true curve; any not given are the best fit's
    scale: float | None = None  # likewise
    n: int | None = None  # None takes the data's own x values
    seed: int = 1
    count: int = 0
    shown: Literal["estimates", "intervals", "variance", "corrected", "race"] = "estimates"


@dataclass(frozen=True)
class Scene:
    residuals: Literal["none", "sticks", "squares"] = "squares"
    bells: bool = True
    best_fit: bool = True
    show_my_line: bool = False
    my_line: MyLine | None = None
    # The SSE and ℓ curves: over a parameter (by position) or over the noise scale.
    parameter: int = 1
    over_scale: bool = False
    others_held: bool = False
    map_parameters: tuple[int, int] = (1, 0)
    centred: bool = False
    confidence_band: bool = False
    prediction_band: bool = False
    posterior_lines: bool = True
    predict_at: tuple[float, ...] | None = None
    influence: bool = False
    added_variable: int = 0  # the predictor, by its place among those chosen
    residuals_against_fitted: bool = False
    standardised_residuals: bool = False
    log_x: bool = False
    log_y: bool = False
    pins: tuple[Pin, ...] = ()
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
    data: DataTable = field(default_factory=lambda: DataTable.from_values({"x": [], "y": []}))
    variables: Variables = Variables()
    setup: Setup = Setup()
    scene: Scene = Scene()
    view: Viewport = Viewport()
