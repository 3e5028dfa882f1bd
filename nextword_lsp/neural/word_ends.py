"""Where words end, for any tokenizer and language: estimated from the vocabulary of the n-gram model."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from nextword_lsp.arrays import Floats, Ints
from nextword_lsp.model.file import get_bundled_path, load_model
from nextword_lsp.model.trie import Model
from nextword_lsp.model.vocabulary import BOUNDARY_ID
from nextword_lsp.neural.subwords import SubwordVocabulary

# Each token also gets this probability mass of words outside the vocabulary, none of which ends with it.
_UNKNOWN_WORD_MASS = 1e-7
_SENTENCE_START_FRACTION = 0.05
_SAMPLE_TOKEN_COUNT = 500


@dataclass(frozen=True)
class WordEnds:
    """P(the word ends after a token), by token id, where the token is the word's first and a later one."""

    first_token_rates: list[float]
    later_token_rates: list[float]
    continuation_ids: Ints  # The tokens that continue a word, including those that hold part of a letter.

    @classmethod
    def estimate(cls, vocabulary: SubwordVocabulary, language: str) -> Self:
        # Indexed by (whether the token is a later one, whether the word ends with it, token id).
        masses: defaultdict[tuple[int, int, int], float] = defaultdict(float)
        for word, probability in _iterate_words(language):
            token_ids = vocabulary.encode(" " + word)
            for index, token_id in enumerate(token_ids, 1):
                masses[index > 1, index == len(token_ids), token_id] += probability
        table = np.zeros((2, 2, len(vocabulary.texts)))
        table[*np.array(list(masses)).T] = list(masses.values())
        first_rates, later_rates = (table[:, 1] / (table.sum(axis=1) + _UNKNOWN_WORD_MASS)).tolist()
        # A word at the start of a line or after punctuation begins with the same letters, but no space.
        ids_by_text = dict(zip(vocabulary.after_space.texts, vocabulary.after_space.token_ids, strict=True))
        for text, token_id in zip(
            vocabulary.after_punctuation.texts, vocabulary.after_punctuation.token_ids.tolist(), strict=True
        ):
            first_rates[token_id] = first_rates[ids_by_text[text]] if text in ids_by_text else 0
        partial_letters = [
            token_id for token_id in table[1, 0].nonzero()[0] if vocabulary.texts[token_id].endswith("\ufffd")
        ]
        return cls(first_rates, later_rates, np.array([*vocabulary.inside_word.token_ids, *partial_letters]))


def _iterate_words(language: str) -> Iterator[tuple[str, float]]:
    """Yield each word of a bundled model and its relative frequency, in its usual case and capitalized."""
    model = load_model(get_bundled_path(language))
    frequencies = _estimate_frequencies(model).tolist()
    for word_id in range(model.vocabulary.first_word_id, len(model.vocabulary)):
        yield (word := model.vocabulary.get_surface_form(word_id)), frequencies[word_id]
        if word[0].islower():
            yield word[0].upper() + word[1:], frequencies[word_id] * _SENTENCE_START_FRACTION


def _estimate_frequencies(model: Model) -> Floats:
    """Average the model's distributions along a sampled text. Kneser-Ney unigrams are not frequencies."""
    context, total = [BOUNDARY_ID], np.zeros(len(model.unigrams), np.float32)
    for draw in np.random.default_rng(0).random(_SAMPLE_TOKEN_COUNT, np.float32):
        total += (distribution := model.compute_distribution(context))
        cumulative = distribution.cumsum()
        token_id = int(cumulative.searchsorted(draw * cumulative[-1]))
        context = [token_id] if token_id == BOUNDARY_ID else [*context[-model.order :], token_id]
    return total / total.sum()
