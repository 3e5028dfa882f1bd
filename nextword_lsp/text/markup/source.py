"""Source code, in which only comments and docstrings are prose. A language is a row of a table."""

from typing import NamedTuple

from nextword_lsp.text.markup.engine import NEVER, Markup, Mode, Rule
from nextword_lsp.text.markup.fills import BREAK, HIDDEN, KEPT, SKIPPED
from nextword_lsp.text.markup.parts import BLANK, TOP, find_identifiers, pop, push, until


class Syntax(NamedTuple):
    """Patterns for a language's comments and strings. Each starts with a literal character."""

    line: str = ""  # What opens a comment that ends with its line.
    block: tuple[str, str] | None = None  # What opens and closes any other.
    strings: tuple[str, ...] = ()  # Whole literals within a line.
    long_strings: tuple[tuple[str, str], ...] = ()  # What opens and closes those that may span lines.
    has_docstrings: bool = False
    has_nested_blocks: bool = False  # Whether block comments nest.


def _match_string(delimiter: str) -> str:
    return rf"{delimiter} (?: [^{delimiter}\\\n]++ | \\. )*+ (?: {delimiter} | \\$ )"


def _get_long_string_delimiters(delimiter: str) -> tuple[str, str]:
    return delimiter, rf"(?<!\\) (?:\\\\)*+ {delimiter}"


_DOUBLE, _SINGLE, _CHARACTER = (
    _match_string('"'),
    _match_string("'"),
    r"' (?: [^'\\\n] | \\[^'\n]*+ | \\' ) '",
)
_REGEX = r"""/ (?: (?<=[(=,:!&|?\[]/) | (?<=[(=,:!&|?\[][ ]/) ) (?![/*])
    (?: [^/\\\[\n]++ | \\. | \[ [^\]\n]*+ \] )++ /"""
_TRIPLES = (_get_long_string_delimiters('"""'), _get_long_string_delimiters("'''"))
_SLASHES, _STARS = r"/ /++ !?", (r"/ \*++ (?!/) !?", r"\* /")
_HASH, _HASH_AFTER_SPACE = r"\# \#*+ [:']?", r"\# (?<!\S\#) \#*+"
_HERE_DOCUMENT = (r"""< < [-~]? ['"]? (?= [A-Z_]{2,}+ \b )""", rf"\n {BLANK} [A-Z_]{{2,}}+ ;? $")

SYNTAXES = {
    "c": Syntax(_SLASHES, _STARS, (_DOUBLE, _CHARACTER), (_TRIPLES[0], ('R "\\(', '\\)"'))),
    "css": Syntax(r"/ (?<!\S/) /++", _STARS, (_DOUBLE, _SINGLE)),
    "go": Syntax(_SLASHES, _STARS, (_DOUBLE, _CHARACTER), (("`", "`"),)),
    "haskell": Syntax(
        r"- -++ (?![!\#$%&*+./<=>?@]) (?:[ ][|^])?", (r"\{ - (?!\#) \|?", r"- \}"), (_DOUBLE, _CHARACTER)
    ),
    "javascript": Syntax(
        _SLASHES, _STARS, (_DOUBLE, _SINGLE, _REGEX), (_get_long_string_delimiters("`"), *_TRIPLES)
    ),
    "julia": Syntax(_HASH, (r"\# =", r"= \#"), (_DOUBLE, _CHARACTER), _TRIPLES[:1], has_docstrings=True),
    "lua": Syntax(
        r"- -++", (r"- - \[ =*+ \[", r"\] =*+ \]"), (_DOUBLE, _SINGLE), ((r"\[ =*+ \[", r"\] =*+ \]"),)
    ),
    "php": Syntax(_SLASHES, _STARS, (_DOUBLE, _SINGLE), ((r"< << ['\"]?", _HERE_DOCUMENT[1]),)),
    "python": Syntax(_HASH, None, (_DOUBLE, _SINGLE), _TRIPLES, has_docstrings=True),
    "ruby": Syntax(_HASH_AFTER_SPACE, (r"\n =begin", r"\n =end"), (_DOUBLE, _SINGLE), (_HERE_DOCUMENT,)),
    "rust": Syntax(
        _SLASHES,
        _STARS,
        (_CHARACTER,),
        ((r'\# (?<=r\#) \#*+ "', r'" \#++'), _get_long_string_delimiters('"')),
    ),
    "shell": Syntax(_HASH_AFTER_SPACE, None, (_DOUBLE, r"' [^'\n]*+ '"), (_HERE_DOCUMENT,)),
    "sql": Syntax(r"- -++", _STARS, (_DOUBLE, r"' [^'\n]*+ '")),
    "toml": Syntax(_HASH_AFTER_SPACE, None, (_DOUBLE, r"' [^'\n]*+ '"), _TRIPLES),
}
SYNTAXES |= {"dart": SYNTAXES["javascript"], "kotlin": SYNTAXES["c"]}
SYNTAXES |= {
    name: SYNTAXES[name]._replace(has_nested_blocks=True)
    for name in ("dart", "haskell", "julia", "kotlin", "rust")
}


def build_markup(syntax: Syntax) -> Markup:
    """Return the markup for `syntax`. Code is skipped, so a line of it ends a paragraph."""
    code = [Rule(rf"{TOP} \#! .*", SKIPPED)]
    modes = {"line": Mode(Rule(r"\n", KEPT, pop), *_build_comment_rules(NEVER))}
    if syntax.block:
        opener, closer = syntax.block
        code.append(Rule(opener, BREAK, push("block")))
        margin = Rule(rf"\n {BLANK} \*++ (?!/)", SKIPPED)
        inner_openers = [code[-1]] if syntax.has_nested_blocks else []
        modes["block"] = Mode(Rule(closer, BREAK, pop), *inner_openers, margin, *_build_comment_rules(closer))
    for quotes in ('"""', "'''") if syntax.has_docstrings else ():
        # One stands at the margin, or first under a line that opens a body.
        for start in (r"\n \ufeff?", rf": {BLANK} (?:\#.*)? \n {BLANK}"):
            code.append(Rule(rf"{start} [rRuU]? {quotes}", BREAK, push(quotes)))
        modes[quotes] = Mode(Rule(r"\\ .", HIDDEN), Rule(quotes, BREAK, pop), *_build_comment_rules(quotes))
    # A comment on a line of its own goes on with the paragraph above; one after code starts its own.
    unless_block = f"(?!{syntax.block[0]})" if syntax.block else ""
    code += [
        Rule(rf"\n \ufeff? {BLANK} {unless_block} {syntax.line}", SKIPPED, push("line")),
        Rule(syntax.line, BREAK, push("line")),
    ]
    code += [Rule(opener, SKIPPED, until(closer)) for opener, closer in syntax.long_strings]
    code += [Rule(string, SKIPPED) for string in syntax.strings]
    return Markup(find_terms=find_identifiers, write_word=None, text=Mode(*code, fill=SKIPPED), **modes)


def _build_comment_rules(closer: str) -> list[Rule]:
    """Return the rules that apply inside a comment. None of them matches past `closer`."""
    return [
        Rule(rf"> >> [ ] (?: (?!{closer}) . )*+", HIDDEN),  # A doctest.
        Rule(rf"` `*+ (?: (?!{closer}) [^`\n] )*+ `*+", HIDDEN),
        Rule(
            r"@ (?<!\w@) (?: (?:param|throws|type) [ ]++ (?: \{ [\w<>|.\[\]]*+ \} [ ]*+ )? \w*+ | \w++ )",
            BREAK,
        ),
        Rule(r": (?<!\S:) [a-z]++ (?:[ ]\w++)? : (?!\S)", BREAK),  # A field of Sphinx.
    ]
