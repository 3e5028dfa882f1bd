"""Polling for a condition."""

import time
from collections.abc import Callable
from typing import Any

TIMEOUT_SECONDS = 60


def wait_until(
    read: Callable[[], Any],
    expected: object = bool,
    timeout_seconds: float = TIMEOUT_SECONDS,
    poll_seconds: float = 0.05,  # Longer than the server's idle delay, or polling would starve its jobs.
    describe_state: Callable[[], str] = str,
) -> Any:
    """Return `read()` once it equals `expected`, or passes it if that is a function."""
    is_satisfied = expected if callable(expected) else lambda value: value == expected
    deadline = time.monotonic() + timeout_seconds
    while not is_satisfied(value := read()):
        assert time.monotonic() < deadline, (
            f"timed out after {timeout_seconds} s; expected {expected!r}, got {value!r} {describe_state()}"
        )
        time.sleep(poll_seconds)
    return value
