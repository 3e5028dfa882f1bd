"""Stage 3. In: the stream of surface forms. Out: a vocabulary, and the same stream as token ids."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np

from nextword_lsp.arrays import Floats, Ints
from nextword_lsp.errors import NextwordError
from nextword_lsp.model.vocabulary import UNKNOWN_ID, Vocabulary, sort_tokens
from nextword_lsp.text.tokens import is_word
from nextword_lsp.training.config import SourceConfig, TrainingConfig
from nextword_lsp.training.encode import TokenStream
from nextword_lsp.training.letter_case import iter_slices, learn_letter_case
from nextword_lsp.training.misspellings import find_misspellings

_MIN_SINGLE_SOURCE_COUNT = 2


@dataclass(frozen=True)
class Corpus:
    """A corpus as the ids of its vocabulary."""

    vocabulary: Vocabulary
    tokens: Ints
    source_ends: Ints
    source_weights: Floats


def build_corpus(stream: TokenStream, sources: Sequence[SourceConfig], config: TrainingConfig) -> Corpus:
    """Select the vocabulary. `stream.tokens` is remapped in place, since it is a run's largest array."""
    token_indices: dict[str, int] = defaultdict(count().__next__)
    form_tokens = np.array([token_indices[form.lower()] for form in stream.surface_forms], np.int32)
    corpus_tokens = _select_tokens(list(token_indices), form_tokens, stream, sources, config)
    selected = sort_tokens([*corpus_tokens, *config.word_list])
    if not is_word(selected[-1]):
        raise NextwordError(
            f"vocabulary is empty: no word meets --min-word-count={config.min_word_count} and "
            f"--min-sources={config.min_sources}; add input text or lower them"
        )
    ids = dict(zip(selected, count()))
    token_ids = np.array([ids.get(token, UNKNOWN_ID) for token in token_indices], np.uint32)[form_tokens]
    forms, capital_fractions, case_exceptions = learn_letter_case(stream, selected, token_ids)
    for word in config.word_list.keys() - corpus_tokens if config.word_list else ():
        forms[ids[word]], capital_fractions[ids[word]], _ = config.word_list[word]
    vocabulary = Vocabulary.from_surface_forms(forms, capital_fractions, case_exceptions)
    for span in iter_slices(0, len(stream.tokens)):
        stream.tokens[span] = token_ids.take(stream.tokens[span])
    weights = np.array([source.weight for source in sources], np.float32)
    return Corpus(vocabulary, stream.tokens, stream.source_ends, weights)


def _select_tokens(
    tokens: list[str],
    form_tokens: Ints,
    stream: TokenStream,
    sources: Sequence[SourceConfig],
    config: TrainingConfig,
) -> list[str]:
    counts, source_counts, proofread_counts, proofread_source_counts = np.zeros((4, len(tokens)), np.int64)
    dispersion = np.zeros(len(tokens))  # Sublinear in each source's count, so it favours many sources.
    for source, (start, end) in zip(sources, pairwise([0, *stream.source_ends]), strict=True):
        present, frequencies = _count_tokens(form_tokens, stream.tokens[start:end])
        counts[present] += frequencies
        source_counts[present] += 1
        dispersion[present] += np.sqrt(source.weight * frequencies)
        if source.proofread:
            proofread_counts[present] += frequencies
            proofread_source_counts[present] += 1
    is_shared = source_counts >= config.min_sources
    if config.only_names_need_sources:
        surface_forms = set(stream.surface_forms)
        is_shared |= np.array([token in surface_forms for token in tokens]) & (
            proofread_counts >= _MIN_SINGLE_SOURCE_COUNT
        )
    is_kept = (counts >= config.min_word_count) & is_shared
    if proofread_counts.any():
        kept = is_kept.nonzero()[0]
        words = [tokens[token] for token in kept]
        is_kept[kept] = ~find_misspellings(
            words, counts[kept], proofread_counts[kept], proofread_source_counts[kept]
        )
    if is_kept.sum() <= config.max_words:
        return [tokens[token] for token in is_kept.nonzero()[0].tolist()]
    is_kept &= dispersion >= np.partition(dispersion[is_kept], -config.max_words)[-config.max_words]
    ranked = sorted((-dispersion.item(token), tokens[token]) for token in is_kept.nonzero()[0].tolist())
    return [token for _, token in ranked[: config.max_words]]


def _count_tokens(form_tokens: Ints, form_ids: Ints) -> tuple[Ints, Ints]:
    """Count the distinct tokens of one source: by sorting if it is short, else with a histogram."""
    if len(form_ids) < len(form_tokens):
        return np.unique(form_tokens.take(form_ids), return_counts=True)
    frequencies = np.zeros(len(form_tokens), np.int64)
    for span in iter_slices(0, len(form_ids)):
        frequencies += np.bincount(form_tokens.take(form_ids[span]), minlength=len(form_tokens))
    return frequencies.nonzero()[0], frequencies[frequencies > 0]
