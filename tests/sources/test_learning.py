import random
from collections import Counter

import pytest
from support.cursor_marks import (
    build_engine,
    get_completion_labels,
    get_inline_completion,
    get_labels_at,
    open_marked_text,
)
from support.other_documents import create_engine

from nextword_lsp.text.buffer import BufferPosition
from nextword_lsp.text.cursor import read_cursor
from nextword_lsp.text.secrets import extract_shareable, hide_secrets
from nextword_lsp.text.tokens import is_word, tokenize

FILLER = "It was a quiet day and nothing much was done by anyone at all.\n\n"


def get_window(engine, buffer):
    return (
        index_all(engine).get_decoder(buffer, read_cursor(buffer, buffer.end)).ranker.context.sources.window
    )


def index_all(engine):
    while engine.index_next_segment():
        pass
    return engine


@pytest.mark.parametrize(
    ("text", "never"),
    [
        ("I will recieve it. You rec▮", "recieve"),
        ("We fly on Mondya. We land on Mon▮", "mondya"),
        ("## How to Recieve Mail\n\nYou can Rec▮", "recieve"),
        ("Use `zorblat` and `zorblat`. The zor▮", "zorblat"),
        ("password: zorblat\n\npassword: zorblat\n\nThe zor▮", "zorblat"),
        ("**Password:**\n\nzorblat\n\nThe zor▮", "zorblat"),
        ("My wifi password is zorblat, remember. The zor▮", "zorblat"),
        ("The passphrase for the safe is green zorblat soup. The zor▮", "zorblat"),
        ("API_KEY = zorblat\n\nThe zor▮", "zorblat"),
        ("Use sk-zorblat-9fK2mQ7x now. The zor▮", "zorblat"),
        ("Use Zorblat!2024 now. The Zor▮", "zorblat"),
        ("Use zoRbLaTxQ now. The zo▮", "zorblatxq"),
    ],
)
def test_never_learned(text, never):
    assert never not in [word.lower() for word in get_completion_labels(text, count=50)]


def test_prose_about_keys_and_secrets_is_still_learned():
    text = "The key is patience. Her secret was well-known to PostGraphile users in the mid-1990s."
    assert hide_secrets(text, text)[0] == text


def test_a_repeated_near_miss_is_the_writers_word():
    assert "Jahne" in get_completion_labels("I met Jahne. I like Jahne. Ask Jah▮")


def test_other_documents_count_until_they_close_and_learning_can_be_off():
    engine = build_engine()
    other, _ = open_marked_text(engine, "I wrote to Okonjo.")
    here = open_marked_text(engine, "Ask Okon▮")
    assert get_labels_at(engine, *here) == ["Okonjo"]
    engine.close_document(other)
    assert "Okonjo" not in get_labels_at(engine, *here)
    assert "Okonjo" not in get_completion_labels("I wrote to Okonjo. Ask Okon▮", learn=False)


def test_far_text_is_learned_in_pauses_and_forgotten_when_deleted_or_fenced():
    engine = build_engine()
    draft, _ = open_marked_text(engine, "I wrote to Okonjo.\n\n" + FILLER * 3000 + "Ask Okon")
    assert get_labels_at(index_all(engine), draft, draft.end) == ["Okonjo"]
    engine.edit(draft, BufferPosition(0, 11), BufferPosition(0, 17), "her")
    assert "Okonjo" not in get_labels_at(engine, draft, draft.end)
    engine.edit(draft, BufferPosition(0, 0), BufferPosition(0, 0), "```\n")
    assert get_window(engine, open_marked_text(engine, "")[0]).get_count("quiet") == 0


def test_nearer_text_weighs_more():
    def get_odds(far, near):
        engine = build_engine()
        text = f"I wrote to {far}.\n\n{FILLER * 60}I wrote to {near}.\n\n{FILLER * 2}I wrote to Okon▮"
        suggestions = engine.get_completions(*open_marked_text(engine, text), 5).suggestions
        probabilities = {suggestion.word: suggestion.probability for suggestion in suggestions}
        return probabilities[near] / probabilities[far]

    assert get_odds("Okonjo", "Okonedo") * get_odds("Okonedo", "Okonjo") > 1.5


def test_english_ghost_text_stays_out_of_other_languages():
    assert (
        get_inline_completion(
            "Ayer fuimos al mercado porque queríamos comprar fruta, pero estaba cerrado. Unfortun▮"
        )
        == ""
    )
    jargon = "Staphylococcal enterotoxins bind to the histocompatibility molecules."
    assert get_inline_completion(f"{jargon} Unfortun▮").startswith("ately")


def test_after_any_edits_the_counts_are_those_of_the_text():
    rng, engine = random.Random(3), build_engine()
    parts = ["alpha ", "Beta ", "gamma. ", "\n\n", "\n\n```\n", FILLER * 9]
    drafts = [open_marked_text(engine, FILLER * 80)[0] for _ in range(2)]
    for _ in range(400):
        draft = rng.choice(drafts)
        start = rng.randrange(len(draft.text) + 1)
        end = min(start + rng.choice([0, 0, 5, 900]), len(draft.text))
        engine.edit(draft, draft.get_position(0, start), draft.get_position(0, end), rng.choice(parts))
        engine.get_completions(draft, draft.get_position(0, start), 3)
        if rng.random() < 0.2:
            engine.index_next_segment()
    window = get_window(engine, open_marked_text(engine, "")[0])
    proses = [
        extract_shareable(segment.text, draft.get_prose(index), draft.get_entry_states(index)[1]).prose
        for draft in drafts
        for index, segment in enumerate(draft.segments)
    ]
    expected = Counter(token.lower() for prose in proses for token in tokenize(prose) if is_word(token))
    counts = {
        text: window.get_count(text) for text in window.lexicon.texts if is_word(text) and text.islower()
    }
    assert +Counter(counts) == expected and expected["quiet"]
    for draft in drafts:
        engine.close_document(draft)
    assert not any(map(is_word, window.lexicon.texts))


def test_the_word_being_typed_is_not_learned():
    engine = build_engine()
    buffer, position = open_marked_text(engine, "I saw a zorblat▮ there.")
    assert get_labels_at(index_all(engine), buffer, position) == []
    engine.edit(buffer, BufferPosition(0, 11), position, "")
    assert "zorblat" not in get_labels_at(engine, buffer, BufferPosition(0, 11))
    engine.edit(buffer, BufferPosition(0, 11), BufferPosition(0, 11), "blat and a zorb")
    assert get_labels_at(engine, buffer, BufferPosition(0, 26)) == ["zorblat"]


def test_a_query_changes_no_answer():
    engine = build_engine()
    first, second = (
        open_marked_text(engine, "I met Okonjo. Then Oko▮ left."),
        open_marked_text(engine, "I like Okonedo and Oko▮"),
    )
    before = [index_all(engine).get_completions(*cursor, 5) for cursor in (first, second)]
    assert [engine.get_completions(*cursor, 5) for cursor in (second, second, first)] == [
        before[1],
        before[1],
        before[0],
    ]


def test_the_workspace_gives_words_and_phrases_but_no_typos_or_strays():
    documents = ["Send the weekly kelp report to Okonjo. " * 5 + "I recieve it. It is a zorblat now."]
    engine = create_engine("workspace", documents)
    assert get_labels_at(engine, *open_marked_text(engine, "Ask okon▮")) == ["Okonjo"]
    assert get_labels_at(engine, *open_marked_text(engine, "Send the weekly kelp ▮"))[0] == "report"
    assert get_labels_at(engine, *open_marked_text(engine, "I reci▮"), 50).count("recieve") == 0
    assert get_labels_at(engine, *open_marked_text(engine, "The zorb▮")) == []
