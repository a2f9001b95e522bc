"""Every kind of likelihood. The first that accepts the data and the model is theirs."""

from likeline.stats.base.dataset import Dataset
from likeline.stats.model.independent import IndependentProblem
from likeline.stats.model.model import Model
from likeline.stats.model.problem import Problem

PROBLEMS: list[type[Problem]] = [IndependentProblem]


def problem_type(data: Dataset, model: Model) -> type[Problem]:
    """Return the class of the likelihood that this data and model call for."""
    return next(kind for kind in PROBLEMS if kind.accepts(data, model))
