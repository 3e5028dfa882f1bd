"""`split`: split a corpus into train, dev and test."""

import argparse
import signal
import sys
from pathlib import Path

from nextword_lsp.cli.common import add_corpus_arguments, make_float_parser, open_corpus, print_notices
from nextword_lsp.cli.options import make_integer_parser
from nextword_lsp.corpus.find import format_count
from nextword_lsp.corpus.split import split_corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIRECTORY", help="a new or empty directory"
    )
    for flag in ("--dev", "--test"):
        parser.add_argument(
            flag,
            type=make_float_parser(0, 1),
            default=0.1,
            metavar="FRACTION",
            help="fraction of the documents (default: 0.1)",
        )
    parser.add_argument(
        "--seed", type=make_integer_parser(0), default=0, metavar="N", help="the random seed (default: 0)"
    )


def run_command(arguments: argparse.Namespace) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    reader = open_corpus(arguments, arguments.paths)
    sizes = split_corpus(reader, arguments.output, arguments.dev, arguments.test, arguments.seed)
    print_notices(*reader.get_notices())
    for part, size in sizes.items():
        if size:
            print(f"{arguments.output / part}: {format_count(size, 'document')}", file=sys.stderr)
