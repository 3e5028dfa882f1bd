"""`score`: print the log10 probability of sentences."""

import argparse
import json
import sys

from nextword_lsp.api import Predictor
from nextword_lsp.cli.options import add_model_arguments, get_model_paths, read_standard_input
from nextword_lsp.errors import NextwordError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sentences",
        nargs="+",
        metavar="SENTENCE",
        help="a quoted sentence, or - to read one sentence per line from stdin",
    )
    add_model_arguments(parser)
    parser.add_argument(
        "--no-spelling", action="store_true", help="score an unknown word as <unk> alone, as KenLM does"
    )
    parser.add_argument("--json", action="store_true", help="print sentences and scores as JSON")


def run_command(arguments: argparse.Namespace) -> None:
    sentences = [
        sentence
        for argument in arguments.sentences
        for sentence in (read_standard_input().split("\n") if argument == "-" else [argument])
        if sentence.strip()
    ]
    if not sentences:
        raise NextwordError("there is no sentence to score: the input is blank")
    predictor = Predictor(
        get_model_paths(arguments), bundled_languages=arguments.bundled_languages, learn=False, neural=False
    )
    if not predictor.model.normalized:
        print("this model's scores rank sentences, but are not probabilities", file=sys.stderr)
    scores = (
        (sentence, predictor.score(sentence, spelling=not arguments.no_spelling)) for sentence in sentences
    )
    if arguments.json:
        print(json.dumps([{"sentence": sentence, "log10_probability": score} for sentence, score in scores]))
    else:
        sys.stdout.writelines(f"{score:.3f}\t{sentence}\n" for sentence, score in scores)
