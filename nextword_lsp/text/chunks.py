"""Splitting a text into whitespace-separated chunks and assigning ids to them, millions at a time.

A dictionary lookup needs a Python object and incurs several cache misses per chunk. So a direct-mapped
cache of short chunks precedes the dictionary, and numpy reads it for a whole text at once.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Self

import numpy as np

from nextword_lsp.arrays import Ints, concatenate_ranges

_KEY_BYTES = 16  # A key is a padded chunk, as two 64-bit halves. Longer chunks are never cache hits.
_MIN_SLOT_BITS, _MAX_SLOT_BITS = 16, 20
_HASH_FACTORS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
_SPACES = bytes(ord(" ") if bytes([byte]).isspace() else byte for byte in range(256))
_BLANK = np.frombuffer(b" " * 8, np.uint64)
# For each length of chunk, the bytes of its key that belong to it.
_MASKS = (np.tri(_KEY_BYTES + 1, _KEY_BYTES, -1, np.uint8) * np.uint8(255)).view(np.uint64)


@dataclass(frozen=True)
class Chunks:
    """The result of `bytes.split`, as offsets in `text`."""

    text: bytes  # Ends in spaces enough for a key.
    starts: Ints
    ends: Ints

    @classmethod
    def from_text(cls, text: bytes) -> Self:
        text += b" " * _KEY_BYTES
        is_space = np.frombuffer(text.translate(_SPACES), np.uint8) == ord(" ")
        edges = np.diff(is_space, prepend=True).nonzero()[0]
        return cls(text, edges[::2], edges[1::2])

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, selection: Ints | slice) -> Self:
        return type(self)(self.text, self.starts[selection], self.ends[selection])

    def __iter__(self) -> Iterator[bytes]:
        spaced = np.frombuffer(self.text, np.uint8).take(concatenate_ranges(self.starts, self.ends + 1))
        return iter(spaced.tobytes().split())


class ChunkIndex:
    """Assigns consecutive ids, from 0, to distinct chunks."""

    def __init__(self) -> None:
        self._ids: dict[bytes, int] = defaultdict(count().__next__)
        self._slots = np.zeros((0, 3), np.uint64)  # A key and its id.

    def __len__(self) -> int:
        return len(self._ids)

    def assign_ids(self, chunks: Chunks) -> tuple[Ints, list[bytes]]:
        """Return the id of each chunk, and the new chunks in order of id."""
        slot_bits = min(max((2 * len(self)).bit_length(), _MIN_SLOT_BITS), _MAX_SLOT_BITS)
        if len(self._slots) < 1 << slot_bits:  # The cache grows with the index, and starts empty again.
            self._slots = np.zeros((1 << slot_bits, 3), np.uint64)
        lengths = chunks.ends - chunks.starts
        keys = _compute_keys(chunks, lengths)
        slots = (keys @ _HASH_FACTORS >> np.uint64(64 - slot_bits)).view(np.int64)
        cached = self._slots.take(slots, axis=0)
        is_hit = (cached[:, 0] == keys[:, 0]) & (cached[:, 1] == keys[:, 1]) & (lengths < _KEY_BYTES)

        misses, known_count = (~is_hit).nonzero()[0], len(self)
        cached[misses, :2] = keys[misses]
        cached[misses, 2] = np.fromiter(map(self._ids.__getitem__, chunks[misses]), np.uint64)
        self._slots[slots[misses]] = cached[misses]
        return cached[:, 2].astype(np.int64), get_keys_after(self._ids, known_count)


def get_keys_after[K](mapping: dict[K, int], known_count: int) -> list[K]:
    """Return the keys of `mapping` after the first `known_count`, in time proportional to the result."""
    return [*islice(reversed(mapping), len(mapping) - known_count)][::-1]


def _compute_keys(chunks: Chunks, lengths: Ints) -> Ints:
    """Return each chunk's key. Only a space gives a zero byte, so keys of different lengths differ."""
    windows: Ints = np.ndarray((len(chunks.text) - _KEY_BYTES,), f"V{_KEY_BYTES}", chunks.text, strides=(1,))
    keys = windows[chunks.starts].view(np.uint64).reshape(-1, 2) ^ _BLANK
    keys &= _MASKS.take(lengths, axis=0, mode="clip")
    return keys
