"""Which files the server and the commands read."""

import os
import sys

import pytest
from support.training import expect_failure, run_cli, write_file

from nextword_lsp import Predictor
from nextword_lsp.corpus import find


def list_server_files(root):
    notices = []
    files = find.find_newest_files([root], notices.append)
    return sorted(path.relative_to(root).as_posix() for path in files), notices


def test_the_server_and_the_commands_skip_the_same_files(tmp_path):
    root = tmp_path.resolve() / "repo/notes"
    skipped = (
        "b.py .hidden.md .private/c.md node_modules/d.md env/pyvenv.cfg env/e.txt out/f.md g.tex sub/draft.md"
    )
    skipped += " passwords.md Secrets.txt Passwords/bank.md ../.git/HEAD ../outside/i.md"
    for name in [*skipped.split(), "a.md", "sub/h.md", "sub/keep.tex"]:
        write_file(root / name, "text")
    write_file(root / "../.gitignore", "*.tex\n")
    write_file(root / ".gitignore", "\ufeffout/\r\n!\r\n")
    write_file(root / "sub/.gitignore", "!keep.tex\n/draft.md\n")
    if sys.platform != "win32":  # There a link takes a privilege.
        (root / "link.md").symlink_to(root / "../outside/i.md")
        (root / "linked").symlink_to(root / "../outside", target_is_directory=True)
    assert list_server_files(root) == (["a.md", "sub/h.md", "sub/keep.tex"], [])
    notices = []
    assert find.find_files([root], notices.append) == [
        root / "a.md",
        root / "sub/h.md",
        root / "sub/keep.tex",
    ]
    assert "reading 3 files; skipped" in notices[0]


def test_ignored_files_match_in_any_case_where_git_says_so(tmp_path):
    write_file(tmp_path / ".git/config", "[core]\n\tignorecase = true\n")
    write_file(tmp_path / ".gitignore", "Diary/\nprivate.md\n")
    for name in ("diary/a.md", "Private.md", "public.md"):
        write_file(tmp_path / name, "text")
    assert list_server_files(tmp_path.resolve())[0] == ["public.md"]


def test_an_ignored_directory_is_read_if_passed_explicitly(tmp_path):
    write_file(tmp_path / ".git/HEAD", "")
    write_file(tmp_path / ".gitignore", "data/\n")
    assert find.find_files([tmp_path / "data", write_file(tmp_path / "data/a.txt", "text")]) == [
        tmp_path / "data/a.txt"
    ]


def test_past_the_limit_the_newest_files_are_taken(tmp_path, monkeypatch):
    monkeypatch.setattr(find, "MAX_TOTAL_BYTES", 25)
    for age, name in enumerate(["c.md", "a.md", "b.md"]):
        os.utime(write_file(tmp_path / name, "ten bytes."), (1000 - age, 1000 - age))
    files, [notice] = list_server_files(tmp_path.resolve())
    assert files == ["a.md", "c.md"] and "newest 2 of 3" in notice


def test_wildcards_are_expanded_where_the_shell_left_them(tmp_path):
    files = [write_file(tmp_path / name, "text") for name in ("a.txt", "b.txt", "c.md")]
    assert find.find_files([tmp_path / "*.txt"]) == files[:2]


@pytest.mark.parametrize("name", ["a.html", "a.jsonl", "a.rtf", "a.tar.gz", "a.docx", "a.json.xz"])
def test_an_unsupported_file_type_is_rejected(tmp_path, name):
    message = expect_failure("train", write_file(tmp_path / name, "Some words."), "-o", tmp_path / "m.nwm")
    assert f"a .{name.split('.')[1]} file cannot be read" in message


def test_train_hides_labelled_values_and_counts_all_else(tmp_path):
    text = write_file(tmp_path / "a.txt", "Password for example.com: zorblaxian\n\nquimbleton\n")
    assert run_cli("train", text, "-o", tmp_path / "m.nwm").returncode == 0
    predictor = Predictor(tmp_path / "m.nwm", learn=False, neural=False)
    assert [suggestion.word for suggestion in predictor.suggest("qu") + predictor.suggest("zo")] == [
        "quimbleton"
    ]


def test_skipped_entries_are_counted_by_reason(tmp_path):
    root = tmp_path.resolve()
    for name in ("a.md", "b.py", "c.py", ".d.md", "e.txt.gz", "passwords.md", "out/f.md", "vendor/g.md"):
        write_file(root / name, "text")
    write_file(root / ".git/info/exclude", "out")
    notices = []
    find.find_files([root], notices.append)
    find.find_newest_files([root], notices.append, reported_paths=[root])
    skipped = (
        "1 directory (dependencies: vendor), 1 file (hidden: .d.md), 1 directory (ignored by git: out), "
        "1 file (named for secrets: passwords.md), 2 files (not prose: b.py, ...)"
    )
    assert notices == [
        f"{root}: reading 2 files; skipped {skipped}",
        f"{root}: learning from 1 file; skipped 1 file (compressed: e.txt.gz), {skipped}.",
    ]


def test_a_reported_path_that_is_skipped_whole_is_reported(tmp_path):
    paths, notices = [write_file(tmp_path.resolve() / "passwords/a.md", "text").parent], []
    assert find.find_newest_files(paths, notices.append, reported_paths=paths) == []
    assert notices == [
        f"{paths[0]}: learning from 0 files; skipped 1 directory (named for secrets: passwords)."
    ]
