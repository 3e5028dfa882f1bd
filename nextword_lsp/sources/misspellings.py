"""Whether a word that a model lacks is a misspelling of one that it has."""

from functools import lru_cache
from math import inf, log
from typing import NamedTuple

import numpy as np

from nextword_lsp.languages.profile import ALL_LANGUAGES, DEFAULT_LANGUAGE, PROFILES
from nextword_lsp.model.scoring import score_spellings
from nextword_lsp.sources.ngram import NgramSource
from nextword_lsp.spelling.error_model import score_typos

_SEARCH_SIZE, _MIN_JOINT_PROBABILITY = 12, 1e-8
_SPELLING_WEIGHT = 0.25  # Letter bigrams underestimate long words; this weight separates the errors best.
_MIN_CAPITALIZATION_RATE = 0.2  # Any word may be capitalized in a heading.
_MIN_INFLECTED_LENGTH, _MAX_ENDING_LENGTH = 4, 2
# The scores above which a string is probably, and almost surely, a misspelling.
PROBABLE_SCORE, CONCLUSIVE_SCORE = -11.5, -9


class IntendedWord(NamedTuple):
    """The likeliest word behind a string, without regard to its context."""

    word: str = ""
    score: float = -inf  # log P(word, string), less a part of the log probability of such a new word.


@lru_cache(maxsize=2048)
def find_intended_word(word: str, is_name: bool, ngrams: NgramSource) -> IntendedWord:
    """Return the word of `ngrams` that the unknown, lower-case `word` most likely misspells."""
    if not word.replace("'", "").isalpha() or word in PROFILES[DEFAULT_LANGUAGE].dialects.variants:
        # IPv6, magnetised.
        return IntendedWord()
    unigrams, vocabulary = ngrams.model.unigrams, ngrams.vocabulary
    ids = ngrams.find_fuzzy_ids(word, unigrams, _SEARCH_SIZE, _MIN_JOINT_PROBABILITY)
    ids = ids[[not _is_inflection(word, ngrams.get_word(word_id)) for word_id in ids.tolist()]]
    if not len(ids):
        return IntendedWord()
    priors = unigrams.take(ids)
    if is_name:
        priors = priors * (vocabulary.capital_shares.take(ids) / 255).clip(min=_MIN_CAPITALIZATION_RATE)
    words = [*map(ngrams.get_word, ids.tolist())]
    scores = np.log(priors) + score_typos(word, words, is_complete=True).log_probabilities
    best = int(scores.argmax())
    new_word_score = _SPELLING_WEIGHT * log(10) * score_spellings(vocabulary, word)
    return IntendedWord(words[best], scores.item(best) - new_word_score)


def _is_inflection(word: str, other: str) -> bool:
    """Whether `word` may be a form of `other` that the model lacks: it has a clitic or another ending."""
    elision, stem, enclitic = ALL_LANGUAGES.split_clitics(word)
    if (elision or enclitic) and stem == other:
        return True
    stem_length = max(_MIN_INFLECTED_LENGTH, len(word) - _MAX_ENDING_LENGTH, len(other) - 1)
    is_doubled = word[:-1] == other and word[-1] == word[-2:-1]
    return not is_doubled and len(word) >= stem_length and other.startswith(word[:stem_length])
