"""What one student may have had at each step, which is what later steps are recomputed from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product

from grader.engine.replay import Basis, Replays, Slip, digest
from grader.model.findings import Note
from grader.model.table import Table
from grader.steps.base import Dataset, Item

_MOST_GUESSES = 8  # for a step that was not handed in, where the possibilities multiply
_MOST_EARLIER_SLIPS = 48  # carried through one step, since they multiply down a chain
_PLACES = (3, 4, 5, 6)


@dataclass
class Entry:
    honest: list[Basis]  # with no mistakes, but with the student's free choices
    theirs: list[Basis] = field(default_factory=list)  # from their own work, likeliest first
    item: Item | None = None
    unread: tuple[str, ...] = ()  # items, up to this one, whose answers could not be read
    rivals: list[Basis] = field(default_factory=list)  # if a choice of theirs was misread

    @property
    def bases(self) -> list[Basis]:
        return _distinct([*self.theirs, *self.honest])


class Lineage:
    def __init__(self, replays: Replays, sources: Mapping[str, Basis]) -> None:
        self._replays = replays
        self._entries = {name: Entry([basis]) for name, basis in sources.items()}
        self._charged: dict[tuple[Dataset | None, str], str] = {}

    def bases(self, item_id: str) -> list[Basis]:
        return self._entries[item_id].bases if item_id in self._entries else []

    def inputs(self, item: Item) -> list[tuple[Basis, ...]]:
        """Every set of inputs that the student may have used, the likeliest first."""
        return list(product(*map(self.bases, item.inputs)))

    def record(
        self,
        item: Item,
        shown: Sequence[Basis],
        *,
        explained: bool,
        unread: bool,
        rivals: Sequence[Basis] = (),
    ) -> None:
        """`shown` is what the hand-in gave for the item, if anything."""
        parents = [self._entries[name] for name in item.inputs]
        doubtful = {name: None for parent in parents for name in parent.unread}
        entry = Entry([], list(shown), item, rivals=list(rivals))
        entry.unread = () if shown else (*doubtful, *([item.id] if unread else []))
        if item.step.free and item.step.marks:
            entry.honest = [replace(basis, own_errors=frozenset()) for basis in shown]
            entry.theirs = []
        else:
            entry.honest = self._derived(item, [parent.honest for parent in parents])
            if not explained:
                entry.theirs += self._derived(item, [p.theirs or p.honest for p in parents])
                entry.rivals = self._derived(item, self._rival_choices(item))
        self._entries[item.id] = entry

    def inputs_if_misread(self, item: Item) -> list[tuple[Basis, ...]]:
        return list(product(*self._rival_choices(item)))

    def _rival_choices(self, item: Item) -> list[list[Basis]]:
        parents = [self._entries[name] for name in item.inputs]
        if not any(parent.rivals for parent in parents):
            return [[]]
        return [parent.rivals or parent.bases[:1] for parent in parents]

    def inputs_with_unseen_slips(self, item: Item) -> list[tuple[Basis, ...]]:
        """Inputs with one mistake that the student's earlier files did not show."""
        found = []
        likeliest = [self.bases(name)[:1] for name in item.inputs]
        for position, name in enumerate(item.inputs):
            choices = [*likeliest[:position], self._slipped(name), *likeliest[position + 1 :]]
            found += list(product(*choices))
        return found

    def slips_repeated(self, item: Item) -> Iterator[Basis]:
        """The item's value if an earlier step was put off until after it, and done wrongly."""
        for earlier in self._before(item):
            if earlier.step.repeatable:
                for basis in self._skipping(item, earlier):
                    yield from self._with_each_slip(earlier, [basis])

    def inputs_rounded(self, item: Item) -> list[tuple[Basis, ...]]:
        """Inputs as they may have been used, if their files show fewer digits or are left out."""
        likeliest = self.inputs(item)[0]
        return [tuple(self._rounded(basis, places) for basis in likeliest) for places in _PLACES]

    def charge(self, mistake: str, item: Item) -> str | None:
        """Charge a mistake to this item, unless it was charged on this dataset: then say where."""
        charged_at = self._charged.setdefault((item.dataset, mistake), item.id)
        return None if charged_at == item.id else charged_at

    def unread_before(self, item: Item) -> list[str]:
        return [name for parent in item.inputs for name in self._entries[parent].unread]

    def why_unknown(self, item: Item) -> Note:
        return Note("input_unknown", {"earlier": self._unknown_choices(item)})

    def _unknown_choices(self, item: Item) -> list[str]:
        found: dict[str, None] = {}
        for name in item.inputs:
            if not (entry := self._entries[name]).bases and entry.item:
                found |= dict.fromkeys(self._unknown_choices(entry.item) or [name])
        return list(found)

    def _derived(self, item: Item, inputs: Iterable[Sequence[Basis]]) -> list[Basis]:
        runs = product(product(*inputs), item.step.ways())
        return [self._replays.step(item, way, bases) for bases, way in islice(runs, _MOST_GUESSES)]

    def _rounded(self, basis: Basis, places: int) -> Basis:
        def make() -> object:
            value = self._replays.value(basis)
            if isinstance(value, Table):
                return replace(value, fields=value.fields.round(places))
            return value

        return replace(basis, key=digest("rounded", basis.key, places), make=make)

    def _before(self, item: Item) -> list[Item]:
        parents = [parent for name in item.inputs if (parent := self._entries[name].item)]
        return list(dict.fromkeys([*parents, *(i for p in parents for i in self._before(p))]))

    def _skipping(self, item: Item, skipped: Item) -> list[Basis]:
        def of(name: str) -> list[Basis]:
            parent = self._entries[name].item
            if parent is skipped:
                return self.bases(skipped.inputs[0])[:1]
            if parent and skipped in self._before(parent):
                return self._skipping(parent, skipped)
            return self.bases(name)[:1]

        return self._derived(item, map(of, item.inputs))[:1]

    def _with_each_slip(self, item: Item, inputs: Sequence[Basis]) -> list[Basis]:
        return [
            replace(
                self._replays.step(item, {**way, **slip.way}, inputs),
                slips=frozenset([Slip(item.id, slip.code)]),
            )
            for slip in item.step.slips()
            for way in item.step.ways_to_slip()
        ]

    def _slipped(self, item_id: str) -> list[Basis]:
        entry = self._entries[item_id]
        if (item := entry.item) is None or not item.step.telling or not self.inputs(item):
            return []
        found = self._with_each_slip(item, self.inputs(item)[0])
        earlier = product(item.step.ways(), self.inputs_with_unseen_slips(item))
        runs = islice(earlier, _MOST_EARLIER_SLIPS)
        return found + [self._replays.step(item, way, inputs) for way, inputs in runs]


def _distinct(bases: Iterable[Basis]) -> list[Basis]:
    """One basis for each key, in order. A value that honest work gives rests on no error."""
    kept: dict[str, Basis] = {}
    for basis in bases:
        if basis.key not in kept or not basis.own_errors:
            kept[basis.key] = basis
    return list(kept.values())
