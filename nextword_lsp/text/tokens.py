"""The one definition of a token, for training and prediction alike.

A token is a word as it was spelled, a punctuation mark, or a class such as `<num>`. No token spans
whitespace or depends on anything beyond it, so each distinct chunk of text needs splitting only once.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import regex

from nextword_lsp.languages.profile import ALL_LANGUAGES, INCLUSIVE_ENDING, LanguageProfile, join_patterns
from nextword_lsp.text.markup import BREAK, HIDDEN
from nextword_lsp.text.paragraphs import mark_paragraphs

BOUNDARY = "<s>"  # Between paragraphs: a start when it is context, an end when it is predicted.
UNKNOWN = "<unk>"
NUMBER, ONE, YEAR, DECADE, ORDINAL = "<num>", "<one>", "<year>", "<decade>", "<ordinal>"
TITLE_DOT = "<dot>"  # After a title or an initial, where a name follows.
ABBREVIATION_DOT = "<abbr>"
SYMBOL = "<sym>"
# The substitute for a class in a model that lacks it.
FALLBACK_CLASSES = {**dict.fromkeys((ONE, YEAR, DECADE, ORDINAL), NUMBER), ABBREVIATION_DOT: TITLE_DOT}
MAX_WORD_CHARACTERS = 48

_TITLES, _ABBREVIATIONS = ALL_LANGUAGES.titles, ALL_LANGUAGES.abbreviations
_ORDINAL_SUFFIX = join_patterns(map(regex.escape, ALL_LANGUAGES.ordinal_suffixes))
_DECADE_SUFFIX = join_patterns(ALL_LANGUAGES.decade_suffixes)
_INITIAL = rf"(?!{join_patterns(ALL_LANGUAGES.one_letter_pronouns)})\p{{L}}"
_DOTTED_WORDS = frozenset([*_TITLES, *_ABBREVIATIONS, "www"])
_LETTERS = r"\p{L}[\p{L}\p{M}\u200c\u200d]*+"
_WORD = rf"{_LETTERS}(?:'{_LETTERS})*+"
_INITIALISM = r"(?:\p{L}\.){2,8}+(?!\w)"
# IPv6, mp3, H2O. Anything longer with a digit in it could be a password.
_TERM = r"[A-Za-z]{1,5}+[0-9]{1,3}+[A-Za-z]?"
_ALPHANUMERIC = r"[\p{L}\p{M}\p{N}]"
_RUN = rf"{_ALPHANUMERIC}++"
_NUMBER_END = rf"(?!{_ALPHANUMERIC}|[.,:/']{_ALPHANUMERIC})"
_EMOTICON = r"(?<!\S)(?:[:;=]-?[)(DPp/|]++|<3|:[a-z_+][a-z\d_+-]*+:)(?!\w)"

# Each pattern and its token, in order of precedence. None keeps the matched text.
_TOKEN_RULES = (
    (
        r"(?:[a-zA-Z]{2,12}+://|www\.|[\w.+-]{1,64}+@(?=\w))\S*?(?=[.,;:!?)\]>\"”’']{0,8}(?:[\s\x03]|$))",
        "<url>",
    ),
    (_INITIALISM, None),
    (_EMOTICON, SYMBOL),
    (rf"1{_NUMBER_END}", ONE),
    (rf"(?:1[5-9]|20)[0-9][0-9]{_NUMBER_END}", YEAR),
    (rf"(?:1[5-9]|20)?[0-9]0(?:{_DECADE_SUFFIX}){_NUMBER_END}", DECADE),
    (rf"[0-9]{{1,3}}(?:{_ORDINAL_SUFFIX}){_NUMBER_END}", ORDINAL),
    (rf"\p{{N}}++(?:[.,:/]\p{{N}}++)*+(?:'?{_RUN})?", NUMBER),
    (rf"(?:{_WORD}|{_TERM}(?!\p{{L}}))(?!\p{{N}}|[._]++(?<!\.\.){_ALPHANUMERIC})", None),
    (rf"{_LETTERS}(?={INCLUSIVE_ENDING})", None),
    (rf"(?=[*_])(?<=\p{{L}})(?={INCLUSIVE_ENDING}).", SYMBOL),
    # mp3, a_name, file.txt, @name
    (rf"[@#]?{_RUN}(?:(?:[.']|_++){_RUN})*+|{HIDDEN}++(?:'?{_RUN})?", UNKNOWN),
    (BREAK, BOUNDARY),
    (r"\.{2,}|…", "…"),
    (rf"(?<=(?<![\w'])(?:{_INITIAL}|(?i:{join_patterns(_TITLES)})))\.", TITLE_DOT),
    (rf"(?<=(?<![\w'])(?i:{join_patterns(_ABBREVIATIONS)}))\.", ABBREVIATION_DOT),
    (r"(?<=[^\s-])[-‐‑](?!-)", "-"),
    (r"\p{Pd}++", "—"),
    (r"[„‚]|(?<!\S)«|(?<![^\s(\[{—–\"'“‘*_\x03-])[\"'“‘«»‹](?=[^\s.,;:!?)])", "“"),
    (r"[\"'“”‘«»›]", "”"),
    (r"[(\[{]", "("),
    (r"[)\]}]", ")"),
    (r"[?!]*\?[?!]*", "?"),
    (r"[!।。]++", "!"),
    (r"\p{Sc}", "$"),
    (r"[.,;:/&%=¿¡]", None),
    (r"[^\s\p{C}\p{M}*_][\p{S}\p{M}\u200d]*+", SYMBOL),
)
_TOKEN = regex.compile("|".join(f"({pattern})" for pattern, _ in _TOKEN_RULES))
_TOKEN_BY_GROUP = (None, *(token for _, token in _TOKEN_RULES))
# A chunk's shape has _PLACEHOLDER for each _LETTER_RUN. In a simple shape, no rule depends on the letters
# of a run unless it is in _DOTTED_WORDS, so _TOKEN, which is slow, is matched once for all its chunks.
_LETTER_RUN, _PLACEHOLDER = re.compile(r"([A-Za-z]{2,})"), "aa"
_IS_SIMPLE_SHAPE = re.compile(r"""[A-Za-z'’"“”()\[\],.…?!/—–-]*[:;]?""").fullmatch
_IS_WORD = regex.compile(rf"{_INITIALISM}|{_WORD}|{_TERM}").fullmatch
_STRAY_APOSTROPHE = regex.compile(
    rf"[´`‘′](?<=\p{{L}}.)(?=(?:{join_patterns(ALL_LANGUAGES.contraction_suffixes)})\b)"
)
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_CANONICAL_CHARACTERS = str.maketrans("’ʼ", "''", "\0\u00ad\ufeff\u2060") | _LIGATURES
_STROKES = str.maketrans("øłđıħ", "oldih")
_ACCENTS = dict.fromkeys(range(0x300, 0x370))


def tokenize(prose: str, each_line: bool = False) -> list[str]:
    """Split text whose markup is masked and whose lines end in "\\n". Boundaries may repeat."""
    tokens: list[str] = []
    for chunk in mark_paragraphs(prose, each_line).split():  # Long chunks seldom recur, and bloat the cache.
        tokens += _split_chunk_cached(chunk) if len(chunk) <= MAX_WORD_CHARACTERS else split_chunk(chunk)
    return tokens


def split_chunk(chunk: str) -> tuple[str, ...]:
    """Return the tokens of `chunk`, which holds no whitespace."""
    if len(chunk) <= MAX_WORD_CHARACTERS:
        if chunk.isascii() and chunk.isalpha():
            return (chunk,)
        parts = _LETTER_RUN.split(chunk)
        runs = parts[1::2]
        if _DOTTED_WORDS.isdisjoint(map(str.lower, runs)) and (
            template := _build_template(_PLACEHOLDER.join(parts[::2]))
        ):
            return tuple(template.format(*runs).split())
    return _match_tokens(chunk)


@lru_cache(maxsize=2048)
def _build_template(shape: str) -> str:
    """Return the tokens of `shape` as a format string with a field for each _PLACEHOLDER, or else ""."""
    tokens = " ".join(_match_tokens(shape)) if _IS_SIMPLE_SHAPE(shape) else ""
    return (
        tokens.replace(_PLACEHOLDER, "{}") if tokens.count(_PLACEHOLDER) == shape.count(_PLACEHOLDER) else ""
    )


def _match_tokens(chunk: str) -> tuple[str, ...]:
    return tuple(
        [
            _TOKEN_BY_GROUP[match.lastindex or 0]
            or (match[0] if len(match[0]) <= MAX_WORD_CHARACTERS else UNKNOWN)
            for match in _TOKEN.finditer(normalize(chunk))
        ]
    )


_split_chunk_cached = lru_cache(maxsize=8192)(split_chunk)


def resolve_periods(tokens: Sequence[str], profile: LanguageProfile) -> list[str]:
    """Reclassify or drop the periods in `tokens` by the language of `profile`, which `tokenize` lacks."""
    resolved = list(tokens[:1])
    for word, token in pairwise(tokens):
        if token in (TITLE_DOT, ABBREVIATION_DOT) and word in profile.abbreviation_homographs:
            resolved.append(".")
        elif token != "." or word.lower() not in profile.unit_abbreviations:
            resolved.append(token)
    return resolved


def normalize(text: str) -> str:
    """Return `text` in NFC, with straight apostrophes and without ligatures."""
    if text.isascii() and "`" not in text:
        return text.replace("\0", "")
    return unicodedata.normalize("NFC", _STRAY_APOSTROPHE.sub("'", text).translate(_CANONICAL_CHARACTERS))


def is_word(token: str) -> bool:
    """Whether `token` can be a completion. Other tokens are only context."""
    return token.isalpha() or _IS_WORD(token) is not None


def fold(word: str) -> str:
    """Return `word` without case or combining diacritics: the key by which prefixes are matched."""
    lower = word.lower()
    return lower if lower.isascii() else unicodedata.normalize("NFD", lower).translate(_ACCENTS)


def remove_diacritics(word: str) -> str:
    """Return `word` in lower case without diacritics. Unlike `fold`, it also maps ø and ł."""
    folded = fold(word)
    return folded if folded.isascii() else folded.translate(_STROKES)


def to_lower_case(text: str) -> str:
    """`str.lower`, but with Turkish İ as one letter."""
    return text.lower().replace("i\u0307", "i")


def matches_prefix(word: str, prefix: str) -> bool:
    """Whether `word` starts with the lower-case `prefix`. A letter there also matches its accented forms."""
    word = to_lower_case(word)
    return word.startswith(prefix) or (
        len(word) >= len(prefix)
        and not word.isascii()
        and all(
            typed_letter in (letter, remove_diacritics(letter))
            for typed_letter, letter in zip(prefix, word, strict=False)
        )
    )
