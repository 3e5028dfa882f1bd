"""The edits by which training recognizes a misspelled word, weighted as in Kernighan et al. (1990)."""

from itertools import pairwise
from string import ascii_lowercase

from nextword_lsp.spelling.keys import KEY_ROWS, convert_to_keys

COMMON_EDIT_PROBABILITY = 0.003  # A transposition or a deletion. An adjacent key has half of this.
_PHONETIC_EDIT_PROBABILITY = 0.001
RARE_EDIT_PROBABILITY = 0.0001
_OMITTED_DIACRITIC_PROBABILITY = 0.05  # Also that of an omitted apostrophe.
FIRST_LETTER_FACTOR = 0.2
_WHOLE_WORD_FACTOR = 10  # A prefix is likelier to be the whole word than any one of its proper prefixes.
_MIN_LENGTH_FOR_TWO_EDITS = 6

_ADJACENT_KEYS = {
    first + second for row in KEY_ROWS for pair in pairwise(row) for first, second in (pair, pair[::-1])
}
_PHONETIC_GROUPS = ("aeiouy", "csz", "ckq", "bv", "gj", "dt")
_PHONETIC_PAIRS = {first + second for group in _PHONETIC_GROUPS for first in group for second in group}


def get_typo_probability(prefix: str, word: str, wrong_diacritic: float = RARE_EDIT_PROBABILITY) -> float:
    """Return the probability of typing `prefix` in place of the start of the lower-case `word`.

    `wrong_diacritic` is the probability of typing a diacritic or an apostrophe that `word` lacks.
    """
    keys, letters = convert_to_keys(prefix), convert_to_keys(word)
    probability = _score_alignment(keys, letters, 0, 0, get_max_edits(keys))
    if not letters.startswith(keys):
        return probability
    return probability * (_OMITTED_DIACRITIC_PROBABILITY if prefix == keys else wrong_diacritic)


def generate_single_edits(word: str) -> set[str]:
    """Return the strings that are one deletion, insertion, substitution or transposition from `word`."""
    letters = {*ascii_lowercase, "'", *word}
    splits = [(word[:index], word[index:]) for index in range(len(word) + 1)]
    return {
        *(head + letter + tail[skip:] for head, tail in splits for letter in letters for skip in (0, 1)),
        *(head + tail[1:] for head, tail in splits),
        *(head + tail[1::-1] + tail[2:] for head, tail in splits),
    } - {word}


def get_max_edits(keys: str) -> int:
    return 2 if len(keys) >= _MIN_LENGTH_FOR_TWO_EDITS else 1


def _score_alignment(keys: str, letters: str, key_index: int, letter_index: int, max_edits: int) -> float:
    """Return the probability of the best alignment of `keys[key_index:]` with `letters[letter_index:]`."""
    if letters.startswith(keys[key_index:], letter_index):
        return _WHOLE_WORD_FACTOR if len(keys) - key_index == len(letters) - letter_index else 1
    if not max_edits:
        return 0
    while keys[key_index] == letters[letter_index : letter_index + 1]:
        key_index, letter_index = key_index + 1, letter_index + 1
    key, letter = keys[key_index], letters[letter_index : letter_index + 1]
    previous_key, next_key = keys[max(key_index - 1, 0) : key_index], keys[key_index + 1 : key_index + 2]
    # Each edit's probability, and how many keys and letters it consumes.
    edits = [(_get_insertion_probability(key, previous_key + next_key), 1, 0)]
    if letter:
        edits += [(COMMON_EDIT_PROBABILITY, 0, 1), (_get_substitution_probability(key, letter), 1, 1)]
        if next_key == letter and letters[letter_index + 1 : letter_index + 2] == key:
            edits += [(COMMON_EDIT_PROBABILITY, 2, 2)]
    best = 0.0
    for probability, key_count, letter_count in edits:
        rest = _score_alignment(
            keys, letters, key_index + key_count, letter_index + letter_count, max_edits - 1
        )
        best = max(best, probability * rest)
    return best if key_index else best * FIRST_LETTER_FACTOR


def _get_insertion_probability(key: str, surrounding_keys: str) -> float:
    if any(other == key or key + other in _ADJACENT_KEYS for other in surrounding_keys):
        return COMMON_EDIT_PROBABILITY / 2
    return _PHONETIC_EDIT_PROBABILITY / 3 if key in "aeiou" else RARE_EDIT_PROBABILITY


def _get_substitution_probability(key: str, letter: str) -> float:
    if key + letter in _ADJACENT_KEYS:
        return COMMON_EDIT_PROBABILITY / 2
    return _PHONETIC_EDIT_PROBABILITY if key + letter in _PHONETIC_PAIRS else RARE_EDIT_PROBABILITY
