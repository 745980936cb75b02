"""Cut points, as people list them and as tools print them in intervals and rules."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

# A dash after a digit or `inf` joins the ends of an interval, as in Weka's (-inf-5.55].
_NUMBER = re.compile(
    r"(?:(?<![\d.f])(?<!\d )[-−]|(?<=\d )[-−](?=\S))?"
    r"(?<![^\W\d])(?<![\d.])\d*\.?\d+(?:[eE][-+]?\d{1,3})?"
)
_RULE = re.compile(r"\s*[<>]=? ?\S{1,40}\s*->")
_INTERVAL = re.compile(r"[(\[].{3,60}[)\]]")
_NOISE = re.compile(
    r"^\W*\[\[?\d+\]\]?(?= |$)|^\s*\d+[.)] |->.*|np\.float\d+|dtype.*|\(\d{1,9}/\d[^)]{0,60}\)"
    r"|(?<![\d.])\d{1,6} (?:cuts?|bins?|intervals?)\b"
)
_NO_CUT = re.compile(r"\b(?:no cuts?|none|all|null)\b|numeric\(0\)|\[\s*\]|\(\s*\)|:\s*-$", re.I)
_PLAIN_WORDS = re.compile(
    r"\b(?:cuts?|points?|cutpoints?|at|and|for|to|inf|array|c|attribute|thresholds?|splits?"
    r"|are|is|the|of|field|feature|name|values?|x)\b|\d[eE]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class CutList:
    """The numbers given for each field. `wordy` if other words stand among them."""

    numbers: tuple[tuple[str, tuple[float, ...]], ...]
    wordy: bool = False


def numbers_in_label(label: str) -> list[float]:
    return [float(number.replace("−", "-")) for number in _NUMBER.findall(label)]


def cuts_in_text(text: str, fields: Sequence[str], is_other: Callable[[str], bool]) -> CutList:
    """Numbers belong to the field named last, or to the only one. Lines that are about
    some other field, by `is_other`, are passed over."""
    spelt = {field: r"[\W_]*".join(re.findall(r"[^\W_]+", field)) or "$^" for field in fields}
    longest_first = sorted(fields, key=len, reverse=True)
    names = "|".join(f"({spelt[field]})" for field in longest_first)
    naming = re.compile(rf"(?<![^\W_])(?:{names})(?![^\W_])", re.IGNORECASE)
    found: dict[str, list[float]] = {}
    current, wordy = fields[0] if len(fields) == 1 else None, False
    for line in _telling_lines(text.split("\n")):
        cells = line.split("\t")
        if any(_INTERVAL.fullmatch(cell) or _NO_CUT.fullmatch(cell) for cell in cells):
            line = "\t".join(cell for cell in cells if not cell.isdigit())  # a bin's counts
        line = _NOISE.sub(" ", line)
        mentions = list(naming.finditer(line))
        if not mentions and is_other(line):
            current = None
            continue
        parts = [] if mentions else [(current, line)]
        for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
            current = longest_first[(mention.lastindex or 1) - 1]
            parts.append((current, line[mention.end() : following and following.start()]))
        for field, part in parts:
            numbers = numbers_in_label(_NO_CUT.sub(" ", part))
            if field and (numbers or _NO_CUT.search(part) or (mentions and part.strip() == ",")):
                found.setdefault(field, []).extend(numbers)
            if field or not found:  # a heading over the numbers may say that they are not cuts
                wordy |= bool(re.search(r"[^\W\d_]", _PLAIN_WORDS.sub("", _NO_CUT.sub("", part))))
    return CutList(tuple((f, tuple(sorted(set(each)))) for f, each in found.items()), wordy)


def _telling_lines(lines: list[str]) -> list[str]:
    """Of Weka's output, only the declarations, or only a rule and the field above it."""
    if declared := [line for line in lines if line.lstrip().lower().startswith("@attribute")]:
        return declared
    rules = [number for number, line in enumerate(lines) if _RULE.match(line)]
    kept = sorted({number - back for number in rules for back in (0, 1) if number >= back})
    return [lines[number] for number in kept] or lines
