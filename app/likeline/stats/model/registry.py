"""Every kind of likelihood. The first that accepts the data and the model is theirs."""

from likeline.stats.base.dataset import Dataset
from likeline.stats.base.failure import Failure
from likeline.stats.model.errors_in_x import ErrorsInX
from likeline.stats.model.growing_scale import GrowingScale
from likeline.stats.model.independent import IndependentProblem
from likeline.stats.model.model import Model
from likeline.stats.model.problem import Problem
from likeline.stats.model.shared_noise import SharedNoise

PROBLEMS: list[type[Problem]] = [ErrorsInX, GrowingScale, SharedNoise, IndependentProblem]


def problem_type(data: Dataset, model: Model) -> type[Problem]:
    """Return the class of the likelihood that this data and model call for."""
    return next(kind for kind in PROBLEMS if kind.accepts(data, model))


def undefined_combination(data: Dataset, model: Model) -> Failure | None:
    """Return why no likelihood drops all of these assumptions together, if none does."""
    titles = [kind.words.title for kind in PROBLEMS if kind.words and kind.accepts(data, model)]
    if titles and not model.noise.quadratic:
        return Failure(
            f"The likelihood for {titles[0]} is Gaussian, so it cannot take {model.noise.name} noise. "
            "Use one or the other."
        )
    if data.trials is not None and not model.noise.needs_trials:
        return Failure(f"Trials go with binomial noise, not with {model.noise.name} noise.")
    if len(titles) > 1:
        return Failure(f"No likelihood here has both {titles[0]} and {titles[1]}. Use one or the other.")
    return None
