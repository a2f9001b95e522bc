"""Collect the notices of the third-party code inside Qt, from Qt's own qt_attribution.json files.

python packaging/licences/qt_attributions.py SOURCE...    the sources of qtbase, qtsvg and pyside-setup
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

_SHIPPED_MODULES = (
    *("qtcore", "qtdbus", "qtgui", "qtprintsupport", "qtsvg", "qttestlib", "qtwidgets"),
    *("qtwaylandcompositor", "qtforpython"),  # Qt files the Wayland plugin's protocols under the first
)
_NOT_SHIPPED = re.compile(r"Used (in|for) (Android|WebAssembly|the qjpeg|testing of)")


def _works(source: Path) -> Iterator[tuple[dict[str, Any], Path]]:
    """Yield each attribution that concerns a shipped library, with the folder that it is in."""
    for path in sorted(source.rglob("qt_attribution.json")):
        listed = json.loads(path.read_text(encoding="utf-8"), strict=False)
        for work in listed if isinstance(listed, list) else [listed]:
            in_library = "libs" in work.get("QtParts", ["libs"])
            shipped = work["QDocModule"].lower() in _SHIPPED_MODULES and not _NOT_SHIPPED.match(
                work["QtUsage"]
            )
            if in_library and shipped:
                yield work, path.parent


def _terms(work: dict[str, Any], folder: Path, source: Path) -> str:
    """Return the licence files that a work names, or else the texts of its SPDX identifiers."""
    names = work.get("LicenseFiles") or [work[key] for key in ("LicenseFile",) if key in work]
    files = [folder / name for name in names] or [
        source / "LICENSES" / f"{name}.txt" for name in re.split(" AND | OR | WITH ", work["LicenseId"])
    ]
    texts = [file.read_text(encoding="utf-8").strip() for file in files]
    # In a C header, the licence is the comment at the top.
    return "\n\n".join(
        text.partition("*/")[0].strip() if file.suffix == ".h" else text
        for file, text in zip(files, texts, strict=True)
    )


def attributions(sources: Sequence[Path]) -> str:
    """Return each work's name and copyright, above its licence. Works with one licence text share it."""
    by_terms = defaultdict(list)
    for source in sources:
        for work, folder in _works(source):
            if "CopyrightFile" in work:
                holders = (folder / work["CopyrightFile"]).read_text(encoding="utf-8")
            else:
                holders = work["Copyright"]
            lines = [holders] if isinstance(holders, str) else holders
            heading = "\n".join([f"--- {work['Name']} ({work['License']})", *map(str.strip, lines)])
            by_terms[_terms(work, folder, source)].append(heading)
    origin = f"From the attribution files of {', '.join(source.name for source in sources)}."
    return (
        "\n\n\n".join([origin, *("\n\n".join([*works, terms]) for terms, works in by_terms.items())]) + "\n"
    )


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    collected = attributions([Path(name).resolve() for name in sys.argv[1:]])
    (Path(__file__).parent / "Qt.txt").write_text(collected, encoding="utf-8", newline="\n")
