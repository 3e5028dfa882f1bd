"""Requests that are answered before their data is ready, and the notification to repeat them."""

from collections.abc import Callable

from nextword_lsp.deadline import Deadline
from nextword_lsp.server.document import Document
from nextword_lsp.server.scheduler import Scheduler
from nextword_lsp.text.buffer import BufferPosition

# Scan budgets, in buffer segments. They are counts, not times, so that answers do not depend on machine load.
MAX_SEGMENTS_PER_REQUEST, MAX_SEGMENTS_PER_STEP = 200, 4
_SCAN_SLICE_SECONDS = 0.005  # The longest that a message waits for the background scan.
# One for the scan and one for the neural model. The limit ends any cycle of requests and notifications.
MAX_REFRESHES_PER_CURSOR = 2


class Refresher:
    """Scans a large document in the background, and calls `notify` when a request is worth repeating."""

    def __init__(self, scheduler: Scheduler, notify: Callable[[], None]) -> None:
        self._scheduler, self._notify = scheduler, notify
        self._cursor: tuple[str, BufferPosition] | None = None  # The URI and position of the newest request.
        self._refresh_count = 0
        self._scan_targets: dict[Document, int] = {}  # The segment index to reach, newest request last.

    def begin_request(self, document: Document, position: BufferPosition) -> bool:
        """Record a request. Returns False if `document` must first be scanned up to `position`."""
        if (document.uri, position) != self._cursor:
            self._cursor, self._refresh_count = (document.uri, position), 0
        buffer = document.buffer
        is_deferred = (
            document in self._scan_targets
            or buffer.count_unscanned(position.segment_index) > MAX_SEGMENTS_PER_REQUEST
        )
        if buffer.scan_to(
            position.segment_index, MAX_SEGMENTS_PER_STEP if is_deferred else MAX_SEGMENTS_PER_REQUEST
        ):
            return True
        self._scan_targets.pop(document, None)
        self._scan_targets[document] = position.segment_index
        self._scheduler.schedule_when_idle(self._scan_slice)
        return False

    def schedule_refresh(self) -> None:
        """Notify the client after the current message. Thread-safe."""
        self._scheduler.schedule(self._send_refresh)

    def _send_refresh(self) -> None:
        if self._refresh_count < MAX_REFRESHES_PER_CURSOR:
            self._refresh_count += 1
            self._notify()

    def _scan_slice(self) -> None:
        deadline = Deadline.from_timeout(_SCAN_SLICE_SECONDS)
        while self._scan_targets and not deadline.has_passed():
            self._scan_step()
        if self._scan_targets:
            self._scheduler.schedule_when_idle(self._scan_slice)

    def _scan_step(self) -> None:
        document, index = next(reversed(self._scan_targets.items()))
        if not document.is_open or document.buffer.scan_to(index, MAX_SEGMENTS_PER_STEP):
            del self._scan_targets[document]
            if document.is_open and self._cursor and self._cursor[0] == document.uri:
                self._send_refresh()
