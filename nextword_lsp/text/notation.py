"""Conversion between a document's notation and plain prose, for the neural model and for completions."""

import re

from nextword_lsp.text.buffer import TextBuffer
from nextword_lsp.text.cursor import Cursor, get_redacted_context
from nextword_lsp.text.markup import BREAK, HIDDEN, SKIPPED

_CONTEXT_SEGMENTS, _STYLE_SEGMENTS = 4, 8
_APOSTROPHE = re.compile(r"['’](?<=\w.)(?=\w)")
_MASKED = re.compile(f"{HIDDEN}+")
_BLANK_LINES = re.compile(r"\n[ \n]*\n *")


def get_model_context(buffer: TextBuffer, cursor: Cursor) -> str:
    """Return the prose before the word at `cursor`, without code or secrets, for a language model."""
    previous = map(buffer.get_redacted_prose, range(cursor.segment_index)[-_CONTEXT_SEGMENTS:])
    text = (
        "".join([*previous, get_redacted_context(buffer, cursor)[0]])
        .replace(SKIPPED, "")
        .replace(BREAK, "\n")
    )
    return _BLANK_LINES.sub("\n\n", _MASKED.sub("…", text))


def apply_notation(text: str, buffer: TextBuffer, cursor: Cursor) -> str:
    """Rewrite `text` with the document's most recent apostrophe and its notation for diacritics."""
    if "'" not in text and text.isascii():
        return text
    segments = buffer.segments[max(cursor.segment_index - _STYLE_SEGMENTS, 0) : cursor.segment_index + 1]
    for sample in (
        f"{cursor.text_before}{cursor.prefix}x",
        *(segment.text for segment in segments[-2::-1]),
        cursor.text_after,
    ):
        if "'" in text and (apostrophes := _APOSTROPHE.findall(sample)):
            text = text.replace("'", apostrophes[-1])
            break
    write_word = buffer.markup.write_word
    return write_word(text, "".join(segment.text for segment in segments)) if write_word else text
