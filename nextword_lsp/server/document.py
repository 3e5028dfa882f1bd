"""An open document, and LSP positions in it.

Lines end at LF, CRLF and CR, and at nothing else. A column past the end of its line means the end of that
line, a line past the last means the end of the document, and a column inside a character means its start.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from urllib.parse import unquote

from lsprotocol.types import Position, PositionEncodingKind, Range
from pygls.uris import to_fs_path

from nextword_lsp.engine import Engine
from nextword_lsp.text.buffer import BufferPosition, TextBuffer
from nextword_lsp.text.markup import get_markup_for_language
from nextword_lsp.text.secrets import is_credential_path
from nextword_lsp.text.segmentation import normalize_newlines

_LINE_END = re.compile(r"\r\n?|\n")
_CODECS: dict[str, tuple[str, int]] = {
    PositionEncodingKind.Utf8: ("utf-8", 1),
    PositionEncodingKind.Utf16: ("utf-16-le", 2),
    PositionEncodingKind.Utf32: ("utf-32-le", 4),
}
_SURROGATE = re.compile("[\ud800-\udfff]")


class Document:
    """A text buffer, registered with `engine` until `close`, and addressed by LSP positions."""

    def __init__(self, engine: Engine, uri: str, text: str, language_id: str, encoding: str) -> None:
        self._engine = engine
        self.uri, self.path, self.is_open = uri, uri_to_path(uri), True
        name = self.path or PurePath(unquote(uri.partition(":")[2]))
        markup = get_markup_for_language(language_id, name)
        self.buffer = TextBuffer(_replace_surrogates(text), markup, is_credential_path(name))
        self._codec, self._code_unit_bytes = _CODECS[encoding]
        self._segment_starts = [(0, 0)]  # The line and column of each segment, computed lazily.
        engine.open_document(self.buffer)

    def close(self) -> None:
        """Remove the document from the engine."""
        self.is_open = False
        self._engine.close_document(self.buffer)

    def apply_change(self, edit_range: Range | None, text: str) -> BufferPosition:
        """Replace `edit_range`, or the whole text if it is None. Returns the position after `text`."""
        start, end = (
            sorted(map(self.resolve_position, (edit_range.start, edit_range.end)))
            if edit_range
            else (BufferPosition(0, 0), self.buffer.end)
        )
        segments = self.buffer.segments
        previous_length = len(segments[start.segment_index - 1].text) if start.segment_index else 0
        first_index = self._engine.edit(self.buffer, start, end, _replace_surrogates(text))
        del self._segment_starts[first_index + 1 :]
        segment_offset = previous_length if first_index < start.segment_index else 0
        return self.buffer.get_position(first_index, segment_offset + start.offset + len(text))

    @contextmanager
    def preview_change(self, edit_range: Range, text: str) -> Iterator[BufferPosition]:
        """Apply a change within one line, and revert it on exit. Yields the position after `text`."""
        start, end = self.resolve_position(edit_range.start), self.resolve_position(edit_range.end)
        original_text, (line, column) = self.buffer.get_text(start, end), self.to_lsp_position(start)
        position = self.apply_change(edit_range, text)
        try:
            yield position
        finally:
            end_column = column + self.count_code_units(_replace_surrogates(text))
            self.apply_change(Range(Position(line, column), Position(line, end_column)), original_text)

    def resolve_position(self, lsp_position: Position) -> BufferPosition:
        segments, starts = self.buffer.segments, self._segment_starts
        target = lsp_position.line, lsp_position.character
        while len(starts) < len(segments) and starts[-1] <= target:
            starts.append(self._advance_position(starts[-1], segments[len(starts) - 1].text))
        index = bisect_right(starts, target) - 1
        text, (line, column), line_start = segments[index].text, starts[index], 0
        if lsp_position.line > line:
            line_count = lsp_position.line - line
            lines = _LINE_END.split(text, line_count) if "\r" in text else text.split("\n", line_count)
            if len(lines) <= line_count:
                return self.buffer.end
            line_start, column = len(text) - len(lines[-1]), 0
        line_end = _LINE_END.search(text, line_start)
        line_text = text[line_start : line_end.start() if line_end else None]
        return BufferPosition(
            index, line_start + self._count_characters(line_text, lsp_position.character - column)
        )

    def count_code_units(self, text: str) -> int:
        """Return the length of `text` in the negotiated position encoding."""
        return len(text) if text.isascii() else len(text.encode(self._codec)) // self._code_unit_bytes

    def to_lsp_position(self, position: BufferPosition) -> tuple[int, int]:
        """Return the line and column of `position`, which must come from `resolve_position`."""
        text = self.buffer.segments[position.segment_index].text[: position.offset]
        return self._advance_position(self._segment_starts[position.segment_index], text)

    def _advance_position(self, start: tuple[int, int], text: str) -> tuple[int, int]:
        break_index = max(text.rfind("\n"), text.rfind("\r"))
        if break_index < 0:
            return start[0], start[1] + self.count_code_units(text)
        return start[0] + normalize_newlines(text).count("\n"), self.count_code_units(text[break_index + 1 :])

    def _count_characters(self, text: str, code_unit_count: int) -> int:
        if text.isascii():
            return min(code_unit_count, len(text))
        encoded = text.encode(self._codec)[: code_unit_count * self._code_unit_bytes]
        return len(encoded.decode(self._codec, "ignore"))


def uri_to_path(uri: str) -> Path | None:
    """Return the path of a `file:` URI, or None for any other."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path and "\0" not in path else None


def _replace_surrogates(text: str) -> str:
    """Replace each lone surrogate with U+FFFD, which is encodable and has the same number of code units."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
