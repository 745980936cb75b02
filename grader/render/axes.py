"""A chart's scales: round tick values, and where a value falls on the page."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    step: float

    @classmethod
    def over(
        cls, values: Iterable[float], ticks: int, *, whole: bool = False, margin: float = 0.04
    ) -> Self:
        """A scale for these values with at most about `ticks` steps. A zero end is not padded."""
        finite = [value for value in values if math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        if high - low <= 1e-12 * abs(high):
            low, high = (low - abs(low) / 2, high + abs(high) / 2) if low else (0, 1)
        rough = (high - low) / ticks
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * size for size in (1, 2, 5, 10) if power * size >= rough * 0.8)
        pad = (high - low) * margin
        return cls(low - pad, high + pad, max(step, 1) if whole else step)

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        first = math.ceil(self.low / self.step - 1e-9)
        last = math.floor(self.high / self.step + 1e-9)
        decimals = max(0, -math.floor(math.log10(self.step) + 1e-9))
        style = f".{decimals}f" if decimals < 6 and self.step < 1e7 else ".6g"
        values = [count * self.step for count in range(first, last + 1)]
        return [(value, format(value, style)) for value in values]
