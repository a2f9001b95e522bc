"""The `likeline` command. Nothing heavy is imported until the arguments are understood."""

import io
import os
import sys
from collections.abc import Sequence

from likeline.api.errors import FitError, UsageError, unexpected
from likeline.cli.options import parse
from likeline.text.escaping import one_line

# On the tall, thin matrices of a fit, a second BLAS thread costs more than it gains.
_THREAD_SETTINGS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_INTERRUPTED, _BROKEN_PIPE = 130, 141  # as a shell reports these signals


def main(argv: Sequence[str] | None = None) -> int:
    """The exit status: 0 for a fit, 1 where there is none, 2 for wrong usage."""
    for setting in _THREAD_SETTINGS:
        os.environ.setdefault(setting, "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        if sys.stdout:
            sys.stdout.flush()
        return status
    except UsageError as error:
        return _say(f"{error} (see {error.command} --help)", 2)
    except FitError as error:
        return _say(str(error), 1)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _abandon_output()
        return _BROKEN_PIPE
    except OSError as error:
        _abandon_output()
        return _say(f"Reading or writing failed: {error.strerror or error}.", 1)
    except Exception as error:
        return _say(unexpected(error), 1)


def _run(arguments: Sequence[str]) -> int:
    try:
        options = parse(arguments)
    except SystemExit:  # argparse has printed the help or the version
        return 0
    if options.command == "fit":
        from likeline.cli.fit import fit_command

        statuses = [0]
        for text in fit_command(options, lambda why: statuses.append(_say(why, 1))):
            print(text, end="")
        return max(statuses)
    from likeline.ui.shell.application import run

    return run(options.files)


def _say(message: str, status: int) -> int:
    if sys.stderr:
        print(f"likeline: {one_line(message)}", file=sys.stderr)
    else:  # Likeline.exe, which has no console
        from likeline.ui.shell.alert import alert

        alert(message)
    return status


def _abandon_output() -> None:
    """Or Python would try the same write again as it exits, and complain."""
    if (output := sys.__stdout__) is not None and output is sys.stdout:
        os.dup2(os.open(os.devnull, os.O_WRONLY), output.fileno())
