"""The command line. Each command is a module with `add_arguments(parser)` and `run_command(arguments)`.

Only the selected command's module is imported, so the server starts without the other commands' libraries.
"""

import argparse
import io
import os
import sys
from importlib import import_module

from nextword_lsp import __version__
from nextword_lsp.errors import NextwordError

COMMANDS = {
    "try": "type in the terminal with live suggestions",
    "predict": "print the next words for a text",
    "score": "print the log10 probability of sentences",
    "train": "build a model from text files",
    "evaluate": "score models side by side on held-out text",
    "stats": "explore a corpus",
    "split": "split a corpus into train, dev and test",
    "convert": "convert a model to or from ARPA",
    "neural": "install or remove the optional neural model",
    "doctor": "check the installation",
}


def main() -> int:
    # The matrices are small, so a BLAS thread pool would only slow startup and busy-wait when idle.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Redirected output is always UTF-8.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        arguments = _build_parser(sys.argv[1:2]).parse_args()
        return int(arguments.run(arguments) or 0)
    except NextwordError as error:
        print(f"nextword-lsp: {error}", file=sys.stderr)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        location = f"{error.filename}: " if error.filename else ""
        print(f"nextword-lsp: {location}{error.strerror or error}", file=sys.stderr)
    except MemoryError:
        print("nextword-lsp: out of memory; close other programs, or use a smaller input", file=sys.stderr)
    except KeyboardInterrupt:
        print("nextword-lsp: interrupted", file=sys.stderr)
        return 130
    return 1


def _build_parser(selected_commands: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nextword-lsp", description="Offline next-word prediction. With no command, serves LSP on stdio."
    )
    parser.add_argument("--version", action="version", version=f"nextword-lsp {__version__}")
    parser.add_argument("--stdio", action="store_true", help="serve LSP on stdio (the default)")
    # The LSP specification lets a client pass this; `initialize` carries the same process id.
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)
    parser.set_defaults(run=lambda arguments: import_module(f"{__name__}.serve").run_command(arguments))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, description in COMMANDS.items():
        command = commands.add_parser(name, help=description, description=description)
        if name in selected_commands:
            module = import_module(f"{__name__}.{'try_' if name == 'try' else name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run_command)
    return parser
