"""Text as a reader takes it, whichever format it came from."""

import re
import unicodedata

SMALLEST_LEGIBLE = 4.0  # points
BULLETS = "•◦▪●■‣"
LONGEST_CAPTION = 35  # words, in one that does not say that it is a caption
LEAST_CONTRAST = 24  # of 255 grey levels
PLAIN_LEVEL = 40  # of a heading in the body's own type: larger and bolder type comes before it

_UNSEEN = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\0"))
_PLAINER = {0x2010: "-", 0x2011: "-", 0xF0B7: "•"}  # the last is how Word writes a bullet
_NUMBER = re.compile(r"[(\[~≈]?[-+−]?(\d[\d.,]*|\.\d+|\d+/\d{3,})(e[-+]?\d+)?\s?%?[)\]*†]*")
_CAPTION = re.compile(
    r"(?i:figure|fig\.?|table|tab\.|chart|graph|plot|listing)\s*(\d+(\.\d+)*[a-z]?|[IVX]+)?"
    r"(\s*[:–—|]|\s+-\s|(?<=[\dIVX])(\.(\s|$)|\s+[A-Z(\d]|$))|\([a-z]\) .{0,60}$"
)


def clean(text: str) -> str:
    """Undo ligatures and the like, and drop characters that have no width."""
    # A raised footnote mark would otherwise become one more digit of the number before it.
    text = re.sub(r"(?<=[\d%])[¹²³⁰-⁹]+", "", text)
    return unicodedata.normalize("NFKC", text).translate(_UNSEEN | _PLAINER)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def has_word(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", text))


def is_caption(text: str) -> bool:
    """ "Figure 2: Yeast" is one, and "Figure 2 shows" is not."""
    return bool(_CAPTION.match(text))


def is_title(text: str, most_words: int) -> bool:
    """Whether the text could be a heading: short, and not a sentence."""
    words = text.split()
    return (
        has_word(text)
        and len(words) <= most_words
        and not re.search(rf"^[{BULLETS}–-]|[.,;]$", text)
    )


def count_words(text: str) -> int:
    """As a word processor counts, except that a lone dash or bullet is not a word."""
    return sum(any(map(str.isalnum, token)) for token in text.split())


def join_lines(lines: list[str]) -> str:
    """Run lines together, mending words that were hyphenated at a line's end."""
    parts: list[str] = []
    for line in lines:
        if parts and re.search(r"\w-$", parts[-1]):
            compound = re.search(r"(?i)\b(non|un|min|z|k|two|\d+)-$", parts[-1])
            if line[:1].islower() and not compound:
                parts[-1] = parts[-1][:-1]
        elif parts:
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def is_monospaced(font: str) -> bool:
    return bool(re.search(r"(?i)mono(?!type)|courier|consol|menlo|cmtt|sftt|typewriter", font))


def grey_of(red: float, green: float, blue: float) -> float:
    return 0.3 * red + 0.59 * green + 0.11 * blue
