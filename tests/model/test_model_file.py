import json
import random
from pathlib import Path

import numpy as np
import pytest
from support.cursor_marks import get_completion_labels
from support.training import train_on_texts

from nextword_lsp import NextwordError, Predictor
from nextword_lsp.model.file import deserialize_model, load_model, serialize_model
from nextword_lsp.model.trie import Slices

MODEL_BYTES = b"".join(serialize_model(train_on_texts(["Ask Siobhán about the café. Ask Siobhán again."])))


def test_serialization_round_trip():
    assert b"".join(serialize_model(deserialize_model(MODEL_BYTES))) == MODEL_BYTES


def test_a_file_of_format_1_still_opens():
    model = load_model(Path(__file__).with_name("format-1.nwm"))
    assert model.ngram_counts == [9, 10, 10, 9]
    assert get_completion_labels("Ask ▮", model=model, learn=False)[0] == "Siobhán"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (MODEL_BYTES[:5], "truncated"),
        (MODEL_BYTES[:-1], "truncated"),
        (MODEL_BYTES + b"\n", "corrupt"),
        (MODEL_BYTES[:-20] + b"\xff" + MODEL_BYTES[-19:], "corrupt"),
        (b"\\data\\\nngram 1=3\n", "not a nextword model"),
        (MODEL_BYTES[:8] + b"\x02" + MODEL_BYTES[9:], "upgrade nextword-lsp"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_clear_message(data, message, tmp_path):
    (tmp_path / "m.nwm").write_bytes(data)
    with pytest.raises(NextwordError, match=rf"m\.nwm: .*{message}"):
        load_model(tmp_path / "m.nwm")


def test_slices_keep_their_starts_in_two_bytes():
    sizes = np.random.default_rng(0).choice([0, 1, 700, 65_536, 200_000], 300)
    slices, ends = Slices.from_sizes(sizes), sizes.cumsum()
    assert [slices[index] for index in range(300)] == list(map(slice, ends - sizes, ends, strict=False))
    assert slices.get_starts().tolist() == [0, *ends]


def test_every_corrupted_byte_is_detected():
    rng = random.Random(0)
    for offset in [*range(64), *rng.choices(range(len(MODEL_BYTES)), k=1000)]:
        corrupted = bytearray(MODEL_BYTES)
        corrupted[offset] ^= rng.randrange(1, 256)
        with pytest.raises(ValueError, match=r"corrupt|truncated|not a nextword|upgrade"):
            deserialize_model(bytes(corrupted))


def test_a_model_from_before_the_number_classes_gives_the_same_words(shared):
    predictor = Predictor(shared / "reference/format-1.nwm", learn=False, neural=False)
    for text, words in json.loads((shared / "reference/format-1.json").read_text()).items():
        assert [suggestion.word.lower() for suggestion in predictor.suggest(text, 3)] == words, text
