"""Real misspellings that the error model was not fitted on, beside aspell and hunspell.

It needs both programs. To add public test sets, name their files:

    python benchmarks/against_spell_checkers.py FILE...

A `.dat` file has sentences with Holbrook's tags. In any other, a line is a misspelling, a tab and its word.
"""

import argparse
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench import BenchmarkContext, Row

from nextword_lsp import Predictor
from nextword_lsp.fitting.error_model import read_misspellings

_CHECKERS = {"aspell": ["aspell", "-a", "--lang=en_US"], "hunspell": ["hunspell", "-a", "-d", "en_US"]}
_NEUTRAL_CONTEXT = "The word is ("
_TAG = re.compile(r"<ERR targ=([^>]*)> *(.*?) *</ERR>")


class Error(NamedTuple):
    """A misspelling, its intended word, and the correct text before it."""

    typed: str
    intended: str
    context: str = _NEUTRAL_CONTEXT


def measure_spelling(context: BenchmarkContext) -> Iterator[Row]:
    """The held-out tenth of TOEFL-Spell, typed in full with no context."""
    _, held_out = read_misspellings(context.shared / "corpus/misspellings/toefl-spell.tsv")
    return score_correctors([Error(*pair) for pair in held_out])


def read_errors(path: Path) -> list[Error]:
    """Return the errors of `path`. Of those in sentences, only single words that aspell rejects are kept."""
    lines = path.read_text("latin-1").splitlines()
    if path.suffix != ".dat":
        return [Error(*line.split("\t")[:2]) for line in lines if "\t" in line]
    errors = [
        Error(tag[2], tag[1], re.sub(r" ([.,])", r"\1", _TAG.sub(r"\1", line[: tag.start()])).lstrip())
        for line in lines
        for tag in _TAG.finditer(line)
        if tag[2].isalpha() and tag[1].replace("'", "").isalpha() and tag[1].lower() != tag[2].lower()
    ]
    verdicts = _run_checker("aspell", [error.typed for error in errors])
    return [error for error, verdict in zip(errors, verdicts, strict=True) if verdict is not None]


def score_correctors(errors: list[Error]) -> Iterator[Row]:
    """Yield each corrector's top-1 and top-5 accuracy, in percent, on the `errors` that are all letters."""
    errors = [error for error in errors if error.typed.isalpha()]
    predictor = Predictor(neural=False, bundled_languages=["en"], block_list=False)
    results = {name: _run_checker(name, [error.typed for error in errors]) for name in _CHECKERS}
    results["Ours"] = [
        [suggestion.word for suggestion in predictor.suggest(error.context + error.typed)] for error in errors
    ]
    for name, lists in results.items():
        hits = {
            k: sum(
                error.intended.lower() in map(str.lower, (corrections or [])[:k])
                for error, corrections in zip(errors, lists, strict=True)
            )
            for k in (1, 5)
        }
        yield {"Corrector": name, "Errors": str(len(errors))} | {
            f"Top-{k}": f"{100 * count / len(errors):.1f}" for k, count in hits.items()
        }


def _run_checker(checker: str, words: list[str]) -> list[list[str] | None]:
    """For each word, its corrections; None if the checker accepts it."""
    text = "".join(f"^{word}\n" for word in words)
    output = subprocess.run(_CHECKERS[checker], input=text, capture_output=True, text=True, check=True).stdout
    answers = output.partition("\n")[2].split("\n\n")[: len(words)]
    return [answer.partition(": ")[2].split(", ") if answer[0] in "&#" else None for answer in answers]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    for file in parser.parse_args().files:
        for row in score_correctors(read_errors(file)):
            print(file.name, *(f"{name}: {value}" for name, value in row.items()), sep="  ", flush=True)
