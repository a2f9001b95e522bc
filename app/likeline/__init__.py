"""Likeline: least squares and maximum likelihood, side by side and live."""

__version__ = "1.0.0"

_HOMES = {
    "fit": "function",
    "FitResult": "fit_result",
    "Estimate": "fit_result",
    "FitError": "errors",
    "UsageError": "errors",
}
__all__ = ["Estimate", "FitError", "FitResult", "UsageError", "fit"]


def __getattr__(name: str) -> object:
    """Load the Python interface when it is first used, so that the window and --version start without it."""
    if name not in _HOMES:
        raise AttributeError(f"module 'likeline' has no attribute {name!r}")
    from importlib import import_module

    value = globals()[name] = getattr(import_module(f"likeline.api.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
