"""The largest input that is read. Anything past these is refused."""

from likeline.tables.table import TableError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_LINE_BYTES = 1_000_000
MAX_FILE_BYTES = 2_000_000_000
MAX_UNPACKED_BYTES = 500_000_000


def past(limit: int, what: str) -> TableError:
    return TableError(f"The table is past the limit of {limit:,} {what}.")


def require_within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise past(limit, what)


def require_size(rows: int, columns: int) -> None:
    require_within(rows, MAX_ROWS, "rows")
    require_within(columns, MAX_COLUMNS, "columns")
    require_within(rows * columns, MAX_CELLS, "cells")
