"""`neural install`, `neural remove` and the status that results."""

import json
import sys

import pytest
from support.tiny_neural import install_tiny_model, set_cache_directory, write_checkpoint

from nextword_lsp.cli import main
from nextword_lsp.neural import get_status
from nextword_lsp.neural.subwords import SubwordVocabulary


@pytest.fixture
def run_neural(monkeypatch, tmp_path, capsys):
    set_cache_directory(monkeypatch, tmp_path / "cache")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["nextword-lsp", "neural", *map(str, arguments)])
        return main(), "".join(capsys.readouterr())

    return run


def list_files(directory):
    return sorted(path.name for path in directory.rglob("*") if path.is_file())


def test_install_keeps_only_the_converted_model_and_remove_frees_it(run_neural, tmp_path):
    assert not get_status().is_ready and "nextword-lsp neural install" in get_status().description
    checkpoint = write_checkpoint(tmp_path / "my model")
    for _ in range(2):
        assert run_neural("install", checkpoint)[0] == 0
        assert sorted(set(list_files(tmp_path / "cache"))) == [
            "manifest.json",
            "model.onnx",
            "tokenizer.json",
            "weights.bin",
        ]
    assert get_status().is_ready and "my model" in get_status().description
    assert "Removed" in run_neural("remove")[1]
    assert list_files(tmp_path / "cache") == [] and not get_status().is_ready
    assert run_neural("remove") == (0, "No neural model is installed.\n")


def test_a_missing_extra_is_named_and_does_not_prevent_removal(run_neural, monkeypatch, tmp_path):
    install_tiny_model(monkeypatch, tmp_path)
    monkeypatch.setattr("nextword_lsp.extras.find_spec", lambda name: None)
    assert not get_status().is_ready and "pip install" in get_status().description
    exit_status, output = run_neural("install")
    assert exit_status == 1 and "onnxruntime safetensors" in output
    assert "Removed" in run_neural("remove")[1]


def test_truncation_and_padding_in_the_tokenizer_file_are_ignored(tmp_path):
    checkpoint, text = write_checkpoint(tmp_path / "checkpoint"), " the dog" * 20
    expected = SubwordVocabulary(checkpoint, 10_000).encode(text)
    content = json.loads((checkpoint / "tokenizer.json").read_text())
    content["truncation"] = {"direction": "Right", "max_length": 8, "strategy": "LongestFirst", "stride": 0}
    content["padding"] = {"strategy": {"Fixed": 64}, "direction": "Right", "pad_id": 0}
    content["padding"] |= {"pad_type_id": 0, "pad_token": "!", "pad_to_multiple_of": None}
    (checkpoint / "tokenizer.json").write_text(json.dumps(content))
    assert SubwordVocabulary(checkpoint, 10_000).encode(text) == expected


def test_the_manifest_names_the_languages_and_one_without_them_serves_english(run_neural, tmp_path):
    run_neural("install", write_checkpoint(tmp_path / "checkpoint"), "--language", "de", "--language", "fr")
    assert get_status().languages == ["de", "fr"]
    [path] = tmp_path.rglob("manifest.json")
    manifest = json.loads(path.read_text())
    del manifest["languages"]
    path.write_text(json.dumps(manifest))
    assert get_status().is_ready and get_status().languages == ("en",)


def test_a_missing_directory_is_not_treated_as_a_hub_name(run_neural, tmp_path):
    assert "is not a directory" in run_neural("install", tmp_path / "absent")[1]


@pytest.mark.parametrize(
    ("overrides", "replaced_files", "message"),
    [
        ({"rope_scaling": {"rope_type": "llama3"}}, {}, "scales its rotary positions"),
        ({"attention_bias": True}, {}, "attention_bias"),
        ({"hidden_size": None}, {}, "missing or invalid setting"),
        ({"hidden_size": 96}, {}, "multiples of 64"),
        ({"intermediate_size": 256}, {}, "has shape"),
        ({"num_hidden_layers": 3}, {}, "no weights for"),
        ({"max_position_embeddings": 64}, {}, "context is too short"),
        ({}, {"config.json": None}, "has no config.json"),
        ({}, {"config.json": "{"}, "is not JSON"),
        ({}, {"model.safetensors": None}, "has no model.safetensors"),
        ({}, {"model.safetensors": "cut short"}, "is corrupt"),
        ({}, {"tokenizer.json": "{}"}, "not byte-level"),
        ({}, {"tokenizer.json": '{"decoder": {"type": "ByteLevel"}}'}, "does not run"),
    ],
)
def test_an_invalid_checkpoint_keeps_the_installed_model(
    run_neural, monkeypatch, tmp_path, overrides, replaced_files, message
):
    install_tiny_model(monkeypatch, tmp_path)
    installed = list_files(tmp_path / "cache")
    checkpoint = write_checkpoint(tmp_path / "bad", **overrides)
    for name, content in replaced_files.items():
        (checkpoint / name).unlink()
        if content:
            (checkpoint / name).write_text(content)
    exit_status, output = run_neural("install", checkpoint)
    assert exit_status == 1 and message in output
    assert get_status().description.startswith("tiny") and list_files(tmp_path / "cache") == installed


@pytest.mark.parametrize(("manifest", "message"), [("[]", "corrupt"), ('{"format": 0}', "another release")])
def test_status_of_an_unusable_model(monkeypatch, tmp_path, manifest, message):
    (install_tiny_model(monkeypatch, tmp_path) / "manifest.json").write_text(manifest)
    assert not get_status().is_ready and message in get_status().description
