"""The model's tokens, indexed as subwords."""

import re
from bisect import bisect_left
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from nextword_lsp.neural.protocol import PUNCTUATION_MARKS
from nextword_lsp.neural.store import TOKENIZER
from nextword_lsp.text.tokens import fold

_LETTERS = r"[^\W\d_]+"
WORD = re.compile(rf"{_LETTERS}(?:'{_LETTERS})*")
_CONTINUATION = re.compile(rf"'?{WORD.pattern}|'")
_INNER_CURLY_APOSTROPHE = re.compile(r"’(?<=\w’)(?=\w)")
MAX_MASK_LETTERS = 31  # Two bits of an int64 for each.


class SubwordIndex:
    """The tokens that are valid at one position in a word, sorted so that a prefix selects one range."""

    def __init__(self, texts_by_id: dict[int, str]) -> None:
        sorted_ids = sorted(texts_by_id, key=lambda token_id: fold(texts_by_id[token_id]))
        self.token_ids = np.array(sorted_ids, np.int64)
        self.texts = [texts_by_id[token_id] for token_id in sorted_ids]
        self.modifier_masks = np.array([get_modifier_mask(text) for text in self.texts], np.int64)
        self._folded = [fold(text) for text in self.texts]
        self.max_length = max(map(len, self.texts), default=0)

    def find_by_prefix(self, folded: str) -> slice:
        return slice(bisect_left(self._folded, folded), bisect_left(self._folded, folded + "\U0010ffff"))

    def find_exact(self, folded: str) -> slice:
        return slice(bisect_left(self._folded, folded), bisect_left(self._folded, folded + "\0"))


class SubwordVocabulary:
    """The tokenizer, and its tokens by the position in a word at which they are valid."""

    def __init__(self, directory: Path, vocabulary_size: int) -> None:
        tokenizer = Tokenizer.from_file(str(directory / TOKENIZER))
        tokenizer.truncation = tokenizer.padding = None  # A tokenizer.json can turn these on.
        self._tokenizer = tokenizer.compile()
        self.texts = [
            self._tokenizer.decode([token_id]) for token_id in range(self._tokenizer.get_vocab_size())
        ]
        if len(self.texts) > vocabulary_size:
            raise ValueError(
                f"the tokenizer has {len(self.texts)} tokens and the model only {vocabulary_size}"
            )
        after_space, after_punctuation, inside_word = {}, {}, {}
        for token_id, text in enumerate(self.texts):
            if text.startswith(" ") and WORD.fullmatch(text, 1):
                after_space[token_id] = text[1:]
            elif _CONTINUATION.fullmatch(normalize_apostrophes(text)):
                inside_word[token_id] = normalize_apostrophes(text)
                if WORD.fullmatch(text):
                    after_punctuation[token_id] = text
        self.after_space = SubwordIndex(after_space)
        self.after_punctuation = SubwordIndex(after_punctuation)
        self.punctuation_ids = {mark: self.encode(mark)[0] for mark in PUNCTUATION_MARKS}
        self.inside_word = SubwordIndex(inside_word)

    def encode(self, text: str) -> tuple[int, ...]:
        # An editor can send a lone surrogate, which the tokenizer rejects.
        text = text.encode("utf-8", "replace").decode("utf-8")
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def encode_context(self, context_text: str) -> tuple[list[int], bool]:
        """Return the token ids before the next word, and whether its first token includes the space."""
        text = _INNER_CURLY_APOSTROPHE.sub("'", context_text).replace("\r\n", "\n")
        # Whitespace is tokenized differently before a word, so append a placeholder word.
        *token_ids, last_id = self.encode(text + "a")
        if self.texts[last_id] in ("a", " a"):
            return token_ids, self.texts[last_id] == " a"
        return list(self.encode(text)), False


def normalize_apostrophes(word: str) -> str:
    return word.replace("’", "'")


def get_modifier_mask(text: str) -> int:
    """Bit 2i is set if letter i is a capital, and bit 2i + 1 if it has a diacritic."""
    if text.isascii() and text.islower():
        return 0
    return sum(
        (letter.isupper() + 2 * (fold(letter) != letter.lower())) << 2 * index
        for index, letter in enumerate(text[:MAX_MASK_LETTERS])
    )
