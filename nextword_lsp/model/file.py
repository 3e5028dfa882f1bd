"""The model file: a fixed header, a JSON table of contents, then aligned arrays used without copying."""

import json
import mmap
import struct
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nextword_lsp.atomic import atomic_write
from nextword_lsp.errors import NextwordError
from nextword_lsp.languages.profile import DEFAULT_LANGUAGE, PROFILES
from nextword_lsp.model.trie import Level, Model, Slices, Weights
from nextword_lsp.model.vocabulary import Vocabulary

BUNDLED = {code: profile.name.lower() for code, profile in PROFILES.items() if profile.model_rank}
MAGIC = b"nextword"
VERSION = 1
_HEADER = struct.Struct("<8sIIQQ")  # Magic, version, CRC-32 of the body, file size, contents size.
_ALIGNMENT = 8
_RECORD_TYPES: dict[str, type] = {
    record_type.__name__: record_type for record_type in (Model, Vocabulary, Level, Slices, Weights)
}


def get_bundled_path(language: str | None = None) -> Path:
    """The path of the bundled model of `language`, or of the default language if it has none.

    Models are inside the package when it is installed, and beside it in a checkout.
    """
    package = Path(__file__).parents[1]
    directory = package / "models" if (package / "models").is_dir() else package.parent / "models"
    return directory / f"{BUNDLED.get(language or '', BUNDLED[DEFAULT_LANGUAGE])}.nwm"


def load_model(path: Path, verify_bundled: bool = False) -> Model:
    """Load the model at `path`.

    A bundled model is memory-mapped and, unless `verify_bundled`, not checksummed, so only the pages in use
    are read. Any other model is read whole, since it may be overwritten or replaced while in use.
    """
    try:
        if not path.is_file():
            raise ValueError("there is no such file")
        if not path.stat().st_size:
            raise ValueError("the file is empty")
        with path.open("rb") as file:
            if not MAGIC.startswith(file.peek(len(MAGIC))[: len(MAGIC)]):
                raise ValueError(
                    "it is not a nextword model (to use an ARPA file, run `nextword-lsp convert` on it)"
                )
            is_bundled = path in map(get_bundled_path, BUNDLED)
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if is_bundled else file.read()
            return deserialize_model(data, verify=verify_bundled or not is_bundled)
    except (OSError, ValueError) as error:
        raise NextwordError(f"cannot load the model {path}: {getattr(error, 'strerror', error)}") from error


def save_model(model: Model, path: Path) -> None:
    with atomic_write(path) as file:
        file.writelines(serialize_model(model))


def serialize_model(model: Model) -> list[bytes | memoryview]:
    """Serialize `model` as a list of buffers, so that its arrays are not copied."""
    arrays: list[bytes | memoryview] = []

    def encode_value(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            start = sum(map(len, arrays))
            arrays.extend(
                [np.ascontiguousarray(value).view(np.uint8).data, bytes(-value.nbytes % _ALIGNMENT)]
            )
            return {"dtype": value.dtype.str, "count": len(value), "offset": start}
        if is_dataclass(value):
            encoded_fields = {field.name: encode_value(getattr(value, field.name)) for field in fields(value)}
            return {"record": type(value).__name__, **encoded_fields}
        return [encode_value(item) for item in value] if isinstance(value, tuple) else value

    contents = json.dumps(encode_value(model)).encode()
    body = [contents + b" " * (-len(contents) % _ALIGNMENT), *arrays]
    checksum = 0
    for buffer in body:
        checksum = zlib.crc32(buffer, checksum)
    return [_HEADER.pack(MAGIC, VERSION, checksum, _HEADER.size + sum(map(len, body)), len(body[0])), *body]


def deserialize_model(data: bytes | memoryview | mmap.mmap, verify: bool = True) -> Model:
    """Build a model whose arrays are views of `data`. Raises ValueError if `data` is not a valid model."""
    if len(data) < _HEADER.size:
        raise ValueError("it is truncated; copy or train it again")
    magic, version, checksum, size, contents_size = _HEADER.unpack_from(data)
    if version > VERSION:
        raise ValueError(
            f"its format is version {version} and this release reads {VERSION}; upgrade nextword-lsp"
        )
    if len(data) < size:
        raise ValueError(f"it is truncated ({len(data):,} of {size:,} bytes); copy or train it again")
    corrupt_error = ValueError("it is corrupt; copy or train it again")
    if (magic, version, size) != (MAGIC, VERSION, len(data)) or (
        verify and checksum != zlib.crc32(memoryview(data)[_HEADER.size :])
    ):
        raise corrupt_error
    arrays_start = _HEADER.size + contents_size

    def decode_entry(entry: dict[str, Any]) -> Any:
        if "dtype" in entry:
            return np.frombuffer(data, entry["dtype"], entry["count"], arrays_start + entry["offset"])
        record_type = _RECORD_TYPES[entry.pop("record")]
        return record_type(
            **{name: tuple(value) if isinstance(value, list) else value for name, value in entry.items()}
        )

    try:
        model = json.loads(bytes(data[_HEADER.size : arrays_start]), object_hook=decode_entry)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise corrupt_error from error
    if not isinstance(model, Model) or contents_size % _ALIGNMENT:
        raise corrupt_error
    return model
