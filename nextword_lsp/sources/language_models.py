"""The configured n-gram models, each loaded on first use, and the selection of one for a text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nextword_lsp.config import Config
from nextword_lsp.errors import NextwordError
from nextword_lsp.languages.detection import LanguageDetector, identify_model_language
from nextword_lsp.languages.profile import LanguageProfile, get_profile
from nextword_lsp.model.file import BUNDLED, get_bundled_path, load_model
from nextword_lsp.sources.ngram import NgramSource
from nextword_lsp.sources.user_files import get_file_version
from nextword_lsp.text.buffer import TextBuffer
from nextword_lsp.text.cursor import Cursor


@dataclass(frozen=True)
class Language:
    """The language of the text at the cursor, and its model."""

    code: str | None  # None if the language is unidentified.
    ngrams: NgramSource
    is_unsupported: bool = False  # No model has the text's language.
    is_only_model: bool = False  # The user chose this model for all text.
    dialect_side: int | None = None  # The column of the dialect table that the user chose.

    @property
    def profile(self) -> LanguageProfile:
        return get_profile(self.code)


@dataclass
class _LazyModel:
    path: Path
    code: str | None = None  # Known in advance only for a bundled model.

    @cached_property
    def language(self) -> Language:
        model = load_model(self.path)
        code = self.code or identify_model_language(model)
        return Language(code, NgramSource(model, get_profile(code).has_agreement))


class LanguageModels:
    """The models of a `Config`. One that fails to load is passed to `on_error` and skipped."""

    def __init__(self, config: Config, on_error: Callable[[NextwordError], None]) -> None:
        self._config, self._on_error = config, on_error
        self._load_models()

    @property
    def default(self) -> NgramSource:
        """The model that is used until another language is detected."""
        return self._models[0].language.ngrams

    def select_at_cursor(
        self, buffer: TextBuffer, cursor: Cursor, others: Iterable[TextBuffer] = ()
    ) -> Language:
        """Return the language of the paragraph at `cursor`, else of `buffer`, else of `others`."""
        model_index, is_unsupported = self._detector.detect_at_cursor(buffer, cursor, others)
        language = self._models[model_index].language
        code = None if is_unsupported and not self._is_only_model else language.code
        names = language.profile.dialect_names
        side = next((names.index(name) for name in self._config.dialects if name in names), None)
        return Language(code, language.ngrams, is_unsupported, self._is_only_model, side)

    def select_for_text(self, prose: str) -> NgramSource:
        """Return the model that fits `prose` best."""
        return self._models[self._detector.detect_text(prose).model_index].language.ngrams

    def refresh(self) -> bool:
        """Reload the user's models if one has changed on disk. Returns whether one had."""
        has_changed = any(
            get_file_version(path) not in (version, None) for path, version in self._versions.items()
        )
        if has_changed:
            self._load_models()
        return has_changed

    def _load_models(self) -> None:
        setting, codes = self._config.model, self._config.bundled_languages
        paths = (setting,) if isinstance(setting, Path) else setting
        self._versions = {path: get_file_version(path) for path in paths}
        user_models = []
        if unknown := [code for code in codes or () if code not in BUNDLED]:
            self._on_error(
                NextwordError(f"no language {unknown[0]!r} is bundled; there are {', '.join(BUNDLED)}")
            )
            codes = tuple(code for code in codes or () if code in BUNDLED)
        for path in paths:
            try:
                _ = (model := _LazyModel(path)).language  # Loaded now, so that an error is reported now.
                user_models.append(model)
            except NextwordError as error:
                self._on_error(error)
        self._is_only_model = isinstance(setting, Path) and bool(user_models)
        if self._is_only_model:
            codes = ()
        elif codes is None or not (codes or user_models):
            codes = tuple(BUNDLED)
        self._models = models = [*(_LazyModel(get_bundled_path(code), code) for code in codes), *user_models]
        profiles = [get_profile(model.code or model.language.code) for model in models]
        self._detector = LanguageDetector(
            lambda index: models[index].language.ngrams.model, profiles, compares_all=bool(user_models)
        )
