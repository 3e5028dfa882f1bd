"""How long a request may wait for a child process."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic
from typing import Self


@dataclass(frozen=True)
class Deadline:
    """The end of a wait: a time, or the arrival of a newer message. The default never expires."""

    time: float = math.inf  # On `monotonic`, which all processes share.
    is_superseded: Callable[[], bool] = lambda: False
    # Called, from any thread, if the wait ends with no result and the result arrives later.
    on_late_result: Callable[[], None] = lambda: None

    @classmethod
    def from_timeout(
        cls,
        timeout_seconds: float,
        is_superseded: Callable[[], bool] = lambda: False,
        on_late_result: Callable[[], None] = lambda: None,
    ) -> Self:
        return cls(monotonic() + timeout_seconds, is_superseded, on_late_result)

    def has_passed(self) -> bool:
        return monotonic() >= self.time or self.is_superseded()


NO_DEADLINE = Deadline()
