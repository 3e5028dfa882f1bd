"""LaTeX and plain TeX."""

import re
import unicodedata

from nextword_lsp.text.markup.engine import Markup, MarkupState, Mode, Rule
from nextword_lsp.text.markup.fills import BREAK, HIDDEN, KEPT, SKIPPED, SPACE
from nextword_lsp.text.markup.formulas import ENVIRONMENTS, INLINE_MATH, TEX_DELIMITERS, UNESCAPED_PRICE
from nextword_lsp.text.markup.parts import (
    BLANK,
    LETTER,
    PARAGRAPH_END,
    PROSE_PARAGRAPH,
    SOFT_NEWLINE,
    match_nested,
    pop,
    push,
    replace_mode,
    until,
)

_GROUP = match_nested("{", "}", depth=5)
_OPTION = rf"(?: {match_nested('[', ']', depth=2)} )"
_ARGUMENTS = rf"(?: {_GROUP} | {_OPTION} )*+"
_OVERLAY = r"(?: < [\d+,.-]++ > )"  # Beamer's slide numbers.
_NEXT_LINE = rf"(?: [ \t]*+ (?:%.*+)? {SOFT_NEWLINE} )*+ [ \t]*+"
# An unknown command's argument is prose if two words follow each other in it, before any setting.
# Inner groups and math are passed over, and the two words may be in an inner group.
_INNER_GROUP = r"\{ (?: [^{}\n]{1,200}+ | \{ [^{}\n]{0,200}+ \} ){0,8}+ \}"
_INNER_MATH = rf"\$ (?: [^$\n] | {SOFT_NEWLINE} ){{0,200}}+ \$"
_PROSE_GROUP = rf"""\{{ (?: [^}}=$\n] | {_INNER_GROUP} | {_INNER_MATH} | \n (?!{BLANK}\n) ){{0,120}}?
    (?<![\\\w]) {LETTER}[\w'’]*+ [,.:]? [ ] {LETTER}"""
_UP_TO_PROSE = rf"(?: (?!{_PROSE_GROUP}) (?: \{{ [^{{}}\n]*+ \}} | {_OPTION} ) ){{0,4}}+ (?={_PROSE_GROUP})"
_END_OF_NAME = r"(?![A-Za-z@]) \*?"
_MAX_SHORTCUTS = 20
_ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvck",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENTED = (
    r"""\\ (?: [`'^~=."] (?: \\i \b | [A-Za-z] ) | [`'^~=."urHvck] \{ \\? [A-Za-z] \} | [cv] [ ] [A-Za-z] )"""
)

_CODE = r"""[BL]?[Vv]erbatim | lstlisting | minted | alltt | comment | filecontents | (?:py|lua)?code
          | (?:tikz|ps)?picture | tikzcd | circuitikz | algorithmic | asy | forest"""

# Commands, by what their arguments are.
_STYLES = r"""emph | text(?:bf|it|sl|sc|sf|rm|up|md|normal) | underline | uline | hl | [mf]box
            | textquote | enquote | alert | only | uncover | visible | onslide"""
_STYLES_AFTER_TARGET = r"href | hyperlink | textcolor | colorbox | foreignlanguage"
_HEADINGS = r"part | chapter | (?:sub)*section | (?:sub)?paragraph | (?:sub|frame)?title"
_ASIDES = r"footnote(?:text)? | caption | thanks | marginpar | todo"
_INVISIBLE = r"label | index | citep | (?:paren|auto|foot|no)cite | footnotemark | [vh]space | color"
_DECLARATIONS = r"""noindent | centering | protect | em | bf | it | sc | bfseries | itshape | scshape | tiny
                  | small | (?:footnote|script|normal)size | [lL]arge | LARGE | [hH]uge"""
# These take a name and a body. An environment takes a second body, and xparse's forms an argument list.
_MACRO_DEFINITIONS = r"""[gex]?def | newcolumntype | DeclareMathOperator
    | (?i: (?: re | lst )? new | provide | declare ) (?: Robust | Expandable )? (?P<xparse> Document )?
      (?: [cC]ommandx? | robustcmd | (?P<environment> [eE]nvironment ) )"""
_DEFINITIONS = r"(?:re)?new[a-z]++ | provide[a-z]++ | Declare[A-Za-z]++ | let | setlength"
_NEVER_PROSE = r"""[A-Za-z]*(?:cite[a-z]*|ref|setup|set|style) | texttt | url | path | input | include[a-z]*
                 | usepackage | documentclass | bibliography | ensuremath | mintinline | SI | si | qty | ce"""


def _open_code(match: re.Match[str], state: MarkupState) -> MarkupState:
    return state._replace(closer=rf"\\end [ ]? \{{ {re.escape(match['name'])} \}}")


def _open_definition(match: re.Match[str], state: MarkupState) -> MarkupState:
    """Push the mode `argument` once for each mandatory argument of a macro definition."""
    argument_count = 2 + bool(match["xparse"]) + bool(match["environment"])
    return state._replace(modes=(*state.modes, *["argument"] * argument_count))


def _close_definition(_: re.Match[str], state: MarkupState) -> MarkupState:
    return state._replace(modes=state.modes[:1])


def _define_shortcut(match: re.Match[str], state: MarkupState) -> MarkupState:
    """Remember a command that opens or closes an equation, as "+" or "-" and its name."""
    sign = "+" if match["end"] == "begin" or match["bracket"] == "[" else "-"
    return state._replace(
        modes=("with_shortcuts",), memory=(*state.memory[-_MAX_SHORTCUTS:], sign + match["name"])
    )


def _open_shortcut(match: re.Match[str], state: MarkupState) -> MarkupState:
    if f"+{match[0]}" not in state.memory:
        return state
    closers = [rf"{re.escape(entry[1:])} \b" for entry in state.memory if entry[0] == "-"]
    return state._replace(
        closer="|".join([*closers, rf"\\end\{{ (?:{ENVIRONMENTS}) \*? \}}", r"\\\]", PARAGRAPH_END])
    )


def _decode_accent_command(command: str) -> str:
    """Return the letter that the accent `command` produces."""
    letter = command.rstrip("}")[-1]
    return unicodedata.normalize("NFC", letter + _ACCENTS[command[1]])[0]


def _encode_accent_commands(word: str, sample: str) -> str:
    """Write the diacritics of `word` as accent commands, if `sample` has such commands."""
    if word.isascii() or not re.search(_ACCENTED, sample, re.VERBOSE):
        return word
    word = unicodedata.normalize("NFD", word)
    for name, accent in _ACCENTS.items():
        word = re.sub(f"(.){accent}", rf"\\{name}{{\1}}" if name.isalpha() else rf"\\{name}\1", word)
    return unicodedata.normalize("NFC", word)


_COMMANDS = (
    Rule(_ACCENTED, SKIPPED, letter=_decode_accent_command),
    Rule(rf"\\ begin [ ]? \{{ (?P<name> (?:{_CODE}) \*? ) \}}", BREAK, _open_code),
    # The group after either form is prose: the slide's title, or its body.
    Rule(rf"\\ (?: begin \{{frame\}} | frame {_END_OF_NAME} ) {_OVERLAY}? {_OPTION}{{0,2}}+", BREAK),
    Rule(rf"\\ begin {_GROUP} {_UP_TO_PROSE}", BREAK),
    Rule(rf"\\ (?: begin | end | bibitem ) {_END_OF_NAME} (?:[ ](?=\{{))? {_ARGUMENTS}", BREAK),
    Rule(rf"\\ (?: item | par | newline | [a-z]*+(?<=rule) | hline ) {_END_OF_NAME} {_OVERLAY}?", BREAK),
    Rule(r"\\ iffalse \b", BREAK, until(r"\\ (?:fi|else) \b | \\ begin \{document\}")),
    Rule(r"\\ (?: verb\*? | lstinline ) (?P<mark> [^\sA-Za-z{\[] ) (?: .*? (?P=mark) | .* )", HIDDEN),
    Rule(rf"\\ (?: {_STYLES} | {_DECLARATIONS} ) {_END_OF_NAME} {_OVERLAY}?", SKIPPED),
    Rule(rf"\\ (?: (?:{_STYLES_AFTER_TARGET}) {_OPTION}? {_GROUP} | hyperref {_OPTION} )", SKIPPED),
    Rule(rf"\\ (?:{_HEADINGS}) {_END_OF_NAME} {_OPTION}?", BREAK, line_end=BREAK),
    Rule(rf"\\ (?:{_ASIDES}) {_END_OF_NAME} {_OPTION}?", BREAK),
    Rule(rf"\\ (?:{_INVISIBLE}) {_END_OF_NAME} {_ARGUMENTS}", SKIPPED),
    Rule(r"\\ let [ ]*+ (?: \\ [A-Za-z@]++ [ =]*+ ){1,2}+", BREAK),
    Rule(
        rf"""\\ (?: (?:re)?newcommand\*? | def ) [ ]*+ \{{? (?P<name> \\[A-Za-z]++ ) \}}? {_NEXT_LINE}
             (?= \{{ [ ]*+ (?: \\ (?P<end> begin | end ) [ ]? \{{ (?:{ENVIRONMENTS}) \*? \}}
             | \\ (?P<bracket>[\[\]]) )
                 [ ]*+ \}} ) {_GROUP}""",
        BREAK,
        _define_shortcut,
    ),
    Rule(rf"\\ (?:{_MACRO_DEFINITIONS}) {_END_OF_NAME}", BREAK, _open_definition),
    Rule(
        (
            rf"\\ (?:{_DEFINITIONS}) {_END_OF_NAME} (?: \\[A-Za-z@]++ (?:\#\d)*+ )? (?: [ ]?{_GROUP} | "
            rf"{_OPTION} )*+"
        ),
        BREAK,
    ),
    Rule(rf"\\ (?: {_NEVER_PROSE} | lstinline ) {_END_OF_NAME} (?:[ ](?=\{{))? {_ARGUMENTS}", HIDDEN),
    Rule(rf"\\ [A-Za-z@]++ \*? {_UP_TO_PROSE}", SKIPPED),
)
_OTHER_COMMANDS = (
    Rule(rf"\\ [A-Za-z@]++ \*? {_ARGUMENTS}", HIDDEN),
    Rule(r"\\ \\ \*? (?: \[ [\w.-]*+ \] )?", BREAK),
    Rule(r"\\ [ ,;:]", SPACE),
    Rule(r"\\ (?P<prose> [%&$\#_{}] )", SKIPPED),
    Rule(r"\\ .", SKIPPED),
)


def _build_mode(*shortcuts: Rule) -> Mode:
    return Mode(
        # A comment on a line of its own takes its newline along, or it would pass for a blank line.
        Rule(rf"\n {BLANK} % .*", SKIPPED, line_end=SKIPPED),
        Rule(r"% .*", SKIPPED),
        Rule(r"\$ \$", BREAK, until(rf"\$\$ | {PARAGRAPH_END}")),
        UNESCAPED_PRICE,
        INLINE_MATH,
        Rule(r"\$", HIDDEN, until(rf"\$ (?<!\\\$) | {PARAGRAPH_END}")),
        *TEX_DELIMITERS,
        *_COMMANDS,
        *shortcuts,
        *_OTHER_COMMANDS,
        Rule(r"\{", SKIPPED),
        Rule(r"\}", SKIPPED),
        Rule(r"` `?", SKIPPED),
        Rule(r"' '", SKIPPED),
        Rule(r"~", SPACE),
        Rule(r"&", BREAK),
    )


# Only a file that defines shortcuts pays for looking up each command.
MARKUP = Markup(
    write_word=_encode_accent_commands,
    text=_build_mode(),
    with_shortcuts=_build_mode(Rule(r"\\ [A-Za-z]++ (?![{\[@*])", HIDDEN, _open_shortcut)),
    # Before an argument of a macro definition, which may be on a later line.
    argument=Mode(
        Rule(r"% .*", BREAK),
        Rule(rf"\[ (?: [^\]{{\n]++ | {_GROUP} )*+", BREAK),
        Rule(r"\{", BREAK, replace_mode("group")),
        Rule(r"\\ (?: [A-Za-z@_:]++ | . )", BREAK, pop),
        Rule(rf"\n (?= {BLANK} [^ \t{{\[%] )", KEPT, _close_definition),
        fill=BREAK,
    ),
    # Within such an argument only braces count: `\begin` and `$` need no partner there.
    group=Mode(
        Rule(r"% .*", BREAK),
        Rule(
            rf"\n (?= {BLANK} \\ (?: begin \{{document\}} | (?:sub)*section \{{ \w ) )",
            KEPT,
            _close_definition,
        ),
        Rule(PROSE_PARAGRAPH, KEPT, _close_definition),
        Rule(r"\\ .", BREAK),
        Rule(r"\{", BREAK, push("group")),
        Rule(r"\}", BREAK, pop),
        fill=BREAK,
    ),
)
