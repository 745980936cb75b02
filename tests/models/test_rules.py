import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori, association_rules
from models.single import FROM_R, assignment, outcome

from support import shared
from support.assignments import all_mistakes, bundled, mark, plant_everything

BASKETS = pd.DataFrame(
    {
        "bread and cake": [1, 1, 1, 1, 0, 1, 0, 0, 1, 0],
        "whole milk": [1, 1, 1, 1, 1, 0, 1, 1, 0, 0],
        "tea": [1, 1, 1, 0, 0, 0, 0, 0, 0, 1],
    }
)
RULES = 'id = "rules", kind = "association_rules", support = 0.3, confidence = 0.9'
SETS = 'id = "itemsets", kind = "frequent_itemsets", support = 0.3'
WEKA = """\
Large Itemsets L(1):
bread and cake=t 6
whole milk=t 7
tea=t 4

Size of set of large itemsets L(2): 3

Large Itemsets L(2):
bread and cake=t whole milk=t 4
bread and cake=t tea=t 3
whole milk=t tea=t 3

Large Itemsets L(3):
bread and cake=t whole milk=t tea=t 3

Best rules found:

 1. whole milk=t tea=t 3 ==> bread and cake=t 3    <conf:(1)> lift:(1.67) lev:(0.12) [1] conv:(1.2)
 2. bread and cake=t tea=t 3 ==> whole milk=t 3    conf:(1)
"""
FP_GROWTH = """\
1. [whole milk=1, tea=1]: 3 ==> [bread and cake=1]: 3   <conf:(1)> lift:(1.67) lev:(0.12) conv:(1.2)
2. [bread and cake=1, tea=1]: 3 ==> [whole milk=1]: 3   <conf:(1)> lift:(1.43) lev:(0.09) conv:(0.9)
"""
INSPECT_WRAPPED = """\
    lhs                      rhs              support
[1] {whole.milk, tea}     => {bread.and.cake} 0.3
[2] {bread.and.cake, tea} => {whole.milk}     0.3
    confidence coverage lift     count
[1] 1          0.3      1.666667 3
[2] 1          0.3      1.428571 3
"""
INSPECT_BROKEN = """\
    lhs                 rhs              support confidence coverage     lift count
[1] {whole milk,
     tea}            => {bread and cake}     0.3          1      0.3 1.666667     3
[2] {bread and cake,
     tea}            => {whole milk}         0.3          1      0.3 1.428571     3
"""
WRITTEN = """\
"rules" "support" "confidence" "coverage" "lift" "count"
"1" "{whole milk,tea} => {bread and cake}" 0.3 1 0.3 1.66666666666667 3
"2" "{bread and cake,tea} => {whole milk}" 0.3 1 0.3 1.42857142857143 3
"""
SIDES = """\
"";"LHS";"RHS";"support";"confidence"
"1";"{whole milk,tea}";"{bread and cake}";0,3;1
"2";"{bread and cake,tea}";"{whole milk}";0,3;1
"""
TYPED = """\
Tea & whole milk -> bread and cake (support 30%, confidence 100%)
tea, bread and cake → whole milk  sup = 3, conf = 1.0
"""
MINED = apriori(BASKETS.astype(bool), 0.3, use_colnames=True)
MLXTEND = association_rules(MINED, min_threshold=0.9)
with pd.option_context("display.max_columns", None, "display.width", 100):
    MLXTEND_WRAPPED = repr(MLXTEND)
LISTS = [
    *(WEKA, FP_GROWTH, INSPECT_WRAPPED, INSPECT_BROKEN, WRITTEN, SIDES, TYPED),
    *(MLXTEND.to_csv(), MLXTEND.to_string(), MLXTEND_WRAPPED),
    MLXTEND.to_string().replace("frozenset({", "(").replace("})", ")"),  # before pandas 3
]


@pytest.fixture(scope="module")
def shop():
    return assignment(BASKETS, SETS, RULES, dataset="class = false")


@pytest.mark.parametrize("text", LISTS)
def test_rules_as_tools_write_them(shop, text):
    assert outcome(shop, "d.rules", text) == "correct"


@pytest.mark.parametrize("text", [WEKA, MINED.to_csv(), MINED.to_string()])
def test_itemsets_as_tools_write_them(shop, text):
    assert outcome(shop, "d.itemsets", text) == "correct"


def test_one_weka_run_answers_both(shop):
    for item in ("d.itemsets", "d.rules"):
        assert outcome(shop, item, {"apriori.txt": WEKA}) == "correct"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (WRITTEN.replace("1.428", "1.528"), "wrong measure_wrong"),
        (WRITTEN.rpartition('"2"')[0], "wrong entries_missed"),
        (TYPED + "tea -> whole milk", "wrong entries_extra"),
        (
            "tea, whole milk -> bread and cake\ntea, bread and cake -> whole milk",
            "wrong measure_left_out",
        ),
        (SIDES.replace("0,3", "#REF!", 1), "review measure_left_out"),
        (WRITTEN.replace("tea", "3"), "review unknown_items"),
        (MLXTEND.to_string(max_cols=4), "review unreadable"),
    ],
)
def test_faulty_rules(shop, text, expected):
    assert outcome(shop, "d.rules", text) == expected


def test_an_arules_list_is_not_said_to_lack_rules_with_several_items_on_the_right():
    lines = (FROM_R / "baskets_rules.txt").read_text().splitlines()
    kept = "\n".join(line for line in lines if not line.startswith("[18]"))
    (note,) = mark(bundled("models"), {"baskets_rules.txt": kept})["baskets.rules"].notes
    assert note.expected == {"count": 1, "some": ["{butter, milk} => {bread}"]}


def test_a_threshold_that_is_met_exactly():
    evaluator = assignment(BASKETS, SETS, RULES.replace("0.9", "0.55"), dataset="class = false")
    named = plant_everything(evaluator)
    assert named >= {pair for pair in all_mistakes(evaluator) if pair[1] == "strict_support"}


def test_any_of_the_rules_that_tie_for_the_top():
    step = 'id = "rules", kind = "association_rules", support = 0.25, confidence = 0.9, top = 2'
    weather = assignment(shared("data/arff/weather.nominal.arff").read_text(), step)
    lines = [
        " 1. outlook=overcast 4 ==> play=yes 4    conf:(1)",
        " 2. temperature=cool 4 ==> humidity=normal 4    conf:(1)",
        " 3. humidity=normal windy=FALSE 4 ==> play=yes 4    conf:(1)",
    ]
    assert outcome(weather, "d.rules", "\n".join(lines[:2])) == "correct"
    assert outcome(weather, "d.rules", "\n".join(lines[1:])) == "correct"
    assert outcome(weather, "d.rules", lines[0]) == "wrong entries_missed"
