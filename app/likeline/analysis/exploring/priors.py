"""Choosing a prior, and what is shown beside one."""

import math
from dataclasses import dataclass, replace

import numpy as np

from likeline.analysis import residuals, sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.cache import fit_points
from likeline.analysis.parts import Cost, part
from likeline.document import edits
from likeline.document.document import Document, Span
from likeline.stats.base.dataset import Array
from likeline.stats.fitting.fit import Fit
from likeline.stats.model.priors import Lasso, Normal, Ridge

FAMILIES = {"": "No prior", Ridge.family: Ridge.title, Lasso.family: Lasso.title, Normal.family: Normal.title}


@dataclass(frozen=True, eq=False)
class CoefficientPath:
    strengths: Array
    slopes: Array  # a row for each strength


def _size_of_y(analysis: Analysis) -> float:
    y = residuals.thinned(analysis.points.data.y)
    return (float(np.std(y)) if len(y) else 0.0) or 1.0


def strength_span(analysis: Analysis, family: str) -> Span:
    """From a λ that hardly acts to one that flattens the curve. Lasso's has the units of y."""
    weight = (
        analysis.fit.moments.weight if analysis.fit and analysis.fit.n else max(len(analysis.points.data), 1)
    )
    top = 10.0 ** math.ceil(
        math.log10(weight * (_size_of_y(analysis) * 1.1 if family == Lasso.family else 30))
    )
    wiggly = analysis.template is not None and len(analysis.template.theta) > 5
    return top * (1e-9 if wiggly else 1e-5) * (100 if family == Lasso.family else 1), top


def with_family(analysis: Analysis, document: Document, family: str) -> Document:
    """A prior of this kind, strong enough to be seen."""
    if not family:
        return edits.set_model(document, prior=None)
    if family != Normal.family:
        strength = strength_span(analysis, family)[1] / (30 if family == Lasso.family else 300)
        return edits.set_model(document, prior=f"{family}:{strength:.1g}")
    sigma = document.model.scale
    if analysis.cache.model.scale is None:
        sigma = float(f"{sweeps.natural_scale(analysis) or 1.0:.2g}")
    sizes = np.abs(analysis.fit.parameters) if analysis.fit else np.array([5.0, 0.5])
    widths = [f"{2 * size or 1:.1g}" for size in (sizes[0], sizes[1:].max(initial=0))]
    return with_deviations(edits.set_model(document, sigma=sigma), analysis, *map(float, widths))


def with_deviations(document: Document, analysis: Analysis, first: float, others: float) -> Document:
    count = len(analysis.template.theta) if analysis.template else 1
    return edits.set_model(document, prior=Normal((first, *[others] * (count - 1))).spec)


@part(Cost.SLOW)
def path(analysis: Analysis) -> CoefficientPath | None:
    fit, prior = analysis.fit, analysis.cache.model.prior
    if fit is None or prior is None or prior.strength is None:
        return None
    strengths = np.geomspace(*strength_span(analysis, prior.family), 60)
    from likeline.stats.inference.selection import coefficient_path

    return CoefficientPath(strengths, coefficient_path(fit, strengths))


@part(Cost.PER_POINT)
def unpenalised(analysis: Analysis) -> Fit | None:
    """The same curve without the prior: the only fit that AIC and BIC apply to."""
    model = replace(analysis.cache.requested, prior=None)
    outcome = fit_points(analysis.points, model, analysis.cancel).outcome
    return outcome if isinstance(outcome, Fit) else None
