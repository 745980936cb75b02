"""Dates and times as an LMS prints them, or as a spreadsheet saves them again."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo

_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})[./-](\d{1,2})[./-]\d{2,4}\b")
_TIME_OF_DAY = re.compile(r"\d:\d\d|\d ?[ap]\.?m", re.IGNORECASE)


class Clock:
    """Reads one sheet's times. Its other dates decide what 01/02/2027 means."""

    def __init__(self, texts: Iterable[str]) -> None:
        pairs = [found for text in texts if (found := _NUMERIC.search(text))]
        day_first = any(int(found[1]) > 12 for found in pairs)
        month_first = any(int(found[2]) > 12 for found in pairs)
        self._day_first = None if day_first == month_first else day_first

    def read(self, text: str) -> datetime:
        """Raises ValueError with the rest of a sentence, such as "has no time of day"."""
        from dateutil import parser

        numeric = _NUMERIC.search(text)
        if numeric and self._day_first is None and int(numeric[1]) != int(numeric[2]):
            raise ValueError("could be day first or month first (write 2027-03-01 17:00)")
        day_first = bool(numeric and self._day_first)
        # dateutil reads GMT+1 as POSIX does: one hour behind.
        text = re.sub(r"(GMT|UTC) ?(?=[-+]\d)", "", text[:200])
        try:
            # A part that the text leaves out would silently come from the default.
            one, other = (
                parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            )
        except (ValueError, OverflowError):
            raise ValueError("is not a date and time in English or in figures") from None
        if one != other:
            raise ValueError("is not a whole date")
        if not _TIME_OF_DAY.search(text):
            raise ValueError("has no time of day")
        return one.astimezone(UTC) if one.tzinfo else one


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    """An offset is exact. An abbreviation is not: IST is three zones."""
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name:
        raise ValueError(name)
    return None
