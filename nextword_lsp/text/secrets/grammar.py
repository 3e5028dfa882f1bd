"""Telling sentences from lists of words, with little knowledge of any language."""

import re
from functools import lru_cache

from nextword_lsp.languages.profile import ALL_LANGUAGES
from nextword_lsp.text.markup import HIDDEN

FUNCTION_WORDS = ALL_LANGUAGES.function_words  # Words of one or two letters count too, in any language.
# These set a value apart from its name, as in "the one for the bank: x".
SEPARATOR = re.compile(
    r"(?=[:=|→\t()-]|\s[-–—/=|→\t ])"  # Only for speed: it fails at once at most offsets.
    r"(:\s|\s[-–—/]+\s|\s?(?:[=|→\t]|->)>?\s?|(?<=\S) {3,}|[()])"
)
_PUNCTUATION = ".,;:!?…¿¡\"'“”‘’«»„*_()[]。।"
STOPS = ".!?…。।؟"
_FULL_STOP = re.compile(rf"[{STOPS}][\"'”’“»)\]*_]*\s*\Z").search
_MIN_WORDS, _MIN_WORDS_WITHOUT_STOP = 3, 5
_MIN_LIST_WORDS = 9
_FUNCTION, _COMMA, _MASKED, _CONTENT = "fcmw"  # The classes of chunks.


def is_function_word(chunk: str) -> bool:
    word = chunk.strip(_PUNCTUATION).lower()
    return word in FUNCTION_WORDS or (len(word) <= 2 and word.isalpha())


def has_full_stop(text: str) -> bool:
    return _FULL_STOP(text, max(len(text) - 12, 0)) is not None


def is_word_list(text: str) -> bool:
    """Whether `text` has a long run with no function word or comma, as a recovery phrase does."""
    return _has_word_list(_classify_chunks(text.split()))


def is_clause(text: str) -> bool:
    """Whether `text`, which a SEPARATOR sets apart, is part of its sentence rather than a value."""
    chunks = text.split()
    has_grammar = any(map(is_function_word, chunks)) or sum(map(str.islower, chunks)) > _MIN_WORDS
    return not any(map(str.isalpha, text)) or (len(chunks) >= _MIN_WORDS and has_grammar)


def reads_as_sentence(text: str, is_among_sentences: bool) -> bool:
    """Whether `text` has the structure of a sentence.

    With `is_among_sentences`, a capital and a full stop suffice, for languages without FUNCTION_WORDS.
    """
    chunks = text.split()
    classes = _classify_chunks(chunks)
    if len(chunks) < _MIN_WORDS or _has_word_list(classes):
        return False
    lower_case_count, function_word_count = sum(map(str.islower, classes)), classes.lower().count(_FUNCTION)
    if not has_full_stop(text):
        return len(chunks) >= _MIN_WORDS_WITHOUT_STOP and function_word_count >= 2 and lower_case_count >= 3
    if function_word_count:
        return lower_case_count >= 1 + len(chunks) // 5
    is_formal = not chunks[0][0].islower() and lower_case_count >= max(len(chunks) / 2, 2)
    return is_formal and (is_among_sentences or not text.isascii())


def _has_word_list(classes: str) -> bool:
    return _CONTENT * _MIN_LIST_WORDS in classes.lower().replace(_MASKED, "")


def _classify_chunks(chunks: list[str]) -> str:
    return "".join(map(_classify_chunk, chunks))


@lru_cache(maxsize=16384)
def _classify_chunk(chunk: str) -> str:
    """Return the class of `chunk`: in lower case if it starts with a letter that is no capital."""
    if is_function_word(chunk):
        chunk_class = _FUNCTION
    elif chunk[-1] == "," or chunk in FUNCTION_WORDS:
        chunk_class = _COMMA
    else:
        chunk_class = _MASKED if chunk[0] == HIDDEN else _CONTENT
    return chunk_class if chunk[0].isalpha() and not chunk[0].isupper() else chunk_class.upper()
