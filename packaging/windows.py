"""The Windows downloads, built on Linux under Wine: a per-user installer and a portable zip."""

import shlex
import shutil
import sys
from pathlib import Path

import product
from dev import install_debian_packages
from freeze import freeze, smoke_test, stage
from product import VERSION
from screen import virtual_screen
from signing import sign, signer
from toolbox import DIST, PACKAGING, emptied, kilobytes, output, say
from wine import Wine, fresh_wine, windows_path, windows_python

INSTALLER = DIST / f"Likeline-{VERSION}-windows-setup.exe"
PORTABLE = DIST / f"Likeline-{VERSION}-windows-portable.zip"


def _signed_nsis(folder: Path) -> dict[str, str]:
    """Return the variables that make NSIS use signed plugins, which an installer unpacks and loads."""
    if not signer():
        return {}
    copy = shutil.copytree("/usr/share/nsis", emptied(folder), dirs_exist_ok=True)
    sign(copy / "Plugins" / "amd64-unicode" / name for name in ("System.dll", "nsDialogs.dll"))
    return {"NSISDIR": str(copy)}


def build() -> list[Path]:
    install_debian_packages(["nsis"])
    folder, python = stage("windows"), windows_python()
    with virtual_screen(), fresh_wine() as wine:
        builder = Wine(wine.prefix, search_path=(python, python / "Library" / "bin"))
        frozen = freeze(folder, python / "python.exe", builder.run, windows_path)
        # Names ignore case, so only the ending can tell the command from the window. Shells try .com first.
        command = (frozen / "command.exe").rename(frozen / "likeline.com")
        sign(frozen.rglob("*"))
        smoke_test(command, folder / "smoke", wine.run, windows_path)
    say("Packing the Windows installer")
    names = {name: getattr(product, name) for name in ("VERSION", "COPYRIGHT", "AUTHORS", "RUNTIME_FOLDER")}
    names |= {"INSTALLER": INSTALLER, "FROZEN": frozen, "KILOBYTES": kilobytes(frozen)}
    names |= {"ICON": folder / "icons" / "likeline.ico", "BANNER": folder / "icons" / "banner.bmp"}
    names |= {"SIGN": shlex.join([sys.executable, str(PACKAGING / "signing.py")])}
    definitions = [f"-D{name}={value}" for name, value in names.items()]
    script = PACKAGING / "templates" / "installer.nsi"
    output("makensis", "-WX", *definitions, script, variables=_signed_nsis(folder / "nsis"))
    say("Packing the portable zip")
    shutil.make_archive(str(PORTABLE.with_suffix("")), "zip", frozen.parent, frozen.name)
    return [INSTALLER, PORTABLE]
