"""A pool of worker processes that exit with their parent."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from nextword_lsp.child import exit_with_parent


def create_worker_pool(worker_count: int) -> Executor:
    """Create a pool of `worker_count` processes, or one thread if `worker_count` is 1."""
    if worker_count == 1:
        return ThreadPoolExecutor(1)
    pool_class = ProcessPoolExecutor if sys.platform == "win32" else _ProcessPool  # It has no signal masks.
    return pool_class(worker_count, multiprocessing.get_context("spawn"), _initialize_worker)


class _ProcessPool(ProcessPoolExecutor):
    """A pool whose workers start with SIGINT blocked."""

    def submit[T](self, job: Callable[..., T], /, *arguments: Any, **options: Any) -> Future[T]:
        with _defer_interrupts():
            return super().submit(job, *arguments, **options)


@contextmanager
def _defer_interrupts() -> Iterator[None]:
    """Defer SIGINT while a worker starts. It inherits the signal mask, so Ctrl-C prints no traceback."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    deferred_signals: list[int] = []
    previous_handler = signal.signal(
        signal.SIGINT, lambda signal_number, _: deferred_signals.append(signal_number)
    )
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        signal.signal(signal.SIGINT, previous_handler)
        if deferred_signals:
            signal.raise_signal(signal.SIGINT)


def _initialize_worker() -> None:
    if parent := multiprocessing.parent_process():
        exit_with_parent(parent.join)
