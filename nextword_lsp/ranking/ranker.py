"""One pass from a context and a prefix to ranked offers: candidates, features, mixer, policy, truecasing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from nextword_lsp.arrays import Floats
from nextword_lsp.deadline import Deadline
from nextword_lsp.neural import NeuralPrediction, NeuralRequest
from nextword_lsp.ranking.candidate import Candidate, Source
from nextword_lsp.ranking.candidates import add_spans, propose_candidates
from nextword_lsp.ranking.context import PredictionContext
from nextword_lsp.ranking.features import CandidateSet, compute_features, expects_typo
from nextword_lsp.ranking.mixer import mix_features
from nextword_lsp.ranking.policy import Policy
from nextword_lsp.ranking.truecasing import Truecaser
from nextword_lsp.ranking.word_filter import WordFilter
from nextword_lsp.text.case import apply_case, is_all_caps
from nextword_lsp.text.tokens import is_word, matches_prefix, normalize, to_lower_case

_CANDIDATES_PER_SOURCE, _MAX_CANDIDATES_PER_SOURCE = 12, 3000
MIN_CORRECTION_PROBABILITY = 0.001  # A less likely correction is not worth reading.


class Offer(NamedTuple):
    """A candidate that the policy allows, as it would be written."""

    word: str
    continuation: str
    probability: float  # A word's includes that of the span that it starts.
    source: Source
    replaces_suffix: bool = False  # It corrects the whole word around the cursor.

    @property
    def text(self) -> str:
        return self.word + self.continuation


@dataclass(frozen=True)
class Ranking:
    """The result of one pass."""

    candidates: list[Candidate]
    features: Floats | None  # None if the n-gram model is the only source.
    probabilities: list[float]
    prediction: NeuralPrediction | None
    offers: dict[int, Offer | None] = field(default_factory=dict)  # By index, filled on demand.


def normalize_prefix(written: str) -> str:
    """Return the prefix to rank for. An acute accent in `written` is a typo for an apostrophe."""
    return normalize(written.replace("´", "'"))


def is_written_as(text: str, written: str) -> bool:
    """Whether replacing the prefix `written` with `text` would change nothing but its notation."""
    return "´" not in written and text == normalize(written)


class Ranker:
    """Ranks the candidates in one context, for each prefix of the word being typed."""

    def __init__(self, context: PredictionContext, word_filter: WordFilter, has_spans: bool = False) -> None:
        """`has_spans` is true at the cursor, which is the position that the window's spans are for."""
        self.context, self.word_filter, self._has_spans = context, word_filter, has_spans
        self.policy, self._truecaser = Policy(context, word_filter), Truecaser(context)
        self.last_ranking: Ranking | None = None
        self._last_query: object = None
        self._next_rankers: dict[str, Ranker] = {}

    def advance(self, word: str) -> Ranker:
        """Return the ranker for the position after `word`. Every prefix that leads to `word` shares it."""
        if word not in self._next_rankers:
            self._next_rankers[word] = Ranker(self.context.advance(word), self.word_filter)
        return self._next_rankers[word]

    def iterate_offers(
        self, prefix: str, count: int, deadline: Deadline, rejected: frozenset[str] = frozenset()
    ) -> Iterator[Offer]:
        """Yield the distinct offers for `prefix`, likeliest first. The first pass should give `count`."""
        seen, count = set(), max(_CANDIDATES_PER_SOURCE, count + 2)
        while count <= _MAX_CANDIDATES_PER_SOURCE:
            ranking = self.rank(prefix, deadline, count, rejected)
            probabilities = ranking.probabilities
            for index in sorted(range(len(probabilities)), key=probabilities.__getitem__, reverse=True):
                if index not in ranking.offers:
                    ranking.offers[index] = self._build_offer(ranking, index, prefix)
                if (offer := ranking.offers[index]) and (key := to_lower_case(offer.text)) not in seen:
                    seen.add(key)
                    yield offer
            exact_count = sum(each.source is not Source.CORRECTION for each in ranking.candidates)
            if exact_count < count or self.context.sources.language.is_unsupported:
                return
            count *= 4  # The policy vetoed nearly all.

    def get_spans(self, word: str, prefix: str, min_probability: float) -> list[Offer]:
        """Return the spans of the last ranking that start with the surface form `word`."""
        if not (ranking := self.last_ranking):
            return []
        offers = (
            self._build_offer(ranking, index, prefix)
            for index, candidate in enumerate(ranking.candidates)
            if candidate.span_count and ranking.probabilities[index] >= min_probability
        )
        return [offer for offer in offers if offer and offer.word == word]

    def rank(
        self,
        prefix: str,
        deadline: Deadline,
        count: int = _CANDIDATES_PER_SOURCE,
        rejected: frozenset[str] = frozenset(),
    ) -> Ranking:
        """Score `count` candidates from each source. `rejected` holds the offers typed past."""
        context, query = self.context, (prefix, count, rejected)
        # The neural model's answer to the same request may have improved.
        if self.last_ranking and self._last_query == query and not context.sources.neural:
            return self.last_ranking
        candidates = propose_candidates(context, prefix, count)
        if prediction := self._query_neural(prefix, candidates, deadline):
            texts, lower = {candidate.text for candidate in candidates}, to_lower_case(prefix)
            words = dict.fromkeys(
                word for word in map(str.lower, prediction.word_probabilities) if word not in texts
            )
            candidates += [
                Candidate(word, word) for word in words if is_word(word) and matches_prefix(word, lower)
            ]
        if self._has_spans:
            candidates = list(add_spans(context, prefix, candidates))
        columns, features = CandidateSet(context, prefix, candidates, rejected), None
        if context.cache or context.workspace or prediction:
            probabilities = mix_features(features := compute_features(columns, prediction))[:-1].tolist()
        else:  # `evaluate` compares models by their unmixed scores.
            probabilities = columns.compute_posteriors(columns.model_scores.smoothed_posteriors)[:-1].tolist()
        for index in reversed(range(len(candidates))):
            if candidates[index].span_count:
                probabilities[index - 1] += probabilities[index]
        self._last_query, self.last_ranking = query, Ranking(candidates, features, probabilities, prediction)
        return self.last_ranking

    def _query_neural(
        self, prefix: str, candidates: list[Candidate], deadline: Deadline
    ) -> NeuralPrediction | None:
        context = self.context
        if not (neural := context.sources.neural):
            return None
        surface_forms = [
            self._truecaser.apply_case(candidate.text, prefix, None)
            for candidate in candidates
            if is_word(candidate.text)
        ]
        has_corrections = any(candidate.source is Source.CORRECTION for candidate in candidates)
        if has_corrections and expects_typo(CandidateSet(context, prefix, candidates, ())):
            prefix = ""
        return neural.predict_words(
            NeuralRequest(context.text, prefix, surface_forms, context.profile.code or ""), deadline
        )

    def _build_offer(self, ranking: Ranking, index: int, prefix: str) -> Offer | None:
        candidate, probability = ranking.candidates[index], ranking.probabilities[index]
        if candidate.source is Source.CORRECTION and probability < MIN_CORRECTION_PROBABILITY:
            return None
        return self.build_offer(candidate, prefix, probability, ranking.prediction)

    def build_offer(
        self,
        candidate: Candidate,
        prefix: str,
        probability: float,
        prediction: NeuralPrediction | None = None,
    ) -> Offer | None:
        """Return `candidate` as it would be written, or None if the policy vetoes it."""
        lower, context = to_lower_case(prefix), self.context
        listed_form = context.sources.dictionaries.get_surface_form(candidate.text)
        word = candidate.text if listed_form else self._truecaser.respell(candidate.text, lower)
        stem = candidate.stem if candidate.source is Source.FORMATION else ""
        if not self.policy.allows(word, lower, prediction, stem):
            return None
        continuation = candidate.continuation and self.policy.truncate_span(word, candidate.continuation)
        if candidate.source is Source.CORRECTION and continuation != candidate.continuation:
            return None
        if listed_form and self.policy.truncate_span("", word) != word:
            return None
        if (
            prefix[:2].isupper() and prefix[:2].isalpha() and prefix[2:].islower()
        ):  # The Shift key was released late.
            prefix = prefix.capitalize()
        surface_form = self._truecaser.apply_case(word, prefix, prediction)
        # A listed capital does not override an ordinary word that is being typed in lower case: "rust".
        if listed_form and not (context.is_known(word) and prefix.islower() and listed_form[1:].islower()):
            has_capital = listed_form != word and not is_all_caps(prefix)
            surface_form = listed_form if has_capital else apply_case(listed_form, prefix, context.position)
        if candidate.source is Source.CORRECTION and is_all_caps(prefix):
            continuation = continuation.upper()
        return Offer(surface_form, continuation, probability, candidate.source)
