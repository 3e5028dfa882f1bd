"""Fit a mixer on text, and keep it if it is well calibrated and better on held-out examples."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import argparse
import sys
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from nextword_lsp.config import Config
from nextword_lsp.corpus.find import find_files
from nextword_lsp.errors import NextwordError
from nextword_lsp.fitting.descent import (
    BASE_HYPERPARAMETERS,
    NEURAL_HYPERPARAMETERS,
    adapt_mixer,
    fit_mixer,
    measure_quality,
)
from nextword_lsp.fitting.error_model import read_misspellings
from nextword_lsp.fitting.examples import Example, collect_file
from nextword_lsp.fitting.misspellings import Misspeller
from nextword_lsp.pool import create_worker_pool
from nextword_lsp.ranking.mixer import Mixer, get_feature_names, get_mixer_path, stack_features

MAX_CALIBRATION_ERROR = 0.02
# The last of each file's examples. The neural mixer has few, and a tenth estimates calibration poorly.
_HELD_OUT_FRACTION, _NEURAL_HELD_OUT_FRACTION = 0.1, 0.2


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m nextword_lsp.fitting", description=__doc__)
    add = parser.add_argument
    add(
        "paths", nargs="+", type=Path, help="text that the models have not seen, with one author in each file"
    )
    add("--model", type=Path, action="append", default=[], help="use this model in place of the bundled ones")
    add("--examples", type=int, default=10_000, help="examples from each file (default: %(default)s)")
    add("--focused-examples", type=int, default=0, help="more from each file, of typos and other rare cases")
    add("--epochs", type=float, default=4, help="default: %(default)s")
    add("--neural", action="store_true", help="fit the neural mixer, on top of the bundled base mixer")
    add("--from-scratch", action="store_true", help="start from random weights, not from the bundled mixer")
    add("--misspellings", type=Path, help="real errors to type: on each line, one, a tab and its word")
    add("--cache", type=Path, help="a directory that keeps the examples; empty it when the features change")
    add("-o", "--output", type=Path, help="default: the bundled mixer's file")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    is_neural, files = arguments.neural, find_files(arguments.paths)
    config = Config(neural=is_neural, block_list=None)
    if arguments.model:
        config = replace(config, model=tuple(arguments.model), bundled_languages=())
    names, output = get_feature_names(is_neural), arguments.output or get_mixer_path(is_neural)
    # The typist reacts to the offers, so collecting examples needs a mixer that the code accepts.
    current = Mixer.load(get_mixer_path(is_neural))
    try:
        current.validate(is_neural)
    except NextwordError:
        (current := adapt_mixer(current, names)).save(get_mixer_path(is_neural))
        print(f"Adapted {get_mixer_path(is_neural)} to the changed features.")
    misspeller = Misspeller(read_misspellings(arguments.misspellings)[0] if arguments.misspellings else ())
    collect = partial(collect_file, config, arguments.examples, arguments.cache, misspeller=misspeller)
    training: list[Example] = []
    held_out: list[Example] = []
    with create_worker_pool(2) as pool:
        batches = [pool.map(collect, range(len(files)), files)]
        if count := arguments.focused_examples:
            focus = partial(
                collect_file, config, count, arguments.cache, misspeller=misspeller, is_focused=True
            )
            batches.append(pool.map(focus, range(len(files)), files))
        for examples in chain(*batches):
            if is_neural:
                examples = [
                    Example(stack_features(features.astype("float32")), label) for features, label in examples
                ]
            split = round(
                len(examples) * (1 - (_NEURAL_HELD_OUT_FRACTION if is_neural else _HELD_OUT_FRACTION))
            )
            training += examples[:split]
            held_out += examples[split:]
    if not held_out:
        raise NextwordError("there is too little text to fit on")

    start = None if is_neural or arguments.from_scratch else current
    hyperparameters = NEURAL_HYPERPARAMETERS if is_neural else BASE_HYPERPARAMETERS
    mixer = fit_mixer(training, names, arguments.epochs, hyperparameters, start)
    quality = measure_quality(mixer, held_out, names)
    print(f"{len(training):,} examples. New: {quality}")
    print(f"Current: {(current_quality := measure_quality(current, held_out, names))}")
    if quality.loss >= current_quality.loss and not arguments.output:
        raise NextwordError("the new mixer was not kept: its loss is no lower")
    if quality.calibration_error > MAX_CALIBRATION_ERROR:
        raise NextwordError(
            f"the new mixer was not kept: its calibration error exceeds {MAX_CALIBRATION_ERROR} "
            f"on {len(held_out):,} examples; with few examples that is mostly noise, so raise --examples"
        )
    mixer.save(output)
    print(f"Wrote {output}.")


if __name__ == "__main__":
    try:
        main()
    except NextwordError as error:
        sys.exit(f"nextword-lsp: {error}")
