"""The child process that learns from the writer's files, and again whenever they change."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from time import monotonic, process_time
from typing import NamedTuple

import psutil

from nextword_lsp.child import Message, ParentProcess
from nextword_lsp.corpus.find import find_newest_files, format_count
from nextword_lsp.corpus.read import get_file_markup, read_text
from nextword_lsp.errors import NextwordError
from nextword_lsp.model.file import serialize_model
from nextword_lsp.sources.dictionaries.formats import describe_word_lists
from nextword_lsp.sources.user_files import FileVersion, get_file_version
from nextword_lsp.sources.workspace.client import Workspace
from nextword_lsp.sources.workspace.learn import extract_document, train_workspace
from nextword_lsp.sources.workspace.selection import Selection

_READING_FRACTION = 0.7
_PROGRESS_STEP = 0.05
POLL_SECONDS = 4
_MAX_SEARCH_LOAD = 0.02  # The fraction of one core for repeating a search when no watched path has changed.
# In each directory that leads to a learned file, a change to one of these starts a search at once.
_WATCHED_NAMES = (".gitignore", ".git/info/exclude")


class _Document(NamedTuple):
    """What was read from a file."""

    version: FileVersion
    blocks: list[str] | None  # None if it is not readable as text.


class Reader:
    """Keeps each file's prose, so that only a file that has changed is read again."""

    def __init__(self, parent: ParentProcess) -> None:
        self._parent = parent
        self._files: list[Path] = []
        self._watched_paths: set[Path] = set()
        self._search_key: object = None
        self._next_search_time = self._next_training_time = 0.0
        self._documents: dict[Path, _Document] | None = None
        self._notice_kinds: set[str] = set()
        self._progress = self._reported_progress = 0.0

    def run(self) -> None:
        request = self._parent.inbox.wait_for_message()
        while request:
            self.poll(request)
            request = self._parent.inbox.wait_for_message(POLL_SECONDS) or request

    def poll(self, request: Message) -> None:
        """Send a new model if the files that `request` selects differ from those of the last one."""
        self._search_if_due(Selection.from_json(request["selection"]), request["search_count"])
        edited_files = set(map(Path, request["edited_files"]))
        versions = _read_versions(file for file in self._files if file not in edited_files)
        known = self._documents or {}
        if self._documents is not None and versions == {file: known[file].version for file in known}:
            return
        if known.keys() - self._files:  # Training may be slow, and an ignored file must be forgotten now.
            self._parent.send(words=0)
        elif known.keys() <= versions.keys() and monotonic() < self._next_training_time:
            return
        self._read_documents(versions, known)

    def _search_if_due(self, selection: Selection, search_count: int) -> None:
        search_key = selection, search_count, _read_versions(self._watched_paths)
        if search_key == self._search_key and monotonic() < self._next_search_time:
            return
        start_time = process_time()
        files = find_newest_files(selection.roots, self._notify, selection.named_roots)
        self._files = [file for file in files if not selection.excludes(file)]
        if notice := describe_word_lists(selection.named_roots, "`learnFrom`", "`dictionaries`"):
            self._notify(notice)
        self._next_search_time = monotonic() + (process_time() - start_time) / _MAX_SEARCH_LOAD
        directories = {
            parent
            for directory in {file.parent for file in files}
            for parent in (directory, *directory.parents)
        }
        self._watched_paths = {directory / name for directory in directories for name in _WATCHED_NAMES}
        self._search_key = search_key

    def _read_documents(self, versions: dict[Path, FileVersion], known: dict[Path, _Document]) -> None:
        total_bytes = sum(version.size for version in versions.values()) + 1
        self._documents = {}
        for file, version in versions.items():
            is_current = file in known and known[file].version == version
            self._documents[file] = known[file] if is_current else _Document(version, _read_blocks(file))
            self._add_progress(_READING_FRACTION * version.size / total_bytes)
        if unreadable := [file for file, document in self._documents.items() if document.blocks is None]:
            count, example = format_count(len(unreadable), "file"), min(unreadable)
            self._notify(f"Skipped {count} that cannot be read as UTF-8 text, such as {example}.")
        self._send_model([document.blocks for document in self._documents.values() if document.blocks])

    def _send_model(self, documents: list[list[str]]) -> None:
        start_time = monotonic()
        try:
            model, counts = train_workspace(
                documents, lambda step: self._add_progress((1 - _READING_FRACTION) * step)
            )
        except NextwordError:
            self._parent.send(words=0)
        else:
            self._parent.send([*serialize_model(model), counts.tobytes()], words=len(counts))
        # Files that change constantly keep this process busy for at most half of the time.
        self._next_training_time = 2 * monotonic() - start_time

    def _notify(self, notice: str) -> None:
        """Send `notice`, unless one that differs only in its counts and details has been sent."""
        if (kind := re.split(r"(?<= )\d", notice)[0]) not in self._notice_kinds:
            self._notice_kinds.add(kind)
            self._parent.send(notice=notice)

    def _add_progress(self, step: float) -> None:
        self._progress += step
        if self._reported_progress + _PROGRESS_STEP < self._progress <= 1:
            self._reported_progress = self._progress
            self._parent.send(progress=self._progress)


def build_workspace(roots: tuple[Path, ...], notify: Callable[[str], None]) -> Workspace | None:
    """Learn from `roots` once, in this process. Returns None if they hold no words."""
    if notice := describe_word_lists(roots, "`learn_from`", "`dictionaries`"):
        notify(notice)
    documents = filter(None, map(_read_blocks, find_newest_files(roots, notify, roots)))
    with suppress(NextwordError):
        return Workspace(*train_workspace(list(documents)))
    return None


def _read_versions(paths: Iterable[Path]) -> dict[Path, FileVersion]:
    return {path: version for path in paths if (version := get_file_version(path))}


def _read_blocks(file: Path) -> list[str] | None:
    """Return the prose that `file` shares: [] if it is now a link or deleted, None if it is unreadable."""
    with suppress(NextwordError):
        return [] if file.is_symlink() else extract_document(read_text(file), get_file_markup(file))
    return None if os.path.lexists(file) else []


if __name__ == "__main__":
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    Reader(ParentProcess()).run()
