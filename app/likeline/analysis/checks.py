"""Whether the model suits the data, and the document with a finding addressed."""

from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.document import edits
from likeline.document.document import Document
from likeline.stats.fitting.result import Fit
from likeline.stats.inference.checks.base import Finding, Remedy
from likeline.stats.inference.checks.registry import run_checks

_TELLING_DF = 6


@part(Cost.SLOW)
def findings(analysis: Analysis) -> tuple[Finding, ...]:
    """Return the finding of each check that applies, the most serious first. A draft gets None."""
    return run_checks(analysis.fit, analysis.cancel) if analysis.fit else ()


def all_clear(fit: Fit, found: tuple[Finding, ...]) -> bool:
    """Say whether every check passed, and on points enough for that to mean something."""
    return bool(found) and fit.residual_df >= _TELLING_DF and all(one.passed for one in found)


def remedied(document: Document, remedy: Remedy) -> Document:
    """Return the document with the remedy's changes."""
    if remedy.variables:
        document = edits.with_variables(document, **remedy.variables)
    return edits.set_model(document, **remedy.model)
