"""Whether a printed number is an expected figure."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from grader.compare.numbers import within
from grader.readers.answers.figures import Printed
from grader.steps.shapes.figures.values import Figure

_NOISE = 1e-6  # relative: single precision, and sums taken in another order
_TELLING_BOUND = 0.001  # `p < 0.001` is how a small p-value is reported; `p < 0.05` hides it


class Agreement(IntEnum):
    NONE = 0
    NEARLY = 1  # one out in the last digit: cut short, or worked from rounded figures
    COARSE = 2
    FULL = 3


@dataclass(frozen=True)
class Precision:
    """Either so many significant `digits` or so many `decimals` are enough."""

    digits: int
    decimals: int
    tolerance: float

    def agreement(self, given: Printed, figure: Figure) -> Agreement:
        if given.text.startswith("<"):
            if not figure.p_value or min((figure.value, *figure.also)) >= given.value:
                return Agreement.NONE
            return Agreement.FULL if given.value <= _TELLING_BOUND else Agreement.COARSE
        spans = [figure.span or (figure.value,) * 2, *((other, other) for other in figure.also)]
        if figure.either_sign:
            spans += [(-high, -low) for low, high in spans]
        return max(
            self._against(given, scale, span, figure)
            for scale in _scales(given, figure)
            for span in spans
        )

    def _against(
        self, given: Printed, scale: float, span: tuple[float, float], figure: Figure
    ) -> Agreement:
        size = max(map(abs, span))

        def is_within(allowed: float) -> bool:
            return within(given.value * scale, *span, allowed + self.tolerance)

        if figure.exact:
            return Agreement.FULL if not given.percent and is_within(0) else Agreement.NONE
        noise = _NOISE * size + (0 if figure.p_value else 1e-12)
        last_digit = 10.0 ** (math.floor(math.log10(size)) + 1 - self.digits) if size else 0
        floor = max(last_digit, 10.0**-self.decimals)
        if is_within(min(self._unit(given) * scale, floor) / 2 + noise):
            return Agreement.FULL
        if is_within(given.unit * scale / 2):
            return Agreement.COARSE
        if given.unit * scale <= floor and is_within(given.unit * scale):
            return Agreement.NEARLY
        return Agreement.NONE

    def _unit(self, given: Printed) -> float:
        """Zeros may be padding: 0.640000 is a rounded 0.64 printed by pandas, 73600 is 73,612."""
        digits = re.sub(r"\D", "", given.text.lower().partition("e")[0])
        padded = given.unit * 10.0 ** (len(digits) - len(digits.rstrip("0")))
        if given.unit == 1 or ("e" in given.text.lower() and given.value):
            return padded
        return max(given.unit, min(padded, 10.0**-self.decimals))


def _scales(given: Printed, figure: Figure) -> Iterator[float]:
    yield 0.01 if given.percent else 1
    if figure.share and not given.percent:
        yield 0.01
    if given.percent and not (figure.share or figure.p_value):  # the field's own unit
        yield 1
    if re.fullmatch(r"[-−]?[1-9]\d{0,2},\d{3}", given.text):  # a decimal comma, or thousands
        yield 1000
