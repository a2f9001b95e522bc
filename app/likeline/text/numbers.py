"""Numbers as people read them, whatever their size."""

import math
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

UNDEFINED = "–"
_SUPERSCRIPT = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_FROM_SUPERSCRIPT = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_MOST_DIGITS = 16


@lru_cache(maxsize=256)
def _exponent(value: float, digits: int) -> int:
    """The power of ten of the leading digit, after rounding."""
    return int(f"{value:.{digits - 1}e}".partition("e")[2])


def power_of_ten(exponent: int) -> str:
    return f"10{str(exponent).translate(_SUPERSCRIPT)}"


def _times_ten(mantissa: str, exponent: int) -> str:
    return f"{mantissa}×{power_of_ten(exponent)}"


def _fixed(value: float, decimals: int) -> str:
    return f"{round(value, decimals) + 0.0:.{max(decimals, 0)}f}".replace("-", "−")


def number(value: float | None, digits: int = 4, *, trim: bool = False) -> str:
    """To so many significant digits. Unless trimmed, trailing zeros stay, so a readout keeps its width."""
    if value is None or not math.isfinite(value):
        return UNDEFINED
    if value == 0:
        return "0"
    exponent = _exponent(value, digits)
    plain = -4 <= exponent < max(digits, 6)
    if plain:
        text = _fixed(value, max(digits - 1 - exponent, 0))
    else:
        text = f"{value:.{digits - 1}e}".partition("e")[0].replace("-", "−")
    if trim and "." in text:
        text = text.rstrip("0").rstrip(".")
    return text if plain else _times_ten(text, exponent)


def digits_to_resolve(value: float, step: float, least: int = 4) -> int:
    """How many significant digits of a value show a change of `step`."""
    if not (math.isfinite(value) and math.isfinite(step) and value and step > 0):
        return least
    return min(max(least, _exponent(value, _MOST_DIGITS) - _exponent(step, 1) + 1), _MOST_DIGITS)


def with_error(value: float, error: float | None) -> str:
    """An estimate rounded to match two digits of its error: 0.60 ± 0.28."""
    if error is None or not (math.isfinite(value) and math.isfinite(error)) or error <= abs(value) * 1e-15:
        return number(value, 6, trim=True)
    last = _exponent(error, 2) - 1
    leading = _exponent(max(abs(value), error), _MOST_DIGITS)
    if leading >= -4 and last < 4:
        return f"{_fixed(value, -last)} ± {_fixed(error, -last)}"
    # In decimal, as ten to this power may be beyond the range of a float.
    scaled = (_fixed(float(Decimal(float(part)).scaleb(-leading)), leading - last) for part in (value, error))
    return _times_ten(f"({' ± '.join(scaled)})", leading)


def interval_text(limits: Sequence[float] | None, *, rough: bool = False) -> str:
    """Return “0.12 to 1.08”, with digits enough for its width. An infinite end is put in words."""
    if limits is None or math.isnan(limits[0]) or math.isnan(limits[1]):
        return UNDEFINED
    steps, least = (20, 2) if rough else (100, 3)
    low, high = (
        number(end, digits_to_resolve(end, (limits[1] - limits[0]) / steps, least)) for end in limits
    )
    if math.isinf(limits[0]):
        return "unbounded" if math.isinf(limits[1]) else f"up to {high}, unbounded below"
    return f"from {low}, unbounded above" if math.isinf(limits[1]) else f"{low} to {high}"


def likelihood(log_likelihood: float | None) -> str:
    """The likelihood itself underflows, so its power of ten is taken from ℓ."""
    if log_likelihood is None or not math.isfinite(log_likelihood):
        return UNDEFINED
    power = log_likelihood / math.log(10)
    if abs(power) < 3:
        return number(10**power, 3)
    if abs(power) > 1e9:
        return f"10^({number(power, 3)})"
    mantissa, _, carry = f"{10 ** (power % 1):.1e}".partition("e")
    return _times_ten(mantissa, math.floor(power) + int(carry))


def p_value(value: float | None) -> str:
    return "< 10⁻³⁰⁰" if value is not None and value < 1e-300 else number(value, 2)


def p_statement(value: float | None) -> str:
    """Return “p = 0.031”, or “p < 10⁻³⁰⁰”."""
    return f"p = {p_value(value)}".replace("= <", "<")


def as_latex(text: str) -> str:
    """A text from this module, in LaTeX."""
    mantissa, times, exponent = text.partition("×10")
    mantissa = mantissa.replace("−", "-").replace("±", r"\pm").replace(UNDEFINED, r"\text{undefined}")
    return rf"{mantissa} \times 10^{{{exponent.translate(_FROM_SUPERSCRIPT)}}}" if times else mantissa


def number_text(value: float) -> str:
    """Return the shortest text that reads back as this number."""
    return repr(float(value)).removesuffix(".0")


def bounds_text(name: str, lower: float | None, upper: float | None) -> str:
    """Return “0 ≤ w ≤ 5”, “w ≥ 0” or “w ≤ 5”."""
    if upper is None:
        return name if lower is None else f"{name} ≥ {number_text(lower)}"
    return ("" if lower is None else f"{number_text(lower)} ≤ ") + f"{name} ≤ {number_text(upper)}"
