"""Array types and numpy helpers shared by several packages."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Flags = NDArray[np.bool_]

_BLOCK_SIZE = 256


def find_top_k(scores: Floats, count: int) -> Ints:
    """Return the indices of the `count` highest positive scores, descending, with ties in index order."""
    threshold = 0.0
    if len(scores) > _BLOCK_SIZE * count:
        # At least `count` scores reach the count-th highest block maximum, so the rest need no sorting.
        maxima = np.maximum.reduceat(scores, np.arange(0, len(scores), _BLOCK_SIZE))
        threshold = np.partition(maxima, -count)[-count]
    elif len(scores) > 4 * count:
        threshold = np.partition(scores, -count)[-count]
    candidates = (scores >= threshold if threshold > 0 else scores > 0).nonzero()[0]
    return candidates[(-scores[candidates]).argsort(kind="stable")[:count]]


def argsort_rows(columns: Sequence[Ints]) -> Ints:
    """Return the permutation that sorts rows by non-negative `columns`, the first most significant.

    This is `np.lexsort`, several times faster: columns are packed above the row index into 64-bit keys, as
    many as fit at a time, and numpy sorts plain values with SIMD.
    """
    row_count = len(columns[0])
    row_bits = row_count.bit_length()
    pending = [(column, int(column.max(initial=0)).bit_length()) for column in columns]
    order: Ints | None = None
    while pending:
        keys, used_bits = np.arange(row_count, dtype=np.uint64), row_bits
        while pending and used_bits + pending[-1][1] <= 64:
            column, bits = pending.pop()
            shifted = (column if order is None else column.take(order)).astype(np.uint64)
            shifted <<= np.uint64(used_bits)
            keys |= shifted
            used_bits += bits
        keys.sort()
        keys &= np.uint64((1 << row_bits) - 1)
        order = keys.view(np.int64) if order is None else order.take(keys.view(np.int64))
    assert order is not None
    return order


def lexsort_columns(columns: Sequence[Ints]) -> list[Ints]:
    """Return uint32 `columns` with their rows sorted. Needs no permutation if a row fits in 64 bits."""
    widths = [int(column.max(initial=0)).bit_length() for column in columns]
    if sum(widths) > 64:
        order = argsort_rows(columns)
        return [column.take(order) for column in columns]
    keys = np.zeros(len(columns[0]), np.uint64)
    for column, width in zip(columns, widths, strict=True):
        keys <<= np.uint64(width)
        keys |= column.view(np.uint32)
    keys.sort()
    unpacked: list[Ints] = []
    for width in reversed(widths):
        unpacked.append(keys.astype(np.uint32) & np.uint32((1 << width) - 1))
        keys >>= np.uint64(width)
    return unpacked[::-1]


def find_run_starts(columns: Sequence[Ints]) -> Ints:
    """For sorted rows, return the start index of each run of equal rows."""
    return _differs_from_previous(columns).nonzero()[0]


def label_runs(columns: Sequence[Ints]) -> tuple[Ints, Ints]:
    """For sorted rows, return each row's run index, and the start index of each run."""
    is_first = _differs_from_previous(columns)
    return is_first.cumsum(dtype=np.int32) - 1, is_first.nonzero()[0]


def _differs_from_previous(columns: Sequence[Ints]) -> Flags:
    differs = np.zeros(len(columns[0]), np.bool_)
    differs[:1] = True
    for column in columns:
        differs[1:] |= column[1:] != column[:-1]
    return differs


def compute_offsets(sizes: Ints) -> Ints:
    """Return the start offset of each of consecutive slices of `sizes`, and the end of the last."""
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.uint32)


def concatenate_ranges(starts: Ints, stops: Ints) -> Ints:
    """Concatenate `range(start, stop)` for each pair of `starts` and `stops`."""
    sizes = np.subtract(stops, starts, dtype=np.int64)
    indices: Ints = (stops - sizes.cumsum()).repeat(sizes)
    indices += np.arange(len(indices))
    return indices
