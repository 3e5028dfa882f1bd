"""`predict`: print the next words for a text."""

import argparse
import json
import sys
from dataclasses import asdict

from nextword_lsp.cli.options import add_suggestion_arguments, open_predictor, read_standard_input


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "text",
        metavar="TEXT",
        help="the text to continue; end it with a space to predict the next word, or pass - to read stdin",
    )
    add_suggestion_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print words and probabilities as JSON")


def run_command(arguments: argparse.Namespace) -> None:
    text = read_standard_input().removesuffix("\n") if arguments.text == "-" else arguments.text
    with open_predictor(arguments) as predictor:
        suggestions = predictor.suggest(text, arguments.n)
    if arguments.json:
        print(json.dumps([asdict(suggestion) for suggestion in suggestions]))
    else:
        sys.stdout.writelines(f"{suggestion.word}\n" for suggestion in suggestions)
