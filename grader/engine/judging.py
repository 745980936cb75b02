"""Decide one answer: accepted conventions, then the student's own inputs, then known mistakes."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, combinations, product
from typing import Any

from grader.engine.lineage import Lineage
from grader.engine.replay import Basis, Failed, Replays, usable
from grader.model.findings import Note, Verdict
from grader.steps.base import (
    CONVENTION_NOT_ACCEPTED,
    VERSIONS_SWAPPED,
    Answer,
    Item,
    Match,
    Mistake,
    Step,
    Way,
)

Inputs = tuple[Basis, ...]

FILE_GUESSED = "file_guessed"


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    notes: tuple[Note, ...] = ()
    mistakes: tuple[str, ...] = ()
    conventions: Mapping[str, str] = field(default_factory=dict)
    matched: Basis | None = None  # what the answer turned out to be
    expected: Basis | None = None  # what it should be, given the student's own inputs


@dataclass(frozen=True)
class Fit:
    basis: Basis
    way: Way
    match: Match


@dataclass
class Judge:
    """Judges the answers to one item. `sibling` is its other version, with that one's answer."""

    item: Item
    replays: Replays
    lineage: Lineage
    sibling: tuple[Item, Answer[Any] | None] | None = None

    @property
    def step(self) -> Step[Any, Any]:
        return self.item.step

    def judge(self, answer: Answer[Any]) -> Judgement:
        if answer.value is None:
            return Judgement(Verdict.REVIEW, (answer.doubt,) if answer.doubt else ())
        likely = self.lineage.inputs(self.item)
        if not likely:
            return Judgement(Verdict.REVIEW, (self.lineage.why_unknown(self.item),))
        judgement = self._decide(answer.value, likely)
        if judgement.verdict.credited:
            return judgement
        misread = self.lineage.inputs_if_misread(self.item)
        if _first(self._fits(self.item, self.step, answer.value, misread, self.step.ways())):
            judgement = Judgement(Verdict.REVIEW, (Note("fits_another_choice"),))
        # A named mistake was made on the student's own inputs, whatever else is nearer.
        inputs = likely[:1] if judgement.mistakes else likely
        expected = judgement.expected or self._expected(answer.value, inputs)
        judgement = replace(judgement, expected=expected)
        if judgement.verdict is Verdict.WRONG and usable(value := self.replays.value(expected)):
            judgement = _with(judgement, *self.step.differences(answer.value, value))
        doubt = answer.doubt or self._doubt_in_inputs(judgement, likely)
        if doubt and doubt.code == FILE_GUESSED and self.step.telling and judgement.mistakes:
            return judgement  # to reproduce a whole table is proof of what it was meant for
        if doubt is None:
            return judgement
        return _with(replace(judgement, verdict=Verdict.REVIEW), replace(doubt, shows_verdict=True))

    def _decide(self, given: Any, likely: Sequence[Inputs]) -> Judgement:
        clean_first = sorted(likely, key=lambda inputs: any(b.own_errors for b in inputs))
        flawed = long_shot = None
        for fit in self._accepted_fits(self.step, given, clean_first):
            if fit.match.long_shot and not self._other_version_fits():
                long_shot = long_shot or fit
            elif fit.match.flaw is None:
                return self._credit(fit)
            else:
                flawed = flawed or fit
        if long_shot:
            return self._diagnose(given, likely) or Judgement(Verdict.REVIEW, long_shot.match.notes)
        if self.step.accept and (fit_anyway := self._unaccepted_fit(given, clean_first)):
            used = _conventions(fit_anyway)
            refused = {
                n: c for n, c in used.items() if c not in map(str, self.step.accept.get(n, [c]))
            }
            return self._fault(fit_anyway, [CONVENTION_NOT_ACCEPTED], used=refused)
        if flawed and flawed.match.partial:  # a known mistake may say more
            return self._diagnose(given, likely, flawed) or Judgement(Verdict.WRONG)
        if flawed and flawed.match.flaw:
            return self._fault(flawed, [flawed.match.flaw])
        for inputs, way in product(likely, self.step.ways()):
            basis = self.replays.step(self.item, way, inputs)
            if usable(value := self.replays.value(basis)) and (
                doubt := self.step.doubt(given, value)
            ):
                return Judgement(Verdict.REVIEW, (doubt,), expected=basis)
        return self._diagnose(given, likely) or Judgement(Verdict.WRONG)

    # Honest work

    def _accepted_fits(
        self, step: Step[Any, Any], given: Any, inputs: Sequence[Inputs]
    ) -> Iterator[Fit]:
        yield from self._fits(self.item, step, given, inputs, step.ways())
        for way in step.costly_ways():  # the cheapest first, on every input before the next
            yield from self._fits(self.item, step, given, inputs, [way])

    def _unaccepted_fit(self, given: Any, inputs: Sequence[Inputs]) -> Fit | None:
        fits = self._accepted_fits(self.step.model_copy(update={"accept": {}}), given, inputs)
        return next((fit for fit in fits if fit.match.flaw is None), None)

    def _other_version_fits(self) -> bool:
        """A long shot is not believed beside a wrong answer for the other version."""
        if not self.sibling or not (answer := self.sibling[1]) or answer.value is None:
            return True
        other = self.sibling[0]
        ways = [*self.step.ways(), *self.step.costly_ways()]
        fits = self._fits(other, self.step, answer.value, self.lineage.inputs(other), ways)
        return _first(fits) is not None

    def _credit(self, fit: Fit) -> Judgement:
        verdict, notes = Verdict.CORRECT, fit.match.notes
        if fit.basis.own_errors:
            verdict = Verdict.FOLLOW_THROUGH
            notes = (Note("follow_through", {"earlier": sorted(fit.basis.own_errors)}), *notes)
        return Judgement(verdict, notes, conventions=_conventions(fit), matched=fit.basis)

    # Mistakes

    def _diagnose(
        self, given: Any, likely: Sequence[Inputs], flawed: Fit | None = None
    ) -> Judgement | None:
        slips = list(self.step.slips())
        if self.sibling:
            return self._diagnose_together(given, likely, slips)
        if not self.step.telling:
            for slip in slips:
                if not slip.rare and (fit := self._slip(given, likely, slip.way)):
                    return self._fault(fit, [slip.code])
            return None
        partly: list[tuple[Fit, list[str]]] = [(flawed, [])] if flawed else []
        for slip in slips:
            for fit in self._fits(self.item, self.step, given, likely, self._ways_of(slip.way)):
                if fit.match.flaw is None:
                    return self._charged_once(fit, [slip.code])
                if fit.match.partial:
                    partly.append((fit, [slip.code]))
        rounded = self.lineage.inputs_rounded(self.item) if self.step.filed else []
        if fit := _first(self._fits(self.item, self.step, given, rounded, self.step.ways())):
            return self._credit(fit)
        earlier = self.lineage.inputs_with_unseen_slips(self.item)
        repeated = (
            Fit(basis, {}, match)
            for basis in self.lineage.slips_repeated(self.item)
            if (match := self.replays.match(self.step, given, basis))
        )
        carried = self._fits(self.item, self.step, given, earlier, self.step.ways())
        if fit := _first(chain(carried, repeated)):
            (unseen,) = fit.basis.slips
            return self._charged_once(fit, [unseen.code], made_in=unseen.item_id)
        for one, other in combinations(slips, 2):
            compatible = one.code != other.code and not one.way.keys() & other.way.keys()
            if compatible and (fit := self._slip(given, likely, one.way | other.way)):
                return self._charged_once(fit, [one.code, other.code])
        for fit, codes in partly[:1]:
            return self._charged_once(fit, list(dict.fromkeys([*codes, str(fit.match.flaw)])))
        return None

    def _diagnose_together(
        self, given: Any, likely: Sequence[Inputs], slips: Sequence[Mistake]
    ) -> Judgement | None:
        """Prefer a mistake that explains the other version's answer too."""
        assert self.sibling is not None
        other, answer = self.sibling
        theirs = answer.value if answer else None
        other_inputs = self.lineage.inputs(other)
        ways = list(self.step.ways())

        def explains_other(inputs: Sequence[Inputs], way: Way) -> bool:
            return theirs is not None and bool(self._slip(theirs, inputs, way, other))

        swapped = _first(self._fits(other, self.step, given, other_inputs, ways))
        if swapped and explains_other(likely, {}):
            return self._fault(swapped, [VERSIONS_SWAPPED])
        alone = None
        for slip in slips:
            if (slip.rare and theirs is None) or not (fit := self._slip(given, likely, slip.way)):
                continue
            if explains_other(other_inputs, slip.way):
                return self._fault(fit, [slip.code])
            alone = alone or (None if slip.rare else self._fault(fit, [slip.code]))
        return alone or (self._fault(swapped, [VERSIONS_SWAPPED]) if swapped else None)

    def _slip(
        self, given: Any, inputs: Sequence[Inputs], way: Way, item: Item | None = None
    ) -> Fit | None:
        return _first(self._fits(item or self.item, self.step, given, inputs, self._ways_of(way)))

    def _ways_of(self, slip: Way) -> Iterable[Way]:
        if not slip:
            return self.step.ways()
        return [{**honest, **slip} for honest in self.step.ways_to_slip()]

    def _fault(self, fit: Fit, codes: Sequence[str], **facts: Any) -> Judgement:
        facts |= {"single": self.step.single, "way": dict(fit.way)}
        notes = [Note(code, facts) for code in codes if code not in _codes(fit.match.notes)]
        return Judgement(Verdict.WRONG, (*notes, *fit.match.notes), tuple(codes), matched=fit.basis)

    def _charged_once(self, fit: Fit, codes: Sequence[str], **facts: Any) -> Judgement:
        """A mistake costs marks where it first shows. Later tables with it follow through."""
        charged_at = {code: self.lineage.charge(code, self.item) for code in codes}
        fit = replace(fit, basis=replace(fit.basis, slips=frozenset()))
        if new := [code for code in codes if charged_at[code] is None]:
            return self._fault(fit, new, **facts)
        basis = replace(fit.basis, own_errors=frozenset(filter(None, charged_at.values())))
        return replace(self._credit(replace(fit, basis=basis)), conventions={})

    def _doubt_in_inputs(self, judgement: Judgement, likely: Sequence[Inputs]) -> Note | None:
        """An unexplained answer may follow from an input that could not be read or used."""
        if judgement.verdict is not Verdict.WRONG or judgement.mistakes:
            return None
        if unread := self.lineage.unread_before(self.item):
            return Note("input_unread", {"earlier": unread})
        failed = self.replays.value(self._model(likely[0]))
        if isinstance(failed, Failed):
            earlier = sorted(frozenset().union(*(basis.own_errors for basis in likely[0])))
            return Note("input_unusable", {"earlier": earlier})
        return None

    # Replaying

    def _model(self, inputs: Inputs) -> Basis:
        return self.replays.step(self.item, next(iter(self.step.ways())), inputs)

    def _expected(self, given: Any, likely: Sequence[Inputs]) -> Basis:
        """The accepted value that is nearest to the answer, or failing that the likeliest."""
        nearest, least = self._model(likely[0]), math.inf
        for inputs, way in product(likely, self.step.ways()):
            basis = self.replays.step(self.item, way, inputs)
            if usable(value := self.replays.value(basis)):
                gap = self.step.gap(given, value)
                if gap == 0:
                    return basis
                if gap < least:
                    nearest, least = basis, gap
        return nearest

    def _fits(
        self,
        item: Item,
        step: Step[Any, Any],
        given: Any,
        all_inputs: Iterable[Inputs],
        ways: Iterable[Way],
    ) -> Iterator[Fit]:
        for inputs, way in product(all_inputs, ways):
            basis = self.replays.step(item, way, inputs)
            if match := self.replays.match(step, given, basis):
                yield Fit(basis, way, match)


def _first(fits: Iterable[Fit]) -> Fit | None:
    return next((fit for fit in fits if fit.match.flaw is None), None)


def _conventions(fit: Fit) -> dict[str, str]:
    return {**{name: str(choice) for name, choice in fit.way.items()}, **fit.match.conventions}


def _codes(notes: Iterable[Note]) -> list[str]:
    return [note.code for note in notes]


def _with(judgement: Judgement, *notes: Note) -> Judgement:
    return replace(judgement, notes=(*judgement.notes, *notes))
