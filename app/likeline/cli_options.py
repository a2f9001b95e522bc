"""The command's arguments, and the checks that need no file."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

from likeline import __version__

_TRANSFORMS = ("log", "log10", "sqrt", "square", "reciprocal", "none")
_FIGURE_SUFFIXES = (".png", ".svg", ".pdf")


class Refusal(Exception):
    """Why there is no result, in one line."""

    status = 1


class UsageError(Refusal):
    status = 2


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def finite(text: str) -> float:
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ArgumentTypeError(f"“{text}” is not a number")
    return value


def _positive(text: str) -> float:
    if (value := finite(text)) <= 0:
        raise ArgumentTypeError(f"“{text}” is not above zero")
    return value


def _named_values(text: str) -> tuple[tuple[str, float], ...]:
    values: dict[str, float] = {}
    for item in text.split(","):
        name, _, value = map(str.strip, item.rpartition("="))
        if not name:
            raise ArgumentTypeError(f"“{item}” is not of the form a=1")
        if name in values:
            raise ArgumentTypeError(f"{name} is given twice")
        values[name] = finite(value)
    return tuple(values.items())


def _figure_path(text: str) -> Path:
    if Path(text).suffix.lower() not in _FIGURE_SUFFIXES:
        raise ArgumentTypeError("the name must end in .png, .svg or .pdf")
    return Path(text)


def _takes(metavar: str, meaning: str, **settings: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": meaning, **settings}


def _switch(meaning: str) -> dict[str, Any]:
    return {"action": "store_true", "help": meaning}


_FIT_OPTIONS = {
    "columns, by name or by position from 1": {
        "--x": _takes("COL", "the predictor; repeat it for several", action="append"),
        "--y": _takes("COL", "the response; x and y default to the first two usable columns"),
        "--errors": _takes("COL", "error bars on y, taken as known"),
        "--rescale-errors": _switch("take the error bars as right only up to a common factor"),
        "--weights": _takes("COL", "relative weights"),
        "--x-transform": _takes("T", ", ".join(_TRANSFORMS), choices=_TRANSFORMS),
        "--y-transform": _takes("T", "likewise", choices=_TRANSFORMS),
    },
    "what a file leaves open": {
        "--sheet": _takes("NAME", "a workbook's sheet"),
        "--decimal": _takes("MARK", "the decimal mark: . or ,", choices=(".", ",")),
        "--dates": _takes("ORDER", "day-first or month-first", choices=("day-first", "month-first")),
        "--encoding": _takes("NAME", "a text encoding, such as cp1250"),
    },
    "model": {
        "--model": _takes(
            "M",
            "line (default), origin, constant, poly:N, exponential, decay, power, logarithm, logistic, "
            "michaelis-menten, gaussian-peak, sinusoid, damped-oscillation, or a formula in x (or x1, x2, …)",
        ),
        "--noise": _takes(
            "N", "gaussian (default), laplace, student-t[:DF], huber[:K], quantile:TAU, bernoulli or poisson"
        ),
        "--sigma": _takes("S", "the noise scale, if it is known", type=_positive),
        "--start": _takes("a=1,b=2", "starting values for a formula or named curve", type=_named_values),
        "--hold": _takes("a=1,b=2", "parameters to keep fixed", type=_named_values),
        "--prior": _takes("P", "ridge:LAMBDA, lasso:LAMBDA or normal:SD0,SD1,…"),
    },
    "output": {
        "--points": _switch("add each point's residual, term of ℓ and influence"),
        "--profile": _switch("add profile-likelihood intervals"),
        "--predict": _takes("X[,X2…]", "add a prediction: a value for each x column, in its own units"),
        "--figure": _takes("OUT", "also draw the figure, as .png, .svg or .pdf", type=_figure_path),
        "--json": _switch("print one JSON object, at full precision"),
    },
}
_VALUED = {name: spec for group in _FIT_OPTIONS.values() for name, spec in group.items() if "metavar" in spec}
_ALL = {name for group in _FIT_OPTIONS.values() for name in group}


def parse(arguments: Sequence[str]) -> Namespace:
    """Raises UsageError, or SystemExit after writing the help or the version."""
    if arguments and arguments[0] == "fit":
        return _parse_fit(arguments[1:])
    parser = _Parser(
        "likeline",
        usage="likeline [FILE]\n       likeline fit FILE [options]\n       likeline --version",
        description="Open the window, or print a fit with no screen. `likeline fit --help` lists the options.",
        allow_abbrev=False,
    )
    parser.add_argument("file", **_takes("FILE", "a table or a .likeline document", nargs="?", type=Path))
    parser.add_argument("--version", action="version", version=f"likeline {__version__}")
    return parser.parse_args(arguments, Namespace(command="window"))


def _parse_fit(arguments: Sequence[str]) -> Namespace:
    parser = _Parser(
        "likeline fit",
        usage="likeline fit FILE [options]",
        description="Fit a curve and print the result.",
        allow_abbrev=False,
    )
    parser.add_argument("file", **_takes("FILE", "a table, or a .likeline document to start from", type=Path))
    for title, members in _FIT_OPTIONS.items():
        group = parser.add_argument_group(title)
        for name, spec in members.items():
            group.add_argument(name, **spec)
    joined = list(_with_values_joined(arguments))
    options = parser.parse_args(joined, Namespace(command="fit"))
    given = [word.partition("=")[0] for word in joined]
    for name, spec in _VALUED.items():
        if given.count(name) > 1 and spec.get("action") != "append":
            parser.error(f"{name} is given more than once")
    if options.weights is not None and (options.errors is not None or options.rescale_errors):
        parser.error("--weights cannot go with --errors or --rescale-errors")
    return options


def _with_values_joined(arguments: Sequence[str]) -> Iterator[str]:
    """As `--model=-a*x`: standing alone, such a value would be taken for an option."""
    words = list(reversed(arguments))
    while words:
        word = words.pop()
        has_value = word in _VALUED and words and words[-1] not in (*_ALL, "--", "--help")
        yield f"{word}={words.pop()}" if has_value else word
