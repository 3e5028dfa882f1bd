"""Supervising the process that reads the workspace, and showing its progress in the editor."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from uuid import uuid4

from lsprotocol import types
from pygls.progress import Progress

from nextword_lsp.server.scheduler import Scheduler
from nextword_lsp.sources.workspace.client import Workspace, WorkspaceReader
from nextword_lsp.sources.workspace.selection import Selection

_UPDATE_DELAY_SECONDS = 1  # Changes within this time reach the reader together.
_RESTART_DELAY_SECONDS = 1  # Doubles with each consecutive failure, up to the maximum.
_MAX_RESTART_DELAY_SECONDS = 600
_FAILURES_BEFORE_WARNING = 3


def drop_home_directories(directories: Iterable[Path]) -> list[Path]:
    """Remove home and its ancestors from the real paths `directories`.

    Editors report the directory of a single open file as the workspace.
    """
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111
    return [path for path in directories if path != path.parent and not home.is_relative_to(path)]


class WorkspaceLearner:
    """Supervises the reader process for the selected files.

    From its first edit until it closes, a document is excluded from the reader and learned only from its
    buffer. Deleted text therefore leaves the model, and saving triggers no rescan.
    """

    def __init__(
        self,
        scheduler: Scheduler,
        warn: Callable[[str], None],
        on_learned: Callable[[Workspace | None], None],
    ) -> None:
        self.progress: Progress | None = None  # Set if the client can show it.
        self._scheduler, self._warn, self._on_learned = scheduler, warn, on_learned
        self._selection = Selection()
        self._reader: WorkspaceReader | None = None
        self._edited_files: dict[Path, Path] = {}  # Maps each path to its real path.
        self._search_count = self._failure_count = 0
        self._generation = 0
        self._is_initial_scan = False
        self._progress_token: str | None = None

    def learn_from(self, selection: Selection) -> None:
        """Learn from the files of `selection`, and forget all others."""
        if selection != self._selection:
            self._selection, self._failure_count = selection, 0
            self.stop()
            self._on_learned(None)
            self._start_reader()

    def mark_edited(self, file: Path) -> None:
        """Record that the open `file` has been changed or saved."""
        if file not in self._edited_files:
            self._edited_files[file] = Path(os.path.realpath(file))
            self._scheduler.schedule(self._update_reader, _UPDATE_DELAY_SECONDS)

    def mark_closed(self, file: Path) -> None:
        if self._edited_files.pop(file, None):
            self.mark_written(file)

    def mark_written(self, file: Path) -> None:
        """Schedule a search for `file`, which is not open and may be new."""
        if any(map(Path(os.path.realpath(file)).is_relative_to, self._selection.roots)):
            self._search_count += 1
            self._scheduler.schedule(self._update_reader, _UPDATE_DELAY_SECONDS)

    def stop(self) -> None:
        self._generation += 1
        if self._reader:
            self._reader.close()
        self._reader = None
        self._end_progress()

    def _start_reader(self) -> None:
        if self._selection.roots:
            handlers = self._report_progress, self._warn, self._handle_model, self._handle_exit
            self._reader = WorkspaceReader(
                *(partial(self._schedule, self._generation, 0, job) for job in handlers)
            )
            self._update_reader()
            self._begin_progress()

    def _handle_exit(self, exit_status: int | None) -> None:
        """Drop the model, which would keep deleted text, and restart the reader."""
        self.stop()
        self._on_learned(None)
        delay_seconds = min(_RESTART_DELAY_SECONDS * 2**self._failure_count, _MAX_RESTART_DELAY_SECONDS)
        self._schedule(self._generation, delay_seconds, self._start_reader)
        self._failure_count += 1
        if self._failure_count == _FAILURES_BEFORE_WARNING:
            cause = "cannot be started" if exit_status is None else f"keeps exiting (status {exit_status})"
            self._warn(f"Your files are not learned from: the process that reads them {cause}.")

    def _update_reader(self) -> None:
        if self._reader:
            self._reader.update(self._selection, self._edited_files.values(), self._search_count)

    def _schedule(
        self, generation: int, delay_seconds: float, job: Callable[..., None], *arguments: object
    ) -> None:
        """Call `job` after `delay_seconds`, unless the reader has been stopped by then."""
        self._scheduler.schedule(
            lambda: job(*arguments) if generation == self._generation else None, delay_seconds
        )

    def _handle_model(self, workspace: Workspace | None) -> None:
        self._failure_count = 0
        self._on_learned(workspace)
        self._end_progress()

    def _begin_progress(self) -> None:
        progress, generation, token = self.progress, self._generation, str(uuid4())
        self._is_initial_scan = True

        def begin(*_: object) -> None:
            if progress and self._is_initial_scan and generation == self._generation:
                self._progress_token = token
                progress.begin(token, types.WorkDoneProgressBegin("Learning your words", percentage=0))

        if progress:
            progress.create(token, begin)

    def _report_progress(self, fraction: float) -> None:
        if self.progress and self._progress_token:
            self.progress.report(
                self._progress_token, types.WorkDoneProgressReport(percentage=int(100 * fraction))
            )

    def _end_progress(self) -> None:
        if self.progress and self._progress_token:
            self.progress.end(self._progress_token, types.WorkDoneProgressEnd())
        self._is_initial_scan, self._progress_token = False, None
