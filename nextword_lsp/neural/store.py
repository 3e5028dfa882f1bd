"""The location, manifest and status of the converted model. Imports no large library."""

import json
import platform
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path

from nextword_lsp.errors import NextwordError
from nextword_lsp.extras import require_modules

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M"
LARGER_MODEL = "HuggingFaceTB/SmolLM2-360M"
DEFAULT_LANGUAGES = ("en",)
# The languages in which a model adds at least one point of keystrokes saved.
MEASURED_LANGUAGES = dict.fromkeys((DEFAULT_MODEL, LARGER_MODEL), ("en", "es"))
# Increment this whenever a directory converted by an earlier release would no longer run.
FORMAT = 1
MANIFEST, GRAPH, WEIGHTS, TOKENIZER = "manifest.json", "model.onnx", "weights.bin", "tokenizer.json"
LIBRARIES = ("httpx2", "huggingface_hub", "ml_dtypes", "onnx", "onnxruntime", "safetensors", "tokenizers")
INSTALL_HINT = "run `nextword-lsp neural install`"
_MAX_ONNXRUNTIME_PYTHON = (3, 14)


@dataclass(frozen=True)
class Status:
    """Whether the neural model can be used. `description` names the model, or else the fix."""

    is_ready: bool
    description: str
    languages: Sequence[str] = ()


@dataclass(frozen=True)
class Manifest:
    """The name, shape and languages of a converted model."""

    name: str
    layers: int
    width: int
    inner_width: int
    heads: int
    key_heads: int
    head_size: int
    tokens: int
    positions: int
    start_token: int
    rope_theta: float
    norm_epsilon: float
    languages: Sequence[str] = DEFAULT_LANGUAGES  # The codes of the bundled languages that the model serves.

    def save(self, directory: Path) -> None:
        (directory / MANIFEST).write_text(json.dumps({"format": FORMAT} | asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, directory: Path) -> Manifest:
        if not directory.exists():
            raise NextwordError(f"no neural model is installed: {INSTALL_HINT}")
        try:
            fields = json.loads((directory / MANIFEST).read_text(encoding="utf-8"))
            if fields.pop("format") != FORMAT:
                raise NextwordError(
                    f"the neural model was installed by another release: {INSTALL_HINT} again"
                )
            for name in (GRAPH, WEIGHTS, TOKENIZER):
                (directory / name).stat()
            return cls(**fields)
        except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
            raise NextwordError(
                f"the neural model in {directory} is corrupt: {INSTALL_HINT} again"
            ) from error


def get_status() -> Status:
    try:
        require_libraries()
        manifest = Manifest.load(get_model_directory())
    except NextwordError as error:
        return Status(False, str(error))
    return Status(
        True,
        f"{manifest.name} ({', '.join(manifest.languages)}), in {get_model_directory()}",
        manifest.languages,
    )


def require_libraries() -> None:
    if find_spec("onnxruntime") is None and (reason := _explain_missing_wheel()):
        raise NextwordError(f"the neural model needs onnxruntime, which has no wheel for {reason}")
    require_modules("the neural model", *LIBRARIES)


def _explain_missing_wheel() -> str:
    """Return what onnxruntime does not support about this system, or "" if it can be installed."""
    if sys.version_info[:2] > _MAX_ONNXRUNTIME_PYTHON:
        supported = "{}.{}".format(*_MAX_ONNXRUNTIME_PYTHON)
        return f"Python {platform.python_version()}; reinstall nextword-lsp on Python {supported}"
    if (macos_version := platform.mac_ver()[0]) and (platform.machine() != "arm64" or macos_version < "14"):
        return "Intel Macs, or macOS before 14"
    return "Linux with musl" if platform.libc_ver()[0] == "musl" else ""


def get_neural_directory() -> Path:
    """Return the directory of the model and of any unfinished install."""
    from platformdirs import user_cache_dir

    return Path(user_cache_dir("nextword-lsp"), "neural")


def get_model_directory() -> Path:
    return get_neural_directory() / "model"
