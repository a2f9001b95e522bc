"""Figures and windows for `likeline.fit`, each made by another process.

Qt would take over the caller's: it allows one application, on the main thread, with one platform plugin,
and a notebook or matplotlib may need their own.
"""

import atexit
import os
import pickle
import subprocess
import sys
from threading import Lock, Thread

from likeline.api.errors import FitError
from likeline.document.document import Document
from likeline.storage.format import decode, encode

_lock = Lock()
_painters: dict[int, "subprocess.Popen[bytes]"] = {}  # by the process that started it, in case of a fork


def _start(job: str) -> "subprocess.Popen[bytes]":
    # In a session of its own, so that interrupting the caller does not close a window with work in it.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, job],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={
            "OPENBLAS_NUM_THREADS": "1",
            **os.environ,
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        },
        start_new_session=True,
    )


def _ask(child: "subprocess.Popen[bytes]", request: object) -> bytes | str | None:
    """Return the child's answer: bytes, or a sentence that says why not, or None if it has ended."""
    assert child.stdin and child.stdout
    try:
        child.stdin.write(pickle.dumps(request))
        child.stdin.flush()
        answer: bytes | str = pickle.load(child.stdout)
    except (OSError, EOFError):
        return None
    return answer


def _stop(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    child.communicate()


def figure(document: Document, suffix: str) -> bytes:
    """Return the document's figure as a file of this suffix. Raises FitError."""
    request = encode(document), suffix
    with _lock:
        child = _painters.pop(os.getpid(), None)
        if child is None or child.poll() is not None:
            child = _start("paint")
        try:
            answer = _ask(child, request)
        except BaseException:  # interrupted: its answer would be taken for the next figure's
            _stop(child)
            raise
        _painters[os.getpid()] = child
    if isinstance(answer, bytes):
        return answer
    raise FitError(f"The figure cannot be drawn: {answer or 'Qt could not be started'}.")


@atexit.register
def _stop_painter() -> None:
    if child := _painters.pop(os.getpid(), None):
        _stop(child)


def show(document: Document, *, wait: bool) -> None:
    """Open the document in a window, and return once it is up or, with `wait`, closed. Raises FitError."""
    child = _start("show")
    answer = _ask(child, encode(document))
    watcher = Thread(target=child.communicate, daemon=True)
    watcher.start()
    if answer is None:
        raise FitError("The window cannot be opened. It needs a display on the computer that runs Python.")
    if wait:
        watcher.join()


def _serve(job: str) -> int:
    """Run in the child: answer requests from standard input."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get among the answers

    def reply(answer: bytes | str) -> None:
        answers.write(pickle.dumps(answer))
        answers.flush()

    if job == "show":
        from likeline.ui.shell.application import run

        return run((), decode(pickle.load(sys.stdin.buffer)), lambda: reply(b""))
    from likeline.analysis.analysis import analyse

    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        saved, suffix = pickle.load(sys.stdin.buffer)
        try:
            from likeline.ui.export.figure import figure_bytes

            reply(figure_bytes(analyse(decode(saved)), suffix))
        except (ImportError, OSError) as error:
            reply(str(error))
    return 0


if __name__ == "__main__":
    sys.exit(_serve(sys.argv[1]))
