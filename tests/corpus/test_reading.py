"""Encodings, line ends and compression, and interrupted training runs."""

import os
import random
import signal
import subprocess
import sys
import unicodedata
from compression import bz2, gzip, lzma, zstd
from pathlib import Path

import pytest
from support.training import (
    COMMAND,
    TEN_LINES,
    expect_failure,
    expect_success,
    generate_synthetic_corpus,
    train_on_texts,
    write_file,
)

from nextword_lsp.corpus import read
from nextword_lsp.corpus.documents import split_lines
from nextword_lsp.errors import NextwordError
from nextword_lsp.model.file import save_model, serialize_model

TEXT = "Zoë’s café opens at nine.\nThe café is “naïve” — and costs €5.\n\nWe like the café.\n"
OLD_MODEL = "nextword\x01\0\0\0 and so on"
ENCODED_FILES = {
    "crlf.txt": TEXT.replace("\n", "\r\n").encode(),
    "cr.txt": TEXT.replace("\n", "\r").encode(),
    "bom.txt": TEXT.encode("utf-8-sig"),
    "notepad.txt": ("\ufeff" + TEXT.replace("\n", "\r\n")).encode("utf-16-le"),
    "big-endian.txt": ("\ufeff" + TEXT).encode("utf-16-be"),
    "decomposed.txt": unicodedata.normalize("NFD", TEXT).encode(),
    "nuls.txt": TEXT.replace("li", "l\0i").encode() + bytes(5000),
    "no-break-spaces.txt": TEXT.replace(" the ", "\u00a0the\u00a0").encode(),
    "colours.txt": TEXT.replace("like", "\x1b[1;31mlike\x1b[0m").encode(),
    "no-last-newline.txt": TEXT.rstrip().encode(),
    "packed.txt.gz": gzip.compress(TEXT.encode()),
    "packed.txt.xz": lzma.compress(TEXT.encode()),
    "packed.txt.bz2": bz2.compress(TEXT.encode()),
    "packed.txt.zst": zstd.compress(TEXT[:20].encode()) + zstd.compress(TEXT[20:].encode()),
}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def train_on_bytes(path: Path, data: bytes, encoding: str = "utf-8") -> bytes:
    path.write_bytes(data)
    return b"".join(serialize_model(train_on_texts(["".join(read.read_prose(path, encoding))])))


@pytest.mark.parametrize("name", ENCODED_FILES)
def test_same_model_as_a_clean_file(name: str, tmp_path: Path) -> None:
    assert train_on_bytes(tmp_path / name, ENCODED_FILES[name]) == train_on_bytes(
        tmp_path / "clean.txt", TEXT.encode()
    )


def test_windows_1252_is_not_guessed(tmp_path: Path) -> None:
    path, data = tmp_path / "old.txt", TEXT.encode("cp1252")
    with pytest.raises(NextwordError, match=r"old\.txt.*--encoding windows-1252"):
        train_on_bytes(path, data)
    assert train_on_bytes(path, data, "windows-1252") == train_on_bytes(path, TEXT.encode())


@pytest.mark.parametrize("block", range(4, 12))
def test_blocks_may_end_anywhere(block: int, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(read, "BLOCK_SIZE", block)
    (tmp_path / "a.txt").write_bytes(ENCODED_FILES["notepad.txt"])
    assert list(split_lines(read.read_text(tmp_path / "a.txt"))) == TEXT.splitlines()


def test_one_huge_line_is_read_in_blocks_that_split_no_word(tmp_path: Path) -> None:
    line = "some words here " * 200_000
    blocks = list(read.read_text(write_file(tmp_path / "a.txt", line)))
    assert "".join(blocks) == line
    assert all(len(block) <= read.BLOCK_SIZE and block.endswith(" ") for block in blocks)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("empty.txt", b"", "empty"),
        ("noise.txt", random.Random(0).randbytes(5000), "noise.txt: this is not utf-8 text"),
        ("table.txt", bytes(range(128)) * 40, "table.txt: this is binary data"),
        ("cut.txt.gz", ENCODED_FILES["packed.txt.gz"][:-12], "cut.txt.gz: Compressed file ended"),
        ("cut.txt.zst", ENCODED_FILES["packed.txt.zst"][:-12], "cut.txt.zst: Compressed file ended"),
        ("plain.txt.zst", TEXT.encode(), "plain.txt.zst: Unable to decompress"),
    ],
    ids=["empty", "noise", "controls", "truncated", "truncated-zstd", "not-zstd"],
)
def test_unreadable_files_are_rejected(name: str, data: bytes, message: str, tmp_path: Path) -> None:
    (tmp_path / name).write_bytes(data)
    assert message in expect_failure("train", tmp_path / name, "-o", tmp_path / "m.nwm")
    assert not (tmp_path / "m.nwm").exists()


def read_tree(directory: Path) -> dict[Path, bytes | None]:
    return {path: path.read_bytes() if path.is_file() else None for path in directory.rglob("*")}


@posix_only
@pytest.mark.parametrize(
    "command", ["train a.txt -o old", "convert m.nwm old.arpa", "split a.txt --each-line -o new"]
)
def test_a_full_disk_leaves_the_old_file_and_no_temporary(command: str, tmp_path: Path) -> None:
    import resource

    expect_success(
        "train", write_file(tmp_path / "a.txt", generate_synthetic_corpus(500)), "-o", tmp_path / "m.nwm"
    )
    write_file(tmp_path / "old", OLD_MODEL)
    write_file(tmp_path / "old.arpa", "\\data\\\nngram 1=3\n")
    before = read_tree(tmp_path)

    def fill_disk() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    assert "cannot write" in expect_failure(
        *command.split(), cwd=tmp_path, preexec_fn=fill_disk, env=environment
    )
    assert read_tree(tmp_path) == before


@posix_only
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_stopping_while_reading_leaves_the_old_model(signal_number: int, tmp_path: Path) -> None:
    old, pipe = write_file(tmp_path / "out/old.nwm", OLD_MODEL), tmp_path / "a.txt"
    os.mkfifo(pipe)
    with subprocess.Popen(
        [*COMMAND, "train", pipe, "-o", old],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    ) as child:
        with pipe.open("w"):  # Returns once the child is reading.
            child.send_signal(signal_number)
        assert (child.communicate(timeout=60)[1], child.returncode) == (b"nextword-lsp: interrupted\n", 130)
    assert read_tree(old.parent) == {old: OLD_MODEL.encode()}


def test_ctrl_c_while_writing_leaves_the_old_model(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def interrupt(_: int) -> None:
        raise KeyboardInterrupt

    old = write_file(tmp_path / "old.nwm", "the old model")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        save_model(train_on_texts([TEN_LINES]), old)
    assert read_tree(tmp_path) == {old: b"the old model"}
