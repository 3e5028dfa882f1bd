"""Case, dialect and diacritics, on the fixture model."""

import pytest
from support.fixture_model import get_labels


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The states are on tues▮", "Tuesday"),
        ("They live in the United ▮", "States"),
        ("The ▮", "states"),
        ("THANK YOU VERY ▮", "MUCH"),
        ("## Thank You Very Much\n\n## Known Elephant Letter\n\n## Walked Along the ▮", "Riverbank"),
        ("THE ELEPHANT IS THE BEST\n\nWe saw the elep▮", "elephant"),
        ("We saw PostGraphile. I like postg▮", "PostGraphile"),
        ("We saw Søren. I like Sor▮", "Søren"),
        ("We saw the Elephant. We saw the ▮", "Elephant"),
        ("It is the Elephant. We saw the ▮", "Elephant"),
        ("“Are you there?” ▮", "asked"),
        ("“Are you there?” ▮", "They"),
    ],
)
def test_surface_form(text, expected):
    assert expected in get_labels(text, count=12)


def test_a_new_document_follows_the_dialect_of_the_others():
    others = ["We saw that my neighbour is in the theatre."]
    assert get_labels("It is a well-known col▮")[0] == "color"
    assert get_labels("It is a well-known col▮", others=others)[0] == "colour"
    assert get_labels("My neighbor saw a well-known col▮", others=others)[0] == "color"


def test_a_possessive_follows_the_dialect():
    labels = get_labels("The colour of the theatre. It was my neighb▮", count=10)
    assert "neighbour's" in labels and "neighbor's" not in labels
