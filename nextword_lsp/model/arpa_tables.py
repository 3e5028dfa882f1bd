"""The ARPA layout of a model, one table per order, and conversion to and from the trie."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nextword_lsp.arrays import Flags, Floats, Ints, argsort_rows, label_runs
from nextword_lsp.model.trie import Level, Model, Slices, Weights


@dataclass(frozen=True)
class Table:
    """The n-grams of one order."""

    rows: Ints  # n-gram x word, oldest word first.
    probabilities: Floats
    backoffs: Floats  # Of each n-gram as a context; 1 if it is none.

    def __getitem__(self, selection: Ints | Flags | slice) -> Table:
        return Table(self.rows[selection], self.probabilities[selection], self.backoffs[selection])


def find_unique_rows(columns: Sequence[Ints] | Ints) -> tuple[Ints, Ints]:
    """Return each row's index among the sorted unique rows, and the first occurrence of each of those."""
    order = argsort_rows(list(columns))
    sorted_groups, first_rows = label_runs([column.take(order) for column in columns])
    groups = np.empty_like(sorted_groups)
    groups[order] = sorted_groups
    return groups, order.take(first_rows)


def to_tables(model: Model) -> list[Table]:
    """A model's n-grams, as a table for each order.

    ARPA stores a back-off on its context's own line, so contexts that are not n-grams are added.
    """
    contexts: list[Ints] = [np.empty((1, 0), np.uint32)]
    ngram_rows: list[Ints] = [np.arange(len(model.unigrams), dtype=np.uint32)[:, None]]
    for level in model.levels:
        contexts.append(
            np.column_stack(
                [level.context_words, contexts[-1][_get_slice_indices(level.context_slices.get_starts())]]
            )
        )
        ngram_rows.append(
            np.column_stack(
                [contexts[-1][_get_slice_indices(level.follower_slices.get_starts())], level.followers]
            )
        )
    stored_probabilities = [model.unigrams, *(level.probabilities[:] for level in model.levels)]
    top = ngram_rows.pop()
    tables = [
        Table(top, stored_probabilities.pop().astype(np.float64), np.ones(len(top), np.float32))[
            argsort_rows(list(top.T))
        ]
    ]
    added = top[:0]  # Higher-order rows that the model lacks, and so has no context for.
    for level in reversed(model.levels):
        ngrams, own_contexts, higher_rows = ngram_rows.pop(), contexts.pop(), tables[-1].rows
        rows = np.concatenate([ngrams, own_contexts, added[:, :-1], higher_rows[:, 1:]])
        groups, first_rows = find_unique_rows(rows.T)
        rows, is_added = rows.take(first_rows, axis=0), first_rows >= len(ngrams)
        probabilities = np.empty(len(rows))
        probabilities[groups[: len(ngrams)]] = stored_probabilities.pop()
        if len(added := rows[is_added]):
            probabilities[is_added] = compute_probabilities(model.unigrams, model.levels, added)
        backoffs = np.ones(len(rows), np.float32)
        backoffs[groups[len(ngrams) :][: len(own_contexts)]] = level.backoffs[:]
        tables.append(Table(rows, probabilities, backoffs))
    return tables[::-1]


def to_levels(tables: Sequence[Table], id_type: np.dtype[np.integer]) -> tuple[Level, ...]:
    """The trie levels that hold some tables.

    The rows of each table must be distinct. Contexts and suffixes need not be listed.
    """
    # Two groups of contexts per length: those that have a back-off, and those that have successors.
    groups: list[Ints] = []
    for shorter, longer in pairwise(tables):
        groups += [shorter.rows[shorter.backoffs != 1], longer.rows[:, :-1]]
    nodes: list[Ints] = [np.zeros(len(group), np.int32) for group in groups]
    levels: list[Level] = []
    for length in range(1, len(tables)):
        parents, oldest = np.concatenate(nodes), np.concatenate([group[:, -length] for group in groups])
        node_ids, first_rows = find_unique_rows([parents, oldest])
        with_backoff, context_nodes, *nodes = np.split(
            node_ids, np.cumsum([len(group) for group in groups[:-1]])
        )
        groups = groups[2:]
        shorter, longer = tables[length - 1], tables[length]
        backoffs = np.ones(len(first_rows), np.float32)
        backoffs[with_backoff] = shorter.backoffs[shorter.backoffs != 1]
        order = argsort_rows([context_nodes, longer.rows[:, -1]])
        parent_count = len(levels[-1].context_words) if levels else 1
        level = Level(
            context_slices=Slices.from_sizes(np.bincount(parents[first_rows], minlength=parent_count)),
            context_words=oldest[first_rows].astype(id_type),
            backoffs=Weights.from_values(backoffs),
            follower_slices=Slices.from_sizes(np.bincount(context_nodes, minlength=len(first_rows))),
            followers=longer.rows[order, -1].astype(id_type),
            probabilities=Weights.from_values(longer.probabilities[order]),
        )
        levels.append(level)
    return tuple(levels)


def compute_probabilities(unigrams: Floats, levels: Sequence[Level], rows: Ints) -> Floats:
    """Vectorized `Model.compute_probability`, for the n-grams in `rows`."""
    scores = unigrams.take(rows[:, -1]).astype(np.float64)
    for level, (indices, nodes) in zip(levels, _match_contexts(levels, rows[:, :-1]), strict=False):
        scores[indices] *= level.backoffs[:][nodes]
        is_found, ngram_indices = _find_children(
            level.followers, level.follower_slices.get_starts(), nodes, rows[indices, -1]
        )
        scores[indices[is_found]] = level.probabilities[:][ngram_indices]
    return scores


def _match_contexts(levels: Sequence[Level], contexts: Ints) -> list[tuple[Ints, Ints]]:
    """For each length, the indices of the `contexts` whose suffix is in the trie, and its node index."""
    steps: list[tuple[Ints, Ints]] = [(np.arange(len(contexts)), np.zeros(len(contexts), np.int64))]
    for level, column in zip(levels, contexts.T[::-1], strict=False):
        indices, nodes = steps[-1]
        is_found, nodes = _find_children(
            level.context_words, level.context_slices.get_starts(), nodes, column[indices]
        )
        steps.append((indices[is_found], nodes))
    return steps[1:]


def _find_children(words: Ints, starts: Ints, parents: Ints, targets: Ints) -> tuple[Flags, Ints]:
    keys = np.append(_get_slice_indices(starts) << 32 | words, np.iinfo(np.int64).max)
    target_keys = parents.astype(np.int64) << 32 | targets
    order = argsort_rows([parents, targets])  # Sorted queries are cache-friendly, and many times faster.
    indices = np.empty_like(order)
    indices[order] = keys.searchsorted(target_keys.take(order))
    is_found = keys[indices] == target_keys
    return is_found, indices[is_found]


def _get_slice_indices(starts: Ints) -> Ints:
    """For each element of the consecutive slices at `starts`, the index of its slice."""
    return np.arange(len(starts) - 1, dtype=np.int64).repeat(np.diff(starts))
