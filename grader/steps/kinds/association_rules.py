from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, get_args

from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.shapes.rule_set import MOST_ENTRIES, Key, Measure, RuleSet, RuleSetStep
from grader_reference.association import Rule, TooMany, candidate_rules

_MOST_CANDIDATES = 200_000
_NOISE = 1e-9


class AssociationRules(RuleSetStep):
    """Every rule with enough support and confidence, or the best few, with their measures.

    A rule exactly on the confidence or lift threshold is optional, as rounding decides it.
    """

    rules = True
    conventions: ClassVar[Mapping[str, tuple[Any, ...]]] = {
        "right_side": ("several items", "one item"),
        **RuleSetStep.conventions,
    }
    mistakes = (
        *RuleSetStep.mistakes,
        Mistake("default_confidence", confidence=0.8),
        Mistake("default_confidence", confidence=0.9),
        Mistake("confidence_ignored", confidence=0.0),
        Mistake("first_ten_only", top=10),
    )
    usual_names = ("rules", "apriori", "associations")

    confidence: float = Field(default=0.8, ge=0, le=1)
    """The least confidence."""
    lift: float = Field(default=0, ge=0, allow_inf_nan=False)
    """The least lift."""
    top: int | None = Field(default=None, ge=1)
    """Ask only for this many rules, the best by `rank_by`. Ties for the last place go any way."""
    rank_by: Measure = "confidence"
    """The measure that orders the rules."""
    measures: list[Measure] = ["support", "confidence"]
    """The measures that must be given. Any others that are given are checked too."""

    def wanted(self) -> Sequence[str]:
        return self.measures

    def slips(self) -> list[Mistake]:
        ours = ({"confidence": self.confidence}, {"top": self.top})
        return [slip for slip in super().slips() if slip.way not in ours]

    def compute(
        self,
        table: Table,
        *,
        right_side: str = "several items",
        least_count: str = "up",
        absences: bool = False,
        max_size: int | None = None,
        confidence: float | None = None,
        top: int | None = None,
    ) -> RuleSet:
        baskets, counts = self.mine(table, least_count, absences, max_size)
        least = self.confidence if confidence is None else confidence

        def margin(rule: Rule) -> float:
            return min(rule.confidence - least, rule.lift - self.lift)

        try:
            rules = [
                rule
                for rule in candidate_rules(counts, len(baskets.present), _MOST_CANDIDATES)
                if margin(rule) > -_NOISE and (right_side != "one item" or len(rule.right) == 1)
            ]
        except TooMany as excess:
            raise self.explosion(str(excess)) from None
        if not rules:
            raise CannotApply("no rule passes the thresholds: lower `support` or `confidence`")
        by = "confidence" if top else self.rank_by
        rules.sort(key=lambda r: (-getattr(r, by), -r.both, sorted(r.left), sorted(r.right)))
        top = top or self.top
        if top is None and len(rules) > MOST_ENTRIES:
            raise self.explosion(f"{len(rules):,} rules")
        if top is None or top >= len(rules):
            borderline = [rule for rule in rules if margin(rule) <= _NOISE and least < 1]
            every, optional = _entries(rules), _entries(borderline)
            required = {key: row for key, row in every.items() if key not in optional}
            return RuleSet(baskets, required, optional, shown=len(rules))
        last = getattr(rules[top - 1], by)
        above = [rule for rule in rules if getattr(rule, by) > last + _NOISE]
        tied = [rule for rule in rules if abs(getattr(rule, by) - last) <= _NOISE]
        return RuleSet(baskets, _entries(above), _entries(tied), fewest=top, shown=top)


def _entries(rules: Sequence[Rule]) -> dict[Key, dict[str, float]]:
    names = get_args(Measure)
    return {(rule.left, rule.right): {n: getattr(rule, n) for n in names} for rule in rules}
