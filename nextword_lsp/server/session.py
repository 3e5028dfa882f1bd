"""The open documents and an engine that follows the settings."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from nextword_lsp import neural
from nextword_lsp.corpus.ignore import is_hidden_or_ignored
from nextword_lsp.engine import Engine
from nextword_lsp.server.document import Document
from nextword_lsp.server.learning import WorkspaceLearner, drop_home_directories
from nextword_lsp.server.scheduler import Scheduler
from nextword_lsp.server.settings import Settings, resolve_path
from nextword_lsp.sources.workspace.selection import Selection
from nextword_lsp.text.buffer import BufferPosition
from nextword_lsp.text.secrets import is_secret_name

_PRIVACY_CHECK_SECONDS = 8  # Ignore rules may change on disk at any time.


class Session:
    """The server state between `initialize` and `shutdown`."""

    def __init__(
        self,
        settings: Settings,
        folders: list[Path],
        scheduler: Scheduler,
        warn: Callable[[str], None],
        on_neural_state: Callable[[neural.State, str], None],
    ) -> None:
        self.settings, self._scheduler, self._warn = settings, scheduler, warn
        self.documents: dict[str, Document] = {}
        self.last_edit: tuple[Document, BufferPosition] | None = None  # Until the next message.
        self.engine = Engine(
            replace(settings.build_config(folders), neural=False),  # The workspace's settings may disable it.
            on_model_error=lambda error: warn(f"Using the bundled models: {error}."),
            on_neural_state=lambda *arguments: scheduler.schedule(lambda: on_neural_state(*arguments)),
            on_warning=warn,
        )
        self.learner = WorkspaceLearner(scheduler, warn, self.engine.use_workspace)
        self._selection = Selection()
        self._unchecked_uris: list[str] = []
        scheduler.schedule(self._recheck_privacy, _PRIVACY_CHECK_SECONDS)

    def configure(
        self, settings: Settings, folders: list[Path], learn_by_folder: Mapping[Path, bool] | None = None
    ) -> None:
        """Apply `settings`. `learn_by_folder` overrides `settings.learn` for some of `folders`."""
        self.settings = settings
        learn_by_folder = dict.fromkeys(folders, settings.learn) | dict(learn_by_folder or {})
        self._selection = self._build_selection(learn_by_folder)
        self.engine.configure(
            replace(settings.build_config(folders), learn=settings.learn or any(learn_by_folder.values()))
        )
        for document in self.documents.values():
            self._update_privacy(document)
        self.schedule_indexing()
        self.learner.learn_from(self._selection)

    def open_document(self, uri: str, text: str, language_id: str, encoding: str) -> None:
        self.close_document(uri)
        self.documents[uri] = Document(self.engine, uri, text, language_id, encoding)
        self._update_privacy(self.documents[uri])
        self.schedule_indexing()

    def close_document(self, uri: str) -> None:
        if document := self.documents.pop(uri, None):
            document.close()
            if document.path:
                self.learner.mark_closed(document.path)

    def prefetch_completions(self) -> None:
        """Rank at the last edit's position, before the request that usually follows it."""
        if self.last_edit:
            document, position = self.last_edit
            self.engine.refresh()
            self.engine.prefetch_completions(document.buffer, position, self.settings.max_suggestions)

    def schedule_indexing(self) -> None:
        self._scheduler.schedule_when_idle(self._index_next_segment)

    def stop(self) -> None:
        self.learner.stop()
        self.engine.close()

    def _index_next_segment(self) -> None:
        if self.engine.run_idle_step():
            self.schedule_indexing()

    def _build_selection(self, learn_by_folder: Mapping[Path, bool]) -> Selection:
        names = self.settings.learn_from if self.settings.learn else ()
        named_paths = [resolve_path(name, list(learn_by_folder)) for name in names if name]
        if missing_paths := [str(path) for path in named_paths if not os.path.exists(path)]:  # noqa: PTH110
            self._warn(f"`learnFrom` has paths that do not exist: {', '.join(missing_paths)}.")
        enabled = _resolve_links(folder for folder, learn in learn_by_folder.items() if learn)
        disabled = _resolve_links(folder for folder, learn in learn_by_folder.items() if not learn)
        named_roots = _resolve_links(named_paths)
        return Selection((*drop_home_directories(enabled), *named_roots), named_roots, enabled, disabled)

    def _update_privacy(self, document: Document) -> None:
        if document.path:
            [path] = _resolve_links([document.path])
            is_private = (
                self._selection.excludes(path, default=not self.settings.learn)
                or any(map(is_secret_name, {document.path, path}))
                or is_hidden_or_ignored(document.path, self._selection.roots)
            )
        else:
            uri_path = PurePosixPath(unquote(document.uri.partition(":")[2]))
            is_hidden = any(part.startswith(".") for part in uri_path.parts)
            is_private = not self.settings.learn or is_hidden or is_secret_name(uri_path)
        self.engine.set_private(document.buffer, is_private)

    def _recheck_privacy(self) -> None:
        """Check one open document, since a background job must be brief, and schedule the next check."""
        self._unchecked_uris = self._unchecked_uris or list(self.documents)
        document = self.documents.get(self._unchecked_uris.pop()) if self._unchecked_uris else None
        self._scheduler.schedule(self._recheck_privacy, 0 if self._unchecked_uris else _PRIVACY_CHECK_SECONDS)
        if document:
            self._update_privacy(document)


def _resolve_links(paths: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(Path(os.path.realpath(path)) for path in paths)
