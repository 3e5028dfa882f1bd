"""Tokens and their ids, ordered so that the words with a given prefix are one range of ids."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import marisa_trie
import numpy as np

from nextword_lsp.arrays import Flags, Floats, Ints, compute_offsets
from nextword_lsp.text.tokens import BOUNDARY, FALLBACK_CLASSES, UNKNOWN, fold, is_word

BOUNDARY_ID, UNKNOWN_ID = 0, 1


def sort_tokens(tokens: Iterable[str]) -> list[str]:
    """Sort lower-case `tokens` into id order: punctuation and classes, then words by folded form."""
    others = sorted(set(tokens) - {BOUNDARY, UNKNOWN})
    others.sort(key=fold)
    others.sort(key=is_word)
    return [BOUNDARY, UNKNOWN, *others]


def make_case_key(
    previous_id: Ints | int, previous_has_capital: Flags | bool, word_id: Ints | int
) -> Ints | int:
    """Return the key of the case exception for `word_id` after `previous_id`."""
    return (previous_id * 2 + previous_has_capital) << 31 | word_id


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A model's tokens, with their ids and their usual letter case."""

    trie_bytes: Ints  # A marisa-trie of the lower-case tokens.
    ids: Ints  # marisa-trie key id -> token id
    letters: Ints  # UTF-8: each token's usual mid-sentence surface form, then the case exceptions.
    spelling_starts: Ints
    capital_shares: Ints  # The fraction of mid-sentence occurrences that are capitalized, times 255.
    exception_keys: Ints  # Sorted results of `make_case_key`.
    exception_spellings: Ints  # The index of each key's surface form.

    @classmethod
    def from_surface_forms(
        cls, forms: Sequence[str], capital_fractions: Floats, exceptions: Mapping[int, str]
    ) -> Self:
        """Build a vocabulary from each token's usual surface form, in the order of `sort_tokens`."""
        tokens = [form.lower() for form in forms]
        trie = marisa_trie.Trie(tokens)
        ids = np.argsort([trie[token] for token in tokens])
        exception_indices = {
            form: len(forms) + index for index, form in enumerate(sorted(set(exceptions.values())))
        }
        encoded_forms = [form.encode() for form in (*forms, *exception_indices)]
        keys = sorted(exceptions)
        return cls(
            trie_bytes=np.frombuffer(trie.tobytes(), np.uint8),
            ids=ids.astype(np.min_scalar_type(len(forms) - 1)),
            letters=np.frombuffer(b"".join(encoded_forms), np.uint8),
            spelling_starts=compute_offsets(np.array([len(encoded) for encoded in encoded_forms])),
            capital_shares=np.round(capital_fractions * 255).astype(np.uint8),
            exception_keys=np.array(keys, np.int64),
            exception_spellings=np.array([exception_indices[exceptions[key]] for key in keys], np.uint32),
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, token: object) -> bool:
        return isinstance(token, str) and self.get_id(token) != UNKNOWN_ID

    def get_id(self, token: str) -> int:
        """The id of a token in any case; UNKNOWN_ID if there is none."""
        key = self._trie.get(token.lower(), self._class_fallbacks.get(token))
        return UNKNOWN_ID if key is None else self.ids.item(key)

    def get_ids(self, tokens: Sequence[str]) -> Ints:
        """Vectorized `get_id`, for `tokens` that are already in lower case."""
        fallbacks = self._class_fallbacks
        keys = np.array([self._trie.get(token, fallbacks.get(token, -1)) for token in tokens], np.int64)
        return np.where(keys < 0, UNKNOWN_ID, self.ids.take(keys)).astype(np.int64)

    def get_surface_form(self, word_id: int) -> str:
        """The usual mid-sentence surface form of `word_id`."""
        starts = self.spelling_starts
        return self.letters[starts.item(word_id) : starts.item(word_id + 1)].tobytes().decode()

    def get_case_exception(self, previous: str, word_id: int) -> str:
        """The surface form after `previous` if it is unusual ("States" after "United"); else empty."""
        key = make_case_key(self.get_id(previous), previous[0].isupper(), word_id)
        index = bisect_left(self.exception_keys.data, int(key))
        is_found = index < len(self.exception_keys) and self.exception_keys.item(index) == key
        return self.get_surface_form(self.exception_spellings.item(index)) if is_found else ""

    def find_prefix_range(self, prefix: str) -> slice:
        """The ids of the words that start with `prefix`, ignoring case and diacritics."""
        if not prefix:
            return slice(self.first_word_id, len(self))
        folded, ids = fold(prefix), range(len(self))
        start = bisect_left(ids, folded, self.first_word_id, key=self._get_folded_form)
        return slice(start, bisect_left(ids, folded + "\U0010ffff", start, key=self._get_folded_form))

    @cached_property
    def first_word_id(self) -> int:
        """The lowest id of a word that can be suggested.

        Ids below this one are context only. In some files terms such as "mp3" are among them.
        """
        forms = (self.get_surface_form(token).lower() for token in range(len(self)))
        starts = (is_word(form) and not any(map(str.isdigit, form)) for form in forms)
        return next((token for token, is_start in enumerate(starts) if is_start), len(self) - 1)

    @cached_property
    def _class_fallbacks(self) -> dict[str, int]:
        """Maps each token class to the trie key of its coarser class, if the vocabulary has that."""
        return {fine: self._trie[coarse] for fine, coarse in FALLBACK_CLASSES.items() if coarse in self._trie}

    @cached_property
    def _trie(self) -> marisa_trie.Trie:
        """A view of `trie_bytes`, so that detection reads only a few pages of another language's model."""
        return marisa_trie.Trie().map(self.trie_bytes.data)

    def _get_folded_form(self, word_id: int) -> str:
        return fold(self.get_surface_form(word_id))
