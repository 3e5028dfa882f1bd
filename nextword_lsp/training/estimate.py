"""Stages 4 to 6. In: a corpus of ids. Out: a model, counted, smoothed and pruned by partition."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from nextword_lsp.arrays import Flags, Floats, Ints
from nextword_lsp.errors import NextwordError
from nextword_lsp.model.file import serialize_model
from nextword_lsp.model.trie import Model
from nextword_lsp.model.vocabulary import Vocabulary
from nextword_lsp.training.config import ListedWord, TrainingConfig
from nextword_lsp.training.count import Partitions
from nextword_lsp.training.ngram_table import NgramTable
from nextword_lsp.training.prune import Estimates, Pruner, compute_pruning_scores
from nextword_lsp.training.words import Corpus

type ProgressCallback = Callable[[float], object]  # Receives each increment of progress, as a fraction.
type Selector = Callable[[list[NgramTable]], list[Flags]]  # Flags the n-grams that may be kept.
_CONTENTS_BYTES = 4096
_MAX_TOKENS_IN_FLIGHT = 6_500_000
_MAX_CACHED_TOKENS = 12_000_000  # The counts of this many tokens take about 500 MB.


def estimate_model(
    corpus: Corpus,
    config: TrainingConfig,
    workers: int = 1,
    progress: ProgressCallback = lambda _: None,
    select: Selector | None = None,
) -> Model:
    """Estimate a model of `corpus`.

    Discounts depend on the whole corpus, so each partition is counted once for them and again for smoothing.
    With several workers, the counts are cached between the passes if they fit in memory.
    """
    partitions, method = Partitions(corpus, config.order), config.method
    use_weights = len(set(corpus.source_weights.tolist())) > 1
    count_sources = config.min_sources > 1 and not config.only_names_need_sources
    count_sources |= method.max_single_source_order > 0
    caches_counts = workers > 1 and len(corpus.tokens) <= _MAX_CACHED_TOKENS
    cached_counts: dict[int, list[NgramTable]] = {}

    def map_partitions[T](job: Callable[[int], T], progress_fraction: float) -> Iterator[T]:
        """Yield `job`'s result for each partition in order, limiting the tokens in flight."""
        pool = ThreadPoolExecutor(workers)  # numpy releases the GIL.
        running: deque[tuple[int, Future[T]]] = deque()

        def drain_until(max_tokens: int) -> Iterator[T]:
            while running and sum(size for size, _ in running) > max_tokens:
                yield running.popleft()[1].result()
                progress(progress_fraction / len(partitions))

        try:
            for partition in range(len(partitions)):
                yield from drain_until(_MAX_TOKENS_IN_FLIGHT - partitions.count_tokens(partition))
                running.append((partitions.count_tokens(partition), pool.submit(job, partition)))
            yield from drain_until(-1)
        finally:
            pool.shutdown(cancel_futures=True)

    def collect_statistics(partition: int) -> tuple[list[Counter[int]], Floats]:
        levels = partitions.count_ngrams(partition, use_weights, count_sources and caches_counts)
        if caches_counts:
            cached_counts[partition] = levels
        bigrams, size = levels[0], len(corpus.vocabulary)
        sums = [
            np.bincount(bigrams.words, weights, size)
            for weights in (bigrams.counts, None, bigrams.apply_weights(bigrams.counts))
        ]
        real_counts = (
            method.get_counts(ngrams)[~ngrams.is_padded.take(ngrams.contexts)] for ngrams in levels
        )
        return list(map(_count_counts, real_counts)), np.array(sums)

    counts_of_counts, word_sums = _merge_statistics(map_partitions(collect_statistics, 0.4))
    words = _build_unigram_table(word_sums, use_weights)
    uniform = np.full(len(words.words), 1 / len(words.words))
    unigrams, _ = method.estimate_order(words, uniform, _count_counts(method.get_counts(words)))
    if config.word_list:
        unigrams = _interpolate_word_list(unigrams, corpus.vocabulary, config.word_list)
    unigram_model = Model(method.name, method.normalized, corpus.vocabulary, unigrams.astype(np.float32), ())
    pruner = Pruner(len(unigrams), _compute_level_budget(unigram_model, config))

    def smooth_partition(partition: int) -> list[Estimates]:
        estimates: list[Estimates] = []
        levels = (
            cached_counts.pop(partition)
            if caches_counts
            else partitions.count_ngrams(partition, use_weights, count_sources)
        )
        levels = [
            replace(ngrams, source_counts=None) if ngrams.order <= method.max_single_source_order else ngrams
            for ngrams in levels
        ]
        selected = select(levels) if select else None
        for ngrams, count_of_counts in zip(levels, counts_of_counts, strict=True):
            lower = (estimates[-1].probabilities if estimates else unigrams).take(ngrams.suffixes)
            probabilities, backoffs = method.estimate_order(ngrams, lower, count_of_counts)
            scores = compute_pruning_scores(
                ngrams, probabilities, backoffs, lower, corpus.vocabulary.first_word_id
            )
            scores *= ngrams.counts >= config.min_count
            if selected:
                scores *= selected[ngrams.order - 2]
            estimates.append(Estimates.from_scores(ngrams, probabilities, backoffs, scores))
        return pruner.trim_partition(estimates)

    for partition in map_partitions(smooth_partition, 0.6):
        pruner.add_partition(partition)
    levels = pruner.build_levels(unigrams, renormalize=method.normalized)
    return Model(method.name, method.normalized, corpus.vocabulary, unigram_model.unigrams, levels)


def _interpolate_word_list(
    unigrams: Floats, vocabulary: Vocabulary, word_list: Mapping[str, ListedWord]
) -> Floats:
    """Interpolate the words' `unigrams` with `word_list`. The other tokens keep their probabilities."""
    listed = np.zeros(len(unigrams))
    listed[vocabulary.get_ids(list(word_list))] = [entry.probability for entry in word_list.values()]
    word_unigrams = unigrams * (np.arange(len(unigrams)) >= vocabulary.first_word_id)
    interpolated: Floats = unigrams - listed.sum() * word_unigrams + word_unigrams.sum() * listed
    return interpolated


def _count_counts(counts: Ints) -> Counter[int]:
    histogram = np.bincount(counts)
    return Counter({count: histogram.item(count) for count in histogram.nonzero()[0].tolist() if count})


def _merge_statistics(
    statistics: Iterator[tuple[list[Counter[int]], Floats]],
) -> tuple[list[Counter[int]], Floats]:
    counts_of_counts, word_sums = next(statistics)
    for more_counts_of_counts, more_sums in statistics:
        counts_of_counts = [
            count_of_counts + more
            for count_of_counts, more in zip(counts_of_counts, more_counts_of_counts, strict=True)
        ]
        word_sums += more_sums
    return counts_of_counts, word_sums


def _build_unigram_table(word_sums: Floats, use_weights: bool) -> NgramTable:
    counts, continuations, masses = word_sums
    root, zeros = np.zeros(1, np.int32), np.zeros(len(counts), np.int32)
    return NgramTable(
        order=1,
        parents=root,
        oldest_words=root,
        is_padded=np.zeros(1, np.bool_),
        contexts=zeros,
        words=np.arange(len(counts)),
        suffixes=zeros,
        counts=counts.astype(np.int64),
        continuations=continuations.astype(np.int64),
        weights=np.divide(masses, counts, out=np.ones(len(counts)), where=counts > 0)
        if use_weights
        else None,
        source_counts=None,
    )


def _compute_level_budget(unigram_model: Model, config: TrainingConfig) -> int | None:
    if config.max_bytes is None:
        return None
    table_bytes = 2 * 256 * 4 * (config.order - 1)
    carry_bytes = config.max_bytes // 20_000
    fixed_bytes = sum(map(len, serialize_model(unigram_model))) + table_bytes + carry_bytes + _CONTENTS_BYTES
    if fixed_bytes > config.max_bytes:
        raise NextwordError(
            f"the vocabulary alone takes {fixed_bytes / 1e6:.2f} MB; raise --max-size or lower --max-words"
        )
    return config.max_bytes - fixed_bytes
