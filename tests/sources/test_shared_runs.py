"""A run of more than two words leaves its document only if several documents hold it."""

import random

import pytest
from support.cursor_marks import build_engine, get_labels_at, open_marked_text
from support.other_documents import ROUTES, create_engine

NOUNS = "walnut pigeon trumpet glacier velvet orbit cactus lobster kitten fossil saddle lantern".split()  # noqa: SIM905
SHARED = "We saw a walnut pigeon saddle in the park.\n\nIt was a lantern orbit velvet in the end.\n"
SIGN_OFF = "Warm wishes from the whole lighthouse crew at Skarvholm.\n"


def build_document(runs):
    return "".join(f"We saw a {' '.join(run)} in the park.\n\n" for run in runs)


def get_probabilities(engine, marked):
    buffer, place = open_marked_text(engine, marked)
    suggestions = engine.get_completions(buffer, place, 20).suggestions
    engine.close_document(buffer)
    return {suggestion.word: suggestion.probability for suggestion in suggestions}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("seed", range(8))
def test_a_run_in_one_document_adds_nothing_beyond_its_pairs(route, seed):
    rng = random.Random(seed)
    first, other_first, middle, last, other_last = rng.sample(NOUNS[2:-2], 5)
    count = rng.randint(2, 4)
    firsts, lasts = [first] * count + [other_first] * count, [last] * count + [other_last] * count
    # The documents hold the same pairs, in different triples.
    engines = [
        create_engine(
            route, [build_document(zip(firsts, [middle] * len(firsts), order, strict=True)), SHARED, SHARED]
        )
        for order in (lasts, lasts[::-1], rng.sample(lasts, len(lasts)))
    ]
    for marked in (f"We saw a {first} {middle} ▮", f"A {first} {middle} {last[0]}▮", f"We saw a {first} ▮"):
        expected, *others = (get_probabilities(engine, marked) for engine in engines)
        assert others == [pytest.approx(expected, rel=1e-4)] * 2
    assert last in get_probabilities(engines[0], f"We saw a {first} {middle} ▮")


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("seed", range(8))
def test_no_offer_reproduces_a_run_of_one_document(route, seed):
    rng = random.Random(seed)
    run = rng.sample(NOUNS, 5)
    engine = create_engine(route, [build_document([run] * rng.randint(1, 6)), SIGN_OFF])
    sentence = build_document([run]).strip()
    for offset in range(1, sentence.index(run[-1])):
        buffer, place = open_marked_text(engine, f"{sentence[:offset]}▮")
        for is_invoked in (False, True):
            offer = sentence[:offset] + engine.get_inline_completion(
                buffer, place, confidence=0.05, is_invoked=is_invoked
            )
            # The word before the offer counts too, so that no offer completes two words of the run.
            words = offer.split(" ")[max(sentence[:offset].count(" ") - 1, 0) :]
            assert not any(" ".join(run[index : index + 3]) in " ".join(words) for index in range(3))
        engine.close_document(buffer)
    assert run[1] in get_labels_at(engine, *open_marked_text(engine, f"We saw a {run[0]} {run[1][0]}▮"))


@pytest.mark.parametrize("route", ROUTES)
def test_a_sign_off_in_several_documents_comes_whole(route):
    def request_clause(documents):
        engine = create_engine(route, documents)
        return engine.get_inline_completion(
            *open_marked_text(engine, "Warm wishes from the whole ligh▮"), is_invoked=True
        )

    assert request_clause([SIGN_OFF] * 3).startswith("thouse crew at Skarvholm")
    assert "Skarvholm" not in request_clause([f"{SIGN_OFF}\n" * 3])


def test_a_private_document_learns_only_for_itself():
    engine = build_engine()
    diary, draft = (
        open_marked_text(engine, f"{SIGN_OFF}\nWe left Skarv▮"),
        open_marked_text(engine, "We left Skarv▮"),
    )
    for is_private, expected in ((False, ["Skarvholm"]), (True, []), (False, ["Skarvholm"])):
        engine.set_private(diary[0], is_private)
        assert [word for word in get_labels_at(engine, *draft) if word != "Skarv"] == expected
        assert get_labels_at(engine, *diary) == ["Skarvholm"]
