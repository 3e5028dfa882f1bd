"""`stats` and the report page."""

import json
import re
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import pytest
from support.training import (
    TEN_LINES,
    expect_failure,
    expect_success,
    generate_synthetic_corpus,
    train_on_texts,
    write_file,
)

from nextword_lsp.corpus.documents import CorpusReader
from nextword_lsp.evaluation.corpus import compute_statistics
from nextword_lsp.evaluation.report import write_report
from nextword_lsp.evaluation.tables import BarChart, Table
from nextword_lsp.model.file import save_model
from nextword_lsp.training import count


def test_statistics_match_worked_example(tmp_path: Path) -> None:
    save_model(train_on_texts([TEN_LINES]), tmp_path / "m")
    write_file(tmp_path / "c/a.txt", "The cat sat, the cat ran.\n\nThe cat met Sam in 1999.\n")
    write_file(tmp_path / "c/b.md", "the кот sat `not_prose` on the shit")
    write_file(tmp_path / "c/empty.txt", "")
    result = json.loads(
        expect_success("stats", tmp_path / "c", "--model", tmp_path / "m", "--json", "--top", 2)
    )
    sizes = [
        [size[key] for key in ("lines", "words", "vocabulary")]
        for size in [*result["files"], result["total"]]
    ]
    assert sizes == [[2, 11, 7], [1, 6, 5], [0, 0, 0], [3, 17, 10]]
    assert result["commonest"]["1"] == {"the": 5, "cat": 3}
    assert result["commonest"]["2"]["the cat"] == 3
    assert result["coverage"] == {"50": 3, "90": 9}  # 5 + 3 + 2 of 17, then one at a time up to 16.
    assert [group["examples"] for group in result["unknown"]] == [["кот"], ["Sam"], ["shit"]]
    assert (result["unknown_percent"], result["profanity_percent"]) == (17.65, 5.8824)


def test_top_ngrams_match_a_counter(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(count, "MAX_PARTITION_TOKENS", 500)
    text = generate_synthetic_corpus(600)
    result = compute_statistics(
        CorpusReader([write_file(tmp_path / "a.txt", text)]), train_on_texts([TEN_LINES])
    )
    for n, actual in result.commonest.items():
        lines = map(str.split, text.splitlines())
        expected = Counter(
            " ".join(words[index : index + n]) for words in lines for index in range(len(words) - n + 1)
        )
        assert [*actual.values()] == [frequency for _, frequency in expected.most_common(10)]
        assert actual.items() <= expected.items()


def test_digits_are_not_foreign_letters(tmp_path):
    result = compute_statistics(
        CorpusReader([write_file(tmp_path / "a.txt", "the A5 and the ts9, the mañana")]),
        train_on_texts([TEN_LINES]),
    )
    assert [set(group.examples) for group in result.unknown] == [{"mañana"}, {"A5"}, {"and", "ts9"}]


@pytest.mark.parametrize(
    ("text", "stop_word_count"),
    [
        ("The red fox and the red fox of it, with you. Red", 7),
        ("Das ist nicht der Red Fox, und ich zu ein Red Fox. Red", 8),
    ],
)
def test_stop_words_follow_the_language(text, stop_word_count, tmp_path):
    result = json.loads(
        expect_success("stats", write_file(tmp_path / "a.txt", text), "--no-stop-words", "--json")
    )
    assert result["commonest"] == {"1": {"red": 3, "fox": 2}, "2": {"red fox": 2}, "3": {}, "4": {}}
    assert (result["total"]["words"], result["stop_words"]) == (5, stop_word_count)


def test_stop_words_from_a_file(tmp_path):
    corpus = write_file(tmp_path / "a.txt", " ".join([generate_synthetic_corpus(200), "kissa ja koira"]))
    assert "--stop-words FILE" in expect_failure("stats", corpus, "--no-stop-words")
    stop_words = write_file(tmp_path / "stop.txt", "\ufeffJa,\r\nKoira\r\n")
    assert (
        json.loads(expect_success("stats", corpus, "--stop-words", stop_words, "--json"))["stop_words"] == 2
    )
    assert "every word" in expect_failure("stats", stop_words, "--stop-words", stop_words)


def test_one_word_and_empty_corpora(tmp_path: Path) -> None:
    save_model(train_on_texts([TEN_LINES]), tmp_path / "m")
    flags = "--model", tmp_path / "m", "--report", tmp_path / "r.html"
    assert "a.txt" in expect_failure("stats", write_file(tmp_path / "a.txt", "12 ..."), *flags)
    assert "hello" in expect_success("stats", write_file(tmp_path / "a.txt", "hello"), *flags)
    assert not re.search(
        r"""(src|href)=["'](?!#)|url\((?!#)|@import""", (tmp_path / "r.html").read_text("utf-8")
    )


def test_the_report_escapes_names(tmp_path: Path) -> None:
    name = "<script>a</script> & $\\x^$ 語 \x1b\udcff"
    write_report(
        tmp_path / "r.html", name, name, [Table(name, name, ["file", "n"], [[name, 1]], BarChart(["n"], "n"))]
    )
    tags, texts = [], []

    class Reader(HTMLParser):
        def handle_starttag(self, tag: str, attrs: object) -> None:
            tags.append(tag)

        def handle_data(self, data: str) -> None:
            texts.append(data)

    Reader().feed((tmp_path / "r.html").read_text("utf-8"))
    assert "script" not in tags
    # Titles, the command, a note, a cell and a label.
    assert texts.count("<script>a</script> & $\\x^$ 語 \\x1b\\udcff") == 6
