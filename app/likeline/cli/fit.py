"""`likeline fit`: options → document → analysis → report, for one file or for many."""

import json
import os
import re
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace
from glob import glob
from pathlib import Path

from likeline.analysis.analysis import Analysis
from likeline.api import build
from likeline.api.errors import FitError, UsageError, unexpected
from likeline.api.options import CommandOptions, FitOptions
from likeline.api.places import extras_for
from likeline.reports.batch import FileFit, batch_csv, file_fit
from likeline.reports.json_report import json_report
from likeline.reports.options import Extras
from likeline.reports.text_report import text_report
from likeline.text.escaping import one_line


def fit_command(arguments: Namespace, complain: Callable[[str], object]) -> Iterable[str]:
    """Return the output, in pieces. Raises UsageError or FitError before there is any.

    Of several files, one with no fit goes to `complain` and the others go on.
    """
    given = {one.name: getattr(arguments, one.name, None) for one in fields(CommandOptions)}
    options = CommandOptions(**{key: value for key, value in given.items() if value is not None})
    files = [match for name in arguments.files for match in _matches(name)]
    if arguments.csv and (arguments.json or options.points):
        raise UsageError(
            f"--csv has one row a file, so it cannot go with --{'json' if arguments.json else 'points'}"
        )
    if options.figure and len(files) > 1:
        raise UsageError("--figure draws one fit, so it cannot go with several files")
    build.check(options)  # before a file is read, so that a slip of the finger costs no wait
    options = replace(options, like=build.template(options))
    if arguments.csv or len(files) > 1:
        return _many(
            files, options, "csv" if arguments.csv else "json" if arguments.json else "text", complain
        )
    analysis, extras = _fitted(files[0], options)
    return json_report(analysis, extras, files[0]) if arguments.json else text_report(analysis, extras)


def _matches(name: str) -> list[str]:
    """Return the files that a name stands for. Windows's shells leave * and ? to the program."""
    is_pattern = os.name == "nt" and re.search(r"[*?]", name)
    return (sorted(glob(name.replace("[", "[[]"))) if is_pattern else []) or [name]  # noqa: PTH207


def _fitted(file: str, options: FitOptions, *, second_route: bool = True) -> tuple[Analysis, Extras]:
    path, figure = Path(file), Path(options.figure) if options.figure else None
    document = build.configure(*build.read(path, options))
    if figure and figure.exists() and figure.samefile(path):
        raise UsageError("--figure names the file being fitted, which it would overwrite")
    extras = extras_for(document, options)
    analysis = build.fitted(document, second_route=second_route)
    if figure:
        _draw(analysis, figure)
    return analysis, extras


def _many(
    files: list[str], options: FitOptions, form: str, complain: Callable[[str], object]
) -> Iterator[str]:
    rows = []
    for file in files:
        try:
            analysis, extras = _fitted(file, options, second_route=form != "csv")
            if form == "csv":
                rows.append(file_fit(file, analysis, extras))
                continue
            if form == "json":
                text = re.sub(r"\n *", "", "".join(json_report(analysis, extras, file))) + "\n"
            else:
                text = f"== {one_line(file)} ==\n{''.join(text_report(analysis, extras))}\n"
        except Exception as error:
            why = str(error) if isinstance(error, FitError | UsageError) else unexpected(error)
            complain(f"{file}: {why}")
            rows.append(FileFit(file, why))
            text = json.dumps({"file": file, "error": why}) + "\n" if form == "json" else ""
        yield text
    if form == "csv":
        yield batch_csv(rows)


def _draw(analysis: Analysis, path: Path) -> None:
    try:
        from likeline.ui.export.figure import save_figure

        save_figure(analysis, path)
    except ImportError as error:
        raise FitError(f"The figure needs Qt, which cannot be loaded: {error}.") from error
    except OSError as error:
        raise FitError(f"The figure cannot be saved as “{path}”: {error.strerror or error}.") from error
