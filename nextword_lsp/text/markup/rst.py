"""reStructuredText, with the directives and roles of Sphinx."""

import re

from nextword_lsp.text.markup.engine import Markup, MarkupState, Mode, Rule
from nextword_lsp.text.markup.fills import BREAK, HIDDEN, SKIPPED
from nextword_lsp.text.markup.parts import (
    ADMONITIONS,
    ASTERISKS,
    BLANK,
    EOL,
    PARAGRAPH_END,
    TWO_LETTERS,
    get_column,
    match_inline,
    match_line_within,
    until,
)

_MARKER = r"(?: [-+*•] | \(? (?: \d{1,9} | \# | [a-z] ) [.)] ) [ \t]++"
_EXPLICIT = rf"\n (?P<prefix> {BLANK} (?:{_MARKER})? ) \.\."
_CODE = r"""(?:source)?code (?:-block|-cell)? | math | raw | parsed-literal | (?:literal)?include | toctree
          | doctest | test(?:code|output|setup) | graphviz | digraph | mermaid | uml | plot | ipython
          | jupyter-execute | csv-table | autosummary | index | meta | productionlist"""
_OPTIONS = r"class | name | width | height | align | scale | target | type[ ][^:\n]++ | rtype"
_ROLE = r": (?<![\w:]:) [A-Za-z] [\w.+-]*+ (?: :[\w.+-]++ ){0,2}+ :"
_BACKTICK = r"` (?<![\w`]`)"
_PREFIX = re.compile(rf"{BLANK} (?: {_MARKER} | \.\.[ ] )*+", re.VERBOSE)


def _hide_indented(match: re.Match[str], state: MarkupState) -> MarkupState:
    return state._replace(closer=match_line_within(get_column(match["prefix"], tab=8), tab=8))


def _open_literal(match: re.Match[str], state: MarkupState) -> MarkupState:
    """The block is whatever is indented further than the text of the line that announces it."""
    prefix = _PREFIX.match(match.string, match.string.rfind("\n", 0, match.start()) + 1)
    return state._replace(closer=match_line_within(get_column(prefix[0] if prefix else "", tab=8), tab=8))


MARKUP = Markup(
    text=Mode(
        Rule(rf"{_EXPLICIT} [ ]++ (?i:{ADMONITIONS}) [ ]?::", BREAK),
        Rule(rf"{_EXPLICIT} [ ]++ (?i:{_CODE}) [ ]?:: .*", BREAK, _hide_indented),
        Rule(rf"{_EXPLICIT} [ ]++ [\w:+.-]++ (?<=::) .* (?: \n [ \t]++ : .* )*+", BREAK),
        Rule(rf"{_EXPLICIT} [ ]++ \[ [^\]\s]++ \]", BREAK),  # Footnotes and citations.
        Rule(rf"{_EXPLICIT} {EOL} (?={PARAGRAPH_END})", BREAK),  # An empty comment takes no block.
        Rule(rf"{_EXPLICIT} (?!\S) .*", BREAK, _hide_indented),  # Comments, targets and substitutions.
        Rule(rf"\n {BLANK} >>> (?!\S)", BREAK, until(PARAGRAPH_END)),
        Rule(rf"\n {BLANK} (?: __[ ] | :(?:{_OPTIONS}): (?!\S) ) .*", BREAK),
        # Adornments of titles, transitions and the borders of tables.
        Rule(rf"""\n {BLANK} [-=~^"'`\#*+_] [-=~^"'`\#*+_ ]{{2,}}+ $""", BREAK),
        Rule(rf"\n {BLANK} (?: (?:{_MARKER})++ | : [^:`\n]++ : (?!\S) )", BREAK),
        Rule(rf": : {EOL}", BREAK, _open_literal),
        Rule(rf"{_BACKTICK} ` (?=\S) (?: (?: {match_inline('`', '++')} | `(?!`) )*+ ```*+ | .* )", HIDDEN),
        Rule(rf": (?:emphasis|strong|dfn) :` (?P<prose> {match_inline('`')} ) `?", SKIPPED),
        Rule(
            rf"{_ROLE} (?<!math:|code:) ` (?P<prose> {match_inline('`<')} ) (?<=\s) < {match_inline('`')} `",
            SKIPPED,
        ),
        Rule(rf"{_ROLE} ` (?: {match_inline('`')} ` | .* )", HIDDEN),
        Rule(rf"{_BACKTICK} (?P<prose> {match_inline('`<')} ) (?: < {match_inline('`')} )? `__?", SKIPPED),
        Rule(rf"{_BACKTICK} (?=\S) {match_inline('`')} (?<=\S) ` (?: :[\w-]++: )?", HIDDEN),
        # Half-typed: several words are a link's text, one word is a name.
        Rule(rf"{_BACKTICK} (?P<prose> \w++ [ ] [^`<\n]*+ ) (?: < \S*+ )?", SKIPPED),
        Rule(rf"{_BACKTICK} \S++", HIDDEN),
        Rule(r"\| (?<!\w\|) [^\s|] [^|\n]*+ (?<=\S) \| _{0,2}", HIDDEN),
        Rule(r"\|", BREAK),
        Rule(r"\[ [\w\#*.-]++ \]_", SKIPPED),
        Rule(r"_ (?<=[^\W_]_) _? (?!\w)", SKIPPED),
        Rule(r"\\ (?P<prose> [^\w\s] )", SKIPPED),
        ASTERISKS,
        plain_line=TWO_LETTERS,
    )
)
