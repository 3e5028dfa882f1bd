"""Corrections of the prefix, of the word around the cursor, of earlier words and of the context."""

import random

import pytest
from support.cursor_marks import build_engine, get_completion_labels, open_marked_text
from support.fixture_model import build_fixture_engine, get_ghost_text, get_labels


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We saw the elefan▮", "elephant"),
        ("Thhhhhhank▮", "Thank"),
        ("We saw the lett3r▮", "letter"),
        ("THank▮", "Thank"),
        ("We saw that i▮", "I"),
        ("I don´▮", "don't"),
        ("I don´t▮", "don't"),
        ("Thank you verymuch▮", "very much"),
        ("Thank you verymu▮", "very much"),
        ("THANK YOU VERYMUCH▮", "VERY MUCH"),
        ("We saw Okonkwo. It is okonkwo▮", "Okonkwo"),
    ],
)
def test_each_kind_of_error_is_corrected(text, expected):
    assert expected in get_labels(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I called her on the fone▮", "phone"),
        ("It is common nolij▮", "knowledge"),
        ("Thanks alot▮", "a lot"),
        ("I left it over their▮", "there"),
        ("Gracias por todo, pero yo no kiero▮", "quiero"),
        ("Je dois acheter des médicaments à la farmaci▮", "pharmacie"),
    ],
)
def test_the_bundled_models_correct_by_sound(text, expected):
    assert expected in get_completion_labels(text)


@pytest.mark.parametrize(
    ("text", "unexpected"),
    [("- buy milk▮", "mill"), ("Last week we met▮", "meet"), ("I left it over their▮", "their's")],
)
def test_a_word_that_is_right_gets_no_near_miss(text, unexpected):
    assert unexpected not in get_completion_labels(text)


@pytest.mark.parametrize(
    ("text", "expected", "count"),
    [("Thank you.\n\nYours faith▮", "faithfully", 1), ("“Where is it?” ▮", "asked", 5)],
)
def test_the_bundled_mixer_expects_a_closing_and_a_speech_tag(text, expected, count):
    assert expected in get_completion_labels(text)[:count]


def test_a_missed_space_does_not_bypass_the_policy_or_become_ghost_text():
    assert "of shirts" in get_labels("That is a load ofshirts▮")
    assert "of shit" not in get_labels("That is a load ofshit▮")
    assert "very much" not in get_labels("Thank you verymuch▮", blocked_words=("much",))
    assert get_ghost_text("Thank you verymu▮") == ""


def test_a_typo_in_the_context_does_not_change_the_next_words():
    assert get_labels("Thank you vrey ▮", learn=False) == get_labels("Thank you very ▮", learn=False)
    assert get_labels("Thank you zorblat ▮", learn=False)[0] != "much"


@pytest.mark.parametrize(
    ("text", "expected", "is_whole_word"),
    [
        ("She can rec▮ieve it.", "receive", True),
        ("I do▮nt know.", "don't", True),
        ("We saw the ele▮ant.", "elephant", False),
    ],
)
def test_an_item_inside_a_misspelled_word_replaces_all_of_it(text, expected, is_whole_word):
    engine = build_fixture_engine()
    completions = engine.get_completions(*open_marked_text(engine, text), 5)
    assert completions.suggestions[0].word == expected
    assert (expected in completions.whole_words) == is_whole_word


def find_correction(text, engine=None):
    engine = engine or build_engine()
    buffer, position = open_marked_text(engine, text)
    correction = engine.find_last_correction(buffer, position)
    engine.close_document(buffer)
    return correction and (correction.misspelling, correction.replacement)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I recieved teh letter today. ▮", ("teh", "the")),
        ("I rec▮ieved teh letter.", ("recieved", "received")),
        ("Becuase it rained,\r\nwe stayed.\r\n\r\nThen ▮", ("Becuase", "Because")),
        ("I stayed becaus it rained▮", ("becaus", "because")),
        ("It takes atleast a week▮", ("atleast", "at least")),
        ("WHat is that▮", ("WHat", "What")),
        ("Yesterday i left▮", ("i", "I")),
        ("It’s late, and I dont know▮", ("dont", "don’t")),
        ("I wrote to Okonkwo and Marek about the milk▮", None),
        ("They waded across the moor and adapted the plank▮", None),
        ("Please run `teh recieve` now▮", None),
        ("password: recieve\n\nThank you▮", None),
        ("▮teh", None),
    ],
)
def test_the_last_misspelled_word_is_found(text, expected):
    assert find_correction(text) == expected


def test_a_correction_always_names_the_text_that_ends_at_its_position():
    rng, engine, found_count = random.Random(0), build_engine(), 0
    parts = ["teh", "the", "😀", "recieve", "\r\n", "`adn`", "don´t", "f8nd", "é", "x" * 60, "letter. " * 40]
    for _ in range(25):
        buffer, _ = open_marked_text(engine, text := " ".join(rng.choices(parts, k=rng.randrange(50))))
        correction = engine.find_last_correction(buffer, buffer.get_position(0, rng.randint(0, len(text))))
        if correction:
            found_count += 1
            assert buffer.get_text(buffer.get_position(0, 0), correction.end).endswith(correction.misspelling)
            assert correction.replacement != correction.misspelling
        engine.close_document(buffer)
    assert found_count > 10
