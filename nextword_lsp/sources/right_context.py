"""How much likelier a word makes the tokens after the cursor."""

from collections.abc import Sequence
from math import exp, log

from nextword_lsp.model.trie import Model

_MAX_TOKENS = 2
_ADJACENT_PROBABILITY = 0.5  # That the word at the cursor is the only one missing.


class RightContext:
    """The ratio P(following | tokens, word) / P(following), for any word."""

    def __init__(self, model: Model, tokens: Sequence[str], following: Sequence[str]) -> None:
        self._model, self._history = model, model.encode_context(tokens)
        self._following = [model.vocabulary.get_id(token) for token in following[:_MAX_TOKENS]]
        self._marginal = self._score_following([])
        self._log_ratios: dict[str, float] = {}
        self._bigram_ratios: dict[str, float] = {}

    def get_log_ratio(self, word: str) -> float:
        if word not in self._log_ratios:
            ratio = (
                self._score_following([*self._history, self._model.vocabulary.get_id(word)]) / self._marginal
            )
            self._log_ratios[word] = log(1 - _ADJACENT_PROBABILITY + _ADJACENT_PROBABILITY * ratio)
        return self._log_ratios[word]

    def get_gap_probability(self, word: str) -> float:
        """Return the probability that more words are missing between `word` and the following tokens."""
        return (1 - _ADJACENT_PROBABILITY) / exp(self.get_log_ratio(word))

    def estimate_ratio(self, word: str) -> float:
        """Return the ratio for the next token alone, by the bigram model, which is fast enough to search."""
        if word not in self._bigram_ratios:
            model, next_id = self._model, self._following[0]
            bigram = model.compute_probability([model.vocabulary.get_id(word)], next_id)
            self._bigram_ratios[word] = bigram / max(model.unigrams.item(next_id), 1e-30)
        return self._bigram_ratios[word]

    def _score_following(self, history: list[int]) -> float:
        probability = 1.0
        for token_id in self._following:
            probability *= self._model.compute_probability(history, token_id)
            history = [*history, token_id]
        return max(probability, 1e-30)
