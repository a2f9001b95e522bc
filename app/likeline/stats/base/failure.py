"""What a computation gives when it gives no result."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto


class FailureCode(Enum):
    """Why there is no result. Logic compares the code, never the sentence."""

    REFUSED = auto()  # the request does not apply to this data or model
    BAD_VALUE = auto()  # a value in the data that the model cannot take
    TOO_FEW_POINTS = auto()
    OUT_OF_RANGE = auto()  # of a float
    RANK_DEFICIENT = auto()  # the predictors cannot settle every coefficient
    UNIDENTIFIED = auto()  # a formula's parameters cannot be told apart where its search ended
    UNBOUNDED = auto()  # the likelihood has no maximum
    NOT_CONVERGED = auto()
    PENDING = auto()  # still being computed
    STOPPED = auto()  # by the user


@dataclass(frozen=True)
class Failure:
    """One plain sentence that stands where the result would be."""

    text: str
    code: FailureCode = FailureCode.REFUSED

    @property
    def vague(self) -> bool:
        """Whether this says how a solver failed, and not what in the data made it fail."""
        return self.code in (FailureCode.NOT_CONVERGED, FailureCode.UNIDENTIFIED)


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
    """Do nothing: the checkpoint of work that cannot be cancelled."""
