"""The sentence over the plot: what is on screen, and what to try next."""

from typing import NamedTuple

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.stats.fitting.fit import Fit
from likeline.stats.model.model import RHO, SIGMA_POWER
from likeline.text.numbers import number


class Headline(NamedTuple):
    statement: str
    suggestion: str = ""


def headline(analysis: Analysis, *, editable: bool) -> Headline:
    """Return the sentence for this state. `editable` says whether points can be dragged."""
    fit, points = analysis.fit, analysis.points
    if not len(points.data) and not len(points.dropped):
        statement = "This is the prior, before any data." if fit else "There are no points yet."
        return Headline(statement, "Click to add one, type in the Table, paste, or drop a file here.")
    if analysis.failure:
        return (
            Headline("Fitting…") if analysis.pending else Headline("There is no fit.", analysis.failure.text)
        )
    assert fit is not None
    noun = "line" if fit.curve.straight else "curve" if analysis.one_predictor else "fit"
    if not analysis.display.best_fit:
        aim = "the squares as small" if sweeps.one_optimum(fit) else "ℓ as great"
        first = "Move my line to make" if analysis.my_line else "Switch on My line, and make"
        return Headline("The best fit is hidden.", f"{first} {aim} as you can.")
    if analysis.document.squares_only and not fit.exact:
        action = "Drag a point, or try My line." if editable else "Results has its estimates."
        return Headline(
            f"The best {noun} has the smallest sum of {'weighted ' * (fit.data.y_error is not None)}squares.",
            "Try to beat it." if analysis.my_line else action,
        )
    if (words := fit.problem.words) and not fit.exact and not (analysis.my_line and fit.routes_coincide):
        return _assumed(fit, noun, Headline(*(text.format(curve=noun) for text in words.headline)))
    if not sweeps.one_optimum(fit):
        return _parted(fit, noun, editable)
    if fit.exact:
        return Headline(f"The {noun} passes through every point.", "Add a point that is off it." * editable)
    if analysis.my_line:
        return Headline(
            "Whenever my line’s squares shrink, its likelihood rises.", "Try to beat the best fit."
        )
    if (ratio := sweeps.scale_ratio(analysis)) is not None:
        effect = "A smaller σ narrows" if ratio < 1 else "A larger σ widens"
        return Headline(f"{effect} the bells and the peak of ℓ.", f"The best {noun} does not move.")
    if fit.data.y_error is not None:
        heavier = "Short error bars" if analysis.document.variables.has_error_bars else "Great weights"
        return Headline(
            f"The {noun} with the smallest weighted squares is the likeliest.", f"{heavier} pull hardest."
        )
    return Headline(
        f"The {noun} with the smallest squares is the likeliest {noun}.",
        "Drag a point, or slide σ." if editable else _next_step(analysis),
    )


def _assumed(fit: Fit, noun: str, usual: Headline) -> Headline:
    """Return the sentence for a dropped assumption, corrected for how far the fit has dropped it."""
    power = fit.assumed.get(SIGMA_POWER)
    if fit.assumed.get(RHO) == 0:
        found = "The likeliest ρ is 0" if fit.model.nuisance_value(RHO) is None else "ρ is 0"
        return Headline(f"{found}, so the fit does not change.", "Slide ρ to see what sharing would do.")
    if power == 0:
        return Headline(f"At the power 0, σ does not grow with the {noun}.", "Slide the power.")
    if power is not None and power < 0:
        return usual._replace(statement=f"Where σ shrinks as the {noun} grows, the two fits differ.")
    if power == 1 and fit.scale and fit.data.y_error is None:
        share = f"Here σ is {number(100 * fit.scale, 3, trim=True)}% of its height."
        return usual._replace(suggestion=f"{share} Narrow bells pull hardest.")
    return usual


def _next_step(analysis: Analysis) -> str:
    """Return where someone who has opened a file goes next."""
    used, columns = analysis.document.variables.every_column, analysis.document.table.columns
    for one in (one for index, one in enumerate(columns) if one.kind == "number" and index not in used):
        from likeline.tables.cells.vocabulary import ERROR_NAME  # not at launch

        if ERROR_NAME.search(one.name_and_unit[0]):
            return f"To use “{one.name[:24]}” as error bars, unfold Data."
    return "Results has the estimates."


def _parted(fit: Fit, noun: str, editable: bool) -> Headline:
    """Return why the likeliest curve is not the least-squares one."""
    if fit.penalised:
        return Headline(f"The prior pulls the {noun} away from least squares.", "Change its strength.")
    name = fit.noise.title.partition(" (")[0]
    return Headline(
        f"With {name} noise the two fits differ.",
        f"The likeliest {noun} has the smallest {fit.noise.loss_name}, not squares."
        + " Drag a point far away." * (editable and not fit.noise.discrete),
    )
