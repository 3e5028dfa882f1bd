"""Read a Llama checkpoint in the Hugging Face layout, and reject what the graph cannot run."""

import json
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (registers bfloat16 with numpy, which safetensors needs)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from nextword_lsp.errors import NextwordError
from nextword_lsp.neural.store import DEFAULT_MODEL, TOKENIZER, Manifest

CONFIG = "config.json"
WEIGHT_FILES = "model*.safetensors"
_MIN_CONTEXT_TOKENS = 256
# The only value of each setting that the graph implements; it is also the setting's default.
_REQUIRED_SETTINGS = {"hidden_act": "silu", "attention_bias": False, "mlp_bias": False}


def read_manifest(directory: Path, name: str) -> Manifest:
    config = _read_json(directory / CONFIG, name)
    if config.get("model_type") != "llama":
        raise _create_error(name, f"its architecture is {config.get('model_type')!r}, not 'llama'")
    for setting, value in _REQUIRED_SETTINGS.items():
        if config.get(setting, value) != value:
            raise _create_error(name, f"its {setting} is {config[setting]!r}")
    try:
        # transformers 5 moved rope_theta and rope_scaling into rope_parameters.
        rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
        if rope.get("rope_type", rope.get("type", "default")) != "default":
            raise _create_error(name, "it scales its rotary positions")
        head_count = int(config["num_attention_heads"])
        manifest = Manifest(
            name=name,
            layers=int(config["num_hidden_layers"]),
            width=int(config["hidden_size"]),
            inner_width=int(config["intermediate_size"]),
            heads=head_count,
            key_heads=int(config.get("num_key_value_heads") or head_count),
            head_size=int(config.get("head_dim") or config["hidden_size"] // head_count),
            tokens=int(config["vocab_size"]),
            positions=int(config.get("max_position_embeddings", 2048)),
            start_token=int(config["bos_token_id"]),
            rope_theta=float(rope.get("rope_theta", config.get("rope_theta", 10_000))),
            norm_epsilon=float(config.get("rms_norm_eps", 1e-6)),
        )
    except (KeyError, TypeError, ValueError, AttributeError, ZeroDivisionError) as error:
        raise NextwordError(f"{name}: {CONFIG} has a missing or invalid setting: {error}") from error
    if manifest.positions < _MIN_CONTEXT_TOKENS:
        raise _create_error(name, f"its context is too short ({manifest.positions} tokens)")
    decoder = _read_json(directory / TOKENIZER, name).get("decoder")
    if not isinstance(decoder, dict) or decoder.get("type") != "ByteLevel":
        raise _create_error(name, "its tokenizer is not byte-level BPE")
    return manifest


class Weights:
    """The checkpoint's tensors, read one at a time so that conversion needs little memory."""

    def __init__(self, directory: Path, name: str) -> None:
        self._name = name
        self._files: dict[str, Path] = {}
        for path in sorted(directory.glob(WEIGHT_FILES)):
            try:
                with safe_open(path, "numpy") as file:
                    self._files |= dict.fromkeys(file.keys(), path)
            except SafetensorError as error:
                raise NextwordError(f"{name}: {path.name} is corrupt: {error}") from error
        if not self._files:
            raise NextwordError(f"{name} has no model.safetensors; other weight formats are not read")

    def __contains__(self, layer: str) -> bool:
        return f"{layer}.weight" in self._files

    def read_tensor(self, layer: str, *shape: int) -> NDArray[np.float32]:
        if layer not in self:
            raise _create_error(self._name, f"it has no weights for {layer}")
        with safe_open(self._files[f"{layer}.weight"], "numpy") as file:
            tensor = np.asarray(file.get_tensor(f"{layer}.weight"), np.float32)
        if tensor.shape != shape:
            raise _create_error(
                self._name, f"{layer} has shape {tensor.shape} where {CONFIG} implies {shape}"
            )
        return tensor


def _read_json(path: Path, name: str) -> dict[str, Any]:
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except FileNotFoundError:
        raise NextwordError(f"{name} has no {path.name}") from None
    except ValueError as error:
        raise NextwordError(f"{name}: {path.name} is not JSON: {error}") from error
    if not isinstance(content, dict):
        raise NextwordError(f"{name}: {path.name} is not a JSON object")
    return content


def _create_error(name: str, reason: str) -> NextwordError:
    return NextwordError(f"{name} is not supported: {reason}. Choose a Llama model such as {DEFAULT_MODEL}")
