"""Assigning a corpus's documents at random to train, dev and test."""

import os
import random
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from nextword_lsp.compressed import strip_compression_suffix
from nextword_lsp.corpus.documents import CorpusReader
from nextword_lsp.corpus.layout import MIN_LINES, PAGE_BREAK, Layout
from nextword_lsp.errors import NextwordError
from nextword_lsp.text.markup import get_markup_for_path

PARTS = ("train", "dev", "test")
_MIN_AMBIGUOUS_DOCUMENTS = 100  # With fewer, a misread layout would leave the parts unrepresentative.


def split_corpus(
    reader: CorpusReader, directory: Path, dev: float = 0.1, test: float = 0.1, seed: int = 0
) -> dict[str, int]:
    """Atomically fill the new `directory` with one subdirectory per part. Returns their document counts.

    Files keep their names, since these decide their markup and match `--weight` patterns.
    """
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise NextwordError(f"{directory} already exists, and split overwrites nothing; name a new directory")
    reader.check_rereadable()
    document_count = sum(1 for file in reader.files for _ in reader.read_documents(file))
    for file, layout in reader.detected_layouts.items():
        if layout is Layout.AMBIGUOUS and document_count < _MIN_AMBIGUOUS_DOCUMENTS:
            raise NextwordError(
                f"{file} has few blank lines. If every line is a document, add --each-line; "
                "if a blank line ends one, add --no-each-line"
            )
    sizes = _get_part_sizes(document_count, dev, test)
    assignments = [part for part, size in sizes.items() for _ in range(size)]
    random.Random(seed).shuffle(assignments)
    parent = directory.resolve().parent
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".partial", f".{directory.name}.", parent) as temporary:
            staging = Path(temporary, "parts")
            _write_parts(reader, iter(assignments), staging)
            if directory.exists():
                for part in staging.iterdir():
                    part.rename(directory / part.name)
            else:
                staging.rename(directory)
    except OSError as error:
        raise NextwordError(f"cannot write {directory}: {error.strerror or error}") from error
    return sizes


def _get_part_sizes(total: int, dev: float, test: float) -> dict[str, int]:
    if dev + test >= 1:
        raise NextwordError("--dev and --test leave nothing to train on; together they must be under 1")
    if not total:
        raise NextwordError("there is nothing to split: the input is empty")
    held_out = [max(round(fraction * total), 1) if fraction else 0 for fraction in (dev, test)]
    if sum(held_out) >= total:
        raise NextwordError(
            f"too few documents to split ({total}). A blank line ends a document; "
            "if every line is one, add --each-line"
        )
    return dict(zip(PARTS, [total - sum(held_out), *held_out], strict=True))


def _write_parts(reader: CorpusReader, assignments: Iterator[str], directory: Path) -> None:
    """Write the documents in a form that needs no option to read: UTF-8, with blank lines between them."""
    parents = [file.parent.resolve() for file in reader.files]
    if len({parent.anchor for parent in parents}) > 1:  # Each drive becomes a directory.
        parents = [Path(re.sub(r"\W", "", parent.anchor), *parent.parts[1:]) for parent in parents]
    root = os.path.commonpath(parents)
    for file, parent in zip(reader.files, parents, strict=True):
        name, is_plain_text = strip_compression_suffix(file).name, reader.is_plain_text(file)
        if not get_markup_for_path(Path(name)):  # A directory walk reads only prose suffixes.
            name += ".txt"
        with ExitStack() as stack:
            outputs: dict[str, TextIO] = {}
            for document in reader.read_documents(file):
                if (part := next(assignments, PARTS[0])) not in outputs:
                    path = directory / part / parent.relative_to(root) / name
                    path.parent.mkdir(parents=True, exist_ok=True)
                    # Appending, because a.txt and a.txt.gz have the same output name.
                    outputs[part] = stack.enter_context(path.open("a", encoding="utf-8", newline=""))
                if is_plain_text and document.count("\n") + 1 >= MIN_LINES:
                    outputs[part].write(f"{PAGE_BREAK}\n")
                outputs[part].write(document + ("\n\n" if is_plain_text or reader.each_line else "\n"))
