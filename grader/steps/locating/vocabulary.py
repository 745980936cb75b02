"""Recognise datasets, steps and versions in what people write: file names, headings, labels."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from itertools import accumulate
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)

NEGATIONS = ("un", "non", "not", "no", "without", "w/o", "before", "pre")
_SCALED = (
    "normalised",
    "normalisation",
    "normalising",
    "norm",
    "scaled",
    "scaling",
    "standardised",
)

# Everyday synonyms for words that step ids and versions are made of. An assignment adds its own
# with `aliases`.
SYNONYMS: Mapping[str, tuple[str, ...]] = {
    "prepared": ("prep", "prepare", "cleaned", "clean", "preprocessed", "fixed"),
    "normalised": (
        *_SCALED,
        *("normalise", "normed", "rescaled", "z-score", "z-scored", "min-max", "after"),
        *("standardisation", "standardising", "rescaling", "z-scoring", "z-scores"),
    ),
    "original": (
        *("orig", "raw", "unchanged", "unmodified", "before", "as is", "untouched", "unprocessed"),
        *(f"{no} {word}" for no in NEGATIONS for word in _SCALED),
        *(f"normalisation {no}" for no in ("without", "off", "none", "false")),
    ),
    "twoclass": ("2 class", "two classes", "2 classes", "binary", "binarised"),
    "reduced": (
        *("reduce", "reduction", "selected", "chosen", "subset", "top 2", "top two", "best two"),
        *(f"{two} {what}" for two in ("two", "2") for what in ("fields", "features", "attributes")),
    ),
    "accuracy": ("accuracies", "acc", "1-NN", "k-NN", "nearest neighbour", "nearest neighbor"),
    "histograms": ("histogram", "hist", "hists", "bins"),
}  # fmt: skip


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    """Lower-case words and numbers, without accents, in British spelling."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKD", text))
    kept = "".join(c for c in text if unicodedata.category(c) not in ("Mn", "Cf"))
    british = re.sub(r"iz(?=e|ing|ation)", "is", kept.casefold().replace("&", " and "))
    return tuple(re.findall(r"[^\W\d_]+|\d+", british))


@lru_cache(maxsize=4096)
def squash(text: str) -> str:
    return "".join(words(text))


def with_synonyms(name: str) -> tuple[str, ...]:
    return (name, *SYNONYMS.get(squash(name), ()))


def named(
    text: str, names: Mapping[Key, Iterable[str]], *, run_together: bool = False
) -> list[Key]:
    """The keys that the text names, in order of appearance.

    A longer name hides those inside it, so "not normalised" does not name "normalised". With
    `run_together`, as in file names, names of four letters or more count inside other words.
    """
    return list(dict.fromkeys(key for _, key in mentions(text, names, run_together=run_together)))


def mentions(
    text: str, names: Mapping[Key, Iterable[str]], *, run_together: bool = False
) -> list[tuple[int, Key]]:
    """Each time that `named` finds a key, with where it starts in `squash(text)`."""
    parts = words(text)
    joined = "".join(parts)
    breaks = {0, *accumulate(map(len, parts))}
    spans = []
    for key, spellings in names.items():
        for name in filter(None, map(squash, spellings)):
            start = joined.find(name)
            while start >= 0:
                end = start + len(name)
                if (start in breaks and end in breaks) or (run_together and len(name) >= 4):
                    spans.append((start, end, key))
                start = joined.find(name, start + 1)
    found: dict[tuple[int, Key], None] = {}
    widest = (0, 0)
    for start, end, key in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > widest[1] or (start, end) == widest:
            found[start, key], widest = None, (start, end)
    return list(found)


def first_named(
    texts: Iterable[str], names: Mapping[Key, Iterable[str]], *, run_together: bool = False
) -> Key | None:
    """The key in the first text that names exactly one. Put the nearest text first."""
    for text in texts:
        if len(found := named(text, names, run_together=run_together)) == 1:
            return found[0]
    return None
