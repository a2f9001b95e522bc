"""Autosaves that outlive a crash: one slot for each window.

A slot is a folder with two files. The base holds the table as it was read and is written once. The state
names its base and holds everything else. Only replacing the state changes what a slot gives back, and
that is atomic.
"""

import os
import re
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Annotated

import msgspec

from likeline.document.document import Document
from likeline.document.table import DataTable
from likeline.storage import disk
from likeline.storage.format import DocumentError, decode, encode_chunks

_SLOT_NAME = re.compile(r"slot-[0-9a-f]{16}")
_OWNER_ONLY = 0o700


class _SlotLabel(msgspec.Struct):
    """The first line of a state."""

    base: Annotated[str, msgspec.Meta(pattern=r"^base-[0-9a-f]{16}\.likeline\Z")]
    path: bytes | None  # file names need not be valid Unicode
    title: str
    rows: int
    time: float


@dataclass(frozen=True)
class Autosave:
    """Enough about a slot's work to offer it back without loading it."""

    path: Path | None  # of the document's own file
    title: str
    rows: int
    time: float  # seconds since 1970


class Slot:
    """Its methods may be called from any thread."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock_path = folder.with_suffix(".lock")  # for the window that owns the slot; never touched here
        self._state = folder / "state"
        self._base: tuple[DataTable, Path] | None = None
        self._busy = Lock()

    def save(self, document: Document, path: Path | None = None) -> None:
        """Raises OSError, and then the slot still holds its last autosave."""
        data = document.table
        with self._busy:
            if not (self._base and _same_base(self._base[0], data) and self._base[1].exists()):
                self.folder.mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
                base = self.folder / f"base-{secrets.token_hex(8)}{disk.SUFFIX}"
                disk.save(document, base)
                self._base = data, base
            base = self._base[1]
            title = data.title.encode(errors="replace").decode()
            rows = data.size - len(data.removed)
            label = _SlotLabel(
                base.name, None if path is None else os.fsencode(path), title, rows, time.time()
            )
            first_line = msgspec.json.encode(label) + b"\n"
            disk.write_atomically(self._state, chain([first_line], encode_chunks(document, with_base=False)))
            for stale in set(self.folder.iterdir()) - {base, self._state}:
                with suppress(OSError):
                    stale.unlink()

    def describe(self) -> Autosave | None:
        """None if the slot holds no work. Raises DocumentError for a damaged one."""
        with self._busy:
            if not self._state.exists():
                return None
            label, _ = self._read()
        path = None if label.path is None else Path(os.fsdecode(label.path))
        return Autosave(path, label.title, label.rows, label.time)

    def load(self) -> Document:
        """Raises DocumentError for a damaged slot, and leaves it as it is."""
        with self._busy:
            label, changes = self._read()
            base = self.folder / label.base
            document = decode(changes, disk.load(base).table)
            self._base = document.table, base
            return document

    def discard(self) -> None:
        """Forget the work. The slot can be saved to again."""
        with self._busy:
            self._state.unlink(missing_ok=True)  # first, so that a crash leaves no state without its base
            shutil.rmtree(self.folder, ignore_errors=True)
            self._base = None

    def set_aside(self) -> Path:
        """Rename the folder so that it is no longer a slot, and return its new path. Raises OSError."""
        with self._busy:
            return self.folder.rename(self.folder.with_name(self.folder.name.replace("slot", "damaged")))

    def _read(self) -> tuple[_SlotLabel, bytes]:
        try:
            first_line, _, changes = self._state.read_bytes().partition(b"\n")
            return msgspec.json.decode(first_line, type=_SlotLabel), changes
        except (OSError, msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise DocumentError("It is damaged.") from error


def _same_base(one: DataTable, other: DataTable) -> bool:
    return (
        one.lines is other.lines
        and one.skipped is other.skipped
        and len(one.columns) == len(other.columns)
        and all(
            a.base is b.base and a.texts is b.texts for a, b in zip(one.columns, other.columns, strict=True)
        )
    )


class RecoveryStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def new_slot(self) -> Slot:
        """Raises OSError if the store's folder cannot be made. Lock the slot before saving to it."""
        self.folder.mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
        return Slot(self.folder / f"slot-{secrets.token_hex(8)}")

    def slots(self) -> list[Slot]:
        """Every slot on disk, whether its window is alive or not."""
        return [Slot(path) for path in sorted(self.folder.glob("slot-*")) if _SLOT_NAME.fullmatch(path.name)]
