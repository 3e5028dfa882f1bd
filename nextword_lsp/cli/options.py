"""Arguments that several commands share."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import nextword_lsp
from nextword_lsp.errors import NextwordError


def make_integer_parser(minimum: int, maximum: int = 2**31 - 1) -> Callable[[str], int]:
    def parse_integer(text: str) -> int:
        if not (text.isdecimal() and minimum <= int(text) <= maximum):
            raise argparse.ArgumentTypeError(f"{text!r} is not an integer from {minimum} to {maximum:,}")
        return int(text)

    return parse_integer


def add_suggestion_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-n", type=make_integer_parser(1, 1000), default=5, help="number of suggestions (default: 5)"
    )
    add_model_arguments(parser)
    parser.add_argument("--no-learn", action="store_true", help="do not learn from the input text")
    parser.add_argument(
        "--neural", action=argparse.BooleanOptionalAction,
        help="also use the neural model (default: on if it is installed and there is no --model)",
    )  # fmt: skip


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", type=Path, action="append", metavar="FILE",
        help="use only this model; if repeated, use these models alongside the bundled ones",
    )  # fmt: skip
    add_languages_argument(parser)


def add_languages_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bundled-languages", type=lambda text: text.split(",") if text else [], metavar="en,de,...",
        help="use only these bundled models (default: en,de,fr,es,pt,it)",
    )  # fmt: skip


def get_model_paths(arguments: argparse.Namespace) -> Path | list[Path]:
    """The `model` parameter of `Predictor` for the options of `add_model_arguments`."""
    paths: list[Path] = arguments.model or []
    return paths[0] if len(paths) == 1 and arguments.bundled_languages is None else paths


def check_neural_option(arguments: argparse.Namespace) -> None:
    """Raise NextwordError if `--neural` is given and the neural model is not installed."""
    from nextword_lsp import neural

    if arguments.neural and not (status := neural.get_status()).is_ready:
        raise NextwordError(status.description)


def open_predictor(arguments: argparse.Namespace) -> nextword_lsp.Predictor:
    """Create a predictor from the options of `add_suggestion_arguments`."""
    check_neural_option(arguments)
    return nextword_lsp.Predictor(
        get_model_paths(arguments),
        bundled_languages=arguments.bundled_languages,
        learn=not arguments.no_learn,
        neural=arguments.neural,
    )


def read_standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise NextwordError(f"standard input is not UTF-8 text (byte {error.start:,})") from error
