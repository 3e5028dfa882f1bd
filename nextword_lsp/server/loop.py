"""The message loop. One thread reads, handles and writes, so a keystroke never waits for a thread switch."""

import json
from collections import deque
from contextlib import suppress
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter

from nextword_lsp.server.app import Server
from nextword_lsp.server.capabilities import Capabilities
from nextword_lsp.server.protocol import STRIP
from nextword_lsp.server.transport import MAX_MESSAGE_BYTES, encode_frame, has_input, read_batches

_ErrorCode = types.ErrorCodes | types.LSPErrorCodes
_SETTINGS_TIMEOUT_SECONDS = 1  # How long a request waits for the `workspace/configuration` response.
_KEYSTROKE_REQUESTS = (types.TEXT_DOCUMENT_COMPLETION, types.TEXT_DOCUMENT_INLINE_COMPLETION, STRIP)
# These are dispatched directly. pygls's dispatch would add a third to the latency, and would keep its own
# copy of each document, which is slow to edit and splits lines at form feeds.
_DIRECT_METHODS = frozenset(
    {
        *_KEYSTROKE_REQUESTS,
        types.TEXT_DOCUMENT_DID_OPEN,
        types.TEXT_DOCUMENT_DID_CHANGE,
        types.TEXT_DOCUMENT_DID_CLOSE,
        types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
    }
)


class MessageLoop:
    """Replaces `pygls.io_.run`, which never answers a malformed request and cannot skip a stale one."""

    def __init__(self, server: Server, stdin: BinaryIO, output: BinaryIO) -> None:
        """`stdin` must be unbuffered."""
        self._server, self._stdin, self._writer = server, stdin, StdoutWriter(output)
        self._queue: deque[dict[str, Any]] = deque()
        server.protocol.set_writer(self._writer)
        server.has_newer_message = lambda: bool(self._queue) or has_input(stdin)

    def run(self) -> None:
        """Serve until `exit` or the end of the input."""
        for bodies in read_batches(self._stdin.read, self._warn_oversized_message):
            with self._server.scheduler.suspend_jobs():
                for message in (
                    message for message in map(self._parse_message, bodies) if message is not None
                ):
                    if message.get("method") == types.EXIT:
                        self._stop_awaiting_settings()
                        return
                    if self._queue and self._server.is_awaiting_settings and "method" not in message:
                        self._dispatch_message(message, [])
                    else:
                        self._queue.append(message)
                self._process_queue()
                self._prefetch_completions()

    def _process_queue(self) -> None:
        """Handle messages in order. A completion waits for the settings, which may block words."""
        server, queue = self._server, self._queue
        cancelled_ids = [
            _get_cancelled_id(message) for message in queue if message.get("method") == types.CANCEL_REQUEST
        ]
        while queue:
            if server.is_awaiting_settings and queue[0].get("method") in _KEYSTROKE_REQUESTS:
                server.scheduler.schedule(self._stop_awaiting_settings, _SETTINGS_TIMEOUT_SECONDS)
                return
            if server.is_initialized:
                server.session.last_edit = None
            self._dispatch_message(queue.popleft(), cancelled_ids)

    def _stop_awaiting_settings(self) -> None:
        self._server.is_awaiting_settings = False
        self._process_queue()

    def _prefetch_completions(self) -> None:
        server = self._server
        if server.is_initialized and server.session.last_edit and not server.has_newer_message():
            with suppress(Exception):  # The request will raise the same error, and report it.
                server.session.prefetch_completions()

    def _parse_message(self, body: bytes) -> dict[str, Any] | None:
        try:
            message = json.loads(body.decode(errors="replace"))
        except ValueError, RecursionError:
            self._send_error({"id": None}, types.ErrorCodes.ParseError, "the message is not JSON")
            return None
        if not isinstance(message, dict) or type(message.get("id")) not in (int, str, type(None)):
            self._send_error(
                {"id": None}, types.ErrorCodes.InvalidRequest, "the message is not a JSON-RPC object"
            )
            return None
        return message

    def _dispatch_message(self, message: dict[str, Any], cancelled_ids: list[object]) -> None:
        server, method = self._server, message.get("method")
        if "method" not in message and ("result" in message or "error" in message):
            self._deliver_message(message)
        elif not isinstance(method, str) or message.get("jsonrpc") != "2.0" or "error" in message:
            self._send_error(
                message, types.ErrorCodes.InvalidRequest, "the message is not a JSON-RPC 2.0 request"
            )
        elif server.is_shut_down or (method == types.INITIALIZE and server.is_initialized):
            reason = "the server is shut down" if server.is_shut_down else "the server is already initialized"
            self._send_error(message, types.ErrorCodes.InvalidRequest, reason)
        elif not server.is_initialized and method != types.INITIALIZE:
            self._send_error(message, types.ErrorCodes.ServerNotInitialized, "send `initialize` first")
        elif method in _KEYSTROKE_REQUESTS and "id" in message and message["id"] in cancelled_ids:
            self._send_error(message, types.LSPErrorCodes.RequestCancelled, "cancelled")
        elif not server.can_handle(method, is_request="id" in message):
            self._send_error(message, types.ErrorCodes.MethodNotFound, f"unknown method {method}")
        elif not self._deliver_message(message):
            self._send_error(
                message, types.ErrorCodes.InvalidParams, f"the parameters of {method} are malformed"
            )
            if "id" not in message:
                server.report_once(f"Ignored a malformed {method} notification.", types.MessageType.Log)

    def _deliver_message(self, message: dict[str, Any]) -> bool:
        if message.get("method") == types.INITIALIZE and isinstance(message.get("params"), dict):
            self._server.client = Capabilities.extract_from(message["params"])
        try:
            structured = self._server.protocol.structure_message(message)
        except JsonRpcException:
            return False
        if isinstance(structured, dict):
            return False
        if message.get("method") in _DIRECT_METHODS:
            self._call_handler(message, structured.params)
        else:
            self._server.protocol.handle_message(structured)
        return True

    def _call_handler(self, message: dict[str, Any], params: object) -> None:
        try:
            result = self._server.protocol.fm.features[message["method"]](params)
        except Exception as error:
            self._server.report_server_error(error, JsonRpcException)
            self._send_error(message, types.ErrorCodes.InternalError, type(error).__name__)
        else:
            self._send_response(message, result=result)

    def _send_error(self, message: dict[str, Any], code: _ErrorCode, reason: str) -> None:
        self._send_response(message, error={"code": code.value, "message": reason})

    def _send_response(self, message: dict[str, Any], **fields: object) -> None:
        """Respond to a request; do nothing for a notification."""
        if "id" in message:
            self._writer.write(
                encode_frame(json.dumps({"jsonrpc": "2.0", "id": message["id"], **fields}).encode())
            )

    def _warn_oversized_message(self) -> None:
        with self._server.scheduler.suspend_jobs():
            limit = f"{MAX_MESSAGE_BYTES // 10**6} MB"
            self._server.report_once(f"Ignored a message of over {limit}; that document gets no suggestions.")


def _get_cancelled_id(message: dict[str, Any]) -> object:
    params = message.get("params")
    return params.get("id") if isinstance(params, dict) else None
