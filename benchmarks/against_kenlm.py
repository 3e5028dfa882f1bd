"""Raw text to a finished order-4 model, beside KenLM on the same tokens."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from bench import NEXTWORD, BenchmarkContext, Row, measure_command

from nextword_lsp.corpus.find import find_files
from nextword_lsp.corpus.read import read_prose
from nextword_lsp.training.encode import encode_corpus

# For each fraction of the corpus, the values of `-S` to try. KenLM is slow with too little or too much.
_SORTING_MEMORY = {0.1: ("500M", "1G", "2G", "8G"), 1: ("2G", "4G", "8G")}


def measure_training(bench: BenchmarkContext) -> Iterator[Row]:
    assert bench.kenlm
    tokens, arpa, binary = (bench.scratch / name for name in ("tokens", "kenlm.arpa", "kenlm.binary"))
    for fraction, sizes in _SORTING_MEMORY.items():
        corpus = bench.write_corpus(fraction)
        count = write_tokens(corpus, tokens)
        ours = measure_command(*NEXTWORD, "train", corpus, "-o", bench.scratch / "trained.nwm")
        lmplz = [bench.kenlm / "lmplz", "-o", 4, "--prune", 0, 1, 1, 1, "-T", bench.scratch, "--text", tokens]
        seconds, memory = min(
            (measure_command(*lmplz, "--arpa", arpa, "-S", size).seconds, size) for size in sizes
        )
        seconds += measure_command(bench.kenlm / "build_binary", arpa, binary).seconds
        bench.ratios[f"Training on {count / 1e6:.0f} million tokens (KenLM)"] = ours.seconds / seconds
        yield {
            "Tokens": f"{count:,}",
            "Ours, s": f"{ours.seconds:.1f}",
            "KenLM, s": f"{seconds:.1f}",
            "Its best `-S`": memory,
            "Time ÷ KenLM": f"{ours.seconds / seconds:.2f}",
            "Ours, MB": f"{ours.megabytes:,.0f}",
        }


def write_tokens(corpus: Path, path: Path) -> int:
    """What our trainer counts, a paragraph a line. KenLM refuses its own name for unknown words."""
    stream = encode_corpus(map(read_prose, find_files([corpus])), workers=2)
    words = [f"{form.lower().replace('<unk>', '<other>')} ".encode() for form in stream.surface_forms]
    texts = np.array([b"\n", *words[1:]], object)
    with path.open("wb") as file:
        for block in np.array_split(stream.tokens[1:], 100):
            file.write(b"".join(texts.take(block)))
    return len(stream.tokens)
