"""The shape of a step whose answer puts each row in a group. The groups' names do not matter."""

import numpy as np
import pandas as pd

from grader.readers.answers.row_lists import Listed
from grader.steps.base import Value
from grader.steps.shapes.row_list import Lists, RowListStep
from grader_reference.columns import Codes


class PartitionStep(RowListStep[Value]):
    """A kind adds `length`, and a `match` that verifies one of `partitions`."""

    def plausible(self, listed: Listed, expected: Value) -> bool:
        if listed.values.isna().any():
            return False
        return listed.numbers is None or bool((listed.numbers == np.rint(listed.numbers)).all())

    def partitions(self, given: Lists, expected: Value, groups: int) -> list[Codes]:
        """Each reading of the answer with its groups numbered from 0, the likeliest first."""
        found = [pd.factorize(one.values)[0] for one in self.candidates(given, expected)]
        return sorted(found, key=lambda codes: abs(int(codes.max()) + 1 - groups))


def same_partition(one: Codes, other: Codes) -> bool:
    return np.array_equal(pd.factorize(one)[0], pd.factorize(other)[0])
