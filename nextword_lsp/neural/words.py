"""Converts the tree's token distributions to word probabilities, and selects the paths to evaluate next.

    P(word) = P(its tokens) * P(the token after them does not continue the word)

The second factor needs a forward pass over the word's last token. Until then it is estimated by the token's
end rate in the language, and a word whose last token has a low rate is omitted.
"""

from collections import defaultdict
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

from nextword_lsp.neural.network import Floats
from nextword_lsp.neural.protocol import NeuralPrediction, NeuralRequest
from nextword_lsp.neural.subwords import (
    MAX_MASK_LETTERS,
    SubwordIndex,
    SubwordVocabulary,
    get_modifier_mask,
    normalize_apostrophes,
)
from nextword_lsp.neural.tree import Node, TokenPath, find_node
from nextword_lsp.neural.word_ends import WordEnds
from nextword_lsp.text.tokens import fold

MAX_WORDS = 16
# Tokens expanded at the start of a word, and within one.
_FIRST_BEAM_WIDTH, _LATER_BEAM_WIDTH = 32, 8
# The minimum end rate of a word: measured in this context, or estimated for a first or a later token.
_MIN_MEASURED_END_RATE, _MIN_FIRST_END_RATE, _MIN_LATER_END_RATE = 0.3, 0.4, 0.7
# An improbable sequence of subwords is seldom a word.
_MIN_MULTI_TOKEN_PROBABILITY = 0.004
# The unexplored fraction of the total mass at which a path triggers a pass, and at which it joins one.
_MIN_PASS_MASS, _MIN_PATH_MASS = 0.03, 0.008
_MIN_PREFETCH_MASS = 0.25  # Of the words that an idle pass would evaluate.
# The probability that the user omits a capital or a diacritic, and that they add one.
_MODIFIER_OMITTED, _MODIFIER_ADDED = 0.1, 1e-4
# The probability that given letters follow an unevaluated subword: if the tokenizer itself splits the
# letters there, and otherwise per letter.
_CANONICAL_SPLIT_PRIOR, _OTHER_SPLIT_PRIOR = 0.2, 0.05


class WordSearch:
    """The search for one request. Probabilities are joint with the prefix until `build_prediction`."""

    def __init__(
        self,
        vocabulary: SubwordVocabulary,
        word_ends: WordEnds,
        root: Node,
        has_space: bool,
        request: NeuralRequest,
    ) -> None:
        prefix, candidates, self._word_ends = request.prefix, request.candidates, word_ends
        self._vocabulary, self._root, self._prefix = vocabulary, root, normalize_apostrophes(prefix)
        self._first_subwords = vocabulary.after_space if has_space else vocabulary.after_punctuation
        space = self._space = " " if has_space else ""
        self._prefix_ids = vocabulary.encode(space + self._prefix) if prefix else ()
        self._candidates = {
            word: vocabulary.encode(space + word) for word in map(normalize_apostrophes, candidates)
        }
        masks = np.array([*map(get_modifier_mask, self._candidates)], np.int64)
        self._modifier_weights = dict(
            zip(self._candidates, _weigh_modifiers(masks, self._prefix).tolist(), strict=True)
        )
        self._words: defaultdict[str, float] = defaultdict(float)
        self._multi_token_words: defaultdict[str, float] = defaultdict(float)
        # For each unevaluated path, the probability mass of the words that continue it.
        self._unexplored_mass: dict[TokenPath, float] = {}
        self._total_mass = 0.0
        self._probabilities: dict[str, float] = {}  # Of the last prediction.

    def build_prediction(self) -> NeuralPrediction:
        """Return the normalized prediction from the nodes that have been evaluated so far."""
        for table in (self._words, self._multi_token_words, self._unexplored_mass):
            table.clear()
        self._total_mass = 0.0
        assert self._root.next_probabilities is not None
        self._expand_node(self._root.next_probabilities, (), "", 1.0)
        for word, probability in self._multi_token_words.items():
            if word in self._words or probability >= _MIN_MULTI_TOKEN_PROBABILITY * self._total_mass:
                self._words[word] += probability
        exact = [word for word in self._words if word.lower() == self._prefix.lower()]
        best = nlargest(MAX_WORDS, self._words, key=self._words.__getitem__)
        words = {word: self._words[word] for word in best + exact}
        estimated = set()
        for word, token_ids in self._candidates.items():
            probability, is_estimate = self._score_candidate(word, token_ids)
            if probability >= self._words.get(word, 0) and is_estimate:
                estimated.add(word)
            words[word] = max(probability, self._words.get(word, 0))
        total = max(self._total_mass, sum(words.values())) or 1.0
        word_start_probability = float(self._root.next_probabilities[self._first_subwords.token_ids].sum())
        punctuation = {
            mark: float(self._root.next_probabilities[token_id])
            for mark, token_id in self._vocabulary.punctuation_ids.items()
        }
        self._probabilities = {word: joint / total for word, joint in words.items()}
        return NeuralPrediction(
            self._probabilities,
            sorted(estimated),
            word_start_probability,
            punctuation,
            total,
        )

    def select_paths(self, limit: int) -> list[TokenPath]:
        """Return up to `limit` paths, parents first, that would most improve the last prediction."""
        best = nlargest(limit, self._unexplored_mass, key=self._unexplored_mass.__getitem__)
        if not best or self._unexplored_mass[best[0]] <= _MIN_PASS_MASS * self._total_mass:
            return []
        paths: list[TokenPath] = []
        known_paths = [self._prefix_ids, *self._candidates.values()]
        for path in best:
            if self._unexplored_mass[path] > _MIN_PATH_MASS * self._total_mass:
                # The prefix or a candidate may determine the next tokens, which saves one pass per token.
                known_path = next((ids for ids in known_paths if ids[:-1][: len(path)] == path), ())
                paths += [path, *(known_path[:end] for end in range(len(path) + 1, len(known_path)))]
        return paths[:limit]

    def select_word_paths(self, limit: int) -> list[TokenPath]:
        """Return up to `limit` unevaluated paths, parents first, to the last prediction's likeliest words."""
        paths: dict[TokenPath, None] = {}
        mass = 0.0
        for word in nlargest(limit, self._probabilities, key=self._probabilities.__getitem__):
            token_ids = self._vocabulary.encode(self._space + word)
            if self._probabilities[word] > _MIN_PATH_MASS and not find_node(self._root, token_ids):
                paths |= dict.fromkeys(token_ids[: end + 1] for end in range(len(token_ids)))
                mass += self._probabilities[word]
        unevaluated = [path for path in paths if not find_node(self._root, path)]
        return unevaluated[:limit] if mass > _MIN_PREFETCH_MASS else []

    def _expand_node(
        self, next_probabilities: Floats, path: TokenPath, text: str, probability: float
    ) -> None:
        """Distribute the `probability` of the evaluated `path` over the subwords that can follow it."""
        subwords = self._get_next_subwords(path)
        unmatched = self._prefix[len(text) :]
        matches = subwords.find_by_prefix(fold(unmatched))
        masses = next_probabilities[subwords.token_ids[matches]]
        if unmatched:
            masses *= _weigh_modifiers(subwords.modifier_masks[matches], unmatched)
        if unmatched or not path:
            self._total_mass += probability * float(masses.sum())
        else:
            end = self._measure_end_rate(next_probabilities)
            if end >= _MIN_MEASURED_END_RATE or self._is_plausible_end(path):
                self._add_word(path, text, probability * end)
        for index in _find_top_indices(masses, _LATER_BEAM_WIDTH if path else _FIRST_BEAM_WIDTH):
            self._follow_subword(path, text, matches.start + index, probability * float(masses[index]))
        for length in range(1, min(len(unmatched), subwords.max_length + 1)):
            exact_matches = subwords.find_exact(fold(unmatched[:length]))
            if exact_matches.stop > exact_matches.start:
                weights = _weigh_modifiers(subwords.modifier_masks[exact_matches], unmatched[:length])
                weights *= next_probabilities[subwords.token_ids[exact_matches]]
                for index, mass in enumerate(weights.tolist()):
                    self._follow_subword(path, text, exact_matches.start + index, probability * mass)

    def _follow_subword(self, path: TokenPath, text: str, index: int, probability: float) -> None:
        if not probability:
            return
        subwords = self._get_next_subwords(path)
        path, text = (*path, int(subwords.token_ids[index])), text + subwords.texts[index]
        if "''" in text:
            return
        node = find_node(self._root, path)
        if node and node.next_probabilities is not None:
            self._expand_node(node.next_probabilities, path, text, probability)
        elif (letters_left := len(self._prefix) - len(text)) > 0:
            is_canonical = self._prefix_ids[: len(path)] == path
            prior = _CANONICAL_SPLIT_PRIOR if is_canonical else _OTHER_SPLIT_PRIOR**letters_left
            self._unexplored_mass[path] = probability * (1 - self._get_end_rate(path)) * prior
            self._total_mass += self._unexplored_mass[path]
        elif self._is_plausible_end(path):
            self._add_word(path, text, probability * self._get_end_rate(path))
            self._unexplored_mass[path] = probability * (1 - self._get_end_rate(path))
        else:
            self._unexplored_mass[path] = probability

    def _add_word(self, path: TokenPath, text: str, probability: float) -> None:
        if not text.endswith("'"):
            (self._words if len(path) == 1 else self._multi_token_words)[text] += probability

    def _score_candidate(self, word: str, token_ids: TokenPath) -> tuple[float, bool]:
        """Return a candidate's probability, and whether it uses a prior for any unevaluated token."""
        if not word or not fold(word).startswith(fold(self._prefix)):
            return 0.0, False
        probability = self._modifier_weights[word]
        node: Node | None = self._root
        for count, token_id in enumerate(token_ids):
            if node is None or node.next_probabilities is None:
                continuation_rate = 1 - self._get_end_rate(token_ids[:count])
                prior = _CANONICAL_SPLIT_PRIOR ** (len(token_ids) - count)
                return probability * continuation_rate * prior, True
            probability *= float(node.next_probabilities[token_id])
            node = node.children.get(token_id)
        if node is None or node.next_probabilities is None:
            # A candidate is a known word, so its end rate has a lower bound.
            return probability * max(self._get_end_rate(token_ids), _MIN_FIRST_END_RATE), False
        return probability * self._measure_end_rate(node.next_probabilities), False

    def _measure_end_rate(self, next_probabilities: Floats) -> float:
        return max(1 - float(next_probabilities[self._word_ends.continuation_ids].sum()), 0)

    def _get_next_subwords(self, path: TokenPath) -> SubwordIndex:
        return self._vocabulary.inside_word if path else self._first_subwords

    def _get_end_rate(self, path: TokenPath) -> float:
        ends = self._word_ends
        return (ends.first_token_rates if len(path) == 1 else ends.later_token_rates)[path[-1]]

    def _is_plausible_end(self, path: TokenPath) -> bool:
        return self._get_end_rate(path) >= (_MIN_FIRST_END_RATE if len(path) == 1 else _MIN_LATER_END_RATE)


def _weigh_modifiers(masks: NDArray[np.int64], prefix: str) -> NDArray[np.float64]:
    """For each modifier mask, P(its first letters are typed with the capitals and diacritics of `prefix`)."""
    prefix_mask, prefix_bits = get_modifier_mask(prefix), 4 ** min(len(prefix), MAX_MASK_LETTERS) - 1
    omitted, added = masks & prefix_bits & ~prefix_mask, ~masks & prefix_mask
    weights: NDArray[np.float64] = np.where(added, _MODIFIER_ADDED, np.where(omitted, _MODIFIER_OMITTED, 1.0))
    return weights


def _find_top_indices(values: Floats, count: int) -> list[int]:
    if len(values) <= count:
        return list(range(len(values)))
    indices: list[int] = np.argpartition(values, -count)[-count:].tolist()
    return indices
