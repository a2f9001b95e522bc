"""A date that is spread over columns called Year, Month, Day and perhaps Hour, Minute and Second."""

import re
from collections.abc import Sequence

import numpy as np

from likeline.tables.cells.patterns import SECONDS_A_DAY, Floats
from likeline.tables.columns.columns import Column

# Each part's names, its greatest value, and its length in seconds.
_PARTS = (
    (r"year|yr|yy(?:yy)?|jahr|an(?:née|no)?|año|ano|jaar", 2200, 0),
    (r"month|mo|mon|mm|monat|mois|mese?|mês|maand", 12, 0),
    (r"day|dy|dd|tag|jour|d[ií]a|giorno|dag", 31, 0),
    (r"hours?|hr|hh?|stunde|heure|h?ora|uur", 24, 3600),
    (r"minut[eo]?s?|min|mn|mm|minuut", 59, 60),
    (r"seconds?|sec|ss?|sekunde|se[cg][ou]nd[eo]", 61, 1),
)
_DAY = 2


def join_date_parts(columns: Sequence[Column], names: Sequence[str]) -> tuple[list[int], Floats] | None:
    """Return the parts' places, and the days since 1970-01-01 that they give, or NaN for no date."""
    places: list[int] = []
    for pattern, most, _ in _PARTS:
        fitting = (
            index
            for index, (column, name) in enumerate(zip(columns, names, strict=True))
            if index not in places and column.kind == "number" and re.fullmatch(pattern, name, re.I)
        )
        index = next(fitting, None)
        if index is None or (columns[index].values > most).any() or (columns[index].values < 0).any():
            break
        places.append(index)
    if len(places) <= _DAY:
        return None
    year, month, day, *clock = (columns[index].values for index in places)
    valid = (year >= 1500) & (month >= 1) & (day >= 1) & ((year + month + day) % 1 == 0)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
    first, following = ((months + later).astype("M8[M]").astype("M8[D]").astype(np.int64) for later in (0, 1))
    valid &= day <= following - first
    seconds = sum(values * length for values, (_, _, length) in zip(clock, _PARTS[_DAY + 1 :], strict=False))
    days = np.where(valid, ((first + day - 1) * SECONDS_A_DAY + seconds) / SECONDS_A_DAY, np.nan)
    return (places, days) if 2 * valid.sum() > len(valid) else None
