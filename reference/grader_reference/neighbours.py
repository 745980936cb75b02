"""Leave-one-out 1-NN accuracy, in per cent, under each way of settling ties."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grader_reference.nearest import Indices, Matrix, identical_rows, nearest_pairs

Span = tuple[float, float]
Mask = NDArray[np.bool_]

_SPREAD = 3.5  # standard deviations allowed for chance: 1 honest run in 2,000 falls outside


class LeaveOneOut:
    """Every row's nearest other rows.

    Identical rows are held as one group, so thousands of ties cost no more than one. A *link*
    joins a row to a group that is nearest to it, which is its own if it has duplicates.
    """

    def __init__(self, values: Matrix, labels: Any) -> None:
        self.labels, classes = pd.factorize(np.asarray(labels), sort=True, use_na_sentinel=False)
        self.size = len(values)
        firsts, self._group, sizes = identical_rows(values)
        rows = np.flatnonzero(sizes[self._group] > 1)
        targets, distances = self._group[rows], np.zeros(len(rows))
        if len(firsts) > 1:
            sources, others, lengths = nearest_pairs(values[firsts])
            alone = sizes[sources] == 1
            rows = np.concatenate([rows, firsts[sources[alone]]])
            targets = np.concatenate([targets, others[alone]])
            distances = np.concatenate([distances, lengths[alone]])
        order = np.argsort(rows, kind="stable")
        self._rows, self._targets, self._distances = rows[order], targets[order], distances[order]
        self._starts = np.flatnonzero(np.diff(self._rows, prepend=-1))

        self._members = np.argsort(self._group, kind="stable")
        self._ends = np.cumsum(sizes)
        self._begins = self._ends - sizes
        self._census = np.zeros((len(firsts), len(classes)), dtype=np.int64)
        np.add.at(self._census, (self._group, self.labels), 1)
        self._voters = self._census[self._targets]
        at_home = np.flatnonzero(self._targets == self._group[self._rows])
        self._voters[at_home, self.labels[self._rows[at_home]]] -= 1

    @property
    def baseline(self) -> float:
        """The accuracy of always guessing the commonest class."""
        return self._percent(np.bincount(self.labels).max())

    @property
    def tied(self) -> Mask:
        """The rows that have more than one nearest neighbour."""
        return np.asarray(self._votes().sum(axis=1) > 1)

    @property
    def chances(self) -> Matrix:
        """For each row, the share of its nearest neighbours that are of its own class."""
        votes = self._votes()
        return np.asarray(votes[np.arange(self.size), self.labels] / votes.sum(axis=1))

    def bounds(self) -> Span:
        """The lowest and highest accuracy that any way of settling ties gives."""
        chances = self.chances
        return self._percent((chances == 1).sum()), self._percent((chances > 0).sum())

    def in_order(self, *, last: bool = False, exact: bool = False) -> float:
        """The first (or last) of the tied rows wins. Without `exact`, floating point decides
        which distances are equal."""
        picks = self._picks(last)
        best = np.maximum if last else np.minimum
        ranked = np.where(self._closest(exact), picks, -1 if last else self.size)
        return self._percent(
            (self.labels[best.reduceat(ranked, self._starts)] == self.labels).sum()
        )

    def in_order_span(self, *, last: bool = False) -> Span:
        """What `in_order` gives when the distances are summed or scaled some other way."""
        right = self.labels[self._picks(last)] == self.labels[self._rows]
        ends = [self.in_order(last=last, exact=exact) for exact in (False, True)]
        ends += self._by_chance(self._mean_over_links(right))
        return min(ends), max(ends)

    def at_random(self) -> Span:
        return self._by_chance(self.chances)

    def vote_with_coin(self) -> Span:
        """Tied rows vote and a coin settles draws, as in R's `knn.cv`."""
        votes = self._votes()
        leading = votes == votes.max(axis=1, keepdims=True)
        return self._by_chance(leading[np.arange(self.size), self.labels] / leading.sum(axis=1))

    def vote(self, *, last: bool = False, exact: bool = False) -> float:
        """Tied rows vote and the first (or last) class takes draws, as in Weka's IBk."""
        winners = _winners(self._votes(self._closest(exact)), last)
        return self._percent((winners == self.labels).sum())

    def vote_span(self, *, last: bool = False) -> Span:
        """What `vote` gives when the distances are summed or scaled some other way."""
        right = _winners(self._voters, last) == self.labels[self._rows]
        ends = [self.vote(last=last, exact=exact) for exact in (False, True)]
        ends += self._by_chance(self._mean_over_links(right))
        return min(ends), max(ends)

    def including_self(self) -> list[float]:
        """What comes out if a row may be its own neighbour: if the first of its duplicates wins,
        if the last does, and if they vote."""
        guesses = [
            self.labels[self._members[self._begins]],
            self.labels[self._members[self._ends - 1]],
            _winners(self._census, last=False),
        ]
        return [self._percent((guess[self._group] == self.labels).sum()) for guess in guesses]

    def _picks(self, last: bool) -> Indices:
        """For each link, the first or last row of its group other than the row itself."""
        place = (self._ends - 1 if last else self._begins)[self._targets]
        is_self = self._members[place] == self._rows
        return np.asarray(self._members[place + is_self * (-1 if last else 1)])

    def _closest(self, exact: bool) -> Mask:
        least = np.minimum.reduceat(self._distances, self._starts)[self._rows]
        return np.asarray(self._distances <= least * (1 + 1e-9 * exact))

    def _votes(self, links: Mask | None = None) -> NDArray[np.int64]:
        voters = self._voters if links is None else self._voters * links[:, None]
        return np.add.reduceat(voters, self._starts, axis=0)

    def _mean_over_links(self, values: Mask) -> Matrix:
        return np.asarray(np.bincount(self._rows, values) / np.bincount(self._rows))

    def _by_chance(self, chances: Matrix) -> Span:
        """The likely range when each row is right with its own chance."""
        mean, reach = chances.sum(), _SPREAD * np.sqrt((chances * (1 - chances)).sum())
        low = max(np.floor(mean - reach), (chances == 1).sum())
        high = min(np.ceil(mean + reach), (chances > 0).sum())
        return self._percent(low), self._percent(high)

    def _percent(self, rows: Any) -> float:
        return 100 * float(rows) / self.size


def _winners(votes: NDArray[np.int64], last: bool) -> Indices:
    return np.asarray(votes.shape[1] - 1 - votes[:, ::-1].argmax(1) if last else votes.argmax(1))
