"""What is remembered between runs, and where the application keeps its own files."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from PySide6.QtCore import QSettings

Value = TypeVar("Value")
# For each system: the variable that names the folder of applications' data, and that folder's usual place.
_DATA_FOLDERS = {"win32": ("LOCALAPPDATA", "AppData/Local"), "darwin": ("", "Library/Application Support")}


def state_folder() -> Path:
    """Return the folder of settings, autosaves and the log. LIKELINE_HOME moves it, say onto a memory stick.

    It is found without Qt, so that a failure to load Qt can be logged.
    """
    variable, usual = _DATA_FOLDERS.get(sys.platform, ("XDG_DATA_HOME", ".local/share"))
    named = Path(os.environ.get(variable, ""))
    data = named if named.is_absolute() else Path(os.path.expanduser("~"), usual)  # noqa: PTH111
    return Path(os.environ.get("LIKELINE_HOME") or data / "Likeline")


def remembered(name: str, default: Value) -> Value:
    """A setting, or the default if it is missing or of another type."""
    value = settings().value(name, default, type(default))
    return value if isinstance(value, type(default)) else default


def settings() -> "QSettings":
    from PySide6.QtCore import QSettings

    return QSettings(str(state_folder() / "settings.ini"), QSettings.Format.IniFormat)
