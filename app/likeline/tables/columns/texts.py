"""A column's text cells, kept as bytes so that a million labels cost no million strings."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from likeline.tables.cells.candidates import Cells, Rows
from likeline.tables.cells.cells import sort_of

_GLANCED = 2000


class Texts(Mapping[int, str]):
    def __init__(self, parts: Iterable[tuple[Rows, Cells]]) -> None:
        """Each part is rising rows with their cells, and follows the part before it."""
        self.parts = [(rows, cells) for rows, cells in parts if len(rows)]
        self._starts = [int(rows[0]) for rows, _ in self.parts]

    def __getitem__(self, row: int) -> str:
        part = bisect_right(self._starts, row) - 1
        if part >= 0:
            rows, cells = self.parts[part]
            unbroken = self._starts[part] + len(rows) - 1 == rows[-1]
            place = row - self._starts[part] if unbroken else int(rows.searchsorted(row))
            if place < len(rows) and rows[place] == row:
                return str(cells[place], "utf-8")
        raise KeyError(row)

    def __iter__(self) -> Iterator[int]:
        for rows, _ in self.parts:
            yield from rows.tolist()

    def __len__(self) -> int:
        return sum(len(rows) for rows, _ in self.parts)

    def mark(self, mask: NDArray[np.bool_]) -> None:
        """Set `mask` in the rows that have text."""
        for rows, _ in self.parts:
            mask[rows] = True

    def mark_words(self, mask: NDArray[np.bool_]) -> None:
        """Set `mask` in the rows whose text is neither a gap, such as NA, nor a value in another form."""
        for rows, cells in self.parts:
            spellings, which = np.unique(cells, return_inverse=True)
            are_words = np.array([sort_of(cell.decode()) == "text" for cell in spellings.tolist()])
            mask[rows[are_words[which]]] = True

    def factorised(self) -> Iterator[tuple[Rows, list[str], Rows]]:
        """Yield each part's rows, its distinct texts, and each row's place among those."""
        for rows, cells in self.parts:
            # Looking a few labels up is several times quicker than sorting them all.
            spellings = np.unique(cells[:: len(cells) // _GLANCED + 1])
            which = spellings.searchsorted(cells).clip(max=len(spellings) - 1)
            if (spellings[which] != cells).any():
                spellings, which = np.unique(cells, return_inverse=True)
            yield rows, [cell.decode() for cell in spellings.tolist()], which

    def without(self, dropped: Rows) -> "Texts":
        """With the rising rows `dropped` taken out, and later rows moved up."""
        kept = ((rows, cells, ~np.isin(rows, dropped)) for rows, cells in self.parts)
        return Texts(
            (rows[keep] - dropped.searchsorted(rows[keep]), cells[keep]) for rows, cells, keep in kept
        )
