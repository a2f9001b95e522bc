"""Puts a script together, in either language."""

import re
import textwrap
from collections.abc import Iterable

from likeline.reports.scripts import snippets
from likeline.reports.scripts.snippets import Code
from likeline.stats.expression.printer import Language
from likeline.text.escaping import comment

_WIDTH = 100


class Writer:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.python = language == "python"
        self.lines: list[str] = []

    def code(self, code: Code, **values: object) -> str:
        """In one pass, so that nothing in a value is taken for a blank to fill."""
        return re.sub(r"§(\w+)", lambda blank: str(values[blank[1]]), code.python if self.python else code.r)

    def add(self, code: Code, **values: object) -> None:
        self.lines.append(self.code(code, **values))

    def assign(self, name: str, value: object) -> None:
        self.lines.append(f"{name} {'=' if self.python else '<-'} {value}")

    def remark(self, text: str) -> None:
        self.lines.append(comment(text))

    def paragraph(self) -> None:
        self.lines.append("")

    def power(self, base: str, exponent: int) -> str:
        return base if exponent == 1 else f"{base}{'**' if self.python else '^'}{exponent}"

    def item(self, vector: str, index: int) -> str:
        return f"{vector}[{index + (not self.python)}]"

    def vector(self, values: Iterable[float]) -> str:
        text = ", ".join(repr(float(value)) for value in values)
        if not text and not self.python:
            return "numeric()"
        if len(text) > _WIDTH - 20:
            lines = textwrap.wrap(text, _WIDTH - 4, break_on_hyphens=False)
            text = "".join(f"\n    {line}" for line in lines) + "\n"
        return self.code(snippets.VECTOR, values=text)
