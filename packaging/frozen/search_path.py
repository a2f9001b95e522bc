"""Puts the command on a Windows user's PATH, and takes it off. NSIS would cut a long PATH short."""

import sys
from pathlib import Path, PureWindowsPath


def edited(path: str, folder: str, *, listed: bool) -> str:
    """The other entries stay exactly as they were."""
    entries = path.split(";") if path else []
    others = [entry for entry in entries if PureWindowsPath(entry.strip('"')) != PureWindowsPath(folder)]
    return ";".join(others + [folder] * listed)


def update(folder: Path, *, listed: bool) -> int:
    if sys.platform != "win32" or ";" in str(folder):
        return 1
    import winreg

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        winreg.SetValueEx(key, "Path", 0, kind, edited(path, str(folder), listed=listed))
    return 0
