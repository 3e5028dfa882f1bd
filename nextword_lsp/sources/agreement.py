"""Grammatical agreement for the words that an n-gram model has never seen after the previous one.

Back-off ranks those by frequency alone, so "nuove" is followed by "regola" as readily as by "regole". Here
their mass is shared by word ending, as it is among the stored successors of the previous word, and of all the
words that end as it does.
"""

from functools import lru_cache

import numpy as np

from nextword_lsp.arrays import Floats, Ints, concatenate_ranges
from nextword_lsp.model.trie import Model

_FUNCTION_WORD_PROBABILITY = 3e-4  # A likelier word is a class of its own.
_COARSE_BYTES, _FINE_BYTES = 2, 3  # The lengths of an ending in UTF-8.
_COARSE_SMOOTHING, _FINE_SMOOTHING = 100, 300  # In successors.
_COUNTING_BLOCKS = 8
_EXPONENT = 0.45  # Of each of the two estimates, which are not independent.


class AgreementModel:
    """A class bigram model, derived from the bigrams of `model`. A class is an ending and a letter case."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._bigrams, self._first_word_id = model.levels[0], model.vocabulary.first_word_id
        self._successor_starts = self._bigrams.follower_slices.get_starts()
        class_keys, self._classes = np.unique(_build_class_keys(model), return_inverse=True)
        coarse_keys = class_keys >> 8 * (_FINE_BYTES - _COARSE_BYTES)
        self._coarse_by_class = np.unique(coarse_keys, return_inverse=True)[1]
        self._context_classes = self._coarse_by_class.take(self._classes.take(self._bigrams.context_words))
        blocks = np.array_split(self._bigrams.followers, _COUNTING_BLOCKS)  # To bound the memory.
        counts = np.sum([*map(self._count_classes, blocks)], axis=0) + 0.5
        self._priors = counts / counts.sum()
        self._coarse_priors = np.bincount(self._coarse_by_class, self._priors)
        self._get_class_ratios = lru_cache(maxsize=128)(self._compute_class_ratios)

    def rescore(self, scores: Floats, previous_id: int) -> Floats:
        """Redistribute `scores` among the words that are not stored after `previous_id`."""
        _, node = next(self._model.match_context([previous_id]), (None, None))
        successors = self._bigrams.followers[
            slice(0) if node is None else self._bigrams.follower_slices[node]
        ]
        coarse_class = self._coarse_by_class.item(self._classes.item(previous_id))
        ratios = self._compute_ratios(successors) * self._get_class_ratios(coarse_class)
        rescored: Floats = ratios.take(self._classes, mode="clip")
        rescored *= scores
        fixed_ids = np.concatenate(
            [np.arange(self._first_word_id), successors[successors >= self._first_word_id]]
        )
        fixed_scores = scores.take(fixed_ids)
        rescored[fixed_ids] = 0
        rescored *= max(float(scores.sum() - fixed_scores.sum()), 1e-9) / max(float(rescored.sum()), 1e-30)
        rescored[fixed_ids] = fixed_scores
        return rescored

    def _compute_class_ratios(self, coarse_class: int) -> Floats:
        nodes, starts = (self._context_classes == coarse_class).nonzero()[0], self._successor_starts
        return self._compute_ratios(
            self._bigrams.followers.take(concatenate_ranges(starts[nodes], starts[nodes + 1]))
        )

    def _compute_ratios(self, successors: Ints) -> Floats:
        """Return P(class | `successors`) / P(class) for each class, smoothed with its coarse class."""
        counts, total = self._count_classes(successors), len(successors)
        coarse_counts = np.bincount(self._coarse_by_class, counts)
        coarse_ratios = (coarse_counts / self._coarse_priors + _COARSE_SMOOTHING) / (
            total + _COARSE_SMOOTHING
        )
        ratios = counts / self._priors + _FINE_SMOOTHING * coarse_ratios.take(self._coarse_by_class)
        return np.power(ratios / (total + _FINE_SMOOTHING), _EXPONENT, dtype=np.float32)

    def _count_classes(self, word_ids: Ints) -> Ints:
        return np.bincount(self._classes.take(word_ids), minlength=len(self._coarse_by_class))


def _build_class_keys(model: Model) -> Ints:
    """Return a key for each token id: its usual case, then its last _FINE_BYTES bytes, the last first."""
    vocabulary = model.vocabulary
    ids, ends = np.arange(len(vocabulary)), vocabulary.spelling_starts[1 : len(vocabulary) + 1]
    keys = (vocabulary.capital_shares > 127).astype(np.int64)
    for offset in range(1, _FINE_BYTES + 1):
        keys = keys << 8 | vocabulary.letters.take(ends.astype(np.intp) - offset)
    is_own_class = (model.unigrams > _FUNCTION_WORD_PROBABILITY) | (ids < vocabulary.first_word_id)
    return np.where(is_own_class, -1 - ids << 8 * _FINE_BYTES, keys)
