"""Spans of the user's text that continue a word: compound terms, names, and repeated sentences."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from nextword_lsp.languages.profile import INCLUSIVE_ENDING
from nextword_lsp.text.markup import BREAK
from nextword_lsp.text.tokens import normalize

_MAX_OCCURRENCES = 30  # In one document.
_MIN_PHRASE_COUNT = 2
_COUNT_SMOOTHING = 0.4
_LETTERS = r"[\p{L}\p{M}]"
# What follows the first word in "Wi-Fi", "Stoke-on-Trent", "Ada King Lovelace", "Leser*innen" or "Node.js".
_TERM_CONTINUATION = regex.compile(
    rf"""(?x) (?: {INCLUSIVE_ENDING}
    | (?: (?: [ ] | - (?:\p{{Ll}}++-)? ) \p{{Lu}} {_LETTERS}++ ){{1,3}} | \. [a-z]{{2,3}}+ )?
    (?! [\w@/] | \.\w )"""
)
# The words up to the end of a sentence, or to its first number, quotation or masked text.
_SENTENCE_CONTINUATION = regex.compile(
    rf"""(?x) (?: (?: (?<= \b \p{{Lu}} \p{{Ll}}?s? ) \. )? [ ]*+ {_LETTERS} [\p{{L}}\p{{M}}'’-]*+
        (?: [\ \u00a0\u202f]? [,;:] )? (?= [.!?]? (?: \s | {BREAK} | $ ) ) ){{1,60}}
    (?: [\ \u00a0\u202f]? [.!?] )?"""
)
_SENTENCE_BOUNDARY = regex.compile(rf"(?r)(?:[.!?] |{BREAK}|^) *")
_FIRST_WORD = regex.compile(r"[\p{L}\p{M}']*")
_INCLUSIVE_STEM = re.compile(rf"\b\w++(?={INCLUSIVE_ENDING})")
_DOTTED_NAME_HEAD = re.compile(r"\b[A-Z][a-z]+(?=\.[a-z]{2,3}\b(?![.@/]\w))")


class Span(NamedTuple):
    """A continuation of a word, as the user wrote it."""

    continuation: str
    occurrence_count: int
    probability: float  # Given the word, by relative frequency.


def find_dotted_name_heads(prose: str) -> list[str]:
    """Return "Node" for each name such as "Node.js", which the tokenizer treats as one unknown token."""
    return _DOTTED_NAME_HEAD.findall(prose)


def find_inclusive_stems(texts: Sequence[str]) -> set[str]:
    """Return "client" if `texts` hold "client·es". Capitalized words are searched for terms anyway."""
    return {stem for text in texts if "·" in text for stem in _INCLUSIVE_STEM.findall(text)}


def find_term_span(texts: Sequence[str], surface_form: str) -> Span | None:
    """Return the commonest term that starts with `surface_form`. `texts[0]` is the current document."""
    matches = [
        [_TERM_CONTINUATION.match(text, start + len(surface_form)) for start in _find_all(text, surface_form)]
        for text in texts
    ]
    return _select_span(_count_shared([[match[0] for match in row if match] for row in matches]))


def find_sentence_spans(texts: Sequence[str], cursor_offset: int) -> dict[str, Span]:
    """Return the repeated endings of the sentence at `cursor_offset` in `texts[0]`, by their first word."""
    boundary = _SENTENCE_BOUNDARY.search(texts[0], 0, cursor_offset)
    opening = texts[0][boundary.end() if boundary else 0 : cursor_offset]
    if not opening.strip() or sum(text.count(opening) for text in texts) <= _MIN_PHRASE_COUNT:
        return {}
    endings = [
        [
            normalize(match[0])
            for start in _find_all(text, opening)
            if _SENTENCE_BOUNDARY.match(text, 0, start)
            and (match := _SENTENCE_CONTINUATION.match(text, start + len(opening)))
        ]
        for text in texts
    ]
    counts_by_word: dict[str, Counter[str]] = {}
    for ending, count in _count_shared(endings).items():
        continuation = _FIRST_WORD.sub("", ending, 1)
        word = ending.removesuffix(continuation).lower()
        counts_by_word.setdefault(word, Counter())[continuation] += count
    return {word: span for word, counts in counts_by_word.items() if (span := _select_span(counts))}


def _find_all(text: str, anchor: str) -> Iterator[int]:
    start = -1
    for _ in range(_MAX_OCCURRENCES):
        if (start := text.find(anchor, start + 1)) < 0:
            return
        if not text[start - 1 : start].isalnum():
            yield start


def _count_shared(continuations: list[list[str]]) -> Counter[str]:
    """Count each document's continuations. Another document's count only if it may share them."""
    document_frequency = Counter(text for document in continuations for text in set(document))
    counts = Counter(continuations[0])
    for document in continuations[1:]:
        counts.update(
            text for text in document if document_frequency[text] > 1 or not text or _is_one_word(text)
        )
    return counts


def _is_one_word(continuation: str) -> bool:
    return (continuation[0] == "-" and continuation[1:].isalpha()) or bool(
        re.fullmatch(INCLUSIVE_ENDING, continuation)
    )


def _select_span(counts: Counter[str]) -> Span | None:
    for continuation, count in counts.most_common():
        if len(continuation) > 1 and (count >= _MIN_PHRASE_COUNT or " " not in continuation):
            return Span(continuation, count, count / (counts.total() + _COUNT_SMOOTHING))
    return None
