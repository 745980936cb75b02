"""Each student's own share of a dataset, drawn from their id and a secret."""

import hashlib
import hmac
import unicodedata

import numpy as np

from grader.assignment.spec import Variant
from grader.model.errors import CannotApply
from grader.model.table import Table


def variant_of(table: Table, variant: Variant, secret: str, student_id: str, dataset: str) -> Table:
    """The rows and fields that are drawn keep their order."""
    who = unicodedata.normalize("NFC", student_id).strip().casefold()

    def draw(what: str, size: int, count: int) -> list[int]:
        if count >= size:
            raise CannotApply(f"there are only {size} {what} to draw from: ask for fewer")
        # Standard hashes and no random generator, so no library version can change the draw.
        seed = hmac.digest(secret.encode(), f"{who}\0{dataset}\0{what}".encode(), "sha256")
        tickets = np.frombuffer(hashlib.shake_256(seed).digest(8 * size), dtype=">u8")
        return sorted(np.argsort(tickets, kind="stable")[:count].tolist())

    if variant.rows:
        table = table.keep_rows(draw("rows", len(table.fields), variant.rows))
    if variant.fields:
        everything = range(len(table.names))
        pool = sorted(set(map(table.position, variant.among))) if variant.among else everything
        drawn = {pool[place] for place in draw("fields", len(pool), variant.fields)}
        table = table.keep_fields(n for n in everything if n in drawn or n not in pool)
    return table
