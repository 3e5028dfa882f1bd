"""`evaluate`."""

import json
import random
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from pytest import approx
from support.training import (
    COMMAND,
    SHARED,
    TEN_LINES,
    expect_failure,
    expect_success,
    needs_shared,
    train_on_texts,
    write_file,
)

from nextword_lsp.api import Predictor
from nextword_lsp.errors import NextwordError
from nextword_lsp.evaluation.keystrokes import first_words, type_documents
from nextword_lsp.extras import require_modules
from nextword_lsp.model.file import save_model
from nextword_lsp.ranking.block_list import block_entry
from nextword_lsp.training.config import TrainingConfig
from nextword_lsp.training.methods import Frequency


@pytest.fixture
def model(tmp_path: Path) -> Path:
    save_model(train_on_texts([TEN_LINES], TrainingConfig(each_line=True)), tmp_path / "kn.nwm")
    return tmp_path / "kn.nwm"


def test_metrics_match_worked_example(tmp_path: Path) -> None:
    save_model(
        train_on_texts(["Red wine.\nRed wine.\nRed door."], TrainingConfig(2, Frequency(), each_line=True)),
        tmp_path / "m",
    )
    text = write_file(tmp_path / "a.txt", "Red door. Red zebra\n")
    [metrics] = json.loads(expect_success("evaluate", text, "--model", tmp_path / "m", "--json"))
    # "Red" is first both times, "door" second, "zebra" unknown. They save 2 + 3 + 2 of 20 keys.
    expected = {"words": 4, "top1": 50, "top3": 75, "last_words": 2, "last_top1": 0, "last_top5": 50}
    expected |= {"saved": 35, "unknown_words": 25, "bytes": (tmp_path / "m").stat().st_size}
    assert {key: metrics[key] for key in expected} == expected
    assert metrics["perplexity"] is None


def test_perplexity_follows_from_sentence_scores(model: Path, tmp_path: Path) -> None:
    lines = ["the dog sat on a zebra", "we ran"]
    text = write_file(tmp_path / "a.txt", "\n".join(lines))
    [metrics] = json.loads(expect_success("evaluate", text, "--each-line", "--model", model, "--json"))
    total = sum(Predictor(model).score(line, spelling=False) for line in lines)
    assert (metrics["tokens"], metrics["perplexity"]) == approx((10, 10 ** (-total / 10)), abs=1e-3)


def test_abbreviations_end_no_sentence(model: Path) -> None:
    line = "Dr. Lee paid 3.5 at example.com, e.g. today. Did she?” Yes"
    assert type_documents(Predictor(model, neural=False), [[line]]).counts["last_words"] == 3


def test_limits_end_with_a_whole_line() -> None:
    documents = [["a b", "c d", "e"], ["f g", "h"], ["i"]]
    assert list(first_words(documents, in_all=5, in_each=3)) == [["a b", "c d"], ["f g"]]
    assert list(first_words([["word " * 9000]], in_all=5, in_each=5)) == [[" ".join(["word"] * 2005)]]


def test_learning_is_off_by_default(model: Path, tmp_path: Path) -> None:
    flags = write_file(tmp_path / "a.txt", "Quokkas nibble leaves. " * 8), "--model", model, "--json"
    alone, learning = (json.loads(expect_success("evaluate", *flags, *more))[0] for more in ([], ["--learn"]))
    assert alone["saved"] == 0
    assert learning["saved"] > 30


def test_models_side_by_side(model: Path, tmp_path: Path) -> None:
    save_model(train_on_texts([TEN_LINES], TrainingConfig(2, Frequency())), tmp_path / "_&amp;.nwm")
    texts = write_file(tmp_path / "a.txt", TEN_LINES), write_file(tmp_path / "b.txt", "the cat")
    page = tmp_path / "r.html"
    output = expect_success(
        "evaluate", *texts, "--model", model, "--model", tmp_path / "_&amp;.nwm", "--report", page
    )
    assert all(word in output for word in ("kneser-ney", "frequency", "keys saved", "b.txt"))
    assert "<td>_&amp;amp;.nwm</td>" in page.read_text("utf-8")
    assert page.read_text("utf-8").count("<svg") == 5
    assert all(
        part in page.read_text("utf-8") for part in ("Difference from", "±", " best", "nextword-lsp evaluate")
    )


def test_bad_input_is_refused(model: Path, tmp_path: Path) -> None:
    text, numbers = write_file(tmp_path / "a.txt", TEN_LINES), write_file(tmp_path / "b.txt", "1 2 3")
    assert "no words to score" in expect_failure("evaluate", numbers, "--model", model)
    assert "not a nextword model" in expect_failure("evaluate", text, "--model", text)
    assert "must end in .html" in expect_failure("evaluate", text, "--model", model, "--report", text)
    assert "must end in .html" in expect_failure("evaluate", text, "--model", model, "--report", numbers)


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdin")
@pytest.mark.parametrize("command", ["evaluate", "stats"])
def test_a_pipe_is_refused(command: str, model: Path) -> None:
    assert "save it as a file" in expect_failure(command, "/dev/stdin", "--model", model, input=TEN_LINES)


def test_a_missing_extra_is_named() -> None:
    with pytest.raises(NextwordError, match=r"--report needs .*pip install.* no_such_library$"):
        require_modules("--report", "no_such_library")


@needs_shared
@pytest.mark.parametrize("learn", [False, True])
@pytest.mark.skipif(sys.platform == "win32", reason="the typist does not run there")
def test_agrees_with_the_typist(learn: bool, tmp_path: Path) -> None:
    text, model = SHARED / "corpus/dev/informal--stackexchange-gadgets.txt", tmp_path / "m.nwm"
    expect_success("train", SHARED / "corpus/dev/fiction--peter-bloem-modern.txt", "-o", model)
    limits = ["--words", "300", "--words-each", "100"]
    options = json.dumps({"model": str(model), "learn": learn, "neural": False})
    typist = [sys.executable, SHARED / "tools/typist.py", text, *limits, "--options", options, "--", *COMMAND]
    expected_metrics = json.loads(subprocess.check_output(typist).splitlines()[-1])
    [metrics] = json.loads(
        expect_success("evaluate", text, *limits, "--model", model, "--json", *["--learn"] * learn)
    )
    measures = ("words", "top1", "top3", "top5", "saved")
    assert [metrics[key] for key in measures] == approx(
        [expected_metrics[key] for key in measures], abs=0.5 * learn
    )


def test_whitespace_does_not_change_metrics(tmp_path):
    rng = random.Random(0)
    words = ["the", "cat", "sat", "on", "a", "mat", "and", "Tom", "said,", "it", "was", "late."]
    paragraphs = [" ".join(["Then", *rng.choices(words, k=45), "ended."]) for _ in range(3)]

    def compute_metrics(name, width, indent, trailing_space):
        wrapped = (
            "\n".join(indent + line + trailing_space for line in textwrap.wrap(paragraph, width))
            for paragraph in paragraphs
        )
        [scores] = json.loads(
            expect_success("evaluate", "--learn", "--json", write_file(tmp_path / name, "\n\n".join(wrapped)))
        )
        return [scores[measure] for measure in ("words", "top1", "top5", "saved", "perplexity")]

    plain = compute_metrics("a.txt", 999, "", "")
    block_entry("the")
    for _ in range(4):
        assert (
            compute_metrics(
                "a.txt", rng.randint(40, 120), rng.choice(["", "\t", "    "]), rng.choice(["", "  "])
            )
            == plain
        )
    assert (
        compute_metrics("a.md", 60, "", "") == compute_metrics("a.md", 999, "", "") != plain
    )  # Markdown is one document.


def test_ghost_text_typos_and_revising_are_measured(tmp_path):
    text = write_file(
        tmp_path / "a.txt", "Thank you very much for the information about the United States government.\n"
    )
    [scores] = json.loads(expect_success("evaluate", "--ghost", "--slips", "--revise", "--json", text))
    assert (
        0 < scores["ghost_saved"] < scores["saved"] and scores["slip_top5"] > 50 and scores["revise_top5"] > 0
    )
