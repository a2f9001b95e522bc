"""For a longer walk: LIKELINE_WALKS=50 python packaging/dev.py test tests/ui/test_walk.py"""

import os

import pytest

from tests.ui.walk import Walk


@pytest.mark.parametrize("seed", range(int(os.environ.get("LIKELINE_WALKS", "3"))))
def test_a_random_walk_raises_nothing_and_ends_on_a_fresh_analysis(launch, tmp_path, seed):
    walk = Walk(launch(), seed, tmp_path)
    for _ in range(4):
        walk.run(25)
    walk.check_against(launch)
