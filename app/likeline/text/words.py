"""Counts and lists, as a sentence says them."""

import re
from collections.abc import Iterable


def plural(count: int, noun: str, several: str = "") -> str:
    """Return “1 row” or “1,200 rows”. `several` is the plural of a noun that does not just add an s."""
    return f"{count:,} {noun if count == 1 else several or noun + 's'}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """Return “a”, “a and b” or “a, b and c”; empty text for no items."""
    *others, last = list(items) or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def unbroken(text: str) -> str:
    """Return the text with no-break spaces that keep “F(1, 20) = 4.2” and “p < 0.01” on one line."""
    return re.sub(r" ([=<]) ", "\u00a0\\1\u00a0", re.sub(r"(?<=\d), (?=\d)", ",\u00a0", text))


def natural_key(text: str) -> list[str | float]:
    """Return a key that sorts run2 before run10."""
    parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", text.casefold())
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]
