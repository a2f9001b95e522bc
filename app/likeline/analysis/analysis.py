"""A document's fit and display, as the views need them. Each part is computed when first asked for."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from likeline.analysis.cache import MISSING, FitCache, fit_points, has_points, unfitted
from likeline.analysis.parts import Cost, Part, T, part
from likeline.document import edits
from likeline.document.document import Display, Document, MyLine, PageSettings, Theta
from likeline.document.fit_rows import FitRows, Point, gather
from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck, Failure, FailureCode, never_cancel
from likeline.stats.curves.base import Curve, Scaling
from likeline.stats.curves.registry import LinearCurve
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference.slices import Scores
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.noise.base import Noise

if TYPE_CHECKING:
    from likeline.stats.curves.formula import Formula

# Up to this many points, gathering and a quick fit take well under a frame.
SMALL = 2000
_MOST_MEMOS = 64


@dataclass(frozen=True, eq=False)
class Analysis:
    document: Document
    cache: FitCache
    draft: bool = False  # parts must be instant, and may be approximate
    cancel: CancelCheck = never_cancel
    _memos: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @property
    def display(self) -> Display:
        return self.document.display

    @property
    def pages(self) -> PageSettings:
        return self.document.pages

    @property
    def points(self) -> FitRows:
        """In a drag of large data these are the points as they were grabbed; `point` is always current."""
        return self.cache.points

    @property
    def fit(self) -> Fit | None:
        return self.cache.outcome if isinstance(self.cache.outcome, Fit) else None

    @property
    def failure(self) -> Failure | None:
        return self.cache.outcome if isinstance(self.cache.outcome, Failure) else None

    @property
    def pending(self) -> bool:
        return self.failure is not None and self.failure.code is FailureCode.PENDING

    @property
    def provisional(self) -> bool:
        return self.pending or (self.fit is not None and self.fit.provisional)

    @property
    def points_lag(self) -> bool:
        return not has_points(self.points, self.document)

    @property
    def noise(self) -> Noise:
        return self.fit.noise if self.fit else self.cache.model.noise

    @property
    def curve(self) -> Curve:
        """The curve as it is fitted: a named one may measure x from a round number near the data."""
        family = getattr(self.template.members()[0].curve, "family", None) if self.template else None
        return family or self.cache.requested.curve

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.formula_notes, *(self.fit.notes if self.fit else ()), *self.points.notes)

    @property
    def formula(self) -> "Formula | None":
        """The curve, if it is a formula."""
        curve = self.cache.requested.curve
        return None if isinstance(curve, LinearCurve) else cast("Formula", curve)

    @property
    def formula_notes(self) -> tuple[str, ...]:
        return self.formula.notes(self.points.data.pooled()) if self.formula else ()

    @property
    def one_predictor(self) -> bool:
        return len(self.points.data.predictors if self.points.categories else self.document.variables.x) == 1

    def point(self, row: int) -> Point:
        return located(self, row)

    def get(self, wanted: Part[..., T], *arguments: object) -> T:
        """Return a part, computing it unless it is kept already, or is too slow for this draft."""
        key, cost = wanted.key(self, *arguments), wanted.cost
        value: Any = self._memos.get(key, MISSING) if cost is Cost.FRAME else self.cache.recall(key)
        if value is MISSING and self.draft:
            if cost is Cost.SLOW or (cost is Cost.PER_POINT and len(self.points.data) > SMALL):
                value = None
            elif cost is Cost.DRAFTED:
                value = self.cache.recall(key := (key, "draft"))
        if value is MISSING:
            value = wanted.compute(self, *arguments)
            if cost is not Cost.FRAME:
                self.cache.keep(key, value)
            else:
                if len(self._memos) > _MOST_MEMOS:
                    self._memos.clear()
                self._memos[key] = value
        return cast("T", value)

    def keep(self, wanted: Part[..., T], value: T, *arguments: object) -> None:
        """Store a part that was computed elsewhere."""
        if wanted.cost is Cost.FRAME:
            self._memos[wanted.key(self, *arguments)] = value
        else:
            self.cache.keep(wanted.key(self, *arguments), value)

    def kept(self, wanted: Part[..., T], *arguments: object) -> T | None:
        """Return a part if it is stored, and never compute it."""
        value = self.cache.recall(wanted.key(self, *arguments))
        return None if value is MISSING else cast("T", value)

    @cached_property
    def template(self) -> FittedCurve | None:
        """Some candidate in the current coordinates, to make others from."""
        return self.fit.best if self.fit else self.cache.flat

    def thetas(self, stored: tuple[Theta, ...], frame: Scaling) -> Array | None:
        """Saved candidates in the current coordinates, unless they belong to another kind of curve."""
        if self.template is None:
            return None
        form = self.template.curve
        if len(frame) != len(form.scaling) or any(len(theta) != len(form.names) for theta in stored):
            return None
        thetas = np.array(stored, np.float64).reshape(len(stored), len(form.names))
        return thetas if frame == form.scaling else thetas @ _change_of_frame(self, frame)

    def candidate(self, stored: MyLine | None) -> FittedCurve | None:
        thetas = self.thetas((stored.theta,), stored.frame) if stored else None
        return None if thetas is None or self.template is None else self.template.with_theta(thetas[0])

    @cached_property
    def my_line_or_start(self) -> FittedCurve | None:
        """My line, whether or not it is shown; before it has been moved, the flat curve."""
        return self.candidate(self.document.my_line) or self._start()

    def _start(self) -> FittedCurve | None:
        if self.fit and not self.fit.curve.linear:
            # A typed curve may have no flat member, so start visibly off the best one. Every parameter
            # moves, or those that stayed would give the answer away.
            fit = self.fit
            errors = np.zeros(len(fit.names)) if fit.std_errors is None else np.nan_to_num(fit.std_errors)
            shifts = np.minimum(errors * np.sqrt(fit.n), 0.2 * np.abs(fit.parameters))
            values = fit.parameters + shifts * np.resize([-1.0, 0.7, -0.85], len(shifts))
            values[0] = 0.8 * fit.parameters[0] or 1.0
            return fit.best.with_theta(fit.curve.from_parameters(values))
        flat = self.cache.flat
        return self.candidate(edits.as_my_line(flat)) if flat else None

    @property
    def my_line(self) -> FittedCurve | None:
        return self.my_line_or_start if self.display.show_my_line else None

    @cached_property
    def trail(self) -> Array | None:
        """The θ of the lines that the user has tried, oldest first."""
        stored = self.document.my_line
        return self.thetas(stored.trail, stored.frame) if stored and stored.trail and self.my_line else None

    @property
    def shown_fit(self) -> Fit | None:
        """The fit, unless it is hidden."""
        return self.fit if self.display.best_fit else None

    @property
    def subject(self) -> FittedCurve | None:
        """The curve whose residuals are drawn: my line while it is shown, else the best fit."""
        return self.my_line or (self.shown_fit.best if self.shown_fit else None)

    def score(self, thetas: Array) -> Scores | None:
        return _score(self, thetas)

    @cached_property
    def my_score(self) -> Scores | None:
        return self.score(self.my_line.theta[None]) if self.my_line else None

    @cached_property
    def subject_scores(self) -> tuple[float, float | None] | None:
        """The SSE and ℓ of my line while it is shown, else of the best fit."""
        if score := self.my_score:
            return float(score.sse[0]), float(score.log_likelihood[0])
        fit = None if self.my_line else self.shown_fit
        return (fit.sse, fit.log_likelihood) if fit else None

    @cached_property
    def trail_scores(self) -> Scores | None:
        slices = self.cache.slices
        if self.trail is None or slices is None:
            return None
        return slices.score(self.trail, draft=self.draft or len(self.points.data) > SMALL)

    @cached_property
    def subject_scale(self) -> float | None:
        """The noise scale that goes with the subject: given, or the one that suits it best."""
        if self.cache.model.scale is not None:
            return self.cache.model.scale
        if self.my_line:
            scale = self.my_score.scale if self.my_score else None
            return float(scale[0]) if scale is not None and scale[0] > 0 else None
        return self.shown_fit.scale if self.shown_fit and not self.shown_fit.exact else None

    def moved_to(self, candidate: FittedCurve) -> MyLine:
        """My line at a new place, with its present one added to the trail."""
        stored, frame = self.document.my_line, candidate.curve.scaling
        tried: tuple[Theta, ...] = ()
        if stored and self.trail is not None:
            # Shared where it can be, so that two hundred undo steps do not each hold a copy.
            tried = stored.trail if stored.frame == frame else tuple(map(tuple, self.trail.tolist()))
        if self.my_line:
            tried += (edits.as_my_line(self.my_line).theta,)
        return replace(edits.as_my_line(candidate), trail=tried[-edits.TRAIL_LENGTH :])

    @property
    def is_cheap(self) -> bool:
        """Whether the exact form of every part is as quick as its draft."""
        fit = self.fit
        if len(self.points.data) > SMALL or self.pending:
            return False
        model = self.cache.model
        return (
            model.noise.quadratic and model.prior is None and (fit.curve.linear if fit else self.cache.final)
        )


@part(Cost.FRAME)
def located(analysis: Analysis, row: int) -> Point:
    return analysis.points.locate(row, analysis.document)


@part()
def _change_of_frame(analysis: Analysis, frame: Scaling) -> Array:
    assert analysis.template is not None
    curve = analysis.template.curve
    return np.array([curve.adopt(unit, frame) for unit in np.eye(len(curve.names))])


@part(Cost.DRAFTED)
def _score(analysis: Analysis, thetas: Array) -> Scores | None:
    return analysis.cache.slices.score(thetas, draft=analysis.draft) if analysis.cache.slices else None


def analyse(
    document: Document, previous: Analysis | None = None, cancel: CancelCheck = never_cancel
) -> Analysis:
    """The exact analysis, reusing whatever of an earlier one still holds."""
    if previous and previous.cache.final and previous.cache.serves(document):
        return Analysis(document, previous.cache, cancel=cancel)
    cache = fit_points(points_for(document, previous), document.model, cancel)
    return Analysis(document, cache, cancel=cancel)


def points_for(document: Document, previous: Analysis | None) -> FitRows:
    if previous and has_points(previous.points, document):
        return previous.points
    return gather(document.table, document.variables)


def draft_analysis(document: Document, previous: Analysis | None) -> Analysis:
    """A draft that never searches. It is instant for small data, or where only the display changed."""
    if previous and previous.cache.serves(document):
        return Analysis(document, previous.cache, draft=True)
    points = points_for(document, previous)
    waiting = unfitted(points, document.model)
    warm_start = previous.fit if previous and _continues(previous.document, document) else None
    flat = None if warm_start else waiting.flat
    must_search = flat is not None and not flat.curve.linear
    cache = waiting if must_search else fit_points(points, document.model, warm_start=warm_start)
    if warm_start and not isinstance(cache.outcome, Fit) and not warm_start.curve.linear:
        cache = waiting  # the warm start failed, which says nothing about a fresh one
    return Analysis(document, cache, draft=True)


def same_axes(one: Document, other: Document) -> bool:
    """Whether both plot the same quantities of the same table, edits apart."""
    return one.table.lines is other.table.lines and one.variables.axes == other.variables.axes


def _continues(before: Document, after: Document) -> bool:
    one, other = before.model, after.model
    same_start = (one.curve, one.parameters) == (other.curve, other.parameters)
    return same_axes(before, after) and same_start and one.noise.family == other.noise.family
