"""HTML as it appears inside Markdown and MDX."""

import re

from nextword_lsp.text.markup.engine import MarkupState, Rule
from nextword_lsp.text.markup.fills import BREAK, HIDDEN, SKIPPED, SPACE
from nextword_lsp.text.markup.parts import PARAGRAPH_END, SOFT_NEWLINE, match_inline, until

_SPACE = rf"(?: [ \t] | {SOFT_NEWLINE} )"
_NAME = r"[A-Za-z] [\w.:-]*+"
_BRACES = rf"\{{ (?: {match_inline('{}<', '++')} | \{{ {match_inline('{}<')} \}} )*+ \}}"
_VALUE = rf"""(?: " {match_inline('"<')} " | ' {match_inline("'<")} ' | {_BRACES} | [^\s"'<>{{]++ )"""
_TAG_END = rf"(?: {_SPACE}++ (?: {_NAME} (?: [ ]?=[ ]? {_VALUE}? )? | {_BRACES} ) )*+ {_SPACE}*+ /?>"
_BLOCK_NAME = (
    r"(?i: p|div|br|hr|h[1-6]|[ou]l|li|d[ltd]|table|t[rdh]|blockquote|details|summary|figcaption ) \b"
)
_LINE_START = r"(?: (?<=\n<) | (?<=\n[ ][ ]<) | (?<=\n[ ][ ][ ]<) )"


def _open_element(match: re.Match[str], state: MarkupState) -> MarkupState:
    """Hide an element that holds code. Only one that starts a line may outlive its paragraph."""
    closer = rf"</ (?i:{match['name'].lower()}) >"
    return state._replace(closer=closer if match["block"] is not None else f"{closer} | {PARAGRAPH_END}")


RULES = (
    Rule(rf"< {_LINE_START} !--", BREAK, until("-->")),
    Rule(r"< !--", SKIPPED, until(rf"--> | {PARAGRAPH_END}")),
    Rule(
        (
            rf"< (?P<block>{_LINE_START}) (?P<name> pre|script|style|PRE|SCRIPT|STYLE ) (?![^\s>]) "
            rf"(?![^<>]{{0,500}}+ (?<=/)>)"
        ),
        BREAK,
        _open_element,
    ),
    Rule(
        rf"< (?P<block>(?!))? (?P<name> (?i: pre|code|kbd|samp|tt ) ) {_TAG_END} (?<!/>)",
        HIDDEN,
        _open_element,
    ),
    Rule(r"< [\w.+-]++ (?: :// | @ | (?<=mailto): ) [^\s<>]*+ >?", HIDDEN),  # Autolinks.
    Rule(rf"< /? {_BLOCK_NAME} {_TAG_END}", BREAK),
    Rule(rf"< /? {_NAME} {_TAG_END}", SKIPPED),
    # Half-typed: a closing tag, a tag with an attribute, or a name alone at the end of the line.
    Rule(rf"< (?: / {_NAME} | (?<!\w<) {_NAME} (?: [ ] {_NAME} = [^<>\n]*+ >? | $ ) )", HIDDEN),
    Rule(r"& nbsp;", SPACE),
    Rule(r"& (?: [A-Za-z]{2,8}+ | \#\w{1,7}+ ) ;", HIDDEN),
)
