"""The cache model (Kuhn and De Mori, 1990): what the text around the cursor says about the next word.

It is a set of caches. Each is a weighted bag of the window's tokens, which one rule picks out.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nextword_lsp.arrays import Floats, Ints, find_top_k
from nextword_lsp.model.vocabulary import UNKNOWN_ID
from nextword_lsp.sources.ngram import NextTokenDistribution
from nextword_lsp.sources.open_documents.lexicon import NULL_ID
from nextword_lsp.sources.open_documents.window import Window
from nextword_lsp.spelling.search import LETTER_COUNT, find_fuzzy_candidates
from nextword_lsp.text.tokens import BOUNDARY, remove_diacritics

PHRASE_LENGTHS = (1, 2, 3, 5)
DECAYS = (0.8, 0.97, 0.997)  # A token's weight is multiplied by this for each step away from the cursor.
TRIGGER_SPAN = 3
HALF_WEIGHT_DISTANCE = 1000  # A phrase this many tokens from the cursor counts half ...
OTHER_DOCUMENT_WEIGHT = 0.3  # ... and one in another document this much.
STEM_BYTES = 5  # Words that agree this far, without diacritics, share a stem.

# The caches that depend on the context, and the weight of each in proposing candidates.
_CONTEXT_CACHES = {
    "after_1": 1,  # The tokens that followed the last token elsewhere,
    "after_2": 3,  # the last two,
    "after_3": 3,
    "after_5": 3,
    "skip_bigram": 0.3,  # that came two offsets after the last but one,
    "trigger": 0.1,  # that came within TRIGGER_SPAN of the last,
    "before_next": 2,  # and that preceded the token after the cursor.
}
CACHES = (*_CONTEXT_CACHES, *(f"decay_{decay}" for decay in DECAYS))

_CANDIDATE_WEIGHTS = np.array([*_CONTEXT_CACHES.values(), *[0] * len(DECAYS)])
_MIN_DECAY_WEIGHT = 0.03
_DECAY_WEIGHTS = [decay ** np.arange(int(np.log(_MIN_DECAY_WEIGHT) / np.log(decay))) for decay in DECAYS]
_TRIGGER_OFFSETS = np.arange(1, TRIGGER_SPAN + 1)
_MAX_MATCHES, _MAX_TRIGGERS, _MAX_STEMS = 200, 30, 400
_STEM_SHIFT, _STEM_SENTINEL = np.uint64(8 * (8 - STEM_BYTES)), ~np.zeros(1, np.uint64)
# Added to a bag's total, so that a few tokens do not pass for a high rate.
_NEARBY_SMOOTHING, _OVERALL_SMOOTHING = 50, 1000


class _Bag(NamedTuple):
    """Tokens, by their ids in the lexicon, and the weight of each."""

    token_ids: Ints
    weights: Floats


class Style(NamedTuple):
    """Statistics of the words near the cursor. Long and unknown words indicate rich morphology."""

    unknown_rate: float  # The fraction of those words that the n-gram model lacks.
    word_length: float  # Their mean length, up to LETTER_COUNT.


_PRIOR_STYLE, _STYLE_SMOOTHING = Style(unknown_rate=0.02, word_length=4.6), 20


class CacheCounts(NamedTuple):
    """The open documents' counts for some words, the last of which stands for all other tokens."""

    weights: Floats  # A row for each of CACHES, and a column for each word.
    totals: Floats  # The weight of all tokens in each cache, as one column.
    counts: Ints  # Uses in all open documents ...
    token_count: int  # ... which hold this many tokens.
    capitalization_rates: Floats  # The fraction of a word's uses that are not in lower case mid-sentence.
    stem_weights: Floats  # The weight nearby of all words with the same stem.
    style: Style


class CacheModel:
    """The caches for one context. `model` is the n-gram model's distribution in the same context."""

    def __init__(
        self, window: Window, tokens: Sequence[str], following: Sequence[str], model: NextTokenDistribution
    ) -> None:
        self._window, self._model = window, model
        lexicon = window.lexicon
        history = self._encode_history(tokens)
        self._successor_offsets = self._find_offsets_after(history[0], distance=1)

        matches = [*self._match_contexts(history), self._find_predecessors(following)]
        self._trigram_matches = matches[PHRASE_LENGTHS.index(2)]
        matched = self._build_bag(np.concatenate(matches))
        nearby = [self._build_decay_bag(weights) for weights in _DECAY_WEIGHTS]

        # All the bags end to end, so that one pass weighs a word in every cache.
        sizes = [*map(len, matches), *(len(bag.token_ids) for bag in nearby)]
        self._caches = np.repeat(np.arange(len(CACHES)), sizes)
        self._token_ids = np.concatenate([bag.token_ids for bag in (matched, *nearby)], dtype=np.intp)
        self._weights = np.concatenate([bag.weights for bag in (matched, *nearby)])
        self._totals = np.bincount(self._caches, self._weights, len(CACHES)).astype(float)

        widest = nearby[-1]
        token_ids, weights = widest.token_ids[:_MAX_STEMS], widest.weights[:_MAX_STEMS]
        stems = lexicon.heads.take(token_ids) >> _STEM_SHIFT
        self._style = self._measure_style(token_ids[stems > 0])
        # The sorted stems, ending with a sentinel, and the total weight of each at its first index.
        self._stems = np.sort(np.concatenate([stems, _STEM_SENTINEL]))
        self._stem_weights = np.bincount(self._stems.searchsorted(stems), weights, len(self._stems))

        # Indexed by lexicon id, for proposing candidates.
        per_match = (_CANDIDATE_WEIGHTS / (self._totals + 1)).take(self._caches[: len(matched.token_ids)])
        self._phrase_scores = np.bincount(matched.token_ids, per_match * matched.weights, len(lexicon.texts))
        # A paragraph's first word is often a greeting or a connective, which says nothing about the topic.
        is_topical = np.concatenate([widest.token_ids[1:], widest.token_ids[:1]]) != lexicon.get_id(BOUNDARY)
        topical_weights = np.bincount(widest.token_ids, widest.weights * is_topical, len(lexicon.texts))
        self._rates = topical_weights / (self._totals[-1] + _NEARBY_SMOOTHING)

    def get_top_words(self, prefix: str, count: int) -> list[str]:
        """Return the words for the lower-case `prefix` that score best by phrase or by frequency."""
        lexicon, counts = self._window.lexicon, self._window.counts[0]
        if prefix:
            token_ids = lexicon.match_prefix(prefix)
            token_ids = token_ids[counts.take(token_ids) > 0]
        else:
            token_ids = (self._phrase_scores + self._rates > 0).nonzero()[0]
            token_ids = token_ids[lexicon.heads.take(token_ids) > 0]
        ids = lexicon.get_vocabulary_ids(self._model.ngrams.vocabulary, token_ids)
        context_ratios = self._model.scores.take(ids) / self._model.ngrams.model.unigrams.take(ids)
        top_ids = token_ids.take(
            find_top_k(
                self._phrase_scores.take(token_ids) + self._get_rates(token_ids) * context_ratios, count
            )
        )
        return [lexicon.texts[token_id] for token_id in top_ids.tolist()]

    def count_words(self, words: Sequence[str]) -> CacheCounts:
        """Look up the lower-case `words` in every cache."""
        lexicon, width = self._window.lexicon, len(words) + 1
        token_ids = lexicon.get_ids(words)
        columns = np.zeros(len(lexicon.texts), np.int16)  # Column 0 takes all the other words.
        columns[token_ids] = np.arange(1, width)  # A repeated word gets its last column.
        cells = self._caches * width + columns.take(self._token_ids)
        totals = np.bincount(cells, self._weights, len(CACHES) * width).reshape(-1, width)
        weights = totals.take(columns.take(token_ids), axis=1).astype(float)
        stems = (
            np.array([remove_diacritics(word).encode() for word in words], "S8").view(">u8") >> _STEM_SHIFT
        )
        indexes = self._stems.searchsorted(stems)
        stem_weights = self._stem_weights.take(indexes) * (self._stems.take(indexes) == stems)
        weights[:, -1] = totals[:, 0] + totals[:, -1]
        counts, in_lower_case = self._window.counts.take(token_ids, axis=1)
        counts[-1] = in_lower_case[-1] = 0
        capitalization_rates = (counts - in_lower_case) / (counts + 0.5)
        return CacheCounts(
            weights,
            self._totals[:, None],
            counts,
            self._window.total,
            capitalization_rates,
            stem_weights,
            self._style,
        )

    def find_fuzzy_matches(self, prefix: str, count: int, min_probability: float) -> dict[str, float]:
        """Return the lower-case words that `prefix` may mean despite typos, with their rates."""
        lexicon = self._window.lexicon
        rates = self._all_rates
        signatures = lexicon.signatures[:, : len(rates)]
        token_ids = find_fuzzy_candidates(prefix, signatures, rates, count, min_probability)
        return {lexicon.texts[token_id]: rates.item(token_id) for token_id in token_ids.tolist()}

    def find_surface_form(self, word: str) -> str:
        """Return the surface form of `word` at its nearest use after the same token, or ""."""
        words, surface_forms = self._window.tokens[:, self._successor_offsets]
        offsets = self._successor_offsets[
            (words == self._window.lexicon.get_ids([word])) & (surface_forms != NULL_ID)
        ]
        if not len(offsets):
            return ""
        return self._window.lexicon.texts[
            self._window.tokens.item(1, offsets[np.abs(offsets - self._window.cursor).argmin()])
        ]

    def has_bigram(self, word: str) -> bool:
        """Whether this document has the lower-case `word` after the last token elsewhere."""
        offsets = self._successor_offsets[self._successor_offsets < self._window.own]
        return self._window.lexicon.get_id(word) in self._window.tokens[0].take(offsets)

    def has_trigram(self, word: str) -> bool:
        """Whether this document, or several others, hold the lower-case `word` after the last two tokens."""
        return self._window.lexicon.get_id(word) in self._window.tokens[0].take(self._trigram_matches)

    def _measure_style(self, token_ids: Ints) -> Style:
        """Return the style of `token_ids`, smoothed toward the prior."""
        lexicon, total = self._window.lexicon, len(token_ids) + _STYLE_SMOOTHING
        unknown = np.count_nonzero(
            lexicon.get_vocabulary_ids(self._model.ngrams.vocabulary, token_ids) == UNKNOWN_ID
        )
        letters = np.count_nonzero(lexicon.signatures[:LETTER_COUNT].take(token_ids, axis=1))
        return Style(
            (int(unknown) + _STYLE_SMOOTHING * _PRIOR_STYLE.unknown_rate) / total,
            (int(letters) + _STYLE_SMOOTHING * _PRIOR_STYLE.word_length) / total,
        )

    @cached_property
    def _all_rates(self) -> Floats:
        """`_get_rates` for every id, with zero for the tokens that are not lower-case words."""
        token_ids = np.arange(len(self._rates))
        rates: Floats = self._get_rates(token_ids) * (self._window.lexicon.heads[: len(token_ids)] > 0)
        return rates

    def _get_rates(self, token_ids: Ints) -> Floats:
        """Return the relative frequency of each token near the cursor, plus that in all documents."""
        overall = self._window.counts[0].take(token_ids) / (self._window.total + _OVERALL_SMOOTHING)
        rates: Floats = self._rates.take(token_ids) + overall
        return rates

    def _encode_history(self, tokens: Sequence[str]) -> list[int]:
        """Return the ids of the last tokens, newest first, padded to the longest phrase."""
        longest = PHRASE_LENGTHS[-1]
        newest_first = [token.lower() for token in reversed((BOUNDARY, *tokens[-longest:]))]
        return [*self._window.lexicon.get_ids(newest_first).tolist(), *[NULL_ID] * longest][:longest]

    def _match_contexts(self, history: list[int]) -> list[Ints]:
        """Return the window offsets of the tokens in each cache that depends on the left context.

        Another document contributes only pairs of tokens, and the longer runs that several documents hold.
        """
        window, words = self._window, self._window.tokens[0]
        offsets, matches = self._successor_offsets, []
        for length, token_id in enumerate(history, 1):
            if length > 1 and len(offsets):
                offsets = offsets[words.take(offsets - length, mode="clip") == token_id]
                offsets = window.select_shared(offsets, words.take(offsets))
            if length in PHRASE_LENGTHS:
                matches.append(self._select_nearest(offsets, _MAX_MATCHES))
        skip_bigrams, triggers = self._find_offsets_after(history[1], distance=2), self._successor_offsets
        skip_bigrams = self._select_nearest(skip_bigrams[skip_bigrams < window.own], _MAX_MATCHES)
        triggered = (
            self._select_nearest(triggers[triggers < window.own], _MAX_TRIGGERS)[:, None] + _TRIGGER_OFFSETS
        )
        return [*matches, skip_bigrams, np.minimum(triggered.ravel(), window.own - 1)]

    def _find_predecessors(self, following: Sequence[str]) -> Ints:
        """Return the offsets in this document of the tokens that precede `following[0]` elsewhere."""
        window = self._window
        if not following:
            return np.zeros(0, np.intp)
        offsets = (window.tokens[0, 1 : window.own] == window.lexicon.get_id(following[0].lower())).nonzero()[
            0
        ]
        return self._select_nearest(offsets[offsets != window.cursor], _MAX_MATCHES)

    def _build_bag(self, offsets: Ints) -> _Bag:
        """Return the tokens at `offsets`, weighted by their distance from the cursor."""
        window = self._window
        weights = HALF_WEIGHT_DISTANCE / (HALF_WEIGHT_DISTANCE + np.abs(offsets - window.cursor))
        weights[offsets >= window.own] = OTHER_DOCUMENT_WEIGHT
        return _Bag(window.tokens[0].take(offsets), weights)

    def _build_decay_bag(self, decay: Floats) -> _Bag:
        """The tokens on both sides of the cursor. Their weights fall twice as fast below it."""
        window = self._window
        above = window.tokens[0, : window.cursor][::-1][: len(decay)]
        below = window.tokens[0, window.cursor + 1 : window.own][: len(decay) // 2]
        if not len(below):
            return _Bag(above, decay[: len(above)])
        weights = np.concatenate([decay[: len(above)], decay[::2][: len(below)]])
        return _Bag(np.concatenate([above, below]), weights)

    def _find_offsets_after(self, token_id: int, distance: int) -> Ints:
        """Return the offsets that are `distance` after `token_id`, except the cursor's."""
        offsets = (self._window.tokens[0, :-distance] == token_id).nonzero()[0] + distance
        elsewhere: Ints = offsets[offsets != self._window.cursor]
        return elsewhere

    def _select_nearest(self, offsets: Ints, limit: int) -> Ints:
        """Return at most `limit` of the sorted `offsets`, three quarters above the cursor if possible."""
        if len(offsets) <= limit:
            return offsets
        start = max(int(offsets.searchsorted(self._window.cursor)) - limit * 3 // 4, 0)
        return offsets[min(start, len(offsets) - limit) :][:limit]
