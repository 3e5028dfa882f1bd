"""Serving one editor on standard input and output."""

import logging
import sys
from contextlib import suppress

from nextword_lsp.server.app import Server
from nextword_lsp.server.loop import MessageLoop


def serve_stdio(server: Server) -> int:
    """Serve on stdio, and return the exit status that LSP prescribes."""
    logging.disable()  # pygls would log parameters and results, which contain document text.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stdin:
        try:
            with suppress(BrokenPipeError):
                MessageLoop(server, stdin, sys.stdout.buffer).run()
            return 0 if server.is_shut_down else 1
        finally:
            with server.scheduler.suspend_jobs(), suppress(BrokenPipeError):
                server.stop()
