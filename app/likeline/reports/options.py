"""What a report gives only when it is asked for."""

from dataclasses import dataclass

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference import diagnostics, intervals


@dataclass(frozen=True)
class Extras:
    points: bool = False
    profile: bool = False
    predict_at: tuple[float, ...] | None = None  # after any x transform


NO_EXTRAS = Extras()


@dataclass(frozen=True)
class Prediction:
    fit: float
    confidence_interval: list[float] | None
    prediction_interval: list[float] | None


def predict(fit: Fit, at: tuple[float, ...], level: float = intervals.LEVEL) -> Prediction:
    bands = intervals.bands(fit, tuple(np.array([value]) for value in at), level)
    limits = (None if band is None else band[:, 0].tolist() for band in (bands.confidence, bands.prediction))
    return Prediction(float(bands.fit[0]), *limits)


def predictions(fit: Fit, at: tuple[float, ...], level: float) -> dict[str | None, Prediction]:
    """Return the prediction of each group by its label; without groups, the one prediction under None."""
    if not fit.data.groups:
        return {None: predict(fit, at, level)}
    return {label: predict(fit, (*at, code), level) for code, label in enumerate(fit.data.groups)}


def point_values(fit: Fit, cancel: CancelCheck = never_cancel) -> dict[str, Array]:
    """One value for each fitted point, NaN where it is undefined. A penalised fit has no influence."""
    terms = diagnostics.terms(fit, fit.best, fit.scale)
    values = {
        "fitted": terms.mean,
        "residual": terms.residual,
        "log_density": np.full(fit.n, np.nan) if fit.log_likelihood is None else terms.log_density,
    }
    if influence := diagnostics.influence(fit, cancel):
        values |= vars(influence)
    return values
