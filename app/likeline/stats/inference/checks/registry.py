"""Every model check, the most serious first. A new one is a function and a line here."""

import numpy as np

from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.stats.fitting.result import Fit
from likeline.stats.inference.checks import scatter, shape
from likeline.stats.inference.checks.base import Check, Finding
from likeline.stats.inference.checks.evidence import Evidence
from likeline.stats.inference.checks.identifiability import identifiability

# The alphas of the checks that can apply to one fit add up to less than this.
FALSE_WARNINGS = 0.05

CHECKS = (
    Check(
        "pattern",
        "Shape",
        "F tests of whether smooth curves in x explain the residuals, and of the means at any repeated x.",
        shape.pattern,
        "The residuals show no pattern.",
        0.01,
    ),
    Check(
        "neighbours",
        "Independence",
        "The Durbin–Watson test, with the points in order of x.",
        shape.neighbours,
        "Neighbours do not seem to share noise.",
        0.005,
    ),
    Check(
        "spread",
        "Even scatter",
        "A test of whether the ranks of the residuals’ sizes rise or fall with x or with the curve.",
        scatter.spread,
        "The scatter shows no trend.",
        0.005,
    ),
    Check(
        "outliers",
        "Outliers",
        "A Bonferroni test of the furthest points, and from 30 points a test of the kurtosis.",
        scatter.outliers,
        "No point is further out than chance explains.",
        0.007,
    ),
    Check(
        "error_bars",
        "Size of the errors",
        "The χ² test, on both sides.",
        scatter.error_bars,
        "The scatter agrees with the given errors.",
        0.007,
    ),
    Check(
        "overdispersion",
        "Size of the scatter",
        "A χ² test of the counts’ quantile residuals.",
        scatter.overdispersion,
        "The counts vary no more than this noise allows.",
        0.015,
    ),
    Check(
        "identifiability",
        "Parameters",
        "Whether two estimates are correlated beyond 0.995 while one is smaller than its standard error.",
        identifiability,
        "The data tell the parameters apart.",
        0.0,
    ),
)
_SYMPTOM = "The wrong curve may be the cause."
_TRIVIAL = "There is a departure, but it is too small to matter."


@np.errstate(all="ignore")
def run_checks(fit: Fit, cancel: CancelCheck = never_cancel) -> tuple[Finding, ...]:
    """Return a finding for each check that applies. An exact fit and one with a prior have none."""
    if fit.exact or fit.penalised or fit.reference.lagging or fit.at_edge or fit.log_likelihood is None:
        return ()
    evidence, findings = Evidence(fit), list[Finding]()
    for check in CHECKS:
        cancel()
        if (found := check.measure(evidence)) is None:
            continue
        unlikely = found.p_value is not None and found.p_value < check.alpha
        if found.matters and (unlikely or found.p_value is None):
            if any(one.check.measure is shape.pattern and not one.passed for one in findings):
                found = found._replace(warning=f"{found.warning} {_SYMPTOM}")
            findings.append(Finding(check, found.p_value, False, found.warning, found.remedy))
        else:
            findings.append(Finding(check, found.p_value, True, _TRIVIAL if unlikely else check.quiet))
    return tuple(findings)


def most_serious(findings: tuple[Finding, ...]) -> Finding | None:
    """Return the warning that is shown beside the fit, if there is one."""
    return next((finding for finding in findings if not finding.passed), None)
