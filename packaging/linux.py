"""The Linux downloads: a Debian package and a portable archive."""

import gzip
import os
import platform
import re
import shutil
import tempfile
import textwrap
from pathlib import Path
from string import Template

import product
from dev import ROOT, install_debian_packages
from freeze import freeze_here, smoke_test
from product import IDENTIFIER, RUNTIME_FOLDER, VERSION
from screen import virtual_screen
from toolbox import BUILD, DIST, PACKAGING, emptied, kilobytes, output, say

# The libraries that the frozen app leaves to the system, apart from the C library.
DEPENDS = (
    *("libstdc++6", "libgcc-s1", "libzstd1", "libglib2.0-0", "libdbus-1-3", "libegl1", "libgl1"),
    *("libfontconfig1", "libfreetype6", "fonts-dejavu-core", "libx11-6", "libx11-xcb1", "libxcb1"),
    *("libxcb-randr0", "libxcb-render0", "libxcb-shm0", "libxcb-sync1", "libxcb-xfixes0", "libxcb-xkb1"),
    *("libxkbcommon0", "libxkbcommon-x11-0", "libcups2"),
)
_XZ_LEVEL = 3  # higher levels take minutes longer, to save a few megabytes


def package_file() -> Path:
    return DIST / f"likeline_{VERSION}_{output('dpkg', '--print-architecture').strip()}.deb"


def archive_file() -> Path:
    return DIST / f"Likeline-{VERSION}-linux-{platform.machine()}.tar.xz"


def frozen_and_tested() -> Path:
    frozen = freeze_here()
    # Some builds of Python carry 20 MB of debugging symbols. The wheels' libraries break if stripped.
    runtime = frozen / RUNTIME_FOLDER
    output(
        "strip", "--strip-unneeded", *runtime.glob("libpython*"), *runtime.glob("python3*/lib-dynload/*.so")
    )
    with virtual_screen():
        smoke_test(frozen / "likeline", BUILD / "linux" / "smoke")
    return frozen


def _glibc_needed(frozen: Path) -> str:
    """Return the newest version of glibc that any program or library in the frozen app asks for."""
    libraries = [path for path in frozen.rglob("*.so*") if not path.is_symlink()]
    headers = output("objdump", "--private-headers", frozen / "likeline", *libraries)
    return f"2.{max(map(int, re.findall(r' GLIBC_2[.]([0-9]+)', headers)))}"


def _last_commit(fields: str) -> str:
    return output("git", "log", "-1", f"--format={fields}").strip()


def _filled(template: str, **more: object) -> str:
    text = (PACKAGING / "templates" / template).read_text(encoding="utf-8")
    return Template(text).substitute(vars(product), DATE=_last_commit("%cs"), **more)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode(), mtime=0) if path.suffix == ".gz" else text.encode())


def write_desktop_files(share: Path) -> None:
    _write(share / "applications" / "likeline.desktop", _filled("likeline.desktop"))
    _write(share / "mime" / "packages" / "likeline.xml", _filled("mime.xml"))
    _write(share / "metainfo" / f"{IDENTIFIER}.metainfo.xml", _filled("metainfo.xml"))
    _write(share / "man" / "man1" / "likeline.1.gz", _filled("likeline.1"))


def validate_desktop_files(share: Path) -> None:
    install_debian_packages(["desktop-file-utils", "appstream", "shared-mime-info"])
    output("desktop-file-validate", share / "applications" / "likeline.desktop")
    output("appstreamcli", "validate", "--no-net", *(share / "metainfo").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        output("update-mime-database", shutil.copytree(share / "mime", Path(scratch) / "mime"))
        output("grep", f"{product.MIME_TYPE}:.*likeline", Path(scratch) / "mime" / "globs2")


def _lay_out(frozen: Path, tree: Path) -> None:
    share, maintainer = tree / "usr" / "share", f"{product.AUTHORS} <{_last_commit('%ae')}>"
    shutil.copytree(frozen, tree / "usr" / "lib" / "likeline", symlinks=True)
    (tree / "usr" / "bin").mkdir()
    (tree / "usr" / "bin" / "likeline").symlink_to("../lib/likeline/likeline")
    write_desktop_files(share)
    for icon in (BUILD / "linux" / "icons").glob("*.png"):
        place = emptied(share / "icons" / "hicolor" / f"{icon.stem}x{icon.stem}" / "apps")
        shutil.copy(icon, place / "likeline.png")
    notices = f"/usr/lib/likeline/{RUNTIME_FOLDER}/likeline/resources/notices.txt"
    licence = f"{(ROOT / 'LICENSE').read_text()}\nThe licences of the bundled libraries are in\n{notices}\n"
    _write(share / "doc" / "likeline" / "copyright", licence)
    change = f"likeline ({VERSION}) stable; urgency=low\n\n  * Likeline {VERSION}.\n\n"
    _write(share / "doc" / "likeline" / "changelog.gz", f"{change} -- {maintainer}  {_last_commit('%cD')}\n")
    _write(share / "lintian" / "overrides" / "likeline", _filled("lintian-overrides"))
    control = _filled(
        "control",
        ARCHITECTURE=output("dpkg", "--print-architecture").strip(),
        MAINTAINER=maintainer,
        KILOBYTES=kilobytes(tree),
        DEPENDS=", ".join([f"libc6 (>= {_glibc_needed(frozen)})", *DEPENDS]),
        PARAGRAPH=textwrap.indent(textwrap.fill(product.DESCRIPTION), " "),
    )
    _write(tree / "DEBIAN" / "control", control)
    for path in (tree, *tree.rglob("*")):
        if not path.is_symlink():
            path.chmod(
                0o755 if path.is_dir() or (path.name == "likeline" and os.access(path, os.X_OK)) else 0o644
            )


def build() -> list[Path]:
    install_debian_packages(["xz-utils"])
    frozen, tree = frozen_and_tested(), emptied(BUILD / "linux" / "deb")
    say("Packing the Debian package")
    _lay_out(frozen, tree)
    validate_desktop_files(tree / "usr" / "share")
    output("dpkg-deb", "--root-owner-group", "-Zxz", f"-z{_XZ_LEVEL}", "--build", tree, package_file())
    say("Packing the portable archive")
    options = ("--owner=0", "--group=0", f"--use-compress-program=xz -T0 -{_XZ_LEVEL}")
    output("tar", "--create", *options, "--file", archive_file(), frozen.name, folder=frozen.parent)
    return [package_file(), archive_file()]
