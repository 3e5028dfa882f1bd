"""The tokens in one KV cache: context nodes, which are the text, and speculative nodes, which branch off it.

A speculative node that the user types joins the context without another forward pass, and a deleted context
node becomes speculative. The root is the model's start token. It is never evicted, because the model needs
its first token as an attention sink.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from nextword_lsp.neural.network import Floats, KeyValueCache, Network

# Speculative nodes retained between requests, and nodes added by one pass. Long passes cost least per token.
MAX_SPECULATIVE_NODES = 40
MAX_TOKENS_PER_PASS = 86
# A distribution takes four bytes per vocabulary entry, so only the last context nodes retain theirs.
_RETAINED_DISTRIBUTIONS = 24

type TokenPath = tuple[int, ...]


@dataclass(eq=False, slots=True)
class Node:
    """An evaluated token, and the cache slot that holds its keys and values."""

    token_id: int
    parent: Node | None
    position: int
    slot: int
    children: dict[int, Node] = field(default_factory=dict)
    # The next-token distribution, if it was computed and retained.
    next_probabilities: Floats | None = None


class TokenTree:
    """Evaluates tokens into the cache, and moves nodes between the context and the speculative set."""

    def __init__(self, network: Network, window_tokens: int) -> None:
        self.window_tokens = window_tokens
        self.context_ids: list[int] = []
        # Once true, the cached keys and values depend on tokens that are no longer in the context.
        self.has_evicted = False
        capacity = 1 + window_tokens + MAX_SPECULATIVE_NODES + MAX_TOKENS_PER_PASS
        self._cache = KeyValueCache(network, capacity)
        self._root = Node(network.manifest.start_token, None, position=0, slot=0)
        self._context_nodes: list[Node] = []
        # Used as a set that is ordered oldest first.
        self._speculative_nodes: dict[Node, None] = {}
        self._nodes_by_slot = [self._root]
        self._context_mask = np.zeros(capacity, bool)
        self._context_mask[0] = True
        logits = self._cache.run_forward_pass([self._root.token_id], [0], np.ones((1, 1), bool), [0])
        self._root.next_probabilities = _softmax(logits[0])
        self._root_keys = self._cache.get_keys(0)

    @property
    def last_context_node(self) -> Node:
        return self._context_nodes[-1] if self._context_nodes else self._root

    def clear(self) -> None:
        self.truncate_context(0)
        self._discard_subtrees(self._root.children.values())
        self._move_root(0)
        self.has_evicted = False

    def truncate_context(self, length: int) -> None:
        """Make the context nodes beyond `length` speculative."""
        for node in reversed(self._context_nodes[length:]):
            self._speculative_nodes[node] = None
            self._context_mask[node.slot] = False
        del self._context_nodes[length:], self.context_ids[length:]

    def evict_oldest(self, count: int) -> None:
        """Drop the first `count` context nodes. Positions are relative, so only the root has to move."""
        if count <= 0:
            return
        if count >= len(self._context_nodes):
            self.clear()
            return
        first_node = self._context_nodes[count]
        del self._context_nodes[count - 1].children[first_node.token_id]
        del self._context_nodes[:count], self.context_ids[:count]
        self._discard_subtrees(self._root.children.values())
        first_node.parent, self._root.children[first_node.token_id] = self._root, first_node
        self._move_root(first_node.position - 1)
        self.has_evicted = True

    def promote_speculative_nodes(self, token_ids: Sequence[int]) -> int:
        """Extend the context by the longest cached prefix of `token_ids`, and return its length."""
        count = 0
        while count < len(token_ids) and (node := self.last_context_node.children.get(token_ids[count])):
            self._append_to_context(node)
            count += 1
        self.evict_oldest(len(self._context_nodes) - self.window_tokens)
        self._discard_subtrees(list(self._speculative_nodes)[:-MAX_SPECULATIVE_NODES])
        return count

    def extend_context(self, token_ids: Sequence[int]) -> None:
        """Append up to MAX_TOKENS_PER_PASS tokens, and compute the distribution after the last."""
        path = tuple(token_ids)
        for node in self._run_forward_pass([path[: end + 1] for end in range(len(path))], [len(path) - 1]):
            self._append_to_context(node)
        self.evict_oldest(len(self._context_nodes) - self.window_tokens)

    def add_speculative_nodes(self, paths: Sequence[TokenPath]) -> None:
        """Evaluate `paths` from the last context node in one pass. A path's parent is cached or earlier."""
        self._speculative_nodes |= dict.fromkeys(self._run_forward_pass(paths, range(len(paths))))

    def _run_forward_pass(self, paths: Sequence[TokenPath], output_indices: Sequence[int]) -> list[Node]:
        # A cached node without a distribution has to be evaluated again.
        self._discard_subtrees([node for path in paths if (node := find_node(self.last_context_node, path))])
        slot_count = len(self._nodes_by_slot)
        attention_mask = np.zeros((len(paths), slot_count + len(paths)), bool)
        attention_mask[:, :slot_count] = self._context_mask[:slot_count]
        new_nodes: dict[TokenPath, Node] = {}
        for row, path in enumerate(paths):
            parent = new_nodes.get(path[:-1]) or find_node(self.last_context_node, path[:-1])
            assert parent
            new_nodes[path] = Node(path[-1], parent, parent.position + 1, slot_count + row)
            ancestor: Node | None = new_nodes[path]
            while ancestor and ancestor is not self.last_context_node:
                attention_mask[row, ancestor.slot] = True
                ancestor = ancestor.parent
        nodes = list(new_nodes.values())
        token_ids, positions = [node.token_id for node in nodes], [node.position for node in nodes]
        logits = self._cache.run_forward_pass(token_ids, positions, attention_mask, output_indices)
        for node in nodes:
            assert node.parent
            node.parent.children[node.token_id] = node
            self._context_mask[node.slot] = False
        self._nodes_by_slot += nodes
        for row, scores in zip(output_indices, logits, strict=True):
            nodes[row].next_probabilities = _softmax(scores)
        return nodes

    def _append_to_context(self, node: Node) -> None:
        self._speculative_nodes.pop(node, None)
        self._context_nodes.append(node)
        self.context_ids.append(node.token_id)
        self._context_mask[node.slot] = True
        if len(self._context_nodes) > _RETAINED_DISTRIBUTIONS:
            self._context_nodes[-_RETAINED_DISTRIBUTIONS - 1].next_probabilities = None

    def _move_root(self, position: int) -> None:
        self._root.position = position
        self._cache.set_keys(self._root.slot, self._root_keys, position)

    def _discard_subtrees(self, nodes: Iterable[Node]) -> None:
        """Drop `nodes` and their descendants, then fill their slots from the end of the cache."""
        pending = list(nodes)
        freed: set[int] = set()
        while pending:
            node = pending.pop()
            if node.parent:
                del node.parent.children[node.token_id]
                node.parent = None
                pending += node.children.values()
                self._speculative_nodes.pop(node, None)
                freed.add(node.slot)
        slot_count = len(self._nodes_by_slot) - len(freed)
        free_slots = [slot for slot in freed if slot < slot_count]
        displaced_nodes = [node for node in self._nodes_by_slot[slot_count:] if node.slot not in freed]
        for free_slot, node in zip(free_slots, displaced_nodes, strict=True):
            self._cache.copy_slot(node.slot, free_slot)
            self._context_mask[free_slot] = self._context_mask[node.slot]
            self._nodes_by_slot[free_slot], node.slot = node, free_slot
        del self._nodes_by_slot[slot_count:]


def find_node(node: Node, path: TokenPath) -> Node | None:
    for token_id in path:
        if token_id not in node.children:
            return None
        node = node.children[token_id]
    return node


def _softmax(logits: Floats) -> Floats:
    probabilities: Floats = np.exp(logits - logits.max())
    probabilities /= probabilities.sum()
    return probabilities
