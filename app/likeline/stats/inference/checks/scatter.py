"""Checks of how large the residuals are: from place to place, in the tails, and against what was assumed."""

import math

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.inference.checks.base import Measurement, Remedy
from likeline.stats.inference.checks.evidence import Evidence, f_test, normal_scores, rank_shares
from likeline.stats.inference.intervals import chi2_p_value
from likeline.text.numbers import number
from likeline.text.words import listed

_LEAST_SPREAD_RATIO = 1.5  # between the outer thirds
_LEAST_OUTLIER_SHARE = 0.1  # of the SSE
_LEAST_KURTOSIS = 1.0  # in excess of the normal's: that of Student's t with 10 degrees of freedom
_LEAST_SCALE_RATIO = 1.15  # by which standard errors would be wrong
_GROWING = Remedy("Let σ follow the curve", "--sigma-power fit", {"sigma_power": "fit"})
_ROBUST = Remedy("Use Student-t noise", "--noise student-t:4", {"noise": "student-t:4"})


def spread(evidence: Evidence) -> Measurement | None:
    """Test whether the residuals' sizes, as normal scores, rise or fall with a predictor or the curve."""
    fit, rest = evidence.fit, evidence.clean_sample
    if fit.noise.discrete or rest.df < 10:
        return None
    sizes = np.abs(rest.studentised if fit.noise.quadratic else evidence.standardised[rest.rows])
    # A curve is made to pass through some points, whose residuals say nothing of the noise.
    telling = sizes > 1e-9 * sizes.max()
    heights = np.abs(fitted := fit.best(evidence.data.take(rest.rows).x))
    axes = {"the curve’s height": heights} | evidence.axes
    tests, seen, sizes = [], list[Array](), sizes[telling]
    for name, along in axes.items():
        place = rank_shares(along[telling]) - 0.5
        if len(sizes) < 10 or not place.any() or any(abs(place @ one) > 0.98 * (one @ one) for one in seen):
            continue
        seen.append(place)
        scores = normal_scores(sizes)
        scores -= scores.mean()
        explained = float(scores @ place) ** 2 / float(place @ place)
        chance = f_test(explained, 1, float(scores @ scores) - explained, len(sizes) - 2)
        low, _, high = (float(part.mean()) for part in np.array_split(sizes[place.argsort()], 3))
        tests.append((chance, high / low, name, place))
    if not tests:
        return None
    chance, ratio, name, place = min(tests, key=lambda test: test[0])
    # A power of the height can describe the scatter only if it follows the height, which stays off zero.
    follows = abs(place @ (rank_shares(heights[telling]) - 0.5)) > 0.9 * (place @ place)
    can_grow = (
        fit.is_least_squares and fit.model.estimates_scale and abs(np.sign(fitted).sum()) == len(fitted)
    )
    # Along a rising line, x and the height are one axis, and x is the plainer name.
    if evidence.has_one_axis and evidence.axes:
        (x_name, x), *_ = evidence.axes.items()
        if place @ (rank_shares(x[telling]) - 0.5) > 0.98 * (place @ place):
            name = x_name
    return Measurement(
        min(chance * len(tests), 1.0),
        max(ratio, 1 / ratio) > _LEAST_SPREAD_RATIO,
        f"The scatter {'grows' if ratio > 1 else 'shrinks'} with {name}, about "
        f"{number(max(ratio, 1 / ratio), 2)}-fold, so the noisy points count for too much.",
        _GROWING if follows and can_grow else None,
    )


def _kurtosis_test(values: Array) -> tuple[float, float]:
    """Return the excess kurtosis, and Anscombe and Glynn's p-value for its being so high."""
    n, squares = len(values), np.square(values - values.mean())
    kurtosis = n * float(squares @ squares) / float(squares.sum()) ** 2
    variance = 24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    skew = (
        6
        * (n * n - 5 * n + 2)
        / ((n + 7) * (n + 9))
        * math.sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
    )
    df = 6 + 8 / skew * (2 / skew + math.sqrt(1 + 4 / skew**2))
    ratio = 1 + (kurtosis - 3 * (n - 1) / (n + 1)) / math.sqrt(variance) * math.sqrt(2 / (df - 4))
    z = (1 - 2 / (9 * df) - ((1 - 2 / df) / max(ratio, 1e-9)) ** (1 / 3)) / math.sqrt(2 / (9 * df))
    return kurtosis - 3, 0.5 * math.erfc(z / math.sqrt(2))


def outliers(evidence: Evidence) -> Measurement | None:
    """Test Gaussian residuals for a few wild points and, from 30 points, for heavy tails."""
    fit, wild = evidence.fit, evidence.outliers
    if wild is None:
        return None
    remedy = _ROBUST if fit.problem.location_scale else None
    lines = [f"{line:,}" for line in sorted(fit.data.line_of(int(row)) for row in wild.rows)]
    text = f"Rows {listed(lines)} lie far from the curve, and least squares lets such points pull hard."
    if len(lines) == 1:
        far = f"{number(wild.distance, 2)} standard deviations" if wild.distance < 100 else "far"
        text = f"Row {lines[0]} lies {far} from the curve, and least squares lets such a point pull hard."
    few = Measurement(wild.p_value, wild.share > _LEAST_OUTLIER_SHARE, text, remedy)
    if evidence.sample.df < 30:
        return few
    excess, chance = _kurtosis_test(evidence.sample.studentised)
    if few.matters and wild.p_value < 1e-3 and _kurtosis_test(evidence.clean_sample.studentised)[1] > 1e-3:
        chance = 1.0  # those few points are the whole story, and naming them says more
    text = "Far more points lie well away from the curve than Gaussian noise allows, and they pull hard."
    heavy = Measurement(chance, excess > _LEAST_KURTOSIS, text, remedy)
    worst = min(few, heavy, key=lambda one: (not one.matters, one.p_value))
    return worst._replace(p_value=min(2 * (worst.p_value or 0.0), 1.0))


def error_bars(evidence: Evidence) -> Measurement | None:
    """Test χ² on both sides, where the errors are known."""
    fit = evidence.fit
    if (chance := chi2_p_value(fit)) is None or fit.reduced_chi2 is None:
        return None
    ratio = math.sqrt(fit.reduced_chi2)
    if fit.data.y_error is None:
        given, remedy = "the given σ allows", Remedy("Estimate σ", "it without --sigma", {"sigma": None})
    else:
        changes = {"sigma": None}, {"errors_are": "rescaled"}
        given, remedy = (
            "their error bars allow",
            Remedy("Rescale the error bars", "--rescale-errors", *changes),
        )
    amount = f"{number(ratio, 2)} times as much as" if ratio > 1 else f"only {ratio:.0%} as much as"
    return Measurement(
        2 * min(chance, 1 - chance),
        not 1 / _LEAST_SCALE_RATIO < ratio < _LEAST_SCALE_RATIO,
        f"The points scatter {amount} {given} (reduced χ² = {number(fit.reduced_chi2, 2)}), "
        f"so the intervals are too {'narrow' if ratio > 1 else 'wide'}.",
        remedy,
    )


def overdispersion(evidence: Evidence) -> Measurement | None:
    """Test whether counts vary more than their noise allows, by the squares of their quantile residuals."""
    from scipy.special import chdtrc

    fit, rest = evidence.fit, evidence.sample
    yes_or_no = fit.noise.snap(2.0) == 1.0 and fit.data.trials is None
    if not fit.noise.discrete or yes_or_no or fit.model.noise.estimates_shape or rest.df < 2:
        return None
    ratio = float(evidence.standardised @ evidence.standardised) / fit.residual_df
    spec = fit.noise.overdispersed
    return Measurement(
        float(chdtrc(rest.df, rest.sse)),
        ratio > _LEAST_SCALE_RATIO**2,
        f"The counts vary {number(ratio, 2)} times as much as {fit.noise.title} noise allows, "
        "so the intervals are too narrow.",
        Remedy(f"Use {spec.replace('-', ' ')} noise", f"--noise {spec}", {"noise": spec}) if spec else None,
    )
