"""What each source proposes for a prefix: words, corrections, words with a clitic, and spans."""

from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import islice
from math import log

from nextword_lsp.ranking.candidate import Candidate, Source
from nextword_lsp.ranking.context import PredictionContext
from nextword_lsp.ranking.corrections import find_corrections
from nextword_lsp.ranking.word_formation import form_words
from nextword_lsp.text.tokens import to_lower_case

_RIGHT_CONTEXT_SEARCH_SIZE = 80
_MIN_EXTENSION_PROBABILITY = 0.01


def propose_candidates(context: PredictionContext, prefix: str, count: int) -> list[Candidate]:
    """Return about `count` words from each source, then corrections and words with a clitic."""
    right_context = context.right_context
    scores = context.model.get_top_words(
        prefix, max(count, _RIGHT_CONTEXT_SEARCH_SIZE if right_context else 0)
    )
    words = dict.fromkeys(islice(scores, count))
    if context.workspace:
        words |= dict.fromkeys(context.workspace.get_top_words(prefix, count * 2 // 3))
    if context.cache:
        words |= dict.fromkeys(context.cache.get_top_words(to_lower_case(prefix), count))
    if prefix and (dictionaries := context.sources.dictionaries):
        mass = context.model.match_prefix(prefix).total_mass
        words |= dict.fromkeys(dictionaries.get_top_words(to_lower_case(prefix), count // 3, mass))
    if right_context:
        searched = islice(scores, _RIGHT_CONTEXT_SEARCH_SIZE)
        words |= dict.fromkeys(
            nlargest(count * 2 // 3, searched, lambda word: scores[word] * right_context.estimate_ratio(word))
        )
    # A correction that is less likely than half of these words would not be shown.
    min_probability = next(islice(scores.values(), count // 2, None), 0)
    derived = (
        *find_corrections(context, prefix, min_probability),
        *_propose_clitics(context, prefix, count),
    )
    formations = form_words(context, prefix, count)
    derived = (
        *(each for each in derived if each.continuation or each.text not in formations),
        *formations.values(),
    )
    return [Candidate(word, word) for word in words] + [
        each for each in derived if each.continuation or each.text not in words
    ]


def add_spans(
    context: PredictionContext, prefix: str, candidates: Iterable[Candidate]
) -> Iterator[Candidate]:
    """Yield `candidates`, each followed by the spans that it starts. Each span extends the one before it."""
    window = context.sources.window
    for candidate in candidates:
        term = sentence = None
        if window and candidate.source is Source.WORD:
            term = window.find_term(candidate.text) if prefix else None
            sentence = window.sentence_spans.get(candidate.text)
        spans = [(Source.SENTENCE, sentence)] if sentence else []
        if term and (not sentence or sentence.continuation[:-1].startswith(term.continuation)):
            spans.insert(0, (Source.TERM, term))
        probability = 1.0
        for source, span in spans:
            exclusive_probability = max(probability - span.probability, _MIN_EXTENSION_PROBABILITY)
            yield candidate._replace(extension_log_probability=log(exclusive_probability))
            probability = span.probability
            candidate = Candidate(*candidate[:2], source, 0, log(probability), *span[:2])
        yield candidate


def _propose_clitics(context: PredictionContext, prefix: str, count: int) -> list[Candidate]:
    """Propose words after an elision, or a possessive. They share the mass of the unknown words."""
    if "'" not in prefix:
        return []
    profile, lower = context.profile, to_lower_case(prefix)
    elision, stem_prefix = profile.split_elision(prefix)
    if elision:
        stems = [
            each.text
            for each in propose_candidates(context, stem_prefix, 2 * count)
            if each.source is Source.WORD
        ]
        texts = {elision.lower() + stem: stem for stem in stems}
        texts = {text: stem for text, stem in texts.items() if profile.split_elision(text)[0]}
    else:
        stem_prefix, stem = prefix[:-1], lower[:-1]
        is_name = len(stem) > 1 and (prefix[0].isupper() or context.count_uses(stem))
        takes_possessive = profile.possessive.startswith(lower[-1]) and stem[-1:] != profile.possessive[-1]
        texts = {stem + profile.possessive: stem} if is_name and takes_possessive else {}
    ratio = (
        context.model.match_prefix(prefix).unknown_mass / context.model.match_prefix(stem_prefix).total_mass
    )
    return [Candidate(text, stem, Source.CLITIC, 0, log(min(ratio, 1))) for text, stem in texts.items()]
