"""From bytes to the text that the table readers work on."""

import webencodings

from grader.model.errors import Unreadable

_TYPOGRAPHY = {"−": "-", "\u200b": "", "\ufeff": ""}


def to_text(data: bytes) -> str:
    """UTF-8, or whatever a byte-order mark says, with every line ending in a line feed."""
    text = webencodings.decode(data, "utf-8", errors="replace")[0]
    if "\0" in text:
        raise Unreadable("it has NUL bytes, so it is neither text nor a workbook: save it as CSV")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        for typed, plain in _TYPOGRAPHY.items():
            text = text.replace(typed, plain)
    return text.removesuffix("\x1a")  # the end-of-file mark that `copy` adds on Windows
