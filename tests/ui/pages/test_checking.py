"""The added-variable and residual plots, with categories, groups and shared noise."""

import numpy as np
import pytest

from likeline.document import edits
from likeline.document.document import Document, Variables
from likeline.document.table import DataTable
from likeline.storage.examples import example


def three_levels(**roles):
    rng = np.random.default_rng(0)
    a, b, level = rng.normal(size=30), rng.normal(size=30), np.arange(30) % 3
    y = a + 2 * b + 5 * level + rng.normal(size=30)
    return Document(DataTable.from_values({"a": a, "b": b, "level": level, "y": y}), Variables(y=3, **roles))


def test_every_category_has_an_added_variable_plot(launch):
    app = launch(three_levels(x=(0, 2), categorical=(2,)))
    page = app.panel("variables")
    app.choose(page.added, "level[2]")
    assert page.plot.slope == pytest.approx(app.fit.estimates["level[2]"])


def test_groups_have_no_added_variable_plot(launch):
    page = launch(three_levels(x=(0, 1), group=2)).panel("variables")
    assert "Take the groups off" in page.plot.message
    assert page.added.count() == 2


def test_a_hovered_point_is_marked_at_its_own_quantile_under_shared_noise(launch):
    app = launch(edits.set_model(example("shared-noise").document(), rho=0.7))
    plot = app.panel("diagnostics").qq
    app.editor.hover(10)
    app.wait_until(lambda: plot.quantiles is not None)
    assert np.abs(plot.quantiles[1] - plot.hovered()).min() < 1e-9
