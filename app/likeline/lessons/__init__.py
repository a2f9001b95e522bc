"""Lessons are data: each step is a scene, a text with live values, and a goal from a closed list."""

from pathlib import Path

SUFFIX = ".likeline-lesson"
FILE_KIND = f"Likeline lessons (*{SUFFIX})"


def is_lesson(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX
