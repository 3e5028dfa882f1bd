"""A tiny random Llama and a reference forward pass, for the neural tests.

Importing this module skips the importer when the neural extra is absent.
"""

import json
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from nextword_lsp.neural.store import LIBRARIES

if not all(map(find_spec, LIBRARIES)):
    pytest.skip("the neural extra is not installed", allow_module_level=True)

import ml_dtypes
from safetensors.numpy import load_file, save_file

from nextword_lsp.neural.install import install_model

WIDTH, INNER_WIDTH, HEADS, KEY_HEADS, HEAD_SIZE, THETA = 64, 128, 4, 2, 16, 1000
SUBWORDS = [" a", " the", " The", " don", " dog", " pl", "ac", "ode", "'t", "The", "\n\n", " été", " ete"]


def write_tokenizer(path: Path) -> int:
    """Byte-level BPE with each of SUBWORDS and its prefixes. Returns the number of tokens."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    symbols = {byte: chr(byte) for byte in printable} | {byte: chr(256 + n) for n, byte in enumerate(others)}
    tokens, merges = ["<s>", *symbols.values()], []
    for subword in SUBWORDS:
        encoded = "".join(symbols[byte] for byte in subword.encode())
        for end in range(2, len(encoded) + 1):
            if encoded[:end] not in tokens:
                tokens.append(encoded[:end])
                merges.append([encoded[: end - 1], encoded[end - 1]])
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
    model = {"type": "BPE", "vocab": {token: n for n, token in enumerate(tokens)}, "merges": merges}
    parts = {"pre_tokenizer": byte_level, "decoder": byte_level, "model": model}
    path.write_text(json.dumps({"version": "1.0", "added_tokens": []} | parts), encoding="utf-8")
    return len(tokens)


def write_checkpoint(
    directory: Path, layer_count: int = 2, is_tied: bool = True, **overrides: object
) -> Path:
    directory.mkdir(parents=True, exist_ok=True)
    vocabulary_size = write_tokenizer(directory / "tokenizer.json")
    config = {
        "model_type": "llama",
        "num_hidden_layers": layer_count,
        "hidden_size": WIDTH,
        "intermediate_size": INNER_WIDTH,
        "num_attention_heads": HEADS,
        "num_key_value_heads": KEY_HEADS,
        "vocab_size": vocabulary_size,
        "bos_token_id": 0,
        "rope_theta": THETA,
    }
    (directory / "config.json").write_text(json.dumps(config | overrides))
    shapes = {"model.embed_tokens": (vocabulary_size, WIDTH), "model.norm": (WIDTH,)}
    if not is_tied:
        shapes["lm_head"] = (vocabulary_size, WIDTH)
    for layer in range(layer_count):
        parts = {
            "input_layernorm": (WIDTH,),
            "post_attention_layernorm": (WIDTH,),
            "self_attn.q_proj": (WIDTH, WIDTH),
            "self_attn.k_proj": (KEY_HEADS * HEAD_SIZE, WIDTH),
            "self_attn.v_proj": (KEY_HEADS * HEAD_SIZE, WIDTH),
            "self_attn.o_proj": (WIDTH, WIDTH),
            "mlp.gate_proj": (INNER_WIDTH, WIDTH),
            "mlp.up_proj": (INNER_WIDTH, WIDTH),
            "mlp.down_proj": (WIDTH, INNER_WIDTH),
        }
        shapes |= {f"model.layers.{layer}.{part}": shape for part, shape in parts.items()}
    rng = np.random.default_rng(1)
    weights = {
        f"{name}.weight": (rng.normal(len(shape) == 1, shape[-1] ** -0.5, shape)).astype(ml_dtypes.bfloat16)
        for name, shape in shapes.items()
    }
    save_file(weights, directory / "model.safetensors")
    return directory


def set_cache_directory(monkeypatch: pytest.MonkeyPatch, directory: Path) -> None:
    monkeypatch.setattr("platformdirs.user_cache_dir", lambda name: str(directory / name))


def install_tiny_model(monkeypatch: pytest.MonkeyPatch, directory: Path, **options) -> Path:
    """Install `directory / "tiny"` into a cache under `directory`, and return the converted model's path."""
    set_cache_directory(monkeypatch, directory / "cache")
    return install_model(str(write_checkpoint(directory / "tiny", **options)), lambda step: None)


def run_reference_model(checkpoint: Path, tokens: list[int]) -> np.ndarray:
    """Probabilities (tokens, vocabulary) of what follows each token: no cache and no rounding."""
    stored = load_file(checkpoint / "model.safetensors")
    weights = {name.removesuffix(".weight"): array.astype(float) for name, array in stored.items()}
    angles = np.outer(range(len(tokens)), THETA ** -(np.arange(0, HEAD_SIZE, 2) / HEAD_SIZE))

    def normalize(rows, name):
        return rows / np.sqrt((rows**2).mean(axis=1, keepdims=True) + 1e-6) * weights[name]

    def project_heads(rows, name):
        split = (rows @ weights[name].T).reshape(len(tokens), -1, HEAD_SIZE).transpose(1, 0, 2)
        return split.repeat(HEADS // len(split), axis=0)

    def apply_rotary(features):
        real, imaginary = np.split(features, 2, axis=2)
        rotated = (real + 1j * imaginary) * np.exp(1j * angles)
        return np.concatenate([rotated.real, rotated.imag], axis=2)

    hidden = weights["model.embed_tokens"][tokens]
    for layer in range(sum(name.endswith("q_proj") for name in weights)):
        name = f"model.layers.{layer}"
        rows = normalize(hidden, f"{name}.input_layernorm")
        query, key, value = (project_heads(rows, f"{name}.self_attn.{part}_proj") for part in "qkv")
        scores = apply_rotary(query) @ apply_rotary(key).transpose(0, 2, 1) / np.sqrt(HEAD_SIZE)
        attended = softmax(np.where(np.tri(len(tokens)), scores, -np.inf)) @ value
        hidden = hidden + np.concatenate(attended, axis=1) @ weights[f"{name}.self_attn.o_proj"].T
        rows = normalize(hidden, f"{name}.post_attention_layernorm")
        gate, up = (rows @ weights[f"{name}.mlp.{part}_proj"].T for part in ("gate", "up"))
        hidden = hidden + (gate / (1 + np.exp(-gate)) * up) @ weights[f"{name}.mlp.down_proj"].T
    return softmax(normalize(hidden, "model.norm") @ weights.get("lm_head", weights["model.embed_tokens"]).T)


def softmax(scores: np.ndarray) -> np.ndarray:
    exponentials = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return exponentials / exponentials.sum(axis=-1, keepdims=True)


def are_distributions_close(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether the total variation distance is within the error of 8-bit quantization."""
    return bool(np.abs(first - second).sum(axis=-1).max() / 2 < 0.03)
