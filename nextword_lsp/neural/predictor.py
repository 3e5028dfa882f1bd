"""Refines the prediction for one request, while the expected gain justifies a forward pass."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from timeit import repeat

from nextword_lsp.neural.context import WINDOW_TOKENS, ContextWindow
from nextword_lsp.neural.network import Network
from nextword_lsp.neural.protocol import NeuralPrediction, NeuralRequest
from nextword_lsp.neural.subwords import SubwordVocabulary
from nextword_lsp.neural.word_ends import WordEnds
from nextword_lsp.neural.words import WordSearch

MAX_SEARCH_PASSES = 4
TOKENS_PER_SEARCH_PASS = 6


class NeuralPredictor:
    """A loaded model, with the KV cache of its latest context."""

    def __init__(self, directory: Path, window_tokens: int = WINDOW_TOKENS) -> None:
        network = Network(directory)
        self._vocabulary = SubwordVocabulary(directory, network.manifest.tokens)
        self._context = ContextWindow(network, window_tokens)
        self._search: WordSearch | None = None
        self._get_word_ends = cache(partial(WordEnds.estimate, self._vocabulary))
        self._get_word_ends(network.manifest.languages[0])

    def iterate_predictions(
        self, request: NeuralRequest, is_cancelled: Callable[[], bool]
    ) -> Iterator[NeuralPrediction]:
        """Yield a prediction after each forward pass, until the search ends or `is_cancelled()`."""
        self._search = None
        token_ids, has_space = self._vocabulary.encode_context(request.context_text)
        if not self._context.prefill_cache(token_ids, is_cancelled):
            return
        tree = self._context.tree
        search = self._search = WordSearch(
            self._vocabulary,
            self._get_word_ends(request.language),
            tree.last_context_node,
            has_space,
            request,
        )
        yield search.build_prediction()
        for _ in range(MAX_SEARCH_PASSES):
            if not (paths := search.select_paths(TOKENS_PER_SEARCH_PASS)) or is_cancelled():
                return
            tree.add_speculative_nodes(paths)
            yield search.build_prediction()

    def prefetch_next_words(self) -> None:
        """Evaluate the likeliest words of the last request, so that the word after one needs no pass."""
        if self._search and (paths := self._search.select_word_paths(TOKENS_PER_SEARCH_PASS)):
            self._context.tree.add_speculative_nodes(paths)

    def measure_pass_seconds(self) -> float:
        """Return the shortest of a few timings of one search pass, after a context of typical length."""
        self._context.prefill_cache([1] * WINDOW_TOKENS, lambda: False)
        paths = [(token_id,) for token_id in range(TOKENS_PER_SEARCH_PASS)]
        return min(repeat(lambda: self._context.tree.add_speculative_nodes(paths), repeat=5, number=1))
