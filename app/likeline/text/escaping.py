"""Users' text, made to stay text wherever it is written."""

import re
import unicodedata

_LATEX = str.maketrans(
    {
        **{mark: "\\" + mark for mark in "#$%&_{}"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
# Controls, surrogates and line separators; and the marks that reorder the text around them.
_UNSAFE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_DIRECTION_MARKS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def one_line(text: str) -> str:
    """With a space for each line end or control code, so that it cannot steer a terminal or end a comment."""
    if text.isprintable():
        return text
    return "".join(
        " " if unicodedata.category(mark) in _UNSAFE_CATEGORIES or mark in _DIRECTION_MARKS else mark
        for mark in text
    )


def latex_text(text: str) -> str:
    """For use inside a formula. A single Latin letter is set as a variable."""
    if len(text) == 1 and text.isascii() and text.isalpha():
        return text
    return rf"\text{{{one_line(text).translate(_LATEX)}}}"


def markdown_text(text: str) -> str:
    """Return text with a backslash before each mark that Markdown, or a table in it, could act on."""
    return re.sub(r"([\\`*_{}\[\]<>|&$~^!#@])", r"\\\1", text)


def sheet_text(text: str) -> str:
    """Return a cell that a spreadsheet shows as text and never evaluates."""
    text = one_line(text)
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text


def csv_cell(text: str) -> str:
    """Return `sheet_text`, quoted where a CSV file needs that."""
    text = sheet_text(text)
    # A spreadsheet in another locale splits at semicolons.
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in ',;"') else text


def string_literal(text: str) -> str:
    """A string in ASCII that Python and R read alike, whatever the locale."""
    return '"' + "".join(map(_escaped, one_line(text))) + '"'


def _escaped(mark: str) -> str:
    if mark.isascii():
        return "\\" + mark if mark in '\\"' else mark
    return f"\\u{ord(mark):04x}" if ord(mark) <= 0xFFFF else f"\\U{ord(mark):08x}"


def comment(text: str) -> str:
    """One comment line of Python or R. Never put it first or second: there it could name an encoding."""
    return f"# {one_line(text)}".rstrip()
