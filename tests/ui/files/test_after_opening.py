"""What the window says once a file is open, and once a save has failed."""

import pytest

from likeline.analysis.analysis import analyse
from likeline.document.document import Document
from likeline.document.table import DataTable
from likeline.reports.teaching.headline import headline
from likeline.ui.widgets.banner import Banner
from tests.ui.answers import answering


@pytest.mark.parametrize(("name", "is_named"), [("error in V (V)", True), ("SD", True), ("Tube", False)])
def test_only_an_unused_column_of_errors_is_pointed_out(name, is_named):
    table = DataTable.from_values({"t": [1, 2, 3, 4], "V": [2, 4, 5, 9], name: [1, 1, 2, 2]})
    suggestion = headline(analyse(Document(table)), editable=False).suggestion
    assert (name in suggestion) == ("error bars" in suggestion) == is_named


def test_the_notice_of_a_failed_save_goes_when_one_succeeds(app, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    banner = app.window.findChild(Banner)
    with monkeypatch.context() as patched, answering(app, tmp_path / "a.likeline"):
        patched.setattr("likeline.storage.disk.save", refuse)
        app.keys("Ctrl+S")
    assert "No space left" in banner.text.text() and banner.isVisible()
    with answering(app, tmp_path / "a.likeline"):
        app.keys("Ctrl+S")
    assert (tmp_path / "a.likeline").exists() and not banner.isVisible()
