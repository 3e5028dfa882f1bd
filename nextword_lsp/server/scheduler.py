"""Background jobs, triggered by a timer, a child process or idle time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic, sleep

_IDLE_DELAY_SECONDS = 0.02  # The time without a message before idle jobs start.


class Scheduler:
    """Runs jobs one at a time and never during a message, so they may access all server state.

    A job must be brief, because the next keystroke waits for it.
    """

    def __init__(self, on_error: Callable[[Exception], None]) -> None:
        self._on_error = on_error
        self._state_lock = threading.RLock()
        self._queue_lock = threading.Lock()  # Guards `_due_times` and `_wake_time`; not held during a job.
        self._wake_event = threading.Event()
        self._due_times: dict[Callable[[], object], float] = {}
        self._wake_time = 0.0
        self._is_message_pending = self._is_suspended = False
        self.last_message_time = monotonic()
        threading.Thread(target=self._run, daemon=True).start()

    @contextmanager
    def suspend_jobs(self) -> Iterator[None]:
        """Wait for the running job, and start no other until the block exits."""
        self._is_message_pending = True
        with self._state_lock:
            self._is_suspended = True
            try:
                yield
            finally:
                self._is_message_pending = self._is_suspended = False
                self.last_message_time = monotonic()

    def schedule(self, job: Callable[[], object], delay_seconds: float = 0) -> None:
        """Run `job` after `delay_seconds`, replacing any pending run of it. Thread-safe."""
        with self._queue_lock:
            due_time = self._due_times[job] = monotonic() + delay_seconds
            if due_time < self._wake_time:
                self._wake_event.set()

    def schedule_when_idle(self, job: Callable[[], object]) -> None:
        """Run `job` once `_IDLE_DELAY_SECONDS` have passed since the latest message."""
        last_message_time = monotonic() if self._is_suspended else self.last_message_time
        self.schedule(job, max(last_message_time + _IDLE_DELAY_SECONDS - monotonic(), 0))

    def _pop_due_job(self) -> Callable[[], object] | None:
        with self._queue_lock:
            self._wake_event.clear()
            job = min(self._due_times, key=self._due_times.__getitem__, default=None)
            self._wake_time = self._due_times[job] if job else monotonic() + 3600
            if not job or self._wake_time > monotonic():
                return None
            del self._due_times[job]
            return job

    def _run(self) -> None:
        while True:
            with self._state_lock:
                if job := self._pop_due_job():
                    try:
                        job()
                    except Exception as error:
                        self._on_error(error)
            # Sleeping releases the GIL, in case the main thread has received a message.
            sleep(0.001 if self._is_message_pending else 0)
            self._wake_event.wait(max(self._wake_time - monotonic(), 0))
