"""Repeated samples in words, and as CSV."""

import math
from collections.abc import Iterator

import numpy as np

from likeline.analysis.exploring.sampling import SamplingRun
from likeline.stats.simulation.sources import Experiment, Shuffle
from likeline.text.escaping import csv_cell
from likeline.text.numbers import number

FEW = 40  # so few samples are looked at one by one, and not yet held against theory
_ROWS_AT_ONCE = 500


def percent(share: float) -> str:
    return f"{100 * share:.1f}%" if math.isfinite(share) else number(None)


def level_of(run: SamplingRun) -> str:
    """Return the level of the run's intervals, such as 95%."""
    return f"{100 * run.source.level:.6g}%"


def views(run: SamplingRun) -> dict[str, str]:
    """What can be shown of this run, each with its title."""
    source, found = run.source, {"estimates": "Estimates"}
    if isinstance(source, Shuffle):
        return {"estimates": "Slopes by chance alone"}
    if isinstance(source, Experiment):
        found["intervals"] = f"{level_of(run)} intervals"
        if source.ignoring:
            return found
        if source.noise.quadratic and source.likelihood.independent:
            found["variance"] = "Noise variance: SSE/n"
            if source.model.prior is None and source.n > len(run.summary.names):
                found["corrected"] = f"Noise variance: SSE/(n − {len(run.summary.names)})"
        elif source.model.estimates_scale:
            found["variance"] = "Noise scale, squared"
    if run.summary.least_squares is not None:
        found["race"] = "Squares against likelihood"
    return found


def coverage(run: SamplingRun, index: int) -> tuple[int, int]:
    """How many intervals hold the true value, and how many there are."""
    results = run.results
    return int(results.covers(run.summary.target)[:, index].sum()), int(
        np.count_nonzero(~np.isnan(results.lower[:, index]))
    )


def verdict(run: SamplingRun, shown: str, index: int) -> str:
    """What the samples so far say, in a sentence or two."""
    summary = run.summary
    if not summary.count:
        if isinstance(run.source, Experiment):
            ignoring = " It is fitted as if the noise were simpler than it is." * run.source.ignoring
            return f"Each sample is the true curve plus fresh noise.{ignoring}"
        if isinstance(run.source, Shuffle):
            return "If y has nothing to do with x, any pairing is as likely as yours. Shuffle, and fit each."
        return "Each sample is your own rows, picked at random with repeats."
    sentences = {
        "estimates": _shuffled if isinstance(run.source, Shuffle) else _estimates,
        "intervals": _intervals,
        "race": _race,
    }
    text = sentences[shown](run, index) if shown in sentences else _variance(run, shown == "corrected")
    return text + f" {summary.failed:,} could not be fitted." * bool(summary.failed)


def _estimates(run: SamplingRun, index: int) -> str:
    summary, scatter = run.summary, run.summary.maximum_likelihood
    name, theory = summary.names[index], scatter.theory_sd[index]
    sd, mean = number(scatter.sd[index], 3), number(scatter.mean[index])
    if len(scatter.estimates) < 2:
        return f"This sample’s {name} is {mean}." if len(scatter.estimates) else ""
    if isinstance(run.source, Experiment):
        expected = (
            f" Theory says {number(theory, 3)}." if math.isfinite(theory) and summary.count > FEW else ""
        )
        return f"The estimates average {mean}, with a standard deviation (SD) of {sd}.{expected}"
    low, high = (number(limit, 3) for limit in scatter.percentiles[index])
    formula = f" The fit’s standard error is {number(theory, 3)}." if math.isfinite(theory) else ""
    return f"Standard deviation (SD) {sd}; the middle {level_of(run)} run from {low} to {high}.{formula}"


def _shuffled(run: SamplingRun, index: int) -> str:
    extreme = run.summary.as_extreme(index)
    count, total = int(extreme.sum()), len(extreme)
    if total == 1:
        slope = number(run.summary.maximum_likelihood.mean[index], 3)
        return f"This shuffle’s slope is {slope}: {'at least' if count else 'not'} as steep as yours."
    verb = "is" if count == 1 else "are"
    text = f"{count:,} of {total:,} shuffles {verb} at least as steep as yours, up or down."
    if total <= FEW:
        return f"{text} Draw more for a p-value."
    chance = run.summary.shuffle_p_value(index)
    return f"{text} Counting yours too, p = {count + 1:,}/{total + 1:,} = {number(chance, 2)}."


def _intervals(run: SamplingRun, index: int) -> str:
    held, count = coverage(run, index)
    if not count:
        return "These fits have no intervals."
    return (
        f"{held:,} of {count:,} intervals hold the true {run.summary.names[index]}: {percent(held / count)}."
    )


def _variance(run: SamplingRun, corrected: bool) -> str:
    summary = run.summary
    mean = summary.mean_residual_variance if corrected else summary.mean_scale_squared
    truth = summary.true_scale_squared
    expected = 1.0 if corrected else summary.expected_scale_squared / truth
    theory = f" Theory says {percent(expected)}." if math.isfinite(expected) else ""
    return f"The average is {number(mean)}: {percent(mean / truth)} of the true {number(truth)}.{theory}"


def _race(run: SamplingRun, index: int) -> str:
    ratios = run.summary.spread_ratio
    if ratios is None or not math.isfinite(ratio := ratios[index]):
        return "Draw more samples to compare how widely the two scatter."
    if abs(ratio - 1) < 1e-6:
        return "Here the two give the same fit. Choose Laplace or Student-t noise to make it a race."
    text = f"By standard deviation, the least-squares estimates are {number(ratio, 2)} times as spread out."
    summary = run.summary
    if summary.least_squares and run.latest is not None and run.latest.x_error is not None:
        one, other = (
            number(route.mean[index], 3) for route in (summary.least_squares, summary.maximum_likelihood)
        )
        text += f" Taking x as exact, they average {one} against {other}."
    return text


def csv(run: SamplingRun) -> Iterator[bytes]:
    """A row for each sample. Each carries the seed and the truth, so any part of the file explains itself."""
    source, results, summary = run.source, run.results, run.summary
    form, drawn = source.target.curve, isinstance(source, Experiment)
    settings: dict[str, object] = {
        "seed": source.seed,
        "source": "true curve" if drawn else "shuffle" if isinstance(source, Shuffle) else "bootstrap",
        "n": source.n,
    }
    if isinstance(source, Experiment):
        settings |= {"noise": source.noise.spec, "true scale": source.scale or ""}
        true = source.likelihood.reported(source.true_solution)
        settings |= {f"true {name}": value for name, value in true.items()}
        settings |= {"fitted": "ignoring how it was drawn"} if source.ignoring else {}
    groups = {
        "true" if drawn else "original": np.broadcast_to(summary.target, results.lower.shape),
        "estimated": form.to_parameters(results.maximum_likelihood),
        f"lower {level_of(run)}": results.lower,
        f"upper {level_of(run)}": results.upper,
    }
    if summary.least_squares is not None:
        groups["least-squares"] = form.to_parameters(results.least_squares)
    names = [f"{group} {name}" for group in groups for name in summary.names]
    heading = ["sample", *settings, *names, "scale squared", "residual variance"]
    yield (",".join(map(csv_cell, heading)) + "\n").encode("utf-8-sig")
    table = np.column_stack([*groups.values(), results.scale_squared, results.residual_variance])
    same = ",".join(map(str, settings.values()))
    for first in range(0, len(table), _ROWS_AT_ONCE):
        yield "".join(
            f"{place},{same},{','.join('' if math.isnan(cell) else repr(cell) for cell in cells)}\n"
            for place, cells in enumerate(table[first : first + _ROWS_AT_ONCE].tolist(), first + 1)
        ).encode()
