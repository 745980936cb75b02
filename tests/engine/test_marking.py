"""Hand-ins as students make them, worked here with pandas and scikit-learn, not with grader."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors

from grader.compare.numbers import differing, within
from grader.model.findings import Correction, Result, Verdict
from support.assignments import evaluator_for, mark
from support.small import generated, small_coursework

TABLES = (
    "prepared",
    "normalised",
    "twoclass",
    "twoclass_normalised",
    "reduced",
    "reduced_normalised",
)
CORRECT, FOLLOWS, WRONG, MISSING, REVIEW = Verdict


@cache
def coursework():
    return small_coursework(seed=0)


def accuracy(table):
    x, y = table.iloc[:, :-1].to_numpy(), table.iloc[:, -1].to_numpy()
    return 100 * np.mean(y[NearestNeighbors(n_neighbors=1).fit(x).kneighbors()[1][:, 0]] == y)


def worked(
    prepare=lambda t: t, normalise=lambda x: (x - x.mean()) / x.std(), high=lambda y: y > 0.4
):
    prepared = prepare(generated(0).drop(columns=["id", "gaps"]))
    fields, labels = prepared.drop(columns="target"), high(prepared.target).astype(int)
    scaled = normalise(fields)
    tables = [prepared, scaled.assign(target=prepared.target)]
    tables += [
        t.assign(target=labels) for t in (fields, scaled, fields[["b", "e"]], scaled[["b", "e"]])
    ]
    return dict(zip(TABLES, tables, strict=True))


def saved(tables, save=lambda t: t.to_csv(index=False), name="towns_{}.csv".format):
    files = {name(step): save(table) for step, table in tables.items()}
    for stem, base in (("accuracy", "twoclass"), ("reduced_accuracy", "reduced")):
        if {base, f"{base}_normalised"} <= set(tables):
            figures = [f"{accuracy(tables[step]):.1f}" for step in (base, f"{base}_normalised")]
            files[f"{stem}.csv"] = f"dataset,original,normalised\ntowns,{','.join(figures)}\n"
    return files


def outcomes(files, evaluator=None, **corrections):
    """What was not plainly correct among the tables and accuracies: verdict and mistakes."""
    return {
        item_id.removeprefix("towns."): (finding.verdict, *finding.mistakes)
        for item_id, finding in mark(evaluator or coursework(), files, **corrections).items()
        if item_id.startswith("towns.") and finding.verdict is not CORRECT
        if finding.kind not in ("prose", "word_count", "histograms")
    }


def charged(files):
    return {step: found for step, found in outcomes(files).items() if found != (FOLLOWS,)}


def relabelled(table):
    two = table.target.nunique() == 2
    return table.assign(target=table.target.map({0: "no", 1: "yes"})) if two else table


SAVES = {
    "plain": lambda t: t.to_csv(index=False),
    "index": lambda t: t.to_csv(),
    "no header": lambda t: t.to_csv(index=False, header=False),
    "index, no header": lambda t: t.to_csv(header=False),
    "numbered columns": lambda t: t.set_axis(range(t.shape[1]), axis=1).to_csv(index=False),
    "3 decimals": lambda t: t.round(3).to_csv(index=False, sep=";", decimal=","),
    "6 digits": lambda t: t.to_csv(index=False, header=False, sep=" ", float_format="%.6g"),
    "single precision": lambda t: t.astype("float32").to_csv(index=False),
    "aligned": lambda t: t.to_string(),
    "printed in blocks": lambda t: t.to_string(line_width=40),
    "shuffled": lambda t: t.sample(frac=1, random_state=1).round(4).to_csv(),
    "cut off": lambda t: (np.trunc(t * 1e4 + 1e-7 * np.sign(t)) / 1e4).to_csv(index=False),
    "rounded twice": lambda t: t.round(4).round(3).to_csv(index=False),
    "named rows": lambda t: t.rename(index="Row{}".format).to_csv(index_label="row ID"),
    "class joined on": lambda t: t.to_csv(
        index=False, header=[*map(str, range(t.shape[1] - 1)), "0"]
    ),
    "columns reversed": lambda t: t.iloc[:, ::-1].to_csv(index=False, header=False),
    "everything": lambda t: (
        relabelled(t).sample(frac=1, random_state=2).iloc[:, ::-1].round(3).to_csv()
    ),
}
NAMES = {
    "as asked": "towns_{}.csv".format,
    "in folders": lambda step: f"CW1/Towns/{step.replace('ised', 'ized').upper()}.TXT",
    "numbered": lambda step: f"step2 ({TABLES.index(step)}).csv",
    "cyrillic": lambda step: f"данные{5 - TABLES.index(step)}",
}


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("name", NAMES)
def test_honest_work_is_correct_however_it_is_saved(save, name):
    assert outcomes(saved(worked(), SAVES[save], NAMES[name])) == {}


SLIPS = {
    "first_row_lost": ("prepared", {"prepare": lambda t: t.iloc[1:]}),
    "row_wise": (
        "normalised",
        {"normalise": lambda x: x.sub(x.mean(axis=1), axis=0).div(x.std(axis=1), axis=0)},
    ),
    "divided_by_variance": ("normalised", {"normalise": lambda x: (x - x.mean()) / x.var()}),
    "wrong_method": ("normalised", {"normalise": lambda x: (x - x.min()) / (x.max() - x.min())}),
    "strict_threshold": ("twoclass", {"high": lambda y: y >= 0.4}),
    "labels_swapped": ("twoclass", {"high": lambda y: y <= 0.4}),
}


@pytest.mark.parametrize("mistake", SLIPS)
@pytest.mark.parametrize(("save", "name"), [("index", "as asked"), ("shuffled", "numbered")])
def test_a_mistake_is_named_and_charged_once(mistake, save, name):
    step, habits = SLIPS[mistake]
    assert charged(saved(worked(**habits), SAVES[save], NAMES[name])) == {step: (WRONG, mistake)}


def test_two_mistakes_in_one_table_are_both_named():
    files = saved(worked(high=lambda y: y < 0.4))
    assert charged(files) == {"twoclass": (WRONG, "strict_threshold", "labels_swapped")}


def test_a_mistake_in_a_file_that_was_left_out_is_charged_where_it_first_shows():
    files = saved(worked(**SLIPS["row_wise"][1]))
    del files["towns_normalised.csv"]
    assert charged(files) == {"normalised": (MISSING,), "twoclass_normalised": (WRONG, "row_wise")}


@pytest.mark.parametrize(
    ("mistake", "normalise"),
    [
        ("row_wise", SLIPS["row_wise"][1]["normalise"]),
        ("whole_table", lambda x: (x - x.to_numpy().mean()) / x.to_numpy().std()),
    ],
)
def test_a_mistake_made_again_on_the_reduced_table_is_charged_once(mistake, normalise):
    reduced = worked()["reduced"]
    again = {"reduced_normalised": normalise(reduced[["b", "e"]]).assign(target=reduced.target)}
    assert charged(saved(worked(normalise=normalise) | again)) == {"normalised": (WRONG, mistake)}
    assert charged(saved(worked() | again)) == {"reduced_normalised": (WRONG, mistake)}


def test_an_unknown_error_shows_the_cell_and_invents_no_cause():
    def edit(fields):
        scaled = (fields - fields.mean()) / fields.std()
        scaled.iloc[6, 1] = 9
        return scaled

    files = saved(worked(normalise=edit))
    assert charged(files) == {"normalised": (WRONG,)}
    notes = mark(coursework(), files)["towns.normalised"].notes
    assert notes[-1].facts == {"row": 7, "field": 2, "value": "9"}


@pytest.mark.parametrize("seed", range(10))
def test_any_small_edit_is_caught(seed):
    rng, tables = np.random.default_rng(seed), worked()
    table = (
        tables["normalised"].sample(frac=1, random_state=seed) if seed % 2 else tables["normalised"]
    )
    table.iloc[rng.integers(len(table)), rng.integers(7)] += 0.002
    assert outcomes(saved(tables | {"normalised": table}, SAVES["3 decimals"]))["normalised"] == (
        WRONG,
    )


def test_rows_or_cells_out_of_place_are_not_just_another_order():
    tables = worked()
    table = tables["twoclass"]
    for spoilt in (
        table.assign(target=np.sort(table.target)),
        table.assign(a=np.sort(table.a)),
        pd.concat([table.iloc[:-1], table.iloc[:1]]).sample(frac=1, random_state=0),
    ):
        assert outcomes(saved(tables) | saved({"twoclass": spoilt}))["twoclass"][0] is WRONG


def test_a_class_joined_to_rows_in_another_order_is_wrong():
    tables = worked()
    shuffled = tables["normalised"].sample(frac=1, random_state=0)
    joined = shuffled.assign(target=tables["twoclass"].target.to_numpy())
    tables |= {"normalised": shuffled, "twoclass_normalised": joined}
    tables["reduced_normalised"] = joined[["b", "e", "target"]]
    assert charged(saved(tables)) == {"twoclass_normalised": (WRONG,)}


def test_an_unknown_error_is_charged_once_though_each_file_has_its_own_row_order():
    rng = np.random.default_rng(0)
    tables = worked(normalise=np.log1p)
    files = saved(tables, lambda t: t.sample(frac=1, random_state=rng).to_csv(index=False))
    assert charged(files) == {"normalised": (WRONG,)}


def test_a_row_that_became_the_header_of_every_file_is_charged_once():
    first = worked()["prepared"].iloc[0].astype(str)
    first["c"] = first["a"] + ".1"  # as pandas renames a repeated name
    tables = worked(prepare=lambda t: t.iloc[1:])
    files = saved(tables, lambda t: t.rename(columns=first).to_csv(index=False))
    assert charged(files) == {"prepared": (WRONG, "first_row_lost")}


@pytest.mark.parametrize(
    ("mistake", "steps", "spoil"),
    [
        ("columns_kept", TABLES[:4], lambda t: pd.concat([generated(0).id, t], axis=1)),
        ("columns_kept", TABLES[2:4], lambda t: t.assign(old=generated(0).target)),
        ("class_left_out", TABLES[1:2], lambda t: t.drop(columns="target")),
        ("not_normalised", TABLES[5:], lambda t: worked()["reduced"]),
    ],
)
def test_columns_too_many_or_too_few_are_named_and_charged_once(mistake, steps, spoil):
    tables = worked()
    files = saved(tables) | saved({step: spoil(tables[step]) for step in steps[:1]})
    files |= {f"towns_{step}.csv": spoil(tables[step]).to_csv(index=False) for step in steps}
    assert charged(files) == {steps[0]: (WRONG, mistake)}


def test_nothing_follows_through_from_zeros_or_from_another_dataset():
    zeros = {f"towns_{step}.csv": (0 * t).to_csv(index=False) for step, t in worked().items()}
    other = worked(prepare=lambda t: t[["a", "b", "e", "target"]].iloc[:70] * [3, 5, 7, 1])
    for files in (zeros, saved(other)):
        found = outcomes(files)
        assert {found[step][0] for step in TABLES} <= {WRONG, REVIEW}


@pytest.mark.parametrize("save", [lambda t: t.T.to_csv(), repr])
def test_a_table_on_its_side_or_cut_short_goes_to_review(save):
    tables = worked()
    files = saved(tables) | saved({"normalised": tables["normalised"]}, save)
    assert outcomes(files) == {"normalised": (REVIEW,)}


@pytest.mark.parametrize("pair", [("normalised", "twoclass"), ("reduced", "reduced_normalised")])
def test_two_files_with_each_others_names_are_taken_by_content(pair):
    files = saved(worked())
    one, other = (f"towns_{step}.csv" for step in pair)
    assert outcomes(files | {one: files[other], other: files[one]}) == {}


def test_a_name_that_suits_another_table_makes_no_rival():
    files = saved(worked(**SLIPS["row_wise"][1]))
    files["towns_2f_normalised.csv"] = files.pop("towns_reduced_normalised.csv")
    assert charged(files) == {"normalised": (WRONG, "row_wise")}


def test_a_table_worked_from_a_rounding_that_no_file_shows_is_correct():
    data = generated(0).assign(a=generated(0).a / 97)
    step = '{ id = "n", kind = "normalise", from = "prepared" }'
    evaluator = evaluator_for(ONE_STEP.format(step=step), towns=data)
    for places, verdict in ((4, CORRECT), (2, WRONG)):
        x = data[["a", "b", "c"]].round(places)
        text = ((x - x.min()) / (x.max() - x.min())).assign(y=data.target).to_csv(index=False)
        assert mark(evaluator, {"n.csv": text})["towns.n"].verdict is verdict


def test_column_numbers_with_gaps_are_no_row_of_a_short_table():
    short = worked()["twoclass"].iloc[:-1].set_axis([2, 3, 5, 6, 7, 9, 10, 1], axis=1)
    finding = mark(coursework(), {"towns_twoclass.csv": short.to_csv(index=False)})[
        "towns.twoclass"
    ]
    assert [(note.code, note.facts) for note in finding.notes] == [("row_count", {"count": 159})]


def test_coarse_rounding_is_not_credited():
    files = saved(worked()) | saved({"normalised": worked()["normalised"].round(1)})
    assert charged(files) == {"normalised": (WRONG, "rounded_too_coarsely")}


@pytest.mark.parametrize(
    "content", [b"", b"\x00\x01\x02\xff" * 50, b"PK\x03\x04 cut short", b"a,b,class\n"]
)
def test_an_unreadable_file_costs_only_its_own_item(content):
    files = saved(worked()) | {"towns_normalised.csv": content}
    assert outcomes(files) == {"normalised": (REVIEW,)}
    finding = mark(coursework(), files)["towns.normalised"]
    assert finding.marks is None
    assert finding.notes[0].facts["name"] == "towns_normalised.csv"


def test_two_different_candidates_go_to_review_until_the_marker_picks_one():
    rival = worked(**SLIPS["row_wise"][1])["normalised"].to_csv(index=False)
    files = saved(worked()) | {"towns_normalised (old).csv": rival}
    assert outcomes(files) == {"normalised": (REVIEW,)}
    assert outcomes(files, **{"towns.normalised": Correction(file="towns_normalised.csv")}) == {}


def test_a_second_copy_and_the_download_are_no_rivals():
    tables = worked()
    extra = {"towns_normalised v2.txt": tables["normalised"].round(4).to_string()}
    assert outcomes(saved(tables) | extra | {"towns.csv": generated(0).to_csv(index=False)}) == {}


def test_without_the_chosen_fields_their_accuracy_goes_to_review():
    files = {name: text for name, text in saved(worked()).items() if "towns_reduced" not in name}
    found = outcomes(files)
    assert found["reduced_accuracy_original"] == found["reduced_accuracy_normalised"] == (REVIEW,)


@pytest.mark.parametrize(
    "table",
    [
        "Dataset;Raw;Normalized\nTOWNS;{0:.1f} %;{1:.1f} %",
        ",towns\nnot normalised,{2:.4f}\nz-score,{3:.9f}",
        "dataset,version,rows,accuracy\ntowns,original,160,{0:.0f}\ntowns,normalised,160,{1:.0f}",
        "My results\n\ntowns original: {0:.2f}%\ntowns normalised: {1:.2f}%",
    ],
)
def test_accuracy_tables_in_any_layout(table):
    tables = worked()
    figures = [accuracy(tables[step]) for step in ("twoclass", "twoclass_normalised")]
    text = table.format(*figures, *(figure / 100 for figure in figures))
    assert outcomes(saved(tables) | {"accuracy.csv": text}) == {}


ONE_STEP = """
title = "t"
datasets.towns = {{ file = "towns.csv", prepared.keep = ["a", "b", "c"], twoclass.above = 0.4 }}
steps = [
  {{ id = "prepared", kind = "prepare", marks = 0 }},
  {{ id = "twoclass", kind = "two_class", from = "prepared", marks = 0 }},
  {step},
]
"""


def one_step(step):
    return evaluator_for(ONE_STEP.format(step=step), towns=generated(0))


def test_a_narrowed_convention_is_named_and_can_earn_part_marks():
    evaluator = one_step(
        '{ id = "z", kind = "normalise", from = "prepared", method = "z-score", marks = 0.3, '
        'accept.sd = ["population"], part_marks.convention_not_accepted = 0.5 }'
    )
    fields = generated(0)[["a", "b", "c"]]
    for ddof, verdict, marks in ((0, CORRECT, 0.3), (1, WRONG, 0.15)):
        table = ((fields - fields.mean()) / fields.std(ddof=ddof)).assign(y=generated(0).target)
        finding = mark(evaluator, {"z.csv": table.to_csv(index=False)})["towns.z"]
        assert (finding.verdict, finding.marks) == (verdict, marks)


@pytest.mark.parametrize("spoil", [lambda t: t, lambda t: t.dropna(axis=1)])
def test_a_constant_field_divided_by_zero_is_named(spoil):
    data = generated(0).assign(b=2.0)
    step = '{ id = "n", kind = "normalise", from = "prepared" }'
    evaluator = evaluator_for(ONE_STEP.format(step=step), towns=data)
    x = data[["a", "b", "c"]]
    for scaled, others in (
        ((x - x.min()) / (x.max() - x.min()), ()),
        ((x - x.mean()) / x.std(), ("wrong_method",)),
    ):
        text = spoil(scaled).assign(y=data.target).to_csv(index=False)
        finding = mark(evaluator, {"n.csv": text})["towns.n"]
        assert finding.mistakes == (*others, "constant_fields_changed")


def test_accuracies_padded_with_zeros_are_credited_only_if_all_are():
    tables = worked()
    figures = [accuracy(tables[step]) for step in TABLES[2:]]
    assert len(set(map(round, figures))) == 4

    def files(*texts):
        row = "dataset,original,normalised\ntowns,{},{}\n".format
        return saved(tables) | {
            "accuracy.csv": row(*texts[:2]),
            "reduced_accuracy.csv": row(*texts[2:]),
        }

    padded = [f"{round(figure)}.0" for figure in figures]
    assert outcomes(files(*padded)) == {}
    assert set(outcomes(files(*padded[:3], f"{figures[3]:.3f}")).values()) == {(REVIEW,)}


def test_a_figure_that_needs_rounded_data_goes_to_review_beside_a_wrong_one():
    fine = generated(0).assign(**{name: generated(0)[name] / 1000 for name in "abc"})
    versions = '{ original = "twoclass", normalised = "twoclass" }'
    step = f'{{ id = "accuracy", kind = "accuracy", versions = {versions} }}'
    evaluator = evaluator_for(ONE_STEP.format(step=step), towns=fine)
    table = fine[["a", "b", "c"]].assign(y=(fine.target > 0.4).astype(int))
    exact, rounded = accuracy(table), accuracy(table.round(3))
    assert abs(exact - rounded) > 0.5
    for other, verdict in ((exact, CORRECT), (55.55, REVIEW)):
        text = f"dataset,original,normalised\ntowns,{other:.2f},{rounded:.2f}\n"
        found = mark(evaluator, {"accuracy.csv": text})
        assert found["towns.accuracy_normalised"].verdict is verdict


def test_z_scores_summed_in_single_precision_are_right():
    x = np.random.default_rng(0).exponential(0.05, (2000, 20)).round(2)
    single = x.astype("float32")
    scores = [(v - v.mean(axis=0)) / v.std(axis=0) for v in (single, x)]
    assert not differing(scores[0].astype(float), scores[1], 3, 0).any()
    assert differing((x - x.mean(axis=0)) / x.std(axis=0, ddof=1), scores[1], 3, 0).any()


def test_the_edge_of_a_tolerance_passes():
    assert within(0.8, 0.7, 0.7, 0.1)
    assert not within(0.8001, 0.7, 0.7, 0.1)
    assert differing(np.array([0.8, 0.802]), np.array([0.7, 0.7]), 3, 0.1).tolist() == [False, True]


def test_marks_never_add_up_to_more_than_the_maximum():
    evaluator = one_step(
        '{ id = "x", kind = "prepare", marks = 0.1 }, { id = "y", kind = "prepare", marks = 0.2 }'
    )
    text = generated(0).to_csv(index=False)
    result = Result("s01", tuple(mark(evaluator, {"x.csv": text, "y.csv": text}).values()))
    assert result.total == result.out_of == 0.3
