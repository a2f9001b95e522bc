"""Why a request gives no fit. This module must not import numpy, so that a slip is answered at once."""


class FitError(Exception):
    """The file, the formula or the data allows no fit."""


class UsageError(ValueError):
    """The options are malformed, or contradict each other."""

    def __init__(self, message: str, command: str = "likeline fit") -> None:
        super().__init__(message)
        self.command = command


def unexpected(error: Exception) -> str:
    """Return a sentence for a fault that is not the user's."""
    if isinstance(error, MemoryError):
        return "There is not enough memory for this fit."
    return f"Likeline failed unexpectedly ({type(error).__name__}: {error})."
