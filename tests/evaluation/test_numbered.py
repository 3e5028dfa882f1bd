"""The writer who types in numbered mode, against fixed strips."""

import random

import pytest

from nextword_lsp.evaluation.numbered import type_with_strip
from nextword_lsp.languages.profile import get_profile
from nextword_lsp.ranking.spacing import build_spacing
from nextword_lsp.ranking.strip import Strip
from nextword_lsp.text.cursor import split_word_at_cursor


def count_keys(line, language="en"):
    texts = []

    def get_strip(text):
        texts.append(text)
        assert len(texts) < 20 * len(line) + 20, f"the writer loops on {line!r}"
        prefix = split_word_at_cursor(text, "")[0]
        labels = ["red", "red fox", "fox"] if prefix or text.endswith(" ") else []
        return Strip(prefix, labels, build_spacing(text.removesuffix(prefix), get_profile(language)))

    counts = type_with_strip(get_strip, "", line)
    assert texts[-1] == f"{line}\n"
    return counts["keys"] - counts["saved"]


@pytest.mark.parametrize(
    ("line", "keys"),
    [
        ("red fox", "r 2 Enter"),
        ("fox, red.", "f 3 , 1 . Enter"),
        ("fox 21", "f 3 Escape 2 1 Enter"),
        ("fox 71", "f 3 7 1 Enter"),
        ("fox - red", "f 3 Space - Space 1 Enter"),
        ("fox.io", "f 3 . Backspace i o Enter"),
    ],
)
def test_every_key_counts(line, keys):
    assert count_keys(line) == len(keys.split())


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_writer_produces_any_text(language):
    rng, parts = random.Random(24), ["red", "fox", "red fox", *"    .,?'\"()-_*12x«»\u00a0"]
    for _ in range(500):
        line = "".join(rng.choices(parts, k=10))
        assert 0 < count_keys(line, language) <= 4 * len(line)
