"""The points that a fit sees."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.int64]
Predictors = tuple[Array, ...]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Finite values only, already transformed, without the rows that were left out."""

    x: Predictors
    y: Array
    # Multiplies the noise scale point by point: an error bar, or 1/√weight.
    y_error: Array | None = None
    # Each point's line in its file, for messages; by default its position from 1.
    lines: Indices | None = None
    x_names: tuple[str, ...] = ("x",)
    y_name: str = "y"

    def __len__(self) -> int:
        return len(self.y)
