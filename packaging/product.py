"""What the installers say about Likeline, read from where the project states it."""

import runpy
import tomllib
from pathlib import Path

_ROOT = Path(__file__).resolve().parent.parent
_PROJECT = tomllib.loads((_ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

VERSION: str = runpy.run_path(str(_ROOT / "app" / "likeline" / "__init__.py"))["__version__"]
SUMMARY: str = _PROJECT["description"]
DEPENDENCIES: list[str] = _PROJECT["dependencies"]
DEVELOPMENT_LIBRARIES: list[str] = _PROJECT["optional-dependencies"]["dev"]
COPYRIGHT = next(
    line for line in (_ROOT / "LICENSE").read_text().splitlines() if line.startswith("Copyright")
)
IDENTIFIER = "app.likeline.Likeline"
MIME_TYPE = "application/x-likeline"
RUNTIME_FOLDER = "likeline-runtime"  # beside the program; an uninstaller may remove all that is in it
AUTHORS = COPYRIGHT.split(maxsplit=3)[3]
DESCRIPTION = (
    "Drag the points and watch least squares and maximum likelihood refit side by side. "
    "Likeline has guided lessons for a class, reads spreadsheets and text tables, "
    "and exports figures and reports. It never uses the network."
)
