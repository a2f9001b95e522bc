"""Install, run, photograph and remove Likeline as a user would. Pictures go to build/screenshots.

python packaging/trial.py linux      the .deb and the archive, in a minimal Debian with no Python; needs root
python packaging/trial.py windows    the installer and the zip, in a new Wine prefix
python packaging/trial.py python     the last commit, installed with pip from a wheel and from a git URL
python packaging/trial.py readme     the README's two commands in a minimal Debian, on two Pythons; needs root
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import linux
import windows
from dev import NEWEST_PYTHON, QT_LIBRARIES, ROOT, install_debian_packages
from freeze import smoke_test
from product import VERSION
from screen import open_and_quit, photograph, press, running, virtual_screen
from toolbox import (
    BUILD,
    PACKAGING,
    cached,
    conda_environment,
    emptied,
    new_environment,
    output,
    require,
    say,
)
from wine import Wine, fresh_wine, windows_path

AWKWARD = "Класс 7б 数学"
_AUTHORITIES = Path("/etc/ssl/certs/ca-certificates.crt")
_TABLE = "x,y\n1,2\n2,4\n3,5\n4,4\n5,5\n"
_WINDOW = "Likeline$"
_SAVED = "^pendulum.*Likeline$"  # the smoke test leaves this document


def _expect_line(report: str) -> None:
    line = [round(parameter["estimate"], 9) for parameter in json.loads(report)["parameters"]]
    require(line == [2.2, 0.6], f"the command fitted {line}.")


def _files(folder: Path) -> set[Path]:
    return {Path(parent, name) for parent, _, names in os.walk(folder) for name in names}


def _inside(root: Path, *, offline: bool = False) -> tuple[str, ...]:
    """Its /proc is mounted for this one command, so nothing is ever left mounted."""
    apart = ("unshare", "--pid", "--kill-child", "--mount-proc", f"--root={root}", *["--net"] * offline)
    kept = (f"{name}={os.environ[name]}" for name in ("DISPLAY", "http_proxy") if name in os.environ)
    return (
        *apart,
        "env",
        "-i",
        "PATH=/usr/bin:/usr/sbin",
        "LANG=C.UTF-8",
        "DEBIAN_FRONTEND=noninteractive",
        *kept,
    )


def _minimal_debian(root: Path) -> None:
    """With the package's dependencies downloaded, but not installed."""
    output("debootstrap", "--variant=minbase", "bookworm", root)
    output(
        *_inside(root),
        "apt-get",
        "install",
        "--yes",
        "--download-only",
        "--no-install-recommends",
        *linux.DEPENDS,
    )
    output(*_inside(root), "useradd", "--create-home", "teacher")


def _new_debian(root: Path) -> Path:
    require(os.geteuid() == 0, "this trial makes a Debian root, so it must be run as root.")
    install_debian_packages(["debootstrap"])
    output("cp", "--archive", cached("debian", linux.DEPENDS, _minimal_debian), root)
    return root


def try_linux(scratch: Path) -> None:
    root, package = _new_debian(scratch / "root"), linux.package_file()
    install_debian_packages(["lintian"])
    as_teacher = (
        "setpriv",
        "--reuid=teacher",
        "--regid=teacher",
        "--clear-groups",
        "env",
        "HOME=/home/teacher",
    )
    teacher, home = (*_inside(root), *as_teacher), Path("/home/teacher")

    say("Installing the package")
    shutil.copy(package, root / "tmp")
    output(*_inside(root), "apt-get", "install", "--yes", "--no-install-recommends", f"/tmp/{package.name}")
    require(not list(root.glob("usr/bin/python*")), "the Debian root has a Python.")
    (root / "tmp" / "table.csv").write_text(_TABLE)
    fit = ("likeline", "fit", "/tmp/table.csv", "--json", "--figure", home / "fit.png")
    _expect_line(output(*_inside(root, offline=True), *as_teacher, "env", "--unset=DISPLAY", *fit))
    output(*teacher, "likeline", "--smoke-test", home / "smoke")
    open_and_quit([*teacher, "likeline"], {}, _WINDOW, "linux-package")

    say("Removing it")
    output(*_inside(root), "apt-get", "purge", "--yes", "likeline")
    require(not (left := list(root.glob("usr/**/*[Ll]ikeline*"))), f"the package left {left}.")

    say("Running the portable archive")
    output("tar", "--extract", "--file", linux.archive_file(), folder=emptied(root / "opt" / AWKWARD))
    portable = (*teacher, f"/opt/{AWKWARD}/Likeline/likeline", f"{home}/smoke/pendulum.likeline")
    open_and_quit(portable, {}, _SAVED, "linux-portable")
    say("Running lintian")
    output("lintian", "--allow-root", "--fail-on=error,warning", package)


def _registry(wine: Wine) -> str:
    return wine.run("reg", "query", "HKCU", "/s")


def _wait_for(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        require(time.monotonic() < deadline, f"gave up waiting for {what}.")
        time.sleep(1)


def _uninstall(wine: Wine, folder: Path) -> None:
    wine.run(folder / "Uninstall Likeline.exe", "/S")
    wine.wait()  # it hands over to a copy of itself, and returns at once
    left = [line for line in _registry(wine).splitlines() if re.search(r"Likeline|\.likeline", line)]
    require(not left, f"the uninstaller left in the registry: {left}")
    require(not list(wine.prefix.glob("drive_c/users/**/Likeline.lnk")), "the Start menu entry is left.")


def _try_by_hand(wine: Wine, table: Path) -> None:
    say("Installing by hand, to the usual folder")
    with running(["wine", windows.INSTALLER], wine.variables):
        press(window := photograph("Likeline Setup", "windows-setup", least_bytes=8000), "Return")
        _wait_for(
            lambda: "Likeline" in wine.run("reg", "query", "HKCU\\Environment"),
            "the installer to extend the PATH",
        )
        time.sleep(3)
        photograph("Likeline Setup", "windows-setup-done", least_bytes=8000)
        press(window, "Return")
        press(photograph(_WINDOW, "windows-first-run"), "alt+f", "q")
    wine.wait()
    folder = next(wine.prefix.glob("drive_c/users/*/AppData/Local/Programs/Likeline"))
    _expect_line(wine.run("cmd", "/c", "likeline", "fit", windows_path(table), "--json"))
    shortcut = next(wine.prefix.glob("drive_c/users/**/Start Menu/Programs/Likeline.lnk"))
    with running(["wine", "start", "/unix", shortcut], wine.variables):
        window = photograph(_WINDOW, "windows-installed")
        again = subprocess.run(
            ["wine", windows.INSTALLER, "/S"], env=os.environ | wine.variables, capture_output=True
        )
        require(again.returncode == 2, "the installer did not refuse to replace a running app.")
        press(window, "alt+f", "q")
    wine.wait()
    _uninstall(wine, folder)
    require(not folder.exists(), f"the uninstaller left {folder}.")


def _try_silently(wine: Wine, scratch: Path) -> None:
    say("Installing silently, twice, to a folder with spaces and other scripts")
    folder = emptied(wine.prefix / "drive_c" / AWKWARD)
    (own := folder / "marks.csv").write_text(_TABLE)
    long_path = ";".join(f"C:\\tools\\{number}" for number in range(150))  # past what NSIS can hold
    wine.run("reg", "add", "HKCU\\Environment", "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", long_path, "/f")
    for _ in range(2):
        wine.run(windows.INSTALLER, "/S", *f"/D=C:\\{AWKWARD}".split())  # NSIS takes /D without quotes
    _expect_line(wine.run(folder / "likeline.com", "fit", windows_path(own), "--json"))
    smoke_test(folder / "Likeline.exe", scratch / AWKWARD, wine.run, windows_path)
    document = windows_path(scratch / AWKWARD / "pendulum.likeline")
    opener = wine.run("reg", "query", "HKCU\\Software\\Classes\\Likeline.Document\\shell\\open\\command")
    require('Likeline.exe" "%1"' in opener, "documents are not associated with the app.")
    open_and_quit(["wine", folder / "Likeline.exe", document], wine.variables, _SAVED, "windows-document")
    _uninstall(wine, folder)
    require(_files(folder) == {own}, f"the uninstaller should leave only {own.name}, not {_files(folder)}.")
    require(f" {long_path}\n" in _registry(wine), "the user's PATH is not as it was.")


def try_windows(scratch: Path) -> None:
    (table := scratch / "table.csv").write_text(_TABLE)
    with fresh_wine() as wine:
        _try_by_hand(wine, table)
        _try_silently(wine, scratch)
        say("Running the portable zip")
        with zipfile.ZipFile(windows.PORTABLE) as portable:
            portable.extractall(folder := wine.prefix / "drive_c" / AWKWARD)
        open_and_quit(
            ["wine", folder / "Likeline" / "Likeline.exe"], wine.variables, _WINDOW, "windows-portable"
        )


def try_python(scratch: Path) -> None:
    """With the newest libraries that pyproject.toml allows, as users get them, and not the locked ones."""
    install_debian_packages(QT_LIBRARIES)
    address = f"git+{ROOT.as_uri()}"
    output(
        sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", emptied(BUILD / "wheel"), address
    )
    for name, source in (("wheel", next((BUILD / "wheel").iterdir())), ("git", address)):
        say(f"Installing from {source}")
        programs = new_environment(scratch / name, source)
        require(
            VERSION in output(programs / "likeline", "--version", folder=scratch), "the version is wrong."
        )
        output(programs / "python", PACKAGING / "frozen/smoke.py", scratch / f"{name}-smoke", folder=scratch)
        home = {"LIKELINE_HOME": str(scratch / f"{name}-home")}
        open_and_quit([programs / "likeline"], home, _WINDOW, f"python-{name}")


def try_readme(scratch: Path) -> None:
    """Open the window and run the tests in a clone, with Debian's Python and with the newest."""
    root, newest = _new_debian(scratch / "root"), "{}.{}".format(*NEWEST_PYTHON)
    output(*_inside(root), "apt-get", "install", "--yes", "--no-install-recommends", "python3-pip")
    shutil.copy(_AUTHORITIES, root / "opt")  # so that pip trusts what it trusts on this machine
    conda_environment(root / "opt" / "python", f"python={newest}", "pip")
    for name, python in (("oldest", "/usr/bin/python3"), ("newest", "/opt/python/bin/python")):
        say(f"Following the README with the {name} Python")
        output("git", "clone", ROOT, root / "opt" / name)
        trusting = (*_inside(root), "HOME=/root", f"PIP_CERT=/opt/{_AUTHORITIES.name}")
        dev = (*trusting, python, f"/opt/{name}/packaging/dev.py")
        output(*dev, "run", "--version")  # sets up, which takes longer than a window is waited for
        open_and_quit([*dev, "run"], {}, _WINDOW, f"readme-{name}")
        print(output(*dev, "test", seconds=7200).splitlines()[-1], flush=True)


def main() -> None:
    trials = {"linux": try_linux, "windows": try_windows, "python": try_python, "readme": try_readme}
    if not sys.argv[1:] or not set(sys.argv[1:]) <= set(trials):
        sys.exit(__doc__)
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory(prefix="likeline-trial-") as scratch, virtual_screen():
            trials[name](Path(scratch))
        say(f"The {name} trial passed")


if __name__ == "__main__":
    main()
