"""`stats`: explore a corpus."""

import argparse
from dataclasses import asdict
from pathlib import Path

from nextword_lsp.api import Predictor
from nextword_lsp.cli.common import (
    add_corpus_arguments,
    add_result_arguments,
    check_report,
    open_corpus,
    print_notices,
    show_results,
)
from nextword_lsp.cli.options import make_integer_parser
from nextword_lsp.errors import NextwordError
from nextword_lsp.evaluation.corpus import Statistics, compute_statistics, read_stop_words
from nextword_lsp.evaluation.scores import shorten_paths
from nextword_lsp.evaluation.tables import BarChart, LineChart, Table
from nextword_lsp.languages.detection import identify_model_language
from nextword_lsp.model.file import get_bundled_path, load_model

_RANK_STRIDE = 10  # The table shows every tenth point of the curve.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    parser.add_argument(
        "--model", type=Path, metavar="FILE",
        help="the model that defines unknown words (default: the bundled model of the corpus's language)",
    )  # fmt: skip
    parser.add_argument(
        "--top",
        type=make_integer_parser(1, 1000),
        default=10,
        metavar="N",
        help="entries in each list (default: 10)",
    )
    stop_words = parser.add_mutually_exclusive_group()
    stop_words.add_argument(
        "--no-stop-words", action="store_true", help="leave out function words, such as `the` and `of`"
    )
    stop_words.add_argument(
        "--stop-words", type=Path, metavar="FILE", help="leave out the words in this file"
    )
    add_result_arguments(parser)


def run_command(arguments: argparse.Namespace) -> None:
    reader = open_corpus(arguments, arguments.paths)
    check_report(arguments, [*reader.files, *filter(None, [arguments.model, arguments.stop_words])])
    reader.check_rereadable()
    first_blocks = (next(reader.read_prose(file), "") for file in reader.files)
    path = arguments.model or _find_bundled_model(next(filter(str.strip, first_blocks), ""))
    stop_words = read_stop_words(arguments.stop_words) if arguments.stop_words else arguments.no_stop_words
    try:
        statistics = compute_statistics(reader, load_model(path), arguments.top, stop_words)
    except NextwordError:  # The notices about skipped text may explain an empty corpus.
        print_notices(*reader.get_notices())
        raise
    print_notices(*reader.get_notices())
    if stop_words:
        print_notices(f"left out {statistics.stop_words:,} uses of stop words")
    show_results(arguments, "Corpus statistics", asdict(statistics), _build_tables(statistics, path))


def _find_bundled_model(prose: str) -> Path:
    predictor = Predictor(learn=False, neural=False, block_list=False)
    return get_bundled_path(identify_model_language(predictor.model_for(prose)))


def _build_tables(statistics: Statistics, model_path: Path) -> list[Table]:
    total, names = statistics.total, shorten_paths([size.file for size in statistics.files])
    max_count = statistics.counts_by_rank[0][1]
    return [
        Table(
            "Corpus",
            (
                "Vocabulary: the distinct words, whatever their case. "
                "Profane words are counted but never offered."
            ),
            ["files", "lines", "words", "vocabulary", "profane words", "profanity %"],
            [
                [
                    len(names),
                    total.lines,
                    total.words,
                    total.vocabulary,
                    statistics.profanity_words,
                    statistics.profanity_percent,
                ]
            ],
        ),
        Table(
            "Files",
            "A file much larger than the rest dominates a model, unless train is given a --weight for it.",
            ["file", "lines", "words", "vocabulary"],
            [
                [name, size.lines, size.words, size.vocabulary]
                for name, size in zip(names, statistics.files, strict=True)
            ],
            BarChart(["words"], "words"),
        ),
        *(
            Table(
                f"Commonest {order}-grams",
                f"Runs of {order} words with no punctuation between them."
                if order > 1
                else "Words, in any case.",
                [f"{order}-gram", "count"],
                [*counts.items()],
                BarChart(["count"], "count"),
            )
            for order, counts in statistics.commonest.items()
        ),
        Table(
            "Zipf's law",
            (
                "In natural text the n-th commonest word has about 1/n of the first one's count: the "
                "dashed line."
            ),
            ["rank", "count", "by the law"],
            [
                [rank, count, round(max_count / rank)]
                for rank, count in statistics.counts_by_rank[::_RANK_STRIDE]
            ],
            LineChart(
                statistics.counts_by_rank,
                "rank",
                "count",
                [(1, max_count), (total.vocabulary, max_count / total.vocabulary)],
            ),
        ),
        Table(
            "Coverage",
            (
                "How many of the commonest words make up a percentage of the text. "
                "The rest are a long tail of rare ones."
            ),
            ["of the text", "words needed"],
            [[f"{percent}%", words] for percent, words in statistics.coverage.items()],
            LineChart(statistics.coverage_curve, "commonest words", "% of the text"),
        ),
        Table(
            f"Unknown to {model_path.name}: {statistics.unknown_percent:.2f}% of the words",
            "The model cannot offer these until they are learned. Their kinds are inferred from spelling.",
            ["kind", "% of the words", "distinct", "commonest"],
            [
                [group.kind, group.percent, group.distinct, ", ".join(group.examples)]
                for group in statistics.unknown
            ],
        ),
    ]
