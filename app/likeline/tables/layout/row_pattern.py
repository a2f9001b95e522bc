"""What a file's data rows look like, and how any one record compares with them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from likeline.tables.cells.cells import Sort, shown, sort_of
from likeline.tables.cells.vocabulary import UNITS_CELL
from likeline.tables.layout.dialect import Record


@dataclass(frozen=True)
class RowPattern:
    """What the data rows of the sample look like."""

    width: int
    value_columns: tuple[int, ...]
    model: Record | None

    def sorts(self, record: Record) -> list[Sort]:
        cells = record.cells
        return [sort_of(cells[index]) if index < len(cells) else "gap" for index in self.value_columns]

    def is_data(self, record: Record) -> bool:
        sorts = self.sorts(record)
        values = sorts.count("value")
        return not record.is_comment and values >= max(min(2, len(sorts)), 3 * sorts.count("text") + 1)

    def is_heading(self, record: Record) -> bool:
        """Whether it has words, and no value, where data rows have values."""
        sorts = self.sorts(record)
        return "value" not in sorts and 2 * sorts.count("text") >= len(sorts) and self.spans(record)

    def spans(self, record: Record) -> bool:
        return record.width > min(1, self.width - 1)

    def filled(self, record: Record) -> list[str]:
        """Its cells that are not blank, where data rows have values."""
        cells = (shown(record.cells[index]) for index in self.value_columns if index < len(record.cells))
        return [cell for cell in cells if cell]

    def is_units(self, record: Record) -> bool:
        cells = self.filled(record)
        if len(cells) > 1 and all(cell in (f"({i + 1})", f"({i + 2})") for i, cell in enumerate(cells)):
            return True  # column numbers, which would pass for negative amounts
        units = [cell for cell in cells if UNITS_CELL.fullmatch(cell)]
        worded = "text" in self.sorts(record) or set(cells) == {"-"}
        only_ones = all(cell == "1" for cell in cells if sort_of(cell) == "value")
        return worded and only_ones and 3 * len(units) >= 2 * len(cells)

    def could_name(self, record: Record) -> bool:
        """Whether it could name the columns, as a title or a "Name: value" line could not."""
        first = shown(record.cells[0])
        return self.spans(record) and not (first.endswith((":", "=")) and self.width > 1 and len(first) > 2)


def pattern_of(sample: Sequence[Record]) -> RowPattern:
    rows = [(record, [sort_of(cell) for cell in record.cells]) for record in sample if not record.is_comment]
    rows = [(record, sorts) for record, sorts in rows if "value" in sorts]
    widths: Counter[int] = Counter()
    for record, sorts in rows:
        widths[len(record.cells)] += _weight(sorts)
    width = max(widths, key=lambda width: (widths[width], -width), default=0)
    rows = [(record, sorts) for record, sorts in rows if len(sorts) == width]
    votes: Counter[tuple[int, Sort]] = Counter()
    for _, sorts in rows:
        votes.update(dict.fromkeys(enumerate(sorts), _weight(sorts)))
    columns = [i for i in range(width) if votes[i, "value"] > max(votes[i, "text"], votes[i, "gap"] / 3)]
    model = max(reversed(rows), key=lambda row: -row[1].count("gap"))[0] if rows else None
    return RowPattern(model.width if model else 0, tuple(columns), model)


def _weight(sorts: Sequence[Sort]) -> int:
    """Rows of several values count for more, so that a short table outweighs the settings above it."""
    values = sorts.count("value")
    return 1 if values < 2 else 3 + min(values, 6)
