"""A blocking LSP client that can also send malformed messages."""

import json
import os
import queue
import subprocess
import sys
import threading
from itertools import count

from support.waiting import TIMEOUT_SECONDS

SERVER_COMMAND = [sys.executable, "-m", "nextword_lsp"]


def make_position(line, character):
    return {"line": line, "character": character}


def encode_frame(message):
    body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class RawLspClient:
    """A server process, and the raw messages to and from it."""

    def __init__(self, command=SERVER_COMMAND, env=None):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=os.environ | (env or {})
        )
        self.server_messages = []  # The server's notifications and requests.
        self.configuration = None
        self._ids, self._inbox = count(1), queue.SimpleQueue()
        threading.Thread(target=self._read_messages, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def start(self, options=None, **params):
        options = {"neural": False} | (options or {}) if isinstance(options, dict | None) else options
        default_params = {
            "processId": os.getpid(),
            "rootUri": None,
            "capabilities": {},
            "initializationOptions": options,
        }
        self.capabilities = self.request("initialize", default_params | params)["result"]["capabilities"]
        self.notify("initialized", {})
        return self

    def stop(self):
        """Shut the server down, and return its stderr."""
        assert self.request("shutdown", None)["result"] is None
        self.notify("exit", None)
        assert self.process.wait(TIMEOUT_SECONDS) == 0
        return self.process.stderr.read()

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method, params):
        self.write(encode_frame({"method": method, "params": params}))

    def request(self, method, params):
        self.write(encode_frame({"id": (request_id := next(self._ids)), "method": method, "params": params}))
        response = self.read_response()
        assert response["id"] == request_id
        return response

    def read_response(self):
        while "method" in (message := self._inbox.get(timeout=TIMEOUT_SECONDS)):
            self._handle_server_message(message)
        return message

    def wait_for_notification(self, method):
        """Return the params of the next notification `method`, without sending a request."""
        while True:
            self._handle_server_message(message := self._inbox.get(timeout=TIMEOUT_SECONDS))
            if message["method"] == method:
                return message["params"]

    def _handle_server_message(self, message):
        self.server_messages.append(message)
        if "id" in message:
            result = [self.configuration] if message["method"] == "workspace/configuration" else None
            self.write(encode_frame({"id": message["id"], "result": result}))

    def open_text(self, text, uri="untitled:a", language="markdown"):
        self.notify(
            "textDocument/didOpen",
            {"textDocument": {"uri": uri, "languageId": language, "version": 0, "text": text}},
        )

    def edit_text(self, start, end, text, uri="untitled:a"):
        changes = [{"range": {"start": start, "end": end}, "text": text}]
        self.notify(
            "textDocument/didChange", {"textDocument": {"uri": uri, "version": 1}, "contentChanges": changes}
        )

    def get_items(self, position, uri="untitled:a", method="textDocument/completion", trigger_kind=1):
        params = {
            "textDocument": {"uri": uri},
            "position": position,
            "context": {"triggerKind": trigger_kind},
        }
        return self.request(method, params)["result"]["items"]

    def get_labels(self, text):
        """Open `text`, and return the completion labels at its end."""
        self.open_text(text)
        return [item["label"] for item in self.get_items(make_position(text.count("\n"), len(text)))]

    def get_received_params(self, method):
        return [message["params"] for message in self.server_messages if message["method"] == method]

    def get_shown_messages(self):
        return [params["message"] for params in self.get_received_params("window/showMessage")]

    def _read_messages(self):
        while header := self.process.stdout.readline():
            while self.process.stdout.readline().strip():
                pass
            self._inbox.put(json.loads(self.process.stdout.read(int(header.split(b":")[1]))))
        self._inbox.put({"id": "the server closed its output"})
