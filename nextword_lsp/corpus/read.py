"""Reading a file: as blocks of text whose lines end in "\\n", and as prose."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import webencodings

from nextword_lsp.compressed import open_compressed, strip_compression_suffix
from nextword_lsp.errors import NextwordError
from nextword_lsp.text.markup import Markup, get_markup_for_language, get_markup_for_path
from nextword_lsp.text.secrets import SecretState, hide_secrets
from nextword_lsp.text.segmentation import normalize_newlines, split_segments

BLOCK_SIZE = 1 << 20
# Advice for the user -> the suffixes of the unsupported file types that it applies to.
_UNSUPPORTED_SUFFIXES = {
    "extract it, and pass the directory": ".tar .tgz .tbz2 .txz .zip .7z .tzst .rar",
    "save it as plain text or Markdown, as pandoc can": (
        ".html .htm .xhtml .xml .rtf .doc .docx .odt .epub .pdf .pages"
    ),
    "extract its text, as jq can": ".json .jsonl .ndjson .ipynb",
}
_COLOUR_CODE = re.compile("\x1b\\[[0-9;]*m")  # ANSI escapes, which would merge with the next word.
_CONTROL_CHARACTER = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f]")


def check_file_type(path: Path) -> None:
    """Raise NextwordError if the suffix of `path` is that of an unsupported file type."""
    suffix = strip_compression_suffix(path).suffix.lower()
    for advice, suffixes in _UNSUPPORTED_SUFFIXES.items():
        if suffix in suffixes.split():
            raise NextwordError(f"{path}: a {suffix} file cannot be read as prose; {advice}")


def get_file_markup(path: Path) -> Markup:
    """A file's markup language, by its name; plain text if that is not known."""
    return get_markup_for_path(strip_compression_suffix(path)) or get_markup_for_language("plaintext")


def read_prose(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """A file's text with its markup masked and its secrets hidden."""
    return (prose for *_, prose in mask_blocks(read_text(path, encoding), get_file_markup(path)))


def mask_blocks(blocks: Iterable[str], markup: Markup) -> Iterator[tuple[str, str, str]]:
    """Yield each block in three forms of equal length: raw, markup masked, and secrets masked too."""
    state, secrets = markup.start, SecretState()
    for block in blocks:
        masked = markup.mask(block, state)
        prose, secrets = hide_secrets(block, masked, secrets, for_training=True)
        yield block, masked, prose
        state = markup.advance(block, state)


def read_first_block(path: Path) -> bytes:
    """The first decompressed block of `path`; empty if it is unreadable."""
    with suppress(OSError):
        return next(_read_bytes(path, lambda _: None), b"")
    return b""


def read_text(
    path: Path, encoding: str = "utf-8", on_bytes: Callable[[int], object] = lambda _: None
) -> Iterator[str]:
    """A file's text in blocks. A byte-order mark overrides `encoding`. Reports the bytes read from disk."""
    if webencodings.lookup(encoding) is None:
        raise NextwordError(f"unknown encoding {encoding!r}; try utf-8, utf-16 or windows-1252")
    remainder = ""
    try:
        for text in webencodings.iter_decode(_read_bytes(path, on_bytes), encoding, errors="strict")[0]:
            if (
                not remainder
                and len(_CONTROL_CHARACTER.findall(text, 0, 4096)) > 4 + min(len(text), 4096) // 50
            ):
                raise NextwordError(
                    f"{path}: this is binary data, not text (for UTF-16, add --encoding utf-16)"
                )
            text = remainder + _COLOUR_CODE.sub("", text.replace("\0", ""))
            trailing_cr = "\r" if text.endswith("\r") else ""  # It may be half of a CRLF.
            *blocks, remainder = split_segments(
                normalize_newlines(text.removesuffix(trailing_cr)), BLOCK_SIZE
            )
            remainder += trailing_cr
            yield from blocks
    except UnicodeDecodeError as error:
        raise NextwordError(
            f"{path}: this is not {error.encoding} text (byte {error.object[error.start]:#04x}). "
            "If it is text, save it as UTF-8 or name its encoding, as in --encoding windows-1252"
        ) from None
    except OSError as error:
        raise NextwordError(f"{path}: {error.strerror or error}") from error
    yield normalize_newlines(remainder)


def _read_bytes(path: Path, on_bytes: Callable[[int], object]) -> Iterator[bytes]:
    with path.open("rb") as file, open_compressed(file, path.suffix, "rb") as stream:
        reported_bytes = 0
        while data := stream.read(BLOCK_SIZE):
            if file.seekable():
                on_bytes(file.tell() - reported_bytes)
                reported_bytes = file.tell()
            yield data
