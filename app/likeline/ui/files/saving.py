"""Saving, and making sure that unsaved work is not left behind by accident."""

import re
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Signal
from PySide6.QtWidgets import QWidget

from likeline.document.document import Document
from likeline.stats.base.failure import CancelCheck
from likeline.text.words import listed, plural
from likeline.ui.base.workers import Worker
from likeline.ui.session.editor import Editor, OpenDocument
from likeline.ui.widgets import recent
from likeline.ui.widgets.banner import Banner
from likeline.ui.widgets.number_box import commit_typing
from likeline.ui.widgets.prompts import Role, ask, file_to_save

_UNFIT_FOR_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_SETTINGS = {
    "pins": "the pinned fits",
    "descent": "the optimiser’s path",
    "sampling": "the sampling experiment",
    "held": "the held values",
    "starts": "the starting values",
    "sigma": "the noise scale",
    "predict_at": "the x to predict at",
    "x_range": "the zoom on x",
    "y_range": "the zoom on y",
}
_WAITING = (
    QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents | QEventLoop.ProcessEventsFlag.WaitForMoreEvents
)


def table_of(document: Document) -> int:
    """The same for every edit of one table, for as long as a document of it is held."""
    return id(document.table.lines)


def written_at(path: Path) -> float | None:
    with suppress(OSError):
        return path.stat().st_mtime
    return None


def _name(work: OpenDocument) -> str:
    return work.path.stem if work.path else work.document.table.title or "Untitled"


class Saving(QObject):
    settled = Signal()  # some work was saved or given up

    def __init__(self, window: QWidget, editor: Editor, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._editor, self._banner = window, editor, banner
        self._worker = Worker(self)
        self._watched: dict[int, OpenDocument] = {}  # by table: cleared without a question, or restored
        self._unmarked: dict[int, tuple[Document, Path]] = {}  # saved while other work had the window
        self._succeeded = False
        self._refusals: dict[int, str] = {}  # by table: the notice of its last save, if that failed
        self.known_until: dict[Path, float] = {}  # a file written after this holds someone else's changes
        editor.changed.connect(self._follow)

    def unsaved(self) -> list[OpenDocument]:
        """The work that exists nowhere else: the user's own first, then any that is watched over."""
        own = self._editor.own_work
        earlier = [work for table, work in self._watched.items() if table != table_of(own.document)]
        return [work for work in (own, *reversed(earlier)) if work.modified]

    def watch_over(self, work: OpenDocument) -> None:
        """Count this as unsaved even when it is only in the undo history."""
        self._watched[table_of(work.document)] = work

    def _follow(self) -> None:
        work = self._editor.work
        table = table_of(work.document)
        if table in self._watched:
            self._watched[table] = work
        for shown in (work, self._editor.own_work):
            if saved := self._unmarked.pop(table_of(shown.document), None):
                self._editor.mark_saved(*saved)

    # Saving

    def save(self, *, choose: bool = False) -> None:
        """Save what is on screen. In a lesson that is its scene, which gets a file of its own."""
        commit_typing()
        self._wait()
        self._begin(self._editor.work, choose)

    def _begin(self, work: OpenDocument, choose: bool) -> None:
        from likeline.storage import disk

        self._succeeded = False
        if (path := self._destination(work, choose, disk.SUFFIX)) is None:
            return
        document = work.document

        def write(_: CancelCheck) -> OSError | None:
            try:
                disk.save(document, path)
            except OSError as refusal:
                return refusal
            return None

        self._editor.said.emit(f"Saving {path.name}…")
        self._worker.submit(write, lambda refusal: self._finish(document, path, refusal))

    def _destination(self, work: OpenDocument, choose: bool, suffix: str) -> Path | None:
        path = work.path
        if path and not choose and (written_at(path) or 0.0) > self.known_until.get(path, 0.0):
            question = f"“{path.name}” has been changed elsewhere since this window read it."
            answer = ask(
                self._window, question, {"Save as…": Role.AcceptRole, "Replace": Role.DestructiveRole}
            )
            if answer is None:
                return None
            choose = answer != "Replace"
        if path and not choose:
            return path
        name = "Lesson scene" if self._editor.in_lesson and work is self._editor.work else _name(work)
        name = _UNFIT_FOR_NAMES.sub(" ", name)[:60] + suffix
        return file_to_save(self._window, path or recent.folder() / name)

    def _finish(self, document: Document, path: Path, refusal: OSError | None) -> None:
        if outdated := self._refusals.pop(table_of(document), ""):
            self._banner.withdraw(outdated)
        if refusal:
            self._editor.said.emit("")
            notice = self._refusals[table_of(document)] = (
                f"“{path.name}” could not be saved in {path.parent}: {refusal.strerror}. "
                "Your work is still here, and any earlier file is as it was."
            )
            self._banner.notify(
                notice,
                [("Save elsewhere…", lambda: self.save(choose=True)), ("Dismiss", lambda: None)],
            )
            return
        self._succeeded = True
        self.known_until[path] = written_at(path) or 0.0
        self._watched.pop(table_of(document), None)
        self._unmarked[table_of(document)] = document, path
        self._follow()
        recent.add(path)
        self._editor.said.emit(f"Saved {path.name}.")
        self._tell_of_resets(document, path)
        self.settled.emit()

    def _tell_of_resets(self, document: Document, path: Path) -> None:
        from likeline.storage.format import unsaveable

        if names := [_SETTINGS.get(name, name.replace("_", " ")) for name in unsaveable(document)]:
            self._banner.notify(
                f"“{path.name}” holds your data and all else but {listed(names)}: "
                "a number there is infinite or out of range, so the file has the default in its place."
            )

    def _wait(self) -> None:
        """Until a save has ended. The window still paints."""
        while self._worker.busy:
            QCoreApplication.processEvents(_WAITING)

    # Leaving work behind

    def may_replace(self, *, clearing: bool) -> bool:
        commit_typing()
        self._wait()
        work = self._editor.own_work
        data = work.document.table
        if not work.modified or (data.credit and not work.path):
            return True
        if clearing and not work.path and not data.measured:
            self.watch_over(work)
            return True
        return self._settle([work], f"Save your changes to “{_name(work)}” first?")

    def may_close(self) -> bool:
        commit_typing()
        self._wait()
        work = self._editor.own_work
        earlier = [other for other in self.unsaved() if other is not work]
        if work.modified and not self._settle(
            [work], f"Save your changes to “{_name(work)}” before closing?"
        ):
            return False
        while earlier:
            data = earlier[0].document.table
            count = data.size - len(data.removed)
            question = f"An earlier plot, of {plural(count, 'point')}, was never saved. Save it?"
            if not self._settle(earlier, question):
                return False
            earlier = [other for other in earlier if table_of(other.document) in self._watched]
        return True

    def _settle(self, works: list[OpenDocument], question: str) -> bool:
        """Save the first of these, or give them all up. False if the user cancels or the save fails."""
        discard = "Discard" if len(works) == 1 else f"Discard all {len(works)} earlier plots"
        answer = ask(self._window, question, {"Save": Role.AcceptRole, discard: Role.DestructiveRole})
        if answer == "Save":
            self._begin(works[0], choose=False)
            self._wait()
            return self._succeeded
        if answer == discard:
            for work in works:
                self._watched.pop(table_of(work.document), None)
            self.settled.emit()
        return answer == discard
