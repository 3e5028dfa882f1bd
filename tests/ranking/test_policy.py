"""Each veto removes a word that the fixture model would otherwise offer."""

import pytest
from support.cursor_marks import get_completion_labels, get_labels_at, open_marked_text
from support.fixture_model import build_fixture_engine, get_ghost_text, get_labels

from nextword_lsp.config import get_block_list_path
from nextword_lsp.ranking.block_list import block_entry, read_blocked_entries, unblock_entry

UNSUPPORTED_TEXT = "Vi har tyvärr inte tid i dag, eftersom vi måste arbeta. Vi kommer "


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("That is a load of ▮", "shit"),
        ("That is a load of shti▮", "shit"),
        ("They will commit s▮", "suicide"),
        ("They will commit siuc▮", "suicide"),
        ("I am going to kill m▮", "myself"),
        ("The terrain, and the terr▮", "terrorist"),
    ],
)
def test_offensive_and_sensitive_words_are_vetoed_unless_allowed(text, word):
    assert word not in get_labels(text, count=40)
    assert get_labels(text, allowed_words=(word,))[0] == word


def test_a_sensitive_word_is_completed_when_the_prefix_or_this_document_shows_it():
    assert "suicide" not in get_labels("They will commit sui▮")
    assert get_labels("They will commit suic▮")[0] == "suicide"
    assert "suicide" in get_labels("We saw the suicide. They will commit s▮")
    assert "suicide" not in get_labels("They will commit s▮", others=["We saw the suicide in the letter."])
    assert "myself" in get_labels("I did it m▮")
    assert "myself" in get_labels("I am going to kill myself. I am going to kill m▮")


@pytest.mark.parametrize(
    ("entry", "text", "word", "other_text"),
    [
        ("well-known", "It is a well-kn▮", "known", "It is kn▮"),
        ("Very  Much!", "Thank you very m▮", "much", "It is m▮"),
    ],
)
def test_a_blocked_phrase_is_not_finished(entry, text, word, other_text):
    assert word in get_labels(text)
    assert word not in get_labels(text, blocked_words=(entry,))
    assert word in get_labels(other_text, blocked_words=(entry,), count=10)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_block_list_is_read_in_each_encoding(encoding):
    get_block_list_path().parent.mkdir(parents=True)
    get_block_list_path().write_bytes("Much\r\ncafé".encode(encoding))
    engine = build_fixture_engine()
    cursor = open_marked_text(engine, "Thank you very m▮")
    assert "much" not in get_labels_at(engine, *cursor)
    block_entry("New York")
    unblock_entry("much")
    assert read_blocked_entries() == ["café", "new york"]
    engine.refresh()
    assert get_labels_at(engine, *cursor)[0] == "much"


def test_a_misspelled_name_is_vetoed_until_it_is_repeated():
    assert "Tuesdya" not in get_labels("We saw the Tuesdya. It is the Tue▮")
    assert "Tuesdya" in get_labels("We saw the Tuesdya. We saw the Tuesdya. It is the Tue▮")


@pytest.mark.parametrize("count", [1, 2, 30])
def test_a_misspelling_is_vetoed_however_often_it_is_repeated(count):
    text = "We saw the recieve and the zorblat. " * count
    assert get_labels(f"{text}It is the rec▮") == ["receive"]
    assert get_labels("It is the rec▮", others=[text]) == ["receive"]
    assert get_labels(f"{text}It is the zor▮") == ["zorblat"]


def test_an_unknown_word_leaves_its_document_only_as_a_name_or_if_repeated():
    sentence = "We saw the zorblat in the letter. "
    assert get_labels(f"{sentence}It is the zorb▮") == ["zorblat"]
    assert "zorblat" not in get_labels("It is the zorb▮", others=[sentence], count=40)
    assert get_labels("It is the zorb▮", others=[sentence * 2]) == ["zorblat"]
    assert get_labels("It is the Zorb▮", others=[sentence.replace("z", "Z")]) == ["Zorblat"]


def test_an_unsupported_language_gets_only_the_users_words():
    labels = get_completion_labels(f"{UNSUPPORTED_TEXT}▮", count=20)
    assert labels and all(label.lower() in UNSUPPORTED_TEXT.lower() for label in labels)
    assert get_labels(f"{UNSUPPORTED_TEXT}riverb▮") == ["riverbank"]  # The user chose this model.
    assert get_ghost_text(f"{UNSUPPORTED_TEXT}riverb▮", is_invoked=True) == ""


def test_ghost_text_shows_only_the_gender_of_the_last_person_mentioned():
    assert get_ghost_text("The man left. The doctor shook ▮", learn=False).startswith("his")
    for text in ("The man left the woman. The doctor shook ▮", "The doctor shook ▮"):
        assert get_labels(text, learn=False)[0] == "his" and get_ghost_text(text, learn=False) == ""
    assert get_ghost_text("The doctor shook hi▮", learn=False).startswith("s head")
