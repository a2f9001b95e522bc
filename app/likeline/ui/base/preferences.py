"""What is remembered between runs, and where the application keeps its own files."""

import os
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings, QStandardPaths

Value = TypeVar("Value")


def state_folder() -> Path:
    """Settings, autosaves and the log. LIKELINE_HOME moves it, say onto a memory stick."""
    usual = (
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation))
        / "Likeline"
    )
    return Path(os.environ.get("LIKELINE_HOME") or usual)


def remembered(name: str, default: Value) -> Value:
    """A setting, or the default if it is missing or of another type."""
    value = settings().value(name, default, type(default))
    return value if isinstance(value, type(default)) else default


def settings() -> QSettings:
    return QSettings(str(state_folder() / "settings.ini"), QSettings.Format.IniFormat)
