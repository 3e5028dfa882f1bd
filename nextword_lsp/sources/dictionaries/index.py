"""The terms of one word list, indexed for lookup by prefix and by resemblance."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import batched

import numpy as np

from nextword_lsp.arrays import Ints
from nextword_lsp.spelling.search import LETTER_COUNT, FuzzyIndex, build_signatures
from nextword_lsp.text.tokens import matches_prefix, normalize, remove_diacritics, to_lower_case

MAX_TERM_LENGTH = 100
# A list's terms share this probability equally, up to the maximum for each.
_TOTAL_PROBABILITY, _MAX_TERM_PROBABILITY = 0.02, 2e-4
_BATCH_SIZE = 400
_MAX_SCANNED_MATCHES = 30
_MAX_UNPARTITIONED_TERMS = 5000  # In a longer list, a correction must start with the same sound.


def is_valid_term(term: str) -> bool:
    return term[:1].isalpha() and len(term) <= MAX_TERM_LENGTH and term.isprintable()


class TermIndex:
    """Terms by their lower-case form. It may be queried once `add_terms` is exhausted."""

    def __init__(self) -> None:
        self.surface_forms: dict[str, str] = {}
        self.prior = 0.0  # The probability of each term.
        self._by_initial: dict[str, list[str]] = defaultdict(list)  # Each is sorted without diacritics.
        self._by_first_sound: dict[int, tuple[list[str], FuzzyIndex]] = {}

    def add_terms(self, terms: Iterable[str]) -> Iterator[None]:
        """Index `terms`, yielding about every millisecond. A phrase's capitalized words are terms too."""
        for batch in batched(terms, _BATCH_SIZE, strict=False):
            for term in map(normalize, batch):
                self._add_term(term)
                if " " in term:
                    for word in term.split():
                        if word.isalpha() and not word.islower():
                            self._add_term(word)
            yield
        words: dict[int, list[str]] = defaultdict(list)
        blocks: dict[int, list[Ints]] = defaultdict(list)
        for bucket in self._by_initial.values():
            bucket.sort(key=None if "".join(bucket).isascii() else remove_diacritics)
            for batch in batched(bucket, _BATCH_SIZE, strict=False):
                signatures = build_signatures(batch)
                partitions = signatures[LETTER_COUNT] * self._is_partitioned
                for partition in set(partitions.tolist()):
                    columns = (partitions == partition).nonzero()[0]
                    words[partition] += map(batch.__getitem__, columns.tolist())
                    blocks[partition].append(signatures.take(columns, axis=1))
                yield
        for partition, partition_words in words.items():
            self._by_first_sound[partition] = partition_words, FuzzyIndex(np.hstack(blocks[partition]))
            yield
        self.prior = min(_TOTAL_PROBABILITY / max(len(self.surface_forms), 1), _MAX_TERM_PROBABILITY)

    def match_prefix(self, prefix: str, count: int) -> list[str]:
        """Return at most `count` lower-case terms that start with the lower-case `prefix`, shortest first."""
        folded = remove_diacritics(prefix)
        bucket = self._by_initial.get(folded[:1], [])
        start = bisect_left(bucket, folded, key=remove_diacritics)
        stop = min(start + _MAX_SCANNED_MATCHES, len(bucket))
        stop = bisect_left(bucket, folded + "\U0010ffff", start, stop, key=remove_diacritics)
        return [term for term in sorted(bucket[start:stop], key=len)[:count] if matches_prefix(term, prefix)]

    def find_fuzzy_matches(self, prefix: str, count: int, min_probability: float) -> list[str]:
        """Return at most `count` lower-case terms that `prefix` may misspell."""
        first_sound = build_signatures([prefix]).item(LETTER_COUNT) if self._is_partitioned else 0
        if not (partition := self._by_first_sound.get(first_sound)):
            return []
        terms, index = partition
        priors = np.full(len(terms), self.prior, np.float32)
        columns = index.find_candidates(prefix, priors, count, min_probability)
        return [terms[column] for column in columns.tolist()]

    def _add_term(self, term: str) -> None:
        if is_valid_term(term):
            lower = to_lower_case(term)
            if lower not in self.surface_forms:
                self._by_initial[remove_diacritics(lower[0])].append(lower)
                self.surface_forms[lower] = lower if term == lower else term
            elif term == lower:  # A word that is listed in both cases needs no capital.
                self.surface_forms[lower] = lower

    @property
    def _is_partitioned(self) -> bool:
        return len(self.surface_forms) > _MAX_UNPARTITIONED_TERMS
