"""Git commit messages."""

from nextword_lsp.text.markup.engine import NEVER, Markup, Mode, Rule
from nextword_lsp.text.markup.fills import BREAK
from nextword_lsp.text.markup.parts import BLANK, BULLET, CODE_SPANS, EOL, QUOTE, TOP, find_identifiers, until

_END_OF_FILE = rf"\n {NEVER}"
_TYPES = r"feat | fix | docs | style | refactor | perf | test | build | ci | chore | revert"
_TRAILERS = r"[A-Za-z]++ (?:-[A-Za-z]++)*? -(?i:by|id|to) | Cc | Link"

MARKUP = Markup(
    find_terms=find_identifiers,
    text=Mode(
        Rule(r"\n (?: \S [ ] -++ [ ] >8 [ ] -++ $ | diff [ ] --git [ ] )", BREAK, until(_END_OF_FILE)),
        Rule(r"\n \# .*", BREAK),
        Rule(rf"\n {BLANK} ``` [^`\n]*+ $", BREAK, until(rf"\n {BLANK} ``` {EOL} | \n (?=\#[ ]-++[ ]>8)")),
        Rule(rf"\n (?: (?:{_TRAILERS}) : .* | (?:Fixes|Closes|Refs) : [ ]*+ [\#\d] .* )", BREAK),
        # The subject is a paragraph, whatever follows it.
        Rule(
            rf"{TOP} (?: (?:{_TYPES}) (?: \( [^()\n]*+ (?: \) !? : | \)?$ ) | !? : ) )?",
            BREAK,
            line_end=BREAK,
        ),
        BULLET,
        QUOTE,
        *CODE_SPANS,
    ),
)
