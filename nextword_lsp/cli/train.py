"""`train`: build a model from text files."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from tqdm import tqdm

from nextword_lsp.cli.common import (
    MODEL_FILE,
    add_corpus_arguments,
    check_output,
    describe_model,
    make_float_parser,
    open_corpus,
    print_notices,
)
from nextword_lsp.cli.options import make_integer_parser
from nextword_lsp.corpus.find import format_count
from nextword_lsp.errors import NextwordError
from nextword_lsp.extras import require_modules
from nextword_lsp.model.file import save_model
from nextword_lsp.model.vocabulary import UNKNOWN_ID
from nextword_lsp.training.config import SourceConfig, TrainingConfig
from nextword_lsp.training.encode import encode_corpus
from nextword_lsp.training.letter_case import iter_slices
from nextword_lsp.training.methods import METHODS, Interpolated
from nextword_lsp.training.pipeline import train_model
from nextword_lsp.training.smooth import KneserNey, SmoothingMethod
from nextword_lsp.training.tune import Objective, search_weights
from nextword_lsp.training.words import Corpus

_MAX_WORKERS = 4  # Each worker holds one partition of the corpus in memory.
_MIN_PARALLEL_BYTES = 4_000_000
_parse_positive = make_float_parser(1e-6, 1e6)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    defaults = TrainingConfig()
    add_corpus_arguments(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="the model to write")
    parser.add_argument(
        "--order",
        type=int,
        choices=range(2, 6),
        default=defaults.order,
        help="the length of the longest n-grams (default: 4)",
    )
    smoothing_group = parser.add_argument_group("smoothing")
    smoothing_group.add_argument(
        "--method", choices=METHODS, default=KneserNey.name, help="the smoothing method (default: kneser-ney)"
    )
    smoothing_group.add_argument(
        "--discount", type=make_float_parser(0.001, 0.999), metavar="D",
        help="kneser-ney: one fixed discount, such as 0.75, instead of three estimated ones",
    )  # fmt: skip
    weights_group = smoothing_group.add_mutually_exclusive_group()
    weights_group.add_argument(
        "--lambdas", type=_parse_lambdas, metavar="W1,W2,...",
        help="interpolated: a weight for each order, unigrams first (default: equal)",
    )  # fmt: skip
    weights_group.add_argument(
        "--tune-on", type=Path, action="append", default=[], metavar="PATH",
        help="interpolated: search for the weights on this held-out text; may be repeated",
    )  # fmt: skip
    smoothing_group.add_argument(
        "--tune-for", choices=get_args(Objective), help="what --tune-on maximizes (default: likelihood)"
    )
    size_group = parser.add_argument_group("size")
    size_group.add_argument(
        "--max-size", type=_parse_megabytes, default=defaults.max_bytes, metavar="MB",
        help="prune to this many megabytes, or `none` (default: 40)",
    )  # fmt: skip
    for flag, default, description in (
        ("--max-words", defaults.max_words, "keep the N most widely used words; the rest become <unk>"),
        ("--min-word-count", defaults.min_word_count, "words seen fewer than N times become <unk>"),
        ("--min-count", defaults.min_count, "drop phrases that are seen fewer than N times"),
        (
            "--min-sources",
            defaults.min_sources,
            "if N > 1, keep only words that occur in N files and phrases that occur in two",
        ),
    ):
        size_group.add_argument(
            flag,
            type=make_integer_parser(1),
            default=default,
            metavar="N",
            help=f"{description} (default: {default})",
        )
    sources_group = parser.add_argument_group(
        "sources", "PATTERN matches the end of a file's path, as in 'blog-*'"
    )
    sources_group.add_argument(
        "--weight", type=_parse_weight, action="append", default=[], metavar="PATTERN=W",
        help="give these files' phrases W times the weight; the last match wins",
    )  # fmt: skip
    sources_group.add_argument(
        "--proofread", action="append", default=[], metavar="PATTERN",
        help="treat these files as correctly spelled, and use them to remove the others' misspellings",
    )  # fmt: skip


def run_command(arguments: argparse.Namespace) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    reader, output = open_corpus(arguments, arguments.paths), arguments.output
    method, held_out_reader = _build_method(arguments), open_corpus(arguments, arguments.tune_on)
    files, held_out_files = reader.files, held_out_reader.files
    check_output(output, [*files, *held_out_files], MODEL_FILE)
    if overlap := {file.resolve() for file in files} & {file.resolve() for file in held_out_files}:
        raise NextwordError(
            f"{min(overlap)} is in the corpus, so it is not held out; see `nextword-lsp split`"
        )
    held_out = encode_corpus(map(held_out_reader.read_prose, held_out_files))
    sources = _build_sources(files, arguments.weight, arguments.proofread)
    config = TrainingConfig(
        order=arguments.order,
        method=method,
        max_bytes=arguments.max_size,
        max_words=arguments.max_words,
        min_count=arguments.min_count,
        min_word_count=arguments.min_word_count,
        min_sources=arguments.min_sources,
    )
    total_bytes = sum(file.stat().st_size for file in files) + 1
    workers = min(os.process_cpu_count() or 1, _MAX_WORKERS) if total_bytes > _MIN_PARALLEL_BYTES else 1

    def tune_method(corpus: Corpus) -> SmoothingMethod:
        tuned = search_weights(corpus, config, held_out, arguments.tune_for or "likelihood", workers)
        tqdm.write(f"found --lambdas {','.join(map(str, tuned.weights))}", sys.stderr)
        return tuned

    try:
        with tqdm(
            desc="training", total=2.001, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", disable=None
        ) as progress_bar:
            texts = (
                reader.read_prose(file, lambda byte_count: progress_bar.update(byte_count / total_bytes))
                for file in files
            )
            model, corpus = train_model(
                texts, config, sources, workers, progress_bar.update, tune_method if held_out_files else None
            )
    except NextwordError:  # The notices about skipped text may explain an empty vocabulary.
        print_notices(*reader.get_notices())
        raise
    save_model(model, output)
    print_notices(*reader.get_notices())
    spans = iter_slices(0, len(corpus.tokens))
    if unknown_count := sum(int((corpus.tokens[span] == UNKNOWN_ID).sum()) for span in spans):
        print_notices(
            f"counted {format_count(unknown_count, 'token')} as <unk>: identifiers, "
            "masked text, and words below the vocabulary's cut-offs"
        )
    print(describe_model(model, output), file=sys.stderr)


def _build_method(arguments: argparse.Namespace) -> SmoothingMethod:
    for flag, value, required_method in (
        ("--discount", arguments.discount, KneserNey.name),
        ("--lambdas", arguments.lambdas, Interpolated.name),
        ("--tune-on", arguments.tune_on, Interpolated.name),
    ):
        if value and arguments.method != required_method:
            raise NextwordError(f"{flag} needs --method {required_method}")
    if arguments.tune_on:
        require_modules("--tune-on", "scipy")
    elif arguments.tune_for:
        raise NextwordError("--tune-for needs held-out text; add --tune-on PATH")
    if arguments.method == KneserNey.name:
        return KneserNey(arguments.discount)
    if arguments.method != Interpolated.name:
        return METHODS[arguments.method]()
    weights = arguments.lambdas or (1.0,) * arguments.order
    if len(weights) != arguments.order:
        raise NextwordError(
            f"--lambdas has {len(weights)} weights but the order is {arguments.order}; "
            "give one for each order, or change --order"
        )
    return Interpolated(weights)


def _parse_lambdas(text: str) -> tuple[float, ...]:
    return tuple(map(make_float_parser(1e-6, 1), text.split(",")))


def _build_sources(
    files: Sequence[Path], weights: Sequence[tuple[str, float]], proofread: Sequence[str]
) -> list[SourceConfig]:
    for pattern in (*(pattern for pattern, _ in weights), *proofread):
        if not (Path(pattern).parts and any(file.match(pattern) for file in files)):
            raise NextwordError(f"no file matches the pattern {pattern!r}")
    return [
        SourceConfig(
            next((weight for pattern, weight in reversed(weights) if file.match(pattern)), 1.0),
            any(map(file.match, proofread)),
        )
        for file in files
    ]


def _parse_megabytes(text: str) -> int | None:
    return None if text == "none" else int(_parse_positive(text) * 1e6)


def _parse_weight(text: str) -> tuple[str, float]:
    pattern, _, weight = text.rpartition("=")
    return pattern, _parse_positive(weight)
