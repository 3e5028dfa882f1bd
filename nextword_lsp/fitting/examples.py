"""Examples for the mixer: evaluation's typist types into the real engine, whose features are recorded."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nextword_lsp.arrays import Floats
from nextword_lsp.atomic import atomic_write
from nextword_lsp.config import Config
from nextword_lsp.corpus.documents import CorpusReader
from nextword_lsp.deadline import NO_DEADLINE
from nextword_lsp.engine import Engine, Suggestion
from nextword_lsp.errors import NextwordError
from nextword_lsp.evaluation.keystrokes import WORD, Behavior, Mode, Typist, first_words, inject_typo
from nextword_lsp.fitting.misspellings import Misspeller
from nextword_lsp.neural import INSTALL_HINT
from nextword_lsp.ranking.candidate import Candidate
from nextword_lsp.ranking.features import BASE_FEATURE_NAMES, OVERLOOK_PROBABILITY
from nextword_lsp.ranking.ranker import Ranking
from nextword_lsp.sources.workspace.client import Workspace
from nextword_lsp.sources.workspace.learn import extract_document, train_workspace
from nextword_lsp.text.buffer import BufferPosition, TextBuffer
from nextword_lsp.text.markup import get_markup_for_language
from nextword_lsp.text.tokens import normalize

# Each session draws its situation from these.
_MODES: dict[Mode, float] = {"list": 0.6, "ghost": 0.15, "revise": 0.25}
_SESSION_WORD_COUNTS = (10, 10, 10, 10, 20, 20, 40, 160)
_OTHER_DOCUMENT_COUNTS = (0, 0, 0, 0, 1, 3)
_MAX_REVISED_WORD_COUNTS = (3, 3, 3, 8)
_WORKSPACE_PROBABILITY, _TEXT_BELOW_PROBABILITY = 0.25, 0.15
_NEW_DOCUMENT_PROBABILITY = 0.7  # That the text above the first typed paragraph is left out.
_EXCERPT_PROBABILITY = 0.3  # That a new document is a short excerpt in which a long word recurs.
_HIDDEN_LIST_PROBABILITY = 0.5  # That no list is shown, as for a request that follows no other.
_TYPO_PROBABILITY = 0.08
_POOR_SPELLER_PROBABILITY, _MISSPELLING_PROBABILITY = 0.2, 0.4  # For a session, and for each of its words.
_WORD_END_PROBABILITY = 0.6  # That a poor speller looks at the list only after a word's last key.
_RARE_LINE_PROBABILITY = 0.2  # That a session starts at a line of dialogue or a closing, if there is one.
# A focused session asks only at rare situations: a mistyped word, a speech tag or a letter's closing.
_FOCUSED_RARE_LINE_PROBABILITY, _FOCUSED_WORD_COUNT = 0.9, 30
_FOCUSED_TYPO_PROBABILITY, _UNFINISHED_PROBABILITY, _CORRECT_WORD_PROBABILITY = 0.35, 0.3, 0.2
_HIDDEN_LIST_SAMPLING_RATE = 0.4  # Of non-empty prefixes.
# Each file draws its workspace from these.
_WORKSPACE_CHARACTERS = (30_000, 200_000, 700_000)
_SINGLE_FILE_PROBABILITY = 0.3
_MAX_DOCUMENTS, _MAX_PARAGRAPHS_AROUND = 600, 60
_EXCERPT = re.compile(r"(?m)(?:^|(?<=\. ))((?:\S+ ){0,8}?(\w{7,})\b(?:\S* ){1,20}?\2\b)")
_RARE_LINE = re.compile(r"[“\"][^”\"]{1,50}[?!][”\"] \w|[A-Z][a-z]+(?: [a-z]+){1,2},$")
_RARE_POSITION = re.compile(r"(?m)(?:[?!][”\"] \w?|^[A-Z][a-z]+ [a-z]*)\Z")
_PLAIN = get_markup_for_language("plaintext")

type Document = Sequence[str]  # Paragraphs.


class Example(NamedTuple):
    """The candidates at one keystroke."""

    features: Floats  # A row for each candidate.
    label: int  # The row of the text that was written, or the last row if it was no candidate.


def collect_file(
    config: Config,
    count: int,
    cache_directory: Path | None,
    seed: int,
    file: Path,
    misspeller: Misspeller | None = None,
    is_focused: bool = False,
) -> list[Example]:
    """Return `count` examples from one author's `file`, or those cached by an earlier call."""
    cache_path = cache_directory and cache_directory / f"{seed}-{file.name}{'-focused' * is_focused}.npz"
    if cache_path and cache_path.exists():
        return load_examples(cache_path)
    with closing(Engine(config)) as engine:
        if config.neural and not engine.wait_for_neural():
            raise NextwordError(f"the neural model is not ready: {INSTALL_HINT}")
        paragraphs = CorpusReader([file], each_line=False).read_paragraphs(file)
        documents = list(islice(filter(None, paragraphs), _MAX_DOCUMENTS))
        examples = [
            example
            for example in islice(generate_examples(engine, documents, seed, misspeller, is_focused), count)
            if config.neural == (example.features.shape[1] > len(BASE_FEATURE_NAMES))
        ]
    if cache_path and examples:
        tables, labels = zip(*examples, strict=True)
        with atomic_write(cache_path) as output:
            np.savez(output, features=np.concatenate(tables), sizes=[*map(len, tables)], labels=labels)
    return examples


def load_examples(path: Path) -> list[Example]:
    with np.load(path) as arrays:
        tables = np.split(arrays["features"], arrays["sizes"].cumsum()[:-1])
        return [*map(Example, tables, arrays["labels"].tolist(), strict=True)]


def generate_examples(
    engine: Engine,
    documents: Sequence[Document],
    seed: int,
    misspeller: Misspeller | None = None,
    is_focused: bool = False,
) -> Iterator[Example]:
    """Type passages of the later `documents`. The earlier ones are the workspace and the other open files."""
    rng, split = random.Random(seed), len(documents) // 2
    earlier, later = ["\n\n".join(document) for document in documents[:split]], documents[split:]
    workspace, misspeller = _build_workspace(earlier, rng), misspeller or Misspeller()
    misspeller.learn_homophones("\n".join(earlier)[-max(_WORKSPACE_CHARACTERS) :])
    # Enough sessions to type the text about once.
    for _ in range(sum(len(line) for document in later for line in document) // 100 + bool(later)):
        engine.use_workspace(workspace if rng.random() < _WORKSPACE_PROBABILITY else None)
        other_texts = rng.sample(earlier, min(rng.choice(_OTHER_DOCUMENT_COUNTS), len(earlier)))
        buffers = [TextBuffer(text[:30_000], _PLAIN) for text in (*other_texts, "")]
        for buffer in buffers:
            engine.open_document(buffer)
        yield from (_type_focused_passage if is_focused else _type_passage)(
            engine, buffers[-1], rng.choice(later), rng, misspeller
        )
        for buffer in buffers:
            engine.close_document(buffer)


def _build_workspace(texts: list[str], rng: random.Random) -> Workspace | None:
    separator = "\n\n" if rng.random() < _SINGLE_FILE_PROBABILITY else "\0"
    files = separator.join(texts)[-rng.choice(_WORKSPACE_CHARACTERS) :].split("\0")
    shared = [extract_document([text], _PLAIN) for text in files]
    has_words = any(WORD.search(block) for blocks in shared for block in blocks)
    return Workspace(*train_workspace(shared)) if has_words else None


def _type_passage(
    engine: Engine, buffer: TextBuffer, document: Document, rng: random.Random, misspeller: Misspeller
) -> list[Example]:
    [mode] = rng.choices(list(_MODES), list(_MODES.values()))
    behavior = Behavior(OVERLOOK_PROBABILITY, _TYPO_PROBABILITY, rng.choice(_MAX_REVISED_WORD_COUNTS), True)
    recorder = _Recorder(engine, buffer, rng.random() < _HIDDEN_LIST_PROBABILITY, rng)
    start, word_count = rng.randrange(len(document)), rng.choice(_SESSION_WORD_COUNTS)
    if mode == "list" and rng.random() < _POOR_SPELLER_PROBABILITY:
        behavior = behavior._replace(misspell=partial(recorder.choose_keys, misspeller), typo_probability=0)
        if rng.random() < _WORD_END_PROBABILITY:
            recorder.is_requested, word_count = recorder.is_word_end, 3 * word_count
    rare_indexes = [index for index, line in enumerate(document) if _RARE_LINE.match(line)]
    if is_rare := bool(rare_indexes) and rng.random() < _RARE_LINE_PROBABILITY:
        start, word_count = rng.choice(rare_indexes), min(_SESSION_WORD_COUNTS)
    lines = next(first_words([document[start:]], word_count, word_count, overrun=0))
    above, below = document[:start][-_MAX_PARAGRAPHS_AROUND:], document[start + len(lines) :]
    if is_rare:
        above = above[len(above) - rng.randrange(3) :] if rng.random() < _NEW_DOCUMENT_PROBABILITY else above
    elif rng.random() < _NEW_DOCUMENT_PROBABILITY:
        above, below = [], []
        if rng.random() < 0.5:
            lines = next(first_words([document], word_count, word_count, overrun=0))
        if rng.random() < _EXCERPT_PROBABILITY and (
            excerpts := _EXCERPT.findall("\n".join(document[start:])[:20_000])
        ):
            lines = [rng.choice(excerpts)[0]]
    if mode != "revise" and rng.random() > _TEXT_BELOW_PROBABILITY:
        below = []
    for index, line in enumerate(lines):
        later_lines = [*(lines[index + 1 :] if mode == "revise" else []), *below[:_MAX_PARAGRAPHS_AROUND]]
        text_above = "\n\n".join([*above, *lines[:index], ""])
        recorder.typist = Typist(recorder, text_above, line, "\n\n".join(["", *later_lines]), rng, behavior)
        recorder.typist.type_paragraph(mode)
    return recorder.examples


def _type_focused_passage(
    engine: Engine, buffer: TextBuffer, document: Document, rng: random.Random, misspeller: Misspeller
) -> list[Example]:
    recorder, behavior = _Recorder(engine, buffer, False, rng), Behavior(overlook_probability=1)
    rare_indexes = [index for index, line in enumerate(document) if _RARE_LINE.match(line)]
    if rare_indexes and rng.random() < _FOCUSED_RARE_LINE_PROBABILITY:
        start, word_count = rng.choice(rare_indexes), min(_SESSION_WORD_COUNTS)
        recorder.is_requested = lambda text: bool(_RARE_POSITION.search(text, max(len(text) - 40, 0)))
    else:
        start, word_count = rng.randrange(len(document)), _FOCUSED_WORD_COUNT
        behavior = behavior._replace(misspell=partial(recorder.choose_mistyped_keys, misspeller))
        recorder.is_requested = recorder.is_word_end
    line = next(first_words([document[start:]], word_count, word_count, overrun=0))[0]
    paragraph_count = 0 if rng.random() < _NEW_DOCUMENT_PROBABILITY else rng.randrange(_MAX_PARAGRAPHS_AROUND)
    text_above = "\n\n".join([*document[max(start - paragraph_count, 0) : start], ""])
    recorder.typist = Typist(recorder, text_above, line, "", rng, behavior)
    recorder.typist.type_paragraph("list")
    return recorder.examples


class _Recorder:
    """A predictor for the typist, which labels each ranking with the text that the typist intends."""

    typist: Typist

    def __init__(self, engine: Engine, buffer: TextBuffer, is_list_hidden: bool, rng: random.Random) -> None:
        self._engine, self._buffer, self._is_list_hidden, self._rng = engine, buffer, is_list_hidden, rng
        self._last_ranking: Ranking | None = None
        self._keys = ""
        self.is_requested: Callable[[str], bool] = lambda _: True  # Given the text before the cursor.
        self.examples: list[Example] = []

    def choose_keys(self, misspeller: Misspeller, text: str) -> str:
        """Return the keys that a poor speller types for the first word of `text`."""
        if self._rng.random() < _MISSPELLING_PROBABILITY:
            self._keys = misspeller.misspell_word(text, self._rng)
        else:
            self._keys = match[0] if (match := WORD.match(text)) else ""
        return self._keys

    def choose_mistyped_keys(self, misspeller: Misspeller, text: str) -> str:
        """Return the keys up to the request for the first word of `text`, or "" to make no request."""
        rng, word = self._rng, match[0] if (match := WORD.match(text)) else ""
        if len(word) > 3 and rng.random() < _FOCUSED_TYPO_PROBABILITY:
            keys = inject_typo(word, rng)[0]
        else:
            keys = misspeller.misspell_word(text, rng)
        if rng.random() < _UNFINISHED_PROBABILITY:
            keys = keys[: rng.randint(min(3, len(keys)), len(keys))]
        is_skipped = word.startswith(keys) and rng.random() > _CORRECT_WORD_PROBABILITY
        self._keys = "" if is_skipped else keys
        return self._keys

    def is_word_end(self, text: str) -> bool:
        return bool(self._keys) and text.endswith(self._keys)

    def suggest(self, text: str, n: int, after: str) -> list[Suggestion]:
        suggestions: list[Suggestion] = []
        if not self.is_requested(text):
            return suggestions
        if not self._is_list_hidden:
            completions = self._engine.get_completions(self._buffer, self._set_text(text, after), n)
            suggestions = completions.suggestions if completions else []
        elif not text[-1:].isalpha() or self._rng.random() < _HIDDEN_LIST_SAMPLING_RATE:
            self._engine.prefetch_completions(self._buffer, self._set_text(text, after), n, NO_DEADLINE)
        self._record_ranking()
        return suggestions

    def ghost(self, text: str) -> str:
        ghost_text = self._engine.get_inline_completion(self._buffer, self._set_text(text, ""))
        self._record_ranking()
        return ghost_text

    def _record_ranking(self) -> None:
        ranking = self._engine.last_ranking
        if ranking and ranking is not self._last_ranking and ranking.features is not None:
            label = _find_label(ranking.candidates, normalize(self.typist.intended_text))
            self.examples.append(Example(ranking.features.astype(np.float16), label))
        self._last_ranking = ranking

    def _set_text(self, before: str, after: str) -> BufferPosition:
        position = self._engine.set_text(self._buffer, before, after)
        while self._engine.index_next_segment():  # The other open documents too.
            pass
        return position


def _find_label(candidates: list[Candidate], intended_text: str) -> int:
    """Return the index of the longest candidate that starts `intended_text`, or that of OTHER."""
    word = match[0] if (match := WORD.match(intended_text)) else ""
    matches = [
        (len(candidate.continuation), index)
        for index, candidate in enumerate(candidates)
        if candidate.text == word.lower() and intended_text.startswith(candidate.continuation, len(word))
    ]
    return max(matches)[1] if matches else len(candidates)
