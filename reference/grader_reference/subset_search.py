"""Searches for a set of fields with a high merit.

`fields` lists them in the order in which ties are settled.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

Subset = frozenset[int]
Merit = Callable[[Subset], float]

_BETTER = 1e-9
_PATIENCE = 5  # best-first gives up after this many expansions that find nothing better
_CROSSOVER, _MUTATION = 0.6, 0.033  # Goldberg's rates


def forward(merit: Merit, fields: Sequence[int]) -> Subset:
    return beam(merit, fields, 1)


def backward(merit: Merit, fields: Sequence[int], *, drop_on_tie: bool = True) -> Subset:
    chosen = frozenset(fields)
    while len(chosen) > 1:
        smaller = max((chosen - {field} for field in fields if field in chosen), key=merit)
        if merit(smaller) - merit(chosen) < (-_BETTER if drop_on_tie else _BETTER):
            break
        chosen = smaller
    return chosen


def stepwise(merit: Merit, fields: Sequence[int], start: Subset = frozenset()) -> Subset:
    """Add or remove whichever field helps most, until none does."""
    chosen = start
    while merit(best := max((chosen ^ {f} for f in fields), key=merit)) > merit(chosen) + _BETTER:
        chosen = best
    return chosen


def converging(merit: Merit, fields: Sequence[int]) -> Subset:
    """Grow one set and shrink another in turn, neither undoing the other, until they meet."""
    small: Subset = frozenset()
    large = frozenset(fields)
    while small != large:
        small = max((small | {f} for f in fields if f in large - small), key=merit)
        large = max((large - {f} for f in fields if f in large - small), key=merit, default=large)
    return small


def beam(merit: Merit, fields: Sequence[int], width: int, *, to_the_end: bool = False) -> Subset:
    """Extend the best `width` sets of each size, until a size brings nothing better."""
    best: Subset = frozenset()
    level = [best]
    while level := sorted(_extended(level, fields), key=merit, reverse=True)[:width]:
        if merit(level[0]) > merit(best) + _BETTER:
            best = level[0]
        elif not to_the_end:
            break
    return best


def best_first(merit: Merit, fields: Sequence[int], *, both_ways: bool = False) -> Subset:
    """Extend the best set not yet extended, going back to earlier ones when that fails."""
    best: Subset = frozenset()
    waiting, seen, stale = [best], {best}, 0
    while waiting and stale < _PATIENCE:
        waiting.remove(current := max(waiting, key=merit))
        stale += 1
        for subset in (current ^ {f} for f in fields if both_ways or f not in current):
            if subset not in seen:
                seen.add(subset)
                waiting.append(subset)
                if merit(subset) > merit(best) + _BETTER:
                    best, stale = subset, 0
    return best


def genetic(merit: Merit, count: int, population: int, generations: int, seed: int) -> Subset:
    """Tournaments, one-point crossover and mutation. The best so far always survives."""
    random = np.random.default_rng(seed)
    genes = random.random((population, count)) < 0.5
    best: Subset = frozenset()
    for _ in range(generations + 1):
        subsets = [frozenset(np.flatnonzero(row).tolist()) for row in genes]
        best = max([best, *subsets], key=lambda subset: (merit(subset), -len(subset)))
        fitness = np.array([merit(subset) for subset in subsets])
        one, other = random.integers(population, size=(2, 2, population))
        mothers, fathers = genes[np.where(fitness[one] >= fitness[other], one, other)]
        points = random.integers(count, size=(population, 1))
        crossed = (np.arange(count) > points) & (random.random((population, 1)) < _CROSSOVER)
        genes = np.where(crossed, fathers, mothers) ^ (random.random(genes.shape) < _MUTATION)
        genes[0] = [field in best for field in range(count)]
    return best


def _extended(subsets: Iterable[Subset], fields: Sequence[int]) -> Iterable[Subset]:
    return dict.fromkeys(each | {f} for each in subsets for f in fields if f not in each)
