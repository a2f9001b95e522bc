"""Refitting in every frame while one point is dragged, at a cost that does not grow with the data."""

import math
from dataclasses import replace

import numpy as np

from likeline.stats.fit import fit, summarise
from likeline.stats.gaussian_fit import gaussian_fit
from likeline.stats.landscape import Landscape
from likeline.stats.model import Model
from likeline.stats.outcome import Reason, carry_on
from likeline.stats.result import Fit
from likeline.stats.sample import Array, Sample
from likeline.stats.screening import NOT_CONVERGED, OUT_OF_RANGE, out_of_range, unusable_values
from likeline.stats.solvers.points import Points
from likeline.stats.solvers.sums import Sums
from likeline.stats.summary import Summary
from likeline.stats.surface import SMALL
from likeline.stats.totals import Totals

__all__ = ["SMALL", "Live"]

_FIRST_TRIES = np.append(0.0, np.geomspace(1e-18, 1.0, 63))
_LATER_TRIES = np.linspace(0.0, 1.0, 64)


def _with(column: Array, index: int, value: float) -> Array:
    changed = column.copy()
    changed[index] = value
    return changed


def _row(point: Points, sums: Sums) -> Array:
    return point.linearised(sums.origin)[:, 0]


def _without(summary: Summary, index: int) -> Summary | None:
    """The sums of the other points; None where this one is too large a part of them to subtract."""
    point = summary.points.take(slice(index, index + 1))
    weighted = summary.weighted.removing(_row(point, summary.weighted))
    plain = (
        weighted if point.spread is None else summary.plain.removing(_row(point.unweighted(), summary.plain))
    )
    part = Totals.of(point, carry_on)
    if plain is None or weighted is None or part.weight > 0.9 * summary.totals.weight:
        return None
    totals = summary.totals.merged(part, -1)
    if totals.variation < 0.01 * summary.totals.variation:
        return None
    return Summary(summary.sample, summary.points, totals, plain, weighted, sample_lags=True)


def _rebuilt(sample: Sample, model: Model, index: int) -> Summary | None:
    """The same, from the other points themselves and in a frame of their own."""
    others = replace(
        sample,
        x=tuple(np.delete(column, index) for column in sample.x),
        y=np.delete(sample.y, index),
        spread=None if sample.spread is None else np.delete(sample.spread, index),
    )
    rest = unusable_values(others, model) or summarise(others, model, None, carry_on)
    if isinstance(rest, Reason):
        return None
    return Summary(
        sample, Points.of(sample, rest.form), rest.totals, rest.plain, rest.weighted, sample_lags=True
    )


def _adding(rest: Summary, point: Points) -> Summary:
    weighted = rest.weighted.adding(_row(point, rest.weighted))
    plain = weighted if point.spread is None else rest.plain.adding(_row(point.unweighted(), rest.plain))
    totals = rest.totals.merged(Totals.of(point, carry_on))
    return Summary(rest.sample, rest.points, totals, plain, weighted, sample_lags=True)


class Live:
    """Made when a point is grabbed. Above `SMALL` points, its fits keep the unmoved sample."""

    @np.errstate(all="ignore")
    def __init__(
        self,
        start: Fit | Reason,
        sample: Sample,
        model: Model,
        index: int,
        landscape: Landscape | None = None,
    ) -> None:
        self._start, self._sample, self._model, self._index = start, sample, model, index
        self._landscape = landscape
        self._last = start if isinstance(start, Fit) else None
        self._rest: Summary | None = None
        if len(sample) > SMALL:
            form = self._last.form if self._last else model.curve.bind(sample, dict(model.held))
            exact = model.noise.quadratic and not isinstance(form, Reason) and form.linear
            self._rest = _without(self._last.summary, index) if self._last else None
            if self._rest is None and exact:
                self._rest = _rebuilt(sample, model, index)

    @np.errstate(all="ignore")
    def moved(
        self, x: tuple[float, ...], y: float, spread: float | None = None
    ) -> tuple[Fit | Reason, Landscape | None]:
        sample, index = self._sample, self._index
        if sample.spread is not None and spread is None:
            spread = float(sample.spread[index])
        found = self._refitted(x, y, spread) if len(sample) <= SMALL else self._updated(x, y, spread)
        if isinstance(found, Reason):
            return found, None
        self._last = found
        return found, Landscape(found)

    def _refitted(self, x: tuple[float, ...], y: float, spread: float | None) -> Fit | Reason:
        sample, index, start = self._sample, self._index, self._start
        moved = Sample(
            tuple(_with(column, index, value) for column, value in zip(sample.x, x, strict=True)),
            _with(sample.y, index, y),
            None if sample.spread is None or spread is None else _with(sample.spread, index, spread),
            sample.lines,
            sample.x_names,
            sample.y_name,
        )
        if self._last is None and isinstance(start, Reason):
            form = self._model.curve.bind(moved, dict(self._model.held))
            if isinstance(form, Reason) or not form.takes_link:
                return start  # only a search could find a first fit, and that waits for the release
        found = fit(moved, self._model, near=self._last)
        if isinstance(found, Reason) and isinstance(start, Fit) and self._last is not start:
            # A nonlinear fit can follow a point into a corner that it cannot leave.
            return found if start.form.linear else fit(moved, self._model, near=start)
        return found

    def _updated(self, x: tuple[float, ...], y: float, spread: float | None) -> Fit | Reason:
        sample, model, start, rest = self._sample, self._model, self._start, self._rest
        one = Sample(
            tuple(np.array([value], dtype=float) for value in x),
            np.array([y], dtype=float),
            None if sample.spread is None else np.array([spread], dtype=float),
            np.array([self._index + 1 if sample.lines is None else sample.lines[self._index]]),
            y_name=sample.y_name,
        )
        if reason := unusable_values(one, model):
            return reason
        if rest and model.noise.quadratic and rest.form.linear:
            summary = _adding(rest, Points.of(one, rest.form))
            if out_of_range(summary.totals, rest.form) or not np.isfinite(summary.weighted.factor).all():
                return OUT_OF_RANGE
            return gaussian_fit(summary, model, self._last, carry_on)
        return start if isinstance(start, Reason) else self._nudged(start, one)

    def _nudged(self, start: Fit, one: Sample) -> Fit | Reason:
        """The other points as a quadratic bowl, and the moved one exactly, at a fixed scale."""
        noise, link, theta, scale = start.noise, start.best.link, start.best.theta, start.working_scale
        old, new = start.points.take(slice(self._index, self._index + 1)), Points.of(one, start.form, link)

        def slopes(point: Points, eta: Array) -> tuple[Array, Array, Array]:
            return noise.slopes(point.y, eta, scale if point.spread is None else scale * point.spread, link)

        old_loss, old_pull, _ = slopes(old, old.eta(theta))
        release = -(old.rows(theta)[:, 0] @ start.bowl) * old_pull[0]
        lever = new.rows(theta)[:, 0] @ start.bowl
        give, eta = float(lever @ lever), new.eta(theta) + lever @ release
        # The curve gives way at the point until the bowl's resistance equals the point's pull.
        pull = float(slopes(new, eta)[1][0])
        low, span = 0.0, pull
        for tries in (_FIRST_TRIES, _LATER_TRIES, _LATER_TRIES):
            forces = low + span * tries
            crossed = (forces - slopes(new, eta + give * forces)[1]) * pull >= 0
            past = max(int(crossed.argmax()), 1) if crossed.any() else len(tries) - 1
            low, span = float(forces[past - 1]), float(forces[past] - forces[past - 1])
        force = low + span
        move = release + force * lever
        new_loss = float(slopes(new, eta + give * force)[0][0])
        loss = max(start.loss - float(old_loss[0]) + new_loss + float(move @ (0.5 * move - release)), 0.0)
        if not math.isfinite(loss + move.sum()):
            return NOT_CONVERGED
        return self._shifted(start, old, new, theta + start.bowl @ move, loss)

    def _shifted(self, start: Fit, old: Points, new: Points, theta: Array, loss: float) -> Fit:
        noise, n, form = start.noise, start.n, start.form
        summary = replace(start.summary, sample_lags=True)
        if self._rest:
            summary = _adding(self._rest, Points(form, new.x, new.y, new.spread))
        best, stretch = start.best.with_theta(theta), 1.0
        if noise.power and start.model.estimates_scale and loss > 0:
            stretch, loss = (noise.power * loss / n) ** (1 / noise.power), n / noise.power
        local, sse = summary.plain, summary.weighted.sse_at(theta)
        if new.link is not summary.points.link:
            others = start.local.removing(_row(old, start.local)) or start.local
            local = others.adding(_row(new, others))
            sse = local.sse_at(theta)
        scale = start.working_scale * stretch if start.scale or (noise.power and loss > 0) else None
        peaks = float(np.sum(noise.peak(new.y) - noise.peak(old.y)))
        return replace(
            start,
            summary=summary,
            best=best,
            least_squares=summary.plain_optimum,
            maximum_likelihood=best,
            sse=2 * loss * scale * scale if noise.quadratic and scale else sse,
            local=local,
            scale=scale,
            ceiling=start.ceiling + peaks + start.totals.log_spread - summary.totals.log_spread,
            loss=loss,
            bowl=start.bowl * stretch ** ((noise.power or 0) / 2),
            exact=scale is None and start.exact,
            provisional=True,
            notes=start.notes if scale is None else (),
        )
