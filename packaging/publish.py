"""Publish a folder of downloads as a GitHub release, with their checksums. It needs GitHub's `gh`.

python packaging/publish.py TAG FOLDER    run it again to add a system whose build failed the first time
"""

import hashlib
import subprocess
import sys
from pathlib import Path

from product import VERSION
from toolbox import output, require


def publish(tag: str, folder: Path) -> None:
    require(tag == f"v{VERSION}", f"the tag is {tag}, but the version that was built is {VERSION}.")
    checksums = sorted(folder.glob("*.sha256"))
    require(checksums, "no system's downloads passed their tests.")
    downloads = [checksum.with_suffix("") for checksum in checksums]
    lines = [checksum.read_text(encoding="utf-8") for checksum in checksums]
    for download, line in zip(downloads, lines, strict=True):
        intact = line.split()[0] == hashlib.sha256(download.read_bytes()).hexdigest()
        require(intact, f"{download.name} does not match its checksum.")
    (listing := folder / "SHA256SUMS").write_text("".join(lines), encoding="utf-8")
    if subprocess.run(["gh", "release", "view", tag], capture_output=True).returncode:
        output("gh", "release", "create", tag, "--verify-tag", "--generate-notes", *downloads, listing)
    else:
        output("gh", "release", "upload", tag, "--clobber", *downloads, listing)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    publish(sys.argv[1], Path(sys.argv[2]).resolve())
