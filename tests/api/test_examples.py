"""The Python examples of the README and the manual run, and print what their comments say."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_print_what_they_say(page, tmp_path, monkeypatch, capsys):
    source = "\n".join(
        re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    )
    monkeypatch.chdir(tmp_path)
    exec(source, {})
    promised = re.findall(r"^print\(.*\)  # (.*)$", source, re.MULTILINE)
    assert promised and capsys.readouterr().out.splitlines() == promised
    assert {path.name for path in tmp_path.iterdir()} == set(re.findall(r'\.save\w*\("(.*)"\)', source))
