"""Settle an item that has several answers, such as one in a file and one in the report."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grader.engine.judging import Judgement
from grader.engine.replay import digest
from grader.model.findings import Note, Verdict
from grader.steps.base import Answer

MOST_ANSWERS = 8  # to one item; more is not an answer but a pile

_UNCUT = {
    **dict.fromkeys(f"display.max_{part}" for part in ("rows", "columns", "colwidth", "seq_items")),
    "display.precision": 17,
}


def reconcile(judged: Sequence[tuple[Answer[Any], Judgement]]) -> tuple[Answer[Any], Judgement]:
    """One outcome from several answers to one item. They stand only if they agree."""
    if len(judged) == 1:
        return judged[0]
    # A doubtful reading cannot contradict a sure one, though it may earn the mark.
    counted = [pair for pair in judged if not pair[0].doubt or pair[1].verdict.credited]
    if not counted:
        return next((pair for pair in judged if pair[0].value is not None), judged[0])
    answer, judgement = counted[0]
    if all(other.verdict.credited for _, other in counted):
        return answer, judgement
    alike = all(
        (j.verdict, j.mistakes) == (judgement.verdict, judgement.mistakes) for _, j in counted
    )
    if alike and (judgement.mistakes or len({digest_of(a) for a, _ in counted}) == 1):
        return answer, judgement
    right = [_place(a) for a, other in counted if other.verdict.credited]
    note = replace(disagreement([a for a, _ in counted]), expected={"right": right})
    return answer, Judgement(Verdict.REVIEW, (note,), expected=judgement.expected)


def disagreement(answers: Sequence[Answer[Any]]) -> Note:
    places = list(dict.fromkeys(map(_place, answers)))
    return Note("answers_differ", {"places": places[:MOST_ANSWERS]})


def _place(answer: Answer[Any]) -> str:
    where = answer.where
    inside = f"page {where.page}" if where.page else where.detail
    return f"{where.file} ({inside})" if inside else where.file


def digest_of(answer: Answer[Any]) -> str:
    if answer.digest:
        return answer.digest
    # A repr cuts long arrays and frames short, and two answers must never share a digest.
    with pd.option_context(_UNCUT), np.printoptions(threshold=sys.maxsize, precision=17):
        return digest(answer.value)
