"""The bundled model, through the engine."""

import random

import pytest
from support.cursor_marks import (
    build_engine,
    get_completion_labels,
    get_inline_completion,
    load_english_model,
)
from support.training import train_on_texts

from nextword_lsp import NextwordError, Predictor
from nextword_lsp.config import get_block_list_path
from nextword_lsp.model.file import save_model
from nextword_lsp.ranking.block_list import block_entry
from nextword_lsp.spelling.error_model import score_typos
from nextword_lsp.text.buffer import BufferPosition, TextBuffer
from nextword_lsp.text.markup import get_markup_for_language
from nextword_lsp.text.tokens import matches_prefix
from nextword_lsp.training.config import TrainingConfig
from nextword_lsp.training.smooth import KneserNey

with_and_without_learning = pytest.mark.parametrize("learn", [False, True])


@with_and_without_learning
def test_sentence_starts_take_a_capital_and_abbreviations_end_no_sentence(learn):
    assert all(word[0].isupper() for word in get_completion_labels("That was all. ▮", learn=learn))
    assert all(word[0].isupper() for word in get_completion_labels("that was all\n\n▮", learn=learn))
    assert "the" in get_completion_labels("Some are large, e.g. ▮", learn=learn)


def test_context_stops_at_a_paragraph():
    assert get_completion_labels("as soon as\n\n▮", learn=False) == get_completion_labels("▮", learn=False)


@pytest.mark.parametrize(
    "text",
    [
        "see https://example.org/th▮",
        "ann@exam▮",
        "file.t▮",
        "the 3r▮",
        "snake_ca▮",
        "Hello,▮",
        "bea▮utiful",
        "`th▮`",
    ],
)
def test_silent_where_no_word_is_being_typed(text):
    assert get_completion_labels(text) == []


@with_and_without_learning
def test_offers_are_distinct_longer_words_that_match_the_prefix_or_correct_it(learn):
    rng, vocabulary, checked = random.Random(0), load_english_model().vocabulary, 0
    for _ in range(150):
        words = [
            vocabulary.get_surface_form(rng.randrange(vocabulary.first_word_id, len(vocabulary)))
            for _ in range(4)
        ]
        prefix = words.pop()[: rng.randrange(5)].lower()
        if prefix.isascii() and prefix.isalpha():
            labels = list(get_completion_labels(f"{' '.join(words)} {prefix}▮", learn=learn, count=8))
            assert len(set(labels)) == len(labels) <= 8 and prefix not in labels
            assert all(
                matches_prefix(word, prefix)
                or (len(prefix) > 1 and score_typos(prefix, [word]).log_probabilities[0] > -20)
                for word in labels
            )
            checked += len(labels)
    assert checked > 300


def test_the_bundled_model_holds_no_common_misspellings_or_private_names():
    wrong = "recieve seperate definately occured untill tommorow alot teh dont didnt thats becuase wierd"
    wrong += " goin dasovich"
    assert [word for word in wrong.split() if load_english_model().vocabulary.get_id(word) > 1] == []
    right = "thaw mare its lets were well colour organise rhythm yesterday's"
    assert [word for word in right.split() if load_english_model().vocabulary.get_id(word) == 1] == []


def test_obscenities_are_filtered_as_whole_words():
    assert not {"shit", "shitty"} & set(get_completion_labels("a load of shi▮", count=50))
    assert (
        "class" in get_completion_labels("the whole cla▮")
        and "assume" in get_completion_labels("I assu▮")
        and "cocktail" in get_completion_labels("a cockt▮")
    )
    assert "rapist" in get_completion_labels("a convicted rapis▮") and "breast" in get_completion_labels(
        "diagnosed with bre▮"
    )


def test_allowed_and_blocked_words():
    assert "bullshit" in get_completion_labels("that is bulls▮", allowed_words=["Bullshit"])
    assert "much" not in get_completion_labels("Thank you very m▮", blocked_words=["MUCH"])
    commonest = get_completion_labels("one of ▮", count=60)
    remaining = get_completion_labels("one of ▮", blocked_words=commonest)
    assert len(remaining) == 5 and not set(remaining) & set(commonest)


def test_a_model_filters_the_obscenities_of_its_own_language(tmp_path):
    german = tmp_path / "german.nwm"
    save_model(
        train_on_texts(
            ["Das ist nicht dick und das ist ein Arschloch. Ich bin zu dick und der Hund ist dick."]
        ),
        german,
    )
    assert (
        get_completion_labels("zu di▮", model=german) == ["dick"]
        and get_completion_labels("ein Ar▮", model=german) == []
    )


def test_the_block_list_is_a_plain_file_that_the_user_may_edit():
    block_entry("Much")
    block_entry("much")
    assert get_block_list_path().read_text() == "much\n"
    assert "much" not in get_completion_labels("Thank you very m▮")
    get_block_list_path().write_bytes("\ufeffPossible \r\ndon’t".encode())
    block_entry("know")
    assert "much" in get_completion_labels("Thank you very m▮")
    assert not {"possible", "don't", "know"} & {
        *get_completion_labels("as soon as ▮"),
        *get_completion_labels("I do▮"),
        *get_completion_labels("let me ▮"),
    }
    with pytest.raises(NextwordError, match="on one line"):
        block_entry("two\nlines")


@pytest.mark.parametrize(
    "text",
    [
        "See you on wednes▮",
        "and the ▮",
        "Text.\n\n  ▮",
        "1. ▮",
        "- [ ] ▮",
        "> ▮",
        "On the other ▮side",
        "On the other h▮and",
    ],
)
def test_no_ghost_text(text):
    assert get_inline_completion(text) == ""


def test_confidence_tunes_ghost_text_and_invoking_overrides_it():
    assert get_inline_completion("and the ▮", confidence=0.001) and get_inline_completion(
        "and the ▮", is_invoked=True
    )
    assert get_inline_completion("On the other ▮", confidence=1) == get_inline_completion("- ▮") == ""


def test_the_python_api():
    with Predictor(neural=False) as predictor:
        first, second = predictor.suggest("Thank you very ", 2)
        assert first.word == "much" and 1 > first.probability > second.probability > 0
        assert predictor.ghost("Thank you very m").startswith("uch")
        assert 0 > predictor.score("I hope you are well.") > predictor.score("Well are hope I you.")
        assert predictor.suggest("\ud800 as soon as ")[0].word == "possible"
        with pytest.raises(NextwordError, match="from 0 to 1"):
            predictor.ghost("Thank you very m", confidence=62)


def test_set_text_gives_the_text_and_keeps_the_segments_far_from_the_cursor():
    rng, engine, buffer = (
        random.Random(0),
        build_engine(),
        TextBuffer("", get_markup_for_language("plaintext")),
    )
    engine.open_document(buffer)
    text = "".join(f"Paragraph {index} of a long report.\r\n\r\n" for index in range(500))
    engine.set_text(buffer, text)
    first, *_, last = buffer.segments
    for _ in range(100):
        start = rng.randrange(4000, len(text) - 7000)
        before, after = text[:start] + rng.choice(["", "x", "\r"]), text[start + rng.choice([0, 1, 2500]) :]
        position = engine.set_text(buffer, before, after)
        assert (buffer.text, buffer.get_text(BufferPosition(0, 0), position)) == (before + after, before)
        assert buffer.segments[0] is first and buffer.segments[-1] is last


def test_score_multiplies_the_models_probabilities(tmp_path):
    save_model(
        train_on_texts(["a b\na b\na c"], TrainingConfig(order=2, each_line=True, method=KneserNey(0.5))),
        tmp_path / "m",
    )
    # From test_worked_values: P(a | start) = 2.5/3 + 0.18/6, P(b | a) = 0.56, P(end | b) = 1.5/2 + 0.38/4.
    assert 10 ** Predictor(tmp_path / "m", neural=False).score("A b") == pytest.approx(
        (2.5 / 3 + 0.03) * 0.56 * 0.845
    )
