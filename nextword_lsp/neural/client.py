"""The server's handle on the child process that runs the model."""

import threading
from collections.abc import Callable, Container
from enum import StrEnum

from nextword_lsp.child import ChildProcess, Message
from nextword_lsp.deadline import NO_DEADLINE, Deadline
from nextword_lsp.neural.protocol import NeuralPrediction, NeuralRequest
from nextword_lsp.neural.store import get_model_directory

_MAX_RESTARTS = 3
_POLL_SECONDS = 0.002  # How often a wait checks for a newer LSP message.


class State(StrEnum):
    """The model's state, as reported to the editor."""

    OFF = "off"
    LOADING = "loading"
    READY = "ready"
    FAILED = "failed"


class NeuralModel:
    """Sends requests to the worker process, and restarts it after an idle exit or a crash.

    Use it from one thread. `on_state` is called from any thread with each new state and, if FAILED, a reason.
    """

    def __init__(self, languages: Container[str], on_state: Callable[[State, str], None]) -> None:
        self.languages, self._on_state = languages, on_state
        self._condition = threading.Condition()
        self.state, self._crash_count = State.LOADING, 0
        # The newest request, its best prediction so far, and whether that one is final.
        self._request: NeuralRequest | None = None
        self._request_id = 0
        self._prediction: NeuralPrediction | None = None
        self._is_final = False
        self._missed_deadline: Deadline | None = None  # Of the newest request, if it got no prediction.
        self._child: ChildProcess | None = None
        on_state(self.state, "")
        with self._condition:
            self._start_worker()

    def predict_words(self, request: NeuralRequest, deadline: Deadline) -> NeuralPrediction | None:
        """Return the best prediction available at `deadline`. An equal `request` resumes the same work."""
        with self._condition:
            if self.state in (State.OFF, State.FAILED):
                return None
            self._missed_deadline = None
            if request != self._request:
                self._request, self._prediction, self._is_final = request, None, False
                self._request_id += 1
                self._send_request() if self._child else self._start_worker()
            waiting_states = (State.READY, State.LOADING) if deadline is NO_DEADLINE else (State.READY,)
            while not self._is_final and self.state in waiting_states and not deadline.has_passed():
                self._condition.wait(_POLL_SECONDS)
            self._missed_deadline = None if self._prediction else deadline
            return self._prediction

    def wait_until_loaded(self) -> bool:
        """Wait for the first load. Returns False if the model failed or was closed."""
        with self._condition:
            self._condition.wait_for(lambda: self.state is not State.LOADING)
            return self.state is State.READY

    def close(self) -> None:
        """Terminate the worker, without a restart."""
        with self._condition:
            self.state, child = State.OFF, self._child
            self._condition.notify_all()
        if child:
            child.close()

    @property
    def _has_pending_request(self) -> bool:
        return self._request is not None and not self._is_final

    def _start_worker(self) -> None:
        module, arguments = "nextword_lsp.neural.worker", [str(get_model_directory())]
        self._child = ChildProcess(module, arguments, self._handle_message, self._handle_exit)
        if self._has_pending_request:
            self._send_request()

    def _send_request(self) -> None:
        assert self._child and self._request
        self._child.send({"request_id": self._request_id, "request": vars(self._request)})

    def _handle_message(self, message: Message) -> None:
        if "failure" in message:
            self._set_state(State.FAILED, message["failure"])
        elif "loaded" in message and self.state is State.LOADING:
            self._set_state(State.READY)
        with self._condition:
            if message.get("request_id") == self._request_id:
                self._is_final = "prediction" not in message
                if not self._is_final:
                    self._prediction = NeuralPrediction(**message["prediction"])
                if self._prediction and self._missed_deadline:
                    self._missed_deadline.on_late_result()
                    self._missed_deadline = None
                self._condition.notify_all()

    def _handle_exit(self, exit_status: int | None) -> None:
        with self._condition:
            self._child = None
            was_idle = exit_status == 0 and self.state is State.READY
            self._crash_count += not was_idle
            if self.state in (State.OFF, State.FAILED) or (was_idle and not self._has_pending_request):
                return
            if self._crash_count <= _MAX_RESTARTS:
                self._start_worker()
                return
        cause = "could not be started" if exit_status is None else f"ended with status {exit_status}"
        self._set_state(State.FAILED, f"its process {cause}")

    def _set_state(self, state: State, reason: str = "") -> None:
        try:
            if self.state is not State.OFF:
                self._on_state(state, reason and f"The neural model stopped: {reason}")
        finally:
            with self._condition:
                self.state = state if self.state is not State.OFF else self.state
                self._condition.notify_all()
