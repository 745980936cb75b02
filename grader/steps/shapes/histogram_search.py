"""Find a dataset's histograms among the figures of a report, or in loose picture files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from grader.model.charts import Figure
from grader.model.errors import Unreadable
from grader.model.findings import Location, Note
from grader.model.handin import File
from grader.model.report import Block, Report, Role, enclosing
from grader.steps.base import Answer, Context, Item
from grader.steps.shapes.histogram_counts import RANGES, Sample
from grader.steps.shapes.histogram_figures import Drawn
from grader.steps.shapes.histogram_fitting import Measured
from grader.steps.shapes.histogram_sheets import dataset_names, nearest_names
from grader.steps.vocabulary import first_named

MOST_FIGURES = 200  # measured in one search
MOST_SERIES = 400
MOST_PAGES = 12  # searched whole

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")
_UNMEASURED = (".svg", ".eps", ".ps", ".emf", ".wmf")


@dataclass(eq=False)
class _Source:
    """A figure, which is measured when it is first needed."""

    where: Location
    dataset: str | None
    image: bytes = b""
    pdf: bytes | None = None
    is_picture: bool = True

    @cached_property
    def figure(self) -> Figure:
        from grader.readers import charts

        page, box = self.where.page, self.where.box
        try:
            if self.image:
                return charts.measure_file(self.image)
            if self.pdf and page and box:
                return charts.measure_in_pdf(self.pdf, page, box, is_picture=self.is_picture)
        except Unreadable:
            pass
        return Figure()

    @cached_property
    def series(self) -> list[Measured]:
        return [
            Measured(one.readings, self.where, plot.title, one.label, len(plot.series))
            for plot in self.figure.plots
            for one in plot.series
        ]


def figure_answers(item: Item, context: Context, sample: Sample) -> list[Answer[Drawn]]:
    """The report's answer and, unless that is right, the answer in loose files."""
    names, memo = dataset_names(context), context.work.memo
    report = context.work.report
    if "drawn figures" not in memo:
        files = [
            file for file in context.work.hand_in.files if not report or file.path != report.path
        ]
        memo["drawn figures"] = _in_report(report, names) if report else ([], {}), files
    (sources, sections), files = memo["drawn figures"]
    dataset = item.dataset.id if item.dataset else None
    answers = []
    if report:
        section = sections.get(dataset, [])
        answer = _answer(item, context, sample, sources, report.confident, placed=bool(section))
        if answer is None:  # a drawing may have been taken for a table
            pages = [page for page in _whole_pages(report, section) if page.series]
            answer = _answer(item, context, sample, pages, False, placed=True)
        if answer and _is_right(answer.value, sample):
            return [answer]
        if answer is None and any(block.role is Role.TABLE for block in section):
            answer = Answer(None, report.locate(section[0]), Note("figure_unmeasured"))
        elif answer is None and not report.confident:
            cause = Note("unreadable", {"name": report.path, "cause": report.doubt})
            answer = Answer(None, Location(report.path), cause)
        answers += [answer] if answer else []
    if "loose figures" not in memo:
        memo["loose figures"] = [source for file in files for source in _in_file(file, names)]
    if loose := _answer(item, context, sample, memo["loose figures"], True, placed=True):
        # Files that only supplement a report need not hold the whole set.
        partial = (
            answers and loose.value and len(loose.value.series) < len(sample.cells(sample.asked))
        )
        answers += [] if partial else [loose]
    return answers


def _in_report(
    report: Report, names: Mapping[str, Sequence[str]]
) -> tuple[list[_Source], dict[str, list[Block]]]:
    from grader.readers.report.sections import by_dataset

    sections = by_dataset(report, names)
    owners = {block: dataset for dataset, blocks in sections.items() for block in blocks}
    return [
        _Source(report.locate(b), owners.get(b), b.image, report.pdf, b.role is Role.PICTURE)
        for b in report.blocks
        if b.is_figure
    ], sections


def _whole_pages(report: Report, blocks: Sequence[Block] = ()) -> list[_Source]:
    """The pages that these blocks, or the report, are on, where no figure was noticed."""
    wanted = {block.page for block in blocks} or set(range(1, MOST_PAGES + 1))
    wanted -= {block.page for block in report.blocks if block.is_figure}
    places = [
        Location(report.path, page=number, box=(0, 0, page.width, page.height))
        for number, page in enumerate(report.pages, 1)
        if number in wanted
    ]
    return [_Source(place, None, pdf=report.pdf, is_picture=False) for place in places[:MOST_PAGES]]


def _in_file(file: File, names: Mapping[str, Sequence[str]]) -> list[_Source]:
    dataset = first_named(nearest_names(file.path), names, run_together=True)
    if file.suffix in _PICTURES + _UNMEASURED:
        return [_Source(Location(file.path), dataset, file.data)]
    if file.suffix != ".pdf":
        return []
    from grader.readers.report.pdf import read_pdf

    try:
        document = read_pdf(file.path, file.data)
    except Unreadable:
        return [_Source(Location(file.path), dataset)]
    sources = _in_report(document, names)[0] or (_whole_pages(document) if dataset else [])
    return [replace(source, dataset=dataset or source.dataset) for source in sources]


def _answer(
    item: Item,
    context: Context,
    sample: Sample,
    sources: Sequence[_Source],
    confident: bool,
    *,
    placed: bool,
) -> Answer[Drawn] | None:
    """`placed` says that the dataset's figures, if there are any, should be under its name."""
    dataset = item.dataset.id if item.dataset else None
    own = [source for source in sources if source.dataset == dataset]
    drawn = _drawn(own, confident)
    if _is_right(drawn, sample):
        return Answer(drawn, _place(own))
    # Headings can mislead, but the shapes tell which dataset a figure is of.
    rivals = [s for other in context.items if (s := _rival(other, item, context))]
    stray = [
        source
        for source in sources[:MOST_FIGURES]
        if source.dataset != dataset and source.series and (source.dataset is None or not own)
    ]
    for pool in ([*own, *stray], sources) if len(own) < len(sources) else ():
        if _is_right(wider := _drawn(pool, confident), sample):
            used = {one.where for one in wider.judged(sample, RANGES).used}
            where = _place([source for source in pool if source.where in used])
            if pool is sources and _drawn(own, confident).share_that_fits(sample) < 0.5:
                return Answer(None, where, Note("figure_misplaced"))
            return Answer(wider, where)
    unnamed = [s for s in sources[:MOST_FIGURES] if s.dataset is None and (s.series or not placed)]
    if not own:
        unexplained = unnamed if placed else sources
        return Answer(None, _place(unexplained), Note("figure_not_found")) if unexplained else None
    if not drawn.series:
        return Answer(None, _place(own), Note("figure_unmeasured"))
    if drawn.judged(sample, RANGES).mistake is None and any(
        drawn.share_that_fits(rival) == 1 for rival in rivals
    ):
        return Answer(None, _place(own), Note("figure_misplaced"))
    return Answer(replace(drawn, complete=False) if unnamed else drawn, _place(own))


def _rival(other: Item, item: Item, context: Context) -> Sample | None:
    if other.step.id != item.step.id or other.dataset == item.dataset:
        return None
    sample: Sample | None = context.reference(other.id)[0].sample
    return sample


def _drawn(sources: Sequence[_Source], confident: bool) -> Drawn:
    measured = sources[:MOST_FIGURES]
    series = [one for source in measured for one in source.series]
    clear = all(source.figure.plots and not source.figure.leftovers for source in measured)
    return Drawn(tuple(series[:MOST_SERIES]), confident and clear and len(measured) == len(sources))


def _is_right(drawn: Drawn | None, sample: Sample) -> bool:
    return drawn is not None and drawn.is_right(sample)


def _place(sources: Sequence[_Source]) -> Location:
    """The figures on the first page that has plots."""
    first = next((s for s in sources[:MOST_FIGURES] if s.series), sources[0]).where
    boxes = [s.where.box for s in sources if replace(s.where, box=first.box) == first]
    return replace(first, box=enclosing(filter(None, boxes))) if first.box else first
