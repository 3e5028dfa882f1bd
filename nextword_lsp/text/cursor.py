"""The text around the cursor: the word being typed, and the tokens on either side of it."""

import re
from dataclasses import dataclass
from functools import lru_cache

import regex

from nextword_lsp.languages.profile import LanguageProfile
from nextword_lsp.text.buffer import BufferPosition, TextBuffer
from nextword_lsp.text.headings import are_in_title_case, iterate_titles, read_heading
from nextword_lsp.text.markup import BREAK, SKIPPED
from nextword_lsp.text.segmentation import normalize_newlines
from nextword_lsp.text.tokens import BOUNDARY, MAX_WORD_CHARACTERS, tokenize

_CONTEXT_CHARACTERS, _FOLLOWING_CHARACTERS = 300, 80
_HEADING_SEGMENTS = 8  # Headings this many segments above show the document's style.
_PROBE = "x"
_IN_WORD = r"[\p{L}\p{M}_'’ʼ\u00ad\u200c\u200d]"
# A digit between letters, or an acute accent, may be a typo for its neighboring key or for an apostrophe.
_TYPO = r"(?:(?<=\p{L})\d(?=\p{Ll}{2})|(?<=\p{L}{2})\d(?=\p{Ll})|(?<=\p{L})´)"
_WORD_BEFORE = regex.compile(rf"(?r)(?:\p{{L}}{_IN_WORD}*(?:{_TYPO}{_IN_WORD}*)?)?").match
_WORD_AFTER = regex.compile(rf"(?:[\p{{L}}\p{{M}}](?:{_IN_WORD}*[\p{{L}}\p{{M}}])?)?").match
_WORD_END = regex.compile(rf"(?:{_IN_WORD}*[\p{{L}}\p{{M}}])?").match
_ONLY_MARKERS = re.compile(
    rf"""(?x) (?: [\[{SKIPPED}] [ xX-] [\]{SKIPPED}]  # A checkbox.
    | [-–—*+•◦▪‣·>\#=.:|\s\ufeff{SKIPPED}]  # Indentation, bullets and block markers.
    | \(? (?: \d++ | [A-Za-z] | [ivx]{{2,4}} | [IVX]{{2,4}} ) [.)] (?:\d++)?  # Enumerators: (a), 1.2
    )*+"""
).fullmatch
# A tab or a run of spaces aligns a column, unless it is the double space after a sentence.
_ENDS_IN_ALIGNMENT = regex.compile(r"""(?r)(?:\t ?|(?<![.!?:][)"'”’]*)  )""").match
_NEEDS_SPACE = frozenset(",;:!?)”%")


@dataclass(frozen=True)
class Cursor:
    """A position in a buffer at which a word of prose can be typed."""

    segment_index: int
    prefix: str  # The word's letters before the cursor, not normalized.
    suffix: str  # Its letters after the cursor.
    text_before: str  # The segment's prose before the word.
    text_after: str  # The segment's prose after the word.
    context_tokens: tuple[str, ...]  # The last few dozen tokens.
    is_indent_position: bool  # Tab indents here: after only indentation and markers, or after alignment.


def read_cursor(buffer: TextBuffer, position: BufferPosition) -> Cursor | None:
    """Read the text around `position`. Returns None in code, a URL or a number, or right after a comma."""
    text = buffer.segments[position.segment_index].text
    head, tail = normalize_newlines(text[: position.offset]), normalize_newlines(text[position.offset :])
    # Masks classify characters, so insert one at the cursor and check whether it is masked.
    prose = buffer.markup.mask(head + _PROBE + tail, buffer.get_markup_state(position.segment_index))
    if prose[len(head)] != _PROBE:
        return None
    prefix, suffix = split_word_at_cursor(
        prose[max(0, len(head) - MAX_WORD_CHARACTERS) : len(head)], prose[len(head) + 1 :]
    )
    text_before, text_after = prose[: len(head) - len(prefix)], prose[len(head) + 1 + len(suffix) :]
    previous = (
        buffer.get_prose(position.segment_index - 1)
        if position.segment_index and len(text_before) < _CONTEXT_CHARACTERS
        else ""
    )
    preceding = (previous + text_before)[-_CONTEXT_CHARACTERS:]
    context = _tokenize_context(preceding)
    if context is None or (
        not prefix and context and context[-1] in _NEEDS_SPACE and _lacks_trailing_space(preceding)
    ):
        return None
    line = preceding[max(preceding.rfind("\n"), preceding.rfind(BREAK)) + 1 :]
    is_indent_position = not prefix and bool(_ONLY_MARKERS(line) or _ENDS_IN_ALIGNMENT(head))
    return Cursor(
        position.segment_index, prefix, suffix, text_before, text_after, context, is_indent_position
    )


def split_word_at_cursor(head: str, tail: str) -> tuple[str, str]:
    """Return the prefix and suffix of the word that spans `head` and `tail`. Either may be empty."""
    text_before = match[0] if (match := _WORD_BEFORE(head)) else ""
    text_after = (_WORD_END if text_before else _WORD_AFTER)(tail)
    return text_before, text_after[0] if text_after else ""


def build_insert_text(word: str, prefix: str, suffix: str, text_after: str) -> str:
    """Return the text that replaces `prefix`: `word` less `suffix`, or with a space before the next word."""
    if prefix and suffix and word[len(prefix) :].endswith(suffix):
        return word.removesuffix(suffix)
    touches_next_word = (suffix or text_after)[:1].isalnum()
    return f"{word} " if touches_next_word else word


def tokenize_following(prose: str) -> list[str]:
    """Return the first tokens of `prose`, which follows a word, up to the end of the paragraph."""
    if not prose.strip():
        return []
    tokens = [*tokenize(f"{_PROBE} {prose[:_FOLLOWING_CHARACTERS]}")[1:], BOUNDARY]
    return tokens[: tokens.index(BOUNDARY)]


def get_redacted_context(buffer: TextBuffer, cursor: Cursor) -> tuple[str, str]:
    """Return the segment's prose before and after the word at `cursor`, with its secrets hidden."""
    text, start = _replace_word_with_probe(buffer, cursor), len(cursor.text_before)
    prose = buffer.hide_secrets(
        cursor.segment_index, text, f"{cursor.text_before}{_PROBE}{cursor.text_after}"
    )
    return prose[:start], prose[start + 1 :]


def is_in_title_case(buffer: TextBuffer, cursor: Cursor, profile: LanguageProfile) -> bool:
    """Whether the cursor is in a heading, and the headings near it are in title case."""
    if not profile.minor_words:
        return False
    text, prose = (
        _replace_word_with_probe(buffer, cursor),
        f"{cursor.text_before}{_PROBE.upper()}{cursor.text_after}",
    )
    start = text.rfind("\n", 0, len(cursor.text_before)) + 1
    line = text[start:].partition("\n")[0]
    if not read_heading(line, prose[start : start + len(line) + 1]):
        return False
    previous = range(cursor.segment_index)[-_HEADING_SEGMENTS:]
    texts = [(normalize_newlines(buffer.segments[index].text), buffer.get_prose(index)) for index in previous]
    return are_in_title_case(title for pair in (*texts, (text, prose)) for title in iterate_titles(*pair))


def _replace_word_with_probe(buffer: TextBuffer, cursor: Cursor) -> str:
    """Return the segment's text with _PROBE instead of the word at `cursor`."""
    text = normalize_newlines(buffer.segments[cursor.segment_index].text)
    return text[: len(cursor.text_before)] + _PROBE + text[len(text) - len(cursor.text_after) :]


@lru_cache(maxsize=1)  # Every letter of a word has the same preceding text.
def _tokenize_context(preceding: str) -> tuple[str, ...] | None:
    # A line that ends in a letter is taken to be wrapped; a lower-case probe tells the tokenizer so.
    probe = _PROBE if preceding.rstrip(f"\n\t >{SKIPPED}")[-1:].isalpha() else _PROBE.upper()
    *context, last = tokenize(preceding + probe)
    return tuple(context) if last == probe else None


def _lacks_trailing_space(preceding: str) -> bool:
    return not preceding.rstrip(SKIPPED)[-1:].isspace()
