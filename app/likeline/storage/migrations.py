"""Bringing the settings of an older format up to date.

A step takes settings as JSON gives them, with any of the members `variables`, `setup`, `scene` and `view`.
Documents and the changes in lessons both have that shape. The settings are not yet checked, so a step
passes on whatever it does not recognise. A new field with a default needs no step.
"""

from collections.abc import Callable
from typing import Any

Record = dict[str, Any]


def _with_names_braced(holder: Any) -> Any:
    """Return a document's or a pin's settings, with its formula's names kept whole: `kx` → `{kx}`."""
    setup = holder.get("setup") if isinstance(holder, dict) else None
    if not (isinstance(setup, dict) and isinstance(curve := setup.get("curve"), str) and "x" in curve):
        return holder
    from likeline.stats.expression.tokens import brace_products

    return holder | {"setup": setup | {"curve": brace_products(curve)}}


def _from_format_1(settings: Record) -> Record:
    """Format 1 read `kx` as one name; format 2 reads it as k·x."""
    scene = settings.get("scene")
    if isinstance(scene, dict) and isinstance(pins := scene.get("pins"), list):
        settings = settings | {"scene": scene | {"pins": list(map(_with_names_braced, pins))}}
    upgraded: Record = _with_names_braced(settings)
    return upgraded


# The first leads from format 1 to 2, the next from 2 to 3, and so on.
_STEPS: tuple[Callable[[Record], Record], ...] = (_from_format_1,)
VERSION = len(_STEPS) + 1


def migrated(settings: Record, version: int) -> Record:
    """Return settings that were saved in format `version` as the present format spells them."""
    for step in _STEPS[version - 1 :]:
        settings = step(settings)
    return settings
