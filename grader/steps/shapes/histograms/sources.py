"""The figures in a report or in loose files, and the dataset that each is named for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from grader.model.charts import Figure
from grader.model.errors import Unreadable
from grader.model.findings import Location
from grader.model.handin import File
from grader.model.report import Block, Report, Role, enclosing
from grader.readers.report import read_report
from grader.steps.locating.vocabulary import first_named
from grader.steps.shapes.histograms.fitting import Measured
from grader.steps.shapes.histograms.sheets import nearest_names

MOST_PAGES = 12  # that are searched whole

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")
_UNMEASURED = (".svg", ".eps", ".ps", ".emf", ".wmf")


@dataclass(eq=False)
class Source:
    """A figure, which is measured when it is first needed."""

    where: Location
    dataset: str | None
    image: bytes = b""
    pdf: bytes | None = None
    is_picture: bool = True
    with_ocr: bool = False

    @cached_property
    def figure(self) -> Figure:
        from grader.readers.charts import measure_file, measure_in_pdf

        page, box = self.where.page, self.where.box
        try:
            if self.image:
                return measure_file(self.image, ocr=self.with_ocr)
        except Unreadable:
            pass  # a Word file's layout may still show it
        if self.pdf and page and box:
            return measure_in_pdf(
                self.pdf, page, box, is_picture=self.is_picture, ocr=self.with_ocr
            )
        return Figure()

    @cached_property
    def series(self) -> list[Measured]:
        return [
            Measured(one.readings, self.where, plot.title, one.label, len(plot.series))
            for plot in self.figure.plots
            for one in plot.series
        ]


def in_report(report: Report, sections: Mapping[str, Sequence[Block]]) -> list[Source]:
    owners = {block: dataset for dataset, blocks in sections.items() for block in blocks}
    sources: list[Source] = []
    for block in (block for block in report.blocks if block.is_figure):
        is_picture = block.role is Role.PICTURE
        source = Source(
            report.locate(block), owners.get(block), block.image, report.pdf, is_picture
        )
        if sources and block.box and (box := _drawing_to_join(sources[-1], source)):
            source.where = replace(source.where, box=enclosing([box, block.box]))
            sources.pop()
        sources.append(source)
    return sources


def _drawing_to_join(before: Source, source: Source) -> tuple[float, float, float, float] | None:
    """A page's drawings are measured together, as one of them may be the others' legend."""
    together = (before.dataset, before.where.page) == (source.dataset, source.where.page)
    return before.where.box if together and not (before.is_picture or source.is_picture) else None


def whole_pages(report: Report, blocks: Sequence[Block] = ()) -> list[Source]:
    """The pages that these blocks, or the report, are on, where no figure was noticed."""
    wanted = {block.page for block in blocks} or set(range(1, MOST_PAGES + 1))
    wanted -= {block.page for block in report.blocks if block.is_figure}
    places = [
        Location(report.path, page=number, box=(0, 0, page.width, page.height))
        for number, page in enumerate(report.pages, 1)
        if number in wanted
    ]
    return [Source(place, None, pdf=report.pdf, is_picture=False) for place in places[:MOST_PAGES]]


def in_file(file: File, names: Mapping[str, Sequence[str]]) -> list[Source]:
    dataset = first_named(nearest_names(file.path), names, run_together=True)
    if file.suffix in _PICTURES + _UNMEASURED:
        return [Source(Location(file.path), dataset, file.data)]
    if file.suffix != ".pdf":
        return []
    try:
        document = read_report(file)
    except Unreadable:
        return [Source(Location(file.path), dataset)]
    sources = in_report(document, {}) or (whole_pages(document) if dataset else [])
    return [replace(source, dataset=dataset) for source in sources]
