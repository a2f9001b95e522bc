"""A safety copy of all unsaved work, renewed after every edit, and the way back to it after a crash."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer

from likeline.stats.base.failure import CancelCheck
from likeline.text.words import plural
from likeline.ui.base.locks import try_lock
from likeline.ui.base.preferences import state_folder
from likeline.ui.base.workers import Worker
from likeline.ui.files.saving import table_of
from likeline.ui.session.editor import OpenDocument
from likeline.ui.widgets.banner import Banner

if TYPE_CHECKING:
    from likeline.storage.recovery import Autosave, RecoveryStore, Slot

FOLDER = "recovery"
_RETRY_MS = 5000


def _store() -> "RecoveryStore":
    from likeline.storage.recovery import RecoveryStore

    return RecoveryStore(state_folder() / FOLDER)


class Copy:
    """One table's slot, locked for as long as this window answers for it."""

    def __init__(self) -> None:
        self._held: tuple[Slot, QLockFile] | None = None
        self._written: OpenDocument | None = None

    def hold(self, slot: "Slot") -> bool:
        """Lock the slot. Return False if a living window has it."""
        if lock := try_lock(slot.lock_path):
            self._held = slot, lock
        return lock is not None

    def write(self, work: OpenDocument) -> None:
        if not self._held:
            self.hold(_store().new_slot())
        assert self._held
        slot, lock = self._held
        if not lock.isLocked():
            lock.tryLock(0)
        if work is not self._written:
            slot.save(work.document, work.path)
            self._written = work

    def set_aside(self, damage: Exception) -> str:
        """Move a damaged slot where it is offered no more, and return a sentence that says so."""
        assert self._held
        slot, _ = self._held
        try:
            where = f"It has been set aside in {slot.set_aside()}."
        except OSError:
            where = f"It is in {slot.folder}."
        self.release(discard=False)
        return f"A safety copy of unsaved work cannot be restored. {damage} {where}"

    def release(self, *, discard: bool) -> None:
        if self._held:
            (slot, lock), self._held = self._held, None
            if discard:
                with suppress(OSError):
                    slot.discard()
            lock.unlock()


@dataclass(frozen=True)
class Orphan:
    """Work whose window did not close."""

    copy: Copy
    slot: "Slot"
    about: "Autosave"

    def offer(self) -> str:
        about = self.about
        name = about.path.stem if about.path else about.title or "Untitled"
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(about.time))
        rows = plural(about.rows, "row")
        return (
            f"Likeline stopped before “{name}” was saved ({rows}, last changed {when}). It can be restored."
        )


def next_orphan(seen: set[str]) -> Orphan | str | None:
    """Takes the lock of one that is not among those seen, and adds it. A damaged one gives a sentence."""
    from likeline.storage.format import DocumentError

    for slot in _store().slots():
        copy = Copy()
        if slot.folder.name in seen or not copy.hold(slot):
            continue
        seen.add(slot.folder.name)
        try:
            about = slot.describe()
        except DocumentError as error:
            return copy.set_aside(error)
        if about:
            return Orphan(copy, slot, about)
        copy.release(discard=True)
    return None


class Autosaver(QObject):
    def __init__(self, parent: QObject, unsaved: Callable[[], list[OpenDocument]], banner: Banner) -> None:
        super().__init__(parent)
        self._unsaved, self._banner = unsaved, banner
        self._worker = Worker(self)
        self._copies: dict[int, tuple[Copy, OpenDocument]] = {}  # by table
        self._spent: list[Copy] = []
        self._running = self._warned = False
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._renew)

    @property
    def busy(self) -> bool:
        return self._worker.busy or self._soon.isActive()

    def start(self) -> None:
        self._running = True
        self.request()

    def request(self) -> None:
        if self._running:
            self._soon.start(0)

    def adopt(self, copy: Copy, work: OpenDocument) -> None:
        self._copies[table_of(work.document)] = copy, work

    def _renew(self) -> None:
        before, self._copies = self._copies, {}
        for work in self._unsaved():
            copy, _ = before.pop(table_of(work.document), (Copy(), work))
            self.adopt(copy, work)
        self._spent += [copy for copy, _ in before.values()]
        copies, spent = list(self._copies.values()), list(self._spent)

        def write(_: CancelCheck) -> OSError | None:
            for copy in spent:
                copy.release(discard=True)
            try:
                for copy, work in copies:
                    copy.write(work)
            except OSError as refusal:
                return refusal
            return None

        def written(refusal: OSError | None) -> None:
            self._spent = [copy for copy in self._spent if copy not in spent]
            self._report(refusal)

        if copies or spent:
            self._worker.submit(write, written, interrupt=False)

    def _report(self, refusal: OSError | None) -> None:
        if refusal and not self._warned:
            self._banner.notify(
                f"No safety copy of your work can be kept in {state_folder() / FOLDER}: {refusal.strerror}. "
                "Your work is still here, but save it soon."
            )
        self._warned = refusal is not None
        if refusal and not self._soon.isActive():
            self._soon.start(_RETRY_MS)

    def finish(self) -> None:
        """The user has saved or given up everything."""
        self._running = False
        self._soon.stop()
        self._worker.shut_down()
        for copy in [*self._spent, *(copy for copy, _ in self._copies.values())]:
            copy.release(discard=True)
