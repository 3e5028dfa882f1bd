"""The engine's configuration."""

from dataclasses import dataclass, field
from pathlib import Path

import platformdirs


def get_block_list_path() -> Path:
    """Return the path of the user's block list."""
    return platformdirs.user_config_path("nextword-lsp", appauthor=False) / "blocked-words.txt"


def get_personal_dictionary_path() -> Path:
    """Return the path of the word list that "Add to dictionary" writes."""
    return get_block_list_path().with_name("dictionary.txt")


@dataclass(frozen=True)
class Config:
    """The settings that decide which words an engine offers. docs/settings.md describes each."""

    model: Path | tuple[Path, ...] = ()  # A path replaces the bundled models; a tuple adds to them.
    bundled_languages: tuple[str, ...] | None = None  # None for all.
    dialects: tuple[str, ...] = ()  # Language tags, such as "en-GB".
    learn: bool = True
    neural: bool = True
    blocked_words: tuple[str, ...] = ()
    allowed_words: tuple[str, ...] = ()
    block_list: Path | None = field(default_factory=get_block_list_path)
    dictionaries: tuple[Path, ...] = ()
    editor_dictionaries: tuple[Path, ...] = ()  # Unlike `dictionaries`, these need not exist.

    @property
    def personal_dictionary(self) -> Path | None:
        """The personal dictionary, which applies whenever the block list does."""
        return self.block_list and self.block_list.with_name(get_personal_dictionary_path().name)
