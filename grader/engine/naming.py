"""What a file's name says about which item it is."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from grader.steps.base import Dataset, Item
from grader.steps.locating.vocabulary import first_named, named, squash, with_synonyms

EXACT = 1.0
OTHER_DATASET = -1.0


class Names:
    """Scores a path against an item, from `OTHER_DATASET` through 0 (silent) to `EXACT`."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.items = list(items)
        self._datasets = {item.dataset.id: item.dataset.names for item in items if item.dataset}
        self._parts = {item.id: _parts(item) for item in items}
        self._spellings: dict[str, set[str]] = {}
        for item in items:
            for part in self._parts[item.id]:
                self._spellings.setdefault(part, set()).update(with_synonyms(part))
        self._aliases = {
            item.step.id: (*item.step.aliases, *([item.step.title] if item.step.title else []))
            for item in items
        }
        self._kinds = {item.step.id: item.step.usual_names for item in items}
        self._stems = {squash(item.stem) for item in items}
        self._places: dict[str, set[Dataset | None]] = {}
        for item in items:
            self._places.setdefault(item.step.id, set()).add(item.dataset)

    def scores(self, path: str, tab: str, items: Sequence[Item]) -> list[float]:
        *folders, name = PurePosixPath(path).parts
        stem = re.sub(r"(?i)(\.(csv|tsv|txt|data?|arff))?\.[a-z]\w{0,4}$", "", name)
        # The nearest text that says anything decides: tab, then file, then each folder above.
        texts = [text for text in (tab, stem, *reversed(folders)) if text]
        dataset = first_named(texts, self._datasets, run_together=True)
        said: set[str] = set()
        aliased: set[str] = set()
        hinted: set[str] = set()
        for text in texts:
            said = set(named(text, self._spellings, run_together=True))
            aliased = set(named(text, self._aliases, run_together=True))
            hinted = set(named(text, self._kinds))
            if said or aliased or hinted:
                break
        literal = next((word for word in map(squash, texts[:2]) if word in self._stems), None)

        def score(item: Item) -> float:
            if literal:
                return EXACT if squash(item.stem) == literal else 0.0
            if dataset and item.dataset and dataset != item.dataset.id:
                return OTHER_DATASET
            parts = self._parts[item.id]
            step = len(parts & said) / len(parts | said)
            if item.step.id in aliased:
                step = max(step, 1.0 if said <= parts else 0.5)
            step = max(step, 0.5 * (item.step.id in hinted))
            placed = dataset is not None or len(self._places[item.step.id]) == 1
            if placed and step == 1:
                return EXACT
            return 0.5 * step + 0.2 * (dataset is not None)

        return [score(item) for item in items]


def _parts(item: Item) -> frozenset[str]:
    return frozenset(filter(None, re.split(r"[_-]", item.id.partition(".")[2].casefold())))
