"""Numbers, lists and students' words as people read them."""

import re
from collections.abc import Iterable
from typing import Any

# Control characters drive a terminal, direction overrides disguise a name, and lone surrogates
# cannot be encoded.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """The text with anything that a terminal or a page would act on made visible."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def number(value: Any, digits: int = 4) -> str:
    """At most `digits` significant figures, but never fewer than the whole part has."""
    if not isinstance(value, float):
        return str(value)
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


def marks(value: float) -> str:
    return number(float(value), 6)


def listed(values: Iterable[Any], joint: str = "and") -> str:
    """As in "a, b and c"."""
    words = [number(value) for value in values]
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: float, noun: str, plural: str = "") -> str:
    """As in "1 mark" and "2 marks"."""
    return f"{marks(count)} {noun if count == 1 else plural or noun + 's'}"


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: max(length - 1, 1)].rstrip() + "…"


def percent(share: float) -> str:
    """A whole percentage that never rounds a few to none, or most to all."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def literal(text: str) -> str:
    """Text that stays as it is when it is read as Markdown."""
    return re.sub(r"([\\`*_\[\]<>&~|])", r"\\\1", one_line(text))


def spelt(count: int) -> str:
    """Small counts as words."""
    words = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
    return words[count] if 0 <= count < len(words) else f"{count:,}"


def spoken(choice: Any) -> str:
    """A convention's choice as a word."""
    return ("no", "yes")[choice] if isinstance(choice, bool) else str(choice).replace("_", " ")
