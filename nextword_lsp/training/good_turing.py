"""Good-Turing estimates: how often an n-gram that was seen r times should be expected, r*.

Both functions take a count of counts (how many n-grams have each count) and the counts to adjust.
"""

from collections import Counter

import numpy as np

from nextword_lsp.arrays import Floats, Ints

_MAX_DISCOUNTED_COUNT = 5
_Z_95 = 1.96  # The z-score of a 95% confidence interval.
_FALLBACK_DISCOUNT = 0.5  # For a corpus too small or too repetitive for either estimate.


def compute_katz_counts(count_of_counts: Counter[int], counts: Ints) -> Floats:
    """Discount counts up to 5 by the total mass of singletons (Chen and Goodman 1998, section 2.4)."""
    for limit in range(_MAX_DISCOUNTED_COUNT, 1, -1):  # Sparse counts may support only a lower limit.
        r = np.arange(1, limit + 2)
        n = np.array([count_of_counts[count] for count in r.tolist()])
        if n.all() and (cutoff_ratio := r[-1] * n[-1] / n[0]) < 1:
            ratios = (r[1:] * n[1:] / (r[:-1] * n[:-1]) - cutoff_ratio) / (1 - cutoff_ratio)
            if ((ratios > 0) & (ratios <= 1)).all():
                return np.asarray(counts * np.concatenate([[1.0], ratios, [1.0]]).take(counts, mode="clip"))
    return _apply_fallback_discount(counts)


def compute_good_turing_counts(count_of_counts: Counter[int], counts: Ints) -> Floats:
    """Gale and Sampson, "Good-Turing Frequency Estimation Without Tears" (1995), scaled to counts."""
    if len(count_of_counts) < 2 or not count_of_counts[1]:
        return _apply_fallback_discount(counts)
    r, n = np.array(sorted(count_of_counts.items()), np.float64).T
    gaps = np.diff(r, prepend=0)
    z = 2 * n / (gaps + np.append(gaps[1:], gaps[-1]))
    slope = np.polyfit(np.log(r), np.log(z), 1)[0]
    if slope >= -1:  # The fitted line would raise counts instead of lowering them.
        return _apply_fallback_discount(counts)
    fitted = r * (1 + 1 / r) ** (slope + 1)
    n_next = np.where(np.diff(r, append=np.inf) == 1, np.roll(n, -1), 0)
    turing = (r + 1) * n_next / n
    deviation = (r + 1) / n * np.sqrt(n_next * (1 + n_next / n))
    uses_turing = np.logical_and.accumulate((n_next > 0) & (np.abs(turing - fitted) > _Z_95 * deviation))
    adjusted = np.where(uses_turing, turing, fitted)
    adjusted *= (r @ n - n[0]) / (adjusted @ n)
    return np.asarray(adjusted.take(r.searchsorted(counts), mode="clip") * (counts > 0))


def _apply_fallback_discount(counts: Ints) -> Floats:
    return (counts.astype(np.float64) - _FALLBACK_DISCOUNT).clip(min=0)
