"""Estimate the error model's rules from a file of real misspellings."""

import argparse
import json
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import ascii_lowercase

from rapidfuzz.distance import Levenshtein

from nextword_lsp.errors import NextwordError
from nextword_lsp.evaluation.keystrokes import inject_typo
from nextword_lsp.spelling.error_model import END, MAX_RULE_LENGTH, RULES_PATH, START, classify_edit
from nextword_lsp.spelling.keys import convert_to_keys

_HELD_OUT_MODULUS = 10
_COUNT_DISCOUNT, _OCCURRENCE_SMOOTHING = 0.5, 20

type Misspelling = tuple[str, str]  # The typed text, and the intended text.


def read_misspellings(path: Path) -> tuple[list[Misspelling], list[Misspelling]]:
    """Return the pairs to fit on, and a held-out tenth. All copies of a misspelling are in the same part."""
    parts: tuple[list[Misspelling], list[Misspelling]] = [], []
    for line_number, line in enumerate(path.read_text("utf-8").lower().splitlines(), 1):
        typed, _, intended = line.partition("\t")
        if not (typed and intended):
            raise NextwordError(f"{path}:{line_number}: expected a misspelling, a tab and the intended word")
        parts[zlib.crc32(typed.encode()) % _HELD_OUT_MODULUS == 0].append((typed, intended))
    return parts


def estimate_rules(misspellings: Sequence[Misspelling]) -> dict[str, object]:
    """Return the contents of RULES_PATH: each rule's count over that of its intended string."""
    pairs = list(dict.fromkeys(misspellings))  # Distinct pairs, or the essays' topics would dominate.
    rule_counts, occurrences = _count_rules(pairs)
    rates: dict[str, dict[str, float]] = defaultdict(dict)
    for (intended, typed), count in sorted(rule_counts.items()):
        rate = (count - _COUNT_DISCOUNT) / (occurrences[intended] + _OCCURRENCE_SMOOTHING)
        rates[typed][intended] = float(f"{rate:.2g}")
    missing_space_count = sum(
        intended.replace(" ", "") == typed != intended for typed, intended in misspellings
    )
    # Finished essays underrepresent keyboard typos, so simulated ones join the base rates.
    rng = random.Random(0)
    slips = [(inject_typo(word, rng)[0], word) for _, word in pairs if len(word) > 1 and word.isalpha()]
    base_rates = _estimate_base_rates(*_count_rules(pairs + slips))
    base_rates["missing_space"] = missing_space_count / len(misspellings)
    return {"base_rates": {kind: float(f"{rate:.2g}") for kind, rate in base_rates.items()}, "rates": rates}


def _count_rules(pairs: Sequence[Misspelling]) -> tuple[Counter[tuple[str, str]], Counter[str]]:
    """Return the count of each rule in `pairs`, and that of each short string in their intended words."""
    rule_counts: Counter[tuple[str, str]] = Counter()
    occurrences: Counter[str] = Counter()
    for pair in pairs:
        typed, intended = (f"{START}{convert_to_keys(text)}{END}" for text in pair)
        if (typed + intended).isascii() and (typed[1:-1] + intended[1:-1]).isalpha():
            rule_counts.update(set(_extract_rules(intended, typed)))
            occurrences.update(
                intended[start : start + length]
                for length in range(MAX_RULE_LENGTH + 1)
                for start in range(len(intended) - length + 1)
            )
    return rule_counts, occurrences


def _extract_rules(intended: str, typed: str) -> Iterator[tuple[str, str]]:
    """Yield each run of aligned characters that contains an edit and is short enough to be a rule."""
    columns: list[tuple[str, str]] = []
    for _, start, end, typed_start, typed_end in Levenshtein.opcodes(intended, typed).as_list():
        width = max(end - start, typed_end - typed_start)
        source, target = intended[start:end], typed[typed_start:typed_end]
        columns += [(source[index : index + 1], target[index : index + 1]) for index in range(width)]
    for start in range(len(columns)):
        source = target = ""
        for intended_character, typed_character in columns[start : start + 2 * MAX_RULE_LENGTH]:
            source, target = source + intended_character, target + typed_character
            if source != target and max(len(source), len(target)) <= MAX_RULE_LENGTH:
                yield source, target


def _estimate_base_rates(
    rule_counts: Counter[tuple[str, str]], occurrences: Counter[str]
) -> dict[str, float]:
    """Return the pooled rate of each kind of edit, which smooths the rules of that kind."""
    counts: Counter[str] = Counter()
    opportunities: Counter[str] = Counter()
    for intended, occurrence_count in occurrences.items():
        if START in intended or END in intended:
            continue
        variants = {"", intended[::-1], *ascii_lowercase}
        variants |= {text for key in ascii_lowercase for text in (intended + key, key + intended)}
        for typed in variants - {intended}:
            if kind := classify_edit(intended, typed):
                counts[kind] += rule_counts[intended, typed]
                opportunities[kind] += occurrence_count
    return {kind: counts[kind] / opportunities[kind] for kind in sorted(counts)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m nextword_lsp.fitting.error_model", description=__doc__)
    parser.add_argument("path", type=Path, help="on each line: a misspelling, a tab and the intended word")
    rules = estimate_rules(read_misspellings(parser.parse_args().path)[0])
    RULES_PATH.write_text(json.dumps(rules, separators=(",", ":"), sort_keys=True) + "\n", "utf-8")
    print(f"Wrote {RULES_PATH}.")


if __name__ == "__main__":
    main()
