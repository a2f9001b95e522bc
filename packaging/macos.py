"""The macOS download: the app in a disk image. It can be built only on a Mac."""

import os
import platform
import sys
from pathlib import Path

from freeze import freeze_here, smoke_test
from product import VERSION
from toolbox import BUILD, DIST, emptied, output, require, say


def build() -> list[Path]:
    require(sys.platform == "darwin", "the macOS app can be built only on a Mac.")
    app = freeze_here().with_suffix(".app")
    smoke_test(app / "Contents" / "MacOS" / "likeline", BUILD / "macos" / "smoke")
    say("Packing the disk image")
    volume, image = (
        emptied(BUILD / "macos" / "volume"),
        DIST / f"Likeline-{VERSION}-macos-{platform.machine()}.dmg",
    )
    output("ditto", app, volume / app.name)
    (volume / "Applications").symlink_to("/Applications")
    output("hdiutil", "create", "-volname", "Likeline", "-srcfolder", volume, "-format", "ULMO", "-ov", image)
    if identity := os.environ.get("MACOS_IDENTITY"):  # the spec has signed the app with it
        output("codesign", "--sign", identity, "--timestamp", image)
        if profile := os.environ.get("MACOS_NOTARY_PROFILE"):
            say("Waiting for Apple to notarise it")
            output(
                "xcrun", "notarytool", "submit", image, "--keychain-profile", profile, "--wait", seconds=7200
            )
            output("xcrun", "stapler", "staple", image)
    return [image]
