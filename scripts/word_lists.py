"""wordfreq's word lists, with their case and ß restored and their misspellings removed.

wordfreq counts case-folded text from the web, subtitles and social media. The training corpus is the evidence
for each word's spelling, directly or through the words that resemble it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from operator import ne
from typing import NamedTuple

import wordfreq
from recipes import RESPELLING_RATIOS, WORD_LIST_SIZES, WORD_LIST_WEIGHT

from nextword_lsp.languages.profile import get_profile
from nextword_lsp.text.tokens import fold
from nextword_lsp.training.config import ListedWord

# Kneser-Ney's unigrams count distinct contexts, which grow more slowly than a word's frequency.
_FREQUENCY_EXPONENT = 0.85
_MIN_ATTESTED_COUNT = 2
_MAX_ENGLISH_RATIO = 0.4  # An unattested word that is this frequent in English is English, or a name.
_MAX_ACRONYM_LENGTH = 4
# The intended word's frequency over the misspelling's.
_MIN_UNACCENTED_RATIO, _MIN_MISACCENTED_RATIO, _MIN_TYPO_RATIO = 2, 30, 50
_MIN_PROOFREAD_RATE = 0.3  # A correct word's rate in proofread text, relative to its neighbour's.
_ENDING_LENGTH = 2  # Words that differ only in this many last letters may be inflections.
_MAX_RARE_COUNT = 5  # Rare words are the training examples for the case of unseen ones.
_PREFIX_WEIGHT = 0.5
_MIN_VARIANT_FRACTION = 0.2
_WORD = re.compile(r"(?!.*(.)\1\1[aeiou]*$)(?!.*([aeiou])\2\2)[a-zßà-öø-ÿœ]{2,40}")
_SHARP_S = re.compile("ß|ss")
_SHARP_S_WINDOWS = ((6, 3), (5, 2), (4, 2), (4, 1), (3, 2), (3, 1), (2, 2), (4, 0))


class CorpusCounts(NamedTuple):
    """Counts in the sources whose spelling is current."""

    surface_forms: Counter[str]  # Mid-sentence only.
    words: Counter[str]  # In lower case.
    proofread_words: Counter[str]


def build_word_list(
    language: str, counts: CorpusCounts, respellings: list[list[str]], exempt: Container[str]
) -> dict[str, ListedWord]:
    """Return the most frequent words of `language`. `exempt` ones are never taken for misspellings.

    `respellings` holds the patterns and replacements that turn a nonstandard spelling into the standard one.
    """
    english = wordfreq.get_frequency_dict("en")
    frequencies = {
        word: frequency
        for word, frequency in restore_sharp_s(wordfreq.get_frequency_dict(language), counts.words)
        if _WORD.fullmatch(word) or counts.proofread_words[word] > _MIN_ATTESTED_COUNT
    }
    for old, new in respellings if RESPELLING_RATIOS[language] < 1 else ():
        for word in list(frequencies):
            standard = re.sub(old, new, word)
            if standard != word and standard in frequencies and not counts.words[word]:
                frequencies[standard] = frequencies.get(standard, 0) + frequencies.pop(word)
    misspellings = MisspellingDetector(frequencies, counts.proofread_words, respellings)
    profile, stems = get_profile(language), Counter(word.removesuffix("s")[:-1] for word in frequencies)
    # A name is in other languages' lists too, and has no inflected forms.
    case_model = CaseModel(
        counts.surface_forms, lambda word: f"{word in english} {min(stems[word.removesuffix('s')[:-1]], 4)}"
    )
    selected = {}
    for word in sorted(frequencies, key=lambda word: (-frequencies[word], word)):
        is_doubtful = counts.words[word] < _MIN_ATTESTED_COUNT and (
            len(word) <= _MAX_ACRONYM_LENGTH
            or english.get(word.casefold(), 0) > _MAX_ENGLISH_RATIO * frequencies[word]
        )
        if not word.isalpha() or profile.split_elision(f"{word}'")[0]:  # wordfreq splits "dell'anno" in two.
            continue
        if word in exempt or not (is_doubtful or misspellings.is_misspelled(word)):
            selected[word] = frequencies[word] ** _FREQUENCY_EXPONENT
            if len(selected) == WORD_LIST_SIZES[language]:
                break
    scale = WORD_LIST_WEIGHT / sum(selected.values())
    return {word: ListedWord(*case_model.predict_case(word), mass * scale) for word, mass in selected.items()}


def restore_sharp_s(frequencies: Mapping[str, float], counts: Counter[str]) -> Iterator[tuple[str, float]]:
    """Yield each case-folded word as `counts` spells it, or else as it spells the same run of letters."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for word, count in counts.items():
        for match in _SHARP_S.finditer(word):
            spellings[word.casefold()][word] = count
            for window in _iterate_windows(match):
                votes[window][match[0]] += min(count, 3)

    def predict_spelling(match: re.Match[str]) -> str:
        tallies = (votes[window] for window in _iterate_windows(match) if window in votes)
        return next((tally.most_common(1)[0][0] for tally in tallies if tally.total() > 2), match[0])

    for word, frequency in frequencies.items():
        if (forms := spellings.get(word)) and (total := forms.total()) > 2:
            for form, count in forms.items():  # "Masse" and "Maße" are two words.
                if count == max(forms.values()) or count > max(_MIN_VARIANT_FRACTION * total, 5):
                    yield form, frequency * count / total
        else:
            yield _SHARP_S.sub(predict_spelling, word), frequency


def _iterate_windows(match: re.Match[str]) -> Iterator[tuple[str, str]]:
    """Yield the letters on both sides of `match`, the widest window first."""
    head, tail = f"^{match.string[: match.start()]}".casefold(), f"{match.string[match.end() :]}$".casefold()
    return ((head[-left:], tail[:right]) for left, right in _SHARP_S_WINDOWS)


class MisspellingDetector:
    """A misspelling has a more frequent neighbour, and is rarer in proofread text than in the word list."""

    def __init__(
        self, frequencies: Mapping[str, float], proofread_counts: Counter[str], respellings: list[list[str]]
    ) -> None:
        self._frequencies, self._proofread_counts = frequencies, proofread_counts
        self._respellings = [(re.compile(old), new) for old, new in respellings]
        self._by_letters: dict[str, list[str]] = defaultdict(list)
        self._top_by_deletion: dict[str, str] = {}
        min_frequency = _MIN_TYPO_RATIO * min(frequencies.values())
        for word in sorted(frequencies, key=lambda word: (frequencies[word], word)):
            self._by_letters[fold(word)].append(word)
            if frequencies[word] >= min_frequency:
                self._top_by_deletion |= dict.fromkeys(_generate_deletions(word), word)

    def is_misspelled(self, word: str) -> bool:
        frequency, count = self._frequencies[word], self._proofread_counts[word]
        for other, min_ratio in self._iterate_neighbours(word):
            ratio = self._frequencies.get(other, 0) / frequency
            if ratio >= min_ratio and (
                count < _MIN_ATTESTED_COUNT
                or (
                    count * ratio < _MIN_PROOFREAD_RATE * self._proofread_counts[other]
                    and min_ratio < _MIN_TYPO_RATIO
                )
            ):
                return True
        return False

    def _iterate_neighbours(self, word: str) -> Iterator[tuple[str, float]]:
        """Yield the words that `word` may stand for, each with the frequency ratio that suggests it."""
        for other in self._by_letters[fold(word)]:
            yield other, _MIN_UNACCENTED_RATIO if word.isascii() else _MIN_MISACCENTED_RATIO
        for pattern, replacement in self._respellings:
            yield pattern.sub(replacement, word), _MIN_UNACCENTED_RATIO
        yield word[1:], _MIN_TYPO_RATIO  # An elision without its apostrophe: "daccord".
        for key in _generate_deletions(word):
            if (other := self._top_by_deletion.get(key)) and _is_one_edit(fold(word), fold(other)):
                yield other, _MIN_TYPO_RATIO


def _generate_deletions(word: str) -> list[str]:
    """Return `word`, and `word` less one letter before its ending. Words one edit apart share an entry."""
    word = fold(word)
    return [word, *(word[:index] + word[index + 1 :] for index in range(1, len(word) - _ENDING_LENGTH))]


def _is_one_edit(word: str, other: str) -> bool:
    """Whether two words that share a deletion differ by one letter, or only in the order of their letters."""
    return (
        len(word) != len(other)
        or sum(map(ne, word, other, strict=True)) == 1
        or sorted(word) == sorted(other)
    )


class CaseModel:
    """P(capitalized | word), from its own counts and from the rare words that end or start as it does."""

    def __init__(self, surface_form_counts: Counter[str], classify: Callable[[str], str]) -> None:
        """`classify` returns a further class of words that may share their case."""
        self._classify = classify
        self._forms: dict[str, Counter[str]] = defaultdict(Counter)
        for form, count in surface_form_counts.items():
            self._forms[form.lower()][form] = count
        self._totals: Counter[str] = Counter()
        self._capitals: Counter[str] = Counter()
        for word, forms in self._forms.items():
            if forms.total() <= _MAX_RARE_COUNT and word.isalpha():
                affixes = ["", classify(word), *_get_suffixes(word), *_get_prefixes(word)]
                self._totals.update(affixes)
                if 2 * forms[word] < forms.total():
                    self._capitals.update(affixes)

    def predict_case(self, word: str) -> tuple[str, float]:
        """Return the usual surface form of `word`, and the probability that it has a capital."""
        forms = self._forms.get(word, Counter())
        prior_odds = self._estimate_odds([])
        odds = self._estimate_odds(_get_suffixes(word))
        odds *= self._estimate_odds([self._classify(word)]) / prior_odds
        odds *= (self._estimate_odds(_get_prefixes(word)) / prior_odds) ** _PREFIX_WEIGHT
        probability = (forms.total() - forms[word] + odds / (1 + odds)) / (forms.total() + 1)
        capitalized = [form for form, count in forms.most_common() if form != word and count > 1]
        return (word if probability < 0.5 else [*capitalized, word.capitalize()][0]), probability

    def _estimate_odds(self, affixes: Iterable[str]) -> float:
        """Smooth the estimate for each of the ever longer `affixes` with that for the one before it."""
        probability = self._capitals[""] / self._totals[""]
        for affix in affixes:
            if affix not in self._totals:
                break
            probability = (self._capitals[affix] + 2 * probability) / (self._totals[affix] + 2)
        probability = min(max(probability, 1e-3), 1 - 1e-3)
        return probability / (1 - probability)


def _get_suffixes(word: str) -> list[str]:
    return [f"{word[-length:]}$" for length in range(1, min(len(word), 9))]


def _get_prefixes(word: str) -> list[str]:
    return [f"^{word[:length]}" for length in range(3, min(len(word), 8))]
