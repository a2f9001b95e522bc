"""Why a request gives no fit. This module must not import numpy: `--help` is instant."""


class FitError(Exception):
    """The file, the formula or the data allows no fit."""


class UsageError(ValueError):
    """The options are malformed, or contradict each other."""

    def __init__(self, message: str, command: str = "likeline fit") -> None:
        super().__init__(message)
        self.command = command
