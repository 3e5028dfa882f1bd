"""With no command: serve LSP on stdio."""

import argparse
import gc
import sys


def run_command(_: argparse.Namespace) -> int:
    if sys.stdin.isatty():
        print(
            "Waiting for an LSP client on stdin. To type here, press Ctrl-C and run `nextword-lsp try`.",
            file=sys.stderr,
        )
    # The imports allocate many long-lived objects. Freezing them speeds up startup and later collections.
    gc.disable()
    from nextword_lsp.server.methods import create_server
    from nextword_lsp.server.stdio import serve_stdio

    server = create_server()
    gc.freeze()
    gc.enable()
    return serve_stdio(server)
