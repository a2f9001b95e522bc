"""A paragraph on how the fit was made, which a lab report could quote."""

from collections.abc import Iterator, Sequence

from likeline import __version__
from likeline.analysis.analysis import Analysis
from likeline.analysis.uncertainty import level_text
from likeline.document.row_filter import selection_text
from likeline.reports.equation import with_left_side
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference.intervals import interval_method
from likeline.text.escaping import one_line
from likeline.text.numbers import bounds_text, number_text
from likeline.text.words import listed, plural


def _estimator(fit: Fit) -> str:
    if prior := fit.model.prior:
        return f"maximising the posterior, with the prior {prior.spec}"
    if not fit.routes_coincide:
        return "maximum likelihood"
    if fit.closed_form or fit.problem.independent:
        return f"{'least' if fit.data.y_error is None else 'weighted least'} squares"
    method = "generalised least squares" if fit.data.x_error is None else "orthogonal distance regression"
    return f"maximum likelihood, which here is {method}"


def _sentences(analysis: Analysis, fit: Fit, assumptions: Sequence[str]) -> Iterator[str]:
    points, symbols = analysis.points, analysis.points.symbols
    curve = fit.best.members()[0].curve
    formula = with_left_side(fit.best, symbols.y_name, curve.text(curve.names, symbols.pooled().x_names))
    selection = selection_text(points.table, points.variables)
    yield (
        f"The curve {formula} was fitted to {plural(fit.n, 'point')} of {points.y_label} against "
        f"{listed(points.x_labels)}{selection and f' with {selection}'}, by {_estimator(fit)}, "
        f"in Likeline {__version__}."
    )
    if fit.data.groups:
        common = listed([*fit.model.shared, *["the noise scale"] * fit.noise.has_scale])
        yield f"Each {fit.data.x_names[-1]} had a curve of its own{common and f', with {common} in common'}."
    if bounds := fit.model.bounds_as_given:
        yield f"The fit was bounded by {listed(bounds_text(*one) for one in bounds)}."
    if held := [f"{name} = {number_text(value)}" for name, value in analysis.cache.model.fixed.items()]:
        yield f"The fit held {listed(held)}."
    yield from assumptions
    if fit.std_errors is not None:
        yield f"Each ± is one {'posterior standard deviation' if fit.penalised else 'standard error'}."
    yield fit.error_method
    if fit.std_errors is not None:
        yield f"The {level_text(analysis)} i{interval_method(fit).value[1:]}"


def methods_paragraph(analysis: Analysis, fit: Fit, assumptions: Sequence[str]) -> str:
    """Return what was fitted to what, by which method, under these assumptions, and what ± means."""
    return one_line(" ".join(filter(None, _sentences(analysis, fit, assumptions))))
