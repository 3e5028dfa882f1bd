"""Stage 2. In: each source's blocks of prose. Out: one stream of surface form ids."""

import os
import threading
from array import array
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass
from itertools import count

import numpy as np

from nextword_lsp.arrays import Ints, concatenate_ranges
from nextword_lsp.errors import NextwordError
from nextword_lsp.pool import create_worker_pool
from nextword_lsp.text.chunks import ChunkIndex, Chunks, get_keys_after
from nextword_lsp.text.markup import BREAK
from nextword_lsp.text.paragraphs import mark_paragraphs
from nextword_lsp.text.tokens import BOUNDARY, UNKNOWN, split_chunk

MAX_TOKENS = 1_000_000_000
_MAX_CACHED_CHUNKS = 1_000_000
_worker = threading.local()  # Each worker's encoder lasts as long as its pool.


@dataclass(frozen=True)
class TokenStream:
    """A corpus as indices into `surface_forms`."""

    surface_forms: list[str]  # BOUNDARY has id 0. The order of the rest is nondeterministic.
    tokens: Ints  # Begins and ends with a boundary, and never holds two in a row.
    source_ends: Ints


@dataclass(frozen=True)
class _EncodedBlock:
    """A block of prose in one encoder's local ids."""

    encoder_pid: int
    tokens: Ints
    new_forms: list[str]  # The surface forms that this block added to the encoder's ids.


def encode_corpus(
    sources: Iterable[Iterable[str]],
    each_line: bool = False,
    workers: int = 1,
    max_surface_forms: int = 2**31,
) -> TokenStream:
    """Tokenize each source's blocks of prose, and assign an id to each surface form."""
    form_ids: dict[str, int] = defaultdict(count(1).__next__, {BOUNDARY: 0})
    id_mappings: dict[int, array[int]] = defaultdict(lambda: array("I", [0]))
    stream, ends = array("I", [0]), {}
    texts = ((source, text) for source, blocks in enumerate(sources) for text in _append_boundary(blocks))
    for source, block in _encode_all(texts, each_line, workers, max_surface_forms):
        id_mappings[block.encoder_pid].extend(map(form_ids.__getitem__, block.new_forms))
        tokens = np.frombuffer(id_mappings[block.encoder_pid], np.uint32).take(block.tokens)
        stream.frombytes(tokens[(tokens | np.append(np.uint32(stream[-1]), tokens[:-1])) != 0].tobytes())
        ends[source] = len(stream)
        if len(stream) > MAX_TOKENS:
            raise NextwordError(f"the corpus has over {MAX_TOKENS:,} tokens; build with KenLM and `convert`")
    return TokenStream(
        list(form_ids), np.frombuffer(stream, np.uint32), np.array(list(ends.values()), np.int64)
    )


class _FormIds(dict[str, int]):
    """Assigns consecutive ids to `limit` surface forms, and the id of UNKNOWN to any further ones."""

    def __init__(self, limit: int) -> None:
        super().__init__({BOUNDARY: 0})
        self._limit = limit

    def __missing__(self, form: str) -> int:
        return self.setdefault(form if len(self) < self._limit else UNKNOWN, len(self))


class _Encoder:
    """Tokenizes blocks of prose. Each distinct chunk is split once, and its token ids are cached."""

    def __init__(self, max_surface_forms: int) -> None:
        self._form_ids = _FormIds(max_surface_forms)
        self._clear_chunk_cache()

    def encode_block(self, prose: str, each_line: bool) -> _EncodedBlock:
        if len(self._chunks) > _MAX_CACHED_CHUNKS:
            self._clear_chunk_cache()
        known_count = len(self._form_ids)
        chunks, new_chunks = self._chunks.assign_ids(
            Chunks.from_text(mark_paragraphs(prose, each_line).encode())
        )
        for chunk in new_chunks:
            self._tokens.extend(map(self._form_ids.__getitem__, split_chunk(chunk.decode())))
            self._starts.append(len(self._tokens))
        bounds = np.frombuffer(self._starts, np.uint32)
        indices = concatenate_ranges(bounds.take(chunks), bounds[1:].take(chunks))
        tokens = np.frombuffer(self._tokens, np.uint32).take(indices)
        return _EncodedBlock(os.getpid(), tokens, get_keys_after(self._form_ids, known_count))

    def _clear_chunk_cache(self) -> None:
        self._chunks = ChunkIndex()
        self._tokens = array("I")  # The token ids of all cached chunks, concatenated.
        self._starts = array("I", [0])


def _append_boundary(blocks: Iterable[str]) -> Iterator[str]:
    yield from blocks
    yield BREAK


def _encode_all(
    texts: Iterable[tuple[int, str]], each_line: bool, workers: int, max_surface_forms: int
) -> Iterator[tuple[int, _EncodedBlock]]:
    pending: deque[tuple[int, Future[_EncodedBlock]]] = deque()
    try:
        with create_worker_pool(workers) as pool:
            for source, text in texts:
                pending.append((source, pool.submit(_encode_in_worker, text, each_line, max_surface_forms)))
                if len(pending) > 4 * workers:
                    yield pending[0][0], pending.popleft()[1].result()
            yield from ((source, block.result()) for source, block in pending)
    except BrokenExecutor as error:
        raise NextwordError(
            "a tokenizer process died, probably out of memory; use a smaller input"
        ) from error


def _encode_in_worker(prose: str, each_line: bool, max_surface_forms: int) -> _EncodedBlock:
    if not hasattr(_worker, "encoder"):
        _worker.encoder = _Encoder(max_surface_forms)
    block: _EncodedBlock = _worker.encoder.encode_block(prose, each_line)
    return block
