"""The words that a misspelled prefix may mean: a search of each source, scored by the error model."""

from collections.abc import Iterator
from heapq import nlargest
from math import exp, log
from operator import itemgetter

from nextword_lsp.arrays import find_top_k
from nextword_lsp.model.vocabulary import UNKNOWN_ID
from nextword_lsp.ranking.candidate import Candidate, Source
from nextword_lsp.ranking.context import PredictionContext
from nextword_lsp.spelling.error_model import (
    MAX_TYPO_PROBABILITY,
    WHOLE_WORD_FACTOR,
    get_missing_space_probability,
    score_typos,
)
from nextword_lsp.text.tokens import matches_prefix, to_lower_case

_MIN_PREFIX_LENGTH = 2
_MAX_EXACT_MASS = 0.01  # A likelier prefix is not searched for typos.
_MODEL_SEARCH_SIZE, _USER_SEARCH_SIZE, _MAX_CORRECTIONS = 70, 6, 14
_MIN_ODDS = 0.001  # Against the exact matches.
_USER_TEXT_WEIGHT = 0.2  # In the rough prior.
_MIN_SPLIT_LENGTH, _MAX_UNFINISHED_LENGTH, _SPLIT_SEARCH_SIZE = 3, 6, 2


def find_corrections(
    context: PredictionContext, prefix: str, min_probability: float, is_complete: bool = False
) -> dict[Candidate, float]:
    """Return the likeliest corrections of `prefix`, in that order, each with a rough P(it, prefix | context).

    `min_probability` bounds that probability. `is_complete` means that `prefix` is a whole word.
    """
    lower = to_lower_case(prefix)
    exact_mass = 0 if is_complete else context.model.match_prefix(prefix).total_mass
    if len(lower) < _MIN_PREFIX_LENGTH or "_" in lower or exact_mass > _MAX_EXACT_MASS:
        return {}
    # A word that is right as typed competes only with the words that fit the context better.
    own_prior = max(context.model.get_probability(lower), context.sources.dictionaries.get_prior(lower))
    threshold = max(_MIN_ODDS * exact_mass, min_probability)
    priors = _search_sources(context, lower, max(threshold, own_prior * MAX_TYPO_PROBABILITY))
    priors.pop(lower, None)
    if not is_complete:
        exact_priors = [priors.pop(word) for word in list(priors) if matches_prefix(word, lower)]
        threshold = max(threshold, _MIN_ODDS * max(exact_priors, default=0))
    corrections = {}
    if words := [word for word, prior in priors.items() if prior > own_prior]:
        columns = (column.tolist() for column in score_typos(lower, words, is_complete))
        for word, log_probability, is_whole_word, distance in zip(words, *columns, strict=True):
            if (joint := priors[word] * exp(log_probability)) > threshold:
                candidate = Candidate(
                    word,
                    word,
                    Source.CORRECTION,
                    log_probability,
                    is_whole_word=is_whole_word,
                    phonetic_distance=distance,
                )
                corrections[candidate] = joint
    threshold = max(threshold, _MIN_ODDS * max(corrections.values(), default=0))
    corrections.update(_split_words(context, lower, threshold, is_complete))
    return dict(nlargest(_MAX_CORRECTIONS, corrections.items(), itemgetter(1)))


def _search_sources(context: PredictionContext, prefix: str, min_probability: float) -> dict[str, float]:
    """Return the words that resemble `prefix`, each with a rough prior from all sources."""
    priors = context.model.find_fuzzy_matches(prefix, _MODEL_SEARCH_SIZE, min_probability)
    for source, weight in (
        (context.workspace, _USER_TEXT_WEIGHT),
        (context.cache, _USER_TEXT_WEIGHT),
        (context.sources.dictionaries, 1),
    ):
        if source:
            matches = source.find_fuzzy_matches(prefix, _USER_SEARCH_SIZE, min_probability / weight)
            for word, probability in matches.items():
                priors[word] = priors.get(word, 0) + weight * probability
    return priors


def _split_words(
    context: PredictionContext, prefix: str, threshold: float, is_complete: bool
) -> Iterator[tuple[Candidate, float]]:
    """Yield the pairs of words that `prefix` joins without a space. The second may be unfinished."""
    ngrams, vocabulary = context.ngrams, context.ngrams.vocabulary
    if len(prefix) < _MIN_SPLIT_LENGTH or prefix in vocabulary:
        return
    space_probability = get_missing_space_probability()
    for index in range(1, len(prefix)):
        head, tail = prefix[:index], prefix[index:]
        head_probability = context.model.get_probability(head) * space_probability
        if head_probability <= threshold:
            continue
        whole_id = vocabulary.get_id(tail)
        tail_ids = {whole_id} - {UNKNOWN_ID}
        if not is_complete and 1 < len(tail) <= _MAX_UNFINISHED_LENGTH and len(head) > 1:
            id_range, _ = ngrams.match_prefix(tail)
            top = find_top_k(ngrams.model.unigrams[id_range], _SPLIT_SEARCH_SIZE)
            tail_ids.update((top + id_range.start).tolist())
        for tail_id in sorted(tail_ids):
            history = [*context.model.context_ids, vocabulary.get_id(head)]
            tail_probability = ngrams.model.compute_probability(history, tail_id)
            factor = 1 if tail_id == whole_id else 1 / WHOLE_WORD_FACTOR
            # People join only the pairs that they take for one word.
            joint = head_probability * factor * tail_probability
            if joint > threshold and tail_probability > ngrams.model.unigrams.item(tail_id):
                candidate = Candidate(
                    head,
                    head,
                    Source.CORRECTION,
                    typo_log_probability=log(space_probability * factor),
                    extension_log_probability=log(tail_probability),
                    continuation=f" {vocabulary.get_surface_form(tail_id)}",
                    is_whole_word=tail_id == whole_id,
                )
                yield candidate, joint
