"""The formula of a curve, in which x is the predictor and every other name is a parameter."""

import re
from typing import NamedTuple, NoReturn

from likeline.stats.base.failure import SpecError
from likeline.stats.expression.parser import Call, Parser, check_length, refuse
from likeline.stats.expression.tokens import (
    LOOKALIKES,
    PARAMETER,
    PREDICTOR,
    TIMES_E,
    Token,
    expression_tokens,
    formula_tokens,
    right_side_start,
)
from likeline.stats.expression.tree import Node, parameter

MAX_PARAMETERS = 20

_RESPONSE = re.compile(r"y\s*(?:[(\[][^()\[\]]*[)\]])?")  # y, y(x) or y (m)


class ParsedCurve(NamedTuple):
    tree: Node
    left_side: str  # as typed; empty where there is none
    calls: tuple[Call, ...]


def parse_curve_formula(text: str) -> ParsedCurve:
    """Parse a formula that has at least one predictor and one parameter.

    Raises SpecError, with the position of the mistake.
    """
    check_length(text)
    start = right_side_start(text)
    left_side = text[: max(start - 1, 0)].strip()
    if not _RESPONSE.fullmatch(left_side) and any(each.text == "y" for each in expression_tokens(left_side)):
        refuse(
            f"gives y itself, so it cannot start with “{left_side} =”. "
            "Solve it for y, or transform the y column and type only the right-hand side.",
            0,
        )
    parser = _CurveParser(text, start)
    return ParsedCurve(parser.tree(), left_side, tuple(parser.calls))


class _CurveParser(Parser):
    def __init__(self, text: str, start: int) -> None:
        super().__init__(text, formula_tokens(text, start))
        # Each name, and where it first appears.
        self._parameters: dict[str, int] = {}
        self._predictors: dict[str, int] = {}

    def tree(self) -> Node:
        start = self._next.position
        if self._next.kind == "end":
            refuse("is empty. Type one such as a*exp(-x/tau) + c.", start)
        tree = super().tree()
        if not self._predictors:
            self._lacks_x(tree, start)
        if not self._parameters:
            refuse("has no parameter to fit. Name one, such as a in a*x.", start)
        if "x" in self._predictors and len(self._predictors) > 1:
            self._mixes_predictors()
        return tree

    def _lacks_x(self, tree: Node, start: int) -> NoReturn:
        if tree.op == "parameter":
            raise SpecError(f"“{tree.name}” is neither the name of a curve nor a formula in x.", start)
        for name, position in self._parameters.items():
            if name.endswith("x") and not name.lower().endswith(("max", "_x")):
                refuse(f"has no x: “{name}” is read as one name. Write {name[:-1]}*x to multiply.", position)
        refuse("has no x. Write the predictor as x, whatever its column is called.", start)

    def _mixes_predictors(self) -> NoReturn:
        name, position = next(item for item in self._predictors.items() if item[0] != "x")
        before = next((each for each in self._tokens if each.kind == "name" and each.end == position), None)
        spelling = f"{{{before.text}{name}}}" if before else f"x_{name[1:]}"
        refuse(
            f"mixes x with {name}. Use x for one predictor, or x1, x2, … for several. "
            f"A power is written x^{name[1:]}, and a parameter could be called {spelling}.",
            position,
        )

    def _power(self) -> Node:
        """Read Ae^(-kx) as A·exp(−k·x). With no x in the exponent, as in Re^n, it is one name."""
        token = self._next
        product = TIMES_E.fullmatch(token.text)
        if not product or self._tokens[self._at + 1].text not in ("^", "**"):
            return super()._power()
        self._at += 2
        exponent = self._exponent(of_e=True)
        if not exponent.has_x:
            return self._apply("^", self._leaf(token.text, token), exponent)
        if self._tokens[self._tokens.index(token) - 1].text == "/":
            refuse(
                f"can be read in two ways at “/{token.text}^”. Add brackets, and a * before e.",
                token.position,
            )
        *factors, tree = *(self._leaf(name, token) for name in product.groups() if name), exponent
        tree = self._apply("exp", tree)
        for factor in reversed(factors):
            tree = self._apply("*", factor, tree)
        return tree

    def _leaf(self, name: str, token: Token) -> Node:
        name = name.translate(LOOKALIKES)
        # People who know LaTeX write e^{kx} for an exponent.
        is_exponent = self._tokens[self._at - 2].text in ("^", "**")
        if token.kind == "braced" and (is_exponent or not PARAMETER.fullmatch(name)):
            refuse(
                f"cannot use {token.text} here: braces hold one parameter's name. Group with ( and ).",
                token.position,
            )
        if predictor := PREDICTOR.fullmatch(name):
            self._predictors.setdefault(name, token.position)
            return Node("x", name=name, value=int(predictor[1] or 1) - 1)
        if name == "y":
            refuse("cannot use y: it gives y from x.", token.position)
        self._parameters.setdefault(name, token.position)
        if len(self._parameters) > MAX_PARAMETERS:
            refuse(f"has more than {MAX_PARAMETERS} parameters.", token.position)
        return parameter(name)
