"""Typst. Markup and code nest in each other to any depth, so each has a mode."""

import re

from nextword_lsp.text.markup.engine import Markup, MarkupState, Mode, Rule
from nextword_lsp.text.markup.fills import BREAK, HIDDEN, KEPT, SKIPPED, SPACE
from nextword_lsp.text.markup.formulas import INLINE_MATH, UNESCAPED_PRICE
from nextword_lsp.text.markup.parts import (
    ASTERISKS,
    BLANK,
    PARAGRAPH_END,
    PROSE_PARAGRAPH,
    UNDERSCORES,
    match_inline,
    pop,
    push,
    replace_mode,
    until,
)

_NAME = r"[^\W\d] [\w-]*+ (?: \. [^\W\d] [\w-]*+ )*+"
_STRING = r'" (?: [^"\\\n]++ | \\. )*+ "?'
_FLAT_ARGUMENTS = rf'\( (?: [^()\[\]"\n]++ | {_STRING} )*+ \)'
_STYLED = rf"\# {_NAME} (?:{_FLAT_ARGUMENTS})? \["  # Such as #emph[ and #link("...")[.


def _open_raw(match: re.Match[str], state: MarkupState) -> MarkupState:
    return state._replace(closer=match[0])


def _leave_content(match: re.Match[str], state: MarkupState) -> MarkupState:
    """End a statement at a closing bracket, and the content block that holds it, if one does."""
    state = pop(match, state)
    return pop(match, state) if state.modes[-1] == "content" else state


def _start_else_branch(match: re.Match[str], state: MarkupState) -> MarkupState:
    """End a branch at `else`, which in markup starts another head, and in code is just more code."""
    state = pop(match, state)
    return push("head")(match, state) if state.modes[-1] in ("text", "content") else state


_IN_EVERY_MODE = (
    Rule(r"` `{2,99}+", BREAK, _open_raw),
    Rule(rf"` (?: {match_inline('`')} ` | .* )", HIDDEN),
    Rule(r"/ (?<!:/) / .*", SKIPPED),
    Rule(r"/ \* (?<![\w:/]/\*)", SKIPPED, push("comment")),
    UNESCAPED_PRICE,
    INLINE_MATH,
    Rule(r"\$ (?=\s)", HIDDEN, until(rf"\$ (?<!\\\$) | {PROSE_PARAGRAPH} | \n (?= {BLANK}\n =++[ ] )")),
    Rule(r"\$", HIDDEN, until(rf"\$ (?<!\\\$) | {PARAGRAPH_END}")),
)

_IN_MARKUP = (
    Rule(rf"\n {BLANK} // .*", SKIPPED, line_end=SKIPPED),
    Rule(rf"\n {BLANK} =++ [ ]++", BREAK, line_end=BREAK),
    Rule(rf"\n {BLANK} (?: [-+/] | \d{{1,9}}\. ) [ ]++", BREAK),
    Rule(r"\\ (?: u\{ \w*+ \}? | (?P<prose>\S) )?", SKIPPED),
    Rule(r"\# (?: let | set | show | import | include ) (?![\w-])", BREAK, push("line")),
    Rule(r"\# (?: if | for | while | context ) (?![\w-])", BREAK, push("head")),
    Rule(rf"\# (?:{_NAME})? [({{]", HIDDEN, push("code")),
    Rule(rf"\# (?: {_NAME} | {_STRING} )", HIDDEN),
    Rule(rf"\. (?<=\)\.) {_NAME} \(", HIDDEN, push("code")),  # A method of what a call returned.
    Rule(r"< (?: [^\W\d] [\w:.-]*+ > | (?<!\w<) [^\W\d] [\w:.-]*+ $ )", SKIPPED),
    Rule(r"@ (?<!\w@) \w (?: [:.]?[\w-] )*+", HIDDEN),
    Rule(r": // [^\s\[\]]*+", KEPT),  # Nothing in a URL is markup.
    Rule(r"~", SPACE),
    *_IN_EVERY_MODE,
    ASTERISKS,
    UNDERSCORES,
)

_IN_CODE = (
    Rule(_STRING, HIDDEN),
    Rule(r"\(", HIDDEN, push("code")),
    Rule(r"\{", HIDDEN, push("code")),
    Rule(r"\[", BREAK, push("content")),
    *_IN_EVERY_MODE,
)

_STATEMENT = (
    Rule(PARAGRAPH_END, BREAK, pop),
    Rule(r"\n", BREAK, pop, line_end=BREAK),
    Rule(r";", BREAK, pop),
    Rule(r"\]", BREAK, _leave_content),
    *_IN_CODE,
)

MARKUP = Markup(
    # Outside all code, no bracket can lead back into it, so brackets need no counting.
    text=Mode(
        Rule(r"\# footnote \[", BREAK),
        Rule(_STYLED, SKIPPED),
        Rule(r"\[", SKIPPED),
        Rule(r"\]", SKIPPED),
        *_IN_MARKUP,
    ),
    content=Mode(
        Rule(r"\] [ ]*+ else \b", BREAK, _start_else_branch),
        Rule(_STYLED, SKIPPED, push("content")),
        Rule(r"\[", SKIPPED, push("content")),
        Rule(r"\]", SKIPPED, pop),
        *_IN_MARKUP,
    ),
    code=Mode(
        Rule(r"\} [ ]*+ else \b", BREAK, _start_else_branch),
        Rule(r"\)", HIDDEN, pop),
        Rule(r"\}", HIDDEN, pop),
        Rule(PROSE_PARAGRAPH, BREAK, pop),  # The bracket was never closed.
        Rule(rf"\n (?= {BLANK}\n =++[ ] )", BREAK, pop),
        *_IN_CODE,
        fill=HIDDEN,
    ),
    comment=Mode(Rule(r"/ \*", SKIPPED, push("comment")), Rule(r"\* /", SKIPPED, pop), fill=SKIPPED),
    line=Mode(*_STATEMENT, fill=HIDDEN),
    # The head of a condition or a loop ends with its body.
    head=Mode(
        Rule(r"\[", BREAK, replace_mode("content")),
        Rule(r"\{", HIDDEN, replace_mode("code")),
        *_STATEMENT,
        fill=HIDDEN,
    ),
)
