"""How the scene on screen differs from the one that a step's words were written for."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import fields
from typing import Any

import msgspec
import numpy as np

from likeline.document.document import Document, PageSettings
from likeline.document.table import DataTable
from likeline.storage.records import Setup
from likeline.text.words import listed

# The rest of the display is a matter of taste: no statement turns on it.
_TELLING = ("best_fit", "predict_at", "unknowns", "log_x", "log_y")
_NOT_THE_CURVE = {"sigma": "scale", "prior": "prior"} | dict.fromkeys(
    ("noise", "sigma_power", "rho"), "noise"
)
_CALLED = {
    "points": "the points",
    "variables": "what is plotted",
    "curve": "the curve",
    "noise": "the noise",
    "scale": "the noise scale",
    "prior": "the prior",
    "my_line": "the purple line",
    "display": "what the plot shows",
    "experiment": "a setting on the right",
}
_LOCKED_BY = {"data": ("points", "variables"), "model": ("curve", "noise", "scale", "prior")}


def _flattened(prefix: str, record: Any) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and key != "start":  # the optimiser's start is one line, not its parts
            yield from _flattened(f"{prefix}.{key}", value)
        else:
            yield f"{prefix}.{key}", value


def _settings(document: Document) -> dict[str, Any]:
    """Return every setting that a statement could turn on, under a path such as `scale.sigma`."""
    shown, line = document.display, document.my_line
    setup = Setup.of(document.model)
    pages = {field.name: getattr(document.pages, field.name) for field in fields(PageSettings)}
    return {
        **dict(_flattened("variables", vars(document.variables))),
        **{f"{_NOT_THE_CURVE.get(name, 'curve')}.{name}": value for name, value in vars(setup).items()},
        **dict(_flattened("experiment", msgspec.to_builtins(pages, enc_hook=float))),
        **{f"display.{name}": getattr(shown, name) for name in _TELLING},
        "my_line.shown": shown.show_my_line,
        "my_line.place": (line.theta, line.frame) if line and shown.show_my_line else None,
    }


def _same_points(one: DataTable, other: DataTable) -> bool:
    if one is other:
        return True
    rows = one.rows()
    return (
        len(one.columns) == len(other.columns)
        and np.array_equal(rows, other.rows())
        and np.array_equal(one.excluded, other.excluded)
        and all(
            mine is theirs
            or np.array_equal(mine.values(one.size)[rows], theirs.values(other.size)[rows], equal_nan=True)
            for mine, theirs in zip(one.columns, other.columns, strict=True)
        )
    )


def differences(one: Document, other: Document) -> frozenset[str]:
    """Return the path of each setting in which two scenes differ, and `points` if their data does."""
    mine, theirs = _settings(one), _settings(other)
    paths = {path for path in mine | theirs if mine.get(path) != theirs.get(path)}
    return frozenset(paths if _same_points(one.table, other.table) else {*paths, "points"})


def _aspect(path: str) -> str:
    return path.partition(".")[0]


def beyond(paths: Iterable[str], free: Collection[str]) -> set[str]:
    """Return the paths that are not free, either by themselves or as part of an aspect such as `curve`."""
    return {path for path in paths if not {path, _aspect(path), "anything"} & set(free)}


def locked(paths: Iterable[str], locks: Collection[str]) -> str | None:
    """Return the first of these locks that forbids one of these changes."""
    aspects = set(map(_aspect, paths))
    return next((lock for lock in locks if aspects & set(_LOCKED_BY[lock])), None)


def described(paths: Iterable[str]) -> str:
    """Return “the points and the curve”."""
    aspects = set(map(_aspect, paths))
    return listed(words for aspect, words in _CALLED.items() if aspect in aspects)
