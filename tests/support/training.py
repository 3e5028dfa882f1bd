"""Helpers for the tests of training, conversion and evaluation."""

import random
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

from nextword_lsp.model.trie import Model
from nextword_lsp.training import pipeline
from nextword_lsp.training.config import TrainingConfig

SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")
COMMAND = [sys.executable, "-m", "nextword_lsp"]
TEN_LINES = """\
the cat sat on the mat
the cat sat on the rug
the dog sat on the mat
a dog ran to the cat
the cat ran
we met in New York
they live in New York
a bird sang
the bird sat on the cat
the end
"""


def train_on_texts(texts, config=None) -> Model:
    """Train a model with each of `texts` as one source."""
    return pipeline.train_model([[text] for text in texts], config or TrainingConfig()).model


def run_cli(*arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=False, **options)


def expect_success(*arguments: object) -> str:
    result = run_cli(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def expect_failure(*arguments: object, **options: Any) -> str:
    result = run_cli(*arguments, **options)
    assert result.returncode in (1, 2)
    assert "Traceback" not in result.stderr
    return result.stderr


def write_file(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def score_ngram(model: Model, words: str) -> float:
    """The probability of the last of `words`, given the others as its whole context."""
    *context, word = map(model.vocabulary.get_id, words.split())
    return model.compute_probability(context, word)


def generate_synthetic_corpus(line_count: int, seed: int = 0) -> str:
    """Synthetic text with a long tail of rare words, in which each word depends on the previous two."""
    rng = random.Random(seed)
    text = []
    for _ in range(line_count):
        word_ids = [0, 0]
        for _ in range(rng.randint(3, 12)):
            shift = rng.choice([0, word_ids[-1] % 7, (word_ids[-1] + 3 * word_ids[-2]) % 23])
            word_ids.append(shift + int(rng.paretovariate(0.7)) % 3000)
        text.append(" ".join("w" + "".join("abcdefghij"[int(d)] for d in str(n)) for n in word_ids[2:]))
    return "\n".join(text) + "\n"


def generate_random_lines(seed, line_count=300):
    rng = random.Random(seed)
    words = [a + b + c for a in "abc" for b in "xyz" for c in "efghi"]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return [" ".join(rng.choices(words, weights, k=rng.randint(1, 9))) for _ in range(line_count)]
