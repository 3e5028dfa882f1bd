"""The writer's files as a source of words: a small model, built by a child process, kept only in memory."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np

from nextword_lsp.arrays import Ints
from nextword_lsp.child import ChildProcess, Message
from nextword_lsp.languages.dialect import DialectTable
from nextword_lsp.model.file import deserialize_model
from nextword_lsp.model.trie import Model
from nextword_lsp.model.vocabulary import UNKNOWN_ID
from nextword_lsp.sources.ngram import NgramSource
from nextword_lsp.sources.workspace.selection import Selection


class Workspace:
    """A model of the sentences in the writer's files, and how often each word stands there."""

    def __init__(self, model: Model, counts: Ints) -> None:
        self.ngrams, self._counts = NgramSource(model), counts
        self.count_variants = cache(self._count_variants)

    def get_count(self, word: str) -> int:
        """Return the term frequency of `word`, up to 255."""
        word_id = self.ngrams.vocabulary.get_id(word)
        return 0 if word_id == UNKNOWN_ID else self._counts.item(word_id)

    def is_name(self, word: str) -> bool:
        """Whether a lower-case word has capitals inside a sentence."""
        vocabulary = self.ngrams.vocabulary
        return (word_id := vocabulary.get_id(word)) != UNKNOWN_ID and vocabulary.get_surface_form(
            word_id
        ) != word

    def _count_variants(self, table: DialectTable) -> dict[str, int]:
        """Return the term frequency of each word of `table` that occurs."""
        return {word: count for word in table.variants if (count := self.get_count(word))}


class WorkspaceReader:
    """The process that follows the writer's files. The callbacks come from another thread."""

    def __init__(
        self,
        on_progress: Callable[[float], None],
        on_notice: Callable[[str], None],
        on_learned: Callable[[Workspace | None], None],
        on_exit: Callable[[int | None], None],
    ) -> None:
        self._on_progress, self._on_notice, self._on_learned = on_progress, on_notice, on_learned
        self._child = ChildProcess("nextword_lsp.sources.workspace.reader", [], self._receive, on_exit)

    def update(self, selection: Selection, edited_files: Iterable[Path], search_count: int) -> None:
        """Learn `selection`, less `edited_files`. A new `search_count` starts a search for files."""
        self._child.send(
            {
                "selection": selection.to_json(),
                "edited_files": [*map(str, edited_files)],
                "search_count": search_count,
            }
        )

    def close(self) -> None:
        self._child.close()

    def _receive(self, message: Message) -> None:
        match message:
            case {"progress": fraction}:
                self._on_progress(fraction)
            case {"notice": notice}:
                self._on_notice(notice)
            case {"words": 0}:
                self._on_learned(None)
            case {"words": words, "payload": payload}:
                counts = np.frombuffer(payload[-words:], np.uint8)
                self._on_learned(Workspace(deserialize_model(memoryview(payload)[:-words]), counts))
