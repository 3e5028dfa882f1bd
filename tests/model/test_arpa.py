"""ARPA export and import: compared with KenLM, on format variations, and on corrupted files."""

import gzip
import json
import math
import random
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from support.training import (
    SHARED,
    TEN_LINES,
    expect_failure,
    expect_success,
    generate_synthetic_corpus,
    needs_shared,
    score_ngram,
    train_on_texts,
    write_file,
)

from nextword_lsp.api import Predictor
from nextword_lsp.errors import NextwordError
from nextword_lsp.model import arpa_parser
from nextword_lsp.model.arpa import read_arpa, write_arpa
from nextword_lsp.model.file import load_model, save_model
from nextword_lsp.model.trie import Model
from nextword_lsp.training.config import TrainingConfig
from nextword_lsp.training.methods import Frequency, Katz

SENTENCES = [*generate_synthetic_corpus(20).splitlines(), *generate_synthetic_corpus(40, seed=1).splitlines()]
CONFIGS = {
    "whole": TrainingConfig(3, each_line=True),
    "pruned": TrainingConfig(5, each_line=True, max_bytes=35_000),
    "katz": TrainingConfig(4, Katz(), each_line=True, min_count=2, min_word_count=2),
    "frequency": TrainingConfig(2, Frequency(), each_line=True),
}
# No <unk>; "red wine" lacks its suffix's line and "big red" its context's.
SMALL_ARPA = """\\data\\
ngram 1=5
ngram 2=2
ngram 3=2

\\1-grams:
-99\t<s>\t-0.25
-1\t</s>
-0.5\tbig\t-0.125
-0.75\tred\t-0.5
-1.5\twine

\\2-grams:
-0.25\t<s> big\t-0.0625
-0.375\twine </s>

\\3-grams:
-0.125\tbig red wine
-0.5\t<s> big big

\\end\\
"""


def import_arpa(text: str, directory: Path) -> Model:
    save_model(read_arpa(write_file(directory / "in.arpa", text)), directory / "m.nwm")
    return load_model(directory / "m.nwm")


def build_arpa(*orders: dict[str, float]) -> str:
    head = "".join(f"ngram {n}={len(grams)}\n" for n, grams in enumerate(orders, 1))
    bodies = (
        f"\\{n}-grams:\n" + "".join(f"{math.log10(p)} {gram}\n" for gram, p in grams.items())
        for n, grams in enumerate(orders, 1)
    )
    return f"\\data\\\n{head}{''.join(bodies)}\\end\\\n"


def suggest_words(directory: Path, text: str, learn: bool = False) -> list[str]:
    return [
        suggestion.word
        for suggestion in Predictor(directory / "m.nwm", learn=learn, neural=False).suggest(text)
    ]


def score_sentences(model: Model, directory: Path) -> list[float]:
    save_model(model, directory / "scored.nwm")
    predictor = Predictor(directory / "scored.nwm")
    return [predictor.score(sentence, spelling=False) for sentence in SENTENCES]


@pytest.mark.parametrize(("config", "suffix"), [*zip(CONFIGS, ["", ".gz", ".xz", ".zst"], strict=True)])
def test_round_trip(config: str, suffix: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(arpa_parser, "_BLOCK_SIZE", 997)
    model, path = (
        train_on_texts([generate_synthetic_corpus(1500)], CONFIGS[config]),
        tmp_path / f"m.arpa{suffix}",
    )
    write_arpa(model, path)
    reloaded = read_arpa(path)
    assert reloaded.normalized == model.normalized
    assert score_sentences(reloaded, tmp_path) == approx(score_sentences(model, tmp_path), abs=1e-4)


@pytest.mark.parametrize("config", CONFIGS)
def test_kenlm_scores_the_export_as_we_do(config: str, tmp_path: Path) -> None:
    kenlm = pytest.importorskip("kenlm")
    model = train_on_texts([generate_synthetic_corpus(1500)], CONFIGS[config])
    write_arpa(model, tmp_path / "m.arpa")
    kenlm_model = kenlm.Model(str(tmp_path / "m.arpa"))
    assert [*map(kenlm_model.score, SENTENCES)] == approx(score_sentences(model, tmp_path), abs=1e-4)


def test_export_lists_every_context_with_its_backed_off_probability(tmp_path: Path) -> None:
    write_arpa(import_arpa(SMALL_ARPA, tmp_path), tmp_path / "out.arpa")
    lines = (line.split("\t") for line in (tmp_path / "out.arpa").read_text().splitlines())
    logs = {fields[1]: float(fields[0]) for fields in lines if len(fields) > 1}
    assert (logs["big red"], logs["red wine"]) == approx((-0.125 - 0.75, -0.5 - 1.5))


@needs_shared
def test_kenlms_file_gives_its_stated_perplexity(tmp_path: Path) -> None:
    expect_success("convert", SHARED / "reference/lmplz-order4.arpa.xz", tmp_path / "m.nwm")
    flags = "--each-line", "--words", 10, "--json", "--model", tmp_path / "m.nwm"
    [metrics] = json.loads(expect_success("evaluate", SHARED / "reference/test.tok", *flags))
    assert metrics["tokens"] == 5527
    assert (metrics["perplexity"], metrics["perplexity_known"]) == approx((209.437, 164.178), abs=0.002)
    assert suggest_words(tmp_path, "of the united ")[0] == "states"


@pytest.mark.parametrize(
    "text",
    [
        SMALL_ARPA,
        SMALL_ARPA.replace("\t", "  "),
        "\ufeff" + SMALL_ARPA.replace("\n", " \r\n"),
        "Made by some tool.\n\n" + SMALL_ARPA.replace("\n\n", "\n").replace("=", "=   ").rstrip(),
        SMALL_ARPA.replace("-99", "-inf").replace("-0.5\t", "-5E-1\t"),
        SMALL_ARPA.replace("big", "BIG").replace("red", "RED").replace("wine", "WINE"),
        SMALL_ARPA.replace("2=2", "2=4").replace("-0.375", "-1\t</s> <s>\t-2\n-1\t<s> <s>\t-2\n-0.375"),
    ],
)
def test_format_variations_of_other_tools(text: str, tmp_path: Path) -> None:
    model = import_arpa(text, tmp_path)
    expected = {
        "big red wine": -0.125,
        "red wine": -0.5 - 1.5,
        "big red big": -0.5 - 0.5,
        "<s> big red": -0.0625 - 0.125 - 0.75,
        "wine <s>": -0.375,
        "<s> <s>": -0.25 - 1,
        "unheard": -10,
    }
    assert {words: math.log10(score_ngram(model, words)) for words in expected} == approx(expected, abs=1e-6)
    assert suggest_words(tmp_path, "big red ")[0] == "wine"


def test_cased_words_merge_and_keep_their_spelling(tmp_path: Path) -> None:
    words = {"</s>": 0.1, "<UNK>": 0.1, "The": 0.2, "the": 0.2, "Paris": 0.19, "paris": 0.01, "in": 0.2}
    pairs = {"in Paris": 0.5, "in paris": 0.1, "the in": 0.1, "the Paris": 0.2, "The in": 0.9}
    model = import_arpa(build_arpa(words, pairs), tmp_path)
    assert [score_ngram(model, gram) for gram in ("the", "in paris", "the in")] == approx([0.4, 0.6, 0.1])
    for word in ("in", "the", "paris"):
        assert model.compute_distribution([model.vocabulary.get_id(word)]).sum() == approx(1)
    assert suggest_words(tmp_path, "in ")[:2] == ["Paris", "the"]


@pytest.mark.parametrize("order", [1, 7])
def test_orders_that_we_do_not_train(order: int, tmp_path: Path) -> None:
    orders: list[dict[str, float]] = [{"so": 0.6, "far": 0.4}, *({} for _ in range(order - 1))]
    orders[-1]["so " * (order - 1) + "far"] = 0.9
    model = import_arpa(build_arpa(*orders), tmp_path)
    assert (model.order, suggest_words(tmp_path, "so " * 6)[0]) == (order, "far")
    assert "far" in suggest_words(tmp_path, "so " * 6, learn=True)
    write_arpa(model, tmp_path / "out.arpa")
    assert score_ngram(read_arpa(tmp_path / "out.arpa"), "so " * 6 + "far") == approx(0.9)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "", "no .data. line"),
        ("\\end\\", "", "truncated"),
        ("2=2", "2=3", "line 17: 3 2-grams are declared but 2 listed"),
        ("2=2", "2=1", "line 15: more 2-grams than the 1 declared"),
        ("2=2", "2=99999999999999", "too many for this computer"),
        ("-0.375", "often", "line 15: the log probability"),
        ("-0.375", "3", "line 15: the log probability"),
        ("-0.0625", "nan", "line 14: the back-off"),
        ("wine </s>", "beer </s>", "line 15: a word is not among the 1-grams"),
        ("wine </s>", "wine", "line 15: expected a log probability, 2 word"),
        ("wine </s>", "<s> big", "entry 2 of the 2-grams repeats an earlier one"),
        ("\\3-grams:", "\\4-grams:", "line 17: expected .3-grams:"),
        pytest.param("wine </s>", "x" * 3_000_000, "corrupt", id="endless line"),
        pytest.param("wine </s>", "wine </s>" + "\n" * 3_000_000, "corrupt", id="endless blanks"),
    ],
)
def test_error_messages_name_the_cause(old: str, new: str, message: str, tmp_path: Path) -> None:
    with pytest.raises(NextwordError, match=f"in.arpa: .*{message}"):
        import_arpa(SMALL_ARPA.replace(old, new), tmp_path)


@pytest.mark.filterwarnings("error")
def test_a_corrupted_file_gives_an_error_or_a_usable_model(tmp_path: Path) -> None:
    rng, outcomes = random.Random(5), set()
    fragments = (
        b"\n|\t|\\|-inf|nan|-1e999|1e30|9|0|<s>|</s>|<unk>|Big|big|red|\xff|\0|\xc2\xad|\xc4\xb0|".split(b"|")
    )
    for _ in range(1500):
        fields = SMALL_ARPA.encode().replace(b"\t", b" ").replace(b"\n", b" \n ").split(b" ")
        for _ in range(rng.randint(1, 3)):
            index, new = rng.randrange(len(fields)), rng.choice([*fragments, *fields])
            if rng.random() < 0.5:
                fields[index : index + rng.randint(0, 2)] = [new]
            else:
                fields = [new if field == fields[index] else field for field in fields]
        data, path = b" ".join(fields), tmp_path / rng.choice(["f.arpa"] * 9 + ["f.gz"])
        if path.suffix == ".gz":
            data = bytearray(gzip.compress(data, mtime=0))
            data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        path.write_bytes(data)
        try:
            model = read_arpa(path)
        except NextwordError as error:
            assert path.name in str(error)
            outcomes.add("error")
            continue
        for context in ([], ["big"], ["big", "red"]):
            scores = model.compute_distribution(model.encode_context(context))
            assert np.isfinite(scores).all() and scores.max() > 0
        write_arpa(model, tmp_path / "again.arpa")
        assert read_arpa(tmp_path / "again.arpa").order == model.order
        outcomes.add("model")
    assert outcomes == {"error", "model"}


def test_convert_keeps_case_on_request_and_never_overwrites_its_input(tmp_path: Path) -> None:
    first, text = tmp_path / "first", tmp_path / "m.arpa.gz"
    save_model(train_on_texts([TEN_LINES]), first)
    expect_success("convert", first, text, "--cased")
    expect_success("convert", text, tmp_path / "m.nwm")
    assert suggest_words(tmp_path, "we met in New ")[0] == "York"
    assert "part of the input" in expect_failure("convert", first, first)
    assert "already a model" in expect_failure("convert", first, tmp_path / "m.nwm")
    assert "not a model" in expect_failure("convert", text, tmp_path / "m.arpa")
