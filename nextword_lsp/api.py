"""The Python API: plain strings in, suggestions out."""

import warnings
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Self

from nextword_lsp.config import Config, get_block_list_path
from nextword_lsp.engine import GHOST_CONFIDENCE, Engine, Suggestion
from nextword_lsp.errors import NextwordError
from nextword_lsp.model.scoring import score_spellings, score_tokens
from nextword_lsp.model.trie import Model
from nextword_lsp.ranking.strip import Strip
from nextword_lsp.text.buffer import BufferPosition, TextBuffer
from nextword_lsp.text.markup import Markup, get_markup_for_language
from nextword_lsp.text.segmentation import normalize_newlines

_PLAIN_TEXT_IDS = ("plaintext", "text", "plain", "txt", "")

type _Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


class Predictor:
    """Suggests words as the language server does. Use one from one thread at a time."""

    def __init__(
        self,
        model: _Paths | None = None,
        *,
        language: str = "plaintext",
        bundled_languages: Iterable[str] | None = None,
        learn: bool = True,
        neural: bool | None = None,
        blocked_words: Iterable[str] = (),
        allowed_words: Iterable[str] = (),
        block_list: bool = True,
        dictionaries: _Paths = (),
        learn_from: _Paths = (),
    ) -> None:
        """Load the models. Raises NextwordError for an invalid one, or for a path that does not exist.

        `language` is an editor's language id, such as "markdown". `block_list` says whether the user's block
        list and personal dictionary apply. `neural` defaults to True unless `model` is given. The others are
        server settings.
        """
        markup = get_markup(language)
        paths = (
            _expand_path(model)
            if isinstance(model, str | PathLike)
            else tuple(map(_expand_path, model or ()))
        )
        config = Config(
            model=paths,
            bundled_languages=None if bundled_languages is None else _to_string_tuple(bundled_languages),
            learn=learn,
            neural=not paths if neural is None else neural,
            blocked_words=_to_string_tuple(blocked_words),
            allowed_words=_to_string_tuple(allowed_words),
            block_list=get_block_list_path() if block_list else None,
            dictionaries=_find_paths(dictionaries, "dictionaries"),
        )
        roots = _find_paths(learn_from, "learn_from")
        self._engine = Engine(
            config,
            on_neural_state=lambda _, reason: warnings.warn(reason, stacklevel=1) if reason else None,
            on_warning=warnings.warn,
        )
        if learn and roots:
            from nextword_lsp.sources.workspace.reader import build_workspace  # Imports the training code.

            self._engine.use_workspace(build_workspace(roots, warnings.warn))
        self._engine.wait_for_neural()
        self._buffer = TextBuffer("", markup, is_standalone=True)
        self._engine.open_document(self._buffer)

    @property
    def model(self) -> Model:
        """The n-gram model that is used until another language is detected."""
        return self._engine.model

    @property
    def uses_neural(self) -> bool:
        """Whether the neural model is in use."""
        return self._engine.wait_for_neural()

    def suggest(self, text: str, n: int = 5, after: str = "") -> list[Suggestion]:
        """The next words if `text` ends in a space, else completions of its last word; likeliest first.

        `after` is the text that follows the cursor.
        """
        if n < 1:
            raise NextwordError(f"n must be at least 1, not {n}")
        completions = self._engine.get_completions(self._buffer, self._set_text(text, after), n)
        return completions.suggestions if completions else []

    def ghost(self, text: str, confidence: float = GHOST_CONFIDENCE, *, is_invoked: bool = False) -> str:
        """What an editor would show as ghost text at the end of `text`; "" when nothing is likely enough.

        With `is_invoked`, it is a whole clause, however unlikely.
        """
        if not 0 <= confidence <= 1:
            raise NextwordError(f"confidence must be from 0 to 1, not {confidence}")
        return self._engine.get_inline_completion(self._buffer, self._set_text(text), confidence, is_invoked)

    def get_strip(self, text: str, n: int = 5, after: str = "") -> Strip | None:
        """The `n` rows of numbered mode at the end of `text`, and their spacing; None outside prose."""
        return self._engine.get_strip(self._buffer, self._set_text(text, after), n)

    def model_for(self, text: str) -> Model:
        """The n-gram model of a text's language."""
        return self._engine.model_for(normalize_newlines(text))

    def score(self, sentence: str, *, spelling: bool = True) -> float:
        """The n-gram model's log10 probability of `sentence` as a paragraph of its own, end included.

        With `spelling=False`, an unknown word is scored as `<unk>` alone, as KenLM and `evaluate` score it.
        """
        model, sentence = self.model_for(sentence), normalize_newlines(sentence).strip()
        return score_tokens(model, sentence) + (
            score_spellings(model.vocabulary, sentence) if spelling else 0
        )

    def close(self) -> None:
        """Stop the neural model's process, if there is one."""
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _set_text(self, before: str, after: str = "") -> BufferPosition:
        """Reload the files that have changed, and set the buffer's text. Returns the cursor position."""
        self._engine.refresh()
        while self._engine.dictionaries.load_next_batch():
            pass
        return self._engine.set_text(self._buffer, before, after)


def get_markup(language: str) -> Markup:
    """The markup for an editor's language id. Unlike the server, rejects an unknown id."""
    markup = get_markup_for_language(language)
    if markup is get_markup_for_language("plaintext") and language.lower() not in _PLAIN_TEXT_IDS:
        raise NextwordError(
            f"language {language!r} is not a markup id, such as 'plaintext', 'markdown' or 'latex'; "
            "to choose a human language, use bundled_languages (--bundled-languages in a command)"
        )
    return markup


def _find_paths(paths: _Paths, parameter: str) -> tuple[Path, ...]:
    expanded = tuple(map(_expand_path, [paths] if isinstance(paths, str | PathLike) else paths))
    if missing := [str(path) for path in expanded if not path.exists()]:
        raise NextwordError(f"{parameter} has paths that do not exist: {', '.join(missing)}")
    return tuple(path.resolve() for path in expanded)


def _expand_path(path: str | PathLike[str]) -> Path:
    return Path(path).expanduser()


def _to_string_tuple(words: Iterable[str]) -> tuple[str, ...]:
    return (words,) if isinstance(words, str) else tuple(words)
