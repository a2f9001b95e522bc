"""Every noise model, by the text that names it."""

from likeline.stats.base.failure import SpecError
from likeline.stats.noise.base import Noise
from likeline.stats.noise.discrete import Bernoulli, Poisson
from likeline.stats.noise.gaussian import Gaussian
from likeline.stats.noise.huber import Huber
from likeline.stats.noise.laplace import Laplace, Quantile
from likeline.stats.noise.student_t import USUAL_DF, StudentT

_NOISES = {
    noise.family: noise
    for noise in (Gaussian(), Laplace(), StudentT(USUAL_DF), Huber(), Quantile(), Bernoulli(), Poisson())
}


def noise_choices() -> tuple[Noise, ...]:
    return tuple(_NOISES.values())


def parse_noise(spec: str) -> Noise:
    family, colon, argument = spec.strip().lower().partition(":")
    if family not in _NOISES:
        raise SpecError(f"There is no noise model called “{family}”. Choose from {', '.join(_NOISES)}.")
    noise = _NOISES[family]
    if not colon:
        return noise.with_shape(None)
    if noise.shape is None:
        raise SpecError(f"The noise model {family} takes no number after its name.")
    try:
        value = float(argument)
    except ValueError:
        raise SpecError(
            f"The noise model {family} needs a number after the colon, not “{argument}”."
        ) from None
    return noise.with_shape(value)
