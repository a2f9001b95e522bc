"""Finding the column that an option names."""

import unicodedata
from collections.abc import Iterable

from likeline.api.errors import FitError
from likeline.api.options import Column
from likeline.document.document import Document
from likeline.document.table import DataColumn

_MOST_NAMES_LISTED = 12


def find_column(document: Document, wanted: Column) -> int:
    """Return a column's index: by exact name, else by a name much like it, else by position."""
    columns = document.table.columns
    names = [column.name for column in columns]
    if wanted in names:
        return names.index(wanted)
    for loosen in (_composed, _folded):
        alike = [index for index, name in enumerate(names) if loosen(name) == loosen(wanted)]
        if len(alike) > 1:
            choices = list_columns([columns[index] for index in alike])
            raise FitError(
                f"“{wanted}” could be any of the columns {choices}. Give its exact name or position."
            )
        if alike:
            return alike[0]
    positions = {str(index + 1): index for index in range(len(names))}
    if wanted.strip() in positions:
        return positions[wanted.strip()]
    raise FitError(f"There is no column “{wanted}”. The columns are {list_columns(columns)}.")


def _composed(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _folded(name: str) -> str:
    return _composed(unicodedata.normalize("NFKC", name).casefold())


def list_columns(columns: Iterable[DataColumn]) -> str:
    names = [f"“{column.name[:60]}”" for column in columns]
    more = len(names) - _MOST_NAMES_LISTED
    return ", ".join(names[:_MOST_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
