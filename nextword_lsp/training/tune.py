"""Finding interpolation weights on held-out text, by Nelder-Mead.

The corpus is counted before the search, for the held-out contexts alone. A step is then a few array sums.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nextword_lsp.arrays import Flags, Floats, Ints, find_top_k
from nextword_lsp.errors import NextwordError
from nextword_lsp.model.trie import Model
from nextword_lsp.model.vocabulary import UNKNOWN_ID, Vocabulary
from nextword_lsp.training.config import TrainingConfig
from nextword_lsp.training.encode import TokenStream
from nextword_lsp.training.estimate import estimate_model
from nextword_lsp.training.methods import GoodTuring, Interpolated
from nextword_lsp.training.ngram_table import NgramTable
from nextword_lsp.training.words import Corpus

Objective = Literal["likelihood", "top1"]
_MAX_SAMPLES = 20_000  # Enough for four free parameters.
_COMPETITORS_PER_ORDER = 8
_MAX_LOG_RATIO = 6.0  # Keeps every weight positive, also when printed.
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


def search_weights(
    corpus: Corpus, config: TrainingConfig, held_out: TokenStream, objective: Objective, workers: int = 1
) -> Interpolated:
    samples = HeldOutSamples.from_corpus(corpus, config, held_out, objective, workers)
    point = _maximize_metric(samples.compute_log_likelihood, np.zeros(config.order - 1))
    if objective == "top1":  # Accuracy is a step function, so start from the likelihood optimum.
        point = _maximize_metric(samples.compute_top1, point)
    return _build_method(point)


@dataclass(frozen=True)
class HeldOutSamples:
    """Held-out positions, with each order's estimate for the true token (first) and its competitors."""

    estimates: Floats  # order x sample x candidate
    sums: Floats  # order x sample x 1; zero where the corpus lacks the context.

    @classmethod
    def from_corpus(
        cls,
        corpus: Corpus,
        config: TrainingConfig,
        held_out: TokenStream,
        objective: Objective,
        workers: int = 1,
    ) -> Self:
        rows = _sample_ngrams(held_out, corpus.vocabulary, config.order, words_only=objective == "top1")
        hashes = _hash_contexts(rows)
        model = estimate_model(
            corpus,
            replace(config, method=GoodTuring(), max_bytes=None, min_count=1, min_sources=1),
            workers,
            select=lambda levels: _select_contexts(levels, hashes),
        )
        competitor_count = _COMPETITORS_PER_ORDER if objective == "top1" else 0
        estimates = np.zeros((config.order, len(rows), 1 + competitor_count * config.order), np.float32)
        sums = np.zeros((config.order, len(rows), 1), np.float32)
        top_unigrams = _find_top_words(
            model, np.arange(len(model.unigrams)), model.unigrams, competitor_count
        )
        for index, (*context, token) in enumerate(rows.tolist()):
            successors, competitors = [], set(top_unigrams)
            for depth, (level, node) in enumerate(model.match_context(context), 1):
                span = level.follower_slices[node]
                successors.append((level.followers[span], level.probabilities[span]))
                competitors.update(_find_top_words(model, *successors[-1], competitor_count))
                sums[depth, index] = level.backoffs.get_value(node)
            candidates = np.array([token, *sorted(competitors - {token})], model.levels[0].followers.dtype)
            estimates[0, index, : len(candidates)] = model.unigrams.take(candidates)
            for depth, (words, probabilities) in enumerate(successors, 1):
                positions = words.searchsorted(candidates).clip(max=len(words) - 1)
                estimates[depth, index, : len(candidates)] = probabilities[positions] * (
                    words[positions] == candidates
                )
        return cls(estimates, sums)

    def compute_log_likelihood(self, method: Interpolated) -> float:
        return float(np.log10(self._compute_scores(method)[:, 0], dtype=np.float64).mean())

    def compute_top1(self, method: Interpolated) -> float:
        scores = self._compute_scores(method)
        return float((scores[:, 0] > scores[:, 1:].max(axis=1)).mean())

    def _compute_scores(self, method: Interpolated) -> Floats:
        scores: Floats = self.estimates[0]
        for depth in range(1, len(self.estimates)):
            scores = method.interpolate_order(depth + 1, self.estimates[depth], self.sums[depth], scores)
        return scores


def _maximize_metric(metric: Callable[[Interpolated], float], start: Floats) -> Floats:
    from scipy.optimize import minimize

    simplex = np.vstack([start, start - np.eye(len(start))]).astype(np.float64)
    options: Any = {"initial_simplex": simplex, "xatol": 0.01, "fatol": 1e-5}

    def compute_loss(point: Floats) -> float:
        return -metric(_build_method(point))

    return np.asarray(minimize(compute_loss, simplex[0], method="Nelder-Mead", options=options).x)


def _build_method(log_ratios: Floats) -> Interpolated:
    """Build the method whose higher orders have weights of `exp(log_ratios)` relative to unigrams."""
    weights = np.exp([0, *log_ratios.clip(-_MAX_LOG_RATIO, _MAX_LOG_RATIO)])
    return Interpolated(tuple(float(f"{weight:.3g}") for weight in weights / weights.sum()))


def _sample_ngrams(held_out: TokenStream, vocabulary: Vocabulary, order: int, words_only: bool) -> Ints:
    """Sample evenly spaced n-grams that end in a token of `vocabulary`, one per row."""
    ids = vocabulary.get_ids([form.lower() for form in held_out.surface_forms]).take(held_out.tokens)
    if not (ids >= vocabulary.first_word_id).any():
        raise NextwordError("the held-out text has no word of the corpus; give --tune-on similar text")
    indices = np.flatnonzero(ids[1:] >= vocabulary.first_word_id if words_only else ids[1:] != UNKNOWN_ID)
    rows = sliding_window_view(np.pad(ids, (order - 2, 0)), order)
    return rows[indices[:: -(-len(indices) // _MAX_SAMPLES)]]


def _hash_contexts(rows: Ints) -> list[Ints]:
    """Return the unique context hashes of `rows` by length. A collision only keeps an unused context."""
    hashes: list[Ints] = [np.zeros(len(rows), np.uint64)]
    for column in rows.T[-2::-1]:
        hashes.append(_extend_hashes(hashes[-1], column))
    return [np.unique(length_hashes) for length_hashes in hashes[1:]]


def _select_contexts(levels: Sequence[NgramTable], context_hashes: Sequence[Ints]) -> list[Flags]:
    hashes: Ints = np.zeros(1, np.uint64)
    flags = []
    for ngrams, selected in zip(levels, context_hashes, strict=True):
        hashes = _extend_hashes(hashes.take(ngrams.parents), ngrams.oldest_words)
        flags.append(
            (selected.take(selected.searchsorted(hashes), mode="clip") == hashes).take(ngrams.contexts)
        )
    return flags


def _extend_hashes(hashes: Ints, words: Ints) -> Ints:
    return np.asarray(hashes * _HASH_FACTOR + words.astype(np.uint64))


def _find_top_words(model: Model, tokens: Ints, scores: Floats, count: int) -> list[int]:
    if not count:
        return []
    first = int(tokens.searchsorted(tokens.dtype.type(model.vocabulary.first_word_id)))
    return list(tokens[first + find_top_k(scores[first:], count)].tolist())
