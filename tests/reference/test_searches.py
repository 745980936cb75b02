"""The short cuts must give just what scikit-learn gives when it is asked plainly."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from grader_reference.searches import by_query, by_second_neighbour


def full_of_ties(seed):
    random = np.random.default_rng(seed)
    shape = random.choice([9, 60, 700]), random.choice([1, 2, 5, 16])
    values = random.integers(-2, 6, shape) * (random.random(shape) < 0.4) / 7
    return values, random.integers(0, 3, len(values))


@pytest.mark.parametrize("algorithm", ["auto", "brute", "kd_tree", "ball_tree"])
def test_a_query_that_leaves_each_row_out(algorithm):
    for seed in range(20):
        values, codes = full_of_ties(seed)
        for k in (1, 5):
            model = KNeighborsClassifier(k, algorithm=algorithm).fit(values, codes)
            plain = 100 * model.score(None, codes)
            assert by_query(values, codes, algorithm, [k]) == [pytest.approx(plain)]


def test_the_second_neighbour():
    for seed in range(20):
        values, codes = full_of_ties(seed)
        second = NearestNeighbors(n_neighbors=2).fit(values).kneighbors(values)[1][:, 1]
        plain = 100 * np.mean(codes[second] == codes)
        assert by_second_neighbour(values, codes) == pytest.approx(plain)
