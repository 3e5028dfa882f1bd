"""The smoothing methods besides Kneser-Ney. Sections are those of Chen and Goodman (1998), as in `smooth`."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from nextword_lsp.arrays import Floats, find_run_starts
from nextword_lsp.training.good_turing import compute_good_turing_counts, compute_katz_counts
from nextword_lsp.training.ngram_table import NgramTable
from nextword_lsp.training.smooth import KneserNey, SmoothingMethod

_MIN_MASS = 1e-9  # Less than this is rounding error.
_STUPID_BACKOFF_FACTOR = 0.4


@dataclass(frozen=True)
class Katz(SmoothingMethod):
    """Katz back-off with Good-Turing discounts (section 2.4)."""

    name = "katz"

    def estimate_order(
        self, ngrams: NgramTable, lower: Floats, count_of_counts: Counter[int]
    ) -> tuple[Floats, Floats]:
        return _distribute_remaining_mass(
            ngrams, _normalize_counts(ngrams, compute_katz_counts(count_of_counts, ngrams.counts)), lower
        )


@dataclass(frozen=True)
class GoodTuring(SmoothingMethod):
    """The input of `Interpolated`: each order's own estimate, with its sum in place of a back-off."""

    name = "good-turing"
    normalized = False

    def estimate_order(
        self, ngrams: NgramTable, lower: Floats, count_of_counts: Counter[int]
    ) -> tuple[Floats, Floats]:
        # The estimate is made for a whole order. Capping it keeps each single context's sum within one.
        probabilities = _normalize_counts(
            ngrams, np.minimum(compute_good_turing_counts(count_of_counts, ngrams.counts), ngrams.counts)
        )
        if ngrams.order == 1:
            return _distribute_remaining_mass(ngrams, probabilities, lower)
        return probabilities, ngrams.sum_by_context(probabilities)


@dataclass(frozen=True)
class Interpolated(SmoothingMethod):
    """Jelinek-Mercer interpolation (section 2.3) of Simple Good-Turing estimates.

    The mass that an order reserves for unseen n-grams, or its whole weight if the context is unseen, goes
    to the lower orders.
    """

    name = "interpolated"
    weights: tuple[float, ...]  # Positive, one per order, unigrams first. Only their ratios matter.

    def estimate_order(
        self, ngrams: NgramTable, lower: Floats, count_of_counts: Counter[int]
    ) -> tuple[Floats, Floats]:
        estimates, sums = GoodTuring().estimate_order(ngrams, lower, count_of_counts)
        if ngrams.order == 1:
            return estimates, sums
        return self.interpolate_order(
            ngrams.order, estimates, sums.take(ngrams.contexts), lower
        ), self.compute_backoffs(ngrams.order, sums)

    def interpolate_order(self, order: int, estimates: Floats, sums: Floats, lower: Floats) -> Floats:
        return self._get_relative_weight(order) * estimates + self.compute_backoffs(order, sums) * lower

    def compute_backoffs(self, order: int, sums: Floats) -> Floats:
        return 1 - self._get_relative_weight(order) * np.minimum(sums, 1)

    def _get_relative_weight(self, order: int) -> float:
        """The weight of `order` relative to orders 1 to `order`, for the recursive form of the sum."""
        return self.weights[order - 1] / sum(self.weights[:order])


@dataclass(frozen=True)
class StupidBackoff(SmoothingMethod):
    """Relative frequencies, times 0.4 for each order dropped (Brants and others 2007).

    As in every back-off model, dropping a context that the corpus lacks is free. That scales all of a
    context's scores alike, so no ranking changes.
    """

    name = "stupid-backoff"
    normalized = False

    def estimate_order(
        self, ngrams: NgramTable, lower: Floats, count_of_counts: Counter[int]
    ) -> tuple[Floats, Floats]:
        return _compute_frequencies(ngrams), np.full(len(ngrams.oldest_words), _STUPID_BACKOFF_FACTOR)


@dataclass(frozen=True)
class Frequency(SmoothingMethod):
    """Longest match first, by count: shorter matches back off to below a context's rarest successor."""

    name = "frequency"
    normalized = False

    def estimate_order(
        self, ngrams: NgramTable, lower: Floats, count_of_counts: Counter[int]
    ) -> tuple[Floats, Floats]:
        weighted_counts = ngrams.apply_weights(ngrams.counts)
        min_counts = np.minimum.reduceat(
            np.where(weighted_counts > 0, weighted_counts, 1), find_run_starts([ngrams.contexts])
        )
        return _compute_frequencies(ngrams), np.minimum(min_counts, 1) / (
            ngrams.sum_by_context(weighted_counts) + 1
        )


METHODS: dict[str, type[SmoothingMethod]] = {
    method.name: method for method in (KneserNey, Katz, Interpolated, StupidBackoff, Frequency)
}


def _normalize_counts(ngrams: NgramTable, adjusted_counts: Floats) -> Floats:
    totals = ngrams.sum_by_context(ngrams.apply_weights(ngrams.counts))
    return ngrams.apply_weights(adjusted_counts) / totals.take(ngrams.contexts)


def _compute_frequencies(ngrams: NgramTable) -> Floats:
    """Each n-gram's relative frequency in its context.

    Scores must be positive, so <unk>, if never seen, ranks just below the rarest word.
    """
    probabilities = _normalize_counts(ngrams, ngrams.counts.astype(np.float64))
    return np.where(
        probabilities > 0, probabilities, _STUPID_BACKOFF_FACTOR * probabilities[probabilities > 0].min()
    )


def _distribute_remaining_mass(
    ngrams: NgramTable, probabilities: Floats, lower: Floats
) -> tuple[Floats, Floats]:
    """Distribute each context's remaining mass over its unseen words, in proportion to `lower`."""
    is_seen = ngrams.counts > 0
    seen_mass, unseen_mass = ngrams.sum_by_context(probabilities), 1 - ngrams.sum_by_context(lower * is_seen)
    # Where nothing was discounted, add one pseudo-count, so that no probability is zero.
    remaining_mass = np.where(
        1 - seen_mass > _MIN_MASS, 1 - seen_mass, 1 / (ngrams.sum_by_context(ngrams.counts) + 1)
    )
    remaining_mass *= unseen_mass > _MIN_MASS  # A context that every word follows has no unseen words.
    backoffs = np.divide(
        remaining_mass, unseen_mass, out=np.ones_like(remaining_mass), where=remaining_mass > 0
    )
    rescaled = probabilities * ((1 - remaining_mass) / seen_mass).take(ngrams.contexts)
    return np.where(is_seen, rescaled, backoffs.take(ngrams.contexts) * lower), backoffs
