"""Every convention and mistake of Coursework 1's kinds, planted in generated data."""

from support.assignments import all_mistakes, plant_everything
from support.small import small_coursework


def test_conventions_are_credited_and_mistakes_named_once():
    evaluators = [small_coursework(seed) for seed in (1, 2)]
    named = set().union(*map(plant_everything, evaluators))
    assert named >= all_mistakes(evaluators[0])
