"""Parse ARPA text into tables, one block of lines at a time. Invalid input raises ValueError."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import IO

import numpy as np
import psutil

from nextword_lsp.arrays import Flags, Floats, Ints
from nextword_lsp.model.arpa_tables import Table, find_unique_rows
from nextword_lsp.text.chunks import ChunkIndex, Chunks

MAX_ORDER = 10
_BLOCK_SIZE = 1 << 20
_MAX_WORD_BYTES = 1000
_BYTES_PER_WORD, _BYTES_PER_NGRAM_TOKEN = 500, 30  # The peak memory use of an import.
_LOG_RANGE = 30  # A score is a product of back-offs and a probability, and must fit a float32.
_COUNT_LINE = re.compile(rb"ngram\s+(\d{1,3})\s*=\s*(\d{1,18})")


@dataclass(frozen=True)
class ArpaFile:
    """The contents of an ARPA file."""

    comments: list[bytes]  # The lines before \data\.
    words: list[str]  # The tables hold indices into this list.
    tables: list[Table]


def parse_arpa(file: IO[bytes]) -> ArpaFile:
    comments, sizes, lines_read = _read_header(file)
    parser = _SectionParser(sizes)
    for lines in _read_blocks(file, lines_read):
        start = 0
        for heading in lines.is_heading.nonzero()[0].tolist():
            parser.add_lines(lines, slice(start, heading))
            parser.close_section(lines, heading)
            if len(parser.tables) == len(sizes):
                file.read(_BLOCK_SIZE)  # A compressed file's checksum is tested only at its end.
                return ArpaFile(comments, parser.words, parser.tables)
            start = heading + 1
        parser.add_lines(lines, slice(start, None))
    raise ValueError("it ends before \\end\\, so it is truncated; copy it again")


def _read_header(file: IO[bytes]) -> tuple[list[bytes], list[int], int]:
    """Reads through `\\1-grams:`. Returns the comments, each order's size, and the number of lines read."""
    comments: list[bytes] = []
    sizes: list[int] | None = None
    remaining_bytes = _BLOCK_SIZE
    for line_number in count(1):
        if not (line := file.readline(remaining_bytes)):
            break
        remaining_bytes, line = remaining_bytes - len(line), line.removeprefix(b"\xef\xbb\xbf").strip()
        if sizes is None:
            sizes = [] if line == b"\\data\\" else None
            comments.append(line)
        elif (match := _COUNT_LINE.fullmatch(line)) and int(match[1]) == len(sizes) + 1:
            sizes.append(int(match[2]))
        elif line == b"\\1-grams:" and sizes:
            _check_declared_sizes(sizes)
            return comments[:-1], sizes, line_number
        elif line:
            raise ValueError(f"line {line_number}: expected `ngram {len(sizes) + 1}=COUNT` or `\\1-grams:`")
    if sizes is None:
        raise ValueError("it has no \\data\\ line, so it is not an ARPA file in UTF-8")
    raise ValueError("it ends before its 1-grams, so it is truncated; copy it again")


def _check_declared_sizes(sizes: list[int]) -> None:
    if len(sizes) > MAX_ORDER:
        raise ValueError(f"its order is {len(sizes)}; build one of order {MAX_ORDER} or less")
    required_bytes = _BYTES_PER_WORD * sizes[0] + _BYTES_PER_NGRAM_TOKEN * sum(
        n * size for n, size in enumerate(sizes, 1)
    )
    if required_bytes > psutil.virtual_memory().total or sum(sizes) >= 2**30:
        raise ValueError(
            f"it declares {sum(sizes):,} n-grams, too many for this computer "
            f"(about {required_bytes / 1e9:,.0f} GB of memory); prune it first"
        )


@dataclass(frozen=True)
class _Lines:
    """The non-blank lines of a block, split at whitespace."""

    fields: Chunks
    first_fields: Ints
    field_counts: Ints
    line_numbers: Ints
    is_heading: Flags

    def get_first_field(self, line: int) -> bytes:
        return next(iter(self.fields[self.first_fields[line] :][:1]))

    def reject_lines(self, span: slice, is_invalid: Flags, message: str) -> None:
        if is_invalid.any():
            raise self.make_error(range(len(self.first_fields))[span][is_invalid.argmax()], message)

    def make_error(self, line: int, message: str) -> ValueError:
        return ValueError(f"line {self.line_numbers[line]}: {message}")


def _read_blocks(file: IO[bytes], lines_read: int) -> Iterator[_Lines]:
    while block := file.read(_BLOCK_SIZE):
        line_end = file.readline(_BLOCK_SIZE)
        if len(line_end) == _BLOCK_SIZE or (len(block) == _BLOCK_SIZE and block.isspace()):
            raise ValueError(f"after line {lines_read}: a megabyte with no entry in it; the file is corrupt")
        block += line_end + b"\n" * (not (line_end or block).endswith(b"\n"))
        data, fields = np.frombuffer(block, np.uint8), Chunks.from_text(block)
        ends = fields.starts.searchsorted(np.flatnonzero(data == ord("\n")))
        field_counts = np.diff(ends, prepend=0)
        non_blank = field_counts.nonzero()[0]
        first_fields = (ends - field_counts)[non_blank]
        is_heading = data[fields.starts[first_fields]] == ord("\\")
        yield _Lines(fields, first_fields, field_counts[non_blank], lines_read + 1 + non_blank, is_heading)
        lines_read += len(ends)


class _SectionParser:
    """Validates the lines of each order's section, and collects them as tables."""

    def __init__(self, sizes: list[int]) -> None:
        self.words: list[str] = []
        self.tables: list[Table] = []
        self._sizes, self._row_count = sizes, 0
        self._word_ids = ChunkIndex()
        self._table = self._allocate_table()

    def add_lines(self, lines: _Lines, span: slice) -> None:
        order, first_fields, field_counts = (
            len(self.tables) + 1,
            lines.first_fields[span],
            lines.field_counts[span],
        )
        size = self._sizes[order - 1]
        has_backoff = field_counts == order + 2
        lines.reject_lines(
            span,
            (field_counts != order + 1) & ~has_backoff,
            f"expected a log probability, {order} word(s) and perhaps a back-off",
        )
        is_excess = np.arange(len(first_fields)) >= size - self._row_count
        lines.reject_lines(span, is_excess, f"more {order}-grams than the {size:,} declared")
        log_probabilities, backoffs = _parse_floats(lines.fields[first_fields]), np.zeros(len(first_fields))
        backoffs[has_backoff] = _parse_floats(lines.fields[first_fields[has_backoff] + order + 1])
        lines.reject_lines(span, ~(log_probabilities <= 1e-3), "the log probability is not a number up to 0")
        lines.reject_lines(span, ~(backoffs < np.inf), "the back-off is not a number")
        words = lines.fields[(first_fields[:, None] + np.arange(1, order + 1)).ravel()]
        word_ids, new_words = self._word_ids.assign_ids(words)
        rows = word_ids.reshape(-1, order)
        if order == 1:
            self._add_words(lines, span, words, word_ids)
        elif new_words:
            lines.reject_lines(span, rows.max(axis=1) >= len(self.words), "a word is not among the 1-grams")

        row_span = slice(self._row_count, self._row_count + len(rows))
        limit = _LOG_RANGE / max(len(self._sizes) - 1, 1)
        self._table.rows[row_span] = rows
        self._table.probabilities[row_span] = 10 ** log_probabilities.clip(-_LOG_RANGE, 0)
        self._table.backoffs[row_span] = 10 ** backoffs.clip(-limit, limit)
        self._row_count = row_span.stop

    def close_section(self, lines: _Lines, heading: int) -> None:
        order, rows = len(self.tables) + 1, self._table.rows
        expected = "\\end\\" if order == len(self._sizes) else f"\\{order + 1}-grams:"
        if lines.get_first_field(heading) != expected.encode():
            raise lines.make_error(heading, f"expected {expected}")
        if self._row_count < len(rows):
            raise lines.make_error(
                heading, f"{len(rows):,} {order}-grams are declared but {self._row_count:,} listed"
            )
        groups, first_rows = find_unique_rows(rows.T)
        if len(first_rows) < len(rows):
            duplicate = (first_rows[groups] != np.arange(len(rows))).argmax()
            raise ValueError(
                f"entry {duplicate + 1:,} of the {order}-grams repeats an earlier one; remove it"
            )
        self.tables.append(self._table)
        if order < len(self._sizes):
            self._table, self._row_count = self._allocate_table(), 0

    def _allocate_table(self) -> Table:
        order = len(self.tables) + 1
        size = self._sizes[order - 1]
        return Table(
            np.empty((size, order), np.uint32), np.empty(size, np.float32), np.empty(size, np.float32)
        )

    def _add_words(self, lines: _Lines, span: slice, words: Chunks, word_ids: Ints) -> None:
        for line, word, word_id in zip(
            range(len(lines.first_fields))[span], words, word_ids.tolist(), strict=True
        ):
            if len(word) > _MAX_WORD_BYTES:
                raise lines.make_error(line, f"the word is over {_MAX_WORD_BYTES:,} bytes long")
            if word_id != len(self.words):
                raise lines.make_error(line, "the word is listed twice")
            try:
                self.words.append(word.decode())
            except UnicodeDecodeError:
                raise lines.make_error(
                    line, "the word is not UTF-8; convert the file, as with iconv"
                ) from None


def _parse_floats(fields: Chunks) -> Floats:
    """Parse `fields` as floats, with NaN for each invalid one."""
    try:
        return np.fromiter(map(float, fields), np.float64, len(fields))
    except ValueError:
        if len(fields) == 1:
            return np.array([np.nan])
        half = len(fields) // 2
        return np.concatenate([_parse_floats(fields[:half]), _parse_floats(fields[half:])])
