"""The probability of a sentence, including the spelling of the words that the model lacks."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from nextword_lsp.arrays import Floats
from nextword_lsp.model.trie import Model
from nextword_lsp.model.vocabulary import UNKNOWN_ID, Vocabulary
from nextword_lsp.text.paragraphs import mark_paragraphs
from nextword_lsp.text.tokens import BOUNDARY, is_word, normalize, split_chunk, tokenize

_PSEUDOCOUNT = 0.01
_WORDS_PER_BLOCK = 8192
_NON_LETTER_LOG_PROBABILITY = -1  # One of ten digits.


def score_tokens(model: Model, sentence: str) -> float:
    """The log10 probability of `sentence` as a paragraph, end included, with `<unk>` as KenLM scores it."""
    tokens, total = [BOUNDARY], 0.0
    for token in (*tokenize(sentence), BOUNDARY):
        if token != BOUNDARY or tokens[-1] != BOUNDARY:
            total += math.log10(
                model.compute_probability(model.encode_context(tokens), model.vocabulary.get_id(token))
            )
            tokens.append(token)
    return total


def score_spellings(vocabulary: Vocabulary, sentence: str) -> float:
    """The log10 probability of the text behind the `<unk>`, `<num>` and other classes in `sentence`.

    A class stands for many strings, so without this term any gibberish is as likely as all of them together.
    """
    total = 0.0
    for form in _find_unknown_forms(vocabulary, sentence):
        letters = "".join(filter(str.isalpha, form))
        total += _NON_LETTER_LOG_PROBABILITY * (len(form) - len(letters))
        if letters:
            codes = np.frombuffer(f"\0{letters.lower()}\0".encode(), np.uint8)
            total += float(_estimate_byte_bigrams(vocabulary)[codes[:-1], codes[1:]].sum())
    return total


def _find_unknown_forms(vocabulary: Vocabulary, sentence: str) -> Iterator[str]:
    for chunk in mark_paragraphs(sentence).split():
        remainder = normalize(chunk)
        for token in split_chunk(chunk):
            if token in remainder and token[0] != "<":
                remainder = remainder.replace(token, " ", 1)
                if is_word(token) and vocabulary.get_id(token) == UNKNOWN_ID:
                    yield token
        # Punctuation that the tokenizer only renames, such as a straight quote, has no letter or digit.
        yield from (part for part in remainder.split() if any(map(str.isalnum, part)))


@lru_cache(maxsize=8)
def _estimate_byte_bigrams(vocabulary: Vocabulary) -> Floats:
    """log10 P(byte | previous byte) over the vocabulary's spellings in UTF-8. Byte 0 is a word boundary."""
    starts, counts = vocabulary.spelling_starts.astype(np.intp), np.full((256, 256), _PSEUDOCOUNT)
    for first in range(0, len(starts) - 1, _WORDS_PER_BLOCK):  # In blocks, to bound the memory.
        bounds = starts[first : first + _WORDS_PER_BLOCK + 1]
        delimited = np.insert(vocabulary.letters[bounds[0] : bounds[-1]], bounds - bounds[0], 0).tobytes()
        codes = np.frombuffer(delimited.decode().lower().encode(), np.uint8).astype(np.intp)
        counts += np.bincount(codes[:-1] << 8 | codes[1:], minlength=1 << 16).reshape(256, 256)
    log_probabilities: Floats = np.log10(counts / counts.sum(axis=1, keepdims=True))
    return log_probabilities
