"""Between data and pixels. Everything is drawn in pixels, which keeps exports exact at any offset."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from likeline.document.document import Span
from likeline.stats.base.dataset import Array

# Qt's rasteriser works in fixed point, and overflows on coordinates far off screen.
_FAR = 20_000.0


@dataclass(frozen=True)
class AxisScale:
    """One axis: the span that it shows (in powers of ten if `log`) and the pixels of its two ends."""

    span: Span
    start: float
    end: float
    log: bool = False

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    @property
    def per_unit(self) -> float:
        return self.length / (self.span[1] - self.span[0])

    def exact_pixel(self, value: Any) -> Any:
        if self.log:
            value = np.log10(np.maximum(value, 1e-320))
        low, high = self.span
        return (value - low) * ((self.end - self.start) / (high - low)) + self.start

    def pixel(self, value: Any) -> Any:
        pixel = self.exact_pixel(value)
        if isinstance(pixel, float):
            return min(max(pixel, -_FAR), _FAR)
        return np.minimum(np.maximum(pixel, -_FAR), _FAR)

    def along(self, pixel: Any) -> Any:
        """The position in the span's own units."""
        low, high = self.span
        return low + (pixel - self.start) * ((high - low) / (self.end - self.start))

    def value(self, pixel: Any) -> Any:
        along = self.along(pixel)
        return 10.0 ** np.clip(along, -300, 300) if self.log else along

    def across(self, count: int) -> Array:
        """Values spread evenly from one end to the other."""
        values: Array = self.value(self.start + np.arange(count) * ((self.end - self.start) / (count - 1)))
        return values

    def clamped(self, pixel: float, margin: float = 0.0) -> float:
        """Return the nearest pixel that is at least this far inside the axis's ends."""
        return min(max(pixel, min(self.start, self.end) + margin), max(self.start, self.end) - margin)

    def shows(self, pixel: Any, margin: float = 0.0) -> Any:
        return (pixel >= min(self.start, self.end) - margin) & (pixel <= max(self.start, self.end) + margin)
