"""Headings, in any markup language that marks them at the start of their line."""

import re
from collections.abc import Iterable

from nextword_lsp.languages.profile import ALL_LANGUAGES
from nextword_lsp.text.markup import BREAK

MAX_TITLE_CHARACTERS = 300  # A longer line is not a heading, a caption or a table header.

_HEADING = re.compile(
    r"""(?x) \ufeff? [ ]{0,3} (?: (?P<marks> \#{1,6} | ={1,6} ) [ \t] | (?P<stars> \*{1,9} ) [ ]
                                | <h (?P<digit> [1-6] ) [^>]* >
                                | \\ (?P<command> chapter | (?:sub){0,2} section | paragraph ) \b )"""
)
_LATEX_LEVELS = ("chapter", "section", "subsection", "subsubsection", "paragraph")
_WORD = re.compile(r"[^\W\d_][\w'’-]*")


def read_heading(line: str, prose: str) -> tuple[int, str] | None:
    """Return the level and title of the heading on `line`. `prose` is the line masked, with its end.

    A comment in code is not a heading, and asterisks mark one only where the mask agrees.
    """
    match = _HEADING.match(line)
    if not match or len(line) > MAX_TITLE_CHARACTERS or not any(map(str.isalpha, prose)):
        return None
    if match["stars"] and not prose.endswith(BREAK):
        return None
    if match["command"]:
        level = _LATEX_LEVELS.index(match["command"]) + 1
    else:
        level = int(match["digit"] or len(match["marks"] or match["stars"]))
    return level, prose[match.end() :]


def iterate_titles(text: str, prose: str) -> Iterable[str]:
    """Yield the titles of the headings in `text`. `prose` is `text` masked."""
    start = 0
    for line in text.split("\n"):
        if heading := read_heading(line, prose[start : start + len(line) + 1]):
            yield heading[1]
        start += len(line) + 1


def are_in_title_case(titles: Iterable[str]) -> bool:
    """Whether `titles` capitalize nearly all words other than first words and minor words."""
    words = [
        word for title in titles for word in _WORD.findall(title)[1:] if word not in ALL_LANGUAGES.minor_words
    ]
    capitalized_count = sum(word.istitle() for word in words)
    return capitalized_count >= 2 and capitalized_count >= 4 * sum(word.islower() for word in words)
