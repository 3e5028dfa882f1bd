"""The pygls server: its lifecycle, settings and messages to the user."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from nextword_lsp import __version__, neural
from nextword_lsp.server.capabilities import Capabilities
from nextword_lsp.server.converter import create_converter
from nextword_lsp.server.document import uri_to_path
from nextword_lsp.server.protocol import Protocol
from nextword_lsp.server.refresh import Refresher
from nextword_lsp.server.scheduler import Scheduler
from nextword_lsp.server.session import Session
from nextword_lsp.server.settings import SECTION, Settings, read_folder_learn, read_settings

NEURAL_STATUS = "nextword/neuralStatus"
REFRESH_SUGGESTIONS = "nextword/refreshSuggestions"
_MAX_REPORTED_MESSAGES = 50
_EDITOR_POLL_SECONDS = 2


class Server(LanguageServer):
    """The server for one client connection."""

    session: Session  # Set by `initialize`.

    def __init__(self) -> None:
        super().__init__(
            "nextword-lsp", __version__, protocol_cls=Protocol, converter_factory=create_converter
        )
        self.scheduler = Scheduler(partial(self.report_server_error, source=JsonRpcException))
        self.refresher = Refresher(self.scheduler, self._notify_refresh)
        self.is_initialized = self.is_shut_down = False
        self._reported_messages: set[str] = set()
        self._initial_options: object = None
        self._pushed_settings: object = None
        self._pulled_settings: object = None
        self._pulled_folder_settings: dict[Path, object] = {}
        self._folder_uris: list[str] = []
        self.client = Capabilities()
        self.is_awaiting_settings = False  # From `initialized` until the first configuration response.
        self.has_newer_message: Callable[[], bool] = lambda: False

    def can_handle(self, method: str, is_request: bool) -> bool:
        features = self.protocol.fm
        is_known = method in features.features or method in features.builtin_features
        return is_known and is_request == (self.protocol.get_result_type(method) is not None)

    def report_once(self, message: str, message_type: types.MessageType = types.MessageType.Warning) -> None:
        """Show or log `message`, unless it was reported before. It must not contain document text."""
        if message not in self._reported_messages and len(self._reported_messages) < _MAX_REPORTED_MESSAGES:
            self._reported_messages.add(message)
            if message_type == types.MessageType.Log:
                self.window_log_message(types.LogMessageParams(message_type, message))
            else:
                self.window_show_message(types.ShowMessageParams(message_type, f"nextword: {message}"))

    def report_server_error(self, error: Exception, source: object) -> None:
        """Log only the type of `error`, since its message could quote the document."""
        self.report_once(f"A message failed with {type(error).__name__}.", types.MessageType.Log)

    def initialize(self, params: types.InitializeParams) -> None:
        """Create the session. `rootPath` is ignored, because Helix sets it to its working directory."""
        self._initial_options = params.initialization_options
        self._folder_uris = [folder.uri for folder in params.workspace_folders or ()] or [
            params.root_uri or ""
        ]
        self.session = Session(
            self._merge_settings(),
            self._get_workspace_folders(),
            self.scheduler,
            self.report_once,
            self._report_neural_state,
        )
        if self.client.progress:
            self.session.learner.progress = self.work_done_progress
        if params.process_id:
            self._watch_editor(params.process_id, was_visible=False)
        self.is_initialized = True

    def handle_initialized(self) -> None:
        if self.client.configuration_registration:
            method = types.WORKSPACE_DID_CHANGE_CONFIGURATION
            registration = types.Registration(method, method, {"section": SECTION})
            self.client_register_capability(types.RegistrationParams([registration]))
        self.is_awaiting_settings = self.client.configuration
        self._fetch_configuration()

    def stop(self) -> None:
        if self.is_initialized and not self.is_shut_down:
            self.is_shut_down = True
            self.session.stop()

    def change_configuration(self, settings: object) -> None:
        """Apply the `nextword` section: pull it if the client supports that, else read it from `settings`."""
        if not settings or (isinstance(settings, dict) and SECTION in settings):
            self._pushed_settings = settings[SECTION] if isinstance(settings, dict) and settings else None
        self._fetch_configuration()

    def change_folders(self, event: types.WorkspaceFoldersChangeEvent) -> None:
        removed = [uri_to_path(folder.uri) for folder in event.removed]
        self._folder_uris = [uri for uri in self._folder_uris if uri_to_path(uri) not in removed]
        self._folder_uris += [folder.uri for folder in event.added]
        self._fetch_configuration()

    def _fetch_configuration(self) -> None:
        if self.client.configuration:
            folders = {path: uri for uri in self._folder_uris if (path := uri_to_path(uri))}
            items = [types.ConfigurationItem(uri, SECTION) for uri in (None, *folders.values())]
            response = self.workspace_configuration(types.ConfigurationParams(items))
            response.add_done_callback(partial(self._handle_configuration, list(folders)))
        else:
            self._apply_settings()

    def _handle_configuration(self, folders: list[Path], response: Future[Any]) -> None:
        if not (response.cancelled() or response.exception()):
            self._pulled_settings, *sections = response.result() or [None]
            self._pulled_folder_settings = dict(zip(folders, sections, strict=False))
        self.is_awaiting_settings = False
        self._apply_settings()

    def _apply_settings(self) -> None:
        if not self.is_shut_down:
            settings, folders = self._merge_settings(), self._get_workspace_folders()
            learn_by_folder = {
                folder: read_folder_learn(self._pulled_folder_settings.get(folder), settings)
                for folder in folders
            }
            self.session.configure(settings, folders, learn_by_folder)
            if not self.session.engine.has_neural:
                self._report_neural_state(
                    neural.State.OFF, neural.get_status().description if self.session.settings.neural else ""
                )

    def _merge_settings(self) -> Settings:
        settings, warning = read_settings(
            self._initial_options,
            self._pushed_settings if self._pulled_settings is None else self._pulled_settings,
        )
        if warning:
            self.report_once(warning)
        return settings

    def _get_workspace_folders(self) -> list[Path]:
        return [path for path in map(uri_to_path, dict.fromkeys(self._folder_uris)) if path]

    def _report_neural_state(self, state: neural.State, detail: str) -> None:
        if state is neural.State.FAILED:
            self.report_once(detail)
        if self.client.neural_status and not self.is_shut_down:
            self.protocol.notify(NEURAL_STATUS, {"state": state.value, "detail": detail})

    def _notify_refresh(self) -> None:
        if self.client.refresh_suggestions and not self.is_shut_down:
            self.protocol.notify(REFRESH_SUGGESTIONS, {})

    def _watch_editor(self, pid: int, was_visible: bool) -> None:
        """Exit when process `pid` ends. If it was never visible, it is in another PID namespace."""
        try:
            is_alive = psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.AccessDenied:
            is_alive = True
        except psutil.Error, ValueError:
            is_alive = False
        if is_alive:
            self.scheduler.schedule(partial(self._watch_editor, pid, True), _EDITOR_POLL_SECONDS)
        elif was_visible:
            self.stop()
            os._exit(1)
