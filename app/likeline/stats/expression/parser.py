"""A recursive-descent parser for arithmetic over names. Nothing typed is ever run as code."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple, NoReturn

from likeline.stats.base.failure import SpecError
from likeline.stats.expression.tokens import LOOKALIKES, PREDICTOR, Token, expression_tokens
from likeline.stats.expression.tree import FUNCTIONS, PI, SHORTHANDS, Node, number, parameter
from likeline.text.words import listed, plural

MAX_LENGTH = 500
MAX_NESTING = 20
MAX_OPERATIONS = 120

_ALIASES = {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "√": "sqrt"}
_KNOWN_FUNCTIONS = sorted([*FUNCTIONS, *SHORTHANDS, "ln", "min", "max"])
# Without a bracket after them these are ordinary names, as in min + (max - min)*x.
_ALSO_NAMES = {"min", "max", "step", *SHORTHANDS}
_ARITY = {"min": 2, "max": 2} | {name: shorthand.arity for name, shorthand in SHORTHANDS.items()}
_USAGE = {"min": "a, b", "max": "a, b", "gauss": "x, centre, width", "lorentz": "x, centre, width"}
_SUPERSCRIPTS = {"²": 2, "³": 3}
_RAISED = ("^", "**")


class Call(NamedTuple):
    """A call of a one-argument function. `start` and `end` delimit the argument in the text."""

    function: str
    argument: Node
    start: int
    end: int


def refuse(problem: str, position: int) -> NoReturn:
    """Raise a SpecError that begins "The formula" and points at `position`."""
    raise SpecError(f"The formula {problem}", position)


def check_length(text: str) -> None:
    """Raise SpecError if the text is too long to be parsed."""
    if len(text) > MAX_LENGTH:
        refuse(f"is longer than {MAX_LENGTH} characters.", MAX_LENGTH)


class Parser(ABC):
    """The grammar. A subclass says what a name stands for."""

    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.calls: list[Call] = []
        self._text = text
        self._tokens = tokens
        self._at = 0
        self._nesting = 0
        self._operations = 0

    @abstractmethod
    def _leaf(self, name: str, token: Token) -> Node:
        """Return the node for a name that is not a function."""

    def _is_declared(self, name: str) -> bool:
        """Return whether the name was given in advance, and so hides a constant or function."""
        return False

    def tree(self) -> Node:
        """Return the tree of all the tokens. Raises SpecError, with the position of the mistake."""
        tree = self._sum()
        if self._next.kind != "end":
            self._unexpected()
        return tree

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    @property
    def _previous(self) -> Token:
        return self._tokens[self._at - 1]

    def _take(self, *texts: str) -> str:
        text = self._next.text
        if text not in texts:
            return ""
        self._at += 1
        return text

    def _apply(self, op: str, *args: Node) -> Node:
        self._operations += 1
        if self._operations > MAX_OPERATIONS:
            refuse(f"has more than {MAX_OPERATIONS} operations.", self._previous.position)
        return SHORTHANDS[op].expand(*args) if op in SHORTHANDS else Node(op, args)

    def _unexpected(self) -> NoReturn:
        kind, text, position = self._next
        if kind == "end":
            refuse("ends too soon: a number, a name or a bracket should follow.", position)
        if text == ",":
            refuse("cannot contain a comma here. Write decimals with a point, as in 0.5.", position)
        if text in ("{", "}"):
            refuse("has a brace without its partner. Braces enclose one name, as in {kx}.", position)
        if kind == "stray":
            shown = f"“{text}”" if text.isprintable() else f"the character U+{ord(text):04X}"
            refuse(f"cannot contain {shown}.", position)
        if text == ")" and not self._nesting:
            refuse("closes a bracket that was never opened.", position)
        if kind == "sign" and text != "(":
            refuse(f"needs a number, a name or a bracket before “{text}”.", position)
        before = self._previous.text
        refuse(f"needs a sign between “{before}” and “{text}”. Write {before}*{text} to multiply.", position)

    def _sum(self) -> Node:
        tree = self._product()
        while op := self._take("+", "-"):
            tree = self._apply(op, tree, self._product())
        return tree

    def _product(self) -> Node:
        tree = self._signed()
        while op := self._take("*", "/") or ("*" if self._multiplies() else ""):
            start = self._next.position
            tree = self._apply(op, tree, self._signed())
            if op == "/" and self._multiplies():
                self._ambiguous("/", start)
        return tree

    def _multiplies(self) -> bool:
        """Return whether the next token is a factor written with no sign, as in 2x, m x or (x-a)(x-b)."""
        before, after = self._previous, self._next
        if after.kind == "name" and PREDICTOR.fullmatch(after.text):
            return True
        # A space does not multiply otherwise, so that the x of "2 x a" is never taken for a factor.
        if before.end != after.position or not (after.kind in ("name", "braced") or after.text == "("):
            return False
        if before.kind == "number":  # 2e-x is a mistyped number
            return after.text not in ("e", "E") or self._tokens[self._at + 1].text in _RAISED
        return before.text in (")", "π", "pi", *_SUPERSCRIPTS) or bool(PREDICTOR.fullmatch(before.text))

    def _ambiguous(self, op: str, start: int) -> NoReturn:
        """Refuse a/2x and a^2x, which calculators and textbooks read in different ways."""
        before, middle = self._previous, self._next.position
        self._power()
        first, second = self._text[start:middle].strip(), self._text[middle : self._previous.end]
        whole = self._text[start : self._previous.end]
        one_name = before.kind == "name" and whole.isidentifier()
        refuse(
            f"can be read in two ways at “{op}{whole}”. Write {op}({first}*{second}) or {op}{first}*{second}"
            + (f", or {op}{{{whole}}} for one name." if one_name else "."),
            middle,
        )

    def _negative(self) -> bool:
        negative = False
        while sign := self._take("+", "-"):
            negative ^= sign == "-"
        return negative

    def _signed(self) -> Node:
        negative = self._negative()
        tree = self._power()
        return self._apply("neg", tree) if negative else tree

    def _power(self) -> Node:
        # A lone e is an ordinary name, as in d*x + e.
        if (
            self._next.text == "e"
            and self._tokens[self._at + 1].text in _RAISED
            and not self._is_declared("e")
        ):
            self._at += 2
            return self._apply("exp", self._exponent(of_e=True))
        base = self._atom()
        if raised := self._take(*_SUPERSCRIPTS):
            return self._apply("^", base, number(_SUPERSCRIPTS[raised]))
        return self._apply("^", base, self._exponent()) if self._take(*_RAISED) else base

    def _deeper(self) -> None:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            refuse(f"is nested more than {MAX_NESTING} deep.", self._previous.position)

    def _exponent(self, of_e: bool = False) -> Node:
        """Return the exponent. That of e^-2x or b^kx takes in the x; that of e^(a)x does not."""
        self._deeper()
        start = self._next.position
        negative = self._negative()
        first = self._next
        tree = self._power()
        tree = self._apply("neg", tree) if negative else tree
        while first.text != "(" and self._multiplies():
            joined = self._next.kind == "name" and self._previous.end == self._next.position
            if not (joined and self._previous.kind != "sign" and (of_e or first.kind == "name")):
                self._ambiguous("^", start)
            tree = self._apply("*", tree, self._power())
        self._nesting -= 1
        return tree

    def _bracketed(self, commas: bool = False) -> list[Node]:
        opened = self._next.position
        self._at += 1
        self._deeper()
        trees = [self._sum()]
        while commas and self._take(","):
            trees.append(self._sum())
        if self._next.kind == "end":
            refuse("opens a bracket that is never closed.", opened)
        if not self._take(")"):
            self._unexpected()
        self._nesting -= 1
        return trees

    def _atom(self) -> Node:
        kind, text, position = token = self._next
        if text == "(":
            return self._bracketed()[0]
        if kind not in ("number", "name", "braced"):
            self._unexpected()
        self._at += 1
        if kind == "braced":
            return self._leaf(text[1:-1].strip(), token)
        if kind == "name":
            return self._named(token)
        if math.isinf(float(text)):
            refuse(f"has a number that is too large: {text}.", position)
        return number(float(text))

    def _named(self, token: Token) -> Node:
        name, called = token.text, self._next.text == "("
        function = _ALIASES.get(name, name)
        if called and function in _KNOWN_FUNCTIONS:
            return self._call(function, token)
        if self._is_declared(name):
            return self._leaf(name, token)
        if function in _KNOWN_FUNCTIONS and function not in _ALSO_NAMES:
            refuse(f"needs brackets after {name}, as in {name}(x).", self._next.position)
        if name in ("pi", "π"):
            return PI
        if called and not PREDICTOR.fullmatch(name):
            self._unknown_function(token)
        return self._leaf(name, token)

    def _call(self, function: str, token: Token) -> Node:
        arity, start = _ARITY.get(function, 1), self._next.end
        arguments = self._bracketed(commas=arity > 1)
        if len(arguments) != arity:
            refuse(
                f"gives {function} {plural(len(arguments), 'argument')}, but it takes {arity}: "
                f"{function}({_USAGE[function]}). Write decimals with a point.",
                token.position,
            )
        if arity == 1:
            self.calls.append(Call(function, arguments[0], start, self._previous.position))
        return self._apply(function, *arguments)

    def _has_several_arguments(self) -> bool:
        depth = 0
        for token in self._tokens[self._at :]:
            depth += (token.text == "(") - (token.text == ")")
            if not depth or (depth == 1 and token.text in (",", ";")):
                return depth == 1
        return False

    def _unknown_function(self, token: Token) -> NoReturn:
        name, several = token.text, self._has_several_arguments()
        close = get_close_matches(name.lower(), [*_KNOWN_FUNCTIONS, *_ALIASES], 1) if len(name) > 1 else []
        ending = max((known for known in _KNOWN_FUNCTIONS if name.endswith(known)), key=len, default="")
        if ending and not several and len(name) - len(ending) <= 2:
            advice = f"Write {name.removesuffix(ending)}*{ending}( to multiply. "
        elif close:
            advice = f"Did you mean {close[0]}? "
        else:
            advice = "" if several else f"Write {name}*( to multiply. "
        refuse(
            f"has an unknown function, “{name}”. {advice}The functions are {listed(_KNOWN_FUNCTIONS)}.",
            token.position,
        )


class _ExpressionParser(Parser):
    def __init__(self, text: str, start: int, names: Iterable[str], noun: str) -> None:
        super().__init__(text, expression_tokens(text, start))
        exact = {name.strip(): name for name in names}
        self._names = {typed.translate(LOOKALIKES): name for typed, name in exact.items()} | exact
        self._noun = noun

    def _is_declared(self, name: str) -> bool:
        return name in self._names

    def _leaf(self, name: str, token: Token) -> Node:
        if name in self._names:
            return parameter(self._names[name])
        if token.text == "e":
            return Node("exp", (number(1),))
        known = [*dict.fromkeys(self._names.values())]
        close = [each for each in known if each.lower() == name.lower() or each.startswith(f"{name} ")]
        if close := close or get_close_matches(name, known, 1):
            advice = f" Did you mean {quoted(close[0])}?"
        else:
            shown = [*map(quoted, known[:12]), *["more"] * (len(known) > 12)]
            advice = f" It can use {listed(shown)}." if known else ""
        refuse(f"uses “{name}”, but no {self._noun} has that name.{advice}", token.position)


def quoted(name: str) -> str:
    """Return a name as an expression must spell it: in braces, unless it is a plain word."""
    first = expression_tokens(name)[0]
    return name if (first.kind, first.text) == ("name", name) else f"{{{name}}}"


def parse_expression(text: str, names: Iterable[str], noun: str = "quantity", start: int = 0) -> Node:
    """Return the tree of `text[start:]`, an expression over `names`, each a "parameter" leaf.

    It need use none of them. Any other name raises SpecError, whose message calls the names by `noun`.
    """
    check_length(text)
    if not text[start:].strip():
        refuse("is empty.", len(text))
    return _ExpressionParser(text, start, names, noun).tree()
