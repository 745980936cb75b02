"""Find a dataset's histograms among the figures of a report, or in loose picture files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from grader.model.findings import Location, Note
from grader.model.report import Report, Role, enclosing
from grader.steps.base import Answer, Context, Item
from grader.steps.locating.report_parts import by_dataset, dataset_names
from grader.steps.shapes.histograms.counts import RANGES, Sample
from grader.steps.shapes.histograms.drawn import Drawn
from grader.steps.shapes.histograms.sources import Source, in_file, in_report, whole_pages

MOST_FIGURES = 200  # that are measured in a report, or among the loose files
MOST_SERIES = 400
_MOST_FOR_OCR = 4


def figure_answers(
    item: Item, context: Context, sample: Sample, own: Callable[[], Sample | None]
) -> list[Answer[Drawn]]:
    """The report's answer and, unless that is right, the answer in loose files.

    `own` gives the student's version of the sample.
    """
    others = [o for o in context.items if o.step.id == item.step.id and o.dataset != item.dataset]
    rivals = [context.reference(other.id)[0].sample for other in others]
    search = _Search(item.dataset.id if item.dataset else "", sample, own, rivals)
    report, memo = context.work.report, context.work.memo
    reported = _in_report(report, context, search) if report else None
    if reported and reported.value and reported.value.is_right(sample):
        return [reported]
    if "charts in files" not in memo:
        files = [f for f in context.work.hand_in.files if not report or f.path != report.path]
        names = dataset_names(context)
        memo["charts in files"] = [source for file in files for source in in_file(file, names)]
    loose = search.answer(memo["charts in files"])
    # Files that only supplement a report need not hold the whole set.
    if reported and loose and loose.value and len(loose.value.series) < search.wanted:
        loose = None
    return [answer for answer in (reported, loose) if answer]


def _in_report(report: Report, context: Context, search: "_Search") -> Answer[Drawn] | None:
    if "charts in the report" not in (memo := context.work.memo):
        sections = by_dataset(report, dataset_names(context))
        memo["charts in the report"] = sections, in_report(report, sections)
    sections, sources = memo["charts in the report"]
    section = sections.get(search.dataset, [])
    if answer := search.answer(sources, sure=report.confident, placed=bool(section)):
        return answer
    # A drawing may have been taken for a table.
    if answer := search.answer(whole_pages(report, section), sure=False):
        return answer
    if tables := [block for block in section if block.role is Role.TABLE]:
        return Answer(None, report.locate(tables[0]), Note("figure_unmeasured"))
    cause = Note("unreadable", {"name": report.path, "cause": report.doubt})
    return None if report.confident else Answer(None, Location(report.path), cause)


@dataclass(frozen=True)
class _Search:
    dataset: str
    sample: Sample
    own_sample: Callable[[], Sample | None]
    rivals: Sequence[Sample]  # the other datasets

    @property
    def wanted(self) -> int:
        return len(self.sample.cells(self.sample.asked))

    def answer(
        self, sources: Sequence[Source], *, sure: bool = True, placed: bool = True
    ) -> Answer[Drawn] | None:
        """`sure` says that no figure was overlooked, `placed` that the dataset has a section."""
        if len(sources) > MOST_FIGURES:
            sources = sorted(sources, key=lambda source: source.dataset is None)[:MOST_FIGURES]
            sure = False
        own = [source for source in sources if source.dataset == self.dataset]
        if (drawn := _drawn(own, sure)).is_right(self.sample):
            return self._credited(drawn, own)
        unnamed = [s for s in sources if s.dataset is None and (s.series or not placed)]
        # Headings can mislead, but the shapes tell which dataset a figure is of.
        pool = [*own, *unnamed] if own else sources
        wider = _drawn(pool, sure) if len(pool) > len(own) else drawn
        if wider is not drawn:
            wider.datasets += self._rivals_in(wider)
        # A lone tall bar looks the same in any dataset, and must not count for two.
        if wider.is_right(self.sample) and len(wider.series) >= wider.datasets * self.wanted:
            return self._credited(wider, pool)
        if not own:
            unexplained = unnamed if placed and not wider.is_right(self.sample) else sources
            note = Note("figure_not_found")
            return Answer(None, _place(unexplained), note) if unexplained else None
        if not drawn.series:
            return Answer(None, _place(own), Note("figure_unmeasured"))
        if drawn.judged(self.sample, RANGES).mistake:
            return Answer(drawn, _place(own))
        found_elsewhere = _drawn(sources, sure).holds(self.sample)
        is_foreign = drawn.share_that_fits(self.sample) < 0.5
        if is_foreign and (found_elsewhere or self._rivals_in(drawn)):
            return Answer(None, _place(own), Note("figure_misplaced"))
        return Answer(
            replace(drawn, complete=False) if unnamed or found_elsewhere else drawn, _place(own)
        )

    def _rivals_in(self, drawn: Drawn) -> int:
        return sum(map(drawn.holds, self.rivals))

    def _credited(self, drawn: Drawn, sources: Sequence[Source]) -> Answer[Drawn]:
        outcome = drawn.judged(self.sample, RANGES)
        places = {series.where for series in outcome.used}
        used = [source for source in sources if source.where in places]
        # OCR is slow, so the titles are read only when the classes come in an unusual order.
        if outcome.reversed:
            read = [replace(source, with_ocr=True) for source in used[:_MOST_FOR_OCR]]
            titled = _drawn(read, sure=False)
            # Labels that were swapped in the student's table have been charged there.
            if titled.contradicts_labels(self.sample) and not self._fits_own_table(titled, drawn):
                return Answer(None, _place(used), Note("figure_labels_differ"))
        return Answer(drawn, _place(used))

    def _fits_own_table(self, titled: Drawn, drawn: Drawn) -> bool:
        own = self.own_sample()
        if own is None or own.labels != self.sample.labels:
            return False
        return drawn.is_right(own) and not titled.contradicts_labels(own)


def _drawn(sources: Sequence[Source], sure: bool) -> Drawn:
    series = [one for source in sources for one in source.series]
    clear = all(source.figure.plots and not source.figure.leftovers for source in sources)
    return Drawn(tuple(series[:MOST_SERIES]), sure and clear)


def _place(sources: Sequence[Source]) -> Location:
    """The figures on the first page that has plots."""
    first = next((source for source in sources if source.series), sources[0]).where
    boxes = [s.where.box for s in sources if replace(s.where, box=first.box) == first]
    return replace(first, box=enclosing(filter(None, boxes))) if first.box else first
