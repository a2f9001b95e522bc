"""Named guesses at the curve, ranked by how well they fit."""

import math
from dataclasses import dataclass

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.document import edits
from likeline.document.document import Document, Guess
from likeline.document.limits import MOST_GUESSES
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.text.escaping import one_line

LONGEST_NAME = 24


@dataclass(frozen=True, eq=False)
class RankedGuess:
    place: int  # among the document's guesses, which settles how it is drawn
    name: str
    line: FittedCurve
    score: float | None  # its SSE, or its ℓ where `by_likelihood`


def by_likelihood(analysis: Analysis) -> bool:
    """Say whether guesses compete on ℓ, as they do where the least SSE is not the aim."""
    return analysis.fit is not None and not analysis.fit.routes_coincide


@part(Cost.FRAME)
def ranked(analysis: Analysis) -> tuple[RankedGuess, ...]:
    """Return the guesses that suit the present curve, the best first."""
    template = analysis.template if analysis.display.guesses else None
    if template is None:
        return ()
    lines = {
        place: template.with_theta(template.curve.from_parameters(np.array(guess.parameters)))
        for place, guess in enumerate(analysis.display.guesses)
        if len(guess.parameters) == len(template.theta)
    }
    scores = analysis.score(np.array([line.theta for line in lines.values()])) if lines else None
    sign, values = -1 if by_likelihood(analysis) else 1, [math.nan] * len(lines)
    if scores is not None:
        values = (scores.log_likelihood if sign < 0 else scores.sse).tolist()
    found = [
        RankedGuess(
            place,
            one_line(analysis.display.guesses[place].name)[:LONGEST_NAME],
            line,
            value if math.isfinite(value) else None,
        )
        for (place, line), value in zip(lines.items(), values, strict=True)
    ]
    return tuple(sorted(found, key=lambda one: math.inf if one.score is None else sign * one.score))


def with_guess(document: Document, name: str, line: FittedCurve) -> Document | None:
    """Return the document with this guess, in place of any of that name; None if there is no room."""
    guesses = {guess.name: guess for guess in document.display.guesses}
    unused = (text for count in range(1, MOST_GUESSES + 2) if (text := f"Guess {count}") not in guesses)
    name = name.strip() or next(unused)
    guesses[name] = Guess(name, tuple(line.parameters.tolist()))
    return (
        edits.with_display(document, guesses=tuple(guesses.values()))
        if len(guesses) <= MOST_GUESSES
        else None
    )


def without_guess(document: Document, place: int) -> Document:
    """Return the document without the guess at this place."""
    guesses = document.display.guesses
    return edits.with_display(document, guesses=guesses[:place] + guesses[place + 1 :])
