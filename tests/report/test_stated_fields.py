import pytest

from grader.steps.locating.stated_fields import stated_choice

NAMES = ["mean radius", "mean texture", "mean perimeter", "mean area", "mean smoothness"]


def choices(text):
    return [said.fields for said in stated_choice(text, NAMES, range(1, 6), 2)]


@pytest.mark.parametrize(
    "text",
    [
        "The fields I have chosen are 2 and 4.",
        "Selected fields: 2, 4",
        "The two most important fields are:\n\n• Field 2\n\n• Field 4",
        "I picked texture_mean and area_mean.",
        "My choice is texture and area.",
        "The second and fourth attributes discriminate best, while field 1 adds little.",
        "The best two are F2 and F4.",
        "I would not pick fields 1 and 3; instead I take fields two and four.",
        "I chose fields 2 and 4 over fields 1 and 3.",
        "Compared with field 1, fields 2 and 4 are the most useful.",
        "Field 2 (texture) and field 4 (area) shift a lot. I therefore selected these two.",
        "Field 2 is the most important. Field 4 is the second most important.",
        "I selected attributes 2 and 4, which are not strongly correlated.",
        "I used 5 bins for fields 1 and 3. Fields 2 and 4 are the best.",
        "Fields 1 and 3 keep the same shape. Fields 2 and 4 are the most useful.",
        "Fields 1 and 3 would be a poor choice. Fields 2 and 4 are the strongest.",
        "Fields 1 and 3 look best at first glance, but I go with fields 2 and 4.",
        "The attributes I selected are texture and area, as their histograms overlap the least.",
        "From the five-bin plots, I would select fields 2 and 4.",
        "I dropped fields 1, 3 and 5 and kept fields 2 and 4.",
        "Although field 1 looks promising, we continue with features 2 and 4.",
        "The clearest separation is in fields 2 and 4, where class 0 sits in the first bin.",
        "I chose to ignore fields 1 and 3. Fields 2 and 4 differ the most.",
        "Fields 1 and 3 could also have been chosen. Fields 2 and 4 are the best.",
    ],
)
def test_a_plain_choice(text):
    assert choices(text) == [(2, 4)]


@pytest.mark.parametrize(
    "text",
    [
        "Fields 1, 2 and 4 are the most useful.",
        "Fields 1 and 3 are the most skewed.",
        "I chose field 2 (perimeter) and field 4.",
        "Fields 1 and 3 show the strongest skew.",
        "Fields 1 and 3 are best ignored.",
        "Fields 1 and 3 have the strongest correlation with each other.",
        "Fields 1 and 3 were removed from the reduced dataset.",
        "The best results are 84 and 85%.",
    ],
)
def test_no_choice_is_guessed(text):
    assert choices(text) == []
