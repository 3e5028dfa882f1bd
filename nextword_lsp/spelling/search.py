"""Fuzzy prefix lookup over a whole vocabulary, by signatures of each word's first letters and sounds.

A scan with RapidFuzz takes milliseconds, so the search is two vectorized filters before the error model.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import log2

import numpy as np

from nextword_lsp.arrays import Floats, Ints, find_top_k
from nextword_lsp.spelling.error_model import MAX_TYPO_PROBABILITY
from nextword_lsp.spelling.keys import collapse_held_keys, convert_all_to_keys, get_phonetic_keys

LETTER_COUNT, _SOUND_COUNT, _MAX_LENGTH = 10, 6, 30
# A signature is a word's first letters, its first sounds, and the length of both.
SIGNATURE_LENGTH = LETTER_COUNT + _SOUND_COUNT + 2

# The first filter compares sets. Its costs are in bits.
_SHORTLIST_SIZE, _SAMPLING_STEP = 1200, 16
_ABSENT_COST, _OTHER_INITIAL_COST, _LONGER_COST, _MAX_EXTRA_LETTERS = np.uint8(4), np.uint8(4), np.uint8(4), 3
_FLOAT32_BIAS = 127  # A prior's exponent field is its logarithm plus this.
_BIT_OFFSETS = np.array([[0]] * LETTER_COUNT + [[32]] * _SOUND_COUNT, np.uint8)
# The second compares positions. Its costs are in half nats.
_MISSING_COST, _MAX_SHIFT_COST, _PREFIX_COST = np.uint8(3), np.uint8(4), np.uint8(6)
_INITIAL_COST = np.uint8(2)
_FREE_COST = 4  # The cost of one likely error.
_ESTIMATES = (MAX_TYPO_PROBABILITY * np.exp((_FREE_COST - np.arange(256)) / 2)).astype(np.float32)
_MIN_RELATIVE_SCORE = 2e-5


def build_signatures(words: Sequence[str]) -> Ints:
    """Return a column of SIGNATURE_LENGTH bytes for each of `words`, which must not be empty."""
    keys = convert_all_to_keys(words)
    sounds = get_phonetic_keys(keys)
    blocks = (
        np.array(keys, f"U{LETTER_COUNT}").view(np.uint32).reshape(len(keys), -1).T,
        np.array(sounds, f"U{_SOUND_COUNT}").view(np.uint32).reshape(len(keys), -1).T,
        np.minimum([[*map(len, keys)], [*map(len, sounds)]], _MAX_LENGTH),
    )
    return np.ascontiguousarray(np.concatenate(blocks, dtype=np.uint8, casting="unsafe"))


class FuzzyIndex:
    """The signatures of a fixed list of words, with a bit set of each word's letters and sounds."""

    def __init__(self, signatures: Ints) -> None:
        self._rows = np.ascontiguousarray(signatures.T)
        self._first_sounds, self._lengths = signatures[LETTER_COUNT].copy(), signatures[-2].copy()
        blocks = np.array_split(signatures, signatures.shape[1] // 4096 + 1, axis=1)  # To bound the memory.
        self._absent_bits = ~np.concatenate([*map(_build_bit_sets, blocks)])

    def find_candidates(self, typed: str, priors: Floats, count: int, min_probability: float = 0) -> Ints:
        """Like `find_fuzzy_candidates`, but it first drops the words that lack too many letters or sounds."""
        priors = priors.astype(np.float32, copy=False)
        is_likely = priors > min_probability / MAX_TYPO_PROBABILITY
        if np.count_nonzero(is_likely) <= _SHORTLIST_SIZE:
            indexes = is_likely.nonzero()[0]
        else:
            query = np.frombuffer(_build_query(typed), np.uint8)[:, None]
            costs = np.bitwise_count(self._absent_bits & _build_bit_sets(query))
            costs *= _ABSENT_COST
            costs += np.uint8(_FLOAT32_BIAS) - (priors.view(np.uint32) >> np.uint32(23)).astype(np.uint8)
            costs += (self._first_sounds != query.item(LETTER_COUNT)).view(np.uint8) * _OTHER_INITIAL_COST
            costs += (self._lengths > query.item(-2) + _MAX_EXTRA_LETTERS).view(np.uint8) * _LONGER_COST
            sample_counts = np.bincount(costs[::_SAMPLING_STEP]).cumsum()
            max_cost = int(sample_counts.searchsorted(_SHORTLIST_SIZE // _SAMPLING_STEP))
            if min_probability:
                max_cost = min(
                    max_cost, int(log2(MAX_TYPO_PROBABILITY / min_probability)) + 3 * int(_ABSENT_COST)
                )
            indexes = ((costs <= max_cost) & is_likely).nonzero()[0]
        if not len(indexes):
            return indexes
        signatures = np.ascontiguousarray(self._rows.take(indexes, axis=0).T)
        return indexes.take(
            find_fuzzy_candidates(typed, signatures, priors.take(indexes), count, min_probability)
        )


def find_fuzzy_candidates(
    typed: str, signatures: Ints, priors: Floats, count: int, min_probability: float = 0
) -> Ints:
    """Return at most `count` columns of `signatures` that `typed` may mean, the likeliest first.

    `priors` has one entry per column. A column needs an estimated joint probability of `min_probability`.
    """
    query = _build_query(typed)
    costs = _compare_rows(query[:LETTER_COUNT], signatures[:LETTER_COUNT])
    costs += _compare_rows(query[LETTER_COUNT:-2], signatures[LETTER_COUNT:-2])
    excess = np.abs(signatures[-2:].view(np.int8) - np.frombuffer(query[-2:], np.int8)[:, None]).view(
        np.uint8
    )
    costs += np.minimum(excess[0] + excess[1] + excess[1], _PREFIX_COST)
    scores = _ESTIMATES.take(costs) * priors
    columns: Ints = (scores > max(min_probability, _MIN_RELATIVE_SCORE * scores.max(initial=0))).nonzero()[0]
    return columns.take(find_top_k(scores.take(columns), count)) if len(columns) > 1 else columns


@lru_cache(maxsize=1)
def _build_query(typed: str) -> bytes:
    return build_signatures([collapse_held_keys(typed)]).tobytes()


def _build_bit_sets(signatures: Ints) -> Ints:
    """Return 32 bits for the letters of each column, and 32 for its sounds."""
    codes = signatures[:-2]
    bits = (codes > 0).astype(np.uint64) << ((codes & np.uint8(31)) + _BIT_OFFSETS)
    bit_sets: Ints = np.bitwise_or.reduce(bits)
    return bit_sets


def _compare_rows(query: bytes, rows: Ints) -> Ints:
    """Return each column's cost for the bytes of `query` that it lacks, or has only at a nearby index."""
    keys = np.frombuffer(query.rstrip(b"\0"), np.uint8)[: len(rows) - 1, None]
    is_shifted = rows[: len(keys)] != keys
    is_missing = is_shifted & (rows[1 : len(keys) + 1] != keys)
    is_missing[1:] &= rows[: max(len(keys) - 1, 0)] != keys[1:]
    is_missing[: len(rows) - 2] &= rows[2 : len(keys) + 2] != keys[: len(rows) - 2]
    is_missing[2:] &= rows[: max(len(keys) - 2, 0)] != keys[2:]
    costs: Ints = np.add.reduce(is_missing.view(np.uint8), dtype=np.uint8) * _MISSING_COST
    costs += np.minimum(np.add.reduce(is_shifted.view(np.uint8), dtype=np.uint8), _MAX_SHIFT_COST)
    if len(keys):
        costs += is_shifted[0].view(np.uint8) * _INITIAL_COST
    return costs
