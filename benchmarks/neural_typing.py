"""Score the installed neural model alone, key by key, with no other source of words and no deadline.

    python benchmarks/neural_typing.py FILE... [--words N] [--skip N] [--window TOKENS]

The files are English.
Each has one paragraph a line. topK is the percentage of words among the first K before their first letter,
in any case; saved is the percentage saved by accepting, with one key, the exact word from the first five.
Times are this process's CPU time for one request.
"""

import argparse
import json
import re
import statistics
import time
from collections import Counter
from pathlib import Path

from nextword_lsp.neural.context import WINDOW_TOKENS
from nextword_lsp.neural.predictor import NeuralPredictor
from nextword_lsp.neural.protocol import NeuralRequest
from nextword_lsp.neural.store import get_model_directory
from nextword_lsp.neural.subwords import WORD, normalize_apostrophes

# The text sent before a word: its beginning jumps forward by a step whenever it would pass the limit.
CONTEXT_LIMIT, CONTEXT_STEP = 6000, 1000


def suggest_words(predictor: NeuralPredictor, before: str, prefix: str) -> list[str]:
    *_, prediction = predictor.iterate_predictions(NeuralRequest(before, prefix, [], "en"), lambda: False)
    merged: dict[str, float] = {}
    surface_forms: dict[str, str] = {}
    for word in sorted(
        prediction.word_probabilities, key=prediction.word_probabilities.__getitem__, reverse=True
    ):
        form = surface_forms.setdefault(word.lower(), prefix + word[len(prefix) :])
        merged[form] = merged.get(form, 0) + prediction.word_probabilities[word]
    merged.pop(prefix, None)
    return sorted(merged, key=merged.__getitem__, reverse=True)[:5]


def type_text(
    predictor: NeuralPredictor, text: str, skip: int, words: int, seconds: list[float]
) -> dict[str, float]:
    counts: Counter[str] = Counter()
    matches = list(WORD.finditer(normalize_apostrophes(text)))[skip : skip + words]
    for match in matches:
        word, start = match.group(), match.start()
        steps = max(start - CONTEXT_LIMIT + CONTEXT_STEP, 0) // CONTEXT_STEP
        for length in range(max(len(word) - 1, 1)):
            started = time.process_time()
            shown = suggest_words(predictor, text[steps * CONTEXT_STEP : start], word[:length])
            if match is not matches[0]:
                seconds.append(time.process_time() - started)
            if length == 0:
                counts.update(f"top{k}" for k in (1, 3, 5) if word.lower() in map(str.lower, shown[:k]))
            if word in shown:
                counts["saved"] += len(word) - length - 1
                break
    keys = len(text[matches[0].start() : matches[-1].end() + 1].replace("\n\n", "\n"))
    scores = {name: 100 * counts[name] / len(matches) for name in ("top1", "top3", "top5")}
    return scores | {"saved": 100 * counts["saved"] / keys}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--words", type=int, default=300, help="words typed from each file")
    parser.add_argument("--skip", type=int, default=0, help="words that are already there")
    parser.add_argument("--window", type=int, default=WINDOW_TOKENS, help="tokens of context")
    arguments = parser.parse_args()
    predictor = NeuralPredictor(get_model_directory(), arguments.window)
    rows, seconds = [], []
    for path in arguments.files:
        text = re.sub(r"\n+", "\n\n", path.read_text(encoding="utf-8")[:200_000])
        rows.append(type_text(predictor, text, arguments.skip, arguments.words, seconds))
    percentiles = statistics.quantiles(seconds, n=100)
    means = {name: statistics.mean(row[name] for row in rows) for name in rows[0]}
    times = {f"p{percentile}_ms": percentiles[percentile - 1] * 1000 for percentile in (50, 90, 99)}
    metrics = means | times | {"mean_ms": statistics.mean(seconds) * 1000}
    print(json.dumps({name: round(value, 1) for name, value in metrics.items()}))


if __name__ == "__main__":
    main()
