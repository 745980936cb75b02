"""Histograms handed in as numbers, laid out as people lay them out."""

import numpy as np
import pandas as pd
import pytest

from grader.model.handin import File
from grader.readers.tables.sheets import read_sheets
from grader.steps.shapes.histograms.tables import read_histograms
from support.assignments import mark

NAME = "towns_histograms.csv"


def long(histograms):
    rows = [
        (field, label, n + 1, edges[n], edges[n + 1], count, count / counts.sum())
        for (field, label), (counts, edges) in histograms.items()
        for n, count in enumerate(counts)
    ]
    return pd.DataFrame(rows, columns=["field", "class", "bin", "from", "to", "count", "share"])


def wide(histograms, values="count"):
    table = long(histograms).pivot(index=["field", "class"], columns="bin", values=values)
    return table.add_prefix("bin ").rename_axis(columns=None)


def by_class(histograms):
    return long(histograms).pivot(index=["field", "bin"], columns="class", values="count")


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


def joined(table, pattern):
    return table.set_axis([pattern.format(*key) for key in table.index])


def with_intervals(histograms):
    table = long(histograms)
    spans = [f"({a:.2f}, {b:.2f}]" for a, b in zip(table["from"], table["to"], strict=True)]
    return table.assign(x=spans)[["field", "class", "x", "count"]]


LAYOUTS = {
    "wide": lambda h: wide(h).to_csv(),
    "wide, with an index": lambda h: wide(h).reset_index().to_csv(),
    "wide, with no header": lambda h: wide(h).to_csv(header=False),
    "wide, with totals": lambda h: wide(h).assign(total=wide(h).sum(axis=1)).to_csv(),
    "wide, with edges": lambda h: (
        wide(h).assign(**{f"edge{n}": [e[n] for _, e in h.values()] for n in range(6)}).to_csv()
    ),
    "wide, counts and shares": lambda h: (
        wide(h).join(wide(h, "share").add_prefix("share of ")).to_csv()
    ),
    "wide, decimal commas": lambda h: wide(h, "share").round(3).to_csv(sep=";", decimal=","),
    "wide, columns as text": lambda h: wide(h).sort_index(axis=1, ascending=False).to_csv(),
    "wide, one label": lambda h: joined(wide(h), "Field {}, class {}").to_csv(),
    "wide, words and no header": lambda h: "".join(
        f"field{field} class{label} {' '.join(map(str, counts))}\n"
        for (field, label), (counts, _) in h.items()
    ),
    "wide, named fields": lambda h: (
        wide(h).rename({1: "mean rent", 2: "area", 3: "age"}, level=0).sort_index().to_csv()
    ),
    "wide, classes across": lambda h: (
        (table := wide(h).unstack()).set_axis([f"class{c}_{b}" for b, c in table], axis=1).to_csv()
    ),
    "transposed": lambda h: wide(h).T.to_csv(),
    "transposed, one label": lambda h: joined(wide(h), "f{}_c{}").T.rename_axis("bin").to_csv(),
    "long": lambda h: csv(long(h)),
    "long, shuffled": lambda h: csv(long(h).sample(frac=1, random_state=0)),
    "long, only edges": lambda h: csv(long(h).drop(columns=["bin", "count"])),
    "long, intervals": lambda h: csv(with_intervals(h)),
    "classes across": lambda h: by_class(h).add_prefix("class ").to_csv(),
    "bare classes across": lambda h: by_class(h).to_csv(),
    "counts across": lambda h: by_class(h).add_prefix("count_").to_csv(),
    "fields across": lambda h: (
        long(h).pivot(index=["class", "bin"], columns="field", values="count").to_csv()
    ),
    "lists in cells": lambda h: csv(
        pd.DataFrame(
            [(*key, c.tolist(), e.tolist()) for key, (c, e) in h.items()],
            columns=["field", "class", "counts", "edges"],
        )
    ),
    "blocks": lambda h: "\n".join(
        f"Field {field}\n{wide(h).loc[field].to_csv()}" for field in (1, 2, 3)
    ),
    "printout": lambda h: "".join(
        f"Field {field}, class {label}: {counts.tolist()}\n"
        for (field, label), (counts, _) in h.items()
    ),
}


def finding(evaluator, files, dataset="towns"):
    found = mark(evaluator, files)[f"{dataset}.histograms"]
    return found.verdict, *found.mistakes


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_verdicts(evaluator, counted, layout):
    def verdict(histograms):
        return finding(evaluator, {NAME: LAYOUTS[layout](histograms)})

    invented = counted() | {(2, 1): (np.array([50, 60, 30, 70, 20]), counted()[2, 1][1])}
    assert verdict(counted()) == ("correct",)
    assert verdict(counted(bins=10)) == ("wrong", "wrong_bin_count")
    assert verdict(invented) == ("wrong",)


def test_one_file_may_hold_every_dataset(evaluator, counted):
    tables = {"Towns": wide(counted()), "Cells": wide(counted("cells", bins=10))}
    with_column = pd.concat(tables | {"Cells": wide(counted("cells"))}, names=["dataset"]).to_csv()
    in_blocks = "\n".join(f"{name}\n{table.to_csv()}" for name, table in tables.items())
    for dataset in ("towns", "cells"):
        assert finding(evaluator, {"results.csv": with_column}, dataset) == ("correct",)
    assert finding(evaluator, {"histograms.csv": in_blocks}) == ("correct",)
    assert finding(evaluator, {"histograms.csv": in_blocks}, "cells")[1] == "wrong_bin_count"


def test_each_field_or_histogram_may_have_a_file(evaluator, counted):
    table, rows = by_class(counted()).add_prefix("class "), long(counted())
    for pattern in ("towns_hist_field{}.csv", "towns/histograms/{}.csv", "hist_towns_{}.csv"):
        files = {pattern.format(field): table.loc[field].to_csv() for field in (1, 2, 3)}
        assert finding(evaluator, files) == ("correct",)
        assert finding(evaluator, files, "cells") == ("missing",)
    files = {
        f"towns_f{field}_c{label}.csv": csv(part[["bin", "count"]])
        for (field, label), part in rows.groupby(["field", "class"])
    }
    assert finding(evaluator, files) == ("correct",)


@pytest.mark.parametrize("typed", ["2.728", "2 728", "2728"])
def test_thousands_may_be_set_apart(typed):
    table = f"field;class;b1;b2;b3\n1;0.0;{typed};37;15\n1;1.0;0,500;0,375;0,125\n"
    (sheet,) = read_sheets(File(NAME, table.encode()))
    found = [(one.label, one.heights[0].value) for one in read_histograms(sheet, 3)]
    assert found == [("0", 2728), ("1", 0.5)]


def test_mistakes_are_named(evaluator, counted):
    swapped = wide(counted()).rename({0: 1, 1: 0}, level=1)
    shifted, fewer = wide(counted(fields=(2, 3, 4))), wide(counted(fields=(1, 2)))
    assert finding(evaluator, {NAME: swapped.to_csv()}) == ("wrong", "classes_swapped")
    assert finding(evaluator, {NAME: shifted.to_csv()}) == ("wrong", "wrong_fields")
    assert finding(evaluator, {NAME: fewer.to_csv()}) == ("wrong",)


def test_a_table_that_may_be_misread_goes_to_review(evaluator, counted):
    unexplained = wide(counted()).assign(**{"bin 6": 400})
    for table in (unexplained, wide(counted(), "from"), wide(counted()).droplevel(1)):
        assert finding(evaluator, {NAME: table.to_csv()}) == ("review",)
