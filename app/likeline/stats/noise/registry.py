"""Every noise model, by the text that names it."""

from likeline.stats.base.failure import SpecError
from likeline.stats.noise.base import Noise
from likeline.stats.noise.binomial import Binomial
from likeline.stats.noise.discrete import Bernoulli, Poisson
from likeline.stats.noise.gaussian import Gaussian
from likeline.stats.noise.huber import Huber
from likeline.stats.noise.laplace import Laplace, Quantile
from likeline.stats.noise.negative_binomial import NegativeBinomial
from likeline.stats.noise.student_t import USUAL_DF, StudentT

NOISES: list[Noise] = [
    Gaussian(),
    Laplace(),
    StudentT(USUAL_DF),
    Huber(),
    Quantile(),
    Bernoulli(),
    Binomial(),
    Poisson(),
    NegativeBinomial(),
]

# Fits under these give other noises their starts.
GAUSSIAN, LAPLACE, CAUCHY = Gaussian(), Laplace(), StudentT(1.0)


def noise_choices() -> tuple[Noise, ...]:
    """Return one noise of each registered family, in the order that menus show them."""
    return tuple(NOISES)


def parse_noise(spec: str) -> Noise:
    """Return the noise that a text such as student-t:4 stands for. Raises SpecError."""
    family, colon, argument = spec.strip().lower().partition(":")
    known = {noise.family: noise for noise in NOISES}
    if family not in known:
        raise SpecError(f"There is no noise model called “{family}”. Choose from {', '.join(known)}.")
    noise = known[family]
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
