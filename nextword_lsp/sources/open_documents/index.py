"""The token index of the open documents, updated segment by segment. Deleted text leaves no trace."""

from collections.abc import Container, Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

import numpy as np

from nextword_lsp.arrays import Ints
from nextword_lsp.model.vocabulary import Vocabulary
from nextword_lsp.sources.open_documents.lexicon import NULL_ID, Lexicon
from nextword_lsp.sources.open_documents.spans import find_dotted_name_heads
from nextword_lsp.sources.open_documents.window import Window
from nextword_lsp.text.buffer import Segment, TextBuffer
from nextword_lsp.text.cursor import Cursor, get_redacted_context
from nextword_lsp.text.markup import BREAK, HIDDEN
from nextword_lsp.text.paragraphs import mark_paragraphs
from nextword_lsp.text.secrets import Shareable, extract_shareable, find_confined_words, hide_words
from nextword_lsp.text.segmentation import normalize_newlines
from nextword_lsp.text.terms import extract_terms
from nextword_lsp.text.tokens import BOUNDARY, UNKNOWN, tokenize

# Phrases are matched within this many segments of about 200 words; beyond them, only single words count.
_SEGMENTS_ABOVE, _SEGMENTS_BELOW, _OTHER_SEGMENTS = 32, 12, 24
# A request indexes at most this many segments, so that opening a long document delays no completion.
_SEGMENTS_PER_REQUEST = 8
_CHECKS_PER_STEP = 64
_NO_TOKENS = np.zeros((2, 0), np.int32)


class _SegmentEntry(NamedTuple):
    """The tokens of one segment."""

    states: object  # The buffer's state before the segment.
    own: Ints
    shared: Ints  # Those that other documents may see, unless the document confines them.
    sensitive_words: frozenset[str]
    own_text: str  # The prose of `own` and of `shared`, with BREAK between paragraphs.
    shared_text: str


class _SharedText(NamedTuple):
    """What some documents share with another."""

    tokens: list[Ints]  # The start of each recently edited one.
    texts: list[str]  # The same as prose.
    counts: Ints  # Over all of them, as in `Window`.


class DocumentIndex:
    """Indexes segments when the server is idle, or on demand.

    `version` grows whenever a window may go out of date.
    """

    def __init__(self, buffers: Sequence[TextBuffer]) -> None:
        self.version = 0
        self._lexicon = Lexicon()
        self._entries: dict[Segment, _SegmentEntry] = {}
        # Each buffer, the least recently edited first, and its first segment whose entry may be stale.
        self._unchecked = dict.fromkeys(buffers, 0)
        # The segment being edited is not indexed. A window tokenizes it, without the word being typed.
        self._edited: tuple[TextBuffer, int] | None = None
        self._window_tokens: tuple[list[str], Ints] = [], _NO_TOKENS  # Of the segment at the cursor.
        self._budget = 0
        self._unknown_token = self._lexicon.acquire([UNKNOWN])
        # The document that the last window was for, and the token counts of its segments.
        self._current_document: TextBuffer | None = None
        self._totals: Ints = _NO_TOKENS
        self._shared: tuple[object, _SharedText] | None = None  # With its cache key.

    def add_document(self, buffer: TextBuffer) -> None:
        self._unchecked[buffer] = 0
        self.version += 1

    def apply_edit(self, buffer: TextBuffer, first: int, removed: Sequence[Segment]) -> None:
        """Record that the `removed` segments were replaced, from index `first` on."""
        if self._edited != (buffer, first):
            if self._edited:
                self._invalidate_from(*self._edited)
            self._edited = buffer, first
            self.version += 1
        self._invalidate_from(buffer, first)
        self._remove_entries(buffer, removed)

    def remove_document(self, buffer: TextBuffer) -> None:
        self.apply_edit(buffer, 0, buffer.segments)
        del self._unchecked[buffer]
        self._edited = None
        if self._current_document is buffer:
            self._current_document = None
        self._shared = None
        self._acquire_window_tokens([])
        self.version += 1

    def index_next_segment(self) -> bool:
        """Index for about a millisecond. Returns whether there may be more."""
        self._budget = 1
        for buffer, first in reversed(self._unchecked.items()):
            if first < len(buffer.segments):
                self._check_next_segments(buffer)
                return True
        return False

    def build_window(
        self, buffer: TextBuffer, cursor: Cursor, vocabulary: Vocabulary, private: Container[TextBuffer]
    ) -> Window:
        """Return the view from `cursor`. It is valid until the next call, or until `version` changes.

        `vocabulary` holds the known words. The documents in `private` share nothing.
        """
        self._budget = _SEGMENTS_PER_REQUEST
        edited = self._edited
        if (
            edited
            and edited != (buffer, cursor.segment_index)
            and edited[0].scan_to(edited[1], _SEGMENTS_PER_REQUEST)
        ):
            self._get_entry(*edited)
        above = self._get_entries(buffer, range(cursor.segment_index)[::-1][:_SEGMENTS_ABOVE])[::-1]
        below = self._get_entries(
            buffer, range(cursor.segment_index + 1, len(buffer.segments))[:_SEGMENTS_BELOW]
        )
        self._set_current_document(buffer)
        others = [
            other for other in reversed(self._unchecked) if other is not buffer and other not in private
        ]
        shared = self._get_shared_text(others, vocabulary)

        head, tail = get_redacted_context(buffer, cursor)
        before, after = tokenize(head + "x")[:-1], tokenize("x" + tail)[1:]
        terms = buffer.find_terms(cursor.segment_index)
        before = _build_preamble(cursor.segment_index, before + after, head + tail, terms) + before
        current = self._acquire_window_tokens([*before, UNKNOWN, *after])
        own = [*(entry.own for entry in above), current, *(entry.own for entry in below)]

        own_counts = self._resize_totals()[:, : len(self._lexicon.texts)].copy()
        _add_counts(own_counts, current, 1)
        if stale := self._entries.get(buffer.segments[cursor.segment_index]):
            _add_counts(own_counts, stale.own, -1)
        own_counts[:, NULL_ID] = 0
        counts = own_counts.copy()
        counts[:, : shared.counts.shape[1]] += shared.counts
        text_above = "".join(entry.own_text for entry in above) + mark_paragraphs(head + "x")[:-1]
        text_below = mark_paragraphs(HIDDEN + tail) + "".join(entry.own_text for entry in below)
        own_length = sum(tokens.shape[1] for tokens in own)
        return Window(
            self._lexicon,
            tokens=np.concatenate([*own, *shared.tokens], axis=1),
            cursor=sum(entry.own.shape[1] for entry in above) + len(before),
            own=own_length,
            document_ends=np.cumsum([own_length, *(tokens.shape[1] for tokens in shared.tokens)]),
            own_counts=own_counts,
            counts=counts,
            total=int(counts[0].sum()),
            texts=[text_above + text_below + BREAK + " ".join(terms), *shared.texts],
            cursor_offset=len(text_above),
        )

    def _check_next_segments(self, buffer: TextBuffer) -> None:
        """Update the entries of the next unchecked segments, until the budget is spent."""
        for index in range(self._unchecked[buffer], len(buffer.segments))[:_CHECKS_PER_STEP]:
            if self._edited != (buffer, index) and not self._get_entry(buffer, index):
                return
            self._unchecked[buffer] = index + 1
            if index + 1 == len(buffer.segments) and buffer is not self._current_document:
                self.version += 1

    def _get_shared_text(self, documents: list[TextBuffer], vocabulary: Vocabulary) -> _SharedText:
        """Return what `documents` share. A partly indexed one shares none: any segment may confine a word."""
        for document in documents:
            if len(document.segments) - self._unchecked[document] <= _CHECKS_PER_STEP:
                self._check_next_segments(document)
        documents = [
            document for document in documents if self._unchecked[document] >= len(document.segments)
        ]
        if not self._shared or self._shared[0] != (vocabulary, documents):
            segment_limit = max(_OTHER_SEGMENTS // max(len(documents), 1), 1)
            starts, texts, counts = [], [], np.zeros((2, len(self._lexicon.texts)), np.int32)
            for document in documents:
                entries = [self._entries[segment] for segment in document.segments]
                sensitive_words = frozenset().union(*(entry.sensitive_words for entry in entries))
                confined = find_confined_words(sensitive_words, [vocabulary])
                tokens = self._join_shared_tokens(entries, confined)
                texts.append(
                    hide_words("".join(each.shared_text for each in entries[:segment_limit]), confined)
                )
                length = sum(entry.shared.shape[1] for entry in entries[:segment_limit])
                starts.append(tokens[:, :length].copy())
                _add_counts(counts, tokens, 1)
            counts[:, NULL_ID] = 0
            self._shared = (
                (vocabulary, documents),
                _SharedText(starts[:_OTHER_SEGMENTS], texts[:_OTHER_SEGMENTS], counts),
            )
        return self._shared[1]

    def _join_shared_tokens(self, entries: list[_SegmentEntry], confined: set[str]) -> Ints:
        """Return the shared tokens of one document, with UNKNOWN in place of each word that it confines."""
        tokens = np.concatenate([entry.shared for entry in entries], axis=1)
        if confined:
            is_confined = np.array([not confined.isdisjoint(text.split("'")) for text in self._lexicon.texts])
            tokens[:, is_confined.take(tokens[0])] = self._unknown_token
        return tokens

    def _invalidate_from(self, buffer: TextBuffer, first: int) -> None:
        self._unchecked[buffer] = min(self._unchecked.pop(buffer), first)

    def _acquire_window_tokens(self, tokens: list[str]) -> Ints:
        """Replace the tokens of the segment at the cursor. Only those that changed are looked up again."""
        old_tokens, old_ids = self._window_tokens
        # A token's case evidence depends on both of its neighbors, so one more is replaced at each end.
        head = max(_count_equal(old_tokens, tokens) - 1, 0)
        tail = max(_count_equal(old_tokens[head:][::-1], tokens[head:][::-1]) - 1, 0)
        start, old_end = max(head - 1, 0), len(old_tokens) - tail
        acquired = self._lexicon.acquire(tokens[start : len(tokens) - tail + 1])
        before, changed, after = np.split(acquired, [head - start, len(tokens) - tail - start], axis=1)
        self._lexicon.release(np.hstack([before, after, old_ids[:, head:old_end]]))
        self._window_tokens = tokens, np.hstack([old_ids[:, :head], changed, old_ids[:, old_end:]])
        return self._window_tokens[1]

    def _get_entries(self, buffer: TextBuffer, indexes: range) -> list[_SegmentEntry]:
        return [entry for index in indexes if (entry := self._get_entry(buffer, index))]

    def _get_entry(self, buffer: TextBuffer, index: int) -> _SegmentEntry | None:
        """Return the entry of segment `index`, rebuilding a stale one if the budget allows."""
        segment, states = buffer.segments[index], buffer.get_entry_states(index)
        if (entry := self._entries.get(segment)) and entry.states == states:
            return entry
        self._remove_entries(buffer, [segment])
        if not self._budget:
            return None
        self._budget -= 1
        shareable = Shareable()
        if not buffer.is_standalone:
            shareable = extract_shareable(
                normalize_newlines(segment.text), buffer.get_prose(index), states[1]
            )
        prose, terms = buffer.get_redacted_prose(index), buffer.find_terms(index)
        tokens, shared = tokenize(prose), [BOUNDARY, *tokenize(shareable.prose)]
        entry = self._entries[segment] = _SegmentEntry(
            states,
            self._lexicon.acquire(_build_preamble(index, tokens, prose, terms) + tokens),
            self._lexicon.acquire(extract_terms(shared) + shared),
            shareable.sensitive_words,
            mark_paragraphs(prose),
            mark_paragraphs(shareable.prose),
        )
        self._update_totals(buffer, [entry], 1)
        self.version += 1
        return entry

    def _remove_entries(self, buffer: TextBuffer, segments: Sequence[Segment]) -> None:
        if entries := [self._entries.pop(segment) for segment in segments if segment in self._entries]:
            self._update_totals(buffer, entries, -1)
            self._lexicon.release(np.hstack([run for entry in entries for run in (entry.own, entry.shared)]))
            self.version += 1

    def _set_current_document(self, document: TextBuffer) -> None:
        if document is not self._current_document:
            self._current_document, self._totals, self._shared = document, _NO_TOKENS, None
            self._update_totals(
                document,
                [self._entries[segment] for segment in document.segments if segment in self._entries],
                1,
            )

    def _update_totals(self, buffer: TextBuffer, entries: list[_SegmentEntry], delta: int) -> None:
        if buffer is self._current_document:
            _add_counts(
                self._resize_totals(), np.hstack([_NO_TOKENS, *(entry.own for entry in entries)]), delta
            )
        else:
            self._shared = None

    def _resize_totals(self) -> Ints:
        if missing := len(self._lexicon.heads) - self._totals.shape[-1]:
            self._totals = np.pad(self._totals, ((0, 0), (0, missing)))
        return self._totals


def _build_preamble(index: int, tokens: list[str], prose: str, markup_terms: list[str]) -> list[str]:
    """Return what precedes the `tokens` of segment `index`: the terms that are not tokens of its `prose`."""
    heads = find_dotted_name_heads(prose) if UNKNOWN in tokens else []
    terms = [*markup_terms, *(token for head in heads for token in ("=", head))]
    return [BOUNDARY] * (index == 0) + extract_terms(tokens, terms)


def _count_equal(first: list[str], second: list[str]) -> int:
    """Return the length of the common prefix of two lists."""
    return next(compress(count(), map(ne, first, second, strict=False)), min(len(first), len(second)))


def _add_counts(counts: Ints, tokens: Ints, delta: int) -> None:
    for row, token_ids in zip(counts, tokens, strict=True):
        np.add.at(row, token_ids, np.int32(delta))
