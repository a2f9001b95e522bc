"""Formulas that call the predictor by its column's name, as in A*exp(-t/tau)."""

from likeline.document.document import Document
from likeline.stats.expression.tokens import PREDICTOR, expression_tokens, formula_tokens, right_side_start


def has_predictor(text: str) -> bool:
    """Return whether a formula mentions x, or one of x1, x2, …"""
    tokens = formula_tokens(text, right_side_start(text))
    return any(PREDICTOR.fullmatch(token.text.strip("{}")) for token in tokens)


def in_terms_of_x(text: str, document: Document) -> str:
    """Return the formula with x in place of the x column's name, with or without its unit.

    In a formula that has an x, every other name is a parameter. A transformed x is no longer its column.
    """
    variables = document.variables
    if has_predictor(text) or variables.x_transform != "none":
        return text
    symbols: dict[str, str] = {}
    for place, index in enumerate(variables.x, 1):
        column = document.table.columns[index]
        spellings = (column.name, column.label, column.name_and_unit[0])
        symbols |= dict.fromkeys(spellings, "x" if len(variables.x) == 1 else f"x{place}")
    for token in reversed(expression_tokens(text, right_side_start(text))):
        name = token.text[1:-1].strip() if token.kind == "braced" else token.text
        if token.kind in ("name", "braced") and name in symbols:
            space = " " * (token.kind == "braced" and text[token.position - 1 : token.position].isalpha())
            text = text[: token.position] + space + symbols[name] + text[token.end :]
    return text
