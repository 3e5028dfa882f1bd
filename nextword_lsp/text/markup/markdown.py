"""Markdown: CommonMark, with the usual extensions of GitHub, Pandoc and site generators."""

import re

from nextword_lsp.text.markup import formulas, html
from nextword_lsp.text.markup.engine import Markup, MarkupState, Mode, Rule
from nextword_lsp.text.markup.fills import BREAK, HIDDEN, KEPT, SKIPPED
from nextword_lsp.text.markup.parts import (
    ADMONITIONS,
    AFTER_FRONT_MATTER,
    ASTERISKS,
    BLANK,
    CODE_SPANS,
    EOL,
    QUOTE,
    TOP,
    TWO_LETTERS,
    UNDERSCORES,
    YAML_FRONT_MATTER,
    get_column,
    match_inline,
    match_line_within,
    until,
)

_QUOTES = r"[ \t>]*+"
_MARKER = r"(?: [-+*:] | (?: \d{1,9} | \(? (?: [a-z] | [ivx]{2,4} ) ) [.)] ) [ \t]++"
_CODE_INDENT = 4
_MAX_NESTED_DIRECTIVES = 8
# MyST's directives that hold prose, and the options that may follow the line that opens one.
_PROSE_DIRECTIVES = rf"""{ADMONITIONS} | margin | epigraph | pull-quote | highlights | container | div
    | figure (?:-md)? | (?:list-)?table | glossary | dropdown | toggle | card | grid[\w-]*+ | tab[\w-]*+
    | prf:\w++ | exercise | solution | version(?:added|changed) | deprecated | only"""
_OPTIONS = rf"(?: \n {BLANK} : [\w-]++ : (?!\S) .* )*+"
_DIRECTIVE = rf"\{{ (?:{_PROSE_DIRECTIVES}) \}} (?: [ ]++ \S*[./]\w\S*+ {EOL} | (?P<prose>.*) ) {_OPTIONS}"

_WIKI_LINK = re.compile(r"(?<!!)\[\[([^\[\]|#\n]{1,100}+)[^\[\]\n]{0,200}+\]\]")
_FRONT_MATTER_BODY = re.compile(r"(?s)\ufeff?(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)").match
_NAME_FIELD = re.compile(r"(?m)^(?:title|alias(?:es)?) ?[:=](.*(?:\n[ \t]*- .*)*)")
_NAME_SEPARATOR = re.compile(r"[,:\n]")
_NAME_WORD = re.compile(r"(?<![\w.])[^\W\d_]++(?:'[^\W\d_]++)*+(?!\w)|(?<=\w)-(?=\w)")

ITEM_PREFIX = rf"{_QUOTES} (?: {_MARKER} (?:>[ ]?)? )++"
TASK_BOX = r"(?: \[[ xX]\] (?!\S) )?"


def _open_fence(match: re.Match[str], state: MarkupState) -> MarkupState:
    """Open a block of code, unless the fence closes a directive. The memory holds the open ones' fences."""
    prefix, fence = match["prefix"], match["fence"]
    if state.memory and match[0].strip() == fence and fence.startswith(state.memory[-1]):
        return state._replace(memory=state.memory[:-1])
    same_fence = rf"{fence[0]}{{{min(len(fence), 20)},}}+ {EOL}"
    if ">" in prefix:
        return state._replace(closer=rf"\n {_QUOTES} {same_fence} | \n (?= {BLANK} [^>] )")
    column = get_column(prefix)
    closer = rf"\n [ \t]{{0,{column + 3}}}+ {same_fence}"
    if prefix.strip() or 0 < state.margin <= column:
        closer += r"| \n (?=\S)"  # The fence ends with its list item.
    return state._replace(closer=closer)


def _open_directive(match: re.Match[str], state: MarkupState) -> MarkupState:
    return state._replace(memory=(*state.memory[-_MAX_NESTED_DIRECTIVES:], match["fence"]))


def _open_item(match: re.Match[str], state: MarkupState) -> MarkupState:
    return _set_margin(state, get_column(match["prefix"]))


def _open_indented_body(match: re.Match[str], state: MarkupState) -> MarkupState:
    return _set_margin(state, get_column(match["prefix"]) + _CODE_INDENT)


def _start_paragraph(match: re.Match[str], state: MarkupState) -> MarkupState:
    """Tell by its indentation whether a paragraph is code, goes on with a list item, or ends the item."""
    column = get_column(match["indent"])
    if column >= state.margin + _CODE_INDENT:
        return state._replace(closer=match_line_within(state.margin + _CODE_INDENT - 1))
    return _set_margin(state, min(column, state.margin))


def _set_margin(state: MarkupState, margin: int) -> MarkupState:
    if margin == state.margin:
        return state
    return state._replace(modes=("list" if margin else "text",), margin=margin)


def _find_names(text: str, prose: str) -> list[str]:
    """Return the names in wiki links and in the front matter's title and aliases, each after "="."""
    names = []
    if "[[" in text:
        links = (link for link in _WIKI_LINK.finditer(text) if _is_in_prose(prose, *link.span()))
        names += [link[1].rpartition("/")[2] for link in links]
    if front_matter := _FRONT_MATTER_BODY(text):
        for field in _NAME_FIELD.finditer(front_matter[2]):
            names += _NAME_SEPARATOR.split(field[1])
    return [
        token
        for name in names
        if (words := _NAME_WORD.findall(name.replace("’", "'")))
        for token in ("=", *words)
    ]


def _is_in_prose(prose: str, start: int, end: int) -> bool:
    """Whether the masked span from `start` to `end` has a neighbor on its line that is not code."""
    return bool((prose[start - 1 : start] + prose[end : end + 1]).strip(f"\n{HIDDEN}"))


FRONT_MATTER = (
    YAML_FRONT_MATTER,
    Rule(rf"{TOP} \+\+\+ {EOL}", BREAK, until(rf"\n \+\+\+ {EOL} | {AFTER_FRONT_MATTER}")),
)

BLOCKS = (
    Rule(rf"\n {BLANK} (?P<fence> ```++ | ~~~++ ) {_DIRECTIVE}", BREAK, _open_directive),
    Rule(rf"\n {BLANK} :::++ {_DIRECTIVE}", BREAK),
    Rule(rf"\n \( [\w:./-]++ \)= {EOL}", BREAK),  # A target of MyST.
    Rule(rf"\n \{{ [\w-]++ = [^{{}}\n]*+ \}} {EOL}", BREAK),  # A block's attributes.
    Rule(rf"\n {BLANK} \{{%-?[ ]*+ highlight [ ]++ \w", BREAK, until(r"endhighlight [ -]*+ %\}")),
    Rule(
        rf"\n {BLANK} \{{\{{ [<%] [ ]*+ highlight [ ]++ [\w\"]",
        BREAK,
        until(r"/[ ]*+ highlight [ ]*+ [>%]\}\}"),
    ),
    Rule(
        rf"""\n (?P<prefix> {_QUOTES} (?:{_MARKER})? )
             (?P<fence> ```++ (?= [^`\n]*+$ | \{{ .* \}} {EOL} ) | ~~~++ (?![^~\n]*+~~~) ) .*""",
        BREAK,
        _open_fence,
    ),
    # Thematic breaks, the underlines of headings and the rules of tables.
    Rule(rf"\n {_QUOTES} [-=*_|:] [-=*_|: \t]{{2,}}+ $", BREAK),
    Rule(rf"\n {_QUOTES} (?:{_MARKER})? \#{{1,6}}+ (?: [ \t]++ | $ )", BREAK, line_end=BREAK),
    # Containers and alerts.
    Rule(rf"\n {_QUOTES} (?: ::: .* {_OPTIONS} | \[! (?: \w++ \] | \w*+$ ) )", BREAK),
    Rule(rf"""\n {_QUOTES} \[ [^\^\]\n] [^\]\n]*+ \]: {BLANK} \S*+ (?: [ \t]++ ["'(] .* | {EOL} )""", BREAK),
)

_LISTS = (
    Rule(rf"\n (?P<prefix>{ITEM_PREFIX}) {TASK_BOX}", BREAK, _open_item),
    # Footnotes and MkDocs admonitions: their indented paragraphs are prose.
    Rule(r"\n (?P<prefix>[ ]*+) \[\^ [^\]\s]++ \]:", BREAK, _open_indented_body),
    Rule(r"""\n (?P<prefix>[ ]*+) (?: !!! | \?\?\?\+? | === ) [ ] [\w"] .*""", BREAK, _open_indented_body),
)

INLINES = (
    QUOTE,
    formulas.ENVIRONMENT,
    *formulas.BRACKETS,
    Rule(r"\\ (?P<prose> [!-/:-@\[-`{-~] | $ )", SKIPPED),
    # Pandoc passes TeX through.
    Rule(r"\\ [A-Za-z]*+ (?<=cite|.ref|abel|itep|itet) \{ [^{}\n]*+ \}?", HIDDEN),
    *CODE_SPANS,
    *formulas.DOLLARS,
    *html.RULES,
    ASTERISKS,
    UNDERSCORES,
    Rule(r"~ ~", SKIPPED),
    Rule(r"\|", BREAK),
    Rule(r"\[ \[ [^\[\]|\n]*+ \|", SKIPPED),  # A wiki link's target, before its text.
    Rule(r"\[ \[ [^\[\]\n]*+ (?: \]\] | $ )", HIDDEN),
    # Footnote marks and citations.
    Rule(r"\[ (?: \^ [^\]\s]*+ \]? | (?: -?@ [^\[\]\n]*+ (?:\]|$) | \d[\d, –-]*+ \] ) (?!\() )", SKIPPED),
    Rule(r"\[", SKIPPED),
    Rule(r"! (?<!\w!) (?=\[)", SKIPPED),
    Rule(rf"\] \( (?: {match_inline('()', '++')} | \( [^()\n]*+ \) )*+ \)", SKIPPED),
    Rule(r"""\] \( \S*+ (?: [ ]" [^"\n]*+ )?""", HIDDEN),
    Rule(r"\] (?: \[ (?: [^\[\]\n]*+ \] (?!\() | [^\[\]\s]*+ $ ) )?", SKIPPED),
    # Template tags and attribute lists.
    Rule(r"\{ [\w:+-]++ \} (?=`)", HIDDEN),  # A role of MyST.
    Rule(rf"\{{ \{{ (?: {match_inline('{}')} \}}\}} | .* )", HIDDEN),
    Rule(rf"\{{ [%\#.:] (?: {match_inline('{}')} \}} | .* )", SKIPPED),
)

_INDENTED_CODE = Rule(
    rf"\n (?= {BLANK}\n (?P<indent> (?: [ ]{{4}} | [ ]*+\t ) {BLANK} ) \S )", KEPT, _start_paragraph
)
_NEXT_PARAGRAPH = Rule(rf"\n (?= {BLANK}\n (?P<indent>{BLANK}) \S )", KEPT, _start_paragraph)

# Only inside a list does every paragraph need a look, so a list is a mode of its own.
MARKUP = Markup(
    find_terms=_find_names,
    text=Mode(*FRONT_MATTER, _INDENTED_CODE, *BLOCKS, *_LISTS, *INLINES, plain_line=TWO_LETTERS),
    list=Mode(_NEXT_PARAGRAPH, *BLOCKS, *_LISTS, *INLINES, plain_line=TWO_LETTERS),
)
