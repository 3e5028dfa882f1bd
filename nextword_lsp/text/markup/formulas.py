"""Math between dollar signs or escaped brackets, and the prices and escapes that look like it."""

import re

from nextword_lsp.text.markup.engine import MarkupState, Rule
from nextword_lsp.text.markup.fills import BREAK, HIDDEN, KEPT
from nextword_lsp.text.markup.parts import EOL, LETTER, PARAGRAPH_END, PROSE_PARAGRAPH, SOFT_NEWLINE, until

_OPENER = r"\$ (?<![\w$]\$)"  # Not the one in US$ or 5$.
_BODY = rf"(?: [^$\\\n]++ | \\. | \\$ | {SOFT_NEWLINE} )++"
_WORDS = rf"[ ] {LETTER}{{2,}}+ [,.]? [ ] {LETTER}"
_PRICE = rf"[.-]? \d [\d,.]*+ [kKmMbB]? (?: [,.;)]? \s {LETTER}{{2}} | [/-] {LETTER}{{2}} )"
# Half-typed math starts as no price does, and lasts until words follow each other.
_MATH_START = rf"""(?: -? (?: {LETTER} | [\\({{|] )
                     | \d++ (?: [ ]?[\\^_=] | [ac-jn-z] (?: [\^_] | [ ]?[-+=] ) ) )"""
_OPERATOR_AHEAD = r"[^$\\\n=^_+]*+ (?: [=^_+] | \\[A-Za-z] )"
_UNTIL_WORDS = rf"(?: (?!{_WORDS}) [^$\n] )*+"

ENVIRONMENTS = r"""equation | (?:fl|x|xx)?align(?:at|ed)? | gather(?:ed)? | multline | (?:IEEE)?eqnarray
                  | split | (?:display|d)?math | [pbBvV]?matrix | cases | array"""


def _open_environment(match: re.Match[str], state: MarkupState) -> MarkupState:
    return state._replace(closer=rf"\\end [ ]? \{{ {re.escape(match['name'])} \}} | {PROSE_PARAGRAPH}")


ENVIRONMENT = Rule(rf"\\ begin [ ]? \{{ (?P<name> (?:{ENVIRONMENTS}) \*? ) \}}", BREAK, _open_environment)
TEX_DELIMITERS = (
    ENVIRONMENT,
    Rule(r"\\ \[", BREAK, until(rf"\\\] | {PARAGRAPH_END}")),
    Rule(r"\\ \(", HIDDEN, until(rf"\\\) | {PARAGRAPH_END}")),
)

# For languages in which a dollar sign is more often a price than math.
DOLLARS = (
    Rule(rf"\$ (?<![^\s:]\$) \$ {EOL}", BREAK, until(rf"\$\$ | {PROSE_PARAGRAPH} | \n (?=\#+[ ])")),
    Rule(rf"\$ (?<!\$\$) \$ (?!{_WORDS} | {_PRICE}) {_BODY} \$\$ (?!\$)", HIDDEN),
    Rule(rf"{_OPENER} \$ (?!{_WORDS}) (?= [ ]? {_MATH_START} )", HIDDEN, until(rf"\$\$ | {PARAGRAPH_END}")),
    # Pandoc's rule: no space inside either sign, and no digit after the second.
    Rule(rf"{_OPENER} (?! \s | {_PRICE} ) {_BODY} (?<![\s(]) \$ (?!\d)", HIDDEN),
    Rule(rf"{_OPENER} [ ] (?={_OPERATOR_AHEAD}) {_UNTIL_WORDS} \$ (?![ ]?\d)", HIDDEN),
    Rule(rf"{_OPENER} (?={_MATH_START}) {_UNTIL_WORDS}", HIDDEN),
)

# For languages in which a backslash may also merely escape a bracket.
BRACKETS = (
    Rule(rf"\\ \[ {EOL}", BREAK, until(rf"\\\] | {PARAGRAPH_END}")),
    Rule(rf"\\ \[ (?={_OPERATOR_AHEAD}) (?: [^\\\n]++ | \\[^\[\]\n] )*+ (?:\\\])?", HIDDEN),
    Rule(r"\\ \( (?: [^\\\n]++ | \\[^()\n] )*+ \\\)", HIDDEN),
    Rule(rf"\\ \( (?= [ ]? {_MATH_START} ) {_UNTIL_WORDS}", HIDDEN),
)

# For languages in which a dollar sign always opens math. An amount that words follow, and that no later
# sign could close, is a price that the user forgot to escape.
UNESCAPED_PRICE = Rule(rf"\$ (?= [ ]? {_PRICE} ) (?! {_BODY} \$ (?![ ]?\d) )", KEPT)
INLINE_MATH = Rule(rf"\$ {_BODY} \$", HIDDEN)
