"""A formula's tree as plain text, LaTeX, Python or R."""

import keyword
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from likeline.stats.expression.tokens import PARAMETER
from likeline.stats.expression.tree import GREEK, PI, Node
from likeline.text.escaping import latex_text

Language = Literal["python", "r"]

# Precedence levels, loosest first.
_SUM, _SIGNED, _PRODUCT, _POWER, _ATOM = range(5)
_Piece = tuple[str, int]

_SPELT = str.maketrans({letter: name for name, letter in GREEK.items()})
_RESERVED = {
    "python": {*keyword.kwlist, "np", "scipy"},
    "r": {"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "pi"}
    | {
        "TRUE",
        "FALSE",
        "NULL",
        "Inf",
        "NaN",
        "NA",
        "NA_integer_",
        "NA_real_",
        "NA_character_",
        "NA_complex_",
    },
}
_ARC = {"asin": "arcsin", "acos": "arccos", "atan": "arctan"}


@dataclass(frozen=True)
class _Notation:
    call: Callable[[str, str], str]
    numeral: Callable[[str], str] = str
    pi: str = "pi"
    minus: str = "-"
    times: str = "*"
    raised: str = "{}^{}"
    bracket: str = "({})"
    stacked: bool = False  # fractions and exponents need no brackets


def _python_call(name: str, argument: str) -> str:
    special = {
        "erf": "scipy.special.erf({})",
        "step": "np.heaviside({}, 1)",
        "min": "np.minimum({})",
        "max": "np.maximum({})",
    }
    return special.get(name, f"np.{_ARC.get(name, name)}({{}})").format(argument)


def _r_call(name: str, argument: str) -> str:
    special = {
        "erf": "(2*pnorm(sqrt(2)*({})) - 1)",
        "step": "as.numeric({} >= 0)",
        "min": "pmin({})",
        "max": "pmax({})",
    }
    return special.get(name, f"{name}({{}})").format(argument)


def _latex_call(name: str, argument: str) -> str:
    if name == "sqrt":
        return rf"\sqrt{{{argument}}}"
    if name == "abs":
        return rf"\left|{argument}\right|"
    special = {"log": r"\ln", "log10": r"\log_{10}", "log2": r"\log_{2}"}
    special |= {word: rf"\mathrm{{{word}}}" for word in ("erf", "step", "min", "max")}
    return special.get(name, "\\" + _ARC.get(name, name)) + rf"\left({argument}\right)"


def _latex_numeral(text: str) -> str:
    digits, _, exponent = text.partition("e")
    return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits


_TEXT = _Notation(lambda name, argument: f"{'ln' if name == 'log' else name}({argument})", str, "π", "−", "·")
_LATEX = _Notation(_latex_call, _latex_numeral, r"\pi", "-", r"\,", "{}^{{{}}}", r"\left({}\right)", True)
_SOURCE = {"python": _Notation(_python_call, pi="np.pi", raised="{}**{}"), "r": _Notation(_r_call)}


class _Printer:
    def __init__(self, dialect: _Notation, leaves: Mapping[str, str]) -> None:
        self._dialect = dialect
        self._leaves = leaves

    def _within(self, piece: _Piece, level: int) -> str:
        return piece[0] if piece[1] >= level else self._dialect.bracket.format(piece[0])

    def _negated(self, piece: _Piece) -> _Piece:
        if piece[1] == _SIGNED:
            return piece[0][1:], _PRODUCT
        return self._dialect.minus + self._within(piece, _PRODUCT), _SIGNED

    def _leaf(self, text: str) -> _Piece:
        if text.startswith(("-", "−")):
            return self._negated(self._leaf(text[1:]))
        outside = re.sub(r"^\([^()]*\)", "", text)  # an estimate with its error brings its own brackets
        if re.search(r" [-+−±] |\\pm", outside):
            return text, _SUM
        return text, _PRODUCT if re.search(r"[×·/^²]|\\times|\\cdot", outside) else _ATOM

    def piece(self, node: Node) -> _Piece:
        """Return the node's text and its precedence."""
        dialect = self._dialect
        if node.op == "number":
            return (dialect.pi, _ATOM) if node == PI else self._leaf(dialect.numeral(node.name))
        if not node.args:
            return self._leaf(self._leaves[node.name])
        left, *rest = map(self.piece, node.args)
        if node.op == "neg":
            return self._negated(left)
        if node.op.isalnum():
            return dialect.call(node.op, ", ".join(text for text, _ in (left, *rest))), _ATOM
        right = rest[0]
        if node.op == "^":
            exponent = right[0] if dialect.stacked else self._within(right, _ATOM)
            return dialect.raised.format(self._within(left, _ATOM), exponent), _POWER
        if node.op in "*/":
            return self._product(node.op, left, right)
        adds = node.op == "+"
        if right[1] == _SIGNED:
            adds, right = not adds, self._negated(right)
        return f"{left[0]} {'+' if adds else dialect.minus} {self._within(right, _PRODUCT)}", _SUM

    def _product(self, op: str, left: _Piece, right: _Piece) -> _Piece:
        if left[1] == _SIGNED:
            return self._negated(self._product(op, self._negated(left), right))
        if op == "/" and self._dialect.stacked:
            return rf"\frac{{{left[0]}}}{{{right[0]}}}", _PRODUCT
        after = self._within(right, _POWER if op == "/" else _PRODUCT)
        sign = "/" if op == "/" else self._dialect.times
        if self._dialect.stacked and re.match(r"[0-9.]|\\frac", after):
            sign = r" \cdot "
        return self._within(left, _PRODUCT) + sign + after, _PRODUCT


def as_text(tree: Node, leaves: Mapping[str, str]) -> str:
    """Return the tree as plain text. `leaves` gives the text of each parameter and predictor."""
    return _Printer(_TEXT, leaves).piece(tree)[0]


def as_latex(tree: Node, leaves: Mapping[str, str]) -> str:
    """Return the tree as LaTeX. `leaves` gives the LaTeX of each parameter and predictor."""
    return _Printer(_LATEX, leaves).piece(tree)[0]


def as_source(tree: Node, leaves: Mapping[str, str], language: Language) -> str:
    """Return the tree as an expression in Python, which needs `np` and `scipy`, or in R."""
    return _Printer(_SOURCE[language], leaves).piece(tree)[0]


def symbol(name: str) -> str:
    """Return a name in LaTeX: `tau`, `b1` and `v_max` become τ, b₁ and v with the subscript max."""
    if not PARAMETER.fullmatch(name):
        return latex_text(name)

    def word(text: str) -> str:
        if text.translate(_SPELT) in GREEK:
            return "\\" + text.translate(_SPELT)
        return text if len(text) == 1 or text.isdigit() else rf"\mathrm{{{text}}}"

    head, *tail = re.findall(r"[0-9]+|[^0-9_]+", name)
    return word(head) + (f"_{{{','.join(map(word, tail))}}}" if tail else "")


def source_names(names: Sequence[str], language: Language) -> tuple[str, ...]:
    """Return distinct ASCII identifiers: Greek is spelt out, and a reserved word gains an underscore."""
    chosen: list[str] = []
    for name in names:
        safe = re.sub(r"[^A-Za-z0-9_]+", "_", name.translate(_SPELT))
        safe = safe if safe[:1].isalpha() else f"v{safe}"
        while safe in _RESERVED[language] or safe in chosen or (safe != name and safe in names):
            safe += "_"
        chosen.append(safe)
    return tuple(chosen)
