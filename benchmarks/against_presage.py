"""Accuracy and keystroke latency over LSP, beside Presage."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from bench import BenchmarkContext, Row

from nextword_lsp.model.file import BUNDLED
from nextword_lsp.neural.store import get_status

_PACE = ("--key-ms", 100, "--gap-ms", 2)  # A fast writer, and an editor that asks just after its edit.
_PRESAGE_LANGUAGES, _PARAGRAPHS = ("es", "it"), 16
_CONCURRENT_CASES, _DICTIONARY_CASE = 3, "Typos, with a dictionary of 200,000 terms"
_MEASURES = {"Top-1": "top1", "Top-3": "top3", "Top-5": "top5", "Keys saved": "saved"}
_MEASURES |= {"Ghost keys saved": "ghost_saved", "Ghost right": "ghost_right", "Ghost wrong": "ghost_wrong"}


def measure_accuracy(bench: BenchmarkContext) -> Iterator[Row]:
    """Accuracy, on text that nothing was tuned on."""
    files, words = bench.untuned, ("--words", 2000)
    yield _format_scores("Presage", bench.run_typist(files, *words, peer="en"))
    for name, learn in (("Model alone", False), ("With learning", True)):
        yield _format_scores(name, bench.run_typist_both(files, *words, learn=learn))
    yield _format_scores("Revising", bench.run_typist(files, *words, "--revise"))
    for file in (file for file in bench.dev if "by-date" in file.name):
        earlier, later = bench.split_last_fifth(file)
        earlier_file, typed = (
            bench.write_file(f"earlier/{file.name}", earlier),
            bench.write_file(file.name, later),
        )
        yield _format_scores(f"Last fifth of {file.stem}", bench.run_typist([typed]))
        yield _format_scores(
            "… with the rest in `learnFrom`",
            bench.run_typist([typed], "--wait", 5, learnFrom=[str(earlier_file)]),
        )


def measure_languages(bench: BenchmarkContext) -> Iterator[Row]:
    """Each language, and then one document that changes language at every paragraph."""
    runs = [_read_first_paragraphs(bench.dev[-1])]
    for code in list(BUNDLED)[1:]:
        files = bench.get_dev_files(code)
        yield _format_scores(BUNDLED[code].title(), bench.run_typist_both(files, "--words", 3000))
        if code in _PRESAGE_LANGUAGES:
            yield _format_scores("… Presage", bench.run_typist(files, "--words", 3000, peer=code))
        runs.append(_read_first_paragraphs(files[0]))
    apart = "\n\n".join(map("\n".join, runs))
    mixed = "\n".join(chain.from_iterable(zip(*runs, strict=True)))
    for name, text in (("Six languages, a document each", apart), ("… a paragraph each in turn", mixed)):
        file = bench.write_file(f"{name}.txt", text)
        yield _format_scores(name, bench.run_typist([file], "--words", 20_000, "--words-each", 20_000))


def _read_first_paragraphs(file: Path) -> list[str]:
    return [*filter(None, file.read_text("utf-8").split("\n"))][:_PARAGRAPHS]


def measure_latency(bench: BenchmarkContext) -> Iterator[Row]:
    """Latency at a writer's pace. The typists mostly sleep, so several cases type at once, beside Presage."""
    english = [_write_short_text(bench)]
    german = [bench.get_dev_files("de")[0], "--words", 250]
    code = bench.write_file("code.py", bench.docstring)
    cases = {
        "List": english,
        "Ghost text": [*english, "--ghost"],
        "Typos": [*english, "--slips"],
        "Revising": [*english, "--revise"],
        "German": german,
        "A docstring under 100 kB of Python": [*english, "--language", "python", "--preamble", code],
        "List, 1 MB above": [*english, "--preamble", bench.write_document(1)],
        "List, 10 MB above": [*english, "--preamble", bench.write_document(10)],
        "List, 0.5 million words in the workspace": [
            *english,
            "--root",
            bench.write_corpus(0.0057),
            "--wait",
            8,
        ],
    }
    cases[_DICTIONARY_CASE] = [*english, "--slips", "--wait", 3]
    names, settings = (
        list(cases),
        {_DICTIONARY_CASE: {"dictionaries": [str(bench.write_dictionary(200_000))]}},
    )
    for start in range(0, len(names), _CONCURRENT_CASES):
        with ThreadPoolExecutor() as pool:
            peer = pool.submit(bench.run_typist, english, *_PACE, peer="en")
            runs = {
                name: pool.submit(bench.run_typist, cases[name], *_PACE, **settings.get(name, {}))
                for name in names[start : start + _CONCURRENT_CASES]
            }
        for name, run in runs.items():
            yield _format_latencies(name, run.result(), peer.result())
            bench.ratios[f"{name} (Presage)"] = run.result()["p50_ms"] / peer.result()["p50_ms"]


def measure_neural(bench: BenchmarkContext) -> Iterator[Row]:
    """Accuracy with the installed neural model. The typist does not pause, so nothing is prefetched."""
    for code in get_status().languages:
        files, word_count = (bench.untuned, 700) if code == "en" else (bench.get_dev_files(code), 300)
        for name, neural in ((BUNDLED[code].title(), False), ("… with the neural model", True)):
            flags = ("--words", word_count, "--wait", 3 * neural)
            yield _format_scores(name, bench.run_typist_both(files, *flags, neural=neural))


def measure_neural_latency(bench: BenchmarkContext) -> Iterator[Row]:
    """Latency with the installed neural model, one case at a time, since each keeps a core busy."""
    text = [_write_short_text(bench)]
    cases = {"List": text, "Ghost text": [*text, "--ghost"]}
    for code in get_status().languages[1:]:
        cases[f"{BUNDLED[code].title()} list"] = [bench.get_dev_files(code)[0], "--words", 100]
    for name, arguments in cases.items():
        with ThreadPoolExecutor() as pool:
            peer = pool.submit(bench.run_typist, text, *_PACE, peer="en")
            ours = bench.run_typist(arguments, *_PACE, "--wait", 3, neural=True)
        yield _format_latencies(f"{name}, with the neural model", ours, peer.result())


def _write_short_text(bench: BenchmarkContext) -> Path:
    return bench.write_file("mixed.txt", "\n".join(file.read_text("utf-8")[:260] for file in bench.untuned))


def _format_scores(name: str, metrics: dict[str, float]) -> Row:
    return {"Case": name} | {
        title: f"{metrics[key]:.1f}" if key in metrics else "-" for title, key in _MEASURES.items()
    }


def _format_latencies(name: str, metrics: dict[str, float], peer: dict[str, float]) -> Row:
    return {
        "Case": name,
        "p50, ms": f"{metrics['p50_ms']:.2f}",
        "p50 ÷ Presage": f"{metrics['p50_ms'] / peer['p50_ms']:.2f}",
        "p99, ms": f"{metrics['p99_ms']:.2f}",
        "p99 ÷ Presage": f"{metrics['p99_ms'] / peer['p99_ms']:.2f}",
        "Peak MiB": f"{metrics['peak_mb']:.0f}",
    }
