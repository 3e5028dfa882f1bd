"""Whether `predict` and `try` use the neural model."""

import argparse

import pytest
from support.tiny_neural import install_tiny_model, set_cache_directory
from support.training import TEN_LINES, train_on_texts

from nextword_lsp import NextwordError
from nextword_lsp.cli.options import add_suggestion_arguments, open_predictor
from nextword_lsp.model.file import save_model


def is_neural_used(*options):
    add_suggestion_arguments(parser := argparse.ArgumentParser())
    with open_predictor(parser.parse_args(options)) as predictor:
        return predictor.uses_neural


def test_a_named_model_serves_alone_unless_the_neural_model_is_requested(tmp_path, monkeypatch):
    install_tiny_model(monkeypatch, tmp_path)
    save_model(train_on_texts([TEN_LINES]), model := tmp_path / "m.nwm")
    assert is_neural_used() and not is_neural_used("--no-neural")
    assert not is_neural_used(f"--model={model}") and is_neural_used(f"--model={model}", "--neural")


def test_requesting_a_missing_neural_model_is_an_error(tmp_path, monkeypatch):
    set_cache_directory(monkeypatch, tmp_path)
    with pytest.raises(NextwordError, match="neural install"):
        is_neural_used("--neural")
