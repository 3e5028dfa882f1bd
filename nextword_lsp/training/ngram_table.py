"""The n-gram counts of one order: the input of smoothing and pruning."""

from dataclasses import dataclass

import numpy as np

from nextword_lsp.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class NgramTable:
    """The n-grams of one order in one partition, sorted by context (newest word first), then by word."""

    order: int
    # One entry per context:
    parents: Ints  # The same context without its oldest word, in the order below.
    oldest_words: Ints
    is_padded: Flags  # Extends past a paragraph start: it only passes counts to lower orders.
    # One entry per n-gram:
    contexts: Ints
    words: Ints
    suffixes: Ints  # The same n-gram without its oldest word, in the order below.
    counts: Ints
    continuations: Ints  # Distinct predecessors; the count at a paragraph start (Chen and Goodman, 2.7).
    weights: Floats | None  # The mean weight of its occurrences; None if all sources have equal weight.
    source_counts: Ints | None  # The number of sources that contain it, if requested.

    def apply_weights(self, counts: Ints | Floats) -> Floats:
        return counts.astype(np.float64) if self.weights is None else counts * self.weights

    def sum_by_context(self, values: Ints | Floats) -> Floats:
        return np.bincount(self.contexts, values, len(self.oldest_words)).astype(np.float64, copy=False)
