"""The metrics of one model, and the tables that compare models."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from nextword_lsp.arrays import Floats
from nextword_lsp.evaluation.keystrokes import MEASURES, RANKS, Mode, Tally
from nextword_lsp.evaluation.perplexity import measure_perplexity
from nextword_lsp.evaluation.tables import BarChart, Cell, Estimate, Table
from nextword_lsp.model.trie import Model
from nextword_lsp.training.encode import TokenStream

_Z_95 = 1.96  # The z-score of a 95% confidence interval.
_TOP_K_HEADERS = {f"top{k}": f"top-{k}" for k in RANKS}
_TOP_K_NOTE = "Top-k: how often the word was among the first k suggestions before its first letter was typed."
# For each table of percentages: its title, its note, and the header of each metric.
_PERCENT_TABLES = (
    (
        "Every word, % ({words:,} typed)",
        f"{_TOP_K_NOTE} Keys saved: keys not pressed, if any of five rows is accepted with one key.",
        _TOP_K_HEADERS | {"saved": "keys saved"},
    ),
    (
        "Last word of a sentence, % ({last_words:,})",
        "The same for words that end a sentence, which are mostly nouns and so harder.",
        {f"last_{name}": header for name, header in _TOP_K_HEADERS.items()},
    ),
    (
        "Numbered mode, %",
        "One digit writes a row and its space. Every key counts, including Escape before a number.",
        {"numbered_saved": "keys saved"},
    ),
    (
        "Ghost text, %",
        "Right: the percentage of ghost texts that were right in full. Wrong: wrong ones per 100 words.",
        {"ghost_saved": "keys saved", "ghost_right": "right", "ghost_wrong": "wrong"},
    ),
    (
        "Slips, %",
        "Each word of five letters or more gets one typo. Top-k: it is among the first k once typed in full. "
        "Early: it is among five, two letters after the typo.",
        {"slip_top1": "top-1", "slip_top5": "top-5", "slip_early": "early"},
    ),
    (
        "Revising, %",
        f"One to three words are deleted from finished text and predicted again. {_TOP_K_NOTE}",
        {f"revise_{name}": header for name, header in _TOP_K_HEADERS.items()},
    ),
)
_LOWER_IS_BETTER = frozenset({"wrong"})


@dataclass(frozen=True)
class Scores:
    """One model's metrics, as `--json` prints them, and each metric's per-paragraph residuals."""

    metrics: dict[str, Any]
    residuals: dict[str, Floats]

    def get_estimate(self, measure: str, baseline: Scores | None = None) -> Estimate:
        """Return `measure` with its margin, or its paired difference from `baseline`."""
        value, residuals = self.metrics[measure], self.residuals[measure]
        if baseline:
            value, residuals = value - baseline.metrics[measure], residuals - baseline.residuals[measure]
        return Estimate(value, _Z_95 * float(np.linalg.norm(residuals)))


def compute_scores(
    path: Path, model: Model, tallies: Mapping[Mode, Mapping[Path, Tally]], stream: TokenStream
) -> Scores:
    """Compute a model's metrics. Each is a macro-average over files, so file length has no weight."""
    file_rates: dict[Path, dict[str, float]] = {file: {} for file in tallies["list"]}
    residuals = {}
    for mode, by_file in tallies.items():
        for file, tally in by_file.items():
            file_rates[file] |= tally.shares(mode)
        for measure, count_keys in MEASURES[mode].items():
            residuals[measure] = np.concatenate(
                [_compute_residuals(file_tally, *count_keys) for file_tally in by_file.values()]
            ) / len(file_rates)
    counts = {file: tally.counts for file, tally in tallies["list"].items()}
    cpu_seconds = sum(tally.cpu_seconds for tally in tallies["list"].values())
    metrics = {
        "model": str(path),
        "method": model.method,
        "order": model.order,
        "bytes": path.stat().st_size,
        "ngrams": sum(model.ngram_counts),
        **{name: sum(count[name] for count in counts.values()) for name in ("words", "last_words")},
        **{name: round(mean(rates[name] for rates in file_rates.values()), 2) for name in residuals},
        **asdict(measure_perplexity(model, stream)),
        "ms_per_prediction": round(
            1000 * cpu_seconds / sum(count["predictions"] for count in counts.values()), 3
        ),
        "files": [
            {"file": str(file), "words": counts[file]["words"], **file_rates[file]} for file in file_rates
        ],
    }
    return Scores(metrics, residuals)


def build_score_tables(models: Sequence[Scores]) -> list[Table]:
    """Build the tables that `evaluate` prints."""
    names, baseline = shorten_paths([scores.metrics["model"] for scores in models]), models[0]
    tables = []
    for title, note, columns in _PERCENT_TABLES:
        if columns.keys() <= baseline.metrics.keys():
            headers = [*columns.values()]
            rows: list[list[Cell]] = [
                [name, *map(scores.get_estimate, columns)] for name, scores in zip(names, models, strict=True)
            ]
            chart = BarChart(headers, "%")
            best = {header: min if header in _LOWER_IS_BETTER else max for header in headers}
            tables.append(
                Table(title.format(**baseline.metrics), note, ["model", *headers], rows, chart, best)
            )
    if len(models) > 1:
        columns = _PERCENT_TABLES[0][2]
        note = "Both typed the same text, so a difference is significant if it exceeds its ± (95% interval)."
        rows = [
            [name, *(scores.get_estimate(measure, baseline) for measure in columns)]
            for name, scores in zip(names[1:], models[1:], strict=True)
        ]
        chart = BarChart([*columns.values()], "points")
        tables.insert(
            1, Table(f"Difference from {names[0]}, points", note, ["model", *columns.values()], rows, chart)
        )
    return [*tables, *_build_model_tables(names, [scores.metrics for scores in models])]


def _build_model_tables(names: list[str], models: Sequence[dict[str, Any]]) -> list[Table]:
    def build_table(
        title: str, note: str, columns: Mapping[str, str], chart: BarChart | None, minimized_count: int
    ) -> Table:
        """Build a table in whose last `minimized_count` columns the minimum is the best value."""
        rows = [
            [name, *({**metrics, "mb": metrics["bytes"] / 1e6}[key] for key in columns)]
            for name, metrics in zip(names, models, strict=True)
        ]
        headers = [*columns.values()]
        return Table(
            title, note, ["model", *headers], rows, chart, dict.fromkeys(headers[-minimized_count:], min)
        )

    tables = [
        build_table(
            f"Fit ({models[0]['tokens']:,} tokens)",
            "Perplexity: the n-gram model is as unsure as if it chose among this many equally likely tokens. "
            "It compares only models with the same vocabulary. Known only: without the tokens that it lacks.",
            {
                "perplexity": "perplexity",
                "perplexity_known": "known only",
                "unknown_words": "unknown words %",
            },
            BarChart(["perplexity", "known only"], "perplexity (lower is better)"),
            minimized_count=3 if len({metrics["unknown_words"] for metrics in models}) == 1 else 1,
        ),
        build_table(
            "Cost",
            "The size of the model's file, and this process's CPU time for one list of suggestions.",
            {"method": "method", "order": "order", "ngrams": "n-grams", "mb": "MB"}
            | {"ms_per_prediction": "CPU ms a prediction"},
            None,
            minimized_count=2,
        ),
    ]
    if len(files := models[0]["files"]) > 1:
        rows = [
            [file, *(metrics["files"][index]["saved"] for metrics in models)]
            for index, file in enumerate(shorten_paths([entry["file"] for entry in files]))
        ]
        note = "How much the kind of text matters. The figures above are means over these files."
        tables.append(Table("Keys saved by file, %", note, ["file", *names], rows, BarChart(names, "%")))
    return tables


def shorten_paths(paths: Sequence[str]) -> list[str]:
    """Return the base names of `paths`, or the full paths if two base names are equal."""
    names = [Path(path).name for path in paths]
    return names if len(set(names)) == len(names) else list(paths)


def _compute_residuals(tally: Tally, numerator_key: str, denominator_key: str) -> Floats:
    """Compute each paragraph's residual in a ratio. Their norm is its standard error (the delta method)."""
    numerators, denominators = (
        np.array([counts[name] for counts in tally.paragraphs], float)
        for name in (numerator_key, denominator_key)
    )
    total = max(denominators.sum(), 1)
    residuals: Floats = 100 * (numerators - denominators * numerators.sum() / total) / total
    return residuals
