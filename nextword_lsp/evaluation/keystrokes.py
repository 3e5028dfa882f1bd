"""Accuracy and keystrokes saved: a text is typed, key by key, into the predictor.

The typist accepts the exact word with one key, from five suggestions. Spaces and punctuation are typed.
"""

import random
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from nextword_lsp.api import Predictor
from nextword_lsp.engine import Suggestion
from nextword_lsp.evaluation.numbered import type_with_strip
from nextword_lsp.evaluation.tables import compute_percent
from nextword_lsp.spelling.keys import KEY_ROWS
from nextword_lsp.text.tokens import normalize, tokenize

Mode = Literal["list", "numbered", "ghost", "slips", "revise"]
RANKS = (1, 3, 5)
# What is scored does not follow our tokenizer, so that figures compare with those of any other predictor.
WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")

# For each mode, each measure as a numerator and a denominator.
_LIST = {f"top{k}": (f"top{k}", "words") for k in RANKS}
MEASURES: dict[Mode, dict[str, tuple[str, str]]] = {
    "list": _LIST
    | {f"last_top{k}": (f"last_top{k}", "last_words") for k in RANKS}
    | {"saved": ("saved", "keys")},
    "numbered": {"numbered_saved": ("saved", "keys")},
    "ghost": {
        "ghost_saved": ("saved", "keys"),
        "ghost_right": ("right", "shown"),
        "ghost_wrong": ("wrong", "words"),
    },
    "slips": {f"slip_{name}": (name, "slips") for name in ("top1", "top5", "early")},
    "revise": {f"revise_{name}": counts for name, counts in _LIST.items()},
}
_MAX_OVERRUN_WORDS = 2000  # Past a limit, after which a paragraph is cut: a whole book may be one paragraph.
_MIN_TYPO_WORD_LENGTH, _LETTERS_PAST_TYPO, _FIRST_LETTER_TYPO_PROBABILITY = 5, 3, 0.05
_REVISION_INTERVAL_WORDS = 5


class SupportsPrediction(Protocol):
    """The part of `Predictor` that the typist uses."""

    def suggest(self, text: str, n: int, after: str) -> list[Suggestion]: ...

    def ghost(self, text: str) -> str: ...


class Behavior(NamedTuple):
    """How a typist departs from the ideal one that `evaluate` measures."""

    overlook_probability: float = 0  # Of typing a whole word without looking at the offers.
    typo_probability: float = 0  # For each long word that is typed with the list.
    max_revised_words: int = 3
    types_revisions: bool = False  # Otherwise a revised word is only predicted before its first letter.
    misspell: Callable[[str], str] | None = None  # From `intended_text` to the keys typed for its first word.


@dataclass
class Tally:
    """The event counts of each paragraph that was typed."""

    paragraphs: list[Counter[str]] = field(default_factory=list)
    cpu_seconds: float = 0

    @property
    def counts(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for counts in self.paragraphs:
            total.update(counts)
        return total

    def shares(self, mode: Mode = "list") -> dict[str, float]:
        counts = self.counts
        return {
            name: compute_percent(counts[part], counts[whole])
            for name, (part, whole) in MEASURES[mode].items()
        }


def first_words(
    documents: Iterable[Sequence[str]], in_all: float, in_each: float, overrun: float = _MAX_OVERRUN_WORDS
) -> Iterator[list[str]]:
    """Yield the first `documents`, each ending with the paragraph that reaches a word limit."""
    for document in documents:
        lines, remaining = [], min(in_all, in_each)
        for line in document:
            if remaining <= 0:
                break
            line, words = unicodedata.normalize("NFC", line), 0
            for words, word in enumerate(WORD.finditer(line), 1):
                if words >= remaining + overrun:
                    line = line[: word.end()]
                    break
            lines.append(line)
            remaining, in_all = remaining - words, in_all - words
        yield lines
        if in_all <= 0:
            return


def type_documents(predictor: Predictor, documents: Iterable[Sequence[str]], mode: Mode = "list") -> Tally:
    """Type each document, a list of paragraphs, into an empty buffer, or revise it in place."""
    tally, started, rng = Tally(), time.process_time(), random.Random(0)
    for lines in documents:
        above = ""
        for index, line in enumerate(lines):
            below = "\n\n".join(["", *lines[index + 1 :]]) if mode == "revise" else ""
            tally.paragraphs.append(
                type_with_strip(predictor.get_strip, above, line)
                if mode == "numbered"
                else Typist(predictor, above, line, below, rng, Behavior()).type_paragraph(mode)
            )
            above += f"{line}\n\n"
    tally.cpu_seconds = time.process_time() - started
    return tally


def inject_typo(word: str, rng: random.Random) -> tuple[str, int]:
    """Return `word` with a letter transposed, deleted, inserted or substituted, and that letter's index."""
    for _ in range(20):
        index = 0 if rng.random() < _FIRST_LETTER_TYPO_PROBABILITY else rng.randrange(1, len(word))
        letter, rest = word[index], word[index + 1 :]
        row = next((row for row in KEY_ROWS if letter in row), letter)
        adjacent = rng.choice(row[max(row.index(letter) - 1, 0) : row.index(letter) + 2])
        endings = (rest[:1] + letter + rest[1:], rest, letter + adjacent + rest, adjacent + rest)
        if not word.startswith(mistyped := word[:index] + rng.choice(endings)) and WORD.fullmatch(mistyped):
            return mistyped, index
    return word + word[-1], len(word)


class Typist:
    """Types the paragraph `line` between the texts `above` and `below`."""

    def __init__(
        self,
        predictor: SupportsPrediction,
        above: str,
        line: str,
        below: str,
        rng: random.Random,
        behavior: Behavior,
    ) -> None:
        self._predictor, self._rng, self._behavior = predictor, rng, behavior
        self._above, self._line, self._below = above, line, below
        self._words, self._word_start = list(WORD.finditer(line)), 0
        self._counts = Counter(keys=len(line) + 1)

    @property
    def intended_text(self) -> str:
        """The paragraph from the start of the word being typed."""
        return self._line[self._word_start :]

    def type_paragraph(self, mode: Mode) -> Counter[str]:
        """Return the counts that `MEASURES[mode]` names."""
        {
            "list": self._type_with_list,
            "ghost": self._type_with_ghost_text,
            "slips": self._type_with_typos,
            "revise": self._revise_words,
        }[mode]()
        return self._counts

    def _type_with_list(self) -> None:
        for word, following in zip(self._words, [*self._words[1:], None], strict=False):
            is_last = following is None or _ends_sentence(self._line[word.start() : following.start()])
            self._type_word(word, self._below, is_last)

    def _revise_words(self) -> None:
        """Delete short runs of words, and predict each word again with the text after the run in place."""
        for first in range(1, len(self._words), _REVISION_INTERVAL_WORDS):
            run = self._words[first : first + self._rng.randint(1, self._behavior.max_revised_words)]
            after = self._line[run[-1].end() :] + self._below
            for word in run:
                if self._behavior.types_revisions:
                    self._type_word(word, after, False)
                else:
                    self._score_ranks(word, self._request_list(word, "", after), False)

    def _type_with_typos(self) -> None:
        for word in self._words:
            self._counts["words"] += 1
            if len(word[0]) >= _MIN_TYPO_WORD_LENGTH:
                (mistyped, index), expected = inject_typo(word[0], self._rng), normalize(word[0])
                early = self._request_list(word, mistyped[: index + _LETTERS_PAST_TYPO])
                whole = self._request_list(word, mistyped)
                self._counts.update(
                    slips=1, early=expected in early, top1=expected in whole[:1], top5=expected in whole
                )

    def _type_with_ghost_text(self) -> None:
        """Accept ghost text only if all of it is right, and it ends at the end of a word."""
        line, offset = self._line, 0
        for word in self._words:
            self._counts["words"] += 1
            offset, self._word_start = max(offset, word.start()), word.start()
            is_watching = not self._draw_event(self._behavior.overlook_probability)
            while offset <= word.end():
                text = self._predictor.ghost(self._above + line[:offset])
                end = offset + len(text)
                is_match = (
                    normalize(line[offset:end]) == normalize(text) and not line[end : end + 1].isalpha()
                )
                is_right = bool(text) and is_match and is_watching
                self._counts.update(
                    predictions=1, shown=bool(text), right=is_right, wrong=bool(text) and not is_right
                )
                self._counts["saved"] += (len(text) - 1) * is_right
                offset = end if is_right else offset + 1

    def _type_word(self, word: re.Match[str], after: str, is_last: bool) -> None:
        keys, is_watching = word[0], not self._draw_event(self._behavior.overlook_probability)
        if len(keys) >= _MIN_TYPO_WORD_LENGTH and self._draw_event(self._behavior.typo_probability):
            keys = inject_typo(keys, self._rng)[0]
        elif self._behavior.misspell:
            keys = self._behavior.misspell(self._line[word.start() :])
        # The ideal typist stops with one letter left, where accepting saves nothing.
        max_length = max(len(keys) - 2, 0) if self._behavior == Behavior() else len(keys)
        for length in range(max_length + 1):
            labels = self._request_list(word, keys[:length], after)
            if not length:
                self._score_ranks(word, labels, is_last)
            if is_watching and normalize(word[0]) in labels:
                self._counts["saved"] += len(word[0]) - length - 1
                return

    def _score_ranks(self, word: re.Match[str], labels: list[str], is_last: bool) -> None:
        self._counts.update(words=1, last_words=is_last)
        for k in RANKS:
            is_right = normalize(word[0]).lower() in map(str.lower, labels[:k])
            self._counts.update({f"top{k}": is_right, f"last_top{k}": is_right and is_last})

    def _request_list(self, word: re.Match[str], prefix: str, after: str = "") -> list[str]:
        self._counts["predictions"] += 1
        self._word_start = word.start()
        text = self._above + self._line[: word.start()] + prefix
        return [normalize(each.word) for each in self._predictor.suggest(text, max(RANKS), after)]

    def _draw_event(self, probability: float) -> bool:
        return probability > 0 and self._rng.random() < probability


def _ends_sentence(word_and_punctuation: str) -> bool:
    """The tokenizer knows the dots of abbreviations; a dot with no space after it is inside a name."""
    is_inside_name = word_and_punctuation.endswith(".")
    return not is_inside_name and not {".", "!", "?"}.isdisjoint(tokenize(word_and_punctuation)[1:3])
