"""Reference-counted ids for the tokens of the open documents."""

from collections import defaultdict
from collections.abc import KeysView, Sequence
from itertools import filterfalse
from weakref import WeakKeyDictionary

import numpy as np

from nextword_lsp.arrays import Ints
from nextword_lsp.model.vocabulary import Vocabulary
from nextword_lsp.spelling.search import SIGNATURE_LENGTH, build_signatures
from nextword_lsp.text.case import extract_case_evidence
from nextword_lsp.text.tokens import matches_prefix, remove_diacritics

NULL_ID = 0  # The id of an absent word, or of a surface form whose case is positional.
_HEAD_BYTES = 8


class Lexicon:
    """Assigns each token an id for as long as some run of tokens references it."""

    def __init__(self) -> None:
        self._token_ids = {"": NULL_ID}
        self._free_ids: list[int] = []
        self.texts = [""]
        self._capitalized: dict[str, set[str]] = defaultdict(set)
        # Indexed by id; these grow by doubling.
        self._reference_counts = np.zeros(256, np.int32)
        self.heads = np.zeros(256, np.uint64)  # A word's first folded bytes, big-endian; 0 for the rest.
        self.signatures = np.zeros((SIGNATURE_LENGTH, 256), np.uint8)  # One column for each word.
        self._accented: dict[str, str] = {}  # The words that have diacritics, by their base letters.
        self._vocabulary_ids: WeakKeyDictionary[Vocabulary, Ints] = WeakKeyDictionary()  # -1 if unset.

    def acquire(self, tokens: Sequence[str]) -> Ints:
        """Reference `tokens`. Returns two rows: the id of each in lower case, and of its surface form."""
        texts = [*map(str.lower, tokens), *extract_case_evidence(tokens)]
        if new_texts := [*filterfalse(self._token_ids.__contains__, dict.fromkeys(texts))]:
            self._add_tokens(new_texts)
        token_ids = np.array([*map(self._token_ids.__getitem__, texts)], np.int32)
        np.add.at(self._reference_counts, token_ids, 1)
        return token_ids.reshape(2, -1)

    def release(self, token_ids: Ints) -> None:
        """Undo `acquire`."""
        touched = token_ids.ravel()
        np.subtract.at(self._reference_counts, touched, 1)
        for token_id in set(touched[self._reference_counts[touched] == 0].tolist()) - {NULL_ID}:
            text, self.texts[token_id], self.heads[token_id] = self.texts[token_id], "", 0
            del self._token_ids[text]
            self.signatures[:, token_id] = 0
            if self._accented.get(plain := remove_diacritics(text)) == text:
                del self._accented[plain]
            for ids in self._vocabulary_ids.values():
                ids[token_id : token_id + 1] = -1
            self._free_ids.append(token_id)
            if text != (word := text.lower()):
                self._capitalized[word].remove(text)
                if not self._capitalized[word]:
                    del self._capitalized[word]

    def get_id(self, token: str) -> int:
        return self._token_ids.get(token, NULL_ID)

    def get_ids(self, tokens: Sequence[str]) -> Ints:
        return np.array([self._token_ids.get(token, NULL_ID) for token in tokens], np.int64)

    def select_present(self, tokens: KeysView[str]) -> set[str]:
        return self._token_ids.keys() & tokens

    def get_vocabulary_ids(self, vocabulary: Vocabulary, token_ids: Ints) -> Ints:
        """Map the `token_ids` of lower-case tokens to their ids in `vocabulary`."""
        ids = self._vocabulary_ids.get(vocabulary)
        if ids is None or len(ids) < len(self.heads):
            ids = self._vocabulary_ids[vocabulary] = np.full(len(self.heads), -1)
        if len(new := token_ids[ids.take(token_ids) < 0]):
            ids[new] = vocabulary.get_ids([self.texts[token_id] for token_id in new.tolist()])
        return ids.take(token_ids)

    def get_surface_forms(self, word: str) -> list[str]:
        """Return the lower-case `word`, and its surface forms that have capitals."""
        return [word, *sorted(self._capitalized.get(word, ()))]

    def find_accented(self, word: str) -> str:
        """Return the lower-case word that is `word` with diacritics, or ""."""
        return self._accented.get(word, "")

    def match_prefix(self, prefix: str) -> Ints:
        """Return the ids of the words that start with the lower-case `prefix`."""
        folded, heads = remove_diacritics(prefix).encode(), self.heads[: len(self.texts)]
        low, high = (np.uint64(_pack_head(folded, fill)) for fill in (b"\0", b"\xff"))
        found = ((heads >= max(low, np.uint64(1))) & (heads <= high)).nonzero()[0]
        if len(folded) > _HEAD_BYTES or folded != prefix.encode():
            return found[[matches_prefix(self.texts[token_id], prefix) for token_id in found.tolist()]]
        return found

    def _add_tokens(self, texts: list[str]) -> None:
        words, word_ids, heads = [], [], []
        for text in texts:
            token_id = self._token_ids[text] = self._free_ids.pop() if self._free_ids else len(self.texts)
            self.texts[token_id : token_id + 1] = [text]
            if text != text.lower():
                self._capitalized[text.lower()].add(text)
            elif text[:1].isalpha():
                if (plain := remove_diacritics(text)) != text:
                    self._accented[plain] = text
                words.append(text)
                word_ids.append(token_id)
                heads.append(_pack_head(plain.encode(), b"\0"))
        while (capacity := len(self.heads)) < len(self.texts):
            self._reference_counts = np.pad(self._reference_counts, (0, capacity))
            self.heads = np.pad(self.heads, (0, capacity))
            self.signatures = np.pad(self.signatures, ((0, 0), (0, capacity)))
        if words:
            self.heads[word_ids], self.signatures[:, word_ids] = heads, build_signatures(words)


def _pack_head(folded: bytes, fill: bytes) -> int:
    return int.from_bytes(folded[:_HEAD_BYTES].ljust(_HEAD_BYTES, fill))
