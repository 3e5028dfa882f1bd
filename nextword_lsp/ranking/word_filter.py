"""The user's blocked words, and each language's offensive and sensitive ones."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from nextword_lsp.config import Config
from nextword_lsp.languages.profile import ALL_LANGUAGES, get_profile
from nextword_lsp.ranking.block_list import BlockListWatcher, parse_phrase
from nextword_lsp.text.tokens import to_lower_case


class WordFilter:
    """Matches lower-case words against the user's lists and each language's patterns."""

    def __init__(self, config: Config, on_warning: Callable[[str], None] = lambda _: None) -> None:
        self._config = config
        self._allowed = frozenset(token for entry in config.allowed_words for token in parse_phrase(entry))
        self._blocked = _index_by_last_word(config.blocked_words)
        self._watcher = BlockListWatcher(config.block_list, on_warning) if config.block_list else None
        self.refresh()

    def refresh(self) -> bool:
        """Reload the block list if it has changed on disk. Returns whether it had."""
        if not (self._watcher and self._watcher.refresh()):
            return False
        self._blocked = _index_by_last_word([*self._config.blocked_words, *self._watcher.entries])
        return True

    def is_blocked(self, word: str, context: Sequence[str]) -> bool:
        """Whether the user blocked `word`, or a phrase that it would end after `context`."""
        return bool(self._blocked) and any(
            tuple(map(to_lower_case, context[len(context) - len(head) :])) == head
            for form in _get_variants(to_lower_case(word))
            for head in self._blocked.get(form, ())
        )

    def is_offensive(self, word: str, language: str | None) -> bool:
        """Whether `word` is an obscenity or a slur in `language`, and the user has not allowed it."""
        return _matches_offensive(language, word) and self._allowed.isdisjoint(_get_variants(word))

    def is_sensitive(self, word: str, language: str | None, context: Sequence[str] = ()) -> bool:
        """Whether `word` is sensitive, alone or after `context`, and the user has not allowed it."""
        for head in _find_sensitive_heads(language, *context[-2:]):
            if _matches_sensitive(language, head + word):
                return self._allowed.isdisjoint(_get_variants(word))
        return False


def _index_by_last_word(entries: Iterable[str]) -> dict[str, list[tuple[str, ...]]]:
    """Map the last word of each entry to the tokens before it."""
    heads = defaultdict(list)
    for *head, last in filter(None, map(parse_phrase, entries)):
        heads[last].append(tuple(head))
    return heads


def _get_variants(word: str) -> tuple[str, ...]:
    """Return `word`, and its stem if it has a clitic."""
    return (word, ALL_LANGUAGES.split_clitics(word)[1]) if "'" in word else (word,)


@lru_cache(maxsize=8192)
def _matches_offensive(language: str | None, word: str) -> bool:
    return any(map(get_profile(language).offensive_regex.fullmatch, _get_variants(word)))


@lru_cache(maxsize=8192)
def _matches_sensitive(language: str | None, phrase: str) -> bool:
    return any(map(get_profile(language).sensitive_regex.fullmatch, _get_variants(phrase)))


@lru_cache(maxsize=8)
def _find_sensitive_heads(language: str | None, *tokens: str) -> list[str]:
    """Return "", and each suffix of `tokens` that starts a sensitive phrase."""
    heads = (" ".join([*tokens[start:], ""]).lower() for start in range(len(tokens)))
    pattern = get_profile(language).sensitive_regex
    return ["", *(head for head in heads if pattern.fullmatch(head, partial=True))]
