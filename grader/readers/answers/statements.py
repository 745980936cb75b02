"""Numbers stated in a line of text, such as `t = 6.07, p-value < 2.2e-16` or `CI: [1.4, 2.2]`."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from grader.readers.answers.figures import Printed, printed

_GROUPED = r"\d{1,3}(?:,\d{3}){1,5}\.\d{1,20}|\d{1,3}(?:,\d{3}){2,5}"
_PLAIN = r"\d{1,30}(?:\.\d{1,40}|,\d{1,40}(?![.,]?\d))?|\.\d{1,40}"
_POWER = r"\.?[eE][-+−]?\d{1,3}|\s?[×x*]\s?10\^?[-−]\d{1,3}"
_VALUE = (
    rf"(?:[<≤]=?\s?)?[-+−]?(?>{_GROUPED}|{_PLAIN})(?:{_POWER})?+(?:\s?%)?+"
    r"(?![.,]?\d{0,9}(?:st|nd|rd|th)\b|\.\d|\d)"
)
_NEXT = (  # a further value, and not the start of the next label
    rf"\s?(?:[a-z]{{1,2}} )?(?:to|and|–|-(?= )|±|\+/-)\s?{_VALUE}"
    rf"|(?:[,;]\s*|\s+\(?){_VALUE}(?!\s?[:=]|\s?[^\W\d]|['\"])"
)
_VERBS = r"\b(?:is|was|are|were|of|from|between)(?: about| approximately| roughly)?(?= )"
_STATEMENT = re.compile(
    rf"(?:[:=≈→]|->|(?=[<≤])|(?P<verb>{_VERBS}))\s*(?:[\[(]\s*)?"
    rf"(?P<values>{_VALUE}(?!\s?[:=]|(?<=%) (?:CI|conf|int|range))(?:{_NEXT})*+)"
)
_VALUES = re.compile(rf"[\[(]?\s*({_VALUE}(?:{_NEXT})*+)\s*[\])]?(?:\s?[^\W\d]{{1,4}})?[\s*.]*")
_TERM = re.compile(rf"([-+]?\s*)({_VALUE})(?:\s?[*×·]?\s?(\(?[^\W\d].*))?")
_VAGUE = re.compile(r"(?<![\w.])(\d*[.,]\d+)|(?:about|approx\w*\.?|around|roughly|[~>(]) ?(\d+)")
_WRAPPED = re.compile(r"\b(?:np\.(?:float|int)\d\d|array|c)\(([^()]{0,400})\)")
_T_WITH_DF = re.compile(r"\bt\s?\((?:df ?= ?)?(\d[\d.]{0,12})\)\s?=")
_INTERVAL = re.compile(r"interval|range|\bci\b|limits|bounds|conf", re.IGNORECASE)
LONGEST_LINE = 2000


@dataclass(frozen=True)
class Statement:
    """`in_prose` if only a verb ties the number to its label."""

    label: str
    number: Printed
    in_prose: bool = False


def value(text: str) -> Printed | None:
    """Like `printed`, but also a bound (its `text` starts with `<`) or a number in thousands."""
    text = text.strip()
    plain = re.sub(r"^[<≤]=?\s?", "", text)
    bound = plain != text
    if re.fullmatch(rf"[-+−]?(?:{_GROUPED})", plain):
        plain = plain.replace(",", "")
    number = printed(re.sub(r"\s?[×x*]\s?10\^?(?=[-−])", "e", plain))
    return replace(number, text=f"< {number.text}") if number and bound else number


def statements(line: str) -> list[Statement]:
    """Each number that follows a colon, an equals sign or a verb, with the words before it."""
    if terms := equation_terms(line):
        return terms
    line = _T_WITH_DF.sub(r"df = \1, t =", unwrapped(line[:LONGEST_LINE]))
    found: list[Statement] = []
    start = 0
    for match in _STATEMENT.finditer(line):
        label = line[start : match.start()].lstrip(" \t,;)]}").strip(" \t'\"{*`")
        start = match.end()
        if (spanning := match["verb"] in ("from", "between")) or label:
            found += _listed(label, match["values"], bool(match["verb"]), spanning)
    return found


def equation_terms(line: str) -> list[Statement]:
    """The coefficients in `y = 3.1 + 0.31 * area - 1.4 age`. A lone number is the intercept."""
    right = line[:LONGEST_LINE].partition("=")[2].replace("−", "-").strip().rstrip(".")
    terms = re.split(r"\s(?=[-+]\s)", re.sub(r"\+\s+-\s?", "- ", right))
    matches = [match for term in terms if (match := _TERM.fullmatch(term.strip()))]
    if len(matches) < max(len(terms), 2) or [match[3] for match in matches].count(None) > 1:
        return []
    numbers = [value(match[1].strip("+ ") + match[2]) for match in matches]
    pairs = zip(matches, numbers, strict=True)
    return [Statement(match[3] or "intercept", number) for match, number in pairs if number]


def bare_values(text: str, label: str = "") -> list[Statement]:
    """The numbers of a text that holds nothing else: `[1.4, 2.2]`, `59 (33%)`, `150 g`."""
    match = _VALUES.fullmatch(unwrapped(text.strip()[:LONGEST_LINE]))
    return list(_listed(label, match[1])) if match else []


def vague_value(text: str, label: str = "") -> list[Statement]:
    """The number in a short text such as `about 4` or `1.5-`, which only a person can read."""
    found = _VAGUE.search(text) if len(text) <= 24 else None
    number = found and value(found[1] or found[2])
    return [Statement(label, replace(number, text=text, vague=True))] if number else []


def unwrapped(text: str) -> str:
    """Without the `np.float64(...)` that NumPy prints, emphasis, or fancy digits."""
    return (
        _WRAPPED.sub(r"\1", unicodedata.normalize("NFKC", text)).replace("**", "").replace("`", "")
    )


def _listed(
    label: str, text: str, in_prose: bool = False, spanning: bool = False
) -> Iterator[Statement]:
    numbers = [number for each in re.findall(_VALUE, text) if (number := value(each))]
    if len(numbers) == 2 and re.search(r"±|\+/-", text):
        centre, margin = numbers
        yield Statement(label, centre, in_prose)
        ends = centre.value - abs(margin.value), centre.value + abs(margin.value)
        numbers = [Printed(end, centre.unit + margin.unit, text=f"{end:.10g}") for end in ends]
        spanning = True
    if len(numbers) == 2 and (spanning or _INTERVAL.search(label) or re.search("to|–|- ", text)):
        yield Statement(f"{label} lower", numbers[0], in_prose)
        yield Statement(f"{label} upper", numbers[1], in_prose)
    else:
        yield from (Statement(label, number, in_prose) for number in numbers)
