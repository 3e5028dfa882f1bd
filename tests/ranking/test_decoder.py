"""The choice of list rows and ghost text. With `learn=False` the probabilities are the fixture model's."""

from itertools import permutations
from string import ascii_lowercase

import pytest
from support.cursor_marks import build_engine, get_labels_at, open_marked_text
from support.fixture_model import build_fixture_engine, get_ghost_text, get_labels
from support.training import train_on_texts

from nextword_lsp.training.config import TrainingConfig


def append_text(engine, buffer, text):
    engine.edit(buffer, buffer.end, buffer.end, text)
    return buffer, buffer.end


@pytest.mark.parametrize("learn", [False, True])
def test_the_list_drops_words_that_were_typed_past(learn):
    engine = build_fixture_engine(learn=learn)
    buffer, position = append_text(engine, open_marked_text(engine, "")[0], "We saw the el")
    shown = get_labels_at(engine, buffer, position, 2)
    assert get_labels_at(engine, buffer, position, 2) == shown == ["elk", "elephant"]
    assert "elephant" not in get_labels_at(engine, *append_text(engine, buffer, "e"), 2)
    assert get_labels("We saw the ele▮", learn=learn)[0] == "elephant"


def test_a_prefetched_list_does_not_count_as_shown():
    engine = build_fixture_engine(learn=False)
    buffer, position = open_marked_text(engine, "We saw the el▮")
    engine.prefetch_completions(buffer, position, 2)
    assert get_labels_at(engine, *append_text(engine, buffer, "e"))[0] == "elephant"


def test_ghost_text_that_was_typed_past_gives_way():
    assert get_ghost_text("We saw the ele▮", confidence=0.1, learn=False).startswith("phant")
    engine = build_fixture_engine(learn=False, blocked_words=("elk", "elm"))
    buffer, position = open_marked_text(engine, "We saw the el▮")
    assert engine.get_inline_completion(buffer, position, 0.1).startswith("ephant")
    assert engine.get_inline_completion(*append_text(engine, buffer, "e"), 0.1).startswith("vator")


def test_past_the_first_row_a_word_that_saves_nothing_gives_way():
    assert get_labels("We saw the el▮", count=3, learn=False) == ["elk", "elephant", "elevator"]


def test_corrections_leave_a_row_for_the_best_exact_match():
    lines = ["We saw the cart.", "We saw the card.", "We saw the care."] * 3000 + ["Carzorb"]
    engine = build_engine(
        model=train_on_texts(["\n".join(lines)], TrainingConfig(each_line=True)), learn=False
    )
    cursor = open_marked_text(engine, "We saw the carz▮")
    assert get_labels_at(engine, *cursor, 4)[-1] == get_labels_at(engine, *cursor, 2)[-1] == "carzorb"


def test_ghost_text_is_as_likely_as_the_confidence():
    engine = build_fixture_engine(learn=False)
    cursor = open_marked_text(engine, "We saw the ele▮")
    probability = engine.get_completions(*cursor, 1).suggestions[0].probability
    assert engine.get_inline_completion(*cursor, probability - 1e-6) == "phant"
    assert engine.get_inline_completion(*cursor, probability + 1e-6) == ""


def test_ghost_text_must_save_more_than_it_costs_to_read():
    assert get_ghost_text("We saw the elepha▮ today", learn=False) == ""
    assert get_ghost_text("We saw the eleph▮ today", learn=False) == "ant"


def test_ghost_text_continues_while_the_whole_is_likely():
    assert get_ghost_text("We walked al▮", learn=False) == "ong the riverbank yesterday."
    assert get_ghost_text("We s▮", learn=False) == "aw the"


def test_ghost_text_stops_before_the_following_text():
    assert get_ghost_text("We walked al▮ riverbank", learn=False, is_invoked=True) == "ong the"
    assert get_ghost_text("We walked al▮ the riverbank", learn=False) == "ong"


def test_no_offer_repeats_the_word_after_the_cursor():
    assert "much" not in get_labels("Thank you very ▮ much", count=40, learn=False)
    assert not get_ghost_text("Thank you very ▮ much", is_invoked=True, learn=False).startswith("much")


def test_ghost_text_never_corrects():
    assert get_labels("We walked along the rivreb▮") == ["riverbank"]
    assert get_ghost_text("We walked along the rivreb▮", is_invoked=True) == ""


def test_an_invoked_clause_does_not_loop():
    words = f"onwards and {get_ghost_text('Onwards and ▮', is_invoked=True, learn=False)}".split()
    trigrams = list(zip(words, words[1:], words[2:], strict=False))
    assert len(trigrams) > 1 and len(set(trigrams)) == len(trigrams)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We saw the ele▮tor", "We saw the elevator"),
        ("Thank you ve▮much", "Thank you very much"),
        ("It was my neighb▮'s theater", "It was my neighbor's theater"),
    ],
)
def test_accepting_keeps_the_following_text_whole(text, expected):
    engine = build_fixture_engine()
    completions = engine.get_completions(*open_marked_text(engine, text), 5)
    before, after = text.split("▮")
    insertion = completions.build_insert_text(completions.suggestions[0].word)
    assert before.removesuffix(completions.cursor.prefix) + insertion + after == expected


def test_no_list_inside_a_known_word():
    assert get_labels("We saw the ele▮phant") == []


def test_a_word_with_an_apostrophe_is_not_offered_before_one():
    assert "neighbor's" in get_labels("It was my neighb▮", learn=False)
    assert "neighbor's" not in get_labels("It was my neighb▮'s theater", learn=False)


def build_engine_for(line_counts):
    text = "\n".join(line for line, count in line_counts.items() for _ in range(count))
    return build_engine(model=train_on_texts([text], TrainingConfig(each_line=True)), learn=False)


def test_an_unlikely_correction_gets_no_row():
    engine = build_engine_for({"We saw the cart.": 400, "We saw the carp.": 10, "We saw the dog.": 90_000})
    assert get_labels_at(engine, *open_marked_text(engine, "We saw the carp▮")) == ["cart"]
    engine = build_engine_for({"We saw the cart.": 13, "We saw the carp.": 10, "We saw the dog.": 90_000})
    assert get_labels_at(engine, *open_marked_text(engine, "We saw the carp▮")) == []


def test_ghost_text_adds_no_word_where_the_text_after_it_already_fits():
    filler = {f"{first}{second} {second}{first}": 3 for first, second in permutations(ascii_lowercase, 2)}
    engine = build_engine_for(
        {"We saw the United Mexican States": 90, "We saw the United States": 10} | filler
    )
    assert engine.get_inline_completion(*open_marked_text(engine, "We saw the Uni▮ States")) == "ted"
