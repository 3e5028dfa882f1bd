"""Stage 6. In: each partition's estimates. Out: trie levels within a size limit, with matching back-offs.

An n-gram's pruning score estimates how much it changes predictions: count(context) * p * |log(p / q)|, where
q is its backed-off probability. One threshold applies to all orders. The suffixes of a kept n-gram are kept
too, so the kept probabilities do not change.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nextword_lsp.arrays import Floats, Ints
from nextword_lsp.model.trie import Level, Slices, Weights
from nextword_lsp.training.ngram_table import NgramTable

# A score's rank is the top bits of its float32, so a histogram finds the threshold. Rank 0 is never kept.
_RANK_SHIFT = 15
_RANK_COUNT = 1 << 16
_OFFSET_BYTES = 2
_NON_WORD_WEIGHT = 0.15  # Punctuation and numbers are never suggested, so they matter less.
_CONTEXT_COST = 3  # The size of a context with its first successor, in successors.


@dataclass(frozen=True)
class Estimates:
    """The estimates for one order of one partition. The arrays are laid out as in `NgramTable`."""

    parents: Ints
    oldest_words: Ints
    backoffs: Floats
    context_ranks: Ints
    contexts: Ints
    words: Ints
    suffixes: Ints
    probabilities: Floats
    ranks: Ints

    @classmethod
    def from_scores(cls, ngrams: NgramTable, probabilities: Floats, backoffs: Floats, scores: Floats) -> Self:
        ranks = np.maximum(scores.astype(np.float32).view(np.uint32) >> _RANK_SHIFT, scores > 0).astype(
            np.uint16
        )
        context_ranks = np.zeros(len(backoffs), np.uint16)
        return cls(
            ngrams.parents, ngrams.oldest_words, backoffs, context_ranks,
            ngrams.contexts, ngrams.words, ngrams.suffixes, probabilities, ranks,
        )  # fmt: skip


def compute_pruning_scores(
    ngrams: NgramTable, probabilities: Floats, backoffs: Floats, lower: Floats, first_word_id: int
) -> Floats:
    context_counts = ngrams.sum_by_context(ngrams.apply_weights(ngrams.counts)) * ~ngrams.is_padded
    p = probabilities.astype(np.float32)
    change = np.abs(np.log(p / (backoffs.take(ngrams.contexts) * lower).astype(np.float32))) + 1e-9
    # An exponent above 1 favours the most probable successors, which are the ones suggested.
    scores = context_counts.take(ngrams.contexts) * (p ** np.float32(1.1) * change)
    scores[ngrams.words < first_word_id] *= _NON_WORD_WEIGHT
    if ngrams.source_counts is not None:
        scores *= ngrams.source_counts > 1
    capped: Floats = np.minimum(scores, (ngrams.sum_by_context(scores) / _CONTEXT_COST).take(ngrams.contexts))
    return capped


class Pruner:
    """Collects partitions in order, holding at most about 1.4 times `max_bytes` of n-grams."""

    def __init__(self, vocabulary_size: int, max_bytes: int | None) -> None:
        self._id_type = np.min_scalar_type(vocabulary_size - 1)
        self._max_bytes = np.inf if max_bytes is None else max_bytes
        self._bytes_by_rank = np.zeros(_RANK_COUNT, np.int64)
        self._partitions: list[list[Estimates]] = []
        self._threshold = 1  # Only ever rises, so the result does not depend on when a thread reads it.
        self._bytes_held = 0

    def trim_partition(self, partition: Sequence[Estimates]) -> list[Estimates]:
        """Drop the n-grams below the current threshold. Thread-safe; call it before `add_partition`."""
        for level, lower_level in zip(partition[:0:-1], partition[-2::-1], strict=True):
            np.maximum.at(lower_level.ranks, level.suffixes, level.ranks)
        for level in partition:
            np.maximum.at(level.context_ranks, level.contexts, level.ranks)
        return _filter_by_rank(partition, self._threshold)

    def add_partition(self, partition: list[Estimates]) -> None:
        self._partitions.append(partition)
        ngram_bytes = self._id_type.itemsize + 1
        for level in partition:
            context_bytes = ngram_bytes + _OFFSET_BYTES * (1 if level is partition[-1] else 2)
            sizes = ngram_bytes * np.bincount(level.ranks, minlength=_RANK_COUNT)
            sizes += context_bytes * np.bincount(level.context_ranks, minlength=_RANK_COUNT)
            self._bytes_by_rank += sizes
            self._bytes_held += int(sizes.sum())
        bytes_from_rank = self._bytes_by_rank[::-1].cumsum()[::-1]
        self._threshold = max(self._threshold, int((bytes_from_rank > self._max_bytes).sum()))
        if self._bytes_held > 1.4 * self._max_bytes:
            self._apply_threshold()

    def build_levels(self, unigrams: Floats, renormalize: bool) -> tuple[Level, ...]:
        self._apply_threshold()
        levels = []
        for depth in range(len(self._partitions[0])):
            columns = [
                _build_columns(partition, depth, unigrams, renormalize) for partition in self._partitions
            ]
            extensions, oldest_words, backoffs, successor_counts, words, probabilities = map(
                np.concatenate, zip(*columns, strict=True)
            )
            level = Level(
                context_slices=Slices.from_sizes(extensions if depth else extensions.sum(keepdims=True)),
                context_words=oldest_words.astype(self._id_type),
                backoffs=Weights.from_values(backoffs),
                follower_slices=Slices.from_sizes(successor_counts),
                followers=words.astype(self._id_type),
                probabilities=Weights.from_values(probabilities),
            )
            levels.append(level)
        value_count = sum(len(level.followers) + len(level.context_words) for level in levels)
        if self._threshold == 1 and self._bytes_held + 3 * value_count <= self._max_bytes:
            return tuple(levels)
        return tuple(
            replace(level, backoffs=level.backoffs.quantize(), probabilities=level.probabilities.quantize())
            for level in levels
        )

    def _apply_threshold(self) -> None:
        for index, partition in enumerate(self._partitions):
            self._partitions[index] = _filter_by_rank(partition, self._threshold)
        self._bytes_held = int(self._bytes_by_rank[self._threshold :].sum())


def _filter_by_rank(partition: Sequence[Estimates], threshold: int) -> list[Estimates]:
    """Keep the n-grams and contexts whose rank is at least `threshold`, and reindex their links."""
    kept: list[Estimates] = []
    context_mapping: Ints = np.zeros(1, np.int32)
    ngram_mapping: Ints | None = None  # Unigrams are all kept.
    for level in partition:
        is_context_kept, is_ngram_kept = level.context_ranks >= threshold, level.ranks >= threshold
        contexts, ngrams = is_context_kept.nonzero()[0], is_ngram_kept.nonzero()[0]
        parents, suffixes = context_mapping[level.parents[contexts]], level.suffixes[ngrams]
        context_mapping = is_context_kept.cumsum(dtype=np.int32) - 1
        kept.append(
            Estimates(
                parents, level.oldest_words[contexts], level.backoffs[contexts],
                level.context_ranks[contexts], context_mapping[level.contexts[ngrams]], level.words[ngrams],
                suffixes if ngram_mapping is None else ngram_mapping[suffixes],
                level.probabilities[ngrams], level.ranks[ngrams],
            )
        )  # fmt: skip
        ngram_mapping = is_ngram_kept.cumsum(dtype=np.int32) - 1
    return kept


def _build_columns(
    partition: list[Estimates], depth: int, unigrams: Floats, renormalize: bool
) -> tuple[Ints | Floats, ...]:
    level, backoffs = partition[depth], partition[depth].backoffs
    if renormalize:
        # The remaining mass, divided by that of the lower order (Stolcke 1998, equation 3).
        lower = (partition[depth - 1].probabilities if depth else unigrams)[level.suffixes]
        remaining_mass, lower_remaining_mass = (
            1 - np.bincount(level.contexts, p) for p in (level.probabilities, lower)
        )
        backoffs = np.divide(
            remaining_mass,
            lower_remaining_mass,
            out=backoffs.copy(),
            where=np.minimum(remaining_mass, lower_remaining_mass) > 1e-12,
        )
    extensions = np.bincount(level.parents, minlength=len(partition[depth - 1].oldest_words) if depth else 1)
    successor_counts = np.bincount(level.contexts)
    return (
        extensions,
        level.oldest_words,
        backoffs,
        successor_counts,
        level.words,
        level.probabilities.astype(np.float32),
    )
