"""The bundled lessons, in the order in which they are best taken."""

from functools import cache
from importlib.resources import files

import msgspec

from likeline.lessons import lesson_file
from likeline.lessons.lesson import Lesson

BUNDLED = (
    *("beat-the-line", "own-line", "r-and-r2", "anscombe", "slope-real", "simpson"),
    *("pendulum", "slope-to-result", "error-bars", "errors-in-x", "growing-noise", "shared-noise"),
    *("one-number", "bells-to-squares", "any-curve", "sigma", "outlier", "counts"),
    *("yes-or-no", "overfitting", "optimiser", "priors", "posterior"),
)


class Outline(msgspec.Struct, frozen=True):
    """What a menu says of a lesson."""

    title: str
    summary: str
    track: str = ""
    level: str = ""
    minutes: int = 0
    after: tuple[str, ...] = ()


class _Outlined(msgspec.Struct):
    lesson: Outline


def _raw(name: str) -> bytes:
    return (files("likeline.resources") / "lessons" / f"{name}.json").read_bytes()


@cache
def outline(name: str) -> Outline:
    """Return a lesson's outline without reading its steps, which is too slow for a menu."""
    return msgspec.json.decode(_raw(name), type=_Outlined).lesson


@cache
def bundled(name: str) -> Lesson:
    return lesson_file.decode(_raw(name))
