"""Sign Windows programs and libraries, through the program that WINDOWS_SIGNER names.

A certificate's key lives on a token or with a signing service, each with a tool of its own, so the signer is
any program that signs in place the files that it is given.
"""

import os
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

from toolbox import output, require

_PE32_PLUS = 0x20B
_CERTIFICATE_TABLE = 4  # its place among a PE file's data directories


def signer() -> str | None:
    return os.environ.get("WINDOWS_SIGNER") or None


def lacks_signature(path: Path) -> bool:
    """Return whether this is a Windows program or library (a PE file) with no Authenticode signature."""
    with path.open("rb") as file:
        head = file.read(4096)
    start = int.from_bytes(head[0x3C:0x40], "little")
    if head[:2] != b"MZ" or head[start : start + 4] != b"PE\0\0":
        return False
    optional_header = start + 24
    (kind,) = struct.unpack_from("<H", head, optional_header)
    directories = optional_header + (112 if kind == _PE32_PLUS else 96)
    _, size = struct.unpack_from("<II", head, directories + 8 * _CERTIFICATE_TABLE)
    return not size


def sign(paths: Iterable[Path]) -> None:
    """Sign each program and library that its makers have not signed. With no signer, do nothing."""
    if (program := signer()) and (
        unsigned := [one for one in paths if one.is_file() and lacks_signature(one)]
    ):
        output(program, *unsigned, seconds=3600)
        left = [path.name for path in unsigned if lacks_signature(path)]
        require(not left, f"the signer left these unsigned: {', '.join(left)}")


if __name__ == "__main__":  # makensis runs this on the uninstaller and the installer
    sign(map(Path, sys.argv[1:]))
