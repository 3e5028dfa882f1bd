"""Detecting the language of a text by its unigram scores under each model, and the language of a model."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import takewhile
from math import log
from operator import mul
from typing import NamedTuple

from nextword_lsp.languages.profile import DEFAULT_LANGUAGE, PROFILES, LanguageProfile
from nextword_lsp.model.trie import Model
from nextword_lsp.model.vocabulary import UNKNOWN_ID
from nextword_lsp.text.buffer import TextBuffer
from nextword_lsp.text.case import UNCERTAIN_CASE_AFTER
from nextword_lsp.text.cursor import Cursor
from nextword_lsp.text.markup import BREAK
from nextword_lsp.text.segmentation import normalize_newlines
from nextword_lsp.text.tokens import BOUNDARY, tokenize

# A word's score is log(unigram probability / _NEUTRAL_PROBABILITY), clipped. Text in an unsupported language
# scores below zero under every model.
_NEUTRAL_PROBABILITY = 1e-5
_MIN_WORD_SCORE, _MAX_WORD_SCORE = -3.0, 5.0
_CHAT_SPELLING_SCORE = 2.5
_MIN_SAMPLE_WORDS, _MAX_SALUTATION_WORDS = 3, 8
_CAPITALIZED_WEIGHT = 0.5  # The first word of a sentence may be a name.
_SWITCH_MARGIN = 4.0  # The margin that a paragraph needs over its document's language.
_MIXED_SWITCH_MARGIN = 0.5  # The same, where the preceding paragraphs differ in language.
_UNSUPPORTED_SCORE = -9.0  # Text that scores below this under every model is unsupported.
_MIN_MEAN_SCORE = 0.75  # Per word. A model's own language scores about 3.
_RECENT_WORDS, _RECENT_PARAGRAPHS = 30, 3
_SAMPLE_CHARACTERS = 800
_MAX_SAMPLE_SEGMENT = 8  # Reading a segment of another document scans all the segments before it.
_FREQUENT_PROBABILITY = 5e-4
_TINY_VOCABULARY_SIZE = 100  # Too few words to hold half of a profile's `frequent_words`.
_QUOTED_LINES = re.compile(r"(?m)^(?: {,3}>.*\n?)+")

type _WeightedWords = Sequence[tuple[str, float]]  # In lower case.


class Detection(NamedTuple):
    """The index of the best model, and whether the text is in a language that no model has."""

    model_index: int = 0
    is_unsupported: bool = False


class LanguageDetector:
    """Chooses among the models of `profiles`, which `load_model` returns by index.

    Unless `compares_all` is set, only the first model is loaded for as long as it fits the text.
    """

    def __init__(
        self, load_model: Callable[[int], Model], profiles: Sequence[LanguageProfile], compares_all: bool
    ) -> None:
        self._load_model, self._profiles, self._compares_all = load_model, profiles, compares_all
        self._word_scorers = [
            lru_cache(maxsize=2048)(partial(self._score_word, index)) for index in range(len(profiles))
        ]
        self._detect_sample = lru_cache(maxsize=16)(self._compute_sample_detection)

    def detect_at_cursor(self, buffer: TextBuffer, cursor: Cursor, others: Iterable[TextBuffer]) -> Detection:
        """Detect the language of the paragraph at `cursor`, else of `buffer`, else of `others`."""
        cursor = _remove_quoted_lines(buffer, cursor)
        words = _extract_words([*takewhile(BOUNDARY.__ne__, reversed(cursor.context_tokens))][::-1])
        samples = _iterate_samples(buffer, cursor, others)
        prior = next(filter(None, map(self._detect_sample, samples)), Detection())
        if (indexes := self._match_letter_formula(cursor)) and (
            prior.is_unsupported or prior.model_index not in indexes
        ):
            prior = Detection(indexes[0])
        is_mixed = self._compares_all and self._has_mixed_paragraphs(buffer, cursor)
        return self._detect(words, prior, _MIXED_SWITCH_MARGIN if is_mixed else _SWITCH_MARGIN)

    def detect_text(self, prose: str) -> Detection:
        """Detect the language of the start of `prose`."""
        return self._compute_sample_detection(prose[: 10 * _SAMPLE_CHARACTERS]) or Detection()

    def _match_letter_formula(self, cursor: Cursor) -> list[int]:
        """Return the models whose salutation is above `cursor`, or whose formula starts the document."""
        above, _, line = cursor.text_before[-_SAMPLE_CHARACTERS:].replace(BREAK, "\n").rpartition("\n")
        previous_line, profiles = above.rstrip().rpartition("\n")[2], enumerate(self._profiles)
        if not previous_line and not cursor.segment_index and 0 < len(line.split()) < _MIN_SAMPLE_WORDS:
            return [index for index, each in profiles if each.is_salutation(line) or each.is_closing(line)]
        has_punctuation = previous_line.endswith((",", ":", "!"))
        if len(previous_line.split()) <= (_MAX_SALUTATION_WORDS if has_punctuation else _MIN_SAMPLE_WORDS):
            return [index for index, profile in profiles if profile.is_salutation(previous_line)]
        return []

    def _has_mixed_paragraphs(self, buffer: TextBuffer, cursor: Cursor) -> bool:
        """Whether the last few paragraphs before `cursor` differ in language."""
        previous_segment = (
            _read_unquoted_prose(buffer, cursor.segment_index - 1) if cursor.segment_index else ""
        )
        *finished, _ = (previous_segment + cursor.text_before).split("\n\n")
        paragraphs = [text[-_SAMPLE_CHARACTERS:] for text in finished if text.strip()][-_RECENT_PARAGRAPHS:]
        return len({*filter(None, map(self._detect_sample, paragraphs))}) > 1

    def _detect(self, sample: _WeightedWords, prior: Detection, switch_margin: float) -> Detection:
        """Keep the model of `prior` unless another one scores `switch_margin` higher on `sample`."""
        words, weights = zip(*sample, strict=True) if sample else ((), ())
        best_index, score = prior.model_index, self._score(prior.model_index, words, weights)
        self._compares_all |= len(words) > 1 and score < _MIN_MEAN_SCORE * len(words)
        threshold = score + (0 if prior.is_unsupported else switch_margin)
        for index in range(len(self._profiles)) if self._compares_all else ():
            if (other_score := self._score(index, words, weights)) > threshold:
                best_index, threshold, score = index, other_score, other_score
        return Detection(best_index, score < (_SWITCH_MARGIN if prior.is_unsupported else _UNSUPPORTED_SCORE))

    def _compute_sample_detection(self, prose: str) -> Detection | None:
        words = _extract_words(tokenize(prose), limit=_SAMPLE_CHARACTERS)
        return self._detect(words, Detection(), _SWITCH_MARGIN) if len(words) >= _MIN_SAMPLE_WORDS else None

    def _score(self, model_index: int, words: Sequence[str], weights: Sequence[float]) -> float:
        return float(sum(map(mul, weights, map(self._word_scorers[model_index], words), strict=True)))

    def _score_word(self, model_index: int, word: str) -> float:
        if word in self._profiles[model_index].chat_spellings:
            return _CHAT_SPELLING_SCORE
        model = self._load_model(model_index)
        if (word_id := model.vocabulary.get_id(word)) == UNKNOWN_ID:
            return _MIN_WORD_SCORE
        score = log(model.unigrams.item(word_id) / _NEUTRAL_PROBABILITY + 1e-9)
        return min(max(score, _MIN_WORD_SCORE), _MAX_WORD_SCORE)


def identify_model_language(model: Model) -> str | None:
    """Return the code of the language with the most `frequent_words` in `model`, if at least half are.

    A tiny model is in the default language if it has any of that language's.
    """

    def count_frequent_words(profile: LanguageProfile) -> int:
        ids = model.vocabulary.get_ids(list(profile.frequent_words))
        return int((model.unigrams.take(ids[ids != UNKNOWN_ID]) > _FREQUENT_PROBABILITY).sum())

    best = max(PROFILES.values(), key=count_frequent_words)
    count = count_frequent_words(best)
    is_tiny = len(model.vocabulary) < _TINY_VOCABULARY_SIZE
    is_identified = 2 * count >= len(best.frequent_words) or (is_tiny and best.code == DEFAULT_LANGUAGE)
    return best.code if count and is_identified else None


def _extract_words(tokens: Sequence[str], limit: int = _RECENT_WORDS) -> _WeightedWords:
    """Return the last `limit` words, without names, and without quotations unless there is little else."""
    unquoted: list[tuple[str, float]] = []
    quoted: list[tuple[str, float]] = []
    words = unquoted
    for previous, token in zip((BOUNDARY, *tokens), tokens, strict=False):
        if token in ("“", "”", BOUNDARY):
            words = quoted if token == "“" else unquoted
        elif token.islower() and token[0].isalpha():
            words.append((token, 1))
        elif token.istitle() and previous in UNCERTAIN_CASE_AFTER:
            words.append((token.lower(), _CAPITALIZED_WEIGHT))
    return (unquoted if len(unquoted) >= 2 else unquoted + quoted)[-limit:]


def _remove_quoted_lines(buffer: TextBuffer, cursor: Cursor) -> Cursor:
    """Return `cursor` without the prose of the lines that start with ">", unless it is in such a line."""
    text = buffer.segments[cursor.segment_index].text
    if ">" not in text:
        return cursor
    text = normalize_newlines(text)
    if _QUOTED_LINES.match(text[: len(cursor.text_before)].rpartition("\n")[2]):
        return cursor
    before = _blank_quoted_lines(text[: len(cursor.text_before)], cursor.text_before)
    after = _blank_quoted_lines(text[len(text) - len(cursor.text_after) :], cursor.text_after)
    tokens = cursor.context_tokens if before == cursor.text_before else tokenize(before[-_SAMPLE_CHARACTERS:])
    return replace(cursor, text_before=before, text_after=after, context_tokens=tuple(tokens))


def _blank_quoted_lines(text: str, prose: str) -> str:
    """Return `prose`, which is the masked `text`, with line breaks in place of its quoted lines."""
    for match in _QUOTED_LINES.finditer(text):
        prose = prose[: match.start()] + "\n" * len(match[0]) + prose[match.end() :]
    return prose


def _read_unquoted_prose(buffer: TextBuffer, segment_index: int) -> str:
    text, prose = normalize_newlines(buffer.segments[segment_index].text), buffer.get_prose(segment_index)
    return _blank_quoted_lines(text, prose).rstrip() + "\n\n" if ">" in text else prose


def _iterate_samples(buffer: TextBuffer, cursor: Cursor, others: Iterable[TextBuffer]) -> Iterator[str]:
    """Yield samples of prose, nearest first. They do not change while one line is typed."""
    yield cursor.text_before[: cursor.text_before.rfind("\n") + 1].rstrip()[-_SAMPLE_CHARACTERS:]
    if cursor.segment_index:
        yield _read_unquoted_prose(buffer, cursor.segment_index - 1)[-_SAMPLE_CHARACTERS:]
    yield cursor.text_after.lstrip()[:_SAMPLE_CHARACTERS]
    for other in others:
        if other is not buffer:
            yield other.get_prose(min(len(other.segments) // 2, _MAX_SAMPLE_SEGMENT))[-_SAMPLE_CHARACTERS:]
