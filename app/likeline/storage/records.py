"""The shape of a document in a file, and how its arrays are spelt."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from likeline.document.document import (
    DEFAULT_MODEL,
    Display,
    Document,
    Estimates,
    MyLine,
    Named,
    PageSettings,
    Pin,
    Theta,
    Variables,
    Viewport,
)
from likeline.document.model_spec import NuisanceSpec, changed_model, nuisance_spec
from likeline.document.table import DataTable, ErrorRule
from likeline.stats.base.dataset import Array, Indices
from likeline.stats.curves.base import Scaling
from likeline.stats.model.model import RHO, SIGMA_POWER, Bound, Model
from likeline.tables.table import Kind, Question, SkippedLine

Scalar = TypeVar("Scalar", np.float64, np.int64)

MOST_READABLE = 2000
# Small enough that no step of encoding keeps other threads waiting.
PIECE = 1 << 16


class DocumentError(Exception):
    """A file that gives no document. The message is one line that names the cause."""


class StrictRecord(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Packed(StrictRecord):
    """A long array: pieces of little-endian, eight-byte values, each in base64."""

    packed: list[bytes]


Numbers = list[float | Literal["inf", "-inf"] | None] | Packed
Rows = list[int] | Packed
# Many texts come as a list of such objects, so that other threads can run between them.
Texts = dict[int, str] | list[msgspec.Raw]


class ColumnRecord(StrictRecord):
    name: str
    kind: Kind = "number"
    values: Numbers = []
    texts: Texts = {}
    question: Question | None = None
    edited_rows: Rows = []
    edited_values: Numbers = []
    unit: str = ""
    formula: str = ""
    error_rule: ErrorRule | None = None
    errors: int | None = None
    decimals: tuple[tuple[int, Annotated[int, msgspec.Meta(ge=0, le=30)]], ...] = ()


class DataRecord(StrictRecord):
    columns: list[ColumnRecord]
    lines: int | Rows = 1  # a single number is the first of consecutive lines
    added: int = 0
    removed: Rows = []
    excluded: Rows = []
    set_aside: Texts = {}
    skipped: tuple[SkippedLine, ...] = ()
    notes: tuple[str, ...] = ()
    title: str = ""
    credit: str = ""
    measured: bool = False
    typed: bool = False


@dataclass(frozen=True)
class Setup:
    """A saved Model. Its fields are those of ModelSpec."""

    curve: str = "line"
    noise: str = "gaussian"
    sigma: float | None = None
    prior: str | None = None
    starts: Named = ()
    held: Named = ()
    sigma_power: NuisanceSpec = None
    rho: NuisanceSpec = None
    bounds: tuple[Bound, ...] = ()
    shared: tuple[str, ...] = ()

    @staticmethod
    def of(model: Model) -> "Setup":
        starts, held = tuple(model.starts.items()), tuple(model.fixed.items())
        prior = model.prior.spec if model.prior else None
        power, rho = nuisance_spec(model, SIGMA_POWER), nuisance_spec(model, RHO)
        return Setup(
            model.curve.spec,
            model.noise.spec,
            model.scale,
            prior,
            starts,
            held,
            power,
            rho,
            model.bounds_as_given,
            model.shared,
        )

    def model(self) -> Model:
        """Return the model that this names. Raises SpecError."""
        return changed_model(DEFAULT_MODEL, **vars(self))


@dataclass(frozen=True)
class PinRecord:
    label: str
    variables: Variables
    setup: Setup
    theta: Theta
    frame: Scaling
    responses: int = 0
    k: int | None = None
    log_likelihood: float | None = None
    aic: float | None = None
    bic: float | None = None
    estimates: Estimates = ()


@dataclass(frozen=True)
class Scene(Display, PageSettings):
    """Every field of the display and of the pages, side by side, with my line and the pins."""

    my_line: MyLine | None = None
    pins: tuple[PinRecord, ...] = ()


@dataclass(frozen=True)
class Settings:
    """All that a file holds but the table."""

    variables: Variables = Variables()
    setup: Setup = Setup()
    scene: Scene = Scene()
    view: Viewport = Viewport()

    @staticmethod
    def of(document: Document) -> "Settings":
        pins = tuple(_copy(pin, PinRecord, setup=Setup.of(pin.model)) for pin in document.pins)
        scene = Scene(**vars(document.display), **vars(document.pages), my_line=document.my_line, pins=pins)
        return Settings(document.variables, Setup.of(document.model), scene, document.viewport)

    def document(self, table: DataTable) -> Document:
        """Return the document with these settings, which must be sound, and this table."""
        scene = self.scene
        pins = tuple(_copy(pin, Pin, model=pin.setup.model()) for pin in scene.pins)
        shown = _copy(scene, Display), _copy(scene, PageSettings)
        return Document(table, self.variables, self.setup.model(), *shown, scene.my_line, pins, self.view)


def _copy(source: object, kind: Any, **others: object) -> Any:
    """Return a dataclass of this kind, with the source's values for the fields that are not given."""
    names = (field.name for field in fields(kind) if field.name not in others)
    return kind(**{name: getattr(source, name) for name in names}, **others)


def readable(values: Array | Indices) -> list[float | str | None] | None:
    """A short array as a plain list, if that keeps every bit."""
    if len(values) > MOST_READABLE:
        return None
    missing = values[np.isnan(values)]
    if missing.tobytes() != np.full(len(missing), np.nan).tobytes():
        return None
    spelt = {np.inf: "inf", -np.inf: "-inf"}
    return [None if value != value else spelt.get(value, value) for value in values.tolist()]


def pieces(values: Array | Indices) -> list[memoryview]:
    ordered = np.ascontiguousarray(values, "<f8" if values.dtype.kind == "f" else "<i8")
    return [ordered[start : start + PIECE].data.cast("B") for start in range(0, len(ordered), PIECE)]


def merge(spelt: Texts) -> dict[int, str]:
    if isinstance(spelt, dict):
        return spelt
    texts: dict[int, str] = {}
    for batch in spelt:
        texts |= msgspec.json.decode(batch, type=dict[int, str])
    return texts


def unpack(spelt: Numbers | Rows, scalar: type[Scalar]) -> NDArray[Scalar]:
    """Raises ValueError or OverflowError for what is no such array."""
    if isinstance(spelt, Packed):
        ordered = np.frombuffer(bytearray().join(spelt.packed), np.dtype(scalar).newbyteorder("<"))
        return ordered.astype(scalar, copy=False)
    return np.array([np.nan if value is None else value for value in spelt], object).astype(scalar)
