"""A model in the words that the command line takes, which files and lessons use too."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, TypedDict, Unpack

from likeline.document.document import Named
from likeline.stats.curves.registry import parse_curve
from likeline.stats.model.model import RHO, SIGMA_POWER, Bound, Model, Parameter, parameters_from
from likeline.stats.model.priors import parse_prior
from likeline.stats.noise.registry import parse_noise

# A number is given, "fit" is estimated, and None leaves the usual assumption in place.
NuisanceSpec = float | Literal["fit"] | None


class ModelSpec(TypedDict, total=False):
    curve: str
    noise: str
    sigma: float | None
    prior: str | None
    starts: Named
    held: Named
    bounds: tuple[Bound, ...]
    shared: tuple[str, ...]  # by the groups
    sigma_power: NuisanceSpec  # σ grows as the curve's height to this power
    rho: NuisanceSpec  # the correlation of neighbours


def nuisance_spec(model: Model, name: str) -> NuisanceSpec:
    """Return how the model sets `sigma_power` or `rho`."""
    one = model.nuisance_named(name)
    return None if one is None else ("fit" if one.fixed is None else one.fixed)


def renamed_parameters(model: Model, renamed: Callable[[str], str]) -> ModelSpec:
    """Return all that is asked of the parameters, under their new names. An empty name drops its own."""
    return ModelSpec(
        starts=tuple((new, value) for name, value in model.starts.items() if (new := renamed(name))),
        held=tuple((new, value) for name, value in model.fixed.items() if (new := renamed(name))),
        bounds=tuple((new, low, high) for name, low, high in model.bounds_as_given if (new := renamed(name))),
        shared=tuple(filter(None, map(renamed, model.shared))),
    )


def changed_model(model: Model, **spec: Unpack[ModelSpec]) -> Model:
    """Return the model with the named parts replaced, parsing only those. Raises SpecError."""
    if "curve" in spec and (curve := parse_curve(spec["curve"])) != model.curve:
        model = replace(model, curve=curve, parameters=())
    if "noise" in spec:
        model = replace(model, noise=parse_noise(spec["noise"]))
    if "prior" in spec:
        model = replace(model, prior=parse_prior(spec["prior"]) if spec["prior"] else None)
    asked = {
        SIGMA_POWER: spec.get("sigma_power", nuisance_spec(model, SIGMA_POWER)),
        RHO: spec.get("rho", nuisance_spec(model, RHO)),
    }
    nuisance = (
        Parameter(name, fixed=None if to == "fit" else to) for name, to in asked.items() if to is not None
    )
    model = replace(model, nuisance=tuple(nuisance))
    parameters = parameters_from(
        dict(spec.get("starts", model.starts)),
        dict(spec.get("held", model.fixed)),
        spec.get("bounds", model.bounds_as_given),
        spec.get("shared", model.shared),
    )
    return replace(model, scale=spec.get("sigma", model.scale), parameters=parameters)
