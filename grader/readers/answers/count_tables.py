"""Square tables of counts, such as confusion matrices, however a tool lays them out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_CELL = re.compile(r"[^\s,;|\[\]()\"':=]+")
_NUMBER = re.compile(r"\d{1,12}(?:\.\d*)?(?:[eE]\+?0?\d)?")  # NumPy saves 74 as 7.4e+01
_OUTCOME = re.compile(
    r"\b([tf])(?:rue|alse)?[ _]?([pn])(?:os|eg)?(?:itive|ative)?s?\b", re.IGNORECASE
)
_MOST_LINES = 500


@dataclass(frozen=True)
class Square:
    """Counts by row. `beside` is the text of each row, and `above` that of the line over them."""

    counts: tuple[tuple[int, ...], ...]
    beside: tuple[str, ...]
    above: str = ""

    @property
    def total(self) -> int:
        return sum(map(sum, self.counts))


def squares_in(lines: Sequence[str], size: int) -> Iterator[Square]:
    """Every block of counts of this size. Labels that are numbers, and totals, give several."""
    lines = [line[:2000] for line in lines if re.search(r"\w", line)][-_MOST_LINES:]
    cells = [_CELL.findall(line) for line in lines]
    counts = [[int(float(cell)) for cell in row if _is_count(cell)] for row in cells]
    words = [" ".join(cell for cell in row if not _is_count(cell)) for row in cells]
    outcomes = [(t + p).upper() for line in lines for t, p in _OUTCOME.findall(line)]
    numbers = [count for row in counts for count in row]
    if size == 2 and sorted(outcomes) == ["FN", "FP", "TN", "TP"] and len(numbers) >= 4:
        cell = dict(zip(outcomes, numbers[-4:], strict=True))  # TP = 12, FP = 1 and so on
        yield Square(((cell["TN"], cell["FP"]), (cell["FN"], cell["TP"])), ())
    for top in range(len(lines) - size + 1):
        rows = counts[top : top + size]
        width = len(rows[0])
        if size <= width <= size + 2 and all(len(row) == width for row in rows):
            for left in range(width - size + 1):
                block = tuple(tuple(row[left : left + size]) for row in rows)
                yield Square(block, tuple(words[top : top + size]), words[top - 1] if top else "")
    # R's `as.data.frame(table(...))` gives one cell a line, with the count last.
    last = [row[-1] for row in counts if row]
    if len(last) == size * size:
        yield Square(tuple(tuple(last[start::size]) for start in range(size)), ())


def _is_count(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) and float(cell).is_integer()
