"""The `likeline` command. Nothing heavy is imported until the arguments are known to need it."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from likeline.cli_options import Refusal, parse
from likeline.reports.escaping import one_line

# Our matrices are narrow, so a second BLAS thread only gets in the way.
_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    for name in _THREAD_LIMITS:
        os.environ.setdefault(name, "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except Refusal as refusal:
        return _complain(str(refusal), refusal.status)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except MemoryError:
        return _complain("This computer has too little memory for that.")
    except Exception as error:
        return _complain(f"An unexpected error stopped the work ({type(error).__name__}: {error}).")


def _run(arguments: Sequence[str]) -> int:
    try:
        options = parse(arguments)
    except SystemExit:  # the help or the version has been written
        _print(b"")
        return 0
    if options.command == "fit":
        from likeline.cli_fit import report

        _print(report(options))
        return 0
    from likeline.ui.application import run

    return run(options.file)


def _print(content: bytes) -> None:
    if sys.stdout is None:  # started with no console
        return
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
    except OSError as error:
        with suppress(OSError):  # or Python would try again as it exits
            sys.stdout.close()
        if not isinstance(error, BrokenPipeError):
            raise Refusal(f"The report cannot be written: {error.strerror}.") from error


def _complain(message: str, status: int = 1) -> int:
    if sys.stderr is not None:
        with suppress(OSError):
            print(f"likeline: {one_line(message)}", file=sys.stderr)
    return status
