"""Spelling variants of two dialects, such as "colour" and "color", and the choice between them.

A table has one pair a line, and "-" where a word has no counterpart. A word may end in marks:

    *  It is correct in both dialects.
    ~  The other dialect uses it in one sense ("program"), so it is no evidence. It stays if the user has it.
    ?  It is also a word of another language ("centre"), so it is evidence only in the current document.

The pairs marked "optional" are counted separately, because some styles of the first dialect take their second
spelling.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

FIRST, SECOND, OPTIONAL_FIRST, OPTIONAL_SECOND = range(4)
_MARKS = "*~?"
_MIN_DIVERGED_LENGTH = 3


class Variant(NamedTuple):
    """One spelling of a pair: its side, the other spelling, and its marks in the table."""

    side: int
    counterpart: str
    marks: str


@dataclass(frozen=True, eq=False)
class DialectTable:
    """The lower-case words that belong to one dialect."""

    variants: dict[str, Variant]

    def respell(
        self, word: str, word_counts: Sequence[Mapping[str, int]], fixed_side: int | None = None
    ) -> str:
        """Return the preferred variant of `word`.

        `word_counts` holds the counts of variants in the current document, then in ever wider scopes. The
        first that is not a tie decides, unless the user chose `fixed_side`.
        """
        variant = self.variants.get(word)
        if not variant or ("~" in variant.marks and any(counts.get(word) for counts in word_counts)):
            return word
        sides = (
            self._find_majority(counts, variant.side >= OPTIONAL_FIRST, "~?" if index else "~")
            for index, counts in enumerate(word_counts)
        )
        side = next((side for side in sides if side is not None), None) if fixed_side is None else fixed_side
        return word if side in (None, variant.side % 2) else variant.counterpart

    def find_diverged_pairs(self, prefix: str) -> list[tuple[str, str]]:
        """Return each variant that starts with `prefix` while its counterpart does not, with the latter."""
        words = self._sorted_words if len(prefix) >= _MIN_DIVERGED_LENGTH else []
        matches = words[bisect_left(words, prefix) : bisect_left(words, f"{prefix}\U0010ffff")]
        pairs = ((word, self.variants[word].counterpart) for word in matches)
        return [pair for pair in pairs if not pair[1].startswith(prefix)]

    @cached_property
    def _sorted_words(self) -> list[str]:
        return sorted(self.variants)

    def _find_majority(self, counts: Mapping[str, int], is_optional: bool, ignored_marks: str) -> int | None:
        """Return FIRST or SECOND, or None for a tie."""
        totals = [0] * 4
        for word, count in counts.items():
            side, _, marks = self.variants[word]
            if not marks or not any(mark in ignored_marks for mark in marks):
                totals[side] += count
        main, optional = totals[:OPTIONAL_FIRST], totals[OPTIONAL_FIRST:]
        if is_optional:
            first, second = optional if any(optional) else main
        else:
            first, second = main if any(main) else (optional[0], 0)
        return None if first == second else FIRST if first > second else SECOND


@cache
def load_dialect_table(path: Path | None) -> DialectTable:
    """Load the table at `path`. None gives an empty table."""
    variants = {}
    for line in path.read_text("utf-8").splitlines() if path else ():
        if not line.startswith("#"):
            first, second, *is_optional = line.split()
            first_side = OPTIONAL_FIRST if is_optional else FIRST
            for entry, side, other in ((first, first_side, second), (second, first_side + 1, first)):
                word = entry.rstrip(_MARKS)
                if "*" not in entry and word != "-":
                    variants[word] = Variant(
                        side, word if other == "-" else other.rstrip(_MARKS), entry[len(word) :]
                    )
    return DialectTable(variants)
