"""Calculator text to a tree. Nothing typed is ever run as code."""

import math
import re
from difflib import get_close_matches
from typing import NamedTuple, NoReturn

from likeline.stats.base.failure import SpecError
from likeline.stats.expression.tree import FUNCTIONS, GREEK, PI, Node, number, parameter

MAX_LENGTH = 500
MAX_NESTING = 20
MAX_OPERATIONS = 120
MAX_PARAMETERS = 20

# One character for one, so that positions still point into what was typed.
_LOOKALIKES = str.maketrans("−–×·⋅÷µϕ[]", "--***/μφ()")
_ALIASES = {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "√": "sqrt"}
_SUPERSCRIPTS = {"²": 2, "³": 3}
_LETTER = "A-Za-z" + "".join(GREEK.values())
_TOKEN = re.compile(
    rf"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|(?P<name>[{_LETTER}][{_LETTER}0-9_]*|[π√])|(?P<sign>\*\*|[-+*/^()²³])|(?P<stray>\S)"
)
_LEFT_SIDE = re.compile(r"\s*(?:y|[fy]\s*\(\s*x\s*\))\s*=")
_VARIABLE = re.compile(r"x([1-9][0-9]?)?")


class _Token(NamedTuple):
    kind: str
    text: str
    position: int


def _refuse(problem: str, position: int) -> NoReturn:
    raise SpecError(f"The formula {problem}", position)


def parse(text: str) -> Node:
    """The tree of a formula that has at least one variable and one parameter."""
    if len(text) > MAX_LENGTH:
        _refuse(f"is longer than {MAX_LENGTH} characters.", MAX_LENGTH)
    return _FormulaParser(text.translate(_LOOKALIKES)).formula()


class _FormulaParser:
    def __init__(self, text: str) -> None:
        left_side = _LEFT_SIDE.match(text)
        found = _TOKEN.finditer(text, left_side.end() if left_side else 0)
        self._tokens = [_Token(match.lastgroup or "", match.group(), match.start()) for match in found]
        self._tokens.append(_Token("end", "", len(text)))
        self._at = 0
        self._nesting = 0
        self._operations = 0
        self._parameters: dict[str, int] = {}
        self._variables: dict[str, int] = {}

    @property
    def _next(self) -> _Token:
        return self._tokens[self._at]

    def _take(self, *texts: str) -> str:
        text = self._next.text
        if text not in texts:
            return ""
        self._at += 1
        return text

    def _apply(self, op: str, *args: Node) -> Node:
        self._operations += 1
        if self._operations > MAX_OPERATIONS:
            _refuse(f"has more than {MAX_OPERATIONS} operations.", self._tokens[self._at - 1].position)
        return Node(op, args)

    def formula(self) -> Node:
        start = self._next.position
        if self._next.kind == "end":
            _refuse("is empty. Type one such as a*exp(-x/tau) + c.", start)
        tree = self._sum()
        if self._next.kind != "end":
            self._unexpected()
        if not self._variables:
            self._lacks_x(tree, start)
        if not self._parameters:
            _refuse("has no parameter to fit. Name one, such as a in a*x.", start)
        if "x" in self._variables and len(self._variables) > 1:
            name, position = next(item for item in self._variables.items() if item[0] != "x")
            _refuse(
                f"mixes x with {name}. Use x for one predictor, or x1, x2, … for several; "
                f"a parameter could be called x_{name[1:]}.",
                position,
            )
        return tree

    def _lacks_x(self, tree: Node, start: int) -> NoReturn:
        for name, position in self._parameters.items():
            if len(name) == 2 and name.endswith("x"):
                _refuse(f"has no x: “{name}” is read as one name. Write {name[0]}*x to multiply.", position)
        if tree.op == "parameter":
            raise SpecError(f"“{tree.name}” is neither the name of a curve nor a formula in x.", start)
        _refuse("has no x. Write the predictor as x, whatever its column is called.", start)

    def _unexpected(self) -> NoReturn:
        kind, text, position = self._next
        if kind == "end":
            _refuse("ends too soon: a number, a name or a bracket should follow.", position)
        if text == ",":
            _refuse("cannot contain a comma. Write decimals with a point, as in 0.5.", position)
        if kind == "stray":
            shown = f"“{text}”" if text.isprintable() else f"the character U+{ord(text):04X}"
            _refuse(f"cannot contain {shown}.", position)
        if text == ")" and not self._nesting:
            _refuse("closes a bracket that was never opened.", position)
        if kind == "sign" and text != "(":
            _refuse(f"needs a number, a name or a bracket before “{text}”.", position)
        before = self._tokens[self._at - 1].text
        _refuse(f"needs a sign between “{before}” and “{text}”. Write {before}*{text} to multiply.", position)

    def _sum(self) -> Node:
        tree = self._product()
        while op := self._take("+", "-"):
            tree = self._apply(op, tree, self._product())
        return tree

    def _product(self) -> Node:
        tree = self._signed()
        while op := self._take("*", "/"):
            tree = self._apply(op, tree, self._signed())
        return tree

    def _signed(self) -> Node:
        negative = False
        while sign := self._take("+", "-"):
            negative ^= sign == "-"
        tree = self._power()
        return self._apply("neg", tree) if negative else tree

    def _power(self) -> Node:
        # A lone e stays a parameter, as in d*x + e.
        if self._next.text == "e" and self._tokens[self._at + 1].text in ("^", "**"):
            self._at += 2
            return self._apply("exp", self._exponent())
        base = self._atom()
        if raised := self._take(*_SUPERSCRIPTS):
            return self._apply("^", base, number(_SUPERSCRIPTS[raised]))
        return self._apply("^", base, self._exponent()) if self._take("^", "**") else base

    def _deeper(self) -> None:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            _refuse(f"is nested more than {MAX_NESTING} deep.", self._tokens[self._at - 1].position)

    def _exponent(self) -> Node:
        self._deeper()
        tree = self._signed()
        self._nesting -= 1
        return tree

    def _bracket(self) -> Node:
        opened = self._next.position
        self._at += 1
        self._deeper()
        tree = self._sum()
        if self._next.kind == "end":
            _refuse("opens a bracket that is never closed.", opened)
        if not self._take(")"):
            self._unexpected()
        self._nesting -= 1
        return tree

    def _atom(self) -> Node:
        kind, text, position = self._next
        if text == "(":
            return self._bracket()
        if kind not in ("number", "name"):
            self._unexpected()
        self._at += 1
        if kind == "name":
            return self._named(text, position)
        if math.isinf(float(text)):
            _refuse(f"has a number that is too large: {text}.", position)
        return number(float(text))

    def _named(self, name: str, position: int) -> Node:
        function = _ALIASES.get(name, name)
        if function in FUNCTIONS:
            if self._next.text != "(":
                _refuse(f"needs brackets after {name}, as in {name}(x).", self._next.position)
            return self._apply(function, self._bracket())
        if name in ("pi", "π"):
            return PI
        if variable := _VARIABLE.fullmatch(name):
            self._variables.setdefault(name, position)
            return Node("x", name=name, value=int(variable[1] or 1) - 1)
        if self._next.text == "(" and len(name) > 1:
            close = get_close_matches(name.lower(), [*FUNCTIONS, *_ALIASES], 1)
            advice = f"Did you mean {close[0]}?" if close else f"Write {name}*( to multiply."
            _refuse(f"has an unknown function, “{name}”. {advice}", position)
        if name == "y":
            _refuse("cannot use y: it gives y from x.", position)
        self._parameters.setdefault(name, position)
        if len(self._parameters) > MAX_PARAMETERS:
            _refuse(f"has more than {MAX_PARAMETERS} parameters.", position)
        return parameter(name)
