"""Words that a document contains although they are not tokens of its prose."""

from collections.abc import Sequence

from nextword_lsp.languages.profile import ALL_LANGUAGES
from nextword_lsp.text.tokens import BOUNDARY


def extract_terms(tokens: Sequence[str], markup_terms: Sequence[str] = ()) -> list[str]:
    """Return extra tokens to learn: the stems of possessives and elisions in `tokens`, and `markup_terms`."""
    stems = [_get_stem(token) for token in tokens if "'" in token]
    # After "=" a capital is not positional, and no n-gram of prose is learned.
    run = [token for stem in stems if stem for token in ("=", stem)] + list(markup_terms)
    return [*run, BOUNDARY] if run else []


def _get_stem(word: str) -> str:
    """Return `word` without its elision or possessive, or "" if it has neither."""
    elision, stem = ALL_LANGUAGES.split_elision(word)
    if not elision:
        stem = word.removesuffix(ALL_LANGUAGES.possessive)
    return "" if stem == word or (not elision and stem.lower() in ALL_LANGUAGES.contraction_hosts) else stem
