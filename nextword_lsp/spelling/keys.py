"""The forms in which words are compared: their keystrokes, and their phonetic key."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from jellyfish import metaphone

from nextword_lsp.text.tokens import remove_diacritics

KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_DIGIT_ROW = "1234567890"
_NEIGHBORS = [
    *(pair for row in KEY_ROWS for pair in pairwise(row)),
    *zip(_DIGIT_ROW, KEY_ROWS[0], strict=True),
    *zip(_DIGIT_ROW[1:], KEY_ROWS[0], strict=False),
]
ADJACENT_KEYS = frozenset(first + second for pair in _NEIGHBORS for first, second in (pair, pair[::-1]))
_HELD_KEY = re.compile(r"(.)\1{2,}")
_VOWELS = str.maketrans("EIOU", "AAAA", " ")


def convert_to_keys(word: str) -> str:
    """Return `word` without case, diacritics or apostrophes."""
    return remove_diacritics(word).replace("'", "")


def convert_all_to_keys(words: Sequence[str]) -> list[str]:
    """Vectorized `convert_to_keys`."""
    return [word.lower() if word.isascii() and word.isalpha() else convert_to_keys(word) for word in words]


def collapse_held_keys(keys: str) -> str:
    """Shorten each run of one key to two, so that a held key is one error however long it was held."""
    return _HELD_KEY.sub(r"\1\1", keys)


def get_phonetic_keys(words: Iterable[str]) -> list[str]:
    """Vectorized `get_phonetic_key`, for at least one word."""
    return "\n".join(map(metaphone, words)).translate(_VOWELS).split("\n")


def get_phonetic_key(keys: str) -> str:
    """Return the Metaphone key of `keys`, with any initial vowel as "A". It is empty for other scripts."""
    return metaphone(keys).translate(_VOWELS)
