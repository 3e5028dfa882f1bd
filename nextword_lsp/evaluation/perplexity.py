"""The perplexity of an n-gram model over every token, paragraph boundaries included."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from nextword_lsp.evaluation.tables import compute_percent
from nextword_lsp.model.trie import Model
from nextword_lsp.model.vocabulary import BOUNDARY_ID, UNKNOWN_ID
from nextword_lsp.text.tokens import is_word
from nextword_lsp.training.encode import TokenStream


@dataclass(frozen=True)
class PerplexityResult:
    """A model's perplexity on a text. The field names are keys of `evaluate --json`."""

    tokens: int
    unknown_words: float  # Percent.
    perplexity: float | None  # None where scores are not probabilities.
    perplexity_known: float | None  # Excludes out-of-vocabulary tokens.


def measure_perplexity(model: Model, stream: TokenStream) -> PerplexityResult:
    ids = model.vocabulary.get_ids([form.lower() for form in stream.surface_forms]).take(stream.tokens[1:])
    is_word_token = np.array([is_word(form) for form in stream.surface_forms]).take(stream.tokens[1:])
    is_known = ids != UNKNOWN_ID
    unknown_words = compute_percent(int((is_word_token & ~is_known).sum()), int(is_word_token.sum()))
    if not model.normalized:
        return PerplexityResult(len(ids), unknown_words, None, None)
    log_probabilities = np.empty(len(ids))
    context = deque([BOUNDARY_ID], maxlen=model.order - 1)
    for index, token_id in enumerate(ids.tolist()):
        log_probabilities[index] = math.log(model.compute_probability(context, token_id))
        if token_id == BOUNDARY_ID:
            context.clear()
        context.append(token_id)
    return PerplexityResult(
        len(ids),
        unknown_words,
        *(round(math.exp(-values.mean()), 3) for values in (log_probabilities, log_probabilities[is_known])),
    )
