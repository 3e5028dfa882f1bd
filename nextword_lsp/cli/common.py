"""Arguments, checks and output shared by the commands that build, convert and evaluate models."""

import argparse
import json
import math
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nextword_lsp.atomic import check_writable
from nextword_lsp.corpus.documents import CorpusReader
from nextword_lsp.corpus.find import find_files
from nextword_lsp.corpus.read import read_first_block
from nextword_lsp.errors import NextwordError
from nextword_lsp.evaluation.tables import Table, format_tables
from nextword_lsp.extras import require_modules
from nextword_lsp.model.file import BUNDLED, MAGIC, get_bundled_path, load_model
from nextword_lsp.model.trie import Model
from nextword_lsp.model.vocabulary import UNKNOWN_ID, Vocabulary


class FileType(NamedTuple):
    """A type of output file, with a predicate that recognizes its first bytes."""

    name: str
    matches_header: Callable[[bytes], object]


MODEL_FILE = FileType("a model", re.compile(re.escape(MAGIC) + rb".\0\0\0", re.DOTALL).match)
ARPA_FILE = FileType("an ARPA file", re.compile(rb"(?:#.*\n|\s)*\\data\\\s+ngram ").match)
_REPORT_FILE = FileType(
    "a nextword-lsp report",
    re.compile(rb"(?is)<!doctype html>.{0,3000}<title>(?:Model evaluation|Corpus statistics)<").match,
)


def make_float_parser(minimum: float, maximum: float) -> Callable[[str], float]:
    def parse_float(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not minimum <= value <= maximum:
            bounds = " to ".join(f"{bound:,f}".rstrip("0").rstrip(".") for bound in (minimum, maximum))
            raise argparse.ArgumentTypeError(f"{text!r} is not a number from {bounds}")
        return value

    return parse_float


def add_corpus_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="files (.gz, .bz2, .xz and .zst too) and directories",
    )
    parser.add_argument(
        "--each-line", action=argparse.BooleanOptionalAction,
        help="treat each line as a separate document (default: detected for each file)",
    )  # fmt: skip
    parser.add_argument(
        "--column", metavar="NAME", help="the header of the text column in .csv and .tsv files"
    )
    parser.add_argument(
        "--encoding", default="utf-8", help="the encoding of files with no byte-order mark (default: utf-8)"
    )


def open_corpus(arguments: argparse.Namespace, paths: list[Path]) -> CorpusReader:
    """Create a reader of `paths` from the options of `add_corpus_arguments`. Prints the skipped files."""
    files = find_files(paths, print_notices)
    return CorpusReader(
        files, arguments.encoding, arguments.each_line, arguments.column, is_known_word=_is_bundled_word
    )


def print_notices(*notices: str) -> None:
    sys.stderr.writelines(f"{notice}\n" for notice in notices)


def _is_bundled_word(word: str) -> bool:
    return any(_load_vocabulary(language).get_id(word) != UNKNOWN_ID for language in BUNDLED)


@cache
def _load_vocabulary(language: str) -> Vocabulary:
    return load_model(get_bundled_path(language)).vocabulary


def check_output(output: Path, inputs: Iterable[Path], file_type: FileType) -> None:
    """Raise NextwordError if `output` is not writable, is one of `inputs`, or exists with another type."""
    check_writable(output)
    if not output.exists():
        return
    if any(path.exists() and output.samefile(path) for path in inputs):
        raise NextwordError(f"{output} is part of the input; give the output another name")
    with output.open("rb") as file:
        header = file.read(4096)
    if header and not (
        file_type.matches_header(header) or file_type.matches_header(read_first_block(output))
    ):
        raise NextwordError(
            f"{output} exists and is not {file_type.name}, so it is not overwritten; rename the output"
        )


def describe_model(model: Model, path: Path) -> str:
    counts = ", ".join(f"{count:,} {order}-grams" for order, count in enumerate(model.ngram_counts, 1))
    return f"{path}: {path.stat().st_size / 1e6:.1f} MB, {counts}"


def add_result_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")
    parser.add_argument(
        "--report", type=Path, metavar="FILE.html", help="also write one self-contained page with charts"
    )


def check_report(arguments: argparse.Namespace, inputs: Iterable[Path]) -> None:
    if arguments.report:
        require_modules("--report", "matplotlib")
        if arguments.report.suffix.lower() not in (".html", ".htm"):
            raise NextwordError(f"--report {arguments.report}: the file name must end in .html")
        check_output(arguments.report, inputs, _REPORT_FILE)


def show_results(arguments: argparse.Namespace, title: str, data: object, tables: list[Table]) -> None:
    if arguments.report:
        from nextword_lsp.evaluation.report import write_report

        write_report(arguments.report, title, shlex.join(["nextword-lsp", *sys.argv[1:]]), tables)
    print(json.dumps(data, indent=2) if arguments.json else format_tables(tables))
