"""The commands on three files of one text per line, as docs/training.md prints them."""

import json
import random
import re
import shlex
from pathlib import Path

import pytest
from support.training import expect_success, run_cli, write_file

DOCUMENTATION = Path(__file__).parents[2] / "docs/training.md"
PHRASES = [
    "I went to the store",
    "thank you for coming",
    "it is not that late and you know it",
    "we met with the rest of the team",
    "so good",
    "the game was a long one",
]


@pytest.fixture
def texts(tmp_path):
    """The lines of each file. Tweets are short and have no full stop, so they resemble wrapped lines."""
    rng, texts = random.Random(0), {}
    for name, max_phrases, ending in (("blogs", 8, "."), ("news", 5, "."), ("twitter", 3, "")):
        lines = [", ".join(rng.choices(PHRASES, k=rng.randint(1, max_phrases))) + ending for _ in range(60)]
        texts[write_file(tmp_path / f"my-texts/en_US.{name}.txt", "\r\n".join(lines) + "\r\n").name] = lines
    return texts


def test_the_documented_workflow(texts, tmp_path):
    outputs = {}
    for line in re.findall(r"(?s)```sh\n(.*?)\n```", DOCUMENTATION.read_text("utf-8"))[0].splitlines():
        program, *arguments = shlex.split(line)
        result = run_cli(*arguments, cwd=tmp_path)
        assert (program, result.returncode) == ("nextword-lsp", 0), result.stderr
        outputs[arguments[0]] = result
    assert list(outputs) == ["split", "stats", "train", "evaluate", "predict", "score"]

    assert "read each line as a document" in outputs["split"].stderr
    parts = {
        part: {name: (tmp_path / "parts" / part / name).read_text().split("\n\n")[:-1] for name in texts}
        for part in ("train", "dev", "test")
    }
    assert [sum(map(len, part.values())) for part in parts.values()] == [144, 18, 18]
    for name, lines in texts.items():
        assert sorted(line for part in parts.values() for line in part[name]) == sorted(lines)

    assert re.search(r"\n  (team|store|game|late) +\d", outputs["stats"].stdout)
    assert not re.search(r"\n  the +\d", outputs["stats"].stdout)
    for name, lines in parts["train"].items():
        write_file(tmp_path / "lines" / name, "\n".join(lines))
    expect_success("train", tmp_path / "lines", "--each-line", "-o", tmp_path / "expected.nwm")
    assert (tmp_path / "mine.nwm").read_bytes() == (tmp_path / "expected.nwm").read_bytes()
    assert "mine.nwm" in outputs["evaluate"].stdout
    assert outputs["predict"].stdout.split()[0] == "coming"
    ordered, reversed_ = (float(line.split("\t")[0]) for line in outputs["score"].stdout.splitlines())
    assert 0 > ordered > reversed_


def test_the_original_files_need_no_option(texts, tmp_path):
    corpus, models = tmp_path / "my-texts", [tmp_path / "detected.nwm", tmp_path / "explicit.nwm"]
    expect_success("train", corpus, "-o", models[0])
    expect_success("train", corpus, "--each-line", "-o", models[1])
    assert models[0].read_bytes() == models[1].read_bytes()

    arguments = "evaluate", corpus / "en_US.twitter.txt", "--model", models[0], "--json"
    limits = "--words", "all", "--words-each", 50
    word_count = sum(len(line.split()) for line in texts["en_US.twitter.txt"])
    assert json.loads(expect_success(*arguments, *limits))[0]["words"] == word_count
    result = run_cli(*arguments, *limits, "--no-each-line")
    assert f"leaves {word_count - json.loads(result.stdout)[0]['words']} words untyped" in result.stderr
