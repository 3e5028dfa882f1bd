"""Patterns, actions and rules that several markup languages share.

To keep time linear, a pattern that can fail after a long scan either stops at the next character that
could start it again, or has a bound. Repetitions are possessive wherever backtracking cannot help.
"""

import re

from nextword_lsp.languages.profile import ALL_LANGUAGES, INCLUSIVE_ENDING, join_patterns
from nextword_lsp.text.markup.engine import Action, MarkupState, Rule
from nextword_lsp.text.markup.fills import BREAK, HIDDEN, KEPT, SKIPPED

TOP = r"\n (?<=\A\x00\n\n) \ufeff?"  # The first line of a file starts here.
BLANK = r"[ \t]*+"
EOL = r"[ \t]*+ $"
PARAGRAPH_END = r"\n (?=[ \t]*+\n)"
SOFT_NEWLINE = r"\n (?![ \t]*+$)"  # One that does not end the paragraph.
LETTER = r"[^\W\d_]"
TWO_LETTERS = r"[A-Za-z][A-Za-z]"
# The directives of Sphinx and MyST that set prose apart.
ADMONITIONS = r"""note | warning | tip | hint | important | caution | attention | danger | error | seealso
                | admonition | topic | sidebar | rubric | todo"""
# A paragraph that starts with three words: the user has left a half-typed construct and gone on.
PROSE_PARAGRAPH = rf"\n (?= [ \t]*+\n (?: {LETTER}[\w'’]*+ ,?[ ] ){{2}} {LETTER} )"

_MAX_DEPTH = 32  # Keeps the state small whatever the input.
_MAX_COLUMN = 200  # Keeps the number of distinct closers, each of which is compiled, small.
_IDENTIFIER = re.compile(
    r"""(?x) "[^"\n]*+" | \B'[^'\n]*+'
    | \b (?= \w{4,48} \b ) ( [A-Za-z][^\W_]*+ (?: _ [^\W_]++ )++ | [A-Z]? [a-z]++ (?: [A-Z] [a-z]++ )++
        | (?: (?<=def[ ]) | (?<=class[ ]) | (?<=fn[ ]) | (?<=func[ ]) | (?<=function[ ]) | (?<=struct[ ]) )
          [A-Za-z]++ ) \b"""
)


def match_inline(excluded: str, repeat: str = "*+") -> str:
    """Return a pattern for a run of characters outside the set `excluded`, within one paragraph."""
    return rf"(?: [^{excluded}\n]++ | {SOFT_NEWLINE} ){repeat}"


def match_nested(opener: str, closer: str, depth: int = 3) -> str:
    """Return a pattern for a bracketed group. One that is unclosed or exceeds `depth` ends with its line."""
    left, right = re.escape(opener), re.escape(closer)
    inside = match_inline(left + right)
    for _ in range(depth - 1):
        inside = rf"(?: [^{left}{right}\n]++ | {SOFT_NEWLINE} | {left} {inside} {right} )*+"
    return rf"{left} (?: {inside} {right} | .*+ )"


def match_after_word(delimiter: str, words: str) -> str:
    """Return a pattern for `delimiter` directly after one of `words`, for a rule with `takes_word`."""
    return f"{delimiter} (?: " + " | ".join(rf"(?<=\b{word}{delimiter})" for word in words.split()) + " )"


def match_line_within(column: int, tab: int = 4) -> str:
    """Return a pattern for the start of a line of text that is indented by at most `column`."""
    return rf"\n (?= (?: [ ]{{0,{column}}} | \t{{0,{column // tab}}} ) \S )"


def get_column(prefix: str, tab: int = 4) -> int:
    """Return the column at which `prefix`, the start of a line, ends."""
    return min(len(prefix.expandtabs(tab)), _MAX_COLUMN)


def until(closer: str) -> Action:
    """Hides all up to and including the next match of `closer`."""
    return lambda _, state: state._replace(closer=closer)


def push(mode: str) -> Action:
    return lambda _, state: state._replace(modes=(*state.modes[:_MAX_DEPTH], mode))


def pop(_: re.Match[str], state: MarkupState) -> MarkupState:
    return state._replace(modes=state.modes[:-1] or state.modes)


def replace_mode(mode: str) -> Action:
    """Replaces the innermost mode with `mode`."""
    return lambda match, state: push(mode)(match, pop(match, state))


def find_identifiers(text: str, prose: str) -> list[str]:
    """Return the identifiers that `text` defines, or that join words as maxSize does. Strings are skipped."""
    matches = (
        match for match in _IDENTIFIER.finditer(text) if match[1] and not prose[match.start()].isalpha()
    )
    return [token for match in matches for token in ("=", match[1])]


BULLET = Rule(r"\n [ \t>]*+ (?: [-+*] | \d{1,3}[.)] ) [ \t]++", BREAK)
QUOTE = Rule(rf"\n {BLANK} > [ \t>]*+", SKIPPED)

# Between spaces or digits an asterisk multiplies, and within a word an underscore is part of a name.
ASTERISKS = Rule(
    rf"""\* (?<!\*\*) (?: (?<=\S\*) | (?=\**+\S) ) (?! (?<=\d\*) \d )
    (?! (?<= \w (?={INCLUSIVE_ENDING}) \* ) ) \**+""",
    SKIPPED,
)
UNDERSCORES = Rule(r"_ (?<!__) (?: (?<!\w_) _*+ (?=\S) | (?<=\S_) _*+ (?!\w) )", SKIPPED)

_CONTRACTION = join_patterns(ALL_LANGUAGES.contraction_suffixes)
_SAME_RUN = r"` (?P=more) (?!`)"
CODE_SPANS = (
    Rule(rf"` (?<=\w`) (?= (?:{_CONTRACTION}) \b (?!`) )", KEPT),  # Typed for an apostrophe.
    Rule(r"` `? (?= \w [^`'\n]*+ (?<=[\w.,!?]) ''?+ (?!\w) (?![^`\n]*+ (?<=\S)`) )", KEPT),  # `Quoted'.
    Rule(
        rf"` (?P<more>`*+) (?: [^`\n]++ | {SOFT_NEWLINE} | (?!{_SAME_RUN}) `++ ){{1,32}}+ {_SAME_RUN}",
        HIDDEN,
    ),
    Rule(r"` (?<!\w`) `*+ \S .*", HIDDEN),  # Half-typed.
    Rule(r"` `*+", KEPT),
)

# A line of words with no key in it means that the front matter was never closed, or that there is none.
_BODY_LINE = rf"\n {LETTER}[\w'’,]*+ [ ] {LETTER} [^:=\n]*+ $"
AFTER_FRONT_MATTER = rf"\n (?= {BLANK} {_BODY_LINE} )"
YAML_FRONT_MATTER = Rule(
    rf"{TOP} --- {EOL} (?!{_BODY_LINE})",
    BREAK,
    until(rf"\n (?: --- | \.\.\. ) {EOL} | {AFTER_FRONT_MATTER}"),
)
