"""Compressed files, for corpora and ARPA files alike. The suffix selects the codec."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, Literal

SUFFIXES = (".gz", ".bz2", ".xz", ".zst")

type _Mode = Literal["rb", "wb"]


def strip_compression_suffix(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in SUFFIXES else path


@contextmanager
def open_compressed(file: IO[bytes], suffix: str, mode: _Mode) -> Iterator[IO[bytes]]:
    """Wrap `file` in the codec of `suffix`, if there is one. Every codec error is raised as OSError."""
    try:
        wrapper, codec_error = _wrap_in_codec(file, suffix.lower(), mode)
    except ImportError as error:
        raise OSError(f"this Python was built without support for {suffix} files") from error
    try:
        with wrapper as stream:
            yield stream
    except (EOFError, codec_error) as error:
        raise OSError(str(error)) from error


def _wrap_in_codec(
    file: IO[bytes], suffix: str, mode: _Mode
) -> tuple[AbstractContextManager[Any], type[Exception]]:
    """The wrapper and its error type. Each codec is an optional part of Python, so it is imported on use."""
    match suffix:
        case ".gz":
            from compression import gzip, zlib

            # Without a name and a time in the header, the same content gives the same bytes.
            return gzip.GzipFile("", mode, compresslevel=4, fileobj=file, mtime=0), zlib.error
        case ".bz2":
            from compression import bz2

            return bz2.BZ2File(file, mode), EOFError
        case ".xz":
            from compression import lzma

            return lzma.LZMAFile(file, mode, preset=1 if mode == "wb" else None), lzma.LZMAError
        case ".zst":
            from compression import zstd

            if mode == "wb":
                return zstd.ZstdFile(file, mode), zstd.ZstdError
            window = (
                zstd.DecompressionParameter.window_log_max
            )  # Large corpora are made with `zstd --long=31`.
            return zstd.ZstdFile(file, mode, options={window: window.bounds()[1]}), zstd.ZstdError
    return nullcontext(file), EOFError
