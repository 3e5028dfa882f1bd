"""Finding prose files, for the commands and for the server."""

import glob
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from nextword_lsp.compressed import SUFFIXES, strip_compression_suffix
from nextword_lsp.corpus.ignore import IgnoreRules, is_hidden
from nextword_lsp.corpus.read import check_file_type
from nextword_lsp.errors import NextwordError
from nextword_lsp.text.markup import get_markup_for_path
from nextword_lsp.text.secrets import is_secret_name

MAX_TOTAL_BYTES = 50_000_000
MAX_ENTRIES = 200_000
_DEPENDENCY_DIRECTORIES = frozenset(
    {
        "node_modules",
        "bower_components",
        "site-packages",
        "vendor",
        "third_party",
        "venv",
        "__pycache__",
        "Pods",
    }
)
_NOT_PROSE = frozenset({"cmakelists.txt", "requirements.txt", "robots.txt"})
_SECRET_NAME = "named for secrets"

type Notify = Callable[[str], None]
type _Entry = tuple[Path, str]  # A path and the reason for skipping it, which is empty if it is not skipped.


def find_files(paths: Iterable[Path], notify: Notify = lambda _: None) -> list[Path]:
    """Each file in `paths`, and the sorted prose files under each directory. Reports the skipped entries."""
    files: dict[Path, Path] = {}
    for path in (match for pattern in paths for match in _expand_wildcards(pattern)):
        if not path.is_dir():
            check_file_type(path)
            files.setdefault(path.resolve(), path)
            continue
        root = path.resolve()
        rules = IgnoreRules.load(root)
        entries = list(_walk(root, IgnoreRules().descend(root) if rules.is_directory_ignored else rules))
        found = sorted(entry for entry, reason in entries if not reason and entry.is_file())
        skipped = _describe_skipped(entries)
        if not found:
            raise NextwordError(f"{path}: no prose files (.txt, .md, .tex, ...) in this directory{skipped}")
        if skipped:
            notify(f"{path}: reading {format_count(len(found), 'file')}{skipped}")
        files |= {file: path / file.relative_to(root) for file in found}
    return list(files.values())


def find_newest_files(
    paths: Iterable[Path], notify: Notify, reported_paths: Collection[Path] = ()
) -> list[Path]:
    """The uncompressed prose files in and under `paths`, newest first, up to MAX_TOTAL_BYTES.

    Skipped entries are reported only for the paths that are also in `reported_paths`.
    """
    found: dict[Path, os.stat_result] = {}
    for path in dict.fromkeys(paths):
        root = Path(os.path.realpath(path))
        if is_secret_name(root):
            walk = iter([(root, _SECRET_NAME)])
        else:
            walk = _walk(root, IgnoreRules.load(root)) if root.is_dir() else iter([(root, "")])
        entries = [
            (entry, reason or ("compressed" if entry.suffix.lower() in SUFFIXES and entry.is_file() else ""))
            for entry, reason in islice(walk, MAX_ENTRIES)
        ]
        files = [entry for entry, reason in entries if not reason and entry.is_file()]
        for file in files:
            with suppress(OSError):
                found[file] = file.stat()
        if next(walk, None):
            notify(f"{root} holds over {MAX_ENTRIES:,} entries, so only part of it is learned from.")
        if path in reported_paths and (skipped := _describe_skipped(entries)):
            notify(f"{root}: learning from {format_count(len(files), 'file')}{skipped}.")
    selected, remaining_bytes = [], MAX_TOTAL_BYTES
    for file, status in sorted(found.items(), key=lambda entry: (-entry[1].st_mtime, entry[0])):
        if status.st_size <= remaining_bytes:
            selected.append(file)
            remaining_bytes -= status.st_size
    if len(selected) < len(found):
        notify(
            f"Your files hold over {MAX_TOTAL_BYTES // 10**6} MB of prose, "
            f"so only the newest {len(selected):,} of {len(found):,} are learned from."
        )
    return selected


def format_count(count: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def _expand_wildcards(path: Path) -> list[Path]:
    """`path`, or its matches: the shells of Windows leave wildcards to the program."""
    matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
    if not matches:
        raise NextwordError(f"{path}: no such file or directory")
    return matches


def _walk(root: Path, root_rules: IgnoreRules) -> Iterator[_Entry]:
    """Each file and directory under the real path `root`. Skipped directories are not entered."""
    pending = [(root, root_rules)]
    while pending:
        directory, rules = pending.pop()
        try:
            with os.scandir(directory) as entries:
                for entry in entries:
                    if entry.name == ".git":
                        continue
                    path = Path(entry.path)
                    reason = _get_skip_reason(entry, path, rules)
                    if not reason and entry.is_dir():
                        pending.append((path, rules.descend(path)))
                    yield path, reason
        except OSError:
            yield directory, "unreadable"


def _get_skip_reason(entry: os.DirEntry[str], path: Path, rules: IgnoreRules) -> str:
    is_directory, name = entry.is_dir(follow_symlinks=False), strip_compression_suffix(Path(entry.name))
    if entry.is_symlink() or entry.is_junction():  # A target inside the root is visited under its own name.
        return "link"
    if not is_directory and not (
        get_markup_for_path(name) and name.name.lower() not in _NOT_PROSE and entry.is_file()
    ):
        return "not prose"
    if is_hidden(path):
        return "hidden"
    if is_directory and (entry.name in _DEPENDENCY_DIRECTORIES or (path / "pyvenv.cfg").exists()):
        return "dependencies"
    if is_secret_name(name):
        return _SECRET_NAME
    return "ignored by git" if rules.is_ignored(path, is_directory) else ""


def _describe_skipped(entries: Iterable[_Entry]) -> str:
    """A clause with the count and one example for each reason; empty if nothing was skipped."""
    groups = defaultdict(list)
    for path, reason in entries:
        if reason:
            groups[reason, "directory" if path.is_dir() else "file"].append(path.name)
    counts = [
        f"{format_count(len(names), noun)} ({reason}: {min(names)}{', ...' * (len(names) > 1)})"
        for (reason, noun), names in sorted(groups.items())
    ]
    return f"; skipped {', '.join(counts)}" if counts else ""
