"""The commands' view of a corpus: its documents and prose, and a count of what was left out.

A file in a markup language is one document. In plain text a blank line ends one, unless the file has one
document per line. In a table, each cell of the text column is one.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched, chain, groupby
from pathlib import Path

from nextword_lsp.corpus.cleanup import join_hyphenated_words, replace_placeholders
from nextword_lsp.corpus.columns import is_table, read_column
from nextword_lsp.corpus.find import format_count
from nextword_lsp.corpus.layout import Layout, detect_layout
from nextword_lsp.corpus.read import get_file_markup, mask_blocks, read_text
from nextword_lsp.errors import NextwordError
from nextword_lsp.text.markup import BREAK, HIDDEN, SKIPPED, Markup, get_markup_for_language
from nextword_lsp.text.paragraphs import mark_paragraphs

_MASK = f"[{HIDDEN}{SKIPPED}{BREAK}]"
_MASKED_SPAN = re.compile(f"{_MASK}{_MASK}*")  # `re` searches fastest for a pattern that starts with a set.
_WORD = re.compile(r"[^\W\d_][\w'’\u0300-\u036f]*")
_CELLS_PER_BLOCK = 2000

type _OnBytes = Callable[[int], object]


@dataclass
class CorpusReader:
    """Reads `files` with one set of options. Where `each_line` is None, each file's layout is detected."""

    files: Sequence[Path]
    encoding: str = "utf-8"
    each_line: bool | None = None
    column: str | None = None
    markup: Markup | None = None  # By default, that of each file's name.
    is_known_word: Callable[[str], bool] = lambda _: False
    detected_layouts: dict[Path, Layout] = field(default_factory=dict, init=False)
    markup_word_counts: dict[Path, int] = field(default_factory=dict, init=False)
    secret_word_counts: dict[Path, int] = field(default_factory=dict, init=False)

    def read_prose(self, path: Path, on_bytes: _OnBytes = lambda _: None) -> Iterator[str]:
        """Blocks of prose, to be tokenized without `each_line`."""
        blocks, each_line = self._open_blocks(path, on_bytes)
        for prose in self._mask_blocks(path, blocks, each_line):
            yield mark_paragraphs(prose, each_line=True) if each_line else prose

    def read_documents(self, path: Path) -> Iterator[str]:
        """Each document as it was written, without its last line end."""
        return self._split_documents(path, *self._open_blocks(path))

    def read_paragraphs(self, path: Path) -> Iterator[list[str]]:
        """Each document as its paragraphs of prose, the same however they were wrapped or indented."""
        blocks, each_line = self._open_blocks(path)
        for document in self._split_documents(path, self._mask_blocks(path, blocks, each_line), each_line):
            paragraphs = (" ".join(paragraph.split()) for paragraph in mark_paragraphs(document).split(BREAK))
            yield list(filter(None, paragraphs))

    def count_lines(self, path: Path) -> int:
        """The number of lines, or cells of a table, that are not blank."""
        return sum(bool(line.strip()) for line in split_lines(self._open_blocks(path)[0]))

    def is_plain_text(self, path: Path) -> bool:
        return (self.markup or get_file_markup(path)) is get_markup_for_language("plaintext")

    def check_rereadable(self) -> None:
        """Raise NextwordError for a pipe, which would be empty on a second read."""
        for file in self.files:
            if not file.is_file():
                raise NextwordError(f"{file} cannot be read twice; save it as a file first")

    def get_notices(self) -> Iterator[str]:
        """Report the detected layouts, and the words left out of the files that were read to their end."""
        for layout, message in (
            (
                Layout.EACH_LINE,
                "read each line as a document in {}; if lines are paragraphs, add --no-each-line",
            ),
            (Layout.AMBIGUOUS, "found few blank lines in {}; if each line is a document, add --each-line"),
        ):
            if paths := [path for path, detected in self.detected_layouts.items() if detected is layout]:
                yield message.format(_describe_files(paths))
        for kind, counts in (
            ("code, formulas and other markup", self.markup_word_counts),
            ("secrets", self.secret_word_counts),
        ):
            if paths := sorted(filter(counts.get, counts), key=lambda path: -counts[path]):
                word_count = format_count(sum(counts.values()), "word")
                yield f"left out {word_count} as {kind} in {_describe_files(paths)}"

    def _open_blocks(self, path: Path, on_bytes: _OnBytes = lambda _: None) -> tuple[Iterator[str], bool]:
        """The blocks of a file's text, and whether each line is a document. Reads the file only once."""
        blocks = read_text(path, self.encoding, on_bytes)
        if is_table(path):
            cells = (f"{cell}\n\n" for cell in read_column(path, split_lines(blocks), self.column))
            return map("".join, batched(cells, _CELLS_PER_BLOCK, strict=False)), False
        if self.each_line is not None or not self.is_plain_text(path):
            return blocks, bool(self.each_line)
        sample = next(blocks)
        layout = self.detected_layouts[path] = detect_layout(sample, len(self.files))
        return chain([sample], blocks), layout is Layout.EACH_LINE

    def _mask_blocks(self, path: Path, blocks: Iterable[str], each_line: bool) -> Iterator[str]:
        markup_word_count = secret_word_count = 0
        for text, masked, prose in mask_blocks(blocks, self.markup or get_file_markup(path)):
            markup_word_count += _count_masked_words(text, masked)
            secret_word_count += _count_masked_words(masked, prose)
            yield replace_placeholders(
                prose if each_line else join_hyphenated_words(prose, self.is_known_word)
            )
        self.markup_word_counts[path], self.secret_word_counts[path] = markup_word_count, secret_word_count

    def _split_documents(self, path: Path, blocks: Iterable[str], each_line: bool) -> Iterator[str]:
        lines = split_lines(blocks)
        if each_line:
            documents = lines
        elif self.is_plain_text(path) or is_table(path):
            documents = ("\n".join(run) for _, run in groupby(lines, lambda line: bool(line.strip())))
        else:
            documents = iter(["\n".join(lines)])
        return filter(str.strip, documents)


def split_lines(blocks: Iterable[str]) -> Iterator[str]:
    """Lines without their ends. A line may span any number of blocks."""
    unfinished: list[str] = []
    for block in blocks:
        first, *others = block.split("\n")
        unfinished.append(first)
        if others:
            yield "".join(unfinished)
            yield from others[:-1]
            unfinished = others[-1:]
    if last := "".join(unfinished):
        yield last


def _count_masked_words(text: str, masked: str) -> int:
    """The number of words of `text` that are masked in `masked`, which has the same length."""
    spans = _MASKED_SPAN.finditer(masked) if masked != text else ()
    return sum(len(_WORD.findall(text, *span.span())) for span in spans)


def _describe_files(paths: Sequence[Path]) -> str:
    return str(paths[0]) + f" and {format_count(len(paths) - 1, 'other file')}" * (len(paths) > 1)
