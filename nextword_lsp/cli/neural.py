"""`nextword-lsp neural install` and `nextword-lsp neural remove`."""

import argparse
import signal
import sys

from nextword_lsp.model.file import BUNDLED
from nextword_lsp.neural.install import get_directory_size, install_model, remove_model
from nextword_lsp.neural.store import DEFAULT_MODEL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    install_parser = actions.add_parser(
        "install", help="download and convert a model, replacing the current one"
    )
    install_parser.add_argument(
        "model",
        nargs="?",
        default=DEFAULT_MODEL,
        metavar="MODEL",
        help="a name on huggingface.co, or a directory (default: %(default)s)",
    )
    install_parser.add_argument(
        "--language",
        action="append",
        choices=BUNDLED,
        help="use the model for this language; may be repeated (default: those where it is known to help)",
    )
    actions.add_parser("remove", help="delete the installed model")


def run_command(arguments: argparse.Namespace) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if arguments.action == "install":
        languages = arguments.language or ()
        directory = install_model(arguments.model, lambda step: print(step, file=sys.stderr), languages)
        print(f"Installed {arguments.model} in {directory} ({get_directory_size(directory) / 1e6:.0f} MB).")
        print("Restart the language server to use it.")
    elif freed_bytes := remove_model():
        print(f"Removed the neural model and freed {freed_bytes / 1e6:.0f} MB.")
    else:
        print("No neural model is installed.")
