"""After any edit, the KV cache predicts as an uncached pass does, and evaluates few tokens."""

import random

import pytest
from support.tiny_neural import are_distributions_close, install_tiny_model, run_reference_model

from nextword_lsp.neural.context import ContextWindow
from nextword_lsp.neural.network import KeyValueCache, Network
from nextword_lsp.neural.predictor import NeuralPredictor
from nextword_lsp.neural.protocol import NeuralRequest
from nextword_lsp.neural.store import get_model_directory
from nextword_lsp.neural.tree import MAX_TOKENS_PER_PASS, find_node

WINDOW_TOKENS = 200


def generate_tokens(length: int, seed: int = 0) -> list[int]:
    return random.Random(seed).choices(range(1, 256), k=length)


class Editor:
    def __init__(self, monkeypatch, directory, layer_count):
        self.checkpoint = directory / "tiny"
        self.context = ContextWindow(
            Network(install_tiny_model(monkeypatch, directory, layer_count=layer_count)), WINDOW_TOKENS
        )
        self.evaluated_count = 0
        run_forward_pass = KeyValueCache.run_forward_pass

        def count_tokens(cache, tokens, *arguments):
            self.evaluated_count += len(tokens)
            return run_forward_pass(cache, tokens, *arguments)

        monkeypatch.setattr(KeyValueCache, "run_forward_pass", count_tokens)

    def prefill(self, tokens):
        self.evaluated_count = 0
        assert self.context.prefill_cache(tokens, lambda: False)
        tree = self.context.tree
        assert tree.context_ids == tokens[len(tokens) - len(tree.context_ids) :]
        return tree

    def assert_matches_reference(self, tree, path=()):
        expected = run_reference_model(self.checkpoint, [0, *tree.context_ids, *path])[-1]
        assert are_distributions_close(find_node(tree.last_context_node, path).next_probabilities, expected)


@pytest.fixture
def editor(monkeypatch, tmp_path):
    return Editor(monkeypatch, tmp_path, layer_count=2)


@pytest.fixture
def shallow_editor(monkeypatch, tmp_path):
    """With one layer a key depends only on its own token, so eviction does not change a prediction."""
    return Editor(monkeypatch, tmp_path, layer_count=1)


def test_typing_evaluates_each_token_once(editor):
    for length in range(30):
        editor.assert_matches_reference(editor.prefill(generate_tokens(length)))
        assert editor.evaluated_count == min(length, 1)


def test_speculative_nodes_attend_only_to_the_context_and_their_ancestors(editor):
    tree = editor.prefill(generate_tokens(3))
    paths = [(5,), (6,), (5, 7), (6, 7), (5, 7, 8)]
    tree.add_speculative_nodes(paths)
    tree.add_speculative_nodes([(6, 9)])
    for path in [*paths, (6, 9)]:
        editor.assert_matches_reference(tree, path)


def test_typing_a_speculative_node_or_deleting_needs_no_pass(editor):
    editor.prefill(generate_tokens(10)).add_speculative_nodes([(5,), (6,), (6, 7)])
    for ending in ([6, 7], [], [5], [6]):
        editor.assert_matches_reference(editor.prefill(generate_tokens(10) + ending))
        assert editor.evaluated_count == 0


def test_the_window_slides_a_token_at_a_time_while_the_start_of_the_text_jumps(shallow_editor):
    for length in (100, 200, 300):
        shallow_editor.prefill(generate_tokens(length))
    for length in range(301, 600):
        tree = shallow_editor.prefill(generate_tokens(length)[(length - 150) // 100 * 100 :])
        assert shallow_editor.evaluated_count == 1
        assert 140 <= len(tree.context_ids) <= WINDOW_TOKENS
    shallow_editor.assert_matches_reference(tree)


def test_a_cache_miss_prefills_half_the_window_and_typing_extends_it(editor):
    tree = editor.prefill(generate_tokens(900))
    assert len(tree.context_ids) == editor.evaluated_count == WINDOW_TOKENS // 2
    editor.assert_matches_reference(editor.prefill(generate_tokens(990)))
    assert (len(tree.context_ids), editor.evaluated_count) == (WINDOW_TOKENS // 2 + 90, 90)


def test_an_earlier_edit_keeps_the_cache_before_it(editor):
    editor.prefill(generate_tokens(100))
    editor.prefill(generate_tokens(180))
    editor.assert_matches_reference(
        editor.prefill([*generate_tokens(180)[:100], 0, *generate_tokens(180)[100:]])
    )
    assert editor.evaluated_count == 81


def test_a_cancelled_prefill_is_resumed_by_the_next_request(editor):
    assert not editor.context.prefill_cache(generate_tokens(150), lambda: True)
    assert editor.evaluated_count == MAX_TOKENS_PER_PASS
    editor.assert_matches_reference(editor.prefill(generate_tokens(151)))
    assert editor.evaluated_count == WINDOW_TOKENS // 2 + 1 - MAX_TOKENS_PER_PASS


@pytest.mark.parametrize("alphabet_size", [1, 2, 255])
@pytest.mark.parametrize("seed", range(3))
def test_random_editing(shallow_editor, alphabet_size, seed):
    rng, tokens = random.Random(seed), []
    for _ in range(120):
        inserted = rng.choices(range(1, alphabet_size + 1), k=rng.choice([0, 1, 1, 2, 30, 250]))
        index = rng.randint(0, len(tokens))
        edits = [tokens + inserted] * 4 + [tokens[:-2], tokens[:index], tokens[index:], inserted]
        tokens = rng.choice([*edits, tokens[:index] + inserted + tokens[index:]])
        tree = shallow_editor.prefill(tokens)
        # After an eviction, the last context node has attended to evicted tokens; new nodes have not.
        if not tree.has_evicted:
            shallow_editor.assert_matches_reference(tree)
        first, second = rng.sample(range(1, 4), 2)
        tree.add_speculative_nodes([(first,), (second,), (first, second)])
        shallow_editor.assert_matches_reference(tree, (first, second))


def test_the_word_after_a_prefetched_one_needs_no_pass_for_its_context(editor, monkeypatch):
    predictor = NeuralPredictor(get_model_directory())

    def predict_first(context_text, prefix):
        editor.evaluated_count = 0
        request = NeuralRequest(context_text, prefix, [], "en")
        return next(predictor.iterate_predictions(request, lambda: False))

    predict_first("The ", "dog")
    expected = predict_first("The dog ", "")
    assert editor.evaluated_count == 1
    monkeypatch.setattr("nextword_lsp.neural.words._MIN_PREFETCH_MASS", 0)
    predictor = NeuralPredictor(get_model_directory())
    predict_first("The ", "dog")
    predictor.prefetch_next_words()
    actual = predict_first("The dog ", "")
    assert editor.evaluated_count == 0
    assert actual.word_start_probability == pytest.approx(expected.word_start_probability, rel=0.05)
