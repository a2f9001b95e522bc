"""Build the downloads into dist/. Each target installs its own tools, and smoke-tests what it froze.

python packaging/build.py linux      a .deb and a portable archive
python packaging/build.py windows    an installer and a portable zip, on Linux under Wine
python packaging/build.py macos      a disk image, on a Mac
python packaging/build.py freeze     only the frozen Linux app, in build/linux/frozen
python packaging/build.py resources  resources/notices.txt and the window's icon
"""

import hashlib
import shutil
import sys
from pathlib import Path

import linux
import macos
import windows
from dev import ROOT
from freeze import draw_icons
from toolbox import BUILD, DIST, PACKAGING, native_python, output, require

MOST_BYTES = 90_000_000
_SYSTEMS = {"linux": linux.build, "windows": windows.build, "macos": macos.build}


def publish(download: Path) -> None:
    content = download.read_bytes()
    require(len(content) <= MOST_BYTES, f"{download.name} is over {MOST_BYTES // 10**6} MB.")
    checksum = f"{hashlib.sha256(content).hexdigest()}  {download.name}\n"
    download.with_name(f"{download.name}.sha256").write_text(checksum)
    print(f"{download}  {len(content) / 1e6:.1f} MB")


def write_resources() -> None:
    output(native_python(), PACKAGING / "notices.py", ROOT / "resources" / "notices.txt")
    draw_icons(BUILD / "icons")
    shutil.copy(BUILD / "icons" / "256.png", ROOT / "resources" / "icons" / "likeline.png")


def main() -> None:
    match sys.argv[1:]:
        case [system] if system in _SYSTEMS:
            DIST.mkdir(exist_ok=True)
            for download in _SYSTEMS[system]():
                publish(download)
        case ["freeze"]:
            print(linux.frozen_and_tested() / "likeline")
        case ["resources"]:
            write_resources()
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
