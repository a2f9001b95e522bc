"""Freezes the app with PyInstaller, and has the frozen app test itself."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from dev import QT_LIBRARIES, ROOT, install_debian_packages
from toolbox import BUILD, PACKAGING, emptied, native_python, output, require, say

Run = Callable[..., str]
Spell = Callable[[Path], str]
# Qt's X11 plugin needs these too, and PyInstaller can carry only what it finds.
_X11_LIBRARIES = ("libxcb-image0", "libxcb-render-util0", "libxcb-util1")


def draw_icons(folder: Path) -> None:
    install_debian_packages(QT_LIBRARIES)
    output(native_python(), PACKAGING / "icons.py", folder)


def copy_source(folder: Path) -> Path:
    """Copy the package into an emptied folder, laid out as a wheel installs it, and return the folder."""
    package, litter = emptied(folder) / "likeline", shutil.ignore_patterns("__pycache__", "*.gif")
    for origin, place in (("app/likeline", "."), ("resources", "resources"), ("docs", "manual")):
        shutil.copytree(ROOT / origin, package / place, ignore=litter)
    return folder


def stage(system: str) -> Path:
    """Return a folder with a copy of the source, so that the checkout can be edited during a build."""
    install_debian_packages([*QT_LIBRARIES, *_X11_LIBRARIES, "binutils"])
    folder = BUILD / system
    source = copy_source(folder / "source")
    for script in PACKAGING.glob("frozen/*.py"):
        shutil.copy2(script, source)
    draw_icons(folder / "icons")
    return folder


def freeze(folder: Path, python: Path, run: Run = output, spell: Spell = str) -> Path:
    """`run` starts a program of the target system, and `spell` writes a path as that system does."""
    say(f"Freezing for {folder.name}")
    # PyInstaller's cache goes by times, and would miss a file that was edited during the last build.
    places = ("--workpath", spell(emptied(folder / "work")), "--distpath", spell(emptied(folder / "frozen")))
    run(
        python,
        "-m",
        "PyInstaller",
        "--log-level=WARN",
        *places,
        spell(PACKAGING / "likeline.spec"),
        "--",
        spell(folder),
    )
    return folder / "frozen" / "Likeline"


def freeze_here() -> Path:
    if sys.base_prefix == "/usr":  # Debian keeps the shared library, which PyInstaller needs, apart
        install_debian_packages([f"libpython3.{sys.version_info.minor}"])
    return freeze(stage("macos" if sys.platform == "darwin" else "linux"), native_python())


def smoke_test(program: Path, folder: Path, run: Run = output, spell: Spell = str) -> None:
    say(f"Smoke test of {program.name}")
    run(program, "--smoke-test", spell(emptied(folder)))
    require((folder / "passed").exists(), f"the smoke test did not reach its end. See {folder}.")
