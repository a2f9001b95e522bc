"""Lessons are data: each step is a scene, a text with live values, and a goal from a closed list."""

from collections.abc import Iterator
from pathlib import Path

SUFFIX = ".likeline-lesson"
FILE_KIND = f"Likeline lessons (*{SUFFIX})"
HAND_IN_SUFFIX = ".likeline-hand-in"


def is_lesson(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def hand_ins_in(place: Path) -> Iterator[Path]:
    """Yield this file if it is a hand-in, or those in this folder. A download has a folder a student."""
    found = (path for pattern in ("*", "*/*") for path in place.glob(pattern)) if place.is_dir() else [place]
    # macOS leaves a “._” twin of each file in an archive.
    return (
        path for path in found if path.suffix.lower() == HAND_IN_SUFFIX and not path.name.startswith("._")
    )
