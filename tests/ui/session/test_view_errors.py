"""A view that is shown late, or that raises, must not end the program."""

import sys

from likeline.ui.pages.results.estimates import EstimatesBlock


def test_a_block_that_stopped_applying_while_its_page_was_hidden_stays_hidden(app):
    block = app.block("correlations")
    app.panel("curves")
    app.choose(app.control("curve").choice, "Constant")
    app.panel("results")
    assert not block.isVisible() and app.block("estimates").isVisible()


def test_an_error_in_a_view_that_is_being_shown_is_reported(app, monkeypatch):
    app.panel("results")
    app.panel("curves")
    reported = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: reported.append(kind))
    monkeypatch.setattr(EstimatesBlock, "show_analysis", lambda *_: max([]))
    app.panel("results")
    assert ValueError in reported and app.block("scores").isVisible()
