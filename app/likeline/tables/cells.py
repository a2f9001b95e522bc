"""One cell at a time."""

import math
from datetime import datetime, timedelta

from likeline.tables.table import Kind

_EPOCH = datetime(1970, 1, 1)


def parse_cell(text: str, kind: Kind) -> float | None:
    try:
        value = (datetime.fromisoformat(text) - _EPOCH) / timedelta(1) if kind == "date" else float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def format_date(days: float) -> str:
    return (_EPOCH + timedelta(days)).isoformat(" ").removesuffix(" 00:00:00")
