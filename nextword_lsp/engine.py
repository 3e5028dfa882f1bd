"""The one predictor behind the server, the commands and the Python API."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

from nextword_lsp import neural
from nextword_lsp.config import Config
from nextword_lsp.deadline import NO_DEADLINE, Deadline
from nextword_lsp.errors import NextwordError
from nextword_lsp.model.trie import Model
from nextword_lsp.ranking.context import PredictionContext, Sources
from nextword_lsp.ranking.decoder import Decoder
from nextword_lsp.ranking.proofreading import find_replacement, iterate_word_ends
from nextword_lsp.ranking.ranker import Ranker, Ranking
from nextword_lsp.ranking.strip import Strip, build_strip
from nextword_lsp.ranking.word_filter import WordFilter
from nextword_lsp.sources.dictionaries.source import Dictionaries
from nextword_lsp.sources.language_models import LanguageModels
from nextword_lsp.sources.open_documents.index import DocumentIndex
from nextword_lsp.sources.workspace.client import Workspace
from nextword_lsp.text.buffer import BufferPosition, TextBuffer
from nextword_lsp.text.cursor import (
    Cursor,
    build_insert_text,
    is_in_title_case,
    read_cursor,
    tokenize_following,
)
from nextword_lsp.text.notation import apply_notation, get_model_context
from nextword_lsp.text.tokens import resolve_periods

GHOST_CONFIDENCE = 0.58


@dataclass(frozen=True)
class Suggestion:
    """A word as it would be written, and the probability that it is the intended one."""

    word: str
    probability: float


@dataclass(frozen=True)
class Completions:
    """The suggestions that replace the prefix at a cursor."""

    cursor: Cursor
    suggestions: list[Suggestion]
    whole_words: frozenset[str] = frozenset()  # The suggestions that replace the suffix too.

    def build_insert_text(self, word: str) -> str:
        """Return the text that replaces the prefix, joined to what follows or separated from it."""
        if word in self.whole_words:
            return word
        return build_insert_text(word, self.cursor.prefix, self.cursor.suffix, self.cursor.text_after)


class WordCorrection(NamedTuple):
    """A misspelled word of a buffer, and its replacement."""

    end: BufferPosition
    misspelling: str
    replacement: str


def _get_list_settings(config: Config) -> object:
    return config.blocked_words, config.allowed_words, config.block_list


def _get_model_settings(config: Config) -> object:
    return config.model, config.bundled_languages, config.dialects


def _raise_error(error: NextwordError) -> None:
    raise error


class Engine:
    """Owns the sources, tracks the open documents, and answers queries. Use it from one thread.

    `on_model_error` is called for a model that does not load; if it returns, the engine continues without
    that model. `on_neural_state` may be called from another thread.
    """

    def __init__(
        self,
        config: Config,
        on_model_error: Callable[[NextwordError], None] = _raise_error,
        on_neural_state: Callable[[neural.State, str], None] = lambda *_: None,
        on_warning: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._on_warning = on_warning
        self._on_model_error, self._on_neural_state = on_model_error, on_neural_state
        self._config = config
        self._word_filter = WordFilter(config, on_warning)
        self._languages = LanguageModels(config, on_model_error)
        self.dictionaries = Dictionaries(
            lambda error: on_warning(f"{str(error)[0].upper()}{str(error)[1:]}.")
        )
        self._buffers: list[TextBuffer] = []
        self._private_buffers: set[TextBuffer] = set()
        self._index: DocumentIndex | None = None
        self._workspace: Workspace | None = None
        self._neural: neural.NeuralModel | None = None
        # The last cursor, and the decoder for the word being typed, each with its cache key.
        self._cached_cursor: tuple[object, Cursor | None] | None = None
        self._cached_decoder: tuple[object, Decoder] | None = None
        self.configure(config)

    def configure(self, config: Config) -> None:
        """Apply settings, keeping every part that they do not change."""
        old, self._config, self._cached_decoder = self._config, config, None
        if _get_list_settings(old) != _get_list_settings(config):
            self._word_filter = WordFilter(config, self._on_warning)
        if _get_model_settings(old) != _get_model_settings(config):
            self._languages = LanguageModels(config, self._on_model_error)
        self.dictionaries.configure(config)
        if config.learn != (self._index is not None):
            self._index = DocumentIndex(self._buffers) if config.learn else None
        if not config.neural:
            self.close()
        elif not self._neural and (status := neural.get_status()).is_ready:
            self._neural = neural.NeuralModel(status.languages, self._on_neural_state)

    def refresh(self) -> None:
        """Reload the block list, the dictionaries and the models if they have changed on disk."""
        self.dictionaries.refresh()
        if self._word_filter.refresh() | self._languages.refresh():
            self._cached_decoder = None

    def use_workspace(self, workspace: Workspace | None) -> None:
        """Replace the model of the user's files."""
        self._workspace, self._cached_decoder = workspace, None

    @property
    def has_neural(self) -> bool:
        """Whether the neural model is installed and turned on, whatever its state."""
        return self._neural is not None

    def wait_for_neural(self) -> bool:
        """Wait until the neural model has loaded. Returns whether it is in use."""
        return self._neural is not None and self._neural.wait_until_loaded()

    def close(self) -> None:
        """Stop the neural model's process. The other sources go on answering."""
        if self._neural:
            self._neural.close()
            self._on_neural_state(neural.State.OFF, "")
        self._neural = self._cached_decoder = None

    @property
    def model(self) -> Model:
        """The n-gram model of the default language."""
        return self._languages.default.model

    def model_for(self, prose: str) -> Model:
        """Return the n-gram model for the language of `prose`."""
        return self._languages.select_for_text(prose).model

    def open_document(self, buffer: TextBuffer) -> None:
        """Begin learning from a document."""
        self._buffers.append(buffer)
        if self._index:
            self._index.add_document(buffer)

    def set_private(self, buffer: TextBuffer, is_private: bool) -> None:
        """Set whether an open document is learned from only while the cursor is in it."""
        if is_private != (buffer in self._private_buffers):
            self._private_buffers ^= {buffer}
            self._cached_decoder = None

    def edit(self, buffer: TextBuffer, start: BufferPosition, end: BufferPosition, text: str) -> int:
        """Replace part of an open document. Returns the index of the first segment that changed."""
        self._cached_cursor = None
        first, removed = buffer.replace(start, end, text)
        if self._index:
            self._index.apply_edit(buffer, first, removed)
        return first

    def set_text(self, buffer: TextBuffer, before: str, after: str = "") -> BufferPosition:
        """Set an open document's text, keeping the segments that match. Returns the position of `after`."""
        start, end, text = buffer.find_difference(before, after)
        self.edit(buffer, start, end, text)
        while len(buffer.segments) > start.segment_index + 1 and self.index_next_segment():
            pass
        return buffer.get_position(0, len(before)) if after else buffer.end

    def close_document(self, buffer: TextBuffer) -> None:
        """Forget a document."""
        self._buffers.remove(buffer)
        self._private_buffers.discard(buffer)
        if self._index:
            self._index.remove_document(buffer)
        self._cached_cursor = self._cached_decoder = None

    def index_next_segment(self) -> bool:
        """Index one more segment of the open documents. Returns whether there may be more."""
        return self._index is not None and self._index.index_next_segment()

    def run_idle_step(self) -> bool:
        """Do about a millisecond of background work. Returns whether there may be more."""
        ngrams = self._cached_decoder and self._cached_decoder[1].ranker.context.ngrams
        return (
            self.index_next_segment()
            or bool(ngrams and ngrams.index_next_batch())
            or self.dictionaries.load_next_batch()
        )

    def prefetch_completions(
        self, buffer: TextBuffer, position: BufferPosition, count: int, deadline: Deadline | None = None
    ) -> None:
        """Rank the candidates at `position` before the request comes, and start the neural model on them."""
        if cursor := self._read_cursor(buffer, position):
            self.get_decoder(buffer, cursor).select_rows(cursor, count, deadline or Deadline.from_timeout(0))

    def get_completions(
        self, buffer: TextBuffer, position: BufferPosition, count: int, deadline: Deadline = NO_DEADLINE
    ) -> Completions | None:
        """Return the list at `position`, or None outside prose. Its words count as shown to the user."""
        if (cursor := self._read_cursor(buffer, position)) is None:
            return None
        offers = self.get_decoder(buffer, cursor).decode_list(cursor, count, deadline)
        words = [apply_notation(offer.text, buffer, cursor) for offer in offers]
        suggestions = [Suggestion(word, offer.probability) for word, offer in zip(words, offers, strict=True)]
        whole_words = frozenset(compress(words, [offer.replaces_suffix for offer in offers]))
        return Completions(cursor, suggestions, whole_words)

    def find_last_correction(self, buffer: TextBuffer, position: BufferPosition) -> WordCorrection | None:
        """Return the last misspelled word that starts before `position`, among the recent words."""
        self._cached_decoder = None  # Its window does not survive the building of another.
        for end in iterate_word_ends(buffer, position):
            if (cursor := read_cursor(buffer, end)) and cursor.prefix and not cursor.suffix:
                ranker = Ranker(self._build_context(buffer, cursor), self._word_filter)
                if replacement := find_replacement(ranker, cursor.prefix):
                    return WordCorrection(end, cursor.prefix, apply_notation(replacement, buffer, cursor))
        return None

    def get_strip(
        self, buffer: TextBuffer, position: BufferPosition, count: int, deadline: Deadline = NO_DEADLINE
    ) -> Strip | None:
        """Return numbered mode's rows at `position`, or None outside prose and directly before a word."""
        if (cursor := self._read_cursor(buffer, position)) is None:
            return None
        return build_strip(self.get_decoder(buffer, cursor), buffer, cursor, count, deadline)

    def get_inline_completion(
        self,
        buffer: TextBuffer,
        position: BufferPosition,
        confidence: float = GHOST_CONFIDENCE,
        is_invoked: bool = False,
        deadline: Deadline = NO_DEADLINE,
    ) -> str:
        """Return the ghost text to append at `position`, or ""."""
        cursor = self._read_cursor(buffer, position)
        if (
            cursor is None
            or (cursor.is_indent_position and not is_invoked)
            or cursor.suffix
            or cursor.text_after[:1].isalnum()
        ):
            return ""
        text = self.get_decoder(buffer, cursor).decode_inline(cursor, confidence, is_invoked, deadline)
        return apply_notation(text, buffer, cursor)

    @property
    def last_ranking(self) -> Ranking | None:
        """The ranking behind the last answer at a cursor, for fitting the mixer."""
        return self._cached_decoder[1].ranker.last_ranking if self._cached_decoder else None

    def get_decoder(self, buffer: TextBuffer, cursor: Cursor) -> Decoder:
        """Return the decoder for the word at `cursor`. It is reused while only the prefix changes."""
        if not self._cached_decoder or self._cached_decoder[0] != self._get_cache_key(buffer, cursor):
            decoder = Decoder(Ranker(self._build_context(buffer, cursor), self._word_filter, has_spans=True))
            # Building the window may have changed the key.
            self._cached_decoder = self._get_cache_key(buffer, cursor), decoder
        return self._cached_decoder[1]

    def _read_cursor(self, buffer: TextBuffer, position: BufferPosition) -> Cursor | None:
        if not self._cached_cursor or self._cached_cursor[0] != (buffer, position):
            self._cached_cursor = (buffer, position), read_cursor(buffer, position)
        return self._cached_cursor[1]

    def _get_cache_key(self, buffer: TextBuffer, cursor: Cursor) -> object:
        version = self._index.version if self._index else 0
        return (
            buffer,
            version,
            self.dictionaries.version,
            cursor.segment_index,
            cursor.text_before,
            cursor.suffix,
            cursor.text_after,
            cursor.context_tokens,
        )

    def _build_context(self, buffer: TextBuffer, cursor: Cursor) -> PredictionContext:
        language = self._languages.select_at_cursor(buffer, cursor, reversed(self._buffers))
        vocabulary = language.ngrams.vocabulary
        window = (
            self._index.build_window(buffer, cursor, vocabulary, self._private_buffers)
            if self._index
            else None
        )
        neural_model = (
            self._neural
            if self._neural and language.code in self._neural.languages and not language.is_unsupported
            else None
        )
        return PredictionContext(
            Sources(language, window, self._workspace, neural_model, self.dictionaries),
            resolve_periods(cursor.context_tokens, language.profile),
            following=tokenize_following(
                cursor.text_after
                if cursor.suffix.startswith(("'", "’"))
                else cursor.suffix + cursor.text_after
            ),
            text=get_model_context(buffer, cursor) if neural_model else "",
            is_title=is_in_title_case(buffer, cursor, language.profile),
        )
