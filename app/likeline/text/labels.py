"""Labels that a user types for a plot: Greek, subscripts and superscripts, and otherwise plain text."""

import re
import unicodedata
from collections.abc import Iterator

from likeline.text.escaping import one_line

# Retired format characters, which have no width, so a marked label is measured and cut like any text.
BASELINE, SUBSCRIPT, SUPERSCRIPT = "\u206a", "\u206b", "\u206c"
_MARK = re.compile(f"([{BASELINE}{SUBSCRIPT}{SUPERSCRIPT}])")
_DIGITS = "0123456789−"
_GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξοπρστυφχψω"
}
_GREEK |= {name.title(): letter.upper() for name, letter in _GREEK.items()}
_NAMED = "|".join(sorted(_GREEK, key=len, reverse=True))
_RAISED = re.compile(r"\^(?:\{([^{}]*)\}|\(([^()]*)\)|([-−+]?\d+(?:\.\d+)?|\w+))")
# Only after a lone letter is a word lowered without braces, so that body_mass stays as it is.
_LOWERED = re.compile(r"_\{([^{}]*)\}|_(\d+)|(?<![^\W\d])(?P<letter>[^\W\d_])_(\d+|[^\W_]+)")


def marked(text: str) -> str:
    r"""Return a typed label as it is drawn: `\tau` as τ, with `K_m`, `x^2` and `s^{-1}` marked."""
    text = re.sub(
        rf"\\({_NAMED})(?: (?=[A-Za-z]\b))?", lambda found: _GREEK[found[1]], _MARK.sub("", one_line(text))
    )

    def lowered(found: re.Match[str]) -> str:
        return (found["letter"] or "") + SUBSCRIPT + (found[1] or found[2] or found[4] or "") + BASELINE

    def raised(found: re.Match[str]) -> str:
        inside = _MARK.sub("", found[1] or found[2] or found[3] or "")
        return SUPERSCRIPT + inside.replace("-", "−") + BASELINE

    return _RAISED.sub(raised, _LOWERED.sub(lowered, text))


def marked_symbol(name: str) -> str:
    """Return a parameter's name as it is drawn: `tau` as τ, and `b1` and `V_max[a]` with subscripts."""
    found = re.fullmatch(r"([^\W\d_]+)(?:_([^\W_]+)|(\d+))?(\[.*\])?", name)
    if not found:
        return one_line(name)
    head, index = _GREEK.get(found[1], found[1]), found[2] or found[3]
    if len(head) > 1 and not found[3]:
        return one_line(name)
    return head + (SUBSCRIPT + index + BASELINE if index else "") + one_line(found[4] or "")


def with_powers(name: str) -> str:
    """Return a column's name with `T^2` marked, which is all that is read into one."""
    return re.sub(r"\^(-?\d+)", lambda found: marked(found[0]), name)


def runs(label: str) -> Iterator[tuple[str, str]]:
    """Yield each stretch of a marked label as its level and its text."""
    pieces = _MARK.split(BASELINE + label)[1:]
    return ((level, text) for level, text in zip(pieces[::2], pieces[1::2], strict=True) if text)


def unmarked(label: str) -> str:
    """Return a marked label as plain text, with raised or lowered digits where those are enough."""

    def plain(level: str, text: str) -> str:
        if level == BASELINE:
            return text
        sign, small = ("_", "₀₁₂₃₄₅₆₇₈₉₋") if level == SUBSCRIPT else ("^", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
        if not text.strip(_DIGITS):
            return text.translate(str.maketrans(_DIGITS, small))
        return sign + (text if text.isalnum() else f"({text})")

    return "".join(plain(*run) for run in runs(label))
