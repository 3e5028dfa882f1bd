"""Stage 5. In: one order's counts. Out: a probability for each n-gram and a back-off for each context.

Equation numbers are those of Chen and Goodman, "An Empirical Study of Smoothing Techniques for Language
Modeling" (1998).
"""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from nextword_lsp.arrays import Floats, Ints
from nextword_lsp.training.ngram_table import NgramTable

_FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)  # KenLM's, for a corpus too small or too repetitive for the estimate.


class SmoothingMethod(ABC):
    """A smoothing method, in back-off form."""

    name: ClassVar[str]
    normalized: ClassVar[bool] = True  # Whether each context's scores sum to one.
    max_single_source_order: ClassVar[int] = (
        0  # If set, an n-gram of a higher order must occur in two sources.
    )

    def get_counts(self, ngrams: NgramTable) -> Ints:
        """The counts that this method smooths."""
        return ngrams.counts

    @abstractmethod
    def estimate_order(
        self, ngrams: NgramTable, lower: Floats, count_of_counts: Counter[int]
    ) -> tuple[Floats, Floats]:
        """Return the probability of each n-gram and the back-off of each context, all positive.

        `lower` is the probability of each n-gram's suffix. `count_of_counts[c]` is the number of n-grams of
        this order, in all partitions, with count c. Unigrams come as one context over a uniform `lower`, and
        only they may have a count of zero.
        """


@dataclass(frozen=True)
class KneserNey(SmoothingMethod):
    """Interpolated modified Kneser-Ney (section 3), or with `discount` the original's single discount."""

    name = "kneser-ney"
    discount: float | None = None

    def get_counts(self, ngrams: NgramTable) -> Ints:
        return ngrams.continuations

    def estimate_order(
        self, ngrams: NgramTable, lower: Floats, count_of_counts: Counter[int]
    ) -> tuple[Floats, Floats]:
        discounts = np.array([0, *self.compute_discounts(count_of_counts)]).take(
            ngrams.continuations, mode="clip"
        )
        return _interpolate_orders(ngrams, ngrams.continuations, discounts, lower)

    def compute_discounts(self, count_of_counts: Counter[int]) -> list[float]:
        """The discounts for counts of 1, 2, and 3 or more (equation 26)."""
        if self.discount is not None:
            return [self.discount] * 3
        n = count_of_counts
        if all(n[count] for count in (1, 2, 3, 4)):
            y = n[1] / (n[1] + 2 * n[2])
            discounts = [count - (count + 1) * y * n[count + 1] / n[count] for count in (1, 2, 3)]
            if min(discounts) > 0:
                return discounts
        return list(_FALLBACK_DISCOUNTS)


@dataclass(frozen=True)
class SharedPhrases(SmoothingMethod):
    """Absolute discounting (section 2.6) that learns only bigrams from any single source.

    A longer n-gram that one source holds gives its whole count to the back-off, so no probability depends on
    it. For the same reason bigrams have raw counts, not continuation counts, and longer n-grams have fixed
    discounts.
    """

    name = "shared-phrases"
    max_single_source_order = 2

    def get_counts(self, ngrams: NgramTable) -> Ints:
        return ngrams.continuations if ngrams.order == 1 else ngrams.counts

    def estimate_order(
        self, ngrams: NgramTable, lower: Floats, count_of_counts: Counter[int]
    ) -> tuple[Floats, Floats]:
        counts = self.get_counts(ngrams)
        if ngrams.source_counts is None:
            return KneserNey().estimate_order(replace(ngrams, continuations=counts), lower, count_of_counts)
        discounts = np.where(
            ngrams.source_counts > 1, np.take([0, *_FALLBACK_DISCOUNTS], counts, mode="clip"), counts
        )
        return _interpolate_orders(ngrams, counts, discounts, lower)


def _interpolate_orders(
    ngrams: NgramTable, counts: Ints, discounts: Floats, lower: Floats
) -> tuple[Floats, Floats]:
    """P(w | c) = (count(c w) - D) / count(c) + backoff(c) * P(w | shorter c), from equation 17."""
    weighted_counts, discounts = ngrams.apply_weights(counts), ngrams.apply_weights(discounts)
    context_counts = ngrams.sum_by_context(weighted_counts)
    backoffs = ngrams.sum_by_context(discounts) / context_counts  # The discounted mass.
    discounted = (weighted_counts - discounts) / context_counts.take(ngrams.contexts)
    return discounted + backoffs.take(ngrams.contexts) * lower, backoffs
