"""The command's arguments. Only `fit --help` may import numpy, so that a slip is answered at once."""

import math
import os
from argparse import SUPPRESS, Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from likeline import __version__
from likeline.api.errors import UsageError

_TRANSFORMS = ("none", "log", "log10", "sqrt", "square", "reciprocal")
_REPLICATES = ("points", "sd", "sem")
_FIGURE_SUFFIXES = (".png", ".svg", ".pdf")


class _ArgumentParser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message, self.prog)

    def format_help(self) -> str:
        for action in self._actions:
            if action.dest == "noise":
                from likeline.stats.noise.registry import noise_choices

                first, *others = (noise.usage for noise in noise_choices())
                action.help = ", ".join([f"{first} (default)", *others])
        return super().format_help()


class _Once(Action):
    """argparse would let a second value silently replace the first."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option: Any = None) -> None:
        if getattr(namespace, self.dest) is not None:
            parser.error(f"{option} can be given only once")
        setattr(namespace, self.dest, values)


def _finite(text: str) -> float:
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ArgumentTypeError(f"“{text}” is not a finite number")
    return value


def _positive(text: str) -> float:
    if (value := _finite(text)) <= 0:
        raise ArgumentTypeError(f"{text} is not a positive number")
    return value


def _assignments(text: str) -> dict[str, float]:
    values: dict[str, float] = {}
    for part in text.split(","):
        name, _, value = map(str.strip, part.rpartition("="))
        if not name:
            raise ArgumentTypeError(f"write each as NAME=NUMBER, not “{part}”")
        if name in values:
            raise ArgumentTypeError(f"{name} is given twice")
        values[name] = _finite(value)
    return values


def _power(text: str) -> float | str:
    return "fit" if text.strip().lower() == "fit" else _finite(text)


def _level(text: str) -> float:
    return _finite(text.removesuffix("%"))


def _figure(text: str) -> Path:
    if Path(text).suffix.lower() not in _FIGURE_SUFFIXES:
        raise ArgumentTypeError("the name must end in .png, .svg or .pdf")
    return Path(text)


_SWITCH: dict[str, Any] = {"action": "store_true"}
_SEVERAL: dict[str, Any] = {"action": "append"}
_FIT_OPTIONS: dict[str, list[tuple[str, str, dict[str, Any]]]] = {
    "columns, by name or by position from 1": [
        ("--x COL", "a predictor; repeat for several (default: first usable column)", {"action": "append"}),
        ("--y COL", "the response (default: next usable column)", {}),
        ("--errors COL", "error bars on y, taken as known", {}),
        ("--rescale-errors", "keep only the relative sizes of the error bars", _SWITCH),
        ("--weights COL", "relative weights", {}),
        ("--x-errors COL", "error bars on x, which need error bars on y too", {}),
        ("--trials COL", "y counts successes out of these trials: binomial noise", {}),
        ("--group COL", "fit a curve for each value of this column", {}),
        ("--x-transform T", ", ".join(_TRANSFORMS), {"choices": _TRANSFORMS}),
        ("--y-transform T", "likewise", {"choices": _TRANSFORMS}),
        ("--series COL", "one of several y columns, each fitted as a group; repeat it", _SEVERAL),
        ("--pool", "fit one curve to all the --series columns", _SWITCH),
        ("--categorical COL", "a predictor whose numbers are labels, as text always is", _SEVERAL),
    ],
    "before the fit (all but --range can be repeated)": [
        ("--column NAME=FORMULA", "a computed column, such as \"T=t10/10\"", _SEVERAL),
        ("--uncertainty COL=U", "a column’s error bars: a column, a number, 2%% or sqrt", _SEVERAL),
        ("--range LO:HI", "fit only the rows with x in this range; either end may be empty", {}),
        ("--where COL=VALUE", "fit only the rows with this value; also !=, <, <=, > and >=", _SEVERAL),
    ],
    "model": [
        ("--like DOCUMENT", "take the columns, model and derived quantities from a saved document", {}),
        ("--model M", "line (default), origin, constant, poly:N, a named curve, or a formula in x", {}),
        ("--noise N", "the noise model", {}),
        ("--sigma S", "the noise scale, if it is known", {"type": _positive}),
        ("--sigma-power P", "σ grows as the curve’s height to this power, or “fit”", {"type": _power}),
        ("--autocorrelated", "neighbouring points share noise", _SWITCH),
        ("--rho R", "likewise, if their correlation is known", {"type": _finite}),
        ("--prior P", "ridge:LAMBDA, lasso:LAMBDA, normal:SD0,SD1,… or none", {}),
        ("--start a=1,b=2", "starting values for a formula or a named curve", {"type": _assignments}),
        ("--hold a=1,b=2", "parameters to keep at these values", {"type": _assignments}),
        ("--bound NAME=LO:HI", "limits on a parameter; either end may be empty; repeatable", _SEVERAL),
        ("--share a,b", "parameters that the groups have in common", {}),
    ],
    "after the fit": [
        ("--derive NAME=FORMULA", "a quantity from the parameters, with its error; repeatable", _SEVERAL),
        ("--invert Y[,Y…]", "the x that gives this y; several are readings of one unknown", {}),
        ("--unknowns", "likewise for each row that has a y and no x", _SWITCH),
    ],
    "reading a table": [
        ("--sheet NAME", "the sheet of a workbook", {}),
        ("--decimal MARK", "the decimal mark, . or ,", {"choices": (".", ",")}),
        ("--dates ORDER", "day-first or month-first", {"choices": ("day-first", "month-first")}),
        ("--encoding NAME", "the text encoding, such as cp1251", {}),
        ("--cells A3:C20", "read just this rectangle of the sheet or text file", {}),
        ("--all-blocks", "read every stacked run, each as a group", _SWITCH),
        ("--unnamed END", "a short header skips the first or last column", {"choices": ("first", "last")}),
        ("--codes AS", "a repeated -9999: missing or numbers", {"choices": ("missing", "numbers")}),
        ("--times FORM", "an elapsed 1:30: h:mm or m:ss", {"choices": ("h:mm", "m:ss")}),
    ],
    "output": [
        ("--json", "print a JSON object for each file, at full precision", _SWITCH),
        ("--csv", "print a table of the estimates, one row a file", _SWITCH),
        ("--points", "add the residual and the influence of each point", _SWITCH),
        ("--level L", "the confidence level, as 0.9 or 90 (default: 0.95)", {"type": _level}),
        ("--profile", "add profile-likelihood intervals", _SWITCH),
        ("--predict X[,X2…]", "add a prediction; give one value for each predictor", {}),
        ("--replicates AS", "draw repeats as points, or as mean ± sd or sem", {"choices": _REPLICATES}),
        ("--figure OUT", "also draw the fit to a .png, .svg or .pdf file", {"type": _figure}),
        ("--title TEXT", r"the figure’s title; \tau, K_m and m^2 are typeset", {}),
        ("--x-label TEXT", "the words under its x axis", {}),
        ("--y-label TEXT", "the words beside its y axis", {}),
    ],
}  # fmt: skip


def parse(arguments: Sequence[str]) -> Namespace:
    """Raises UsageError, or SystemExit once it has printed the help or the version."""
    if arguments and arguments[0] == "fit":
        return _parse_fit(arguments[1:])
    parser = _ArgumentParser(
        prog="likeline",
        usage="likeline [FILE]\n       likeline fit FILE… [options]",
        description="Explore regression fits: least squares and maximum likelihood, live.",
        epilog="“likeline fit” prints a fit without opening a window; see likeline fit --help.",
        allow_abbrev=False,
    )
    parser.add_argument("files", metavar="FILE", nargs="*", type=Path, help="a table or a document to open")
    parser.add_argument("--version", action="version", version=f"likeline {__version__}")
    options = parser.parse_args(arguments, Namespace(command="window"))
    # Several files may be dropped on the icon. Several words of any other kind are a slip, as in "fti a.csv".
    if len(options.files) > 1 and not all(map(os.path.exists, options.files)):
        parser.error(f"unrecognized arguments: {' '.join(map(str, options.files[1:]))}")
    return options


def _parse_fit(arguments: Sequence[str]) -> Namespace:
    parser = _ArgumentParser(
        prog="likeline fit",
        usage="likeline fit FILE… [options]",
        description="Fit each table or .likeline document. Options override what a document holds.",
        allow_abbrev=False,
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help=SUPPRESS)
    takes_value = {"--help": False, "-h": False, "--": False}
    for title, options in _FIT_OPTIONS.items():
        group = parser.add_argument_group(title)
        for usage, meaning, settings in options:
            flag, _, value = usage.partition(" ")
            takes_value[flag] = bool(value)
            shape: dict[str, Any] = {"metavar": value, "action": _Once} if value else {}
            group.add_argument(flag, help=meaning, **shape | settings)
    joined: list[str] = []
    for argument in arguments:
        # argparse takes a value such as -a*x for an option, unless it is joined to its own.
        if joined and takes_value.get(joined[-1]) and argument.partition("=")[0] not in takes_value:
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    # Intermixed, so that files may stand on both sides of an option. That way knows no "--".
    parse_all = parser.parse_args if "--" in joined else parser.parse_intermixed_args
    return parse_all(joined, Namespace(command="fit"))
