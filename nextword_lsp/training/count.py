"""Stage 4. In: the stream of ids. Out: the count of every n-gram, one partition of the corpus at a time.

A partition holds the n-grams whose context ends in a given range of words. An n-gram shares that word with
its suffixes and with the other successors of its context, so each partition is smoothed and pruned
independently, and the partitions in order are already sorted as the trie needs them.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nextword_lsp.arrays import (
    Flags,
    Floats,
    Ints,
    argsort_rows,
    compute_offsets,
    concatenate_ranges,
    find_run_starts,
    label_runs,
    lexsort_columns,
)
from nextword_lsp.model.vocabulary import BOUNDARY_ID
from nextword_lsp.training.letter_case import iter_slices
from nextword_lsp.training.ngram_table import NgramTable
from nextword_lsp.training.words import Corpus

MAX_PARTITION_TOKENS = 500_000
_MAX_PARTITION_WORDS = 1024  # With up to 2**18 words in all, a 4-gram then fits one 64-bit key.
_PAGE_SIZE = 1 << 16
_ROWS_PER_BATCH = 4096  # Small enough that an n-gram's later words stay in the CPU cache.


class Partitions:
    """Divides a corpus into partitions, and counts the n-grams of each."""

    def __init__(self, corpus: Corpus, order: int) -> None:
        self._corpus, self._order = corpus, order
        contexts = corpus.tokens[:-1]
        frequencies = np.zeros(len(corpus.vocabulary), np.int64)
        for span in iter_slices(0, len(contexts)):
            frequencies += np.bincount(contexts[span], minlength=len(frequencies))
        word_partitions = _assign_partitions(frequencies)
        self._partition_count = int(word_partitions[-1]) + 1
        # Each page's positions, sorted by partition: two bytes per token instead of eight.
        self._positions = np.empty(len(contexts), np.uint16)
        self._page_starts = np.arange(0, len(contexts), _PAGE_SIZE)
        bounds = []
        for start in self._page_starts:
            partitions = word_partitions.take(contexts[start : start + _PAGE_SIZE])
            self._positions[start : start + _PAGE_SIZE] = partitions.argsort(kind="stable")
            bounds.append(start + compute_offsets(np.bincount(partitions, minlength=self._partition_count)))
        self._bounds = np.array(bounds, np.int32)  # page x partition

    def __len__(self) -> int:
        return self._partition_count

    def count_tokens(self, partition: int) -> int:
        return int((self._bounds[:, partition + 1] - self._bounds[:, partition]).sum())

    def count_ngrams(
        self, partition: int, use_weights: bool = False, count_sources: bool = False
    ) -> list[NgramTable]:
        """Count the n-grams of `partition`. Returns one table per order, from bigrams up."""
        unlinked = self._count_highest_order(partition, use_weights, count_sources)
        levels = []
        while len(unlinked.history) > 1:
            table, unlinked = unlinked.derive_lower_order()
            levels.append(table)
        zeros = np.zeros(len(unlinked.history[0]), np.int32)
        return [
            unlinked.link_table(parents=zeros, is_padded=zeros > 0, suffixes=unlinked.words),
            *levels[::-1],
        ]

    def _count_highest_order(self, partition: int, use_weights: bool, count_sources: bool) -> _UnlinkedTable:
        columns = self._gather_occurrences(partition, use_weights or count_sources)
        min_id = columns[0].min()
        columns[0] -= min_id
        columns = lexsort_columns(columns)
        columns[0] += min_id
        first_rows = find_run_starts(columns[: self._order])
        counts = np.diff(first_rows, append=len(columns[0])).astype(np.int32)
        masses = bitmasks = None
        if use_weights:
            masses = np.add.reduceat(
                self._corpus.source_weights.take(columns[-1]), first_rows, dtype=np.float64
            )
        if count_sources:  # One bit per source, modulo 64, so a collision can only undercount.
            bitmasks = np.bitwise_or.reduceat(np.uint64(1) << (columns[-1] % 64), first_rows)
        *history, words = (column.take(first_rows) for column in columns[: self._order])
        contexts, first_rows = label_runs(history)
        return _UnlinkedTable(
            [column.take(first_rows) for column in history], contexts, words, counts, counts, masses, bitmasks
        )

    def _gather_occurrences(self, partition: int, with_sources: bool) -> list[Ints]:
        """One row per occurrence: its context words (newest first), its word, and optionally its source."""
        starts, stops = self._bounds[:, partition], self._bounds[:, partition + 1]
        positions = self._positions.take(concatenate_ranges(starts, stops)) + self._page_starts.repeat(
            stops - starts
        )
        columns = np.empty((self._order, len(positions)), np.uint32)
        for start in range(0, len(positions), _ROWS_PER_BATCH):
            rows = slice(start, start + _ROWS_PER_BATCH)
            for column, shift in zip(columns, [*range(0, 1 - self._order, -1), 1], strict=True):
                self._corpus.tokens.take(positions[rows] + shift, mode="clip", out=column[rows])
        for newer, older in pairwise(columns[:-1]):
            older *= newer != BOUNDARY_ID
        if not with_sources:
            return [*columns]
        sizes = np.diff(positions.searchsorted(self._corpus.source_ends - 1), prepend=0)
        return [*columns, np.arange(len(sizes), dtype=np.uint32).repeat(sizes)]


@dataclass(frozen=True)
class _UnlinkedTable:
    """An `NgramTable` before it is linked to the next lower order."""

    history: list[Ints]  # A column for each word of the contexts, newest first.
    contexts: Ints
    words: Ints
    counts: Ints
    continuations: Ints
    masses: Floats | None
    bitmasks: Ints | None

    def link_table(self, parents: Ints, is_padded: Flags, suffixes: Ints) -> NgramTable:
        return NgramTable(
            order=len(self.history) + 1,
            parents=parents,
            oldest_words=self.history[-1],
            is_padded=is_padded,
            contexts=self.contexts,
            words=self.words,
            suffixes=suffixes,
            counts=self.counts,
            continuations=self.continuations,
            weights=None if self.masses is None else (self.masses / self.counts).astype(np.float32),
            source_counts=None if self.bitmasks is None else np.bitwise_count(self.bitmasks),
        )

    def derive_lower_order(self) -> tuple[NgramTable, _UnlinkedTable]:
        """Return this order's linked table, and the counts of the next lower order."""
        parents, first_contexts = label_runs(self.history[:-1])
        shorter = parents.take(self.contexts)
        order = argsort_rows([shorter, self.words])
        sorted_suffixes, first_rows = label_runs([shorter.take(order), self.words.take(order)])
        suffixes = np.empty_like(sorted_suffixes)
        suffixes[order] = sorted_suffixes

        history = [column.take(first_contexts) for column in self.history[:-1]]
        contexts, words = (column.take(order.take(first_rows)) for column in (shorter, self.words))
        counts = np.bincount(suffixes, self.counts).astype(np.int32)
        extensions = np.diff(first_rows, append=len(order)).astype(np.int32)
        continuations = np.where((history[-1] == BOUNDARY_ID).take(contexts), counts, extensions)
        masses = None if self.masses is None else np.bincount(suffixes, self.masses).astype(np.float64)
        bitmasks = (
            None if self.bitmasks is None else np.bitwise_or.reduceat(self.bitmasks.take(order), first_rows)
        )
        lower = _UnlinkedTable(history, contexts, words, counts, continuations, masses, bitmasks)
        return self.link_table(parents, self.history[-2] == BOUNDARY_ID, suffixes), lower


def _assign_partitions(frequencies: Ints) -> Ints:
    """Assign each word a partition. None is empty, and only a single word can exceed the token limit."""
    word_partitions, partition, size, first_id = [], 0, 0, 0
    for word_id, count in enumerate(frequencies.tolist()):
        if (
            count
            and size
            and (size + count > MAX_PARTITION_TOKENS or word_id - first_id >= _MAX_PARTITION_WORDS)
        ):
            partition, size, first_id = partition + 1, 0, word_id
        word_partitions.append(partition)
        size += count
    return np.array(word_partitions, np.min_scalar_type(partition))
