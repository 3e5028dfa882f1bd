"""`convert`: convert a model to or from ARPA."""

import argparse
import signal
import sys
from pathlib import Path

from nextword_lsp.cli.common import ARPA_FILE, MODEL_FILE, check_output, describe_model
from nextword_lsp.compressed import SUFFIXES
from nextword_lsp.errors import NextwordError
from nextword_lsp.model.arpa import read_arpa, write_arpa
from nextword_lsp.model.file import MAGIC, load_model, save_model

_ARPA_SUFFIXES = (".arpa", ".lm", *SUFFIXES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", type=Path, metavar="IN", help="a model, or an ARPA file, which may be compressed"
    )
    parser.add_argument(
        "output",
        type=Path,
        metavar="OUT",
        help="the file to write; an ARPA file is compressed if it ends in .gz, .bz2, .xz or .zst",
    )
    parser.add_argument("--cased", action="store_true", help="export each word in its usual case")


def run_command(arguments: argparse.Namespace) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    source, output = arguments.input, arguments.output
    is_export = _is_model_file(source)
    if is_export:
        if output.suffix.lower() == ".nwm":
            raise NextwordError(f"{source} is already a model; to export it, name the output like model.arpa")
        check_output(output, [source], ARPA_FILE)
        write_arpa(load_model(source), output, arguments.cased)
        print(f"{output}: {output.stat().st_size / 1e6:.1f} MB", file=sys.stderr)
    else:
        if output.suffix.lower() in _ARPA_SUFFIXES:
            raise NextwordError(
                f"{source} is not a model; to import it as ARPA, name the output like model.nwm"
            )
        check_output(output, [source], MODEL_FILE)
        model = read_arpa(source)
        save_model(model, output)
        print(describe_model(model, output), file=sys.stderr)


def _is_model_file(path: Path) -> bool:
    if not path.exists():
        raise NextwordError(f"{path}: no such file")
    if not path.is_file():  # A pipe cannot be read twice.
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC
