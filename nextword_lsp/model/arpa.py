"""The ARPA text format that KenLM, SRILM and others share, plain or compressed."""

from pathlib import Path

from nextword_lsp.atomic import atomic_write
from nextword_lsp.compressed import open_compressed
from nextword_lsp.errors import NextwordError
from nextword_lsp.model.arpa_parser import parse_arpa
from nextword_lsp.model.arpa_words import to_model
from nextword_lsp.model.arpa_writer import NOT_PROBABILITIES, format_arpa
from nextword_lsp.model.trie import Model


def read_arpa(path: Path) -> Model:
    try:
        with path.open("rb") as file, open_compressed(file, path.suffix, "rb") as text:
            arpa_file = parse_arpa(text)
        return to_model(arpa_file, "arpa", normalized=NOT_PROBABILITIES not in arpa_file.comments)
    except MemoryError:
        raise NextwordError(f"cannot import {path}: out of memory; prune it first") from None
    except (ValueError, OSError) as error:
        raise NextwordError(f"cannot import {path}: {getattr(error, 'strerror', None) or error}") from error


def write_arpa(model: Model, path: Path, cased: bool = False) -> None:
    """Write `model` as ARPA text, with words in lower case or, if `cased`, in their usual surface forms."""
    with atomic_write(path) as file, open_compressed(file, path.suffix, "wb") as text:
        text.writelines(format_arpa(model, cased))
