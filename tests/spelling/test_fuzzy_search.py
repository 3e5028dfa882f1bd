import random

import numpy as np

from nextword_lsp.evaluation.keystrokes import inject_typo
from nextword_lsp.spelling.error_model import score_typos
from nextword_lsp.spelling.search import build_signatures, find_fuzzy_candidates

WORDS = ["necessary", "éléphant", "wouldn't", "søren", "привет", "apple", "knowledge", "phone"]
SIGNATURES, PRIORS = build_signatures(WORDS), np.full(len(WORDS), 0.1, np.float32)


def test_a_signature_holds_the_first_keys_the_first_sounds_and_their_lengths():
    assert bytes(SIGNATURES[:, WORDS.index("éléphant")]) == b"elephant\0\0ALFNT\0\x08\x05"
    assert bytes(SIGNATURES[:, WORDS.index("wouldn't")]) == b"wouldnt\0\0\0WLTNT\0\x07\x05"
    assert bytes(build_signatures(["Internationalization"])) == b"internatioANTRNX\x14\x0b"


def test_the_search_and_the_error_model_find_every_word_with_one_typo():
    rng = random.Random(1)
    for _ in range(300):
        typed, _ = inject_typo(WORDS[index := rng.randrange(len(WORDS))], rng)
        assert find_fuzzy_candidates(typed, SIGNATURES, PRIORS, 1).tolist() == [index], typed
        assert score_typos(typed, WORDS).log_probabilities.argmax() == index, typed


def test_the_search_follows_sounds_and_respects_min_probability():
    assert WORDS[find_fuzzy_candidates("nolij", SIGNATURES, PRIORS, 1)[0]] == "knowledge"
    assert not len(find_fuzzy_candidates("nolij", SIGNATURES, PRIORS, 1, min_probability=0.01))
