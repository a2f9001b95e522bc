"""Numbers such as -9999 that may stand for a missing value, though the file does not say so."""

import re

import numpy as np

from likeline.tables.cells.cells import shown
from likeline.tables.columns.columns import Column
from likeline.tables.table import Question

# 9.9E37 is an instrument's overflow.
_BLATANT = re.compile(r"-?999+(?:\.9+)?|-99\.9+|-?9\.9\d*e\+3[67]|-?1e\+[23]\d|-?3\.4\d*e\+38")
# Codes, and by how many times their own range the other values must stand off for one to be suspected.
_CODES = (
    (_BLATANT, 1),
    (re.compile(r"-?(?:99|9\.99+|99\.9+|9{3,}8|([78])\1\1+)|-9(?:\.9)?|-999\.25"), 1),
    (
        re.compile(r"-?(?:12[78]|3276[78]|214748364[78]|327\.6[78]|3276\.[78])|255|6553(?:5|\.5)|4294967295"),
        2,
    ),
    (re.compile(r"85|1023|4095|-273\.15|-196\.6"), 4),  # what common sensors report when unplugged
    (re.compile(r"0|-1"), 20),
)


def find_missing_code(column: Column, name: str, answer: str | None) -> None:
    """Ask about a repeated code far from the other values, or act on the answer. Note a lone one."""
    values = column.values
    for extreme in {np.fmin.reduce(values), np.fmax.reduce(values)}:
        code = shown(extreme)
        factor = next((factor for pattern, factor in _CODES if pattern.fullmatch(code)), None)
        if factor is None:
            continue
        coded = values == extreme
        count, is_blatant = int(np.count_nonzero(coded)), bool(_BLATANT.fullmatch(code))
        if count == 1 and not is_blatant:
            continue
        rest = values[~coded & ~np.isnan(values)]
        if not len(rest):
            continue
        distance, spread = np.abs(rest - extreme).min(), np.ptp(rest)
        # An ordinary number is only suspected where it is rare, and the rest are readings that vary.
        is_plausible = factor == 1 or (spread > 0 and len(rest) > (2 if factor == 2 else 3 * count))
        is_far = is_plausible and len(rest) > 1 and distance > factor * spread
        if not (is_far or (is_blatant and distance > abs(extreme) / 2)):
            continue
        if answer == "missing":
            values[coded] = np.nan
            column.note = f"holds {code}, which was read as a missing value."
        elif count == 1:
            column.note = f"holds {code}, which often marks a missing value. It was read as a number."
        elif answer is None:
            text = f"The column “{name}” holds {code} in {count:,} rows, far from its other values."
            answers = (("missing", "a missing value"), ("numbers", f"the number {code}"))
            column.question = column.question or Question("codes", text, answers)
