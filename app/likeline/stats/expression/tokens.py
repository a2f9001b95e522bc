"""The lexer of the formula language, and the rule for which names are products."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from likeline.stats.expression.tree import GREEK

# One character for one, so that positions still point into what was typed.
LOOKALIKES = str.maketrans("−–×·⋅÷µϕ[]", "--***/μφ()")

_LETTER = "A-Za-z" + "".join(GREEK.values())
_COEFFICIENT = rf"[{_LETTER}](?:_?[0-9]+)?"
PARAMETER = re.compile(rf"[{_LETTER}][{_LETTER}0-9_]*")
PREDICTOR = re.compile(r"x([1-9][0-9]?)?")
# bx, b1x, pix and ax2, but not Vmax, xc, k_x or kx0.
_TIMES_X = re.compile(rf"(pi|{_COEFFICIENT})({PREDICTOR.pattern})")
# The Ae, xe or axe of Ae^(-kx).
TIMES_E = re.compile(rf"(?=..)((?!x){_COEFFICIENT})?(x)?e")
_WORD = r"(?![²³π])[^\W\d_](?:(?![²³])\w)*"


def _token_pattern(name: str) -> re.Pattern[str]:
    return re.compile(
        r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<braced>\{[^{}]*\})"
        rf"|(?P<name>{name}|[π√])|(?P<sign>\*\*|[-+*/^()²³])|(?P<stray>\S)"
    )


_FORMULA_TOKEN, _EXPRESSION_TOKEN = _token_pattern(PARAMETER.pattern), _token_pattern(_WORD)


class Token(NamedTuple):
    kind: str  # number, name, braced, sign, stray or end
    text: str
    position: int

    @property
    def end(self) -> int:
        return self.position + len(self.text)


def _scan(pattern: re.Pattern[str], text: str, start: int) -> Iterator[Token]:
    for match in pattern.finditer(text.translate(LOOKALIKES), start):
        kind = match.lastgroup or ""
        yield Token(kind, text[match.start() : match.end()] if kind == "braced" else match[0], match.start())
    yield Token("end", "", len(text))


def expression_tokens(text: str, start: int = 0) -> list[Token]:
    """Return the tokens from `start` on, closed by an end token. A name may be a word in any script."""
    return list(_scan(_EXPRESSION_TOKEN, text, start))


def formula_tokens(text: str, start: int = 0) -> list[Token]:
    """Return the tokens from `start` on, closed by an end token, with `bx` split into `b` and `x`."""
    tokens: list[Token] = []
    for token in _scan(_FORMULA_TOKEN, text, start):
        if token.kind == "name" and (product := _TIMES_X.fullmatch(token.text)):
            tokens += [Token("name", product[part], token.position + product.start(part)) for part in (1, 2)]
        else:
            tokens.append(token)
    return tokens


def right_side_start(text: str) -> int:
    """Return the position after the first `=` outside braces, or 0 where there is none."""
    return next((token.end for token in expression_tokens(text) if token.text == "="), 0)


def brace_products(text: str) -> str:
    """Return the formula with braces round each name that would be read as a product: `kx` → `{kx}`."""
    tokens = list(_scan(_FORMULA_TOKEN, text, right_side_start(text)))
    for index in reversed(range(len(tokens) - 1)):
        token = tokens[index]
        raised = tokens[index + 1].text in ("^", "**")
        if _TIMES_X.fullmatch(token.text) or (raised and TIMES_E.fullmatch(token.text)):
            is_exponent = index and tokens[index - 1].text in ("^", "**")
            name = f"({{{token.text}}})" if is_exponent else f"{{{token.text}}}"
            text = text[: token.position] + name + text[token.end :]
    return text
