"""Asking where an export goes, and writing it there off the window's thread."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from likeline.stats.base.failure import CancelCheck
from likeline.ui.base.preferences import settings
from likeline.ui.base.workers import Worker
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.banner import Banner

Result = TypeVar("Result")
Content = Callable[[], bytes | Iterable[bytes]]

_LONGEST_NAME = 60


def in_background(
    window: QWidget, job: Callable[[CancelCheck], Result], done: Callable[[Result], object]
) -> None:
    """Each job has its own worker, so that one export never cancels another."""
    worker = Worker(window)

    def finish(result: Result) -> None:
        worker.deleteLater()
        done(result)

    worker.submit(job, finish)


class Saver:
    def __init__(self, window: QWidget, editor: Editor, banner: Banner) -> None:
        self._window, self._editor, self._banner = window, editor, banner

    def ask_where(
        self,
        kind: str,
        ending: str,
        chosen: Callable[[Path, Path], object],
        also: Collection[str] = (),
        stem: str = "",
    ) -> None:
        """`ending` closes the suggested name, and `also` lists other suffixes that the user may type.

        `chosen` gets the path to write, and the path that the user has agreed to replace.
        """
        suffix = ending[ending.rindex(".") :]
        dialog = QFileDialog(self._window, f"Export: {kind}", filter=f"{kind} (*{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setDirectory(self._folder())
        dialog.selectFile(self._stem(stem) + ending)

        def selected(name: str) -> None:
            typed = Path(name)
            settings().setValue("exportFolder", str(typed.parent))
            chosen(typed if typed.suffix.lower() in (suffix.lower(), *also) else Path(name + suffix), typed)

        dialog.fileSelected.connect(selected)
        dialog.open()

    def save_as(self, kind: str, ending: str, content: Content, stem: str = "") -> None:
        """Ask where, and write one file there."""
        self.ask_where(kind, ending, lambda path, agreed: self.write({path: content}, [agreed]), stem=stem)

    def _folder(self) -> str:
        path = self._editor.work.path
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        return str(settings().value("exportFolder") or (path.parent if path else documents))

    def _stem(self, given: str) -> str:
        work = self._editor.work
        title = given or (work.path.stem if work.path else work.document.table.title)
        return "-".join(re.findall(r"\w+", title))[:_LONGEST_NAME] or "likeline"

    def write(
        self,
        files: Mapping[Path, Content],
        agreed: Collection[Path],
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Write these in order, and `then` go on. The file dialog asked only about the name as typed."""

        def job(_: CancelCheck) -> tuple[list[Path], str]:
            from likeline.storage.disk import write_atomically  # not at launch: it brings the file format

            path = next(iter(files))
            try:
                if in_the_way := [one for one in files if one not in agreed and one.exists()]:
                    return in_the_way, ""
                for path, content in files.items():
                    write_atomically(path, content())
            except OSError as error:
                return [], f"“{path.name}” could not be written: {error.strerror or error}."
            return [], ""

        def done(outcome: tuple[list[Path], str]) -> None:
            in_the_way, failure = outcome
            if in_the_way:
                self._banner.notify(
                    f"This export would replace {_listed(in_the_way)}, in {in_the_way[0].parent}.",
                    [("Replace", lambda: self.write(files, files, then)), ("Cancel", lambda: None)],
                )
            elif failure:
                self._banner.notify(failure)
            else:
                then()
            self._editor.said.emit("" if in_the_way or failure else f"Exported {_listed(files)}.")

        self._editor.said.emit(f"Writing {_listed(files)}…")
        in_background(self._window, job, done)


def _listed(paths: Iterable[Path]) -> str:
    return " and ".join(f"“{path.name}”" for path in paths)
