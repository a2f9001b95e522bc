"""The Windows downloads, built on Linux under Wine: a per-user installer and a portable zip."""

import os
import shutil
from pathlib import Path

import product
from dev import install_debian_packages
from freeze import freeze, smoke_test, stage
from product import VERSION
from screen import virtual_screen
from toolbox import DIST, PACKAGING, kilobytes, output, say
from wine import Wine, fresh_wine, windows_path, windows_python

INSTALLER = DIST / f"Likeline-{VERSION}-windows-setup.exe"
PORTABLE = DIST / f"Likeline-{VERSION}-windows-portable.zip"


def _sign(program: Path) -> None:
    """Only if there is a certificate: the environment names a PKCS #12 file, and a file with its password."""
    if not (certificate := os.environ.get("WINDOWS_CERTIFICATE")):
        return
    install_debian_packages(["osslsigncode"])
    signed = program.with_name("signed")
    key = ("-pkcs12", certificate, "-readpass", os.environ["WINDOWS_PASSWORD_FILE"])
    stamp = ("-ts", server) if (server := os.environ.get("WINDOWS_TIMESTAMP_URL")) else ()
    output(
        "osslsigncode", "sign", *key, *stamp, "-h", "sha256", "-n", "Likeline", "-in", program, "-out", signed
    )
    signed.replace(program)


def build() -> list[Path]:
    install_debian_packages(["nsis"])
    folder, python = stage("windows"), windows_python()
    with virtual_screen(), fresh_wine() as wine:
        builder = Wine(wine.prefix, search_path=(python, python / "Library" / "bin"))
        frozen = freeze(folder, python / "python.exe", builder.run, windows_path)
        # Names ignore case, so only the ending can tell the command from the window. Shells try .com first.
        command = (frozen / "command.exe").rename(frozen / "likeline.com")
        for program in (command, frozen / "Likeline.exe"):
            _sign(program)
        smoke_test(command, folder / "smoke", wine.run, windows_path)
    say("Packing the Windows installer")
    names = {name: getattr(product, name) for name in ("VERSION", "COPYRIGHT", "AUTHORS", "RUNTIME_FOLDER")}
    names |= {"INSTALLER": INSTALLER, "FROZEN": frozen, "KILOBYTES": kilobytes(frozen)}
    names |= {"ICON": folder / "icons" / "likeline.ico", "BANNER": folder / "icons" / "banner.bmp"}
    definitions = [f"-D{name}={value}" for name, value in names.items()]
    output("makensis", "-WX", *definitions, PACKAGING / "templates" / "installer.nsi")
    _sign(INSTALLER)
    say("Packing the portable zip")
    shutil.make_archive(str(PORTABLE.with_suffix("")), "zip", frozen.parent, frozen.name)
    return [INSTALLER, PORTABLE]
