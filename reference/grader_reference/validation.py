"""k-NN on held-out rows, cross-validation, and ROC curves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grader_reference.columns import Codes, Floats
from grader_reference.nearest import TIE
from grader_reference.scaling import Method, shift_and_scale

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
    points, group = np.unique(train, axis=0, return_inverse=True)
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
    if len(points) > k + _SPARE:  # where the ties run past what was fetched, anyone may be next
        tied = np.where(level[:, -1:], np.maximum(tied, places), tied)
    # At best a class fills the open places itself, and the rest are spread thinly over its rivals.
    taken = np.minimum(tied, places)
    best = sure + taken
    room = np.clip(best[:, :, None] - sure[:, None, :], 0, tied[:, None, :])
    spare = room.sum(axis=2) - np.einsum("icc->ic", room)
    can_win = (best >= sure.max(axis=1, keepdims=True)) & (spare >= places - taken)
    everyone = sure + tied  # R and Weka let all the tied rows vote
    return Votes(shares, can_win | (everyone == everyone.max(axis=1, keepdims=True)))


def _nearest(points: Floats, test: Floats, count: int, power: int) -> tuple[Floats, Codes]:
    from sklearn.neighbors import NearestNeighbors

    centre = points.mean(axis=0)  # a search by dot products loses precision far from the origin
    method = "kd_tree" if points.shape[1] <= 8 else "brute"
    search = NearestNeighbors(n_neighbors=count, p=power, algorithm=method).fit(points - centre)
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


def accuracy_bounds(votes: Votes, y: Codes, weights: Floats | None = None) -> tuple[float, float]:
    """The lowest and highest accuracy that ties allow."""
    may = votes.possible[np.arange(len(y)), y]
    must = may & (votes.possible.sum(axis=1) == 1)
    return float(np.average(must, weights=weights)), float(np.average(may, weights=weights))


def accuracy_range(
    points: Floats, y: Codes, k: int, test_share: float, *, every_row: bool
) -> tuple[float, float, float]:
    """The lowest, typical and highest accuracy when a random `test_share` of the rows is held out.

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
    reach = _SPREAD * np.sqrt(variance) + 1 / (rows * (1 if every_row else test_share))
    return (
        max(float(mean - reach), 0),
        float(np.median(right.mean(axis=1))),
        min(float(mean + reach), 1),
    )


def roc(positive: NDArray[np.bool_], scores: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates at each corner of the curve."""
    from sklearn.metrics import roc_curve

    false, true, _ = roc_curve(positive, scores)
    return false, true
