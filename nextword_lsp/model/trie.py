"""The n-gram trie and its queries, which are the same for every smoothing method.

Contexts are stored newest word first, so one traversal from the word before the cursor visits every matching
context. A model is in back-off form: P(w | c) is stored if w follows c in the trie, and is otherwise
backoff(c) * P(w | c without its oldest word).
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Self

import numpy as np

from nextword_lsp.arrays import Floats, Ints, compute_offsets
from nextword_lsp.model.vocabulary import BOUNDARY_ID, Vocabulary
from nextword_lsp.text.tokens import BOUNDARY


@dataclass(frozen=True)
class Weights:
    """Positive values, stored exactly or as one-byte codes into a table."""

    table: Floats
    codes: Ints  # Empty if `table` holds the values themselves.

    @classmethod
    def from_values(cls, values: Floats) -> Self:
        return cls(values.astype(np.float32), np.empty(0, np.uint8))

    def quantize(self) -> Self:
        """Quantize the values to one-byte codes.

        Steps are uniform in the fifth root, which assigns most codes to the values that decide rankings.
        """
        if len(self.table) <= 256:
            return self
        roots = self.table ** np.float32(0.2)
        steps = np.linspace(float(roots.min()), float(roots.max()) * 1.0001, 256)
        codes = np.rint((roots - steps[0]) / (steps[1] - steps[0])).astype(np.uint8)
        return type(self)((steps**5).astype(np.float32), codes)

    def get_value(self, index: int) -> float:
        return self.table.item(self.codes.item(index) if len(self.codes) else index)

    def __getitem__(self, indices: slice | Ints) -> Floats:
        return self.table.take(self.codes[indices]) if len(self.codes) else self.table[indices]


@dataclass(frozen=True)
class Slices:
    """The offsets of consecutive slices, in two bytes per slice."""

    low: Ints  # The low 16 bits of each start, and of the last end.
    carries: Ints  # The indices at which the high bits increase by one.

    @classmethod
    def from_sizes(cls, sizes: Ints) -> Self:
        starts = compute_offsets(sizes)
        carries = starts.searchsorted(np.arange(1 << 16, int(starts[-1]) + 1, 1 << 16))
        return cls(starts.astype(np.uint16), carries.astype(np.uint32))

    def __getitem__(self, index: int) -> slice:
        low, carries = self._views
        start = bisect_right(carries, index) << 16 | low[index]
        return slice(start, bisect_right(carries, index + 1) << 16 | low[index + 1])

    @cached_property
    def _views(self) -> tuple[Sequence[int], list[int]]:
        return self.low.data, self.carries.tolist()

    def get_starts(self) -> Ints:
        return self.carries.searchsorted(np.arange(len(self.low)), "right") << 16 | self.low


@dataclass(frozen=True)
class Level:
    """All contexts of one length, sorted, and the successors (`followers`) of each."""

    context_slices: Slices  # For each context one word shorter: its extensions in this level.
    context_words: Ints  # The oldest word of each context.
    backoffs: Weights
    follower_slices: Slices
    followers: Ints
    probabilities: Weights

    def find_context(self, parent: int, token_id: int) -> int | None:
        """Return the node that extends the node `parent` of the previous level by `token_id`."""
        return _find_token(self._views[0], self.context_slices[parent], token_id)

    def find_follower(self, node: int, token_id: int) -> int | None:
        """Return the index of `token_id` among the successors of `node`."""
        return _find_token(self._views[1], self.follower_slices[node], token_id)

    @cached_property
    def _views(self) -> tuple[Sequence[int], Sequence[int]]:
        return self.context_words.data, self.followers.data


@dataclass(frozen=True)
class Model:
    """An n-gram model in back-off form, whatever method smoothed it."""

    method: str
    normalized: bool  # Whether scores are probabilities; those of stupid back-off, say, are not.
    vocabulary: Vocabulary
    unigrams: Floats
    levels: tuple[Level, ...]  # For contexts of one word, two words, ...

    @property
    def order(self) -> int:
        return len(self.levels) + 1

    @property
    def ngram_counts(self) -> list[int]:
        return [len(self.unigrams), *(len(level.followers) for level in self.levels)]

    def encode_context(self, tokens: Sequence[str]) -> list[int]:
        """Return the ids of the last `order - 1` of `tokens`, stopping at a paragraph boundary."""
        ids = []
        for token in reversed([BOUNDARY, *tokens[-len(self.levels) :]][-len(self.levels) :]):
            ids.append(self.vocabulary.get_id(token))
            if ids[-1] == BOUNDARY_ID:
                break
        return ids[::-1]

    def compute_distribution(self, context: Sequence[int]) -> Floats:
        """P(token | context) for every token, by id."""
        matches = list(self.match_context(context))
        backoffs = [level.backoffs.get_value(node) for level, node in matches]
        scores = self.unigrams * prod(backoffs)
        for depth, (level, node) in enumerate(matches, 1):
            span = level.follower_slices[node]
            scores[level.followers[span].astype(np.intp)] = level.probabilities[span] * prod(backoffs[depth:])
        return scores

    def compute_probability(self, context: Sequence[int], token_id: int) -> float:
        """P(token_id | context): one entry of `compute_distribution`."""
        score = self.unigrams.item(token_id)
        for level, node in self.match_context(context):
            index = level.find_follower(node, token_id)
            score = (
                score * level.backoffs.get_value(node)
                if index is None
                else level.probabilities.get_value(index)
            )
        return score

    def match_context(self, context: Sequence[int]) -> Iterator[tuple[Level, int]]:
        """Yield the level and node index of each suffix of `context` in the trie, shortest first."""
        node: int | None = 0
        for level, token_id in zip(self.levels, reversed(context), strict=False):
            assert node is not None
            if (node := level.find_context(node, token_id)) is None:
                return
            yield level, node


def _find_token(token_ids: Sequence[int], span: slice, token_id: int) -> int | None:
    index = bisect_left(token_ids, token_id, span.start, span.stop)
    return index if index < span.stop and token_ids[index] == token_id else None
