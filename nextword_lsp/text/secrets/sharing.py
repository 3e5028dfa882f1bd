"""What other documents may learn: words that are used in sentences or list items, away from credentials."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import batched
from typing import NamedTuple

import regex

from nextword_lsp.languages.profile import ALL_LANGUAGES
from nextword_lsp.text.markup import BREAK, HIDDEN, SKIPPED
from nextword_lsp.text.paragraphs import LIST_MARKER
from nextword_lsp.text.secrets.grammar import (
    SEPARATOR,
    STOPS,
    has_full_stop,
    is_clause,
    is_word_list,
    reads_as_sentence,
)
from nextword_lsp.text.secrets.hiding import SecretScan, SecretState, hide_spans
from nextword_lsp.text.secrets.values import Span, find_keys, find_predicate
from nextword_lsp.text.tokens import is_word, normalize, split_chunk

# A nested list item belongs to its parent's paragraph, and a line too long to be wrapped is a paragraph.
_PARAGRAPH_END = re.compile(rf"\n(?:[ \t>]*+\n|(?={LIST_MARKER}[ \t])|(?<=[^\n]{{160}}\n))")
_BLOCK_END = re.compile(rf"[{BREAK}\n](?:(?<={BREAK}){BREAK}*|\s*\n|(?=[ \t>]*{LIST_MARKER}[ \t]))")
_LIST_ITEM = re.compile(rf"{LIST_MARKER}[ \t]+").match
_SOURCE_MARKER = re.compile(rf"(?m)^[ \t>]*+(?:{LIST_MARKER}|[*.]+|#\.|\\item)[ \t]+(?:\[.\] )?")
_MIN_WRAP_WIDTH = 40  # A shorter line was ended on purpose.
_NOT_AFTER_TITLE = "".join(rf"(?<! \b {title.title()} \. )" for title in sorted(ALL_LANGUAGES.titles))
_SENTENCE_END = rf"""[{STOPS}] (?<! \b [A-Z] \. ) {_NOT_AFTER_TITLE} ["'”’“»)\]]* (?= \s | \Z )"""
_SENTENCE = re.compile(rf"(?xs) \S [^{STOPS}]*+ (?: . [^{STOPS}]*+ )*? (?: {_SENTENCE_END} | \Z )")
_WORD_PART = regex.compile(r"[\p{L}\p{M}\p{N}\u200c\u200d]+")
_LAST_CHUNK = re.compile(r"(?<!\S)\S+\s*\Z")


class Shareable(NamedTuple):
    """What one segment offers to other documents."""

    prose: str = ""
    sensitive_words: frozenset[str] = frozenset()  # Those near credentials, in lower case.
    next_state: SecretState = SecretState()


def extract_shareable(text: str, prose: str, state: SecretState) -> Shareable:
    """Extract the sentences and list items that are away from credentials. `prose` is `text` masked."""
    scan = SecretScan(text, prose, state)
    spans = [*scan.values, *scan.scoped_lines, *_find_credential_paragraphs(scan)]
    predicates = [span for label in scan.labels for span in find_predicate(scan.text, label)]
    chunks = {chunk for start, end in spans + predicates for chunk in scan.text[start:end].split()}
    words = frozenset(token.lower() for chunk in chunks for token in split_chunk(chunk) if is_word(token))
    visible = hide_spans(scan.prose, spans)
    visible = hide_spans(visible, find_keys(visible))
    visible = _restore_list_markers(scan.text[scan.start :], visible[scan.start :]).replace(SKIPPED, "")
    paragraphs = (_select_sentences(paragraph) for paragraph in _unwrap_paragraphs(visible))
    shared = "".join(f"{paragraph}\n\n" for paragraph in paragraphs if paragraph.strip(f"{HIDDEN} "))
    return Shareable(shared, words, scan.next_state)


def find_confined_words(sensitive_words: Iterable[str], vocabularies: Sequence[Container[str]]) -> set[str]:
    """Return the unknown `sensitive_words`, split at apostrophes. No use of one may leave its document."""

    def is_unknown(word: str) -> bool:
        return len(word) > 1 and not any(word in vocabulary for vocabulary in vocabularies)

    return {
        part for word in filter(is_unknown, sensitive_words) for part in word.split("'") if is_unknown(part)
    }


def hide_words(prose: str, words: set[str]) -> str:
    """Replace each of the lower-case `words` in `prose` with HIDDEN."""
    if not words:
        return prose
    hide_in_chunk = cache(
        partial(_WORD_PART.sub, lambda word: HIDDEN if word[0].lower() in words else word[0])
    )
    return " ".join(map(hide_in_chunk, normalize(prose).split(" ")))


def _find_credential_paragraphs(scan: SecretScan) -> list[Span]:
    if not (starts := [label.start for label in scan.labels if not label.is_ambiguous]):
        return []
    bounds = [0, *(match.end() for match in _PARAGRAPH_END.finditer(scan.text)), len(scan.text)]
    return [(bounds[index - 1], bounds[index]) for index in {bisect_right(bounds, start) for start in starts}]


def _restore_list_markers(text: str, prose: str) -> str:
    """Return `prose` with "- " in place of each list marker of `text`, since masks remove markers."""
    bounds = [0, *(offset for marker in _SOURCE_MARKER.finditer(text) for offset in marker.span()), len(text)]
    return "\n- ".join(prose[start:end] for start, end in batched(bounds, 2, strict=True))


def _unwrap_paragraphs(prose: str) -> Iterator[str]:
    """Yield each paragraph as one line. Lines are joined only where they look wrapped."""
    for block in _BLOCK_END.split(prose):
        lines: list[str] = []
        for line in block.split("\n"):
            line = line.strip(" \t>")
            is_short = len(line) < _MIN_WRAP_WIDTH
            # A lone "Zorblax!" is as likely a password as the end of a sentence.
            ends_sentence = has_full_stop(line) and (" " in line or line.endswith("."))
            if lines and is_short and not ends_sentence and not _LIST_ITEM(lines[0]):
                yield " ".join(lines)
                lines = []
            lines.append(line)
            if is_short:
                yield " ".join(lines)
                lines = []
        yield " ".join(lines)


def _select_sentences(paragraph: str) -> str:
    """Replace with HIDDEN whatever in `paragraph` is not a sentence or the text of a list item."""
    marker = _LIST_ITEM(paragraph)
    sentences = _SENTENCE.findall(paragraph, marker.end() if marker else 0)
    is_among_sentences = sum(map(has_full_stop, sentences)) > 1
    selected = []
    for sentence in sentences:
        if is_word_list(sentence) if marker else not reads_as_sentence(sentence, is_among_sentences):
            selected.append(HIDDEN)
            continue
        parts = SEPARATOR.split(sentence)
        if len(parts) > 1:
            first = 2 if marker else 0  # A list item may start with a name, as in "Ingrid: send the draft".
            parts[first::2] = [part if is_clause(part) else f" {HIDDEN} " for part in parts[first::2]]
        sentence = "".join(parts)
        # With no full stop, the last word of a line may be a value: "the one for the bank Zorblax".
        selected.append(sentence if marker or has_full_stop(sentence) else _LAST_CHUNK.sub(HIDDEN, sentence))
    return " ".join(selected)
