"""The configured word lists. They are loaded in short steps, and again when their files change."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from time import monotonic

import numpy as np

from nextword_lsp.arrays import Floats
from nextword_lsp.config import Config
from nextword_lsp.errors import NextwordError
from nextword_lsp.sources.dictionaries.formats import CONFIGURATION_SUFFIXES, read_terms
from nextword_lsp.sources.dictionaries.index import TermIndex
from nextword_lsp.sources.user_files import FileVersion, get_file_version
from nextword_lsp.spelling.error_model import MAX_TYPO_PROBABILITY

_POLL_SECONDS = 1
_MAX_IMMEDIATE_BYTES, _MAX_IMMEDIATE_STEPS = 16_000, 50  # A longer file waits for `load_next_batch`.
_MIN_ODDS = 0.002  # Of a term, against all of the model's words with the same prefix.


class _WordList:
    """One file. While it is loading or unreadable, its previous terms are served."""

    def __init__(self, path: Path) -> None:
        self.index = TermIndex()
        self.steps: Iterator[None] | None = None
        self._path = path
        self._versions: dict[Path, FileVersion | None] = {}  # Of this file, and of those that it names.

    def start_loading_if_changed(self, is_required: bool) -> None:
        if not self._versions or any(get_file_version(path) != old for path, old in self._versions.items()):
            self._versions = {self._path: get_file_version(self._path)}
            self.steps = self._load(is_required)

    @property
    def is_quick_to_load(self) -> bool:
        """Whether the file is absent, or is short and needs no slow parser."""
        version = self._versions[self._path]
        is_plain = self._path.suffix.lower() not in CONFIGURATION_SUFFIXES
        return not version or (is_plain and version.size <= _MAX_IMMEDIATE_BYTES)

    def _load(self, is_required: bool) -> Iterator[None]:
        index, referenced_paths = TermIndex(), set[Path]()
        if not self._versions[self._path]:
            self.index = index
        if is_required or self._versions[self._path]:
            try:
                yield from index.add_terms(read_terms(self._path, referenced_paths))
            finally:
                self._versions |= {path: get_file_version(path) for path in referenced_paths}
        self.index = index


class Dictionaries:
    """The terms of all word lists, in lower case unless noted. It is false while it has none."""

    def __init__(self, on_error: Callable[[NextwordError], None]) -> None:
        self._on_error = on_error
        self._lists: dict[Path, _WordList] = {}
        self._required_paths: Sequence[Path] = ()
        self._indexes: list[TermIndex] = []
        self._next_poll_time = 0.0
        self.version = 0  # Grows whenever the terms change.

    def __bool__(self) -> bool:
        return bool(self._indexes)

    def __contains__(self, term: str) -> bool:
        return any(term in index.surface_forms for index in self._indexes)

    def configure(self, config: Config) -> None:
        """Follow the lists of `config`, keeping those that are already loaded."""
        paths = filter(None, (config.personal_dictionary, *config.dictionaries, *config.editor_dictionaries))
        self._lists = {path: self._lists.get(path) or _WordList(path) for path in paths}
        self._required_paths = config.dictionaries
        self.refresh(force=True)

    def refresh(self, force: bool = False) -> None:
        """Reload the short lists that have changed, and queue the long ones. `force` skips the interval."""
        if force or monotonic() >= self._next_poll_time:
            self._next_poll_time = monotonic() + _POLL_SECONDS
            for path, word_list in self._lists.items():
                word_list.start_loading_if_changed(path in self._required_paths)
                if word_list.steps and word_list.is_quick_to_load:
                    self._advance(word_list, _MAX_IMMEDIATE_STEPS)
            self._update_indexes()

    def load_next_batch(self) -> bool:
        """Load for about a millisecond. Returns whether there may be more."""
        if word_list := next((each for each in self._lists.values() if each.steps), None):
            self._advance(word_list, 1)
            self._update_indexes()
        return word_list is not None

    def get_surface_form(self, term: str) -> str:
        """Return `term` in the case in which it is listed, or "" if it is not listed."""
        for index in self._indexes:
            if surface_form := index.surface_forms.get(term):
                return surface_form
        return ""

    def get_prior(self, term: str) -> float:
        return sum(index.prior for index in self._indexes if term in index.surface_forms)

    def get_priors(self, terms: Sequence[str]) -> Floats | None:
        """Return `get_prior` of each of `terms`, or None if none is listed."""
        rows = [
            [index.prior * (term in index.surface_forms) for term in terms]
            for index in self._indexes
            if not index.surface_forms.keys().isdisjoint(terms)
        ]
        return np.add.reduce(np.array(rows, np.float32)) if rows else None

    def get_top_words(self, prefix: str, count: int, prefix_probability: float) -> list[str]:
        """Return `count` terms for `prefix` from each list that can compete with `prefix_probability`."""
        return [
            term
            for index in self._indexes
            if index.prior > _MIN_ODDS * prefix_probability
            for term in index.match_prefix(prefix, count)
        ]

    def find_fuzzy_matches(self, prefix: str, count: int, min_probability: float) -> dict[str, float]:
        """Return the terms that `prefix` may mean despite typos, with their priors."""
        return {
            term: self.get_prior(term)
            for index in self._indexes
            if index.prior * MAX_TYPO_PROBABILITY > min_probability
            for term in index.find_fuzzy_matches(prefix, count, min_probability)
        }

    def _advance(self, word_list: _WordList, step_count: int) -> None:
        steps, word_list.steps = word_list.steps, None
        try:
            if steps and len(list(islice(steps, step_count))) == step_count:
                word_list.steps = steps
        except NextwordError as error:
            self._on_error(error)

    def _update_indexes(self) -> None:
        indexes = [each.index for each in self._lists.values() if each.index.surface_forms]
        if indexes != self._indexes:
            self._indexes, self.version = indexes, self.version + 1
