"""Compare the smoothing methods: python benchmarks/methods.py TRAIN_DIRECTORY DEV_DIRECTORY

Trains each on the start of every training file, scores it on the dev files, and prints a Markdown table.
Times are CPU time, so other work on the machine matters little.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from nextword_lsp.compressed import strip_compression_suffix
from nextword_lsp.corpus.documents import CorpusReader
from nextword_lsp.corpus.find import find_files
from nextword_lsp.evaluation.keystrokes import WORD, first_words
from nextword_lsp.evaluation.tables import format_cell

TUNING_WORDS = 1000  # From each file, out of the documents after those trained on.
RUNS = {
    "kneser-ney": "",
    "katz": "--method katz",
    "interpolated, for likelihood": "--method interpolated --tune-on tune",
    "interpolated, for top-1": "--method interpolated --tune-on tune --tune-for top1",
    "interpolated trigram, 0.1 0.3 0.6": "--method interpolated --order 3 --lambdas 0.1,0.3,0.6",
    "stupid-backoff": "--method stupid-backoff",
    "frequency": "--method frequency",
}
COLUMNS = {
    "top1": "Top-1",
    "top3": "Top-3",
    "top5": "Top-5",
    "last_top1": "Last word top-1",
    "last_top5": "Last word top-5",
    "saved": "Keys saved",
    "perplexity_known": "Perplexity",
    "megabytes": "MB",
    "training_seconds": "Training, s",
    "ms_per_prediction": "Prediction, ms",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--words", type=int, default=100_000, help="from each training file")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(f"Training on {write_subset(arguments.train, arguments.words, Path(scratch)):,} words.\n")
        print(f"| Method | {' | '.join(COLUMNS.values())} |\n|---|{'--:|' * len(COLUMNS)}")
        for name, flags in RUNS.items():
            scores = measure_method(flags, arguments.dev.resolve(), scratch)
            print(f"| {name} | {' | '.join(format_cell(scores[key]) for key in COLUMNS)} |", flush=True)
    print(f"\nTyped {scores['words']:,} words, of which {scores['last_words']:,} end a sentence.")


def write_subset(corpus: Path, words_each: int, directory: Path) -> int:
    """Fills `train` and `tune`. Returns the number of words in `train`."""
    total = 0
    for file in find_files([corpus]):
        documents = CorpusReader([file], each_line=False).read_paragraphs(file)
        for part, words in (("train", words_each), ("tune", TUNING_WORDS)):
            text = "\n\n".join(map("\n".join, first_words(documents, words, math.inf, overrun=math.inf)))
            (directory / part).mkdir(exist_ok=True)
            (directory / part / strip_compression_suffix(file).name).write_text(text, "utf-8")
            total += len(WORD.findall(text)) if part == "train" else 0
    return total


def measure_method(flags: str, dev: Path, directory: str) -> dict[str, Any]:
    command, before = [sys.executable, "-m", "nextword_lsp"], os.times()
    subprocess.run([*command, "train", "train", "-o", "model", *flags.split()], cwd=directory, check=True)
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    output = subprocess.check_output([*command, "evaluate", dev, "--model", "model", "--json"], cwd=directory)
    [scores] = json.loads(output)
    return {**scores, "megabytes": scores["bytes"] / 1e6, "training_seconds": round(seconds)}


if __name__ == "__main__":
    main()
