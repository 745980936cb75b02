"""People's names, which each system orders and spells in its own way."""

import re
import unicodedata
from functools import cache


@cache
def words(name: str) -> tuple[str, ...]:
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    unaccented = "".join(char for char in decomposed if not unicodedata.combining(char))
    return tuple(re.findall(r"[^\W_]+", unaccented))


@cache
def letters(name: str) -> str:
    return "".join(words(name))


def spelling(name: str) -> str:
    """The same for "Tavi Orlen", "Orlen, Tavi" and Canvas's "orlentavi"."""
    return "".join(sorted(letters(name)))


def same_name(on_roster: str, in_download: str) -> bool:
    """Every word of the first is in the second, which may also hold a login or a group."""
    wanted, shown = words(on_roster), letters(in_download)
    if not wanted or not all(word in shown for word in wanted):
        return False
    return spelling(on_roster) == spelling(in_download) or set(wanted) <= set(words(in_download))
