"""The options that determine the result of a training run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from nextword_lsp.training.smooth import KneserNey, SmoothingMethod


class ListedWord(NamedTuple):
    """An entry of a frequency list from outside the corpus."""

    surface_form: str
    capital_fraction: float
    probability: float  # The sum over the list is the list's weight in the unigram distribution.


@dataclass(frozen=True)
class TrainingConfig:
    """The options of `train`."""

    order: int = 4
    method: SmoothingMethod = field(default_factory=KneserNey)
    each_line: bool = False
    max_bytes: int | None = 40_000_000
    max_words: int = 250_000
    max_surface_forms: int = 2**31  # Per process; further surface forms become <unk>.
    min_count: int = 1  # For n-grams of two words or more.
    min_word_count: int = 1
    # Above 1, for a model to distribute: keep only the words that occur in at least `min_sources` sources,
    # and only the n-grams that occur in two.
    min_sources: int = 1
    # Apply `min_sources` only to names: a small corpus needs its single-source words and n-grams.
    only_names_need_sources: bool = False
    # By lower-case word. These join the vocabulary, in addition to the corpus's `max_words`.
    word_list: Mapping[str, ListedWord] = field(default_factory=dict)


@dataclass(frozen=True)
class SourceConfig:
    """The training options of one file of the corpus."""

    weight: float = 1.0
    proofread: bool = False  # If any source is proofread, suspected misspellings must occur in one.
