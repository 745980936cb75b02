"""k-NN on held-out rows, cross-validation, and ROC curves."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader_reference.columns import Codes, Floats
from grader_reference.nearest import TIE
from grader_reference.scaling import Method, shift_and_scale

Span = tuple[float, float]

_SPARE = 8  # neighbours fetched beyond k, in which to see ties for the last place
_SPREAD = 4  # standard deviations allowed for the luck of the folds
_MOST_SAMPLED = 2000  # test rows enough to estimate a range of accuracies


@dataclass(frozen=True, eq=False)
class Votes:
    """`shares` is each class's part of the vote. `possible` marks every class that could win
    under some way of settling ties in distance and in the vote."""

    shares: Floats
    possible: NDArray[np.bool_]

    @property
    def winners(self) -> Codes:
        return np.asarray(self.shares.argmax(axis=1))


def knn(train: Floats, y: Codes, test: Floats, k: int, classes: int, power: int = 2) -> Votes:
    """The vote of each test row's k nearest training rows; `power` 1 is Manhattan distance."""
    packed = np.ascontiguousarray(train + 0.0).view(f"V{8 * train.shape[1]}").ravel()
    _, firsts, group = np.unique(packed, return_index=True, return_inverse=True)
    points = train[firsts]
    census = np.zeros((len(points), classes), np.int32)  # identical rows count as one neighbour
    np.add.at(census, (group, y), 1)
    distances, found = _nearest(points, test, min(k + _SPARE, len(points)), power)
    voters = census[found]
    last = (voters.sum(axis=2).cumsum(axis=1) >= k).argmax(axis=1)
    reach = distances[np.arange(len(test)), last][:, None]
    inside = distances < reach * (1 - TIE)
    level = ~inside & (distances <= reach * (1 + TIE))
    sure, tied = ((voters * rows[:, :, None]).sum(axis=1) for rows in (inside, level))
    places = k - sure.sum(axis=1, keepdims=True)
    shares = (sure + tied * places / tied.sum(axis=1, keepdims=True)) / k
    everyone = sure + tied  # R and Weka let all the tied rows vote
    if len(points) > k + _SPARE:  # where the ties run past what was fetched, anyone may be next
        tied = np.where(level[:, -1:], np.maximum(tied, places), tied)
    # At best a class fills the open places itself, and the rest are spread thinly over its rivals.
    taken = np.minimum(tied, places)
    best = sure + taken
    room = np.clip(best[:, :, None] - sure[:, None, :], 0, tied[:, None, :])
    spare = room.sum(axis=2) - np.einsum("icc->ic", room)
    can_win = (best >= sure.max(axis=1, keepdims=True)) & (spare >= places - taken)
    return Votes(shares, can_win | _leading(everyone) | _leading(shares))


def _leading(votes: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(votes == votes.max(axis=1, keepdims=True))


def _nearest(points: Floats, test: Floats, count: int, power: int) -> tuple[Floats, Codes]:
    if points.shape[1] <= 8 or len(points) <= 2000:
        from scipy.spatial import KDTree

        # Points that are stored, and asked about, in a tree's own order are twice as quick.
        stored, asked = KDTree(points).indices, KDTree(test).indices
        distances, found = KDTree(points[stored], 32).query(
            test[asked], range(1, count + 1), p=power
        )
        back = np.argsort(asked)
        return distances[back], stored[found[back]]
    from sklearn.neighbors import NearestNeighbors

    centre = points.mean(axis=0)  # a search by dot products loses precision far from the origin
    search = NearestNeighbors(n_neighbors=count, p=power, algorithm="brute").fit(points - centre)
    distances, found = search.kneighbors(test - centre)
    return distances, found


def cross_validated(
    points: Floats, y: Codes, folds: Codes, k: int, scaling: Method | None = None
) -> Votes:
    """Each row's vote from the rows of the other folds, which also set the `scaling`."""
    classes = int(y.max()) + 1
    votes = Votes(np.zeros((len(y), classes)), np.zeros((len(y), classes), bool))
    for fold in np.unique(folds):
        held = folds == fold
        scaled = points / shift_and_scale(points[~held], scaling)[1] if scaling else points
        part = knn(scaled[~held], y[~held], scaled[held], k, classes)
        votes.shares[held], votes.possible[held] = part.shares, part.possible
    return votes


def dealt_folds(y: Codes, count: int) -> Codes:
    """Stratified folds with nothing random: the rows of each class are dealt out in turn."""
    folds = np.empty(len(y), np.intp)
    folds[np.argsort(y, kind="stable")] = np.arange(len(y)) % count
    return folds


def block_folds(y: Codes, count: int) -> Codes:
    """scikit-learn's default folds: each class is cut into blocks, with no shuffling."""
    from sklearn.model_selection import StratifiedKFold

    folds = np.empty(len(y), np.intp)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about classes with fewer rows than there are folds
        for fold, (_, held) in enumerate(StratifiedKFold(count).split(y, y)):
            folds[held] = fold
    return folds


@dataclass(frozen=True)
class Accuracy:
    """`likely` is what real tie rules, or random folds, give. Nothing lies outside `possible`."""

    value: float
    likely: Span
    possible: Span

    @property
    def error(self) -> "Accuracy":
        spans = ((1 - high, 1 - low) for low, high in (self.likely, self.possible))
        return Accuracy(1 - self.value, *spans)


def accuracy(votes: Votes, y: Codes, weights: Floats | None = None) -> Accuracy:
    own = np.arange(len(y)), y
    may, choices = votes.possible[own], votes.possible.sum(axis=1)
    at_random = may * votes.shares[own] / (votes.shares * votes.possible).sum(axis=1)
    value, chance, low, high = (
        float(np.average(right, weights=weights))
        for right in (votes.winners == y, at_random, may & (choices == 1), may)
    )
    reach = _SPREAD * float(np.sqrt((may & (choices > 1)).sum())) / 2 / len(y)
    likely = max(min(value, chance) - reach, low), min(max(value, chance) + reach, high)
    return Accuracy(value, likely, (low, high))


def accuracy_range(
    points: Floats, y: Codes, k: int, test_share: float, *, every_row: bool
) -> Accuracy:
    """The accuracies that come out when a random `test_share` of the rows is held out.

    With `every_row`, as in cross-validation, each row is tested once. Otherwise only one share is.
    """
    rows, classes = len(y), int(y.max()) + 1
    random = np.random.RandomState(0)  # the one generator whose stream NumPy never changes
    tested = random.permutation(rows)[:_MOST_SAMPLED]
    count = min(rows, int((k + 2) / (1 - test_share)) * 2 + 2 * _SPARE)
    found = _nearest(points, points[tested], count, 2)[1]
    voters = np.eye(classes)[y[found]] * (found != tested[:, None])[:, :, None]
    right = np.empty((200, len(tested)))
    for run in right:
        held = random.random_sample(rows) < test_share
        present = voters * ~held[found][:, :, None]
        votes = (present * (present.sum(axis=2).cumsum(axis=1) <= k)[:, :, None]).sum(axis=1)
        run[:] = (votes + random.random_sample(votes.shape) / 2).argmax(axis=1) == y[tested]
    mean, chances = right.mean(), right.mean(axis=0)
    # Rows in different folds are judged apart, so a whole run varies more than folds really do.
    variance = max(right.mean(axis=1).var() * len(tested), (chances * (1 - chances)).mean()) / rows
    if not every_row:
        variance += mean * (1 - mean) * (1 - test_share) / (rows * test_share)
    variance += mean * (1 - mean) * (1 / len(tested) - 1 / rows)
    scored = rows if every_row else max(round(rows * test_share), 1)
    reach = _SPREAD * np.sqrt(variance) + 1 / scored
    span = max(float(mean - reach), 0), min(float(mean + reach), 1)
    return Accuracy(round(mean * scored) / scored, span, span)


def roc(positive: NDArray[np.bool_], scores: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates at each corner of the curve."""
    from sklearn.metrics import roc_curve

    false, true, _ = roc_curve(positive, scores)
    return false, true
