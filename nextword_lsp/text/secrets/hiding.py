"""Finding and hiding the secrets of a text that arrives in segments."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

import regex

from nextword_lsp.text.markup import BREAK, HIDDEN
from nextword_lsp.text.secrets.labels import Label, find_labels
from nextword_lsp.text.secrets.scopes import DOCUMENT_SCOPE, NO_SCOPE, advance_scope, is_value_line
from nextword_lsp.text.secrets.values import Span, find_keys, find_values

_MAX_TAIL_CHARACTERS = 800  # More than the distance from a label to the end of its value.
_VISIBLE = re.compile(rf"[^\s{BREAK}](?:[^\n{BREAK}]*[^\s{BREAK}])?")
_DECOMPOSED = regex.compile(r"\P{M}[\p{M}\u1160-\u11ff]+")


class SecretState(NamedTuple):
    """What a segment needs to know of the text before it."""

    tail: str = ""  # The end of the unfinished paragraph, in NFC.
    line_prose: str = ""  # The last line of `tail`, masked.
    scope: int = NO_SCOPE  # At the start of the last line of `tail`.
    is_all_secret: bool = False  # The document's path means credentials.


_INITIAL_STATE = SecretState()


class SecretScan:
    """The secrets of one segment. `text` and `prose` hold the state's tail, then the segment in NFC."""

    def __init__(self, text: str, prose: str, state: SecretState) -> None:
        text, prose, self._removed_offsets = _compose(text, prose)
        self.text, self.start = state.tail + text, len(state.tail)
        self.prose = state.line_prose.rjust(self.start) + prose
        # Markup may hide a label and show its value, so labels are found in the unmasked text.
        self.labels: list[Label] = find_labels(self.text)
        self.values = [span for label in self.labels for span in find_values(self.text, label)]
        self.scoped_lines: list[Span] = []
        scope = self._scan_lines(DOCUMENT_SCOPE if state.is_all_secret else state.scope)
        tail = _get_tail(self.text)
        line_length = len(tail.rpartition("\n")[2])
        self.next_state = SecretState(tail, self.prose[len(self.prose) - line_length :], scope)

    def to_original_offset(self, offset: int) -> int:
        """Convert an offset in `text` to one in the segment as it was given."""
        offset = max(offset - self.start, 0)
        return offset + bisect_right(self._removed_offsets, offset)

    def _scan_lines(self, scope: int) -> int:
        """Record the lines that are in a scope, and return the scope at the start of the last line."""
        text, label_starts = self.text, [label.start for label in self.labels]
        has_front_matter = text.lstrip("\ufeff").startswith(("---", "+++"))
        start = text.rfind("\n", 0, self.start) + 1
        while True:
            if scope == NO_SCOPE:  # Only a line with a label can open one.
                if (index := bisect_left(label_starts, start)) == len(label_starts):
                    return scope
                start = text.rfind("\n", 0, label_starts[index]) + 1
            end = newline if (newline := text.find("\n", start)) >= 0 else len(text)
            line = text[start:end]
            previous_line = text[text.rfind("\n", 0, start - 1) + 1 : start - 1] if start else ""
            next_scope = advance_scope(
                scope, line, self.prose[start : end + 1], previous_line, has_front_matter
            )
            if NO_SCOPE not in (scope, next_scope):
                self.scoped_lines.append((start, end))
                if is_value_line(line, scope):
                    self.values.append((start, end))
            if newline < 0:
                return scope
            start, scope = end + 1, next_scope


def hide_secrets(
    text: str, prose: str, state: SecretState = _INITIAL_STATE, *, for_training: bool = False
) -> tuple[str, SecretState]:
    """Hide what not even the document itself may learn: labelled values and key-shaped text.

    `prose` is `text` masked. Returns it at the same length, and the state for the next segment. A trained
    model serves other documents, so `for_training` also hides every line that names a credential or is in
    the scope of one.
    """
    scan = SecretScan(text, prose, state)
    spans = [*scan.values, *find_keys(scan.prose)]
    if for_training:
        spans += scan.scoped_lines
        line_end = 0
        for label in scan.labels:
            if label.start >= line_end and not label.is_ambiguous:
                line_end = scan.text.find("\n", label.start) + 1 or len(scan.text)
                spans.append((scan.text.rfind("\n", 0, label.start) + 1, line_end))
    original_spans = ((scan.to_original_offset(start), scan.to_original_offset(end)) for start, end in spans)
    return hide_spans(prose, original_spans), scan.next_state


def state_after(text: str, mask: Callable[[], str], state: SecretState) -> SecretState:
    """Return the state that `hide_secrets` would. `mask` is called only if the result depends on it."""
    if state.scope == NO_SCOPE and not state.is_all_secret and text.endswith("\n"):
        joined = state.tail + text
        if unicodedata.is_normalized("NFC", joined) and not find_labels(joined):
            return SecretState(_get_tail(joined))
    return SecretScan(text, mask(), state).next_state


def hide_spans(prose: str, spans: Iterable[Span]) -> str:
    """Replace `spans`, which may overlap, with HIDDEN. Paragraph breaks and the length are preserved."""
    parts: list[str] = []
    offset = 0
    for start, end in sorted(spans):
        if end > (start := max(start, offset)):
            parts += prose[offset:start], _VISIBLE.sub(lambda run: HIDDEN * len(run[0]), prose[start:end])
            offset = end
    return "".join([*parts, prose[offset:]])


def _get_tail(text: str) -> str:
    return text[-_MAX_TAIL_CHARACTERS:].rpartition("\n\n")[2]


def _compose(text: str, prose: str) -> tuple[str, str, list[int]]:
    """Return `text` in NFC, `prose` aligned with it, and the new offset of each removed character."""
    removed_offsets: list[int] = []
    if unicodedata.is_normalized("NFC", text):
        return text, prose, removed_offsets
    characters, masked = list(text), list(prose)
    for match in _DECOMPOSED.finditer(text):
        (start, end), composed = match.span(), unicodedata.normalize("NFC", match[0])
        if (removed_count := end - start - len(composed)) > 0:
            characters[start:end] = replacement = [*composed, *[""] * removed_count]
            is_visible = prose[start:end] == match[0]
            masked[start:end] = (
                replacement if is_visible else [prose[start] * len(part) for part in replacement]
            )
            removed_offsets += [end - removed_count - len(removed_offsets)] * removed_count
    return "".join(characters), "".join(masked), removed_offsets
