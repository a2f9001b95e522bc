"""A noise that is only registered reaches every part of the window."""

import pytest

from likeline.stats.noise import registry
from likeline.text.numbers import number
from likeline.ui.pages.registry import PAGES
from tests.stats.builders import drawn, fitted
from tests.stats.noise.added import Cauchy, Gamma
from tests.ui.driver import points


@pytest.mark.parametrize("noise", [Cauchy(), Gamma()], ids=lambda noise: noise.family)
def test_a_new_noise_can_be_chosen_dragged_and_seen_on_every_page(noise, launch, monkeypatch):
    monkeypatch.setattr(registry, "NOISES", [*registry.NOISES, noise])
    sample = drawn("gamma" if noise == Gamma() else "student-t:3", 25)
    app = launch(points(sample.x[0], sample.y))
    app.choose(app.control("noise").choice, noise.title)
    expected = fitted(sample, "line", noise.spec)
    assert app.fit.parameters == pytest.approx(expected.parameters)
    shown = ""
    for page in PAGES:
        if page.name != "prior":
            app.panel(page.name)
            shown += app.text()
    assert number(expected.log_likelihood) in shown and noise.story.moral in shown
    x, y = sample.x[0][3], sample.y[3]
    app.drag(app.pixel(x, y), app.pixel(x, y + 1))
    assert app.fit.data.y[3] == pytest.approx(y + 1, abs=0.1)
    assert app.fit.parameters == pytest.approx(fitted(app.fit.data, "line", noise.spec).parameters)
