import ast
import re
import subprocess
import sys
import tomllib
from importlib.resources import files

import contents
import notices
import pytest
from dev import ROOT

SOURCES = sorted((ROOT / "app").glob("likeline/**/*.py"))


def imported_by_the_app():
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def left_out_of_the_installers(names):
    libraries = {file.parts[0] for library in notices.shipped_libraries() for file in library.files}
    qt = [f"PySide6.Qt{name}" for name in contents.QT_MODULES]

    def within(name, packages):
        return f"{name}.".startswith(tuple(f"{package}." for package in packages))

    return {
        name
        for name in names
        if not within(name, ["likeline", *sys.stdlib_module_names, *libraries])
        or within(name, contents.EXCLUDED_MODULES)
        or (name.startswith("PySide6.Qt") and not within(name, qt))
    }


def test_the_app_imports_only_what_the_installers_hold():
    """If this fails: do without the import, or let it in, in pyproject.toml and packaging/contents.py."""
    names = set(imported_by_the_app())
    assert {"numpy", "PySide6.QtCore.Qt"} <= names
    assert not left_out_of_the_installers(names)


def test_an_import_that_would_fail_once_installed_is_noticed():
    absent = {"scipy.stats.t", "scipy.integrate", "PySide6.QtNetwork", "PySide6.QtSql", "statsmodels", "ssl"}
    present = {"scipy.optimize.brentq", "scipy.linalg", "PySide6.QtPrintSupport.QPrinter", "json"}
    assert left_out_of_the_installers(absent | present) == absent


def test_the_shipped_parts_of_scipy_work_without_the_others():
    blocked = f"import sys; sys.modules.update(dict.fromkeys({contents.EXCLUDED_MODULES}))"
    use = "import scipy.linalg, scipy.optimize, scipy.special; print(scipy.optimize.bisect(float, -1, 1))"
    assert float(subprocess.check_output([sys.executable, "-c", f"{blocked}; {use}"])) == 0


def test_the_manual_is_package_data_with_every_picture_that_it_shows():
    manual = files("likeline.manual")
    pages = [page.read_text(encoding="utf-8") for page in manual.iterdir() if page.name.endswith(".md")]
    pictures = re.findall(r"!\[.*?\]\((.*?)\)", "".join(pages))
    assert len(pages) == len(list(ROOT.glob("docs/**/*.md"))) and pictures
    assert all(re.fullmatch(r"images/[^/]+\.png", name) and (manual / name).is_file() for name in pictures)


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"][
        "packages"
    ]
    assert {".".join(path.parent.relative_to(ROOT / "app").parts) for path in SOURCES} <= set(listed)


@pytest.mark.parametrize(
    ("place", "wanted"),
    [
        ("PySide6/Qt/plugins/platforms/libqxcb.so", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6\\plugins\\platforms\\qwindows.dll", True),
        ("PySide6/Qt/plugins/platformthemes/libqxdgdesktopportal.so", True),
        ("PySide6/Qt/plugins/printsupport/libcupsprintersupport.so", True),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
        ("PySide6/Qt/lib/libQt6Svg.so.6", True),
        ("libQt6Network.so.6", False),
        ("PySide6\\Qt6Network.dll", False),
        ("PySide6/Qt/lib/QtWidgets.framework/Versions/A/QtWidgets", True),
        ("PySide6/Qt/lib/QtNetwork.framework/Resources", False),
        ("PySide6\\translations\\qt_de.qm", False),
        ("pyqtgraph/Qt/QtWhatever.py", True),
        ("ziamath/fonts/STIXTwoMath-Regular.ttf", True),
    ],
)
def test_what_ships(place, wanted):
    assert contents.ships(place) is wanted


def test_libraries_that_belong_to_the_system_are_never_carried():
    assert all(
        map(contents.carried, ["libpython3.11.so.1.0", "python311.dll", "VCRUNTIME140_1.dll", "ffi-8.dll"])
    )
    wines = ["icuuc.dll", "ucrtbase.dll", "bcryptprimitives.dll"]
    assert not any(map(contents.carried, [*wines, "libstdc++.so.6", "libfontconfig.so.1", "libzstd.so.1"]))


def test_the_committed_notices_cover_every_library():
    """If this fails: python packaging/build.py resources."""
    text = (ROOT / "resources" / "notices.txt").read_text(encoding="utf-8")
    names = {library.name for library in notices.shipped_libraries()}
    assert {"numpy", "ziafont"} <= names and "pytest" not in names
    headings = {line.split()[0] for line in text.split("=====")[0].splitlines() if line}
    assert names - headings == {"PySide6_Essentials", "shiboken6"}
    # The installers are built from the lock, whatever version these tests run on.
    locked = re.search(r"^shiboken6==(\S+)", (ROOT / "requirements.lock").read_text(), re.MULTILINE)[1]
    assert f"PySide6 and Shiboken {locked}" in text
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text and "SIL OPEN FONT LICENSE" in text


def test_the_committed_notices_hold_every_copied_licence_whole():
    text = (ROOT / "resources" / "notices.txt").read_text(encoding="utf-8")
    for copy in (ROOT / "packaging" / "licences").glob("*.txt"):
        assert copy.read_text(encoding="utf-8").strip() in text, copy.name
    inside_qt = ("USC/Information Sciences Institute", "LCS/Telegraphics", "sRGB", "Imlib2")
    for words in (*inside_qt, "Common Public License", "Makoto Matsumoto", "David M. Gay"):
        assert words in text
