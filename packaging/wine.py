"""Windows on Linux: a Windows Python with the locked libraries, and a Wine that can run them.

python packaging/wine.py [ARGUMENTS]    pytest under Wine; by default, on the window, storage and the command
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dev import ROOT, install_debian_packages
from freeze import copy_source
from product import DEVELOPMENT_LIBRARIES
from screen import virtual_screen
from toolbox import BUILD, cached, conda_environment, install_locked_libraries, locked_libraries, output

_PYTHON = "3.11"  # on Wine 8, later ones cannot import all of scipy
_FONTS = Path("/usr/share/fonts/truetype/dejavu")  # Wine's own folder of fonts is empty
_WINE_NOTICE = re.compile(r"wine: Read access denied for device .*\n")  # only about a drive's label
_MINGW = "x86_64-w64-mingw32"


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def windows_python(*options: str) -> Path:
    """Return the folder that holds python.exe. The options go to uv, and may name more libraries."""

    def make(folder: Path) -> None:
        conda_environment(folder, f"python={_PYTHON}", platform="win-64")
        for stray in ("lib", "bin"):  # laid out for Linux, and Wine would take lib for Lib
            shutil.rmtree(folder / stray, ignore_errors=True)
        wheels = ("--python-platform=x86_64-pc-windows-msvc", f"--python-version={_PYTHON}")
        install_locked_libraries(*wheels, *options, "--target", folder / "Lib" / "site-packages")

    return cached("windows-python", (_PYTHON, locked_libraries(), options), make)


def _write_forwarder(library: Path, exports: dict[str, str]) -> None:
    definition = library.with_suffix(".def")
    lines = [f"LIBRARY {library.name}", "EXPORTS", *(f"{name} = {to}" for name, to in exports.items()), ""]
    definition.write_text("\n".join(lines))
    output(f"{_MINGW}-ld", "--shared", "-e", "0", "-o", library, definition)


def _missing_from_wine() -> list[Path]:
    """Parts of Windows 10 that Wine 8 lacks. They go into Wine's system folder, never into an installer."""

    def make(folder: Path) -> None:
        conda_environment(folder / "conda", "icu", "ucrt", platform="win-64")
        shutil.copy(folder / "conda" / "ucrtbase.dll", folder)  # with Wine's own, numpy hangs
        for library in (folder / "conda" / "Library" / "bin").glob("icu[ud][ct][0-9]*.dll"):
            shutil.copy(library, folder)
        icu = next(folder.glob("icuuc*.dll"))
        release = icu.stem.removeprefix("icuuc")
        names = re.findall(rf"\] (\w+)_{release}$", output(f"{_MINGW}-objdump", "-p", icu), re.MULTILINE)
        _write_forwarder(folder / "icuuc.dll", {name: f"{icu.stem}.{name}_{release}" for name in names})
        _write_forwarder(folder / "bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"})

    return list(cached("windows-parts", "icu ucrt", make).glob("*.dll"))


@dataclass(frozen=True)
class Wine:
    prefix: Path
    search_path: tuple[Path, ...] = ()

    @property
    def variables(self) -> dict[str, str]:
        searched = {"WINEPATH": ";".join(map(windows_path, self.search_path))} if self.search_path else {}
        return searched | {
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            # Without winemenubuilder, nothing reaches the menus of the Linux desktop.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe=",
            "LC_ALL": "C.UTF-8",
        }

    def run(self, *command: str | Path) -> str:
        return output("wine", *command, variables=self.variables)

    def wait(self) -> None:
        """Until every program in this prefix has ended."""
        output("wineserver", "--wait", variables=self.variables, seconds=60)

    def stop(self) -> None:
        """End every program in this prefix, and in no other."""
        subprocess.run(["wineserver", "--kill"], env=os.environ | self.variables)  # fails if none runs
        self.wait()


@contextmanager
def fresh_wine() -> Iterator[Wine]:
    """A Windows 10 with nothing installed, which is thrown away afterwards."""
    install_debian_packages(["wine", "wine64", "binutils-mingw-w64-x86-64", "fonts-dejavu-core"])

    def make(folder: Path) -> None:
        wine = Wine(folder)
        wine.run("wineboot", "--init")
        wine.run("winecfg", "-v", "win10")
        wine.stop()
        for library in _missing_from_wine():
            shutil.copy(library, folder / "drive_c" / "windows" / "system32")
        for font in _FONTS.glob("DejaVuSans*.ttf"):
            shutil.copy(font, folder / "drive_c" / "windows" / "Fonts")

    clean = cached("wine", (output("wine", "--version"), _FONTS), make)
    with tempfile.TemporaryDirectory(prefix="likeline-wine-") as scratch:
        wine = Wine(shutil.copytree(clean, Path(scratch) / "prefix", symlinks=True))
        try:
            yield wine
        finally:
            wine.stop()


def run_tests(arguments: Sequence[str]) -> int:
    """Run pytest on the Windows build of Python, and return its exit status."""
    python = windows_python(*DEVELOPMENT_LIBRARIES, "--no-binary=odfpy")  # it has no wheel
    source = copy_source(BUILD / "wine-tests")
    with virtual_screen(), fresh_wine() as wine:
        variables = Wine(wine.prefix, search_path=(python, python / "Library" / "bin")).variables
        variables |= {"PYTHONPATH": windows_path(source), "PYTHONUTF8": "1"}
        # Under Wine 8, Python cannot start if a standard stream is a plain file, so its output is piped.
        tests = subprocess.Popen(
            ["wine", python / "python.exe", "-m", "pytest", "-p", "no:cacheprovider", *arguments],
            cwd=ROOT,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        for line in tests.stdout or ():
            print(_WINE_NOTICE.sub("", line.decode(errors="replace")), end="", flush=True)
        return tests.wait()


if __name__ == "__main__":
    sys.exit(run_tests(sys.argv[1:] or ["--quiet", "tests/ui", "tests/storage", "tests/cli"]))
