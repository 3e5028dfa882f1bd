"""`split`."""

from pathlib import Path

import pytest
from support.training import expect_failure, expect_success, write_file

from nextword_lsp.corpus.documents import CorpusReader
from nextword_lsp.corpus.find import find_files
from nextword_lsp.corpus.split import PARTS, split_corpus
from nextword_lsp.errors import NextwordError

DOCUMENTS = [f"Title {index}\nBody {index}" for index in range(40)]


def read_parts(directory: Path) -> list[list[str]]:
    return [(directory / part / "a.txt").read_text().strip().split("\n\n") for part in PARTS]


def test_the_seed_assigns_each_document_to_one_part(tmp_path: Path) -> None:
    corpus = write_file(tmp_path / "a.txt", "\r\n \r\n".join(DOCUMENTS))
    for name, seed in (("first", 1), ("again", 1), ("other", 2)):
        expect_success("split", corpus, "-o", tmp_path / name, "--seed", seed, "--dev", 0.2)
    parts = read_parts(tmp_path / "first")
    assert [*map(len, parts)] == [28, 8, 4]
    assert sorted(document for part in parts for document in part) == sorted(DOCUMENTS)
    assert read_parts(tmp_path / "again") == parts != read_parts(tmp_path / "other")


def test_by_line(tmp_path: Path) -> None:
    corpus = write_file(tmp_path / "a.txt", "\n".join(DOCUMENTS))
    with pytest.raises(NextwordError, match="add --each-line"):
        split_corpus(CorpusReader([corpus], each_line=False), tmp_path / "out")
    split_corpus(CorpusReader([corpus]), tmp_path / "out")
    assert [*map(len, read_parts(tmp_path / "out"))] == [64, 8, 8]


def test_markup_files_stay_whole_and_keep_their_directories(tmp_path: Path) -> None:
    files = [write_file(tmp_path / name / "index.md", f"# {name}\n\n```\na\n\nb\n```\n") for name in "xyz"]
    (tmp_path / "out").mkdir()
    assert split_corpus(CorpusReader(files), tmp_path / "out") == dict.fromkeys(PARTS, 1)
    copies = {copy.parent.name: copy.read_text() for copy in (tmp_path / "out").glob("*/*/index.md")}
    assert copies == {file.parent.name: file.read_text() for file in files}


def test_nothing_is_overwritten_or_left_behind(tmp_path: Path) -> None:
    corpus = write_file(tmp_path / "train" / "a.txt", "\n\n".join(DOCUMENTS))
    for output in (tmp_path, corpus):
        assert "overwrites nothing" in expect_failure("split", corpus, "-o", output)
    assert "nothing to train on" in expect_failure("split", corpus, "-o", tmp_path / "out", "--dev", 0.9)
    assert corpus.read_text() == "\n\n".join(DOCUMENTS)
    assert sorted(tmp_path.rglob("*")) == [corpus.parent, corpus]


@pytest.mark.parametrize("name", ["a.txt", "a.tok", "corpus"])
def test_the_parts_hold_the_same_documents_when_read_without_options(name, tmp_path):
    documents = ["\n".join(f"Line {line} of {index}." for line in range(12)) for index in range(10)]
    split_corpus(CorpusReader([write_file(tmp_path / name, "\n\n".join(documents))]), tmp_path / "out")
    reader = CorpusReader(find_files([tmp_path / "out"]))
    assert sorted(text for file in reader.files for text in reader.read_documents(file)) == documents


def test_an_ambiguous_layout_is_rejected(tmp_path):
    corpus = write_file(tmp_path / "a.txt", "\n\n".join(["A short text.\n" * 99 + "Another."] * 4))
    assert "--each-line" in expect_failure("split", corpus, "-o", tmp_path / "out")
    assert split_corpus(CorpusReader([corpus], each_line=False), tmp_path / "out") == {
        "train": 2,
        "dev": 1,
        "test": 1,
    }
