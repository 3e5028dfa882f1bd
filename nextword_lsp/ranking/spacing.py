"""How the space after an accepted word combines with the next typed character."""

import regex

from nextword_lsp.languages.profile import LanguageProfile

_TERMINATORS = ".,;:!?…)]}"  # The space moves after these.
_JOINERS = "-–—/'’"  # The space is dropped before these.
# For each closing delimiter, the opening ones that it matches.
_OPENERS = {'"': '"', "”": "“„", "“": "„", "»": "«", "«": "»", "*": "*", "_": "_"}
# A delimiter opens at the start of a word. A guillemet may be separated from that word by a space.
_OPENING_DELIMITER = regex.compile(r"(?<![^\s\p{Ps}\p{Pi}\p{Pd}\"'])(?:«|[\"'*_„\p{Pi}»]++(?!\s))")


def build_spacing(paragraph: str, profile: LanguageProfile) -> dict[str, str]:
    """Map each character that displaces a pending space to the text that replaces that space.

    `paragraph` is the text before the word, with its markup. A replacement ends in a space if that space
    remains pending.
    """
    closers = [closer for closer in _OPENERS if _has_unclosed_delimiter(paragraph, closer)]
    return {joiner: joiner for joiner in _JOINERS} | {
        mark: f"{profile.get_space_before(mark)}{mark} " for mark in (*_TERMINATORS, *closers)
    }


def ends_with_opening_delimiter(paragraph: str) -> bool:
    """Whether `paragraph` ends in a quotation mark or an emphasis marker that a word may follow."""
    return any(match.end() == len(paragraph) for match in _OPENING_DELIMITER.finditer(paragraph))


def _has_unclosed_delimiter(paragraph: str, closer: str) -> bool:
    index = max(map(paragraph.rfind, _OPENERS[closer] + closer))
    return (
        index >= 0
        and paragraph[index] in _OPENERS[closer]
        and any(match.start() <= index < match.end() for match in _OPENING_DELIMITER.finditer(paragraph))
    )
