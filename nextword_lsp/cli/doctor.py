"""`doctor`: check the installation, and report how to fix it."""

import argparse
import json
import platform
import shutil
import sys
from importlib.metadata import version
from pathlib import Path
from statistics import median
from time import perf_counter

from nextword_lsp import NextwordError, Predictor, __version__, neural
from nextword_lsp.config import get_block_list_path
from nextword_lsp.model.file import BUNDLED, get_bundled_path, load_model
from nextword_lsp.server.settings import read_settings

_SAMPLE_TEXT = "Thank you for your letter. I am sorry that it took me so long to answer. "


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="FILE", help="check this model, not the bundled ones")
    parser.add_argument(
        "--settings", type=json.loads, metavar="JSON", help="an editor's settings, to validate and apply"
    )


def run_command(arguments: argparse.Namespace) -> int:
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("pygls", "lsprotocol", "numpy", "marisa-trie")
    )
    _print_finding("version", f"nextword-lsp {__version__}, Python {platform.python_version()}, {libraries}")
    program = Path(sys.argv[0]).absolute()
    if arguments.settings is None:
        _print_finding("command", shutil.which("nextword-lsp") or f"not on PATH; give your editor {program}")
    else:  # An editor started this process, so PATH is irrelevant.
        _print_finding("command", str(program))
    _print_finding(
        "blocked", f"{get_block_list_path()}{'' if get_block_list_path().exists() else ' (none yet)'}"
    )
    settings, problems = read_settings(
        arguments.settings, arguments.model and {"model": str(arguments.model)}
    )
    if problems:
        _print_finding("settings", f"BROKEN: {problems}")
    config = settings.build_config([])
    if isinstance(config.model, Path):
        paths = [config.model]
    else:
        paths = [
            *(get_bundled_path(code) for code in settings.bundled_languages if code in BUNDLED),
            *config.model,
        ]
    try:
        predictor = Predictor(config.model, bundled_languages=config.bundled_languages, neural=False)
        for path in paths:
            model = load_model(path, verify_bundled=True)
            _print_finding(
                "model", f"{path}: {model.method}, order {model.order}, {sum(model.ngram_counts):,} n-grams"
            )
    except NextwordError as error:
        _print_finding("model", f"BROKEN: {error}")
        return 1
    _print_finding("trial", _time_predictions(predictor))
    return int(not _check_neural(settings.neural) or bool(problems))


def _check_neural(is_enabled: bool) -> bool:
    status = neural.get_status()
    if not (is_enabled and status.is_ready):
        _print_finding(
            "neural", f"off (optional): {status.description}" if is_enabled else "off in the settings"
        )
        return True
    with Predictor() as predictor:
        is_working = predictor.uses_neural
        result = _time_predictions(predictor) if is_working else f"BROKEN: {neural.INSTALL_HINT} again"
        _print_finding("neural", f"{status.description}; {result}")
    return is_working


def _time_predictions(predictor: Predictor) -> str:
    durations = []
    for end in range(len(_SAMPLE_TEXT)):
        start_time = perf_counter()
        predictor.suggest(_SAMPLE_TEXT[:end])
        durations.append(perf_counter() - start_time)
    words = ", ".join(suggestion.word for suggestion in predictor.suggest("Thank you ", 3))
    return f'"Thank you " gives {words}; {1000 * median(durations):.2f} ms a keystroke'


def _print_finding(topic: str, finding: str) -> None:
    print(f"{topic:<9}{finding}")
