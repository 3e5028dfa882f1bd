"""AsciiDoc, as Asciidoctor reads it."""

import re

from nextword_lsp.text.markup.engine import Markup, MarkupState, Mode, Rule
from nextword_lsp.text.markup.fills import BREAK, HIDDEN, KEPT, SKIPPED
from nextword_lsp.text.markup.parts import (
    ASTERISKS,
    BLANK,
    CODE_SPANS,
    EOL,
    LETTER,
    PARAGRAPH_END,
    PROSE_PARAGRAPH,
    UNDERSCORES,
    YAML_FRONT_MATTER,
    match_after_word,
    match_nested,
    pop,
    push,
    until,
)

_MARKER = r"(?: \*{1,5}+ | \.{1,5}+ | - | \d{1,9}\. | <[\d.]{1,3}> ) [ \t]++"
_ITEM = rf"(?: {_MARKER} | .{{1,200}}? :{{2,4}}+ (?!\S) )"
_AFTER_LITERAL = rf"\n (?= {BLANK}\n (?: \S | [ \t]++ {_ITEM} ) | \+ {EOL} )"
_DELIMITER = r"(?: -{4,99}+ | \.{4,99}+ | \+{4,99}+ | /{4,99}+ )"
_CODE_STYLE = (
    r"\[ (?: source | listing | literal | stem | latexmath | asciimath | pass | comment | verse ) \b .*"
)
_BLOCK_HEADER = r"(?: \n [.\[] [^\s.] .* ){0,4}+"  # Titles and further attribute lists.
_UNDERLINE_TOLERANCE = 2  # How much the lengths of a title and its underline may differ.
_TARGET = r"[^\s\[]"


def _open_delimited(match: re.Match[str], state: MarkupState) -> MarkupState:
    """Open a block at a delimiter, unless that underlines a title.

    Right under other text, either may be meant.
    """
    delimiter, text = match["delimiter"], match.string
    previous_line = text[text.rfind("\n", 0, match.start()) + 1 : match.start()].rstrip()
    closer = rf"\n {re.escape(delimiter)} {EOL}"
    if delimiter[0] not in "-+" or previous_line[:1] in ("", ".", "[", "+", "\x00"):
        return state._replace(closer=closer)
    if abs(len(previous_line) - len(delimiter)) <= _UNDERLINE_TOLERANCE:
        return state
    return state._replace(closer=closer if previous_line.endswith(":") else f"{closer} | {PROSE_PARAGRAPH}")


MARKUP = Markup(
    text=Mode(
        YAML_FRONT_MATTER,
        Rule(rf"\n (?P<delimiter>{_DELIMITER}) {EOL}", BREAK, _open_delimited),
        Rule(r"\n (?P<delimiter>```) [^`\n]*+ $", BREAK, _open_delimited),
        Rule(rf"\n {_CODE_STYLE} {_BLOCK_HEADER} \n (?P<delimiter>--) {EOL}", BREAK, _open_delimited),
        Rule(rf"\n {_CODE_STYLE}", BREAK, until(rf"{PARAGRAPH_END} | \n (?= {_DELIMITER}{EOL} | ``` )")),
        # An indented paragraph is literal, unless it is a list item or describes a term.
        Rule(rf"\n (?= {BLANK}\n [ \t]++ (?!{_ITEM}) \S )", KEPT, until(_AFTER_LITERAL)),
        Rule(r"\n // .*", SKIPPED, line_end=SKIPPED),
        Rule(r"\n : !?\w[\w-]*+!? (?: : (?!\S) (?: .*[ ]\\\n(?=.*\S) )*+ .* | $ )", BREAK),  # Attributes.
        Rule(rf"\n \[ (?: .* \] | [^\]\s]*+ ) {EOL}", BREAK),
        Rule(r"\n [a-z]++ :: (?=\S) .*", BREAK),  # Block macros.
        Rule(rf"\n (?: [=*_'<~^-]{{2,}}+ | \+ | [|,:!]===++ ) {EOL}", BREAK),
        Rule(rf"\n (?: (?: ={{1,6}}+ | \#{{1,6}}+ ) [ \t]++ | \. (?={LETTER}) )", BREAK, line_end=BREAK),
        Rule(rf"\n {BLANK} {_MARKER} (?: \[[ x*]\] (?!\S) )?", BREAK),
        Rule(r"\n (?: NOTE | TIP | IMPORTANT | CAUTION | WARNING ) : [ ]", BREAK),
        Rule(r"\n > [ >]*+", SKIPPED),
        Rule(rf": :{{1,3}}+ {EOL}", BREAK, push("after_term")),
        Rule(r": :{1,3}+ (?!\S)", BREAK),  # Between a term and its description.
        Rule(
            match_after_word(":", "stem latexmath asciimath pass kbd btn menu image icon anchor")
            + rf"(?: {_TARGET}*+ {match_nested('[', ']', depth=2)} | {_TARGET}++ )",
            HIDDEN,
            takes_word=True,
        ),
        Rule(match_after_word(":", "footnote") + r"[\w-]*+ \[", BREAK, takes_word=True),
        Rule(
            match_after_word(":", "link xref mailto http https") + rf"{_TARGET}++ (?: \[\] | (?!\[) )",
            HIDDEN,
            takes_word=True,
        ),
        Rule(
            match_after_word(":", "link xref mailto http https") + rf"{_TARGET}++ \[",
            SKIPPED,
            takes_word=True,
        ),
        Rule(r"< < [\w\#/] [^\s,<>]*+ , [ ]?", SKIPPED),
        Rule(r"< < [\w\#/] (?: [^,<>\n]*+ >> | [^\s,<>]*+ )", HIDDEN),
        Rule(r"> (?<=\S>) >", SKIPPED),
        # Anchors and roles.
        Rule(r"\[ (?: \[ [^\[\]\n]*+ \]{0,2} | [.\#]?[\w.-]++ \] (?=[\#*_`]) )", SKIPPED),
        Rule(r"\( \(\( [^\n]*? \)\)\)", SKIPPED),  # Index terms.
        Rule(r"\[", SKIPPED),
        Rule(r"\]", SKIPPED),
        Rule(r"\^ (?=\])", SKIPPED),
        Rule(r"\{ \w[\w:-]*+ (?: \} | $ )", HIDDEN),
        Rule(r"\+ (?<![\w+]\+) \+{0,2}+ [^\s+\d] [^+\n]*+ (?<=\S) \+{1,3}+ (?!\w)", HIDDEN),
        Rule(rf"\+ (?<=[ ]\+) {EOL}", SKIPPED),
        Rule(r"\# (?<![\w\#]\#) \#? (?P<prose> [^\s\#] [^\#\n]*+ ) (?<=\S) \#\#? (?!\w)", SKIPPED),
        Rule(r'" ` (?P<prose> [^`\n]*+ ) (?: `" | $ )', SKIPPED),  # Curved quotation marks.
        Rule(r"` (?=')", SKIPPED),
        Rule(r"\\ (?P<prose> [^\w\s] )", SKIPPED),
        Rule(r"\|", BREAK),
        *CODE_SPANS,
        ASTERISKS,
        UNDERSCORES,
    ),
    after_term=Mode(Rule(rf"\n (?={BLANK} \S)", KEPT, pop)),
)
