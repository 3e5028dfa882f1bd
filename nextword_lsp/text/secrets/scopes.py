"""The lines under a title, heading, caption or table header that means credentials."""

import re

from nextword_lsp.text.headings import MAX_TITLE_CHARACTERS, read_heading
from nextword_lsp.text.paragraphs import LIST_MARKER
from nextword_lsp.text.secrets.grammar import SEPARATOR, has_full_stop, reads_as_sentence
from nextword_lsp.text.secrets.labels import find_labels, is_credential_title

# A scope is the level of the line that opened it; headings have the levels 1 to 9. It ends at the next
# heading of the same or a lower level. That of a caption also ends with the list or table that follows it.
DOCUMENT_SCOPE, _BOLD_SCOPE, _EMPTY_CAPTION_SCOPE, _CAPTION_SCOPE, NO_SCOPE = 0, 10, 11, 12, 13

_UNDERLINE_CHARACTERS = "=-~^"  # By level.
_UNDERLINE = re.compile(r"([-=~^])\1{2,}\s*").fullmatch
_BOLD_LINE = re.compile(r"\s*(\*\*|__)([^*_:]+)\1\s*").fullmatch
_DOCUMENT_TITLE = re.compile(r"(?i)(#\+|\\)?title\s*[:={](.*)").match
_LIST_ITEM = re.compile(rf"\s*(?:{LIST_MARKER}|\\item)\s").match
_CAPTION_END = re.compile(r"[^.!?]{0,60}[:：][\s*_}]*").fullmatch
_CELL_SEPARATOR = re.compile(r"[|\t;,&]|  ")
_MAX_CELL_WORDS = 3
_MAX_PASSPHRASE_CHARACTERS = 100


def advance_scope(scope: int, line: str, prose: str, previous_line: str, has_front_matter: bool) -> int:
    """Return the scope in effect after `line`. `prose` is the line masked, with its line end."""
    if heading := _read_any_heading(line, prose, previous_line, has_front_matter):
        level, title = heading
        if is_credential_title(title):
            return min(level, scope)
        if level != DOCUMENT_SCOPE:
            return scope if scope < level else NO_SCOPE
    if scope < _EMPTY_CAPTION_SCOPE or not any(map(str.isalnum, line)):
        return scope
    if len(line) <= MAX_TITLE_CHARACTERS and any(map(str.isalpha, prose)) and _is_caption(line):
        return _EMPTY_CAPTION_SCOPE
    if scope == _CAPTION_SCOPE and not _LIST_ITEM(line):
        is_entry = is_value_line(line, scope) and (previous_line.strip() or SEPARATOR.search(line))
        return scope if is_entry else NO_SCOPE
    return NO_SCOPE if scope == NO_SCOPE else _CAPTION_SCOPE


def is_value_line(line: str, scope: int) -> bool:
    """Whether `line`, which is in `scope`, holds values rather than prose."""
    if has_full_stop(line) and len(line) > MAX_TITLE_CHARACTERS:
        return False
    is_first_value = (
        scope == _EMPTY_CAPTION_SCOPE and len(line) <= _MAX_PASSPHRASE_CHARACTERS and not has_full_stop(line)
    )
    return is_first_value or not reads_as_sentence(line, True) or bool(SEPARATOR.search(line.strip()))


def _read_any_heading(
    line: str, prose: str, previous_line: str, has_front_matter: bool
) -> tuple[int, str] | None:
    """Return the level and title of the heading that `line` is, or that it underlines."""
    if (title := _DOCUMENT_TITLE(line)) and (title[1] or has_front_matter):
        return DOCUMENT_SCOPE, title[2]
    if bold := _BOLD_LINE(line):
        return _BOLD_SCOPE, bold[2]
    is_underline = _UNDERLINE(line) and previous_line.strip()
    if is_underline and (len(line) >= len(previous_line.strip()) or is_credential_title(previous_line)):
        return _UNDERLINE_CHARACTERS.index(line[0]) + 1, previous_line
    return read_heading(line, prose)


def _is_caption(line: str) -> bool:
    """Whether `line` introduces credentials: as a caption, or as the header row of a table."""
    labels = [label for label in find_labels(line) if not label.is_ambiguous]
    if any(_CAPTION_END(line, label.end) for label in labels):
        return True
    name, colon, value = line.partition(":")
    if has_full_stop(line) or value.strip(" \t*_}") or (_LIST_ITEM(line) and not colon):
        return False
    cells = _CELL_SEPARATOR.split(name)
    if len(cells) > 1 and not (labels and all(len(cell.split()) <= _MAX_CELL_WORDS for cell in cells)):
        return False
    return any(map(is_credential_title, cells))
