"""The repeated samples that a document's settings call for, built up a stretch at a time."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import part
from likeline.document import edits
from likeline.document.document import Document, SamplingSettings
from likeline.document.limits import MOST_SAMPLE_POINTS, MOST_SAMPLES
from likeline.stats.base.dataset import Dataset
from likeline.stats.base.failure import CancelCheck, Failure, never_cancel
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference.critical import LEVEL
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.simulation.sources import Bootstrap, Experiment, Results, SampleSource, Shuffle
from likeline.stats.simulation.summary import SamplingSummary, summarise

SLOPE = 1  # its place among a line's parameters
_MOST_COUNTED = 1e15  # beyond this, drawing clips the mean


@dataclass(frozen=True, eq=False)
class SamplingRun:
    """The first samples of one experiment."""

    source: SampleSource
    results: Results
    summary: SamplingSummary
    latest: Dataset | None


def with_sampling(document: Document, **changes: Any) -> Document:
    return edits.with_pages(document, sampling=replace(document.pages.sampling, **changes))


def with_true_parameter(document: Document, index: int, value: float | None) -> Document:
    given = list(document.pages.sampling.parameters)
    given += [None] * (index + 1 - len(given))
    given[index] = value
    return with_sampling(document, parameters=tuple(given))


def wanted(document: Document) -> int:
    return min(document.pages.sampling.count, MOST_SAMPLES)


def experiment(document: Document) -> SamplingSettings:
    """The settings that decide what each sample is."""
    return replace(document.pages.sampling, count=0, shown="estimates")


def shown_parameter(analysis: Analysis) -> int:
    """Return the place of the parameter whose estimates are plotted: in a shuffle test, the slope's."""
    return SLOPE if analysis.pages.sampling.source == "shuffle" else sweeps.parameter_index(analysis)


def true_curve(fit: Fit, settings: SamplingSettings) -> FittedCurve:
    curve = fit.best
    for index, value in enumerate(settings.parameters[: len(fit.names)]):
        if value is not None:
            curve = curve.with_parameter(index, value)
    return curve


def true_scale(fit: Fit, settings: SamplingSettings) -> float | None:
    """By default the scale behind the fit's standard errors, so that they can be held against the samples."""
    if not fit.noise.has_scale:
        return None
    return settings.scale or fit.model.scale or (None if fit.exact else fit.residual_sd or fit.scale)


def _design(sample: Dataset, n: int | None) -> Dataset:
    """The data's own x; or n evenly spaced; or, where a row is more than one x, rows repeated or thinned."""
    if n is None or n == len(sample):
        return sample
    if len(sample.x) == 1 and sample.y_error is None and not sample.extra:
        return Dataset((np.linspace(sample.x[0].min(), sample.x[0].max(), n),), np.zeros(n))
    return sample.take(np.arange(n) * len(sample) // n)


def ignorable(fit: Fit) -> str:
    """Return what the model allows for that a simpler fit could ignore, if there is anything."""
    if words := fit.problem.words:
        return words.title
    return "clumping" if fit.noise.discrete and fit.noise.limiting else ""


@np.errstate(all="ignore")
def begin(fit: Fit, settings: SamplingSettings, level: float = LEVEL) -> SamplingRun | Failure:
    """The run before its first sample."""
    source: SampleSource
    if settings.source == "bootstrap":
        source = Bootstrap(fit, settings.seed, level)
    elif settings.source == "shuffle":
        source = Shuffle(fit, settings.seed, level)
    elif not fit.n:
        return Failure("Samples are drawn where the data’s x values are, so add some points first.")
    elif (settings.n or 0) > MOST_SAMPLE_POINTS:
        return Failure(f"A sample can have at most {MOST_SAMPLE_POINTS:,} points.")
    else:
        rows, shape = _design(fit.data, settings.n), fit.noise.shape
        source = Experiment(
            true_curve(fit, settings),
            fit.model,
            true_scale(fit, settings),
            rows.x,
            settings.seed,
            rows.y_error,
            shape.value or shape.high if shape else None,
            fit.nuisance,
            rows.extra,
            level,
            settings.ignoring and bool(ignorable(fit)),
        )
        if fit.noise.discrete and source.mean.max() > _MOST_COUNTED:
            return Failure("The true curve reaches counts that are too large to draw.")
    if problem := source.problem:
        if isinstance(source, Shuffle):
            return problem
        return Failure(f"These samples cannot be used. {problem.text}")
    return _run(source, source.run(0))


def _run(source: SampleSource, results: Results) -> SamplingRun:
    latest = source.sample(len(results) - 1) if len(results) else None
    return SamplingRun(source, results, summarise(source, results), latest)


_GROWTH, _STRETCH_SECONDS = 1.35, 0.08


def advance(run: SamplingRun, count: int, cancel: CancelCheck = never_cancel) -> SamplingRun:
    """One stretch nearer to `count` samples. Stretches start short, so that the first can be told apart."""
    have = len(run.results)
    if count <= have:
        return _run(run.source, Results(*(values[:count] for values in vars(run.results).values())))
    parts, deadline = [run.results], time.monotonic() + _STRETCH_SECONDS
    for batch in run.source.batches(min(int(have * _GROWTH) + 1, count), start=have, cancel=cancel):
        parts.append(batch)
        if time.monotonic() > deadline:
            break
    return _run(run.source, Results.joined(parts))


@part(depends=lambda analysis: (experiment(analysis.document), analysis.pages.level))
def _summary(analysis: Analysis, count: int) -> SamplingSummary | None:
    """Return None: samples are drawn in stretches by `advance`, and their summary stored by `keep`."""
    return None


def keep(analysis: Analysis, run: SamplingRun) -> None:
    """Leave a whole run's summary where `finished` finds it."""
    analysis.keep(_summary, run.summary, len(run.results))


def finished(analysis: Analysis) -> SamplingSummary | None:
    """The summary of all the samples that the document asks for, once they have been drawn."""
    return analysis.kept(_summary, wanted(analysis.document))
