"""The licence notices that Help → About shows, for the libraries of the Python that runs this."""

import json
import re
import sys
import tomllib
from collections.abc import Iterator, Sequence
from importlib.metadata import Distribution, distribution, version
from pathlib import Path

from packaging.requirements import Requirement
from product import DEPENDENCIES

_TEXTS = Path(__file__).resolve().parent / "licences"
_LICENCE_FILE = re.compile(r"\.dist-info/(licenses/|LICEN[CS]E|COPYING|NOTICE)")
_QT_WHEELS = ("pyside6_essentials", "shiboken6")
_QT = """\
© The Qt Company Ltd. and other contributors. Likeline uses Qt, PySide6 and Shiboken {release}, unchanged,
under the GNU Lesser General Public License, version 3, whose text is below with that of the GNU GPL.
They are separate shared libraries, in the folders PySide6 and shiboken6 of the installed app. You may
replace them with your own builds, and reverse-engineer Likeline to debug those.
Their source code is at https://download.qt.io/archive/qt/ and https://code.qt.io/cgit/pyside/pyside-setup.git"""


def shipped_libraries() -> list[Distribution]:
    """The project's dependencies, and theirs."""
    found: dict[str, Distribution] = {}
    waiting = list(DEPENDENCIES)
    while waiting:
        wanted = Requirement(waiting.pop())
        if wanted.marker is None or wanted.marker.evaluate({"extra": ""}):
            library = distribution(wanted.name)
            found[library.name.lower()] = library
            waiting += library.requires or []
    return [found[name] for name in sorted(found)]


def _crates(bill: str) -> str:
    """A wheel written in Rust lists the crates that are compiled into it."""
    return "\n".join(
        f"{crate['name']} {crate['version']} ({crate['licenses'][0]['expression']}): "
        + re.sub(r" <[^>]*>", "", crate.get("author", "its authors"))
        for crate in json.loads(bill)["components"]
        if crate.get("scope") == "required"
    )


def _wheel_texts(library: Distribution) -> Iterator[tuple[str, str]]:
    for file in sorted(library.files or []):
        if _LICENCE_FILE.search(str(file)):
            yield str(file).split("/", 1)[1].removeprefix("licenses/"), file.read_text("utf-8").strip()
        elif file.name.endswith(".cyclonedx.json") and "pkg:cargo" in (bill := file.read_text("utf-8")):
            yield "Rust crates", _crates(bill)


def _with_licences(text: str = "", licences: Sequence[str] = ()) -> str:
    copies = ((_TEXTS / f"{name}.txt").read_text(encoding="utf-8") for name in licences)
    return "\n\n".join(part.strip() for part in (text, *copies) if part)


def notices() -> str:
    embedded = tomllib.loads((_TEXTS / "embedded.toml").read_text(encoding="utf-8"))
    qt = _QT.format(release=version("shiboken6"))
    sections = {"Qt and Qt for Python": _with_licences(qt, ["LGPL-3.0-only"])}
    sections |= {name: _with_licences(**work) for name, work in embedded.items()}
    for library in shipped_libraries():
        if texts := [f"--- {name}\n{text}" for name, text in _wheel_texts(library)]:
            sections[f"{library.name} {library.version}"] = "\n\n".join(texts)
        elif library.name not in embedded and library.name.lower().replace("-", "_") not in _QT_WHEELS:
            sys.exit(f"{library.name} carries no licence file. Add it to packaging/licences/embedded.toml.")
    contents = "Likeline is built on these works, each under its own licence:\n\n" + "\n".join(sections)
    rule = "=" * 40
    return (
        "\n\n\n".join([contents, *(f"{rule}\n{name}\n{rule}\n{text}" for name, text in sections.items())])
        + "\n"
    )


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(notices(), encoding="utf-8", newline="\n")
