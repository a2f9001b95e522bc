"""The files that were last opened or saved, shared by every window."""

import os
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from PySide6.QtCore import QDir, QStandardPaths

from likeline.ui.base.preferences import settings

MOST = 10


def paths() -> list[Path]:
    """Newest first."""
    stored = settings().value("recent", [], list)
    assert isinstance(stored, list)
    return [Path(os.fsdecode(unquote_to_bytes(name))) for name in stored if isinstance(name, str) and name]


def _store(listed: list[Path]) -> None:
    """Escaped, as a name need not be valid text."""
    settings().setValue("recent", [quote(os.fsencode(path)) for path in listed[:MOST]])


def add(path: Path) -> None:
    _store([path, *(other for other in paths() if other != path)])


def clear() -> None:
    _store([])


def folder() -> Path:
    """Where a file dialog starts."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    choices = [*(path.parent for path in paths()[:1]), Path(documents)]
    return next((choice for choice in choices if QDir(str(choice)).exists()), Path.home())
