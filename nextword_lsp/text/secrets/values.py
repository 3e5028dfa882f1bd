"""The value that follows a label, and text that is shaped like a key."""

import re
from collections.abc import Iterator

import regex

from nextword_lsp.languages.profile import ALL_LANGUAGES, join_patterns
from nextword_lsp.text.secrets.labels import Label

type Span = tuple[int, int]

_MARKUP = r"""(?: [ \t"'*_`}\]] | </\w{1,8}> ){0,8}+"""
_SPACE = r"(?: [ \t]{0,8}+ \n [ \t>]{0,8}+ | [ \t]{1,8}+ )"
_SIGN = r"(?: : (?!//) | =>? | ： | -{1,3}> | → )"
_CHUNK = r"\S{1,100}+"
_DASH = r"(?: (?<=[ ]) [-–—|/]{1,2} [ ] | \t )"
_VERB, _CONTRACTED_VERB = map(join_patterns, (ALL_LANGUAGES.copulas, ALL_LANGUAGES.contracted_copulas))
_COPULA = rf"""[*_`}}]{{0,3}}+
    (?: {_SPACE} (?i: {join_patterns(ALL_LANGUAGES.owner_prepositions)} ) \b
        (?: {_SPACE} [^\s!?,;]{{1,30}}+ (?<!\.) ){{1,5}}? )?
    (?: ['’] (?: {_CONTRACTED_VERB} ) | {_SPACE} (?i: {_VERB} ) )
    :? {_SPACE}"""
# A recovery phrase may continue on further lines, which hold nothing but lower-case words.
_REST_OF_LINE = r"[ \t]*+ ( [^\n]{1,300} (?: \n [a-z ,]{1,80} $ ){0,3} )"
_REST_OF_SENTENCE = r"( (?: (?! [.!?] \s | \n [ \t]*+ \n ) [\s\S] ){1,300} )"
_UNLIKE_WORD = r"(?! [^\W\dA-Z_]{1,60}+ (?: [-'’.,;:!?)\s] | \Z ) ) (?= \W? \w ) ( \S{1,60} )"


def _compile(*sources: str) -> list[re.Pattern[str]]:
    return [re.compile(source, re.VERBOSE | re.MULTILINE) for source in sources]


# Each pattern starts at the end of a label and captures a value. All repetitions that can backtrack are
# bounded, so a text full of labels takes linear time.
_AFTER_LABEL = _compile(
    rf"(?: [^\n:=.!?,;] | [.,] (?=\w) ){{0,60}}? (?: {_SIGN} | {_DASH} ) {_REST_OF_LINE}",
    rf"{_COPULA} {_REST_OF_SENTENCE}",
    rf",? {_SPACE} (?: (?: {join_patterns(ALL_LANGUAGES.value_prepositions)} ) {_SPACE} )? {_UNLIKE_WORD}",
)
_AFTER_AMBIGUOUS_LABEL = _compile(
    rf"{_MARKUP} (?: \( [^()\n]{{1,30}} \) )? {_SIGN} [ \t]*+ ( (?: {_CHUNK} [ \t]*+ ){{1,5}} $ | {_CHUNK} )",
    rf"{_COPULA} {_UNLIKE_WORD}",
)
[_PREDICATE] = _compile(rf"{_COPULA} ( {_CHUNK} )")

_MIN_KEY_CHARACTERS, _MAX_KEY_CHARACTERS = 8, 500
# Every key has a digit, sign or capital after its first character. Searching for that first is fast.
_CANDIDATE_END = re.compile(r"[0-9A-Z!#$%&+=^~@](?<=\S.)\S*")
_CHUNK_BEFORE = regex.compile(r"(?r)\S*").match
_KEY_SHAPE = re.compile(
    r"""(?x) [A-Za-z]\d++[A-Za-z] | [A-Za-z\d][!#$%&+=^~@]++[A-Za-z\d] | [a-z][A-Z]\S{0,3}[a-z][A-Z]
      | \A (?=\S{20}) \S*? (?: [A-Za-z]\d | \d[A-Za-z] )"""
)


def find_values(text: str, label: Label) -> list[Span]:
    """Return the spans of the values that `label` introduces."""
    patterns = _AFTER_AMBIGUOUS_LABEL if label.is_ambiguous else _AFTER_LABEL
    return [match.span(1) for pattern in patterns if (match := pattern.match(text, label.end))]


def find_predicate(text: str, label: Label) -> list[Span]:
    """Return the span of the word that `label` is said to be, as "patience" in "the key is patience"."""
    return [match.span(1)] if (match := _PREDICATE.match(text, label.end)) else []


def find_keys(prose: str) -> Iterator[Span]:
    """Yield the spans of the chunks in which letters mix with digits, signs or capitals as in no word."""
    for candidate in _CANDIDATE_END.finditer(prose):
        chunk = _CHUNK_BEFORE(prose, 0, candidate.end())
        if (
            chunk
            and len(chunk[0]) >= _MIN_KEY_CHARACTERS
            and _KEY_SHAPE.search(chunk[0], 0, _MAX_KEY_CHARACTERS)
        ):
            yield chunk.span()
