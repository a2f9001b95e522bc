from dataclasses import replace

import numpy as np
import pytest

from likeline.analysis.analysis import SMALL, Analysis, analyse
from likeline.analysis.parts import Cost, part
from likeline.document import edits
from tests.reports.cases import analysed


def counting(cost, depends=None):
    calls = []

    @part(cost, depends)
    def counted(analysis, *arguments):
        calls.append(arguments)
        return "draft" if analysis.draft else "exact"

    return counted, calls


@pytest.mark.parametrize(
    ("cost", "n", "before", "after"),
    [
        (Cost.CHEAP, 30, "draft", "draft"),
        (Cost.FRAME, 30, "draft", "draft"),
        (Cost.DRAFTED, 30, "draft", "exact"),
        (Cost.PER_POINT, 30, "draft", "draft"),
        (Cost.PER_POINT, SMALL + 1, None, "exact"),
        (Cost.SLOW, 30, None, "exact"),
    ],
)
def test_what_a_draft_gets_before_and_after_a_worker_has_asked(cost, n, before, after):
    exact, (counted, _) = analysed(n), counting(cost)
    draft = Analysis(exact.document, exact.cache, draft=True)
    assert counted(draft) == before
    counted(exact)
    assert counted(draft) == after


def test_a_part_is_computed_again_only_when_something_that_it_reads_changes():
    first = analysed()
    counted, calls = counting(Cost.CHEAP, lambda analysis: analysis.display.log_x)

    def computes(analysis, *arguments):
        before = len(calls)
        counted(analysis, *arguments)
        return len(calls) > before

    def after(document):
        return analyse(document, first)

    line = first.fit.best
    assert computes(first, np.ones(2), line)
    assert not computes(after(edits.with_display(first.document, bells=False)), np.ones(2), replace(line))
    assert computes(first, np.zeros(2), line)
    assert computes(first, np.ones(2), line.with_parameter(0, 7.0))
    assert computes(after(edits.with_display(first.document, log_x=True)), np.ones(2), line)
    assert computes(after(edits.set_model(first.document, noise="huber")), np.ones(2), line)
