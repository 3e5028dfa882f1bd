"""Convert a checkpoint and make it the installed model."""

import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from nextword_lsp.errors import NextwordError
from nextword_lsp.neural.store import (
    DEFAULT_LANGUAGES,
    DEFAULT_MODEL,
    LARGER_MODEL,
    MEASURED_LANGUAGES,
    TOKENIZER,
    get_model_directory,
    get_neural_directory,
    require_libraries,
)

_STALE_TEMP_SECONDS = 3600
# LARGER_MODEL takes 2.4 times as long, so two of its passes then fit in the default deadline of 50 ms.
_MAX_PASS_SECONDS_FOR_LARGER_MODEL = 0.0105


def install_model(source: str, report: Callable[[str], None], languages: Sequence[str] = ()) -> Path:
    """Install from a directory, or by name from the hub. A failure leaves the previous model in place."""
    require_libraries()
    languages = languages or MEASURED_LANGUAGES.get(source, DEFAULT_LANGUAGES)
    get_neural_directory().mkdir(parents=True, exist_ok=True)
    for leftover in get_neural_directory().glob("tmp*"):  # From a killed install.
        if time.time() - leftover.stat().st_mtime > _STALE_TEMP_SECONDS:
            shutil.rmtree(leftover, ignore_errors=True)
    # On the same file system, so that the move is a rename and `remove_model` deletes any leftover.
    with tempfile.TemporaryDirectory(dir=get_neural_directory(), ignore_cleanup_errors=True) as name:
        temp_directory = Path(name)
        checkpoint = Path(source).expanduser()
        if checkpoint.is_dir():
            source = checkpoint.resolve().name
        elif checkpoint.exists() or checkpoint.is_absolute() or source.startswith("."):
            raise NextwordError(
                f"{source} is not a directory; give one that holds config.json, or a hub name"
            )
        else:
            from nextword_lsp.neural.download import download_checkpoint

            download_checkpoint(source, checkpoint := temp_directory / "download", report)
        report("Converting")
        pass_seconds = _convert_checkpoint(checkpoint, source, temp_directory / "new", languages)
        if get_model_directory().exists():
            get_model_directory().rename(temp_directory / "old")
        (temp_directory / "new").rename(get_model_directory())
    if source == DEFAULT_MODEL and pass_seconds < _MAX_PASS_SECONDS_FOR_LARGER_MODEL:
        report(f"This machine is fast enough for {LARGER_MODEL}, which predicts more words.")
    return get_model_directory()


def remove_model() -> int:
    """Delete the model and return the number of bytes freed."""
    size = get_directory_size(get_neural_directory())
    if get_neural_directory().exists():
        shutil.rmtree(get_neural_directory())
    return size


def get_directory_size(directory: Path) -> int:
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())


def _convert_checkpoint(checkpoint: Path, name: str, directory: Path, languages: Sequence[str]) -> float:
    """Write the converted model to `directory`, and return the seconds that one pass of it takes."""
    from nextword_lsp.neural.checkpoint import Weights, read_manifest
    from nextword_lsp.neural.graph import write_graph
    from nextword_lsp.neural.predictor import NeuralPredictor

    manifest = replace(read_manifest(checkpoint, name), languages=languages)
    directory.mkdir()
    write_graph(Weights(checkpoint, name), manifest, directory)
    shutil.copyfile(checkpoint / TOKENIZER, directory / TOKENIZER)
    manifest.save(directory)
    try:
        return NeuralPredictor(directory).measure_pass_seconds()
    except Exception as error:
        # onnxruntime's errors share no narrower base class.
        raise NextwordError(f"{name} was converted but does not run: {error}") from error
