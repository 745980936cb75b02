from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.shapes.rule_set import RuleSet, RuleSetStep


class FrequentItemsets(RuleSetStep):
    """Every itemset with enough support, and that support as a count or a share.

    If every column is yes or no, the columns are the items. Otherwise each value is one.
    """

    usual_names = ("itemsets", "frequent", "item sets")

    def compute(
        self,
        table: Table,
        *,
        least_count: str = "up",
        absences: bool = False,
        max_size: int | None = None,
    ) -> RuleSet:
        baskets, counts = self.mine(table, least_count, absences, max_size)
        if not counts:
            raise CannotApply(f"no item has a support of {self.support:g}: lower `support`")
        ordered = sorted(counts, key=lambda itemset: (-counts[itemset], sorted(itemset)))
        rows = len(baskets.present)
        return RuleSet(baskets, {(s, frozenset()): {"support": counts[s] / rows} for s in ordered})
