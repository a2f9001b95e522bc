"""What a model check is, and what it finds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from likeline.stats.inference.checks.evidence import Evidence


@dataclass(frozen=True)
class Remedy:
    """One change that addresses a finding."""

    label: str  # on its button
    option: str  # the same change as the command takes it
    model: Mapping[str, Any] = field(default_factory=dict)  # in the words of a ModelSpec
    variables: Mapping[str, Any] = field(default_factory=dict)  # fields of the document's Variables


class Measurement(NamedTuple):
    """What a check measured. It warns only if the departure is both unlikely by chance and large."""

    p_value: float | None  # None where the check is no test
    matters: bool
    warning: str
    remedy: Remedy | None = None


@dataclass(frozen=True)
class Check:
    name: str  # in the JSON report
    title: str
    method: str  # for a tooltip
    measure: Callable[[Evidence], Measurement | None]  # None where it does not apply
    quiet: str  # what is said when it passes
    alpha: float  # its share of the false warnings


@dataclass(frozen=True)
class Finding:
    check: Check
    p_value: float | None
    passed: bool
    text: str
    remedy: Remedy | None = None
