"""A step that cannot apply fails at loading, with the dataset, the column and a remedy."""

import pytest
from preparing.one_step import assignment

from grader.model.errors import GraderError

DATA = "x,gappy,blank,flat,word,y\n-2,1,,5,p,a\n0,,,5,,a\n3,2,,5,q,b\n4,7,,5,p,b\n"
ONE_CLASS = DATA.replace(",b", ",a")


@pytest.mark.parametrize(
    ("data", "kind", "settings", "message"),
    [
        (DATA, "log_transform", "fields = [1]", "'x' goes down to -2.*set `offset` to 3"),
        (DATA, "log_transform", "fields = [5]", "'word' holds text: choose"),
        (DATA, "fill_missing", "", "'blank' has no known value: drop"),
        (DATA, "fill_missing", 'method = "neighbours"', "'gappy' has only 3.*lower `k`"),
        (DATA, "one_hot", "", "'word' has missing values: drop or fill"),
        (DATA, "ordinal", 'levels.word = ["p", "r"]', "'word' has 'q': add it"),
        (DATA, "normalise", "fields = [1, 5]", "'word' holds text: drop"),
        (DATA, "normalise", "fields = [1]\ntrain_rows = 4", "lower `train_rows`"),
        (DATA, "distances", "", "'gappy' has missing values: drop or fill"),
        (DATA, "distances", "rows = [1, 5]", "set `rows`"),
        (DATA, "bins", "fields = [4]", "'flat' is constant: choose"),
        (DATA, "bins", "fields = [5]", "'word' holds text: choose"),
        (DATA, "bins", 'fields = ["y"]', "no field 'y': use"),
        (DATA, "cut_points", "fields = [3]", "'blank' gives 0 values.*another field"),
        (ONE_CLASS, "cut_points", "fields = [1]", "'y' has one class only: use"),
        (ONE_CLASS, "select_attributes", "fields = [1]", "'y' has one class only: use"),
        (DATA, "select_attributes", "fields = [4]", "column 'y': use another"),
        (DATA, "attribute_scores", 'score = "relief"', "'gappy' has missing values: drop"),
        (DATA, "subset_merit", 'scores = ["wrapper"]\nfields = [1]\nk = 4', "lower `k`"),
        (DATA, "arff", 'nominal = ["z"]', "no field 'z': use"),
    ],
)
def test_the_cause_and_a_remedy_are_named(data, kind, settings, message):
    with pytest.raises(GraderError, match=f"cannot apply to d: .*{message}"):
        assignment(data, kind, settings)


def test_a_score_of_single_fields_needs_a_ranking():
    with pytest.raises(GraderError, match="ranking"):
        assignment(DATA, "select_attributes", 'score = "relief"')
