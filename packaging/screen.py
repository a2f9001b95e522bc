"""A virtual screen, on which a real window can be opened and photographed."""

import os
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from dev import install_debian_packages
from toolbox import BUILD, output, require

SCREENSHOTS = BUILD / "screenshots"
_FIRST_DISPLAY = 74
_PATIENCE = 60  # seconds
_BUSY_PICTURE = 30_000  # bytes of PNG; an empty window takes a few thousand


@contextmanager
def virtual_screen() -> Iterator[None]:
    """Programs started within open their windows on it."""
    install_debian_packages(["xvfb"])
    number = next(free for free in count(_FIRST_DISPLAY) if not Path(f"/tmp/.X11-unix/X{free}").exists())
    command = ["Xvfb", f":{number}", "-screen", "0", "1600x900x24", "-noreset", "-displayfd", "1"]
    outside = dict(os.environ)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            require(server.stdout and server.stdout.readline(), f"Xvfb did not start on display :{number}.")
            os.environ["DISPLAY"] = f":{number}"
            for name in ("WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
                os.environ.pop(name, None)
            yield
        finally:
            server.terminate()
            os.environ.clear()
            os.environ.update(outside)


def _windows(title: str) -> list[str]:
    search = ["xdotool", "search", "--onlyvisible", "--name", title]
    return subprocess.run(search, capture_output=True, text=True).stdout.split()


def photograph(title: str, name: str, least_bytes: int = _BUSY_PICTURE) -> str:
    """Waits for a window whose title has this pattern to be painted and still. Returns its number."""
    install_debian_packages(["xdotool", "scrot"])
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    picture, deadline, before = SCREENSHOTS / f"{name}.png", time.monotonic() + _PATIENCE, 0
    while True:
        time.sleep(1)
        windows = _windows(title)
        output("scrot", "--overwrite", picture)
        size = picture.stat().st_size if windows else 0
        if size > least_bytes and abs(size - before) < 300:  # a caret may blink
            print(picture, flush=True)
            return windows[0]
        before = size
        require(time.monotonic() < deadline, f"no window called “{title}” was painted. See {picture}.")


def press(window: str, *keys: str) -> None:
    output("xdotool", "windowfocus", "--sync", window, "sleep", "0.5", "key", "--delay=1000", *keys)


@contextmanager
def running(command: Sequence[str | Path], variables: Mapping[str, str]) -> Iterator[None]:
    """The program must have ended well soon after the block does."""
    quiet = subprocess.DEVNULL  # under Wine 8, Python cannot start if a standard stream is a plain file
    environment = {**os.environ, **variables}
    program = subprocess.Popen(command, env=environment, cwd="/", stdin=quiet, stdout=quiet, stderr=quiet)
    try:
        yield
        require(program.wait(_PATIENCE) == 0, f"{command} ended with status {program.returncode}.")
    finally:
        program.kill()


def open_and_quit(command: Sequence[str | Path], variables: Mapping[str, str], title: str, name: str) -> None:
    with running(command, variables):
        press(photograph(title, name), "alt+f", "q")
