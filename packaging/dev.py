"""Set up a checkout and run something in it. Needs only Python 3.11 to 3.15, with pip.

python packaging/dev.py run [ARGUMENTS]     the likeline command; with no arguments, the window
python packaging/dev.py test [ARGUMENTS]    the tests
python packaging/dev.py lint                ruff, mypy, the import contracts and actionlint
python packaging/dev.py bench NAME          one of tests/benchmarks
python packaging/dev.py pictures            the screenshots in docs/images
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
QT_LIBRARIES = (
    *("libegl1", "libgl1", "libglib2.0-0", "libdbus-1-3", "libfontconfig1", "fonts-dejavu-core"),
    *(
        "libxkbcommon0",
        "libxkbcommon-x11-0",
        "libxcb-cursor0",
        "libxcb-icccm4",
        "libxcb-keysyms1",
        "libxcb-shape0",
    ),
)
# Other programs read our PDF and SVG files back, and R runs our scripts.
_TEST_PROGRAMS = (
    "poppler-utils",
    "librsvg2-bin",
    "r-base-core",
    "r-cran-quantreg",
    "r-cran-mass",
    "r-cran-nlme",
)
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 15)  # for which requirements.lock has wheels
_ACTIONLINT = "actionlint=1.7"


def call(*command: str | Path, folder: Path | None = ROOT) -> None:
    if status := subprocess.run(command, cwd=folder).returncode:
        sys.exit(status)


def install_debian_packages(names: Sequence[str]) -> None:
    """Install whichever are missing. Other systems are left to their own package managers."""
    if not shutil.which("apt-get"):
        return
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(query, capture_output=True, text=True).stdout.replace(",", " ").splitlines()
    present = {word for line in lines if line.startswith("installed ") for word in line.split()}
    if missing := [name for name in names if name not in present]:
        print(f"Installing system packages: {' '.join(missing)}", file=sys.stderr, flush=True)
        apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        call(*apt, "update")
        call(*apt, "install", "--yes", "--no-install-recommends", *missing)


def set_up(*, for_development: bool) -> None:
    """Make .venv hold the locked versions. It is left alone while the lock and the project are unchanged."""
    install_debian_packages(QT_LIBRARIES)
    recipe = (ROOT / "requirements.lock").read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if stamp.exists() and (stamp.read_text() == "dev" or not for_development):
        return
    print("Setting up .venv", file=sys.stderr, flush=True)
    if not PROGRAMS.exists():
        # Debian's Python has no ensurepip, so the outer pip installs into the environment.
        venv.create(ENVIRONMENT, with_pip=False, symlinks=os.name != "nt")
    pip = [sys.executable, "-m", "pip", "--python", str(ENVIRONMENT), "install", "--quiet"]
    call(*pip, "--constraint", "requirements.lock", "--editable", ".[dev]" if for_development else ".")
    for old in ENVIRONMENT.glob("installed-*"):
        old.unlink()
    stamp.write_text("dev" if for_development else "run")


def on_a_screen(*command: str | Path) -> None:
    """On Linux, a virtual one of a known size."""
    if sys.platform == "linux":
        install_debian_packages(["xvfb", "xauth"])
        command = ("xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24", *command)
    call(*command)


def run_tests(arguments: Sequence[str]) -> None:
    """Run pytest. Where every program that the tests call can be installed, a skipped test fails."""
    install_debian_packages(_TEST_PROGRAMS)
    skips = "--fail-on-skip" if shutil.which("apt-get") else "-rfEs"
    whole_suite = ["--numprocesses=auto", "--maxprocesses=4", "--quiet"]
    call(PROGRAMS / "python", "-m", "pytest", skips, *(arguments or whole_suite))


def lint_workflows() -> None:
    """Run actionlint, which its makers do not publish on PyPI, so it comes from conda-forge."""
    folder = ENVIRONMENT / "actionlint"
    if not (folder / "conda-meta").exists():
        if not shutil.which("micromamba"):
            print("The workflows were NOT checked: actionlint needs micromamba on the PATH.", file=sys.stderr)
            sys.exit(1 if os.environ.get("CI") else 0)
        channel = ("--override-channels", "--channel=conda-forge")
        call("micromamba", "create", "--yes", "--quiet", "--prefix", folder, *channel, _ACTIONLINT)
    install_debian_packages(["shellcheck"])  # actionlint hands it the shell steps
    call(next(folder.glob("**/bin/actionlint*")), *ROOT.glob(".github/workflows/*.yml"))


def main() -> None:
    task, *arguments = sys.argv[1:] or [""]
    if task not in ("run", "test", "lint", "bench", "pictures") or (task == "bench" and not arguments):
        sys.exit(__doc__)
    if not OLDEST_PYTHON <= sys.version_info[:2] <= NEWEST_PYTHON:
        sys.exit("This needs Python {}.{} to {}.{}.".format(*OLDEST_PYTHON, *NEWEST_PYTHON))
    set_up(for_development=task != "run")
    python = PROGRAMS / "python"
    # Where Python is told to write no bytecode of its own accord, every launch would compile the app.
    call(python, "-m", "compileall", "-q", "app")
    if task == "run":
        call(PROGRAMS / "likeline", *arguments, folder=None)
    elif task == "test":
        run_tests(arguments)
    elif task == "lint":
        call(PROGRAMS / "ruff", "check")
        call(PROGRAMS / "ruff", "format", "--check")
        call(PROGRAMS / "mypy")
        call(PROGRAMS / "lint-imports")
        lint_workflows()
    elif task == "bench":
        on_a_screen(python, "-m", f"tests.benchmarks.{arguments[0]}", *arguments[1:])
    else:
        on_a_screen(python, "-m", "tests.pictures")


if __name__ == "__main__":
    main()
