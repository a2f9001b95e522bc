"""Build tools and their environments. Each is made once, and kept outside the checkout."""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Callable, Mapping
from pathlib import Path

from dev import PROGRAMS, ROOT, call
from product import DEPENDENCIES

BUILD, DIST, PACKAGING = ROOT / "build", ROOT / "dist", ROOT / "packaging"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "likeline-packaging"
_UV = "uv==0.14.0"


def say(step: str) -> None:
    print(f"== {step}", file=sys.stderr, flush=True)


def require(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(f"Failed: {otherwise}")


def output(
    *command: str | Path, variables: Mapping[str, str] | None = None, folder: Path = ROOT, seconds: int = 1200
) -> str:
    """What a command prints. Its standard error is shown only if it fails."""
    done = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, **(variables or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=seconds,
    )
    words = " ".join(map(str, command))
    require(not done.returncode, f"{words} (status {done.returncode})\n{done.stdout}{done.stderr}")
    return done.stdout


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def kilobytes(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*")) // 1024


def cached(name: str, recipe: object, make: Callable[[Path], object]) -> Path:
    """The folder that `make` creates. It is made again if the recipe has changed or a run was cut short."""
    folder = CACHE / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}"
    if not (folder / "finished").exists():
        say(f"Setting up {name}")
        emptied(folder).rmdir()
        make(folder)
        (folder / "finished").touch()
    return folder


def new_environment(folder: Path, *requirements: str | Path) -> Path:
    """Installs with pip, as a user would, and returns the folder of programs."""
    venv.create(folder, with_pip=False, symlinks=os.name != "nt")
    if requirements:
        output(sys.executable, "-m", "pip", "--python", folder, "install", *requirements)
    return folder / PROGRAMS.name


def locked_libraries() -> list[str]:
    lists = (ROOT / "requirements.lock", PACKAGING / "requirements.txt")
    return [*DEPENDENCIES, *(path.read_text(encoding="utf-8") for path in lists)]


def install_locked_libraries(*options: str | Path) -> None:
    """Install the app's libraries and PyInstaller with uv, which can choose wheels for another system."""
    uv = cached("uv", _UV, lambda folder: new_environment(folder, _UV)) / PROGRAMS.name / "uv"
    lists = ("--requirements=packaging/requirements.txt", "--constraints=requirements.lock")
    call(uv, "pip", "install", "--quiet", "--only-binary=:all:", *lists, *DEPENDENCIES, *options)


def native_python() -> Path:
    """This system's Python, with PyInstaller and exactly the libraries that ship."""

    def make(folder: Path) -> None:
        install_locked_libraries("--python", new_environment(folder) / "python")

    return (
        cached("python", (sys.base_prefix, sys.version, locked_libraries()), make) / PROGRAMS.name / "python"
    )


def conda_environment(folder: Path, *packages: str, platform: str = "linux-64") -> None:
    require(shutil.which("micromamba"), "this needs micromamba on the PATH (see docs/installing.md).")
    channel = ("--override-channels", "--channel=conda-forge", f"--platform={platform}")
    output(
        "micromamba",
        "create",
        "--yes",
        "--prefix",
        folder,
        *channel,
        *packages,
        variables={"CONDA_OVERRIDE_WIN": "10"},
    )
