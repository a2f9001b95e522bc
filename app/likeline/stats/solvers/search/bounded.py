"""Where a formula's least-squares optima lie once its parameters are confined to a box."""

from collections import defaultdict
from itertools import islice, permutations

import numpy as np

from likeline.stats.base.dataset import Array, Dataset, Predictors
from likeline.stats.base.failure import CancelCheck
from likeline.stats.curves.base import BoundCurve
from likeline.stats.curves.formula import BoundFormula
from likeline.stats.curves.grouped import BoundGroups
from likeline.stats.expression.tree import parameter
from likeline.stats.model.design import Design
from likeline.stats.numerics.levenberg_marquardt import MarquardtResult, levenberg_marquardt, unit_weights
from likeline.stats.numerics.linalg import EPSILON

_POINTS, _DRAWS, _DESCENTS, _KEPT = 400, 400, 24, 3
_MOST_ORDERS = 720


def _outside(thetas: Array, lower: Array, upper: Array) -> Array:
    return np.asarray(((thetas < lower) | (thetas > upper)).sum(axis=-1))


def _like_terms(curve: BoundFormula) -> list[list[list[int]]]:
    """Return each set of terms that differ only in their own parameters, as lists of their positions."""
    kinds = defaultdict(list)
    for term, sign in curve.tree.terms():
        own = [name for name, count in term.parameters.items() if count == curve.tree.parameters[name]]
        form = term.substitute({parameter(name): parameter(f"#{place}") for place, name in enumerate(own)})
        kinds[form, sign].append([curve.names.index(name) for name in own])
    return [terms for terms in kinds.values() if len(terms) > 1]


def nearest_twin(curve: BoundCurve, theta: Array, lower: Array, upper: Array, x: Predictors) -> Array:
    """Return the θ (p,) with the fewest parameters out of bounds among those that give the very same curve.

    Twins come from exchanging like terms, such as two peaks, and from signs that make no difference.
    """
    if isinstance(curve, BoundGroups):
        if curve.layout.shared or (curve.layout.places < 0).any():
            return theta
        rows = zip(*map(curve.member_thetas, (theta, lower, upper)), strict=True)
        each = [nearest_twin(curve.member, own, low, high, x[:-1]) for own, low, high in rows]
        return curve.from_member_thetas(np.array(each))
    if not isinstance(curve, BoundFormula):
        return theta
    values = curve.values(theta, x)
    turned = curve.values(theta * (1 - 2 * np.eye(len(theta))), x)
    unsigned = (np.abs(turned - values) <= 1e-12 * np.abs(values).max()).all(axis=1)

    def signed(thetas: Array) -> Array:
        helps = ((thetas < lower) | (thetas > upper)) & (lower <= -thetas) & (-thetas <= upper)
        return np.where(unsigned & helps, -thetas, thetas)

    for terms in _like_terms(curve):
        orders = np.array(list(islice(permutations(terms), _MOST_ORDERS)), np.int64)
        twins = np.tile(theta, (len(orders), 1))
        twins[:, orders[0].ravel()] = theta[orders.reshape(len(orders), -1)]
        theta = twins[_outside(signed(twins), lower, upper).argmin()]
    return signed(theta)


def _draws(centres: Array, lower: Array, upper: Array, x: Array) -> Array:
    """Return seeded starts (k, p) in the box.

    Each is a centre with the coordinates that were out of bounds redrawn, and sometimes the other bounded
    ones: evenly, over many powers of ten from a bound, or at one of the x values.
    """
    rng, shape = np.random.default_rng(0), (_DRAWS, centres.shape[1])
    parents = centres[np.arange(_DRAWS) % len(centres)]
    bounded, inward = np.isfinite(lower) | np.isfinite(upper), np.where(np.isfinite(lower), 1.0, -1.0)
    edge, width = np.where(inward > 0, lower, upper), upper - lower
    reach = np.fmax(np.abs(parents - edge), np.abs(edge)) + (parents == edge)
    far = edge + inward * np.where(
        np.isfinite(width), width * 10 ** rng.uniform(-6, 0, shape), reach * 10 ** rng.uniform(-3, 2, shape)
    )
    tried = np.choose(
        rng.integers(3, size=shape), [lower + width * rng.random(shape), far, rng.choice(x, shape)]
    )
    even = np.where(np.isfinite(width), lower + width * rng.random(shape), far)
    tried = np.where((lower <= tried) & (tried <= upper) & np.isfinite(tried), tried, even)
    fresh = (parents < lower) | (parents > upper) | (bounded & (rng.random(shape) < 0.3))
    return np.where(fresh, tried, parents)


def _descend(
    design: Design, starts: Array, lower: Array, upper: Array, iterations: int, cancel: CancelCheck
) -> MarquardtResult:
    """Return where projected Levenberg–Marquardt steps lead. θ may end outside the box: clip it."""
    data, weights = design.data, unit_weights(design.data)

    def linearise(thetas: Array) -> tuple[Array, Array, Array]:
        values, jacobian = design.curve.linearise(thetas.clip(lower, upper), data.x)
        residuals, jacobian = (data.y - values) * weights, jacobian * weights
        pull = np.vecdot(jacobian, residuals[:, None])
        jacobian[((thetas <= lower) & (pull < 0)) | ((thetas >= upper) & (pull > 0))] = 0.0
        return residuals, jacobian, np.full(len(thetas), EPSILON)

    return levenberg_marquardt(linearise, starts.clip(lower, upper), iterations, 1e-6, cancel=cancel)


def _with_amplitudes(design: Design, starts: Array) -> Array:
    """Return the starts after one Gauss–Newton step in the coordinates in which the curve is linear."""
    data, curve, weights = design.data, design.curve, unit_weights(design.data)
    values, jacobian = curve.linearise(starts, data.x)
    probes = starts[0] * (1 + 0.5 * np.eye(starts.shape[1])) + 0.5 * np.diag(starts[0] == 0)
    moved = curve.linearise(probes, data.x)[1].diagonal().T
    linear = np.isclose(moved, jacobian[0], rtol=1e-9, atol=0).all(axis=1) & jacobian[0].any(axis=1)
    columns = np.nan_to_num(jacobian[:, linear] * weights, posinf=0, neginf=0).clip(-1e100, 1e100)
    residuals = np.nan_to_num((data.y - values) * weights).clip(-1e100, 1e100)
    sizes = np.sqrt(np.vecdot(columns, columns))[..., None] + 1e-100
    columns /= sizes
    gram = columns @ columns.mT + 1e-10 * np.eye(int(linear.sum()))
    starts = starts.copy()
    starts[:, linear] += (np.linalg.solve(gram, columns @ residuals[..., None]) / sizes)[..., 0]
    return starts


def bounded_optima(
    curve: BoundCurve, data: Dataset, centres: Array, lower: Array, upper: Array, cancel: CancelCheck
) -> list[Array]:
    """Return up to five rough least-squares optima within the bounds, each (p,), best first.

    The search spreads from `centres` (k, p), which may lie outside. θ must be the parameters themselves.
    """
    design = Design(data, curve).thinned(max(_POINTS, 20 * len(lower)))
    starts = _draws(centres, lower, upper, design.data.x[0])
    starts = starts[: max(4_000_000 // (len(design) * len(lower)), 4)]
    starts = _with_amplitudes(design, starts).clip(lower, upper)
    misses = design.residuals(starts)
    # The draws that look best tend to share one valley, so as many others descend with them.
    ranked, count = np.vecdot(misses, misses).argsort(), min(_DESCENTS, len(starts) // 4)
    starts = np.vstack([centres, starts[ranked[:count]], starts[np.sort(ranked[count:])[:count]]])
    for iterations, kept in ((25, 8), (30, 6), (60, _KEPT)):
        found = _descend(design, starts, lower, upper, iterations, cancel)
        order = [row for row in found.sse.argsort() if np.isfinite(found.sse[row])]
        sse = found.sse[order]
        rows = [row for rank, row in enumerate(order) if not rank or sse[rank] > sse[rank - 1] * 1.001]
        if not rows:
            return []
        # Descents that are still sliding down one valley must not crowd out the best that have arrived.
        rows = list(dict.fromkeys([*rows[:kept], *[row for row in rows if found.converged[row]][:2]]))
        starts = found.thetas[rows].clip(lower, upper)
    return [theta for theta, row in zip(starts, rows, strict=True) if found.sse[row] <= 2 * sse[0]]
