"""Start-up beside an idle pygls server, and every other job on an input and on ten times as much."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import cycle, islice, pairwise
from pathlib import Path
from statistics import median
from typing import Any

from bench import NEXTWORD, NO_NEURAL, BenchmarkContext, Row, measure_command

from nextword_lsp import Predictor

_IDLE_SERVER = """
from pygls.lsp.server import LanguageServer
server = LanguageServer("idle", "1")
server.feature("textDocument/completion")(lambda params: [])
server.start_io()
"""
_ORIGIN = {"line": 0, "character": 0}


def measure_startup(bench: BenchmarkContext) -> Iterator[Row]:
    servers = {"A pygls server that does nothing": [sys.executable, "-c", _IDLE_SERVER], "Ours": NEXTWORD}
    rounds = [[_time_first_completion(bench, command) for command in servers.values()] for _ in range(15)]
    idle, ours = map(median, zip(*rounds, strict=True))
    bench.ratios["Start to first completion (idle pygls)"] = ours / idle
    for name, seconds in zip(servers, (idle, ours), strict=True):
        yield {
            "Server": name,
            "First completion, ms": f"{1000 * seconds:.0f}",
            "Ratio": f"{seconds / idle:.2f}",
        }


def measure_scaling(bench: BenchmarkContext) -> Iterator[Row]:
    for (name, small), (_, large) in zip(
        *(_build_jobs(bench, size).items() for size in (1, 10)), strict=True
    ):
        seconds = small(), large()
        yield {
            "Job, and its smaller input": name,
            "Smaller, s": f"{seconds[0]:.2f}",
            "Ten times, s": f"{seconds[1]:.2f}",
            "Growth": f"{seconds[1] / seconds[0]:.1f}",
        }


def _build_jobs(bench: BenchmarkContext, size: int) -> dict[str, Callable[[], float]]:
    """The jobs by name, each returning its seconds. Later ones use the files that earlier ones write."""
    corpus, document = bench.write_corpus(0.0057 * size), bench.write_document(size)
    model, arpa = bench.scratch / f"{size}.nwm", bench.scratch / f"{size}.arpa"
    text = "\n\n".join(file.read_text("utf-8")[: 300 * size] for file in bench.untuned)
    prose = document.read_text("utf-8")

    def make_timer(*arguments: object) -> Callable[[], float]:
        return lambda: measure_command(*NEXTWORD, *arguments).seconds

    def time_api(job: Callable[[Predictor, str], object], texts: list[str], **options: Any) -> float:
        predictor, started = Predictor(neural=False, **options), time.perf_counter()
        for each in texts:
            job(predictor, each)
        return time.perf_counter() - started

    german = max(bench.get_dev_files("de")).read_text("utf-8")[-10_000 * size :]
    nouns = re.findall(r"(?<=[a-z] )[A-Z][a-zäöüß]{3,}", german)
    compounds = [head + tail[:3].lower() for head, tail in islice(cycle(pairwise(nouns)), 200 * size)]
    keystrokes = [text[:end] for end in range(len(text))]
    return {
        "LSP: open 1 MB and complete at its end": partial(_open_and_complete, bench, prose),
        "LSP: learn a workspace of 0.5 million words": partial(_learn_workspace, bench, corpus),
        "`train`, 0.5 million words, unpruned": make_timer(
            "train", corpus, "-o", model, "--max-size", "none"
        ),
        "`convert` that to ARPA": make_timer("convert", model, arpa),
        "`convert` it back": make_timer("convert", arpa, model),
        "`stats`, 0.5 million words": make_timer("stats", corpus),
        "`split`, 0.5 million words": make_timer("split", corpus, "-o", bench.scratch / f"split-{size}"),
        "`evaluate`, 1,400 words": make_timer("evaluate", *bench.untuned, "--words", 200 * size),
        "`predict`, 10 kB": make_timer("predict", "--no-neural", prose[: 10_000 * size]),
        "`predict`, 10 kB of German": make_timer("predict", "--no-neural", german[-100_000:]),
        "`predict`, 10 kB and a typo": make_timer(
            "predict", "--no-neural", f"{prose[: 10_000 * size]} definat"
        ),
        "`evaluate --slips --revise`, 700 words": make_timer(
            "evaluate", *bench.untuned, "--words", 100 * size, "--slips", "--revise"
        ),
        "`evaluate --learn --numbered`, 700 words": make_timer(
            "evaluate", *bench.untuned, "--words", 100 * size, "--learn", "--numbered"
        ),
        "API: `suggest` at 2,100 keystrokes": partial(time_api, Predictor.suggest, keystrokes),
        "API: `ghost` at 2,100 keystrokes": partial(time_api, Predictor.ghost, keystrokes),
        "API: `get_strip` at 2,100 keystrokes": partial(time_api, Predictor.get_strip, keystrokes),
        "API: `suggest` at 420 keystrokes, with typos": partial(
            time_api, Predictor.suggest, [f"{each}x" for each in keystrokes[::5]]
        ),
        "API: `suggest` at 420 keystrokes, revising": partial(
            time_api,
            lambda predictor, each: predictor.suggest(each, after=f" {text[len(each) :][:200]}"),
            keystrokes[::5],
        ),
        "API: `suggest` at 420 keystrokes, in German": partial(
            time_api, Predictor.suggest, [german[:end] for end in range(420 * size)]
        ),
        "API: `suggest` at 420 keystrokes, in a docstring": partial(
            time_api,
            Predictor.suggest,
            [bench.docstring + each for each in keystrokes[::5]],
            language="python",
        ),
        "API: `suggest` for 200 German compounds": partial(
            time_api, Predictor.suggest, [f"Das ist nicht der {compound}" for compound in compounds]
        ),
        "API: `suggest` once with a dictionary of 20,000 terms": partial(
            time_api,
            Predictor.suggest,
            ["We use the bak"],
            dictionaries=bench.write_dictionary(20_000 * size),
        ),
        "API: `suggest` once after 1 MB": partial(time_api, Predictor.suggest, [prose]),
        "API: `score`, 100 kB": partial(time_api, Predictor.score, prose[: 100_000 * size].split("\n\n")),
    }


def _start_client(bench: BenchmarkContext, command: list[str], root: Path | None = None) -> Any:
    sys.path.append(str(bench.shared / "tools"))
    lsp_client = import_module("lsp_client")
    lsp_client.CAPABILITIES["window"] = {"workDoneProgress": True}
    lsp_client.CAPABILITIES["experimental"] = {"nextwordRefreshSuggestions": True}
    return lsp_client.Client(command, NO_NEURAL, root and root.as_uri())


def _time_first_completion(bench: BenchmarkContext, command: list[str]) -> float:
    client = _start_client(bench, command)
    client.open("untitled:1", "markdown", "")
    client.complete("untitled:1", _ORIGIN)
    return _stop_client(client, client.started)


def _open_and_complete(bench: BenchmarkContext, text: str) -> float:
    client, started = _start_client(bench, NEXTWORD), time.perf_counter()
    client.open("untitled:1", "markdown", f"{text}\n\n")
    while not client.complete("untitled:1", {"line": text.count("\n") + 2, "character": 0}):
        while client.receive().get("method") != "nextword/refreshSuggestions":
            pass  # The answer is empty until the server has scanned the document.
    return _stop_client(client, started)


def _learn_workspace(bench: BenchmarkContext, root: Path) -> float:
    client = _start_client(bench, NEXTWORD, root)
    while (message := client.receive())["params"].get("value", {}).get("kind") != "end":
        if "id" in message:
            client.send({"id": message["id"], "result": None})
    return _stop_client(client, client.started)


def _stop_client(client: Any, started: float) -> float:
    seconds = time.perf_counter() - started
    client.stop()
    return seconds
