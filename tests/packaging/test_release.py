import hashlib
import os
import struct
import subprocess
import sys

import publish
import pytest
import signing
from dev import ROOT
from product import VERSION


def program(path, signed=False, kind=0x20B):
    """Write the headers of a PE file, as Microsoft's specification lays them out."""
    head = bytearray(512)
    head[:2], head[0x3C], head[0x80:0x84] = b"MZ", 0x80, b"PE\0\0"
    struct.pack_into("<H", head, 0x98, kind)
    struct.pack_into("<II", head, 0x98 + {0x10B: 128, 0x20B: 144}[kind], 512 * signed, 8 * signed)
    path.write_bytes(head)
    return path


def test_every_unsigned_library_is_signed_whatever_its_name(tmp_path, monkeypatch):
    unsigned = [program(tmp_path / "a.pyd"), program(tmp_path / "b.com", kind=0x10B)]
    program(tmp_path / "by its makers.dll", signed=True)
    (tmp_path / "notes.txt").write_text("MZ, but not a program")
    given = []

    def signer(_, *paths, seconds):
        given.extend(program(path, signed=True) for path in paths)

    monkeypatch.setenv("WINDOWS_SIGNER", "sign")
    monkeypatch.setattr(signing, "output", signer)
    signing.sign(sorted(tmp_path.iterdir()))
    assert given == unsigned


def test_a_signer_that_signs_nothing_fails_the_build(tmp_path, monkeypatch):
    monkeypatch.setenv("WINDOWS_SIGNER", "sign")
    monkeypatch.setattr(signing, "output", lambda *_, seconds: "")
    with pytest.raises(SystemExit, match=r"unsigned: a\.pyd"):
        signing.sign([program(tmp_path / "a.pyd")])


@pytest.fixture
def release(monkeypatch):
    """Stand in for GitHub, and return the names of the release's files."""
    names = set()

    def gh(*command):
        assert ("create" in command) == (not names)
        names.update(part.name for part in command if not isinstance(part, str))

    monkeypatch.setattr(publish, "output", gh)
    monkeypatch.setattr(subprocess, "run", lambda view, **_: subprocess.CompletedProcess(view, not names))
    return names


def built(path):
    path.write_bytes(path.name.encode())
    line = f"{hashlib.sha256(path.name.encode()).hexdigest()}  {path.name}\n"
    path.with_name(f"{path.name}.sha256").write_text(line)
    return line


def test_one_system_is_published_alone_and_another_can_follow(tmp_path, release):
    linux = built(tmp_path / "likeline.deb")
    publish.publish(f"v{VERSION}", tmp_path)
    assert release == {"likeline.deb", "SHA256SUMS"}
    mac = built(tmp_path / "likeline.dmg")
    publish.publish(f"v{VERSION}", tmp_path)
    assert "likeline.dmg" in release and (tmp_path / "SHA256SUMS").read_text() == linux + mac


def test_nothing_is_published_that_is_missing_damaged_or_of_another_version(tmp_path, release):
    with pytest.raises(SystemExit, match="no system"):
        publish.publish(f"v{VERSION}", tmp_path)
    built(tmp_path / "likeline.deb")
    with pytest.raises(SystemExit, match="the tag is v0"):
        publish.publish("v0", tmp_path)
    (tmp_path / "likeline.deb").write_bytes(b"cut short")
    with pytest.raises(SystemExit, match="checksum"):
        publish.publish(f"v{VERSION}", tmp_path)
    assert not release


def test_a_skip_can_be_made_a_failure(tmp_path):
    (tmp_path / "test_module.py").write_text("import pytest\npytest.importorskip('absent')")
    (tmp_path / "test_one.py").write_text("import pytest\n@pytest.mark.skip\ndef test(): ...")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "tests.conftest",
        "--continue-on-collection-errors",
        "-q",
    ]
    variables = os.environ | {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run([*command, "--fail-on-skip"], cwd=tmp_path, env=variables, capture_output=True)
    assert done.returncode == 1 and b"2 errors" in done.stdout
