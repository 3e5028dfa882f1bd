"""An n-gram model as a source of words. A context is evaluated once; a prefix selects a range of its ids."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from nextword_lsp.arrays import Flags, Floats, Ints, concatenate_ranges, find_top_k
from nextword_lsp.model.scoring import score_spellings
from nextword_lsp.model.trie import Level, Model
from nextword_lsp.model.vocabulary import UNKNOWN_ID
from nextword_lsp.sources.agreement import AgreementModel
from nextword_lsp.spelling.error_model import score_typos
from nextword_lsp.spelling.search import FuzzyIndex, build_signatures
from nextword_lsp.text.tokens import fold, matches_prefix, to_lower_case

_SIGNATURE_BATCH_SIZE, _MAX_FUZZY_WORDS = 1024, 70_000
_UNKNOWN_FRACTION_PER_LETTER = 0.1  # The fraction of unknown words that match one more letter.
# P(the case of a prefix's first letter | word), indexed by the word's capitalization rate (0 to 255).
_UPPER_CASE_LIKELIHOODS = np.linspace(0.01, 1, 256, dtype=np.float32)
_LOWER_CASE_LIKELIHOODS = np.linspace(1, 0.05, 256, dtype=np.float32)


class NgramSource:
    """An n-gram model, with the lookup tables that depend on nothing else."""

    def __init__(self, model: Model, has_agreement: bool = False) -> None:
        self._has_agreement = has_agreement and model.normalized and model.order > 1
        self.model, self.vocabulary = model, model.vocabulary
        self.match_prefix = lru_cache(maxsize=1024)(self._match_prefix)
        self.get_word = lru_cache(maxsize=8192)(self._get_word)
        self._signature_blocks: list[Ints] = []

    @cached_property
    def agreement(self) -> AgreementModel | None:
        return AgreementModel(self.model) if self._has_agreement else None

    def index_next_batch(self) -> bool:
        """Build the fuzzy index for about a millisecond. Returns whether there may be more."""
        if "_fuzzy_index" in vars(self):
            return False
        if not self._add_signature_block():
            _ = self._fuzzy_index
            # These load their tables and libraries before a keystroke needs them.
            score_typos("a", ["a"])
            score_spellings(self.vocabulary, "zq")
        return True

    def _add_signature_block(self) -> bool:
        start = len(self._signature_blocks) * _SIGNATURE_BATCH_SIZE
        if not len(ids := self._fuzzy_ids[start:][:_SIGNATURE_BATCH_SIZE]):
            return False
        starts, stops = (self.vocabulary.spelling_starts.take(ids + shift) for shift in (0, 1))
        letters = self.vocabulary.letters.take(concatenate_ranges(starts, stops + 1), mode="clip")
        letters[(stops - starts + 1).cumsum() - 1] = ord("\n")
        self._signature_blocks.append(build_signatures(letters[:-1].tobytes().decode().split("\n")))
        return True

    def find_fuzzy_ids(self, prefix: str, scores: Floats, count: int, min_probability: float) -> Ints:
        """Return the ids of the words that `prefix` may misspell. `scores` are the priors, by id."""
        ids = self._fuzzy_ids
        is_contiguous = len(ids) < _MAX_FUZZY_WORDS
        priors = scores[self.vocabulary.first_word_id :] if is_contiguous else scores.take(ids)
        return ids.take(self._fuzzy_index.find_candidates(prefix, priors, count, min_probability))

    @cached_property
    def _fuzzy_ids(self) -> Ints:
        """The words that are corrected towards: in a large vocabulary, only the commonest."""
        first_id = self.vocabulary.first_word_id
        if len(self.vocabulary) - first_id <= _MAX_FUZZY_WORDS:
            return np.arange(first_id, len(self.vocabulary))
        top = np.argpartition(self.model.unigrams[first_id:], -_MAX_FUZZY_WORDS)[-_MAX_FUZZY_WORDS:]
        return np.sort(top) + first_id

    @cached_property
    def _fuzzy_index(self) -> FuzzyIndex:
        while self._add_signature_block():
            pass
        blocks, self._signature_blocks = self._signature_blocks, []
        return FuzzyIndex(np.hstack(blocks))

    def _get_word(self, word_id: int) -> str:
        return self.vocabulary.get_surface_form(word_id).lower()

    def _match_prefix(self, prefix: str) -> tuple[slice, Flags | None]:
        """Return the ids that match the lower-case `prefix`, and which have its diacritics, if it has any."""
        id_range = self.vocabulary.find_prefix_range(prefix)
        if fold(prefix) == prefix:
            return id_range, None
        forms = map(self.vocabulary.get_surface_form, range(id_range.start, id_range.stop))
        return id_range, np.array([matches_prefix(form, prefix) for form in forms], np.bool_)


class PrefixMatch(NamedTuple):
    """The part of a next-token distribution that matches a prefix."""

    first_id: int
    scores: Floats  # P(word, prefix | context), from `first_id` on.
    unknown_mass: float  # The same for all the words that the model lacks.
    total_mass: float


class NextTokenDistribution:
    """One model's P(token | `tokens`)."""

    def __init__(self, ngrams: NgramSource, tokens: Sequence[str], is_case_informative: bool) -> None:
        self.ngrams, self._is_case_informative = ngrams, is_case_informative
        self.context_ids = ngrams.model.encode_context(tokens)
        self.scores = ngrams.model.compute_distribution(self.context_ids)
        if ngrams.agreement:
            self.scores = ngrams.agreement.rescore(self.scores, self.context_ids[-1])
        self._prefix_matches: dict[str, PrefixMatch] = {}

    @cached_property
    def word_probability(self) -> float:
        """The probability that a word comes next, rather than punctuation or a number."""
        other_mass = self.scores[: self.ngrams.vocabulary.first_word_id].sum() - self.scores[UNKNOWN_ID]
        return 1 - float(other_mass) / self._total_mass

    @property
    def previous_unigram(self) -> float:
        return self.ngrams.model.unigrams.item(self.context_ids[-1]) if self.context_ids else 1.0

    def get_probability(self, token: str) -> float:
        token_id = self.ngrams.vocabulary.get_id(token)
        return 0 if token_id == UNKNOWN_ID else self.scores.item(token_id) / self._total_mass

    def has_trigram(self, word: str) -> bool:
        """Whether the model stores `word` after the last two tokens of the context."""
        word_id = self.ngrams.vocabulary.get_id(word)
        return word_id != UNKNOWN_ID and len(self.successors) > 1 and word_id in self.successors[1][1]

    def match_prefix(self, prefix: str) -> PrefixMatch:
        if prefix not in self._prefix_matches:
            id_range, has_diacritics = self.ngrams.match_prefix(to_lower_case(prefix))
            scores = self.weight_by_case(self.scores[id_range], id_range, prefix)
            if has_diacritics is not None:
                scores = scores * has_diacritics
            unknown = max(self.scores.item(UNKNOWN_ID) * _UNKNOWN_FRACTION_PER_LETTER ** len(prefix), 1e-30)
            total = float(scores.sum()) + unknown
            self._prefix_matches[prefix] = PrefixMatch(id_range.start, scores, unknown, total)
        return self._prefix_matches[prefix]

    def get_top_words(self, prefix: str, count: int) -> dict[str, float]:
        """Return the likeliest lower-case words that start with `prefix`, with their scores."""
        first_id, scores, *_ = self.match_prefix(prefix)
        get_word = self.ngrams.get_word
        return {
            get_word(first_id + index): scores.item(index) for index in find_top_k(scores, count).tolist()
        }

    def find_fuzzy_matches(self, prefix: str, count: int, min_probability: float) -> dict[str, float]:
        """Return the lower-case words that `prefix` may mean despite typos, with their probabilities."""
        top_ids = self.ngrams.find_fuzzy_ids(prefix, self.scores, count, min_probability).tolist()
        return {self.ngrams.get_word(word_id): self.scores.item(word_id) for word_id in top_ids}

    def weight_by_case(self, scores: Floats, ids: slice | Ints, prefix: str) -> Floats:
        if not (prefix and self._is_case_informative):
            return scores
        likelihoods = _UPPER_CASE_LIKELIHOODS if prefix[0].isupper() else _LOWER_CASE_LIKELIHOODS
        return scores * likelihoods.take(self.ngrams.vocabulary.capital_shares[ids])

    @cached_property
    def context_nodes(self) -> list[tuple[Level, int]]:
        """The trie's node for each suffix of the context that it stores, shortest suffix first."""
        return list(self.ngrams.model.match_context(self.context_ids))

    @cached_property
    def successors(self) -> list[tuple[int, Ints]]:
        """For each of `context_nodes`, the offset of its successors in their level, and their ids."""
        spans = [(level, level.follower_slices[node]) for level, node in self.context_nodes]
        return [(span.start, level.followers[span]) for level, span in spans]

    @cached_property
    def _total_mass(self) -> float:
        return float(self.scores.sum())


class WordScores:
    """One distribution's scores for some candidates, the last of which stands for all other words."""

    def __init__(
        self,
        distribution: NextTokenDistribution,
        words: Sequence[str],
        prefix: str,
        weights: Floats,
        is_inexact: Flags,
        listed_priors: Floats | None = None,
    ) -> None:
        """Score lower-case `words`, whose probabilities are multiplied by `weights`.

        `is_inexact` marks those that do not start with `prefix`, and so add to its probability.
        `listed_priors` are the dictionaries' probabilities, which are added to the model's.
        """
        model, match = distribution.ngrams.model, distribution.match_prefix(prefix)
        self.distribution, self._ids = distribution, (ids := model.vocabulary.get_ids(words))
        self.probabilities, self.unigrams = distribution.scores.take(ids), model.unigrams.take(ids)
        self.capitalization_rates = model.vocabulary.capital_shares.take(ids) / 255
        is_known, exact_mass = ids != UNKNOWN_ID, match.total_mass
        joint = distribution.weight_by_case(self.probabilities, ids, prefix)
        joint = np.where(is_known, joint, match.unknown_mass) * weights
        if listed_priors is not None:
            is_new = (listed_priors > 0) & ~is_known
            joint = joint * ~is_new + listed_priors * weights
            self.probabilities = self.probabilities * ~is_new + listed_priors
            self.unigrams = self.unigrams * ~is_new + listed_priors
            self._ids = np.where(is_new, -1, ids)  # A listed word does not share the n-grams of UNKNOWN.
            is_known |= is_new
            exact_mass += float(listed_priors * weights @ ~is_inexact)
        self.prefix_probability = exact_mass + float(joint @ is_inexact)
        self.exact_fraction = exact_mass / self.prefix_probability  # The part that assumes no typo.
        self.match_count = len(match.scores)  # Where many known words match, many unknown ones do too.
        # P(candidate | context, prefix), with the unknown words' mass, and the remainder for the last ...
        self.smoothed_posteriors: Floats = joint / self.prefix_probability
        self.posteriors: Floats = self.smoothed_posteriors * is_known  # ... and with 0 for an unknown word.
        self.smoothed_posteriors[-1] = max(1 - float(self.posteriors.sum()), 0)

    @property
    def bigrams(self) -> Floats:
        """P(word | the previous token)."""
        if not self._successor_matches or not (match := self._successor_matches[0]):
            return self.unigrams
        (level, node), (offsets, is_stored) = self.distribution.context_nodes[0], match
        stored = level.probabilities[offsets]
        return np.where(is_stored, stored, self.unigrams * level.backoffs.get_value(node))

    @property
    def matched_lengths(self) -> Ints | int:
        """How many suffixes of the context the model stores each word after."""
        return sum((match[1].view(np.int8) for match in self._successor_matches if match), 0)

    @cached_property
    def _successor_matches(self) -> list[tuple[Ints, Flags] | None]:
        """For each context node that has successors: each word's offset in its level, and if it is there."""
        matches: list[tuple[Ints, Flags] | None] = []
        for start, successors in self.distribution.successors:
            indexes = successors[:-1].searchsorted(self._ids.astype(successors.dtype))
            matches.append(
                (indexes + start, successors.take(indexes) == self._ids) if len(successors) else None
            )
        return matches
