"""The read-only view of the open documents that ranking queries for one cursor."""

from collections import Counter
from collections.abc import KeysView
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nextword_lsp.arrays import Ints
from nextword_lsp.sources.open_documents.lexicon import Lexicon
from nextword_lsp.sources.open_documents.spans import (
    Span,
    find_inclusive_stems,
    find_sentence_spans,
    find_term_span,
)


@dataclass(frozen=True)
class Window:
    """The open documents as seen from a cursor: all of its own document, and what the others share."""

    lexicon: Lexicon
    # Lexicon ids: this document from above the cursor to below it, then the other documents.
    tokens: Ints
    cursor: int  # The offset of the word being typed, which is UNKNOWN.
    own: int  # How many of the tokens are this document's.
    document_ends: Ints  # The end of each document in `tokens`; the first is `own`.
    own_counts: Ints  # By id: counts over this whole document, with a second row for surface forms ...
    counts: Ints  # ... and the same for all documents.
    total: int
    texts: list[str]  # The prose of `tokens` by document, with HIDDEN for the word being typed ...
    cursor_offset: int  # ... at this offset in the first.
    _term_spans: dict[str, Span | None] = field(default_factory=dict, init=False)

    @cached_property
    def sentence_spans(self) -> dict[str, Span]:
        """The repeated endings of the sentence at the cursor, by their first word."""
        return find_sentence_spans(self.texts, self.cursor_offset)

    @cached_property
    def _inclusive_stems(self) -> set[str]:
        return find_inclusive_stems(self.texts)

    def find_term(self, word: str) -> Span | None:
        """Return the commonest term that starts with the lower-case `word`: a name or an inclusive form."""
        if word not in self._term_spans:
            counts = self.count_surface_forms(word) if len(self.lexicon.get_surface_forms(word)) > 1 else {}
            form = max(counts, key=counts.__getitem__, default=word)
            self._term_spans[word] = (
                find_term_span(self.texts, form) if form != word or word in self._inclusive_stems else None
            )
        return self._term_spans[word]

    def isolate(self) -> Window:
        """Return this window without the other documents."""
        return replace(
            self,
            tokens=self.tokens[:, : self.own],
            document_ends=self.document_ends[:1],
            counts=self.own_counts,
            texts=self.texts[:1],
            total=int(self.own_counts[0].sum()),
        )

    def select_shared(self, indexes: Ints, run_ids: Ints) -> Ints:
        """Return the `indexes` whose run of tokens is in this document, or in several documents.

        `indexes` are sorted offsets in `tokens`. Two of them have the same run if their `run_ids` are equal.
        """
        if not len(indexes) or indexes[-1] < self.own:
            return indexes
        documents = self.document_ends.searchsorted(indexes, "right").tolist()
        document_frequency = Counter(run for run, _ in set(zip(run_ids.tolist(), documents, strict=True)))
        is_shared = np.array([document_frequency[run] > 1 for run in run_ids.tolist()])
        selected: Ints = indexes[is_shared | (indexes < self.own)]
        return selected

    def get_count(self, word: str) -> int:
        """Return the count of the lower-case `word` in the open documents."""
        return self.counts.item(0, self.lexicon.get_id(word))

    def get_own_count(self, word: str) -> int:
        return self.own_counts.item(0, self.lexicon.get_id(word))

    def count_surface_forms(self, word: str) -> dict[str, int]:
        """Count each surface form of the lower-case `word`, where its case was not positional."""
        counts = {
            text: self.counts.item(1, self.lexicon.get_id(text))
            for text in self.lexicon.get_surface_forms(word)
        }
        return {text: count for text, count in counts.items() if count}

    def find_accented_name(self, word: str) -> str:
        """Return the name that the user writes only as `word` with diacritics, or ""."""
        name = self.lexicon.find_accented(word)
        surface_forms = self.count_surface_forms(name) if name and not self.get_count(word) else {}
        return name if surface_forms and name not in surface_forms else ""

    def count_words(self, words: KeysView[str]) -> list[dict[str, int]]:
        """Return the counts of the lower-case `words` that occur, in this document and then in all."""
        present = self.lexicon.select_present(words)
        return [{word: count(word) for word in present} for count in (self.get_own_count, self.get_count)]
