"""Keeps the text before the cursor in the KV cache across edits and cursor moves."""

from collections.abc import Callable
from typing import NamedTuple

from nextword_lsp.neural.network import Network
from nextword_lsp.neural.tree import MAX_SPECULATIVE_NODES, MAX_TOKENS_PER_PASS, TokenTree

# Tokens of context. Doubling it adds half a point of accuracy and a quarter to the time.
WINDOW_TOKENS = 512
# The fraction of the window that is prefilled after a cache miss. Typing fills the remainder.
_PREFILL_FRACTION = 0.5
# The number of consecutive equal tokens that count as a cache hit.
_MIN_MATCH_TOKENS = 24
# A truncated text may start with this many tokens of a partial word.
_PARTIAL_WORD_TOKENS = 4


class _Alignment(NamedTuple):
    """The cached context, after its first `skip_count` tokens, starts with `token_ids[start:end]`."""

    skip_count: int
    start: int
    end: int


class ContextWindow:
    """A token tree whose context nodes track the end of the text."""

    def __init__(self, network: Network, window_tokens: int) -> None:
        max_tokens = network.manifest.positions - MAX_TOKENS_PER_PASS - MAX_SPECULATIVE_NODES
        self.tree = TokenTree(network, min(window_tokens, max_tokens))
        self._start_index = 0  # The index of the first cached token in the previous text.

    def prefill_cache(self, token_ids: list[int], is_cancelled: Callable[[], bool]) -> bool:
        """Update the KV cache to end with `token_ids`. Returns False if cancelled between passes."""
        tree, prefill_count = self.tree, int(self.tree.window_tokens * _PREFILL_FRACTION)
        skip_count, start, end = self._align_context(token_ids)
        is_too_short = start > _PARTIAL_WORD_TOKENS and len(token_ids) - start < prefill_count // 2
        if end == start or len(token_ids) - end > prefill_count or is_too_short:
            tree.clear()
            skip_count, start, end = 0, *[max(len(token_ids) - prefill_count, 0)] * 2
        tree.evict_oldest(skip_count)
        tree.truncate_context(end - start)
        end += tree.promote_speculative_nodes(token_ids[end:])
        if end == len(token_ids) and tree.last_context_node.next_probabilities is None:
            end -= 1
            tree.truncate_context(len(tree.context_ids) - 1)
        for index in range(end, len(token_ids), MAX_TOKENS_PER_PASS):
            if index > end and is_cancelled():
                self._start_index = index - len(tree.context_ids)
                return False
            tree.extend_context(token_ids[index : index + MAX_TOKENS_PER_PASS])
        self._start_index = len(token_ids) - len(tree.context_ids)
        return True

    def _align_context(self, token_ids: list[int]) -> _Alignment:
        """Align the cached context with `token_ids`, whose start may have moved since it was cached."""
        # As strings, so that searching runs in C.
        cached, text = "".join(map(chr, self.tree.context_ids)), "".join(map(chr, token_ids))
        offsets = [
            (0, self._start_index),
            (0, text.find(cached[:_MIN_MATCH_TOKENS])),
            (cached.find(text[_PARTIAL_WORD_TOKENS:][:_MIN_MATCH_TOKENS]), _PARTIAL_WORD_TOKENS),
        ]
        best = _Alignment(0, 0, 0)
        for skip_count, start in offsets:
            if skip_count >= 0 and start >= 0:
                match_length = _count_common_prefix(cached[skip_count:], text[start:])
                # A short match may be a coincidence, which is harmless only if no token preceded it.
                is_unshifted = not self.tree.has_evicted and (skip_count, start) == (0, self._start_index)
                min_length = 1 if is_unshifted else _MIN_MATCH_TOKENS
                if match_length >= min_length and start + match_length > best.end:
                    best = _Alignment(skip_count, start, start + match_length)
        return best


def _count_common_prefix(first: str, second: str) -> int:
    if second.startswith(first):
        return len(first)
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), len(second))
