"""The vectorized encoder, compared with `tokenize`."""

import random
from itertools import groupby

import pytest

from nextword_lsp.text import chunks
from nextword_lsp.text.tokens import BOUNDARY, UNKNOWN, tokenize
from nextword_lsp.training import encode

FRAGMENTS = ["a", "b", "aaaaaaa", "é", "\0", ".", ",", "1", " ", " ", "\t", "\n", "\n\n", "\v", "\u00a0"]


def generate_random_text(rng):
    return "".join(rng.choices(FRAGMENTS, k=rng.randrange(200)))


@pytest.mark.parametrize("slot_bits", [1, 10])
def test_chunk_ids_match_a_dictionary_despite_collisions(slot_bits, monkeypatch):
    monkeypatch.setattr(chunks, "_MAX_SLOT_BITS", slot_bits)
    rng, chunk_index, seen = random.Random(slot_bits), chunks.ChunkIndex(), []
    lengths = b" ".join(b"a" * length + end for length in range(20) for end in (b"", b"b", b"\0"))
    for text in [b"", lengths, lengths, *(generate_random_text(rng).encode() for _ in range(300))]:
        chunk_ids, new = chunk_index.assign_ids(chunks.Chunks.from_text(text))
        seen += new
        assert [seen[index] for index in chunk_ids] == text.split()
    assert len(seen) == len(set(seen)) == len(chunk_index)


def test_encoding_matches_tokenize_when_the_chunk_cache_is_cleared(monkeypatch):
    monkeypatch.setattr(encode, "_MAX_CACHED_CHUNKS", 100)
    rng = random.Random(1)
    blocks = [generate_random_text(rng) for _ in range(60)]
    stream = encode.encode_corpus([blocks])
    tokens = [BOUNDARY, *(token for block in blocks for token in tokenize(block)), BOUNDARY]
    expected = [token for key, run in groupby(tokens) for token in ([key] if key == BOUNDARY else run)]
    assert [stream.surface_forms[index] for index in stream.tokens] == expected


def test_surface_forms_past_the_limit_are_unknown():
    stream = encode.encode_corpus([["one two three one four"]], max_surface_forms=3)
    forms = [stream.surface_forms[index] for index in stream.tokens]
    assert forms == [BOUNDARY, "one", "two", UNKNOWN, "one", UNKNOWN, BOUNDARY]
