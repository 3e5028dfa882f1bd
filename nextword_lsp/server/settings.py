"""The server's settings, parsed from a client's unvalidated JSON."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nextword_lsp.config import Config
from nextword_lsp.engine import GHOST_CONFIDENCE
from nextword_lsp.languages.profile import PROFILES
from nextword_lsp.model.file import BUNDLED
from nextword_lsp.ranking.block_list import parse_phrase

SECTION = "nextword"
_CLIENT_ONLY_SETTINGS = frozenset(
    {"serverPath", "mode", "languages", "comments", "pickKeys", "spaceAfterAccept"}
)


@dataclass(frozen=True)
class Settings:
    """The server's settings, which docs/settings.md describes."""

    model: str | tuple[str, ...] = ""
    bundled_languages: tuple[str, ...] = tuple(BUNDLED)
    dialects: tuple[str, ...] = ()
    max_suggestions: int = 5
    ghost_confidence: float = GHOST_CONFIDENCE
    blocked_words: tuple[str, ...] = ()
    allowed_words: tuple[str, ...] = ()
    dictionaries: tuple[str, ...] = ()
    editor_dictionaries: tuple[str, ...] = ()
    learn: bool = True
    learn_from: tuple[str, ...] = ()
    neural: bool = True
    neural_deadline_ms: float = 50

    def build_config(self, folders: list[Path]) -> Config:
        """Return the engine's part of the settings."""
        is_single_path = isinstance(self.model, str)
        paths = tuple(
            resolve_path(path, folders)
            for path in ([str(self.model)] if is_single_path else self.model)
            if path
        )
        return Config(
            model=paths[0] if is_single_path and paths else paths,
            bundled_languages=self.bundled_languages,
            dialects=self.dialects,
            learn=self.learn,
            neural=self.neural,
            blocked_words=self.blocked_words,
            allowed_words=self.allowed_words,
            dictionaries=tuple(resolve_path(path, folders) for path in self.dictionaries if path),
            editor_dictionaries=tuple(
                resolve_path(path, folders) for path in self.editor_dictionaries if path
            ),
        )


def resolve_path(setting: str, folders: list[Path]) -> Path:
    """Return the path in `setting`. A relative path starts at the first workspace folder."""
    return Path(*folders[:1], os.path.expanduser(setting))  # noqa: PTH111


type _Rule = tuple[str, Callable[[Any], bool]]


def _build_range_rule(minimum: int, maximum: int, *types: type) -> _Rule:
    kind = "a number" if float in types else "an integer"
    return (
        f"{kind} from {minimum} to {maximum}",
        lambda value: type(value) in types and minimum <= value <= maximum,
    )


def _is_valid_string(value: object) -> bool:
    return isinstance(value, str) and not re.search("[\0\ud800-\udfff]", value)


_BOOLEAN: _Rule = "true or false", lambda value: isinstance(value, bool)
_STRING_LIST: _Rule = (
    "a list of strings",
    lambda value: isinstance(value, list) and all(map(_is_valid_string, value)),
)
_DIALECTS = [name for profile in PROFILES.values() for name in profile.dialect_names]
_RULES: dict[str, _Rule] = {
    "model": ("a path or a list of paths", lambda value: _is_valid_string(value) or _STRING_LIST[1](value)),
    "bundledLanguages": _STRING_LIST,
    "dialects": (
        f"a list of some of {', '.join(_DIALECTS)}",
        lambda value: isinstance(value, list) and all(name in _DIALECTS for name in value),
    ),
    "maxSuggestions": _build_range_rule(1, 50, int),
    "ghostConfidence": _build_range_rule(0, 1, int, float),
    "blockedWords": _STRING_LIST,
    "allowedWords": _STRING_LIST,
    "dictionaries": _STRING_LIST,
    "editorDictionaries": _STRING_LIST,
    "learn": _BOOLEAN,
    "learnFrom": _STRING_LIST,
    "neural": _BOOLEAN,
    "neuralDeadlineMs": _build_range_rule(0, 2000, int, float),
}


def read_settings(*layers: object) -> tuple[Settings, str]:
    """Merge `layers`, later ones overriding. Also returns one warning for all invalid values, or ""."""
    values: dict[str, Any] = {}
    problems = []
    for layer in filter(None, layers):
        if not isinstance(layer, dict):
            problems.append("the settings must be an object")
            continue
        for name, value in layer.items():
            is_unset = value is None or value == {}  # Lua may encode an empty list as {}.
            if name in _CLIENT_ONLY_SETTINGS or is_unset:
                continue
            if name not in _RULES:
                problems.append(f"there is no setting `{name}`")
                continue
            expected, is_valid = _RULES[name]
            if not is_valid(value):
                problems.append(f"`{name}` must be {expected}")
                value = _get_fallback_value(name, value)
            if value is not None:
                field = re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)
                values[field] = tuple(value) if isinstance(value, list) else value
    settings = Settings(**values)
    if not all(parse_phrase(entry) for entry in settings.blocked_words if entry.strip()):
        problems.append("an entry of `blockedWords` contains no word")
    return settings, f"Some settings are invalid: {'; '.join(dict.fromkeys(problems))}." if problems else ""


def read_folder_learn(section: object, settings: Settings) -> bool:
    """Return `learn` for the workspace folder whose own configuration is `section`."""
    return read_settings({"learn": settings.learn}, section)[0].learn


def _get_fallback_value(name: str, value: object) -> object:
    """Return the most restrictive interpretation of the invalid `value`, or None for the default."""
    if _RULES[name] is _BOOLEAN:
        return False
    if name == "blockedWords":
        entries = value if isinstance(value, list) else re.split("[,;\n]", str(value))
        return list(filter(_is_valid_string, entries))
    return None
