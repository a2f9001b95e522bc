"""What a computation gives when it gives no result."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Failure:
    """One plain sentence that stands where the result would be."""

    text: str
    vague: bool = False  # says how a solver failed, not what in the data made it fail


class SpecError(ValueError):
    """Text that names no curve, noise model or prior. `position` points at the mistake."""

    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.position = position


class Cancelled(Exception):
    """Raised by a checkpoint to abandon work whose result nobody wants any more."""


# Long computations call this often; it raises Cancelled to stop them.
CancelCheck = Callable[[], None]


def never_cancel() -> None:
    """The checkpoint of work that cannot be cancelled."""
