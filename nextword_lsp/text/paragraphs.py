"""Which line breaks end a paragraph, in hard-wrapped prose and in text with one paragraph a line."""

import re
from itertools import pairwise

from nextword_lsp.text.markup import BREAK, SKIPPED

# A block with a longer line is not hard-wrapped, and has one paragraph per line.
_MAX_WRAPPED_LINE = 160
# A line that had room for the next word was ended on purpose. The width is the longest line's, within:
_MIN_WRAP_WIDTH, _MAX_WRAP_WIDTH = 30, 60

LIST_MARKER = r"(?:[-*+•]|\d{1,3}[.)])"
_LINE_MARKERS = re.compile(rf"\n(?=[ \t>*+•\d-])[ \t>]*({LIST_MARKER}[ \t]+)?")
_BLANK_LINES = re.compile(r"\n\s*\n")
_SEPARATOR = f" {BREAK} "


def mark_paragraphs(prose: str, each_line: bool = False) -> str:
    """Put BREAK between paragraphs, and drop skipped markup and the markers that begin lines."""
    prose = "\n" + prose.replace(SKIPPED, "").replace("\u2029", "\n\n")
    prose = _LINE_MARKERS.sub(lambda markers: f"\n{BREAK}" if markers[1] else "\n", prose)[1:]
    return _SEPARATOR.join(_join_lines(block.split("\n"), each_line) for block in _BLANK_LINES.split(prose))


def _join_lines(lines: list[str], each_line: bool) -> str:
    lines = [line.rstrip() for line in lines] if len(lines) > 1 and not each_line else lines
    max_length = max(map(len, lines))
    if each_line or max_length > _MAX_WRAPPED_LINE:
        return _SEPARATOR.join(lines)
    width = min(max(max_length, _MIN_WRAP_WIDTH), _MAX_WRAP_WIDTH)
    joined = lines[:1]
    for previous, line in pairwise(lines):
        is_wrapped = not line or line[0].islower() or len(previous) + len(line.partition(" ")[0]) >= width
        joined += " " if is_wrapped else _SEPARATOR, line
    return "".join(joined)
