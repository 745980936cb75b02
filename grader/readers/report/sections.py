"""Which parts of a report are about which dataset."""

import re
from collections.abc import Iterable, Mapping

from grader.model.report import Block, Report, Role

Names = Mapping[str, Iterable[str]]


def by_dataset(report: Report, names: Names) -> dict[str, list[Block]]:
    """The blocks about each dataset, in reading order. `names` maps every dataset id to its names.

    A heading that names one dataset starts its section, and a caption that names one claims its
    figure.
    """
    patterns = {
        id: re.compile("|".join(rf"\b{re.escape(name)}\b" for name in known), re.IGNORECASE)
        for id, known in names.items()
    }
    parts: dict[str, list[Block]] = {id: [] for id in names}
    current, level = None, 0
    for block in report.blocks:
        owner = current
        label = report.caption_of(block) if block.is_figure else block
        if label and label.role in (Role.HEADING, Role.CAPTION):
            named = [id for id, pattern in patterns.items() if pattern.search(label.text)]
            if len(named) == 1:
                current = owner = named[0]
                level = label.level or level
            elif named or 0 < label.level <= level:
                current = owner = None
        if owner:
            parts[owner].append(block)
    return parts
