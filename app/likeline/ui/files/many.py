"""What happens when several files, or a folder, are given to a window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from likeline.document.document import Document
from likeline.tables.table import ReadOptions
from likeline.ui.files.loading import Loading
from likeline.ui.session.editor import Editor
from likeline.ui.widgets import recent
from likeline.ui.widgets.banner import Banner
from likeline.ui.widgets.prompts import TABLE_SUFFIXES, files_to_fit

if TYPE_CHECKING:
    from likeline.ui.files.batch import Template

_MOST_FILES = 10_000


def tables_in(place: Path) -> list[Path]:
    """Return a file itself, or a folder's tables without hidden files and spreadsheets' lock files."""
    if not place.is_dir():
        return [place]
    inside = (path for path in place.glob("*") if not path.name.startswith((".", "~$")))
    return sorted(path for path in inside if path.suffix.lower() in TABLE_SUFFIXES)


class ManyFiles:
    """`show` puts a document in the window, if its user agrees; `answers` gives how the open one was read."""

    def __init__(
        self,
        window: QWidget,
        editor: Editor,
        banner: Banner,
        loading: Loading,
        show: Callable[[str, Document, bool], None],
        answers: Callable[[], ReadOptions],
    ) -> None:
        self._window, self._editor, self._banner, self._loading = window, editor, banner, loading
        self._show, self._answers = show, answers

    def has_template(self) -> bool:
        """Return whether the window shows a fit of the user's own, for other files to copy."""
        editor = self._editor
        own = editor.document.table.measured or editor.work.path is not None
        is_example = bool(editor.document.table.credit)
        return own and not (is_example or editor.in_lesson) and editor.analysis.fit is not None

    def choose(self) -> None:
        if paths := files_to_fit(self._window, recent.folder()):
            self.fit_all(paths)

    def take(self, places: list[Path], open_one: Callable[[Path], None]) -> None:
        """Fit them like the open fit. With none, open the first, and offer to fit the rest like it."""
        paths = list(dict.fromkeys(path.absolute() for place in places for path in tables_in(place)))
        if not paths:
            self._banner.notify(f"The folder “{places[0].name}” holds no tables.")
        elif len(paths) > _MOST_FILES:
            self._banner.notify(f"That is {len(paths):,} files, and the window fits at most {_MOST_FILES:,}.")
        elif self.has_template():
            self.fit_all(paths)
        else:
            open_one(paths[0])
            if len(paths) > 1:
                self._offer(
                    f"Only “{paths[0].name}” is opened. Set up its fit, and the others can copy it.", paths
                )

    def _offer(self, text: str, paths: list[Path]) -> None:
        fit_all = f"Fit all {len(paths):,} like this", partial(self.fit_all, paths)
        self._banner.notify(text, [fit_all, ("Dismiss", lambda: None)])

    def fit_all(self, paths: list[Path]) -> None:
        if not self.has_template():
            self._offer("The files copy the open fit, so first open one of them and fit it.", paths)
            return
        from likeline.ui.files.batch import BatchDialog, Template

        template = Template(self._editor.document, self._answers())
        dialog = BatchDialog(self._window, self._editor, self._banner, template, paths)
        dialog.file_wanted.connect(partial(self._open, template))
        dialog.data_wanted.connect(partial(self._open_estimates, dialog))
        dialog.show()

    def _open_estimates(self, dialog: QWidget, document: Document) -> None:
        self._show("Open the estimates", document, False)
        if self._editor.document.table is document.table:  # or it would cover their results
            dialog.close()

    def _open(self, template: "Template", path: Path) -> None:
        def loaded(found: Document | str) -> None:
            if isinstance(found, Document):  # otherwise the table says why not
                self._show("Open a table", found, True)

        self._loading.run(f"“{path.name}”", partial(template.applied, path), loaded)
