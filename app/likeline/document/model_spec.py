"""A model in the words that the command line takes, which files and lessons use too."""

from dataclasses import replace
from typing import TypedDict, Unpack

from likeline.document.document import Named
from likeline.stats.curves.registry import parse_curve
from likeline.stats.model.model import Model, parameters_from
from likeline.stats.model.priors import parse_prior
from likeline.stats.noise.registry import parse_noise


class ModelSpec(TypedDict, total=False):
    curve: str
    noise: str
    sigma: float | None
    prior: str | None
    starts: Named
    held: Named


def changed_model(model: Model, **spec: Unpack[ModelSpec]) -> Model:
    """Return the model with the named parts replaced, parsing only those. Raises SpecError."""
    if "curve" in spec and (curve := parse_curve(spec["curve"])) != model.curve:
        model = replace(model, curve=curve, parameters=())
    if "noise" in spec:
        model = replace(model, noise=parse_noise(spec["noise"]))
    if "prior" in spec:
        model = replace(model, prior=parse_prior(spec["prior"]) if spec["prior"] else None)
    parameters = parameters_from(dict(spec.get("starts", model.starts)), dict(spec.get("held", model.fixed)))
    return replace(model, scale=spec.get("sigma", model.scale), parameters=parameters)
