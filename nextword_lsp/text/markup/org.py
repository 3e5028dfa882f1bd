"""Org mode."""

import re

from nextword_lsp.text.markup import formulas
from nextword_lsp.text.markup.engine import Markup, MarkupState, Mode, Rule
from nextword_lsp.text.markup.fills import BREAK, HIDDEN, SKIPPED
from nextword_lsp.text.markup.parts import (
    ASTERISKS,
    BLANK,
    EOL,
    LETTER,
    PROSE_PARAGRAPH,
    SOFT_NEWLINE,
    UNDERSCORES,
    match_after_word,
    until,
)

_HEADLINE = r"\n (?= \*++ [ ] )"  # It ends any block, closed or not.
_KEYWORD = r"(?: TODO | DONE | NEXT | WAITING | CANCELL?ED ) (?!\S) [ ]*+"
_BEFORE_MARKER = r"""[^\s\-({'"]"""  # Characters that no opening marker may follow.
_AFTER_MARKER = r"""(?![^\s\-.,;:!?')}\["\\])"""
_DATE = r"\d{4}-\d\d-\d\d [^\[\]<>\n]*+"


def _open_block(match: re.Match[str], state: MarkupState) -> MarkupState:
    return state._replace(closer=rf"\n {BLANK} \#\+ (?i: end_{match['name'].lower()} ) .* | {_HEADLINE}")


def _build_verbatim_rule(delimiter: str) -> Rule:
    """Return the rule for code between two `delimiter` characters.

    Unclosed code runs to the next space if it starts with a letter: ~5 and => are prose.
    """
    line = rf"(?: [^{delimiter}\n]++ | {delimiter} (?!{_AFTER_MARKER}) (?<={_BEFORE_MARKER}.) )*+"
    closed = rf"[^\s{delimiter}] {line} (?: {SOFT_NEWLINE} {line} )? (?<=\S) {delimiter} {_AFTER_MARKER}"
    return Rule(rf"{delimiter} (?<!{_BEFORE_MARKER}.) (?: {closed} | {LETTER} \S*+ )", HIDDEN)


def _build_emphasis_rule(delimiter: str) -> Rule:
    opens = rf"(?<!{_BEFORE_MARKER}.) (?={LETTER})"
    return Rule(rf"{delimiter} (?: {opens} | (?<=[^\s+].) {_AFTER_MARKER} )", SKIPPED)


MARKUP = Markup(
    text=Mode(
        Rule(
            rf"\n {BLANK} \#\+ (?i: begin_ (?P<name> src|example|export|comment ) ) \b .*", BREAK, _open_block
        ),
        Rule(rf"\n {BLANK} \#\+ (?i:caption) :", BREAK, line_end=BREAK),
        Rule(
            rf"\n {BLANK} (?: \#\+ | [\#:] (?!\S) | (?: SCHEDULED | DEADLINE | CLOSED | CLOCK ) : ) .*", BREAK
        ),
        Rule(rf"\n {BLANK} : (?i:end) : {EOL}", BREAK),
        Rule(
            rf"\n {BLANK} : [\w-]++ : {EOL}",
            BREAK,
            until(rf"\n {BLANK} : (?i:end) : | {_HEADLINE} | {PROSE_PARAGRAPH}"),
        ),
        Rule(rf"\n \*++ [ ]++ (?:{_KEYWORD})? (?: \[\#\w\] )?", BREAK, line_end=BREAK),
        Rule(rf"\n {BLANK} (?: [-+*] | \d{{1,9}}[.)] ) [ ]++ (?: \[[ xX-]\] (?!\S) )?", BREAK),
        Rule(rf"\n {BLANK} (?: -{{5,}}+ {EOL} | \|- .* | \[fn: [\w-]++ \] )", BREAK),
        Rule(rf": (?<=[ \t]:) (?: [\w@\#%]++ : )++ {EOL}", SKIPPED),  # Tags.
        Rule(r": (?<=[ ]:) : (?!\S)", BREAK),  # Between a term and its description.
        Rule(r"\[ \[ [^\[\]\n]*+ \]\[", SKIPPED),
        Rule(r"\[ \[ [^\[\]\n]*+ \]{0,2}", HIDDEN),
        Rule(r"\[ fn: [\w-]*+ :", BREAK),  # A footnote's text in place.
        Rule(r"\[ (?: fn: | cite[:/] | \d*+[/%] ) [^\[\]\n]*+ \]?", SKIPPED),
        Rule(rf"\[ {_DATE} \]?", HIDDEN),
        Rule(r"\[", SKIPPED),
        Rule(r"\]", SKIPPED),
        Rule(rf"< (?: {_DATE} >? | [a-z]++:// [^\s<>]*+ >? )", HIDDEN),
        Rule(r"< < \w (?: [^<>\n]*+ >> | \w*+ )", SKIPPED),
        Rule(r"\{ \{\{ (?: [^{}\n]*+ \}\}\} | .* )", HIDDEN),
        Rule(r"@ @ [a-z]++ : [^@\n]*+ @{0,2}", SKIPPED),
        Rule(
            match_after_word("_", "src") + r"[\w+-]++ (?: \[ [^\[\]\n]*+ \] )? \{ [^}\n]*+ \}?",
            HIDDEN,
            takes_word=True,
        ),
        *formulas.TEX_DELIMITERS,
        Rule(r"\\ [A-Za-z]++ (?: \{ [^{}\n]*+ \}? )*+", HIDDEN),
        *formulas.DOLLARS,
        _build_verbatim_rule("="),
        _build_verbatim_rule("~"),
        _build_emphasis_rule("/"),
        _build_emphasis_rule(r"\+"),
        ASTERISKS,
        UNDERSCORES,
        Rule(r"\|", BREAK),
    )
)
