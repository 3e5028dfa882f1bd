"""Remove the artifacts of typesetting and corpus tools from prose."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

import regex

from nextword_lsp.text.markup import BREAK, HIDDEN

_PLACEHOLDER = re.compile(r"(?i)<(?:(/?s|bos|eos|sos)|unk|oov|pad|mask|num|number|url|user)>")
# Starts with a literal, so that text without hyphenation is scanned quickly.
_HYPHENATED_BREAK = re.compile(r"\n(?:(?<=[-‐\xad]\n)|(?<=[-‐\xad] \n))")
_HEAD = regex.compile(r"(?r)([\p{L}\p{M}]+)([-‐\xad]) ?")  # Matched backwards from the line break.
_TAIL = regex.compile(r"\n[ \t>]*(\p{Ll}[\p{L}\p{M}]*)")
_PUNCTUATION = ".,;:!?()[]'\"“”‘’«»"


def replace_placeholders(prose: str) -> str:
    """Turn a tokenized corpus's `<unk>` and the like into unknown words, and its `<s>` into a boundary."""
    return _PLACEHOLDER.sub(lambda match: f" {BREAK if match[1] else HIDDEN} ", prose)


def join_hyphenated_words(prose: str, is_known_word: Callable[[str], bool]) -> str:
    """Move each word that is hyphenated over a line break to the second line.

    The hyphen stays if `prose` uses that spelling more often, or else if only the two halves are words.
    """
    fragments, broken_words, end = [], [], 0
    for line_break in _HYPHENATED_BREAK.finditer(prose):
        head, tail = _HEAD.match(prose, end, line_break.start()), _TAIL.match(prose, line_break.start())
        if head and tail:
            fragments.append(prose[end : head.start()])
            broken_words.append((head[1], head[2], tail[1]))
            end = tail.end()
    if not broken_words:
        return prose
    text = unicodedata.normalize("NFC", " ".join([*fragments, prose[end:]])).lower()
    counts: Counter[str] = Counter()
    for chunk, count in Counter(text.split()).items():
        counts[chunk.strip(_PUNCTUATION)] += count

    def join_halves(head: str, hyphen: str, tail: str) -> str:
        first, second = (unicodedata.normalize("NFC", half).lower() for half in (head, tail))
        difference = counts[f"{first}-{second}"] - counts[first + second]
        is_compound = difference > 0 or (
            difference == 0
            and not is_known_word(first + second)
            and all(half in counts or is_known_word(half) for half in (first, second))
        )
        return f"{head}-{tail}" if is_compound and hyphen != "\xad" else head + tail

    joined = (
        f"{fragment}\n{join_halves(*word)}" for fragment, word in zip(fragments, broken_words, strict=True)
    )
    return "".join([*joined, prose[end:]])
