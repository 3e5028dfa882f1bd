"""The record that every source of candidates returns."""

from enum import Enum, auto
from typing import NamedTuple


class Source(Enum):
    """How a candidate was derived from its word."""

    WORD = auto()
    CORRECTION = auto()
    CLITIC = auto()
    FORMATION = auto()  # A compound, or a verb with pronouns.
    TERM = auto()
    SENTENCE = auto()


class Candidate(NamedTuple):
    """One hypothesis of what the user is typing."""

    text: str  # One word, in lower case.
    stem: str  # The word that the sources score: `text` without a clitic.
    source: Source = Source.WORD
    typo_log_probability: float = 0  # log P(prefix | text).
    extension_log_probability: float = 0  # log P(this clitic or continuation, or none | stem).
    continuation: str = ""  # The rest of a span, as the user wrote it, or the word after a missed space.
    span_count: int = 0
    is_whole_word: bool = False  # Whether a correction assumes that the prefix is all of it.
    phonetic_distance: int = 0
