"""Child processes: spawning, JSON Lines messaging, and termination with the parent."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any

type Message = dict[str, Any]


class Mailbox:
    """Holds only the newest message, so that a slow reader never works through a backlog."""

    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._message: Message | None = None
        self._is_closed = False

    def put(self, message: Message) -> None:
        with self._condition:
            self._message = message
            self._condition.notify()

    def wait_for_message(self, timeout_seconds: float | None = None) -> Message | None:
        """Remove and return the next message. None on timeout, or if the mailbox is closed."""
        with self._condition:
            self._condition.wait_for(lambda: self._message or self._is_closed, timeout_seconds)
            message, self._message = self._message, None
            return None if self._is_closed else message

    def has_message(self) -> bool:
        return self._message is not None

    def is_idle_for(self, timeout_seconds: float) -> bool:
        """Wait until a message arrives, and leave it. Returns True on timeout."""
        with self._condition:
            return not self._condition.wait_for(self.has_message, timeout_seconds)

    def close(self) -> None:
        with self._condition:
            self._is_closed = True
            self._condition.notify()


class ChildProcess:
    """The parent's handle on a module that runs as a process.

    Its own threads do all pipe I/O, so a hung child cannot block the caller. The callbacks run on one of
    them, and stop at `close`. `on_exit` gets the exit status, or None if the process could not be started.
    """

    def __init__(
        self,
        module: str,
        arguments: Sequence[str],
        on_message: Callable[[Message], None],
        on_exit: Callable[[int | None], None],
    ) -> None:
        self._on_message, self._on_exit = on_message, on_exit
        self._outbox = Mailbox()
        self.process: subprocess.Popen[bytes] | None = None
        self._is_closed = False
        # -P keeps the working directory, which is the user's project, off the import path.
        command = [sys.executable, "-P", "-m", module, *arguments]
        threading.Thread(target=self._supervise_process, args=[command], daemon=True).start()

    def send(self, message: Message) -> None:
        """Send `message`, replacing any that is still queued."""
        self._outbox.put(message)

    def close(self) -> None:
        """Kill the process."""
        self._is_closed = True
        if self.process:
            self.process.kill()
            self.process.wait()

    def _supervise_process(self, command: list[str]) -> None:
        with suppress(OSError, ValueError):
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # A library's warning could quote document text, and editors log the server's stderr.
                stderr=subprocess.DEVNULL,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            threading.Thread(target=self._write_messages, args=[self.process.stdin], daemon=True).start()
            assert self.process.stdout
            with self.process.stdout as pipe:
                self._read_messages(pipe)
        self._outbox.close()
        if self.process:
            with suppress(subprocess.TimeoutExpired):  # Its pipe may close just before it exits.
                self.process.wait(0 if self._is_closed else 1)
            self.process.kill()
        exit_status = self.process.wait() if self.process else None
        if not self._is_closed:
            self._on_exit(exit_status)

    def _read_messages(self, pipe: IO[bytes]) -> None:
        while not self._is_closed and (line := pipe.readline()):
            # Any other line is a truncated message, or the output of a start-up hook.
            if line.startswith(b"{") and line.endswith(b"\n"):
                message = json.loads(line)
                if size := message.get("payload"):
                    message["payload"] = pipe.read(size)
                if not self._is_closed:
                    self._on_message(message)

    def _write_messages(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # A broken pipe means that the child has exited.
            while message := self._outbox.wait_for_message():
                _write_message(pipe, message)


class ParentProcess:
    """The child's handle on its parent.

    Create it after all imports: on Windows they block while stdin is read.
    """

    def __init__(self) -> None:
        self.inbox = Mailbox()
        self._pipe = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # Keep a library's stdout output out of the message pipe.
        exit_with_parent(self._read_messages)

    def send(self, payload: Sequence[bytes | memoryview] = (), **message: object) -> None:
        """Send `message`. The parent receives the concatenated `payload` under the key "payload"."""
        _write_message(self._pipe, message | {"payload": sum(map(len, payload))}, payload)

    def _read_messages(self) -> None:
        # Not sys.stdin, whose lock this thread would still hold when the interpreter shuts down.
        for line in os.fdopen(os.dup(0), "rb"):
            self.inbox.put(json.loads(line))


def exit_with_parent(wait_for_parent_exit: Callable[[], object]) -> None:
    """Exit when `wait_for_parent_exit` returns, and leave SIGINT to the parent."""

    def watch_parent() -> None:
        try:
            wait_for_parent_exit()
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch_parent, daemon=True).start()


def _write_message(pipe: IO[bytes], message: Message, payload: Sequence[bytes | memoryview] = ()) -> None:
    pipe.writelines([json.dumps(message, default=list).encode("ascii") + b"\n", *payload])
    pipe.flush()
