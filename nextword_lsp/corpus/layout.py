"""Whether a plain-text file has one document per line, judged from a sample of its start."""

from enum import Enum, auto
from itertools import pairwise

MIN_LINES = 10
PAGE_BREAK = "\f"  # Rules out one document per line. `split` writes it before a document that resembles many.
_MAX_FILE_COUNT = 200
# Lines of text per blank line: from where blank lines may be accidents, and from where they surely are.
_AMBIGUOUS_RATIO, _CERTAIN_RATIO = 50, 500
_WRAP_WIDTHS = range(30, 161)


class Layout(Enum):
    """What separates the documents of a file."""

    BLANK_LINES = auto()
    EACH_LINE = auto()
    AMBIGUOUS = auto()  # Read as BLANK_LINES, and reported.


def detect_layout(sample: str, file_count: int) -> Layout:
    """The layout of one of `file_count` files. Among many short files, each file is a document."""
    all_lines = [line.rstrip() for line in sample.strip().split("\n")]
    lines = [*filter(None, all_lines)]
    blank_count = len(all_lines) - len(lines)
    min_lines = max(MIN_LINES, min(file_count, _MAX_FILE_COUNT), _AMBIGUOUS_RATIO * blank_count)
    if len(lines) < min_lines or PAGE_BREAK in sample or _is_hard_wrapped(lines):
        return Layout.BLANK_LINES
    return Layout.EACH_LINE if len(lines) >= _CERTAIN_RATIO * blank_count else Layout.AMBIGUOUS


def _is_hard_wrapped(lines: list[str]) -> bool:
    """Whether most lines end inside a sentence, with little or no room for the next word."""
    width = sorted(map(len, lines))[len(lines) * 9 // 10]
    wrapped_count = sum(
        len(line) + len(next_line.partition(" ")[0]) >= 0.9 * width and line[-1] not in ".!?"
        for line, next_line in pairwise(lines)
    )
    return width in _WRAP_WIDTHS and 2 * wrapped_count > len(lines)
