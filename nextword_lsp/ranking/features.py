"""The mixer's inputs: tables of named features. Each gives one value per candidate, or one for all.

An absent source's features are zero. A change here needs a refit (docs/architecture.md).
"""

from collections.abc import Callable, Container
from functools import cached_property
from math import log, log1p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nextword_lsp.arrays import Flags, Floats
from nextword_lsp.neural import NeuralPrediction
from nextword_lsp.ranking.candidate import Candidate, Source
from nextword_lsp.ranking.context import PredictionContext
from nextword_lsp.sources.ngram import NextTokenDistribution, WordScores
from nextword_lsp.sources.open_documents import cache
from nextword_lsp.sources.open_documents.cache import CACHES, CacheCounts
from nextword_lsp.text.case import CasePosition
from nextword_lsp.text.tokens import BOUNDARY, UNKNOWN

OTHER = Candidate(UNKNOWN, UNKNOWN)  # Stands for every word that is not a candidate.
OVERLOOK_PROBABILITY = 0.2  # That the user types past an offer of the intended word.
_EPSILON = 1e-9
_AFFIXED_SOURCES = (Source.CLITIC, Source.FORMATION)
# Limits that keep a feature within the range that the mixer was fitted on.
_MAX_PREFIX_LENGTH, _MAX_WORD_LENGTH, _MAX_MATCH_COUNT = 6, 12, 50
_MAX_UNKNOWN_RATE, _MAX_TOKEN_COUNT, _MAX_LOG_RATIO = 0.12, 20_000, 12

# Weights that were fitted with other values are refused.
CONSTANTS = {
    "overlook_probability": OVERLOOK_PROBABILITY,
    "epsilon": _EPSILON,
    "max_prefix_length": _MAX_PREFIX_LENGTH,
    "max_word_length": _MAX_WORD_LENGTH,
    "max_match_count": _MAX_MATCH_COUNT,
    "max_unknown_rate": _MAX_UNKNOWN_RATE,
    "max_token_count": _MAX_TOKEN_COUNT,
    "max_log_ratio": _MAX_LOG_RATIO,
    "trigger_span": cache.TRIGGER_SPAN,
    "half_weight_distance": cache.HALF_WEIGHT_DISTANCE,
    "other_document_weight": cache.OTHER_DOCUMENT_WEIGHT,
    "stem_bytes": cache.STEM_BYTES,
}


class CandidateSet:
    """The candidates for one prefix, ending with OTHER, as columns."""

    def __init__(
        self, context: PredictionContext, prefix: str, candidates: list[Candidate], rejected: Container[str]
    ) -> None:
        """`rejected` holds the lower-case offers that the user has typed past."""
        self.context, self.prefix, self.candidates = context, prefix, candidates
        (
            texts,
            self.stems,
            sources,
            *log_probabilities,
            continuations,
            self.span_counts,
            self.is_whole_word,
            self.phonetic_distances,
        ) = zip(*candidates, OTHER, strict=True)
        self.texts: tuple[str, ...] = texts
        self.typo_log_probabilities, self.extension_log_probabilities = np.array(log_probabilities, float)
        self.weights = np.exp(self.typo_log_probabilities + self.extension_log_probabilities)
        self.lengths = np.array([*map(len, texts)])
        self.is_correction = np.array([source is Source.CORRECTION for source in sources])
        self.is_affixed = np.array([source in _AFFIXED_SOURCES for source in sources])
        self.is_rejected = np.array(
            [text + rest.lower() in rejected for text, rest in zip(texts, continuations, strict=True)]
        )

    @cached_property
    def model_scores(self) -> WordScores:
        dictionaries = self.context.sources.dictionaries
        return self.score_with(
            self.context.model, dictionaries.get_priors(self.stems) if dictionaries else None
        )

    @cached_property
    def right_context_log_ratios(self) -> Floats:
        if not (right_context := self.context.right_context):
            return np.zeros(len(self.texts))
        log_ratios = [*map(right_context.get_log_ratio, self.stems[:-1]), 0]
        return np.minimum(log_ratios, _MAX_LOG_RATIO)

    def score_with(
        self, distribution: NextTokenDistribution, listed_priors: Floats | None = None
    ) -> WordScores:
        return WordScores(
            distribution,
            self.stems,
            self.prefix,
            self.weights,
            self.is_correction | self.is_affixed,
            listed_priors,
        )

    def compute_posteriors(self, joint: Floats) -> Floats:
        """Apply the right context and the rejections to P(candidate, prefix), and normalize."""
        scores = joint * np.exp(self.right_context_log_ratios) * OVERLOOK_PROBABILITY**self.is_rejected
        posteriors: Floats = scores / max(scores.sum(), 1e-300)
        return posteriors


class _NeuralScores(NamedTuple):
    posteriors: Floats
    is_unscored: Flags
    is_estimate: list[bool]  # Whether only the first subwords were scored.
    prefix_probability: float


type _Table[T] = dict[str, Callable[[T], ArrayLike]]

_CANDIDATE_FEATURES: _Table[CandidateSet] = {
    "length": lambda c: np.minimum(c.lengths, _MAX_WORD_LENGTH),
    "equals_prefix": lambda c: (c.lengths == len(c.prefix)) & ~c.is_correction,
    "is_other": lambda c: [text == UNKNOWN for text in c.texts],
    "prefix_length": lambda c: min(len(c.prefix), _MAX_PREFIX_LENGTH),
    "prefix_is_empty": lambda c: not c.prefix,
    "prefix_is_capitalized": lambda c: c.prefix[:1].isupper(),
    "starts_sentence": lambda c: c.context.position is not CasePosition.INSIDE,
    "after_capital": lambda c: c.context.previous[0].isupper(),
    "starts_paragraph": lambda c: c.context.previous == BOUNDARY,
    "after_punctuation": lambda c: not c.context.previous[0].isalpha(),
    "prefix_excess_length": lambda c: min(max(len(c.prefix) - _MAX_PREFIX_LENGTH, 0), _MAX_PREFIX_LENGTH),
    "equals_previous": lambda c: [*map(c.context.previous.lower().__eq__, c.texts)],
    "is_correction": lambda c: c.is_correction,
    "typo_log_probability": lambda c: c.typo_log_probabilities,
    "exact_fraction": lambda c: c.model_scores.exact_fraction - 1,
    "is_affixed": lambda c: c.is_affixed,
    "extension_log_probability": lambda c: c.extension_log_probabilities * ~c.is_affixed,
    "span_log_count": lambda c: np.log1p(c.span_counts),
    "is_rejected": lambda c: c.is_rejected,
    "log_rejected_count": lambda c: log1p(np.count_nonzero(c.is_rejected)),
}
_CORRECTION_FEATURES: _Table[CandidateSet] = {
    "is_whole_word": lambda c: c.is_whole_word,
    "phonetic_distance": lambda c: c.phonetic_distances,
    "is_split": lambda c: c.is_correction & (c.extension_log_probabilities < 0),
    "keeps_initial": lambda c: c.is_correction & [text[0] == c.prefix[0].lower() for text in c.texts],
    "corrects_known_word": lambda c: c.is_correction * c.context.is_known(c.prefix),
}
# After a line of dialogue that ends in "?" or "!", where a speech tag may follow.
_SPEECH_FEATURES: _Table[CandidateSet] = {
    "after_dialogue": lambda _: True,
    "speech_tag_log_ratio": lambda c: [*map(c.context.get_speech_tag_log_ratio, c.stems)],
}
_CLOSING_FEATURES: _Table[CandidateSet] = {
    "continues_closing": lambda c: [text in c.context.closing_words for text in c.texts],
}
_RIGHT_CONTEXT_FEATURES: _Table[CandidateSet] = {
    "right_context_log_ratio": lambda c: c.right_context_log_ratios,
    "before_word": lambda c: c.context.following[0][0].isalpha(),
    "before_punctuation": lambda c: not c.context.following[0][0].isalpha(),
    "equals_next": lambda c: [*map(c.context.following[0].lower().__eq__, c.texts)],
}
# Once for the language's model, and once for the workspace's.
_NGRAM_FEATURES: _Table[WordScores] = {
    "log_posterior": lambda s: np.log(s.smoothed_posteriors + _EPSILON),
    "log_probability": lambda s: np.log(s.probabilities + _EPSILON),
    "log_bigram": lambda s: np.log(s.bigrams + _EPSILON),
    "log_unigram": lambda s: np.log(s.unigrams + _EPSILON),
    "posterior": lambda s: s.posteriors,
    "is_unknown": lambda s: s.posteriors == 0,
    "capitalization_rate": lambda s: s.capitalization_rates,
    "matched_length": lambda s: s.matched_lengths,
    "context_length": lambda s: len(s.distribution.context_nodes),
    "prefix_log_probability": lambda s: log(s.prefix_probability),
    "log_match_count": lambda s: log1p(min(s.match_count, _MAX_MATCH_COUNT)),
    "max_posterior": lambda s: float(s.posteriors.max()),
    "previous_log_unigram": lambda s: log(s.distribution.previous_unigram + _EPSILON),
}
# Each gives one row for each of CACHES.
_CACHE_FEATURES: _Table[CacheCounts] = {
    "log_weight": lambda c: np.log1p(10 * c.weights),
    "fraction": lambda c: c.weights / (c.totals + 0.5),
    "log_total": lambda c: np.log1p(c.totals),
}
_DOCUMENT_FEATURES: _Table[CacheCounts] = {
    "log_count": lambda c: np.log1p(c.counts * min(1, _MAX_TOKEN_COUNT / (c.token_count + 1))),
    "is_used": lambda c: c.counts > 0,
    "log_stem_weight": lambda c: np.log1p(3 * c.stem_weights),
    "capitalization_rate": lambda c: c.capitalization_rates,
    "unknown_rate": lambda c: min(c.style.unknown_rate, _MAX_UNKNOWN_RATE),
    "word_length": lambda c: c.style.word_length,
    "log_token_count": lambda c: log1p(min(c.token_count, _MAX_TOKEN_COUNT)),
}
_NEURAL_FEATURES: _Table[_NeuralScores] = {
    "log_posterior": lambda s: np.log(s.posteriors + 100 * _EPSILON),
    "posterior": lambda s: s.posteriors,
    "is_unscored": lambda s: s.is_unscored,
    "is_estimate": lambda s: s.is_estimate,
    "prefix_log_probability": lambda s: log(s.prefix_probability + _EPSILON),
}

BASE_FEATURE_NAMES = [
    *_CANDIDATE_FEATURES,
    *_CORRECTION_FEATURES,
    *_SPEECH_FEATURES,
    *_CLOSING_FEATURES,
    *_RIGHT_CONTEXT_FEATURES,
    *(f"{source}.{name}" for source in ("model", "workspace") for name in _NGRAM_FEATURES),
    *(f"{cache}.{name}" for name in _CACHE_FEATURES for cache in CACHES),
    *(f"documents.{name}" for name in _DOCUMENT_FEATURES),
]
NEURAL_FEATURE_NAMES = [f"neural.{name}" for name in _NEURAL_FEATURES]


def compute_features(candidates: CandidateSet, prediction: NeuralPrediction | None) -> Floats:
    """Return a row for each candidate, with the neural columns if there is a neural `prediction`."""
    context = candidates.context
    counts = context.cache and context.cache.count_words(candidates.stems)
    groups: list[tuple[_Table[Any], object, int]] = [
        (_CANDIDATE_FEATURES, candidates, 1),
        (_CORRECTION_FEATURES, candidates if candidates.is_correction.any() else None, 1),
        (_SPEECH_FEATURES, candidates if context.follows_dialogue else None, 1),
        (_CLOSING_FEATURES, candidates if context.closing_words else None, 1),
        (_RIGHT_CONTEXT_FEATURES, context.right_context and candidates, 1),
        (_NGRAM_FEATURES, candidates.model_scores, 1),
        (_NGRAM_FEATURES, context.workspace and candidates.score_with(context.workspace), 1),
        (_CACHE_FEATURES, counts, len(CACHES)),
        (_DOCUMENT_FEATURES, counts, 1),
    ]
    if prediction:
        groups.append((_NEURAL_FEATURES, _score_with_neural(candidates, prediction), 1))
    row_count = len(BASE_FEATURE_NAMES) + len(_NEURAL_FEATURES) * bool(prediction)
    table, row = np.zeros((row_count, len(candidates.texts)), np.float32), 0
    for features, inputs, height in groups:
        end = row + height * len(features)
        if inputs is not None:
            block = table[row:end] if height == 1 else table[row:end].reshape(len(features), height, -1)
            for index, feature in enumerate(features.values()):
                block[index] = feature(inputs)
        row = end
    return table.T


def _score_with_neural(candidates: CandidateSet, prediction: NeuralPrediction) -> _NeuralScores:
    """Where the neural model has no score for a correction or a clitic, the n-gram model's is used."""
    probabilities = dict.fromkeys(candidates.texts, 0.0)
    for surface_form, probability in prediction.word_probabilities.items():
        if (word := surface_form.lower()) in probabilities:
            probabilities[word] += probability
    estimated = {surface_form.lower() for surface_form in prediction.estimated_words}
    remainder = max(1 - sum(value for word, value in probabilities.items() if word not in estimated), 0)
    joint = np.array([*map(probabilities.__getitem__, candidates.texts)]) * prediction.prefix_probability
    is_unscored, scores = joint == 0, candidates.model_scores
    ngram_joint = scores.smoothed_posteriors * scores.prefix_probability
    joint *= np.where(candidates.is_affixed, 1, candidates.weights)
    joint = np.where(is_unscored & (candidates.is_correction | candidates.is_affixed), ngram_joint, joint)
    joint[-1] = ngram_joint[-1] if expects_typo(candidates) else remainder * prediction.prefix_probability
    is_estimate = [text in estimated for text in candidates.texts]
    return _NeuralScores(
        candidates.compute_posteriors(joint), is_unscored, is_estimate, prediction.prefix_probability
    )


def expects_typo(candidates: CandidateSet) -> bool:
    """Whether the corrections outweigh the exact matches, so that the neural model gets no prefix."""
    return bool(candidates.model_scores.smoothed_posteriors @ candidates.is_correction > 0.5)
