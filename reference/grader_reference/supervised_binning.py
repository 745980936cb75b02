"""Cut a numeric field by its class.

Each method works on a tally: the count of each class (columns) at each distinct value (rows, in
order). A cut is the number of distinct values below it. Where ties leave a method several
results, giving it a `target` makes it return that one if it is among them.
"""

import heapq
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from grader_reference.columns import Codes, Floats
from grader_reference.information import entropy_of_counts

Tally = NDArray[np.intp]
Cuts = tuple[int, ...]
Cost = Literal["entropy", "errors"]

_EQUAL = 1e-9


def tally(values: Floats, y: Codes) -> tuple[Floats, Tally]:
    """The distinct known values, and their tally."""
    known, classes = ~np.isnan(values), int(y.max()) + 1
    distinct, place = np.unique(values[known], return_inverse=True)
    counts = np.bincount(place * classes + y[known], minlength=len(distinct) * classes)
    return distinct, counts.reshape(-1, classes)


def midpoints(distinct: Floats, cuts: Cuts) -> Floats:
    return np.array([(distinct[cut - 1] + distinct[cut]) / 2 for cut in cuts])


def per_bin(counts: Tally, cuts: Cuts) -> Tally:
    return np.add.reduceat(counts, [0, *cuts])


def cost(bins: Tally, measure: Cost) -> Floats:
    """Each bin's rows outside its majority, or its entropy times its size."""
    sizes = bins.sum(axis=-1)
    return np.asarray(
        sizes - bins.max(axis=-1) if measure == "errors" else sizes * entropy_of_counts(bins)
    )


def boundaries(counts: Tally) -> Codes:
    """The cuts across which the mix of classes changes. No other is ever needed."""
    sizes = counts.sum(axis=1, keepdims=True)
    return np.flatnonzero((counts[:-1] * sizes[1:] != counts[1:] * sizes[:-1]).any(axis=1)) + 1


def best_cuts(counts: Tally, measure: Cost = "entropy") -> tuple[list[int], float]:
    """Every single cut of least cost, and what it saves."""
    if len(counts) < 2:
        return [], 0.0
    below, whole = counts.cumsum(axis=0)[:-1], counts.sum(axis=0)
    left = cost(below, measure) + cost(whole - below, measure)
    best = np.flatnonzero(left <= left.min() + _EQUAL) + 1
    return best.tolist(), float(cost(whole, measure) - left.min())


def mdl(
    counts: Tally, target: Cuts | None = None, *, unit: float = 1, by_rows: bool = True
) -> Cuts:
    """Fayyad and Irani's recursive split, with entropy in `unit` times bits.

    Naming a cut costs a choice among the rows or, unless `by_rows`, among the distinct values.
    """
    cuts, parts = [], [(0, len(counts))]
    while parts:
        start, end = parts.pop()
        part = counts[start:end]
        tied, saved = best_cuts(part)
        if saved <= _EQUAL:
            continue
        places = (int(part.sum()) if by_rows else len(part)) - 1
        worthwhile = [start + cut for cut in tied if _pays(part, cut, saved, places, unit)]
        wanted = [cut for cut in target or () if start < cut < end]
        if target is None:
            chosen = [cut for cut in worthwhile if cut == start + tied[0]]
        elif not wanted and len(worthwhile) < len(tied):
            chosen = []
        else:
            chosen = [cut for cut in worthwhile if cut in wanted] or worthwhile
        for cut in chosen[:1]:
            cuts.append(cut)
            parts += [(start, cut), (cut, end)]
    return tuple(sorted(cuts))


def _pays(counts: Tally, cut: int, saved: float, places: int, unit: float) -> bool:
    """Whether a cut saves more bits than it takes to describe."""
    parts = np.vstack([counts.sum(axis=0), per_bin(counts, (cut,))])
    classes = (parts > 0).sum(axis=1)
    whole, left, right = classes * entropy_of_counts(parts) * unit
    price = np.log2(places) + np.log2(3.0 ** classes[0] - 2) - (whole - left - right)
    return bool(saved * unit > price)


def one_r(counts: Tally, bucket: int, target: Cuts | None = None, *, merge: bool = True) -> Cuts:
    """Holte's 1R: close a bin when one class has `bucket` rows in it and its run has ended, then
    merge neighbours with the same majority."""
    below = np.asfortranarray(np.vstack([np.zeros_like(counts[:1]), counts.cumsum(axis=0)]))
    if target is not None and merge and _one_r_can_give(below, bucket, target):
        return target
    cuts, start, previous = [], 0, -1
    while start < len(counts):
        end, leader = next(_bucket_ends(below, start, bucket))
        winners = _majorities(below[end] - below[start])
        winner = next(c for c in (previous, leader, *winners) if c in winners)
        if start and (winner != previous or not merge):
            cuts.append(start)
        start, previous = end, winner
    return tuple(cuts)


def _bucket_ends(below: Tally, start: int, bucket: int) -> Iterator[tuple[int, int]]:
    """Where a bucket may end, as the order of equal values varies, and the class that filled it."""
    last = len(below) - 1
    filled = [int(column.searchsorted(column[start] + bucket)) for column in below.T]
    if (full := min(filled)) > last:
        yield last, -1
        return

    def is_pure(value: int, leader: int) -> bool:
        here = below[value + 1] - below[value]
        return bool(here[leader] == here.sum())

    for leader in (c for c, end in enumerate(filled) if end == full):
        end = full
        while end < last and is_pure(end, leader):
            end += 1
        yield end, leader
        if end < last and below[end + 1, leader] > below[end, leader]:
            yield end + 1, leader
        if not is_pure(full - 1, leader):
            yield full, leader


def _one_r_can_give(below: Tally, bucket: int, target: Cuts) -> bool:
    last, cuts = len(below) - 1, np.array([*target, len(below) - 1])
    reached, waiting = set(), [(0, -1)]
    while waiting:
        start, previous = waiting.pop()
        if start == last:
            return True
        limit, changes = cuts[cuts.searchsorted(start, "right")], start == 0 or start in cuts
        for end, _ in _bucket_ends(below, start, bucket):
            for winner in _majorities(below[end] - below[start]):
                if (
                    end <= limit
                    and (winner != previous) == changes
                    and (end, winner) not in reached
                ):
                    reached.add((end, winner))
                    waiting.append((end, winner))
    return False


def _majorities(counts: Tally) -> list[int]:
    return [int(c) for c in np.flatnonzero(counts == counts.max())]


def chi_merge(
    counts: Tally, threshold: float, bins: int = 1, target: Cuts = (), *, seed: int = 0
) -> Cuts:
    """Kerber's ChiMerge: merge the most alike neighbours while chi-squared is below `threshold`
    and there are more than `bins`. Of tied pairs the first goes; with seed 1 the last; with
    another seed any."""
    edges = [0, *boundaries(counts).tolist(), len(counts)]
    rows = dict(zip(edges, per_bin(counts, tuple(edges[1:-1])).tolist(), strict=False))
    after, before = dict(pairwise(edges)), dict(pairwise(edges[::-1]))
    places = np.arange(len(counts))
    order = np.random.default_rng(seed).permutation(places) if seed > 1 else places * (1 - 2 * seed)
    kept = set(target)

    def entry(cut: int) -> tuple[float, bool, int, int]:
        return round(_chi_squared(rows[before[cut]], rows[cut]), 9), cut in kept, order[cut], cut

    current = {cut: entry(cut) for cut in edges[1:-1]}
    queue = sorted(current.values())
    while len(current) >= bins:
        score, *_, cut = least = heapq.heappop(queue)
        if current.get(cut) is not least:
            continue
        if score >= threshold:
            break
        del current[cut]
        start, end = before[cut], after[cut]
        rows[start] = [one + other for one, other in zip(rows[start], rows[cut], strict=True)]
        after[start], before[end] = end, start
        for neighbour in current.keys() & {start, end}:
            current[neighbour] = entry(neighbour)
            heapq.heappush(queue, current[neighbour])
    return tuple(sorted(current))


def _chi_squared(one: list[int], other: list[int]) -> float:
    """A class in neither bin adds nothing. SciPy refuses such tables, and is too slow here."""
    first, second = sum(one), sum(other)
    terms = (
        (a * second - b * first) ** 2 / (a + b) for a, b in zip(one, other, strict=True) if a + b
    )
    return sum(terms) / (first * second)


def optimal(counts: Tally, bins: int, measure: Cost) -> Cuts:
    """At most so many bins of least total cost, by dynamic programming over the boundaries."""
    edges = np.array([0, *boundaries(counts), len(counts)])
    below = np.vstack([np.zeros_like(counts[:1]), counts.cumsum(axis=0)])[edges].T.copy()
    totals, sizes = below.sum(axis=0), np.arange(counts.sum() + 1)
    bits = sizes * np.log2(np.maximum(sizes, 1))  # looked up, since logarithms dominate the time
    least = np.full((bins + 1, len(edges)), np.inf)  # of the values up to an edge, in so many bins
    least[:, 0] = 0
    start = np.zeros(least.shape, np.intp)
    for end in range(1, len(edges)):
        inside, size = below[:, end, None] - below[:, :end], totals[end] - totals[:end]
        if measure == "errors":
            last_bin = size - inside.max(axis=0)
        else:
            last_bin = bits[size] - bits[inside].sum(axis=0)
        options = least[:-1, :end] + last_bin
        start[1:, end] = options.argmin(axis=1)
        least[1:, end] = options[np.arange(bins), start[1:, end]]
    cuts, end = [], len(edges) - 1
    for used in range(bins, 0, -1):
        if end := int(start[used, end]):
            cuts.append(int(edges[end]))
    return tuple(sorted(cuts))


def greedy(counts: Tally, bins: int, measure: Cost) -> Cuts:
    """Add the best single cut until there are so many bins. It need not be optimal."""
    cuts: list[int] = []
    for _ in range(min(bins, len(counts)) - 1):
        parts = pairwise([0, *sorted(cuts), len(counts)])
        found = [(*best_cuts(counts[start:end], measure), start) for start, end in parts]
        tied, _, start = max((each for each in found if each[0]), key=lambda each: each[1])
        cuts.append(start + tied[0])
    return tuple(sorted(cuts))
