"""The inputs that the benchmarks share, the typist runner, and time and memory measurement."""

import argparse
import json
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path

import psutil

from nextword_lsp.compressed import strip_compression_suffix
from nextword_lsp.corpus.find import find_files
from nextword_lsp.corpus.read import read_text

NEXTWORD = [sys.executable, "-m", "nextword_lsp"]
NO_NEURAL = {"neural": False}  # The server would use a model that is installed.
Row = dict[str, str]


@dataclass(frozen=True)
class ResourceUsage:
    """The wall time and memory of one command."""

    seconds: float
    megabytes: float  # The peak total RSS of the process and its children.


@dataclass
class BenchmarkContext:
    """Creates the inputs in a scratch directory, and runs the typist on them."""

    shared: Path
    scratch: Path
    kenlm: Path | None
    ratios: dict[str, float] = field(default_factory=dict)  # For the chart.

    @cached_property
    def dev(self) -> list[Path]:
        return find_files([self.shared / "corpus/dev"])

    @cached_property
    def untuned(self) -> list[Path]:
        """The last fifth of each dev file's paragraphs. Tuning only ever typed the files' beginnings."""
        return [self.write_file(f"untuned/{file.name}", self.split_last_fifth(file)[1]) for file in self.dev]

    @cached_property
    def _train(self) -> dict[str, str]:
        files = find_files([self.shared / "corpus/train"])
        return {strip_compression_suffix(file).name: "".join(read_text(file)) for file in files}

    def split_last_fifth(self, file: Path) -> tuple[str, str]:
        """A file's first four fifths and its last, cut between documents."""
        text = file.read_text("utf-8")
        cut = text.rfind("\n\n", 0, len(text) * 4 // 5)
        return text[:cut], text[cut:].lstrip()

    def write_corpus(self, fraction: float) -> Path:
        """A directory with the first `fraction` of every training file, decompressed."""
        for name, text in self._train.items():
            self.write_file(
                f"corpus-{fraction}/{name}", text[: text.rfind("\n", 0, int(len(text) * fraction)) + 1]
            )
        return self.scratch / f"corpus-{fraction}"

    def write_document(self, megabytes: float) -> Path:
        """One Markdown file of `megabytes` million characters."""
        text = self._train["news--oanc-slate.txt"].replace("\n\n", "\n").replace("\n", "\n\n")
        return self.write_file(
            f"document-{megabytes}.md", text[: text.rfind("\n\n", 0, int(megabytes * 1e6))]
        )

    def write_dictionary(self, term_count: int) -> Path:
        """A word list of `term_count` invented terms."""
        rng, syllables = random.Random(0), [*map("".join, product("bdfgklmnprstvz", "aeiou"))]
        terms = ("".join(rng.choices(syllables, k=rng.randint(3, 6))) for _ in range(term_count))
        return self.write_file(f"dictionary-{term_count}.txt", "\n".join(terms))

    def get_dev_files(self, language: str) -> list[Path]:
        return find_files([self.shared / "corpus/languages" / language / "dev"])

    @cached_property
    def docstring(self) -> str:
        """Some 100 kB of Python that ends in an open docstring."""
        return Path(argparse.__file__).read_text("utf-8") + '\n"""\n'

    def write_file(self, name: str, text: str) -> Path:
        path = self.scratch / name
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8")
        return path

    def run_typist(
        self, files: list[Path], *flags: object, peer: str = "", **settings: object
    ) -> dict[str, float]:
        """The typist's mean scores for our server with these settings, or for Presage's model `peer`."""
        tools = self.shared / "tools"
        server = [sys.executable, tools / "presage_server.py", peer] if peer else NEXTWORD
        options = json.dumps(NO_NEURAL | settings)
        typist = [sys.executable, tools / "typist.py", *files, *flags, "--options", options]
        return json.loads(subprocess.check_output([*map(str, typist), "--", *server]).splitlines()[-1])

    def run_typist_both(self, files: list[Path], *flags: object, **settings: object) -> dict[str, float]:
        """Our scores with the list and with ghost text, typed side by side."""
        with ThreadPoolExecutor() as pool:
            ghost = pool.submit(self.run_typist, files, *flags, "--ghost", **settings)
            return self.run_typist(files, *flags, **settings) | {
                name: value for name, value in ghost.result().items() if name.startswith("ghost")
            }


def measure_command(*command: object) -> ResourceUsage:
    started, peak, done = time.perf_counter(), 0, threading.Event()
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    def poll_memory() -> None:
        nonlocal peak
        while not done.wait(0.1):
            with suppress(psutil.Error):
                processes = (process, *process.children(recursive=True))
                peak = max(peak, sum(member.memory_info().rss for member in processes))

    threading.Thread(target=poll_memory).start()
    _, errors = process.communicate()
    done.set()
    if process.returncode:
        sys.exit(f"{command[0]} failed: {errors.decode(errors='replace')[-2000:]}")
    return ResourceUsage(time.perf_counter() - started, peak / 1e6)
