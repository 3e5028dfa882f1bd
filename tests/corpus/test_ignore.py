"""Ignore rules, checked against git itself where it is installed."""

import ctypes
import os
import random
import shutil
import stat
import subprocess
import sys

import pytest
from support.training import write_file

from nextword_lsp.corpus.find import find_newest_files
from nextword_lsp.corpus.ignore import is_hidden_or_ignored

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
DIRECTORY_NAMES = ["a", "b", "Ab", "x1", "a b", "d.md"]
FILE_NAMES = ["a.md", "keep.md", "B.txt", "z1.md", "é.md", "a b.md", "#c.md", "!d.md", "[e].md"]
GLOBS = r"""* ** *** *.md *.txt a* *b ?.md ??.md ? [a-c]* [!a]* [^a]* [z-a]* *[[:digit:]]*
[[:upper:]]* [[:nope:]]* [a []]* \#c.md \!d.md \[e\].md a\ b a\ b.md a**b *.MD k*p.* a\ """.split()  # noqa: SIM905


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home directory, so that the developer's git configuration is not read."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path.resolve()))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return tmp_path.resolve()


def run_git(directory, *arguments):
    command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", "-C", directory, *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout


def list_with_git(root):
    output = run_git(root, "ls-files", "-z", "--others", "--exclude-standard", "--", "*.md", "*.txt")
    return {name for name in os.fsdecode(output).split("\0") if name and not name.endswith(".gitignore")}


def list_selected(root):
    return {file.relative_to(root).as_posix() for file in find_newest_files([root], lambda _: None)}


def generate_ignore_file(rng):
    lines = []
    for _ in range(rng.randint(1, 4)):
        segments = [rng.choice(rng.choice([GLOBS, DIRECTORY_NAMES])) for _ in range(rng.choice([0, 0, 1, 2]))]
        segments.append(rng.choice(rng.choice([GLOBS, GLOBS, FILE_NAMES, DIRECTORY_NAMES])))
        prefix, suffix = rng.choice(["", "", "", "!", "!", "/", "!/"]), rng.choice(["", "", "", "/", "  "])
        lines.append(prefix + "/".join(segments) + suffix)
    return rng.choice(["", "\ufeff"]) + rng.choice(["\n", "\r\n"]).join(lines)


@needs_git
@pytest.mark.parametrize("seed", range(40))
def test_selection_equals_git_ls_files(home, seed):
    rng, root = random.Random(seed), home / "repository"
    run_git(home, "init", "--template=", root)
    files = {
        write_file(
            root.joinpath(*rng.choices(DIRECTORY_NAMES, k=rng.randint(0, 3)), rng.choice(FILE_NAMES)), ""
        )
        for _ in range(40)
    }
    directories = sorted({file.parent for file in files})
    for path in [root / ".gitignore", *(path / ".gitignore" for path in rng.sample(directories, 6))]:
        write_file(path, generate_ignore_file(rng))
    for path in (root / ".git/info/exclude", home / "xdg/git/ignore"):
        if rng.random() < 0.4:
            write_file(path, generate_ignore_file(rng))
    if rng.random() < 0.3:
        run_git(root, "config", "core.ignoreCase", "yes")
    expected = list_with_git(root)
    assert list_selected(root) == expected
    for roots in ([], [root]):
        shared = [file for file in files if not is_hidden_or_ignored(file, roots)]
        assert {file.relative_to(root).as_posix() for file in shared} == expected
    subdirectory = rng.choice(directories)
    assert list_selected(subdirectory) == list_with_git(subdirectory)


@pytest.mark.parametrize(
    ("ignore_files", "expected"),
    [
        ({".gitignore": "*.md", "a/.gitignore": "!*/"}, "x.txt"),
        ({".gitignore": "*[[:digit:]].md"}, "x.txt a/keep.md a/b/deep.md"),
        ({".gitignore": "a/**\n!a/keep.md"}, "x.txt a/keep.md"),
        ({".gitignore": "a/\n!a/keep.md"}, "x.txt"),
        ({".gitignore": "[z-a]\n[\nb/"}, "x.txt a/keep.md a/1.md"),
        ({"../xdg/git/ignore": "*.md", ".git/info/exclude": "!keep.md"}, "x.txt a/keep.md"),
        ({"../.gitconfig": "[core]\nexcludesFile = ~/global", "../global": "a"}, "x.txt"),
        ({".git/config": "not a configuration", ".gitignore": "a"}, "x.txt"),
        ({".gitignore": "*.md", "a/b/.git/HEAD": ""}, "x.txt a/b/deep.md"),
        ({".gitignore": "a", "a/b/.git/HEAD": ""}, "x.txt"),
        (
            {
                "../.gitconfig": '[includeIf "gitdir:~/repository/"]\npath = work\n'
                '[includeIf "gitdir:~/other/"]\npath = other',
                "../work": "[core]\nexcludesFile = ~/global",
                "../other": "[core]\nexcludesFile = ~/missing",
                "../global": "a",
            },
            "x.txt",
        ),
    ],
)
def test_precedence_and_sources_of_patterns(home, ignore_files, expected):
    root, names = home / "repository", ["x.txt", "a/keep.md", "a/1.md", "a/b/deep.md"]
    for name, content in (dict.fromkeys([".git/HEAD", *names], "") | ignore_files).items():
        write_file(root / name, content)
    assert list_selected(root) == set(expected.split())
    assert {name for name in names if not is_hidden_or_ignored(root / name, [root])} == set(expected.split())


@needs_git
def test_a_worktree_uses_the_exclude_file_of_its_repository(home):
    run_git(home, "init", "main")
    run_git(home / "main", "commit", "--allow-empty", "-m", "Start")
    run_git(home / "main", "worktree", "add", "../linked")
    write_file(home / "main/.git/info/exclude", "diary.md")
    for name in ("diary.md", "notes.md"):
        write_file(home / "linked" / name, "")
    assert list_selected(home / "linked") == list_with_git(home / "linked") == {"notes.md"}


def test_a_new_rule_applies_to_the_next_call(home):
    assert not is_hidden_or_ignored(home / "notes/diary.md", [home])
    write_file(home / ".gitignore", "diary.md")
    assert is_hidden_or_ignored(home / "notes/diary.md", [home])


def test_a_hidden_directory_counts_unless_it_contains_the_root(home):
    file = home / ".vault/notes/a.md"
    assert is_hidden_or_ignored(file) and is_hidden_or_ignored(file, [home])
    assert not is_hidden_or_ignored(file, [home, home / ".vault"])


@pytest.mark.skipif(sys.platform == "win32", reason="creating a link needs a privilege")
def test_a_link_to_an_ignored_file_is_ignored(home):
    write_file(home / ".gitignore", "diary.md")
    (home / "today.md").symlink_to(write_file(home / "diary.md", ""))
    assert is_hidden_or_ignored(home / "today.md", [home])


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has the attribute")
def test_the_hidden_attribute_of_windows(home):
    diary, _ = (write_file(home / "notes" / name, "") for name in ("diary.md", "plan.md"))
    ctypes.windll.kernel32.SetFileAttributesW(str(diary), stat.FILE_ATTRIBUTE_HIDDEN)
    assert is_hidden_or_ignored(diary) and list_selected(home / "notes") == {"plan.md"}
