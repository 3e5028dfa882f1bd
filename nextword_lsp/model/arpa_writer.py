"""Format a model as ARPA text. Each line is a row of fragment ids, so numpy can join millions of lines."""

from collections.abc import Iterator, Sequence

import numpy as np

from nextword_lsp.arrays import Floats, Ints, compute_offsets, concatenate_ranges
from nextword_lsp.model.arpa_tables import Table, to_tables
from nextword_lsp.model.arpa_words import END
from nextword_lsp.model.trie import Model
from nextword_lsp.model.vocabulary import BOUNDARY_ID
from nextword_lsp.text.tokens import BOUNDARY

NOT_PROBABILITIES = b"# These scores rank words but are not probabilities."
_START_PROBABILITY = 1e-99  # The customary probability of <s>.
_LINES_PER_BLOCK = 4096  # Small enough for the arrays to stay in the CPU cache.
_MAX_LOG = 99
_DIGIT_GROUP_BASE = 10_000  # A logarithm has eight decimals, written four at a time.


def format_arpa(model: Model, cased: bool) -> Iterator[bytes]:
    """Yield the ARPA text of `model` in blocks."""
    forms = map(model.vocabulary.get_surface_form, range(len(model.vocabulary)))
    formatter = _LineFormatter([form if cased else form.lower() for form in forms])
    tables = to_tables(model)
    # The boundary token becomes two lines: <s> has its back-off, and </s> its probability.
    start_line = (
        f"{np.log10(_START_PROBABILITY):.0f}\t{BOUNDARY}\t{np.log10(tables[0].backoffs[BOUNDARY_ID]):.8f}\n"
    )
    tables[0].backoffs[BOUNDARY_ID] = 1

    if not model.normalized:
        yield NOT_PROBABILITIES + b"\n"
    yield b"\\data\\\n"
    for order, table in enumerate(tables, 1):
        yield f"ngram {order}={len(table.rows) + (order == 1)}\n".encode()
    for order, table in enumerate(tables, 1):
        yield f"\n\\{order}-grams:\n{start_line if order == 1 else ''}".encode()
        for start in range(0, len(table.rows), _LINES_PER_BLOCK):
            yield formatter.format_lines(table[start : start + _LINES_PER_BLOCK])
    yield b"\n\\end\\\n"


class _LineFormatter:
    """Formats lines from a table of byte fragments. Fragment 0 is empty."""

    def __init__(self, words: Sequence[str]) -> None:
        fragments = [b""]

        def add_fragments(*texts: str) -> int:
            fragments.extend(map(str.encode, texts))
            return len(fragments) - len(texts)

        self._tab, self._line_end = add_fragments("\t"), add_fragments("\n")
        self._contexts = add_fragments(*(f"{word} " for word in words))
        self._successors = add_fragments(*(END if word == BOUNDARY else word for word in words))
        self._integer_parts = add_fragments(
            *(f"{sign}{integer}." for integer in range(_MAX_LOG + 1) for sign in ("", "-"))
        )
        self._digits = add_fragments(*(f"{digits:04}" for digits in range(_DIGIT_GROUP_BASE)))
        self._bytes = np.frombuffer(b"".join(fragments), np.uint8)
        self._bounds = compute_offsets(np.array([len(fragment) for fragment in fragments]))

    def format_lines(self, table: Table) -> bytes:
        probability = self._encode_logarithms(np.minimum(table.probabilities, 1))
        words = [*(self._contexts + table.rows.T[:-1]), self._successors + table.rows[:, -1]]
        columns = [*probability, self._tab, *words]
        if (has_backoff := table.backoffs != 1).any():
            columns += [
                fragment * has_backoff for fragment in (self._tab, *self._encode_logarithms(table.backoffs))
            ]
        fragments = np.column_stack(np.broadcast_arrays(*columns, self._line_end)).ravel()
        return self._bytes.take(
            concatenate_ranges(self._bounds.take(fragments), self._bounds[1:].take(fragments))
        ).tobytes()

    def _encode_logarithms(self, values: Floats) -> list[Ints]:
        """Return three columns of fragment ids that represent the log10 of each of `values`."""
        logs = np.log10(np.maximum(values, _START_PROBABILITY, dtype=np.float64))
        integer_parts, decimals = np.divmod(
            np.rint(np.abs(logs) * _DIGIT_GROUP_BASE**2).astype(np.int64), _DIGIT_GROUP_BASE**2
        )
        high, low = np.divmod(decimals, _DIGIT_GROUP_BASE)
        return [self._integer_parts + 2 * integer_parts + (logs < 0), self._digits + high, self._digits + low]
