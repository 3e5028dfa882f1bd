"""The facts of each language, loaded from `data/<code>.toml`."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import regex

from nextword_lsp.languages.dialect import DialectTable, load_dialect_table

_DATA_DIRECTORY = Path(__file__).with_name("data")
# In a data file a set is one string. Its entries are separated by whitespace, except in these fields.
_SEPARATORS = {
    **dict.fromkeys(("credential_labels", "ambiguous_labels", "closings"), ","),
    **dict.fromkeys(("sensitive_patterns", "offensive_patterns", "offensive_loanwords"), "\n"),
}
_NO_BREAK_SPACE = "\u00a0"

type Words = frozenset[str]
_EMPTY: Words = frozenset()


@dataclass(frozen=True, eq=False, repr=False)
class LanguageProfile:
    """One language's facts. Every key of a data file is a field. Words are in lower case unless noted."""

    code: str | None = None  # The data file's stem.
    name: str = ""  # In English. The bundled model is `<name in lower case>.nwm`.
    model_rank: int = 0  # The bundled model's order, from 1 for the default; 0 if none is bundled.
    frequent_words: Words = _EMPTY  # Eight words that identify the language of a user's model.
    stop_words: Words = _EMPTY

    # Tokenization. The tokenizer uses the union over all languages, so a change needs rebuilt models.
    titles: Words = _EMPTY  # Abbreviations that precede a name.
    abbreviations: Words = _EMPTY  # Neither set may hold a common word of any language.
    ordinal_suffixes: Words = _EMPTY
    decade_suffixes: Words = _EMPTY
    one_letter_pronouns: Words = _EMPTY  # In their mid-sentence case. They are not initials.
    contraction_suffixes: Words = _EMPTY  # Before these, a stray accent is read as an apostrophe.
    inclusive_endings: Words = _EMPTY  # Patterns of gender-inclusive endings, with their separator.

    # Corrections of that union for the context at the cursor, which need no rebuilt models.
    abbreviation_homographs: Words = _EMPTY  # Ordinary words that are abbreviations in another language.
    unit_abbreviations: Words = _EMPTY  # Their period is dropped, since it does not end a sentence.

    # Morphology.
    elisions: Words = _EMPTY  # Patterns of the words that lose a vowel to an apostrophe: "l" in "l'eau".
    enclitics: Words = _EMPTY  # Suffixes that attach to any noun, with their apostrophe.
    possessive: str = ""
    contraction_hosts: Words = _EMPTY  # After these, `possessive` is a contracted verb: "it's".
    plural_suffix: str = ""
    inflection_suffixes: Words = _EMPTY
    male_pronouns: Words = _EMPTY
    female_pronouns: Words = _EMPTY
    male_nouns: Words = _EMPTY
    female_nouns: Words = _EMPTY
    has_agreement: bool = False  # Whether word endings agree in gender and number.
    linking_elements: Words = _EMPTY  # Between the parts of a compound. Empty if compounds are not one word.
    attached_pronouns: Words = _EMPTY  # Single and combined, as they are written after a verb.
    # For each pattern of a verb form that takes them, the suffix that it has alone. The group "root" and
    # one of `verb_suffixes` must form another known word. The group "stress" is the stressed vowel.
    pronoun_hosts: Mapping[str, str] = field(default_factory=dict)
    verb_suffixes: Words = _EMPTY

    # Orthography.
    minor_words: Words = _EMPTY  # Lower case in title case. Empty if the language has no title case.
    spaced_punctuation: Words = _EMPTY  # Preceded by a no-break space.
    misspellings: Words = _EMPTY  # Those that are common enough to be in the bundled model.
    dialect_names: Sequence[str] = ()  # The language tags of the two columns of `<code>-dialects.txt`.
    # Patterns in a prefix, each with the letters that it may stand for.
    keyboard_spellings: Mapping[str, str] = field(default_factory=dict)
    apocopes: Words = _EMPTY  # Written with a final apostrophe, which is not part of their token.
    chat_spellings: Words = _EMPTY  # Frequent words that the models leave out as misspellings.

    # Letters. The patterns match the start of a line, in its case.
    salutations: str = ""
    formal_salutations: str = ""
    closing_starts: str = ""  # Those that identify the language.
    closings: Words = _EMPTY  # The phrases that end a letter.
    continues_after_salutation: bool = False  # After its comma, the first sentence starts in lower case.
    formal_pronouns: Words = _EMPTY  # Capitalized where they address the reader.
    informal_greeting: str = ""  # Precedes a mail addressee's first name.
    formal_greeting: str = ""  # Precedes the full name.

    # Patterns that match a whole word. A sensitive one may also match the one or two tokens before it.
    sensitive_patterns: Words = _EMPTY  # Self-harm, sexual violence, terrorism and accusations.
    offensive_patterns: Words = _EMPTY  # Obscenities and slurs.
    offensive_loanwords: Words = _EMPTY  # Offensive in every language that has `offensive_patterns`.

    # Secrets, which are detected with the union over all languages.
    function_words: Words = _EMPTY  # Three letters or more, and in no wallet's list of recovery words.
    credential_labels: Words = _EMPTY  # Without accents or punctuation.
    ambiguous_labels: Words = _EMPTY  # Labels that prose also uses in other senses.
    label_acronyms: Words = _EMPTY  # Ambiguous labels, in the case in which they are unambiguous.
    label_plurals: Words = _EMPTY  # Suffixes that any label may take.
    ordinary_titles: Words = _EMPTY  # Ambiguous labels that do not mean credentials even as a whole title.
    # Patterns of the words around a label.
    title_connectors: Words = _EMPTY  # "Passwords for work"
    title_containers: Words = _EMPTY  # "Password list"
    owner_prepositions: Words = _EMPTY  # "The password of the router is x"
    value_prepositions: Words = _EMPTY  # "I changed the password to x"
    copulas: Words = _EMPTY  # "The password is x"
    contracted_copulas: Words = _EMPTY  # "The password's x"

    def split_elision(self, word: str) -> tuple[str, str]:
        """Split "l'eau" into "l'" and "eau". The first part is "" if `word` has no elision."""
        match = self._elision_regex.fullmatch(word) if "'" in word else None
        return (match[1], match[2]) if match else ("", word)

    def split_clitics(self, word: str) -> tuple[str, str, str]:
        """Split `word` into its elision, stem and enclitic. An absent clitic is ""."""
        if "'" not in word:
            return "", word, ""
        enclitic = next(filter(word.endswith, self.enclitics), "")
        return *self.split_elision(word.removesuffix(enclitic)), enclitic

    def get_space_before(self, punctuation: str) -> str:
        """Return the whitespace to write between a word and `punctuation`."""
        return _NO_BREAK_SPACE if punctuation in self.spaced_punctuation else ""

    def is_salutation(self, line: str) -> bool:
        """Whether `line` starts as a letter does."""
        return _matches_start(self.salutations, line) or self.is_formal_salutation(line)

    def is_formal_salutation(self, line: str) -> bool:
        return _matches_start(self.formal_salutations, line)

    def is_closing(self, line: str) -> bool:
        return _matches_start(self.closing_starts, line)

    @cached_property
    def dialects(self) -> DialectTable:
        """The spelling variants, which are empty without `dialect_names`."""
        return load_dialect_table(
            _DATA_DIRECTORY / f"{self.code}-dialects.txt" if self.dialect_names else None
        )

    @cached_property
    def sensitive_regex(self) -> regex.Pattern[str]:
        """For `fullmatch` on tokens joined by spaces."""
        return regex.compile(join_patterns(self.sensitive_patterns))

    @cached_property
    def offensive_regex(self) -> regex.Pattern[str]:
        """For `fullmatch` on one word."""
        loanwords = ALL_LANGUAGES.offensive_loanwords if self.offensive_patterns else _EMPTY
        return regex.compile(join_patterns(self.offensive_patterns | loanwords))

    @cached_property
    def _elision_regex(self) -> regex.Pattern[str]:
        return regex.compile(rf"(?i)((?:{join_patterns(self.elisions)})')([aeiouyhœæà-ü].*|)")


def join_patterns(patterns: Iterable[str]) -> str:
    """Return the alternation of `patterns`, longer before its prefix. It never matches if they are empty."""
    return "|".join(sorted(patterns, reverse=True)) or "(?!)"


def _matches_start(pattern: str, line: str) -> bool:
    return bool(pattern and re.match(rf"(?:{pattern})\b", line))


def _load_profile(path: Path) -> LanguageProfile:
    values = tomllib.loads(path.read_text("utf-8"))
    for name in values.keys() & _SET_FIELDS:
        values[name] = frozenset(filter(None, map(str.strip, values[name].split(_SEPARATORS.get(name)))))
    return LanguageProfile(path.stem, **values)


def _merge_profiles(profiles: list[LanguageProfile]) -> LanguageProfile:
    """Return the union of each set, and the first non-empty value of each of `_MERGED_STRINGS`."""
    values: dict[str, Any] = {}
    for name in (*_SET_FIELDS, *_MERGED_STRINGS):
        column = [getattr(profile, name) for profile in profiles]
        values[name] = _EMPTY.union(*column) if name in _SET_FIELDS else next(filter(None, column), "")
    return LanguageProfile(**values)


_SET_FIELDS = {each.name for each in fields(LanguageProfile) if each.default is _EMPTY}
_MERGED_STRINGS = ("possessive", "plural_suffix")
_profiles = sorted(
    map(_load_profile, _DATA_DIRECTORY.glob("*.toml")),
    key=lambda profile: (not profile.model_rank, profile.model_rank, profile.code),
)
# By code. The languages with a bundled model come first, in the order of `model_rank`.
PROFILES = {str(profile.code): profile for profile in _profiles}
DEFAULT_LANGUAGE = next(iter(PROFILES))
# For code that runs before the language is known: the tokenizer, the indexes and secret detection.
ALL_LANGUAGES = _merge_profiles(_profiles)
INCLUSIVE_ENDING = rf"(?:{join_patterns(ALL_LANGUAGES.inclusive_endings)})(?!\w|\*\w)"
# An unidentified language keeps the clitics of all languages, and has no other facts.
_UNIDENTIFIED = LanguageProfile(
    elisions=ALL_LANGUAGES.elisions, enclitics=ALL_LANGUAGES.enclitics, possessive=ALL_LANGUAGES.possessive
)


def get_profile(code: str | None) -> LanguageProfile:
    """Return the profile for `code`, or that of an unidentified language."""
    return PROFILES.get(code or "", _UNIDENTIFIED)
