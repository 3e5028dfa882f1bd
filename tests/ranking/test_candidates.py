"""Corrections, clitics, the right context and spans of the user's text, on the fixture model."""

import random

import pytest
from support.cursor_marks import get_completion_labels, open_marked_text
from support.fixture_model import LINE_COUNTS, build_fixture_engine, get_ghost_text, get_labels

from nextword_lsp.evaluation.keystrokes import inject_typo

SENTENCE = "We walked along the Kessler Road, with the pre- and post-war letter: number four.\n\n"
DIFF = (
    "\n\n# --- >8 ---\ndiff --git a/s.py b/s.py\n+def upload_chunk(data):\n+    password = 'upload_secret'\n"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We saw the elepah▮", "elephant"),
        ("I dont▮", "don't"),
        ("We saw Okonkwo. It is that Okno▮", "Okonkwo"),
        ("We saw Okonkwo. It is Okonkwo'▮", "Okonkwo's"),
        ("We saw Okonkwo's letter. It is Oko▮", "Okonkwo"),
        ("You need to ▮", "go"),
        ("You need to ▮ attention to it.", "pay"),
    ],
)
def test_first_offer(text, expected):
    assert get_labels(text)[0] == expected


def test_a_word_follows_an_elision():
    text = "Nous aimons cette ézorbure. Son ézorbure est belle. Je regarde l'ézo▮"
    assert get_completion_labels(text)[0] == "l'ézorbure"


@pytest.mark.parametrize("term", ["Node.js", "B2B", "Wi-Fi", "Stoke-on-Trent", "Ada King Lovelace"])
def test_a_term_comes_as_written(term):
    text = f"We saw the {term} letter. It is {term} that I like. We saw the {term[0]}▮"
    assert term in get_labels(text)
    assert term not in get_labels(text, learn=False)


def test_a_name_of_three_words_needs_two_other_documents():
    document = "We saw Ada King Lovelace in the park. It is Ada King Lovelace that I like.\n"
    assert [label for label in get_labels("We saw Ad▮", others=[document]) if "Ada" in label] == ["Ada"]
    assert "Ada King Lovelace" in get_labels("We saw Ad▮", others=[document, document])


def test_a_term_in_another_document_hides_its_confined_words():
    document = "We saw Jean-Zorblax in the park.\n\nThe password is Zorblax.\n"
    assert "Jean-Zorblax" in get_labels("We saw Jea▮", others=[document.partition("\n")[0]])
    assert [label for label in get_labels("We saw Jea▮", others=[document]) if "Jean" in label] == ["Jean"]


def test_a_repeated_sentence_comes_whole_as_ghost_text_only():
    text = f"{SENTENCE * 2}We walked al▮"
    assert f"We walked al{get_ghost_text(text)}\n\n" == SENTENCE
    assert get_labels(text)[0] == "along"
    assert "four" not in get_ghost_text(f"{SENTENCE}We walked al▮")


def test_a_sentence_with_several_endings_does_not_come_whole():
    other_endings = "We walked along with you.\n\nWe walked along it.\n\nWe walked along to the man.\n\n"
    assert "four" not in get_ghost_text(f"{SENTENCE * 2}{other_endings}We walked al▮")


def test_a_repeated_sentence_stops_at_a_blocked_word_a_number_a_secret_or_the_following_text():
    assert get_ghost_text(f"{SENTENCE * 3}We walked al▮", blocked_words=("Road",)) == "ong the Kessler"
    assert get_ghost_text(f"{SENTENCE.replace('four', '4') * 3}We walked al▮").endswith("number")
    assert get_ghost_text(f"{SENTENCE * 3}We walked al▮ Road", is_invoked=True) == "ong the Kessler"
    secret = "It is well known that the password is zorblaxian.\n\n"
    ghost_text = get_ghost_text(f"{secret * 3}It is well kn▮", is_invoked=True)
    assert "password" in ghost_text and "zorb" not in ghost_text


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "mail",
            'To: Oluwaseun <o@example.org>, "Olumide" <b@example.org>\n\nHi Olu▮',
            {"Oluwaseun", "Olumide"},
        ),
        ("gitcommit", f"It is in upload_▮{DIFF}", {"upload_chunk"}),
        ("python", "def fetch_page(url):\n    # It is fetch_p▮\n", {"fetch_page"}),
        ("latex", "We saw Zorbar\\'e and Zorb{\\\"o}l. We thank Zorb▮", {"Zorbar\\'e", 'Zorb\\"ol'}),
    ],
)
def test_terms_come_from_markup(language, text, expected):
    assert set(get_labels(text, language=language)) == expected


@pytest.mark.parametrize("learn", [False, True])
def test_the_probabilities_of_distinct_words_sum_to_at_most_one(learn):
    rng, engine = random.Random(0), build_fixture_engine(learn=learn)
    for _ in range(60):
        words = rng.choice(list(LINE_COUNTS)).split()
        index = rng.randrange(len(words))
        word = words[index]
        prefix = (inject_typo(word, rng)[0] if len(word) > 4 else word)[: rng.randrange(6)]
        text = f"{' '.join([*words[:index], prefix])}▮ {' '.join(words[index + rng.choice([1, 99]) :])}"
        buffer, position = open_marked_text(engine, text)
        if completions := engine.get_completions(buffer, position, 20):
            probabilities = [suggestion.probability for suggestion in completions.suggestions]
            assert all(each >= 0 for each in probabilities) and sum(probabilities) <= 1 + 1e-5, text
        engine.close_document(buffer)


def test_a_paragraphs_first_word_is_proposed_only_for_a_prefix():
    assert "howdy" not in map(str.lower, get_labels("Howdy Sam,\n\nThank you for the ▮", count=200))
    assert "howdy" in get_labels("Howdy Sam,\n\nThank you for the how▮")
    assert "howdy" in get_labels("Sam, howdy.\n\nThank you for the ▮", count=200)
