"""Sums of peaks on a baseline, as the spec `peaks:2,lorentzian,sloping` names them."""

from dataclasses import dataclass, field
from functools import lru_cache

from likeline.stats.base.failure import SpecError
from likeline.stats.curves.named import NamedCurve

MOST_PEAKS = 6
PARTS = ("height", "centre", "width")
_WORDS = ("gaussian", "lorentzian", "constant", "sloping")


@dataclass(frozen=True)
class Peaks(NamedCurve):
    """A Gaussian's width is its σ, and a Lorentzian's is its half width at half maximum."""

    count: int = field(default=1, compare=False)
    lorentzian: bool = field(default=False, compare=False)
    sloping: bool = field(default=False, compare=False)


@lru_cache(maxsize=32)
def peaks(count: int, lorentzian: bool = False, sloping: bool = False) -> Peaks:
    """Return the curve of this many peaks, which offers each one's FWHM and area, and their total."""
    numbers = range(1, count + 1)
    term = "height#/(1 + ((x - centre#)/width#)^2)" if lorentzian else "height#*gauss(x, centre#, width#)"
    terms = [term.replace("#", str(n)) for n in numbers]
    full, area = ("2", "pi") if lorentzian else ("2*sqrt(2*ln(2))", "sqrt(2*pi)")
    quantities = [
        text
        for n in numbers
        for text in (f"FWHM{n} = {full}*abs(width{n})", f"area{n} = {area}*height{n}*abs(width{n})")
    ]
    quantities += [f"total_area = {' + '.join(f'area{n}' for n in numbers)}"] * (count > 1)
    return Peaks(
        f"peaks:{count}" + ",lorentzian" * lorentzian + ",sloping" * sloping,
        "Peaks",
        " + ".join([*terms, "baseline", *["slope*x"] * sloping]),
        quantities=tuple(quantities),
        positive=tuple(f"width{n}" for n in numbers),
        in_order=tuple((f"centre{n}", f"height{n}", f"width{n}") for n in numbers),
        example=(
            *(v for n in numbers for v in (1 / n**0.7, 10 * n / (count + 1), 0.9)),
            0.0,
            *[0.0] * sloping,
        ),
        count=count,
        lorentzian=lorentzian,
        sloping=sloping,
    )


def parse_peaks(text: str) -> Peaks:
    """Return the curve for what follows `peaks:`. Raises SpecError."""
    count, *words = (word.strip().lower() for word in text.split(","))
    if count not in map(str, range(1, MOST_PEAKS + 1)) or not set(words) <= set(_WORDS):
        raise SpecError(
            f"Peaks need a count from 1 to {MOST_PEAKS}, then “lorentzian” or “sloping” if they are wanted, "
            "as in peaks:2,lorentzian."
        )
    return peaks(int(count), "lorentzian" in words, "sloping" in words)
