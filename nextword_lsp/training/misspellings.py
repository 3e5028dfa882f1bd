"""Distinguish misspellings from rare words, with no dictionary.

A misspelling is a rare neighbour of a common word. So are "thaw" and "rant", but many proofread sources use
those, or they are more frequent than typos could explain. The rules for apostrophes, suffixes and vowels are
English ones.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from nextword_lsp.arrays import Flags, Ints
from nextword_lsp.languages.profile import ALL_LANGUAGES, DEFAULT_LANGUAGE, PROFILES
from nextword_lsp.text.tokens import remove_diacritics
from nextword_lsp.training.typos import (
    COMMON_EDIT_PROBABILITY,
    RARE_EDIT_PROBABILITY,
    generate_single_edits,
    get_typo_probability,
)

_MIN_RATIO, _MIN_PROOFREAD_RATIO = 8, 1000  # The intended word's count over the misspelling's.
_MIN_DIACRITIC_RATIO = 40  # The same in proofread text, for words that differ only in diacritics.
_COMMON_FRACTION = 1e-5  # Of all tokens. Only a missing apostrophe is a more frequent error.
_MIN_DIACRITIC_FRACTION = 0.005  # Of all tokens; above it, the language uses diacritics routinely.
_MIN_SUPPORTING_SOURCES, _MIN_CONCLUSIVE_SOURCES = 4, 8  # Proofread sources.
_NON_PHONETIC = re.compile(r"(?<=.)[aeiouy']+(?=.)|(.)(?=\1)")


def find_misspellings(
    words: Sequence[str], counts: Ints, proofread_counts: Ints, source_counts: Ints
) -> Flags:
    detector = _MisspellingDetector(words, counts, proofread_counts, source_counts)
    return np.array([detector.is_misspelled(word) for word in words], np.bool_)


class _MisspellingDetector:
    """Classifies each word of a vocabulary by the counts of its neighbours."""

    def __init__(
        self, words: Sequence[str], counts: Ints, proofread_counts: Ints, source_counts: Ints
    ) -> None:
        self._counts, self._proofread_counts, self._source_counts = (
            Counter(dict(zip(words, column.tolist(), strict=True)))
            for column in (counts, proofread_counts, source_counts)
        )
        self._words = frozenset(words)
        self._common_count = _COMMON_FRACTION * int(counts.sum())
        # A wrong diacritic is a likely typo only if diacritics are routine; else it is intended: "café".
        accented = sum(count for word, count in self._counts.items() if remove_diacritics(word) != word)
        self._diacritic_weight = (
            COMMON_EDIT_PROBABILITY
            if accented > _MIN_DIACRITIC_FRACTION * counts.sum()
            else RARE_EDIT_PROBABILITY
        )
        self._top_by_sound: dict[str, str] = {}
        self._top_by_letters: dict[str, str] = {}
        for word in sorted(words, key=lambda word: (self._counts[word], word)):
            self._top_by_sound[_NON_PHONETIC.sub("", word)] = word
            self._top_by_letters[remove_diacritics(word)] = word

    def is_misspelled(self, word: str) -> bool:
        count, source_count = self._counts[word], self._source_counts[word]
        if self._is_truncated(word):
            return True
        accented = self._top_by_letters[remove_diacritics(word)]
        if not accented.isascii() and self._proofread_counts[accented] > _MIN_DIACRITIC_RATIO * max(
            self._proofread_counts[word], 1
        ):
            return True
        if source_count >= _MIN_CONCLUSIVE_SOURCES or count > self._common_count or self._is_regional(word):
            return False
        has_support = source_count >= _MIN_SUPPORTING_SOURCES
        if has_support and count > self._common_count / 5:
            return self._has_neighbour(word, _generate_transpositions(word), _MIN_RATIO)
        homophone = self._top_by_sound[_NON_PHONETIC.sub("", word)]
        is_close = (Counter(word) - Counter(homophone)).total() <= 1 and len(homophone) <= len(word) + 2
        if len(word) >= 7 and is_close and self._has_neighbour(word, [homophone], _MIN_RATIO):
            return True
        if has_support:  # Some proofread text is misspelled too, but only in the commonest short words.
            return len(word) <= 4 and self._has_neighbour(
                word, generate_single_edits(word), _MIN_PROOFREAD_RATIO
            )
        return self._is_explained_by_typos(word) or (source_count < 3 and self._is_concatenation(word))

    def _is_explained_by_typos(self, word: str) -> bool:
        """Whether typos of far more frequent words could account for every occurrence of `word`."""
        neighbours = [
            other
            for other in self._words & generate_single_edits(word)
            if self._has_neighbour(word, [other], _MIN_RATIO)
        ]
        if neighbours and self._source_counts[word] < 2:
            return True
        expected = (
            self._counts[other] * get_typo_probability(word, other, self._diacritic_weight)
            for other in neighbours
        )
        return max(expected, default=0) >= self._counts[word]

    def _has_neighbour(self, word: str, candidates: Iterable[str], min_ratio: int) -> bool:
        return any(
            self._counts[other] >= min_ratio * self._counts[word] and not self._is_inflection(word, other)
            for other in self._words.intersection(candidates)
        )

    def _is_truncated(self, word: str) -> bool:
        """Whether a word lacks an apostrophe or a last g, like "dont" and "goin", unlike "its" and "thin"."""
        full_forms = [f"{word[:-length]}'{word[-length:]}" for length in (1, 2)] + [f"{word}g"] * (
            word[2:].endswith("in")
        )
        proofread, count = self._proofread_counts, self._counts
        return any(
            proofread[other] > 25 * max(proofread[word], 20) and count[other] > 2 * count[word]
            for other in full_forms
        )

    def _is_regional(self, word: str) -> bool:
        regional = PROFILES[DEFAULT_LANGUAGE].dialects.variants.get(word)
        return regional is not None and regional.counterpart in self._words and self._source_counts[word] > 0

    def _is_inflection(self, word: str, other: str) -> bool:
        """Whether `word` is a regular form of a trusted stem. "Occured" is not, beside "occurred"."""
        for suffix in ALL_LANGUAGES.inflection_suffixes:
            stem = word.removesuffix(suffix)
            is_alternative = (
                other != stem
                and other.startswith(stem[:-1])
                and other.endswith(suffix[-1])
                and "'" not in word + other
            )
            if (
                stem != word
                and len(stem) > 2
                and self._source_counts[stem] >= _MIN_SUPPORTING_SOURCES
                and not is_alternative
            ):
                return True
        return False

    def _is_concatenation(self, word: str) -> bool:
        """Whether a word is two very common ones, as "eachother" is."""
        halves = ((word[:index], word[index:]) for index in range(1 if word[0] == "a" else 2, len(word) - 1))
        return any(
            min(self._counts[head], self._counts[tail]) > 20 * self._common_count for head, tail in halves
        )


def _generate_transpositions(word: str) -> list[str]:
    return [
        word[:index] + word[index + 1] + word[index] + word[index + 2 :] for index in range(1, len(word) - 1)
    ]
