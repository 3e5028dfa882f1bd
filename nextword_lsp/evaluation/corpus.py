"""Corpus statistics: sizes, the most frequent n-grams, and out-of-vocabulary words."""

import heapq
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from nextword_lsp.arrays import Flags, Ints, find_top_k
from nextword_lsp.config import Config
from nextword_lsp.corpus.documents import CorpusReader
from nextword_lsp.corpus.read import read_text
from nextword_lsp.errors import NextwordError
from nextword_lsp.evaluation.tables import compute_percent
from nextword_lsp.languages.detection import identify_model_language
from nextword_lsp.languages.profile import get_profile
from nextword_lsp.model.trie import Model
from nextword_lsp.model.vocabulary import UNKNOWN_ID, Vocabulary
from nextword_lsp.ranking.word_filter import WordFilter
from nextword_lsp.text.tokens import is_word, tokenize
from nextword_lsp.training.config import SourceConfig, TrainingConfig
from nextword_lsp.training.count import Partitions
from nextword_lsp.training.encode import MAX_TOKENS, encode_corpus
from nextword_lsp.training.letter_case import iter_slices
from nextword_lsp.training.words import Corpus, build_corpus

_MAX_NGRAM_ORDER = 4
_COVERAGE_PERCENTS = (50, 90)
_CURVE_POINT_COUNT = 80
_ALPHABET_WORD_COUNT = 3000  # A model's frequent words define its alphabet; rare ones include loanwords.


@dataclass(frozen=True)
class TextSize:
    """The size of one file or of the whole corpus."""

    file: str
    lines: int  # Excludes blank lines.
    words: int
    vocabulary: int


@dataclass(frozen=True)
class WordGroup:
    """One category of out-of-vocabulary words."""

    kind: str
    percent: float  # Of the running words.
    distinct: int
    examples: list[str]


@dataclass(frozen=True)
class Statistics:
    """The result of `stats`. The field names are keys of `stats --json`."""

    files: list[TextSize]
    total: TextSize
    commonest: dict[int, dict[str, int]]  # By n-gram order.
    coverage: dict[int, int]  # Percentage of the text -> number of distinct words that cover it.
    coverage_curve: list[tuple[int, float]]
    counts_by_rank: list[tuple[int, int]]
    unknown_percent: float
    unknown: list[WordGroup]
    profanity_percent: float
    profanity_words: int
    stop_words: int  # Occurrences excluded from every other field.


def read_stop_words(path: Path) -> set[str]:
    """The words of a text file, in lower case."""
    if words := {token.lower() for token in tokenize("".join(read_text(path))) if is_word(token)}:
        return words
    raise NextwordError(f"{path}: there are no stop words in this file")


def compute_statistics(
    reader: CorpusReader, model: Model, limit: int = 10, stop_words: Collection[str] | bool = False
) -> Statistics:
    """Count a corpus without `stop_words`. True selects the built-in list of the corpus's language."""
    files = reader.files
    stream = encode_corpus(map(reader.read_prose, files))
    if not any(map(is_word, stream.surface_forms)):
        raise NextwordError(f"there are no words in {files[0]}{' or the other files' * (len(files) > 1)}")
    corpus = build_corpus(stream, [SourceConfig()] * len(files), TrainingConfig(max_words=MAX_TOKENS))
    vocabulary = corpus.vocabulary
    is_counted = np.ones(len(vocabulary), bool)
    is_counted[: vocabulary.first_word_id] = [
        is_word(vocabulary.get_surface_form(token)) for token in range(vocabulary.first_word_id)
    ]
    all_counts = _count_tokens(corpus, 0, len(corpus.tokens)) * is_counted
    # The corpus's language selects the word lists, and need not be the model's.
    language = identify_model_language(
        Model("frequency", True, vocabulary, all_counts / all_counts.sum(), ())
    )
    if isinstance(stop_words, bool):
        stop_words = _get_builtin_stop_words(language) if stop_words else ()
    is_counted[vocabulary.get_ids(list(stop_words))] = False
    if not (counts := all_counts * is_counted).any():
        raise NextwordError("every word of the corpus is a stop word; omit --stop-words or --no-stop-words")
    sizes = []
    for file, (start, end) in zip(files, pairwise([0, *corpus.source_ends]), strict=True):
        frequencies = _count_tokens(corpus, start, end) * is_counted
        sizes.append(
            TextSize(
                str(file),
                reader.count_lines(file),
                int(frequencies.sum()),
                int(np.count_nonzero(frequencies)),
            )
        )

    ranked_ids = find_top_k(counts.astype(np.float64), len(counts))
    words, frequencies = (
        [vocabulary.get_surface_form(word).lower() for word in ranked_ids.tolist()],
        counts[ranked_ids],
    )
    cumulative_counts = frequencies.cumsum()
    total = int(cumulative_counts[-1])
    ranks = np.unique(np.geomspace(1, len(words), _CURVE_POINT_COUNT).round().astype(int)).tolist()
    is_unknown = model.vocabulary.get_ids(words) == UNKNOWN_ID
    lists = WordFilter(Config(block_list=None))
    profane_count = int(frequencies[np.array([lists.is_offensive(word, language) for word in words])].sum())
    return Statistics(
        files=sizes,
        total=TextSize("total", sum(size.lines for size in sizes), total, len(words)),
        commonest={
            1: dict(zip(words[:limit], frequencies[:limit].tolist(), strict=True)),
            **_find_top_ngrams(corpus, is_counted, limit),
        },
        coverage={
            target: int((100 * cumulative_counts).searchsorted(target * total)) + 1
            for target in _COVERAGE_PERCENTS
        },
        coverage_curve=[(rank, compute_percent(cumulative_counts.item(rank - 1), total)) for rank in ranks],
        counts_by_rank=[(rank, frequencies.item(rank - 1)) for rank in ranks],
        unknown_percent=compute_percent(int(frequencies[is_unknown].sum()), total),
        unknown=_group_unknown_words(ranked_ids[is_unknown], vocabulary, counts, model, limit),
        profanity_percent=round(100 * profane_count / total, 4),
        profanity_words=profane_count,
        stop_words=int(all_counts.sum()) - total,
    )


def _count_tokens(corpus: Corpus, start: int, end: int) -> Ints:
    """The count of each token id in `corpus.tokens[start:end]`."""
    counts = np.zeros(len(corpus.vocabulary), np.int64)
    for span in iter_slices(start, end):
        counts += np.bincount(corpus.tokens[span], minlength=len(counts))
    return counts


def _get_builtin_stop_words(language: str | None) -> Collection[str]:
    if not (stop_words := get_profile(language).stop_words):
        raise NextwordError(
            "no built-in stop words match the corpus's language; list them in --stop-words FILE"
        )
    return stop_words


def _find_top_ngrams(corpus: Corpus, is_counted: Flags, limit: int) -> dict[int, dict[str, int]]:
    """Find the `limit` most frequent n-grams of counted words for each order. Ties are in trie order."""
    partitions, vocabulary = Partitions(corpus, _MAX_NGRAM_ORDER), corpus.vocabulary
    top_ngrams: dict[int, list[tuple[str, int]]] = {order: [] for order in range(2, _MAX_NGRAM_ORDER + 1)}
    for partition in range(len(partitions)):
        contexts: Ints = np.empty((1, 0), np.uint32)
        for ngrams in partitions.count_ngrams(partition):
            contexts = np.column_stack([ngrams.oldest_words, contexts[ngrams.parents]])
            is_context_counted: Flags = is_counted[contexts].all(axis=1)[ngrams.contexts]
            scores = ngrams.counts * (is_context_counted & is_counted[ngrams.words])
            for index in find_top_k(scores.astype(np.float64), limit).tolist():
                phrase = " ".join(
                    map(vocabulary.get_surface_form, [*contexts[ngrams.contexts[index]], ngrams.words[index]])
                )
                top_ngrams[ngrams.order].append((phrase.lower(), scores.item(index)))
            top_ngrams[ngrams.order] = heapq.nlargest(
                limit, top_ngrams[ngrams.order], key=lambda entry: entry[1]
            )
    return {order: dict(entries) for order, entries in top_ngrams.items()}


def _group_unknown_words(
    unknown_ids: Ints, vocabulary: Vocabulary, counts: Ints, model: Model, limit: int
) -> list[WordGroup]:
    """Group `unknown_ids`, sorted by descending frequency, by their surface form."""
    frequent_ids = find_top_k(model.unigrams, _ALPHABET_WORD_COUNT).tolist()
    alphabet = set("".join(map(model.vocabulary.get_surface_form, frequent_ids)).lower())
    groups: dict[str, list[int]] = {
        "foreign letters": [],
        "capitalised (names)": [],
        "other (slang, jargon, typos)": [],
    }
    foreign, names, others = groups.values()
    for word_id in unknown_ids.tolist():
        form = vocabulary.get_surface_form(word_id)
        is_foreign = any(letter.isalpha() and letter not in alphabet for letter in form.lower())
        (foreign if is_foreign else others if form.islower() else names).append(word_id)
    return [
        WordGroup(
            kind,
            compute_percent(int(counts[word_ids].sum()), int(counts.sum())),
            len(word_ids),
            [vocabulary.get_surface_form(word_id) for word_id in word_ids[:limit]],
        )
        for kind, word_ids in groups.items()
    ]
