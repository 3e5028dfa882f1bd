"""The converted graph, against a reference forward pass."""

import shutil

import numpy as np
import pytest
from support.tiny_neural import (
    are_distributions_close,
    install_tiny_model,
    run_reference_model,
    softmax,
    write_checkpoint,
)

from nextword_lsp.neural.graph import QUANTIZED_MATMUL
from nextword_lsp.neural.network import KeyValueCache, Network
from nextword_lsp.neural.signed_weights import is_signed_kernel_exact, write_signed_graph

onnx = pytest.importorskip("onnx")
to_array = onnx.numpy_helper.to_array


@pytest.mark.parametrize("is_tied", [True, False])
def test_the_graph_matches_the_reference_model(monkeypatch, tmp_path, is_tied):
    cache = KeyValueCache(Network(install_tiny_model(monkeypatch, tmp_path, is_tied=is_tied)), capacity=32)
    tokens = np.random.default_rng(0).integers(0, 256, 20).tolist()
    logits = [
        cache.run_forward_pass(
            tokens[start:end], range(start, end), np.tri(end, dtype=bool)[start:], range(end - start)
        )
        for start, end in [(0, 7), (7, 8), (8, 20)]
    ]
    assert are_distributions_close(
        softmax(np.concatenate(logits)), run_reference_model(tmp_path / "tiny", tokens)
    )


def test_signed_weights_are_packed_exactly_where_they_give_the_unsigned_result(monkeypatch, tmp_path):
    installed, signed = install_tiny_model(monkeypatch, tmp_path), tmp_path / "signed"
    signed.mkdir()
    write_signed_graph(installed, signed)
    before, after = (onnx.load(directory / "model.onnx").graph for directory in (installed, signed))
    matrices = [
        pair for pair in zip(before.initializer, after.initializer, strict=True) if pair[0] != pair[1]
    ]
    assert len(matrices) == sum(node.op_type == QUANTIZED_MATMUL for node in before.node)
    for unsigned_matrix, signed_matrix in matrices:
        assert np.array_equal(to_array(unsigned_matrix).astype(int) - 128, to_array(signed_matrix))

    is_exact, logits = is_signed_kernel_exact(), []
    for use_signed in (False, True):
        monkeypatch.setattr(
            "nextword_lsp.neural.signed_weights.is_signed_kernel_exact", lambda value=use_signed: value
        )
        shutil.rmtree(next(installed.glob("packed-*")))
        cache = KeyValueCache(Network(installed), capacity=32)
        assert any(installed.glob("packed-*"))
        logits.append(cache.run_forward_pass(range(20), range(20), np.tri(20, dtype=bool), range(20)))
    assert np.allclose(*logits, atol=1e-4) == is_exact


def test_the_tolerance_detects_a_changed_context(tmp_path):
    checkpoint = write_checkpoint(tmp_path)
    tokens = list(range(20))
    swapped = [tokens[10], *tokens[1:10], tokens[0], *tokens[11:]]
    assert not are_distributions_close(
        run_reference_model(checkpoint, tokens)[-1], run_reference_model(checkpoint, swapped)[-1]
    )
