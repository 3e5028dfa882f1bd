"""`evaluate`: score models side by side on held-out text."""

import argparse
import math
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from tqdm import tqdm

from nextword_lsp.api import Predictor, get_markup
from nextword_lsp.cli.common import (
    add_corpus_arguments,
    add_result_arguments,
    check_report,
    open_corpus,
    print_notices,
    show_results,
)
from nextword_lsp.cli.options import add_languages_argument, check_neural_option, make_integer_parser
from nextword_lsp.corpus.documents import CorpusReader
from nextword_lsp.errors import NextwordError
from nextword_lsp.evaluation.keystrokes import MEASURES, WORD, Mode, Tally, first_words, type_documents
from nextword_lsp.evaluation.scores import build_score_tables, compute_scores
from nextword_lsp.languages.detection import identify_model_language
from nextword_lsp.model.file import get_bundled_path, load_model
from nextword_lsp.training.encode import encode_corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    parser.add_argument(
        "--model", type=Path, action="append", metavar="FILE",
        help="the model to evaluate; repeat the option to compare several (default: the bundled models)",
    )  # fmt: skip
    add_languages_argument(parser)
    for flag, default, unit in (("--words", 5000, "file"), ("--words-each", 1500, "document")):
        parser.add_argument(
            flag, type=_parse_word_limit, default=default, metavar="N",
            help=f"how many words to type from each {unit}, or `all` (default: {default})",
        )  # fmt: skip
    for flag, description in (
        ("--learn", "also learn from each document as it is typed"),
        ("--neural", "also use the neural model"),
        ("--numbered", "also measure numbered mode, counting every key"),
        ("--ghost", "also measure ghost text"),
        ("--slips", "also measure how mistyped words are corrected"),
        ("--revise", "also measure predictions in the middle of finished text"),
    ):
        parser.add_argument(flag, action="store_true", help=description)
    parser.add_argument(
        "--language", help="the files' markup language, such as markdown (default: by file name)"
    )
    add_result_arguments(parser)


def run_command(arguments: argparse.Namespace) -> None:
    reader, paths = open_corpus(arguments, arguments.paths), arguments.model or [None]
    reader.markup = get_markup(arguments.language) if arguments.language else None
    reader.check_rereadable()
    check_report(arguments, [*reader.files, *filter(None, paths)])
    check_neural_option(arguments)
    for path in filter(None, paths):
        load_model(path)  # Validate every model before the evaluation starts.
    stream = encode_corpus(map(reader.read_prose, reader.files))
    print_notices(*reader.get_notices())
    samples = _read_samples(reader, arguments.words, arguments.words_each)
    if not samples or len(stream.tokens) < 2:
        raise NextwordError(f"there are no words to score in {', '.join(map(str, arguments.paths))}")
    sample_text = "\n\n".join(line for lines in next(iter(samples.values())) for line in lines)
    modes = [mode for mode in MEASURES if mode == "list" or getattr(arguments, mode)]

    results = []
    with tqdm(
        desc="typing", total=len(paths) * len(samples) * len(modes), disable=None, leave=False
    ) as progress:
        for path in paths:
            with Predictor(
                path,
                bundled_languages=arguments.bundled_languages,
                learn=arguments.learn,
                neural=arguments.neural,
                block_list=False,
            ) as predictor:
                tallies: dict[Mode, dict[Path, Tally]] = {mode: {} for mode in modes}
                for mode, (file, sample) in product(modes, samples.items()):
                    tallies[mode][file] = type_documents(predictor, sample, mode)
                    progress.update()
                model = predictor.model_for(sample_text)
            results.append(
                compute_scores(
                    path or get_bundled_path(identify_model_language(model)), model, tallies, stream
                )
            )
    show_results(
        arguments, "Model evaluation", [scores.metrics for scores in results], build_score_tables(results)
    )


def _read_samples(
    reader: CorpusReader, file_limit: float, document_limit: float
) -> dict[Path, list[list[str]]]:
    """Select the documents to type from each non-empty file. Reports the words that `--words all` omits."""
    samples, omitted_count = {}, 0
    for file in reader.files:
        sample = list(first_words(reader.read_paragraphs(file), file_limit, document_limit))
        if word_count := _count_words(sample):
            samples[file] = sample
        if file_limit == math.inf:
            omitted_count += (
                _count_words(first_words(reader.read_paragraphs(file), math.inf, math.inf)) - word_count
            )
    if omitted_count:
        print_notices(
            f"--words-each {document_limit} leaves {omitted_count:,} words untyped; "
            "add --words-each all, or --each-line if each line is a document"
        )
    return samples


def _count_words(documents: Iterable[list[str]]) -> int:
    return sum(len(WORD.findall(paragraph)) for document in documents for paragraph in document)


def _parse_word_limit(text: str) -> float:
    return math.inf if text == "all" else make_integer_parser(1)(text)
