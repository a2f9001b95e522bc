"""What a document must satisfy before the rest of the program may see it."""

from collections.abc import Collection, Iterator
from math import isfinite

import numpy as np

from likeline.document.categories import categorical_predictors
from likeline.document.column_edits import MOST_COMPUTED
from likeline.document.document import MyLine, Span, Variables
from likeline.document.limits import (
    MOST_GUESSES,
    MOST_OPTIMISER_STEPS,
    MOST_PINS,
    MOST_QUANTITIES,
    MOST_SAMPLE_POINTS,
    MOST_SAMPLES,
    MOST_UNKNOWNS,
)
from likeline.document.table import DataTable
from likeline.stats.base.dataset import Dataset, Indices
from likeline.stats.base.failure import Failure, SpecError
from likeline.stats.curves.base import Scaling
from likeline.stats.inference.critical import LEVEL_LIMITS
from likeline.storage.records import PinRecord, Scene, Settings, Setup

MOST_ADDED_ROWS = 20_000_000
MOST_ADDED_CELLS = 100_000_000  # in the fitted columns: a few bytes of file must not claim all the memory
MOST_LINES = 1 << 40
MOST_PARAMETERS = 10_000
MOST_TRAIL = 2000


def data_faults(data: DataTable, variables: Variables) -> Iterator[str]:
    """Each is a clause that completes “The document is damaged: …”."""
    base, lines = len(data.lines), data.lines
    if not 0 <= data.added <= MOST_ADDED_ROWS or data.added * len(variables.columns) > MOST_ADDED_CELLS:
        yield "the number of added rows is out of range"
    if base and (lines.min() < 1 or lines.max() > MOST_LINES or (np.diff(lines) < 0).any()):
        yield "the line numbers are out of order"
    for number, column in enumerate(data.columns, 1):
        if len(column.base) != base:
            yield f"column {number} has {len(column.base):,} values for {base:,} rows"
        if len(column.edited_rows) != len(column.edited_values) or not _sorted(column.edited_rows, data.size):
            yield f"the edits of column {number} do not match its rows"
        if not _within(column.texts, data.size):
            yield f"the texts of column {number} do not match its rows"
        links = (column.errors, column.error_rule.of if column.error_rule else None)
        if not _within([index for index in links if index is not None], len(data.columns)):
            yield f"column {number} refers to a column that does not exist"
    if sum(column.is_computed for column in data.columns) > 3 * MOST_COMPUTED:
        yield "it has too many computed columns"
    if not (_sorted(data.removed, data.size) and _sorted(data.excluded, data.size)):
        yield "the removed or excluded rows are out of order or out of range"
    if not _within(data.set_aside, data.size):
        yield "a row that was set aside does not exist"
    if not _has_columns(data, variables):
        yield "a fitted column does not exist"


def _sorted(rows: Indices, size: int) -> bool:
    return not len(rows) or bool(rows.min() >= 0 and rows.max() < size and (np.diff(rows) > 0).all())


def _within(indices: Collection[int], size: int) -> bool:
    return not indices or (min(indices) >= 0 and max(indices) < size)


def _has_columns(data: DataTable, variables: Variables) -> bool:
    return 0 < len(variables.x) <= len(data.columns) and _within(variables.every_column, len(data.columns))


def unsound_fields(settings: Settings, table: DataTable) -> Iterator[tuple[str, str]]:
    """The part and the field of each setting that is out of bounds. Numbers are taken to be finite."""
    view = settings.view
    parts = {
        "setup": _setup_checks(settings.setup),
        "scene": _scene_checks(settings.scene, settings.variables, table),
        "view": {"x_range": _is_span(view.x_range), "y_range": _is_span(view.y_range)},
    }
    return ((part, field) for part, checks in parts.items() for field, sound in checks.items() if not sound)


def _setup_checks(setup: Setup) -> dict[str, bool]:
    return {
        "curve": _parses(Setup(curve=setup.curve)),
        "noise": _parses(Setup(noise=setup.noise)),
        "prior": _parses(Setup(prior=setup.prior)),
        "sigma": _positive(setup.sigma),
        "starts": len(dict(setup.starts)) == len(setup.starts) <= MOST_PARAMETERS,
        "held": len(dict(setup.held)) == len(setup.held) <= MOST_PARAMETERS,
        "bounds": len({bound[0] for bound in setup.bounds}) == len(setup.bounds) <= MOST_PARAMETERS,
        "shared": len(setup.shared) <= MOST_PARAMETERS,
    }


def _scene_checks(scene: Scene, variables: Variables, table: DataTable) -> dict[str, bool]:
    descent, experiment = scene.descent, scene.sampling
    return {
        "level": LEVEL_LIMITS[0] <= scene.level <= LEVEL_LIMITS[1],
        "guesses": len(scene.guesses) <= MOST_GUESSES
        and all(len(guess.parameters) <= MOST_PARAMETERS for guess in scene.guesses),
        "my_line": _is_line(scene.my_line),
        "parameter": 0 <= scene.parameter < MOST_PARAMETERS,
        "map_parameters": _within(scene.map_parameters, MOST_PARAMETERS),
        "added_variable": 0 <= scene.added_variable < MOST_PARAMETERS,
        "predict_at": scene.predict_at is None
        or len(scene.predict_at) == len(variables.x)
        or bool(categorical_predictors(table, variables)),
        "derived": len(scene.derived) <= MOST_QUANTITIES,
        "unknowns": len(scene.unknowns) <= MOST_UNKNOWNS and all(scene.unknowns),
        "pins": len(scene.pins) <= MOST_PINS and all(_is_pin(pin, table) for pin in scene.pins),
        "descent": _positive(descent.rate)
        and _is_line(descent.start)
        and 0 <= descent.steps <= MOST_OPTIMISER_STEPS,
        "sampling": (
            len(experiment.parameters) <= MOST_PARAMETERS
            and (experiment.scale or 0) >= 0
            and (experiment.n is None or 0 < experiment.n <= MOST_SAMPLE_POINTS)
            and 0 <= experiment.seed < 1 << 63
            and 0 <= experiment.count <= MOST_SAMPLES
        ),
    }


def _parses(setup: Setup) -> bool:
    try:
        setup.model()
    except SpecError:
        return False
    return True


def _positive(value: float | None) -> bool:
    return value is None or value > 0


def _is_span(span: Span | None) -> bool:
    return span is None or (span[0] < span[1] and isfinite(span[1] - span[0]))


def _is_frame(frame: Scaling) -> bool:
    return len(frame) <= MOST_PARAMETERS and all(half_width > 0 for _, half_width in frame)


def _is_line(line: MyLine | None) -> bool:
    return line is None or (
        len(line.theta) <= MOST_PARAMETERS
        and len(line.trail) <= MOST_TRAIL
        and all(len(theta) == len(line.theta) for theta in line.trail)
        and _is_frame(line.frame)
    )


def _is_pin(pin: PinRecord, data: DataTable) -> bool:
    if not (_has_columns(data, pin.variables) and all(_setup_checks(pin.setup).values())):
        return False
    # Its terms were those of the rows that it had then.
    if pin.variables.group is not None or categorical_predictors(data, pin.variables):
        return _is_frame(pin.frame)
    names = tuple(data.columns[index].name for index in pin.variables.x)
    nothing = Dataset((np.empty(0),) * len(names), np.empty(0), x_names=names)
    form = pin.setup.model().curve.bind(nothing, dict(pin.setup.held))
    # A named curve has a frame only where its data lay far from zero.
    return (
        not isinstance(form, Failure)
        and len(pin.theta) == len(form.names)
        and len(form.scaling) <= len(pin.frame) <= len(names)
        and _is_frame(pin.frame)
    )
