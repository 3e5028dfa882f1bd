"""Chooses the list and the inline text that are expected to save the most keystrokes."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import chain, islice

import regex

from nextword_lsp.deadline import Deadline
from nextword_lsp.neural import PUNCTUATION_MARKS
from nextword_lsp.ranking.candidate import Source
from nextword_lsp.ranking.context import PredictionContext
from nextword_lsp.ranking.proofreading import correct_word_at_cursor
from nextword_lsp.ranking.ranker import Offer, Ranker, is_written_as, normalize_prefix
from nextword_lsp.text.cursor import Cursor
from nextword_lsp.text.tokens import normalize, to_lower_case

_READING_COST = 1.25  # In keystrokes, for each ghost text that is shown.
_LAST_LETTER_VALUE = 0.03  # Of a row that saves no keystroke, relative to one that does.
_SPARE_ROWS, _SUFFIX_SEARCH_SIZE = 3, 200
_MAX_WORDS, _MIN_INVOKED_WORDS = 12, 3
_LOOP_LENGTH = 3

type _History = dict[str, list[str]]  # The texts that were shown for each prefix.


class Decoder:
    """Serves one word. It remembers its offers, so that the mixer knows which the user has typed past."""

    def __init__(self, ranker: Ranker) -> None:
        self.ranker, self._context = ranker, ranker.context
        self._list_history: _History = {}
        self._inline_history: _History = {}
        self.strip_history: _History = {}  # Written by `decode_strip`.

    def iterate_rows(
        self, cursor: Cursor, count: int, deadline: Deadline, history: _History
    ) -> Iterator[Offer]:
        """Yield the offers that may take a row of a list or a strip, likeliest first."""
        context, prefix, suffix = self._context, normalize_prefix(cursor.prefix), normalize(cursor.suffix)
        if prefix and suffix and context.is_known((prefix + suffix).removesuffix(context.profile.possessive)):
            return iter(())
        is_inside_word = bool(prefix and suffix) and suffix[0] != "'" and not context.is_known(suffix)
        offers = self.ranker.iterate_offers(
            prefix,
            _SUFFIX_SEARCH_SIZE if is_inside_word else count + 1,
            deadline,
            _find_rejected(history, prefix),
        )
        if is_inside_word:
            offers = islice(offers, _SUFFIX_SEARCH_SIZE)
            offers = (offer for offer in offers if offer.word[len(prefix) :].endswith(suffix))
        return (
            offer
            for offer in offers
            if not is_written_as(offer.text, cursor.prefix)
            and not _equals_next(context, offer.word)
            and not (offer.continuation and (suffix or offer.source is Source.SENTENCE))
            and not (suffix.startswith("'") and "'" in offer.word)
        )

    def decode_list(self, cursor: Cursor, count: int, deadline: Deadline) -> list[Offer]:
        """Return at most `count` offers, whole-word corrections first, and record them as shown."""
        prefix, rows = normalize_prefix(cursor.prefix), self.select_rows(cursor, count, deadline)
        self._list_history[prefix] = [row.text for row in rows if len(row.text) > len(prefix) + 1]
        corrections = correct_word_at_cursor(self.ranker, cursor, rows)
        corrected_words = {correction.text for correction in corrections}
        return [*corrections, *(row for row in rows if row.text not in corrected_words)][:count]

    def select_rows(self, cursor: Cursor, count: int, deadline: Deadline) -> list[Offer]:
        """Return at most `count` offers to replace the prefix at `cursor`."""
        prefix = normalize_prefix(cursor.prefix)
        offers = self.iterate_rows(cursor, count, deadline, self._list_history)
        # A row gains about one keystroke over offering it a letter later, unless only one letter is left.
        shortlist: list[Offer] = []
        values: list[float] = []
        full_value_count, max_correction_value = 0, 1.0
        for offer in islice(offers, count + _SPARE_ROWS):
            is_last_letter = 1 < len(prefix) + 1 >= len(offer.text) and offer.source is not Source.CORRECTION
            is_discounted = is_last_letter and bool(shortlist)
            shortlist.append(offer)
            value = offer.probability * (_LAST_LETTER_VALUE if is_discounted else 1)
            if is_discounted:  # It gives way to longer words, but not to a less likely correction.
                max_correction_value = value
            values.append(min(value, max_correction_value) if offer.source is Source.CORRECTION else value)
            if (full_value_count := full_value_count + (not is_discounted)) == count:
                break
        rows = [shortlist[index] for index in sorted(nlargest(count, range(len(values)), values.__getitem__))]
        if len(rows) == count > 1 and all(offer.source is Source.CORRECTION for offer in rows):
            exact_matches = (
                offer for offer in chain(shortlist, offers) if offer.source is not Source.CORRECTION
            )
            rows[-1] = next(exact_matches, rows[-1])
        return rows

    def decode_inline(self, cursor: Cursor, confidence: float, is_invoked: bool, deadline: Deadline) -> str:
        """Return the text to append at `cursor`, or "". If `is_invoked`, it is a clause, however unlikely."""
        ranker, prefix = self.ranker, normalize_prefix(cursor.prefix)
        rejected = _find_rejected(self._inline_history, prefix)
        offers = ranker.iterate_offers(prefix, 1, deadline, rejected)
        for first in offers if is_invoked else islice(offers, 1):
            if not is_invoked and first.probability < confidence:
                return ""
            is_extension = (
                first.source is not Source.CORRECTION
                and (first.source is not Source.FORMATION or self._context.is_known(first.word.lower()))
                and first.word.startswith(prefix)
                and not (is_invoked and first.word == prefix)
            )
            if is_extension and _allows_inline(ranker, first.word, prefix):
                break
        else:
            return ""
        threshold = first.probability / 2 if is_invoked else confidence
        spans = [
            offer._replace(continuation=_cut_before_following(self._context, offer.continuation))
            for offer in ranker.get_spans(first.word, prefix, threshold)
        ]
        if is_invoked:
            return (spans[-1].text if spans else _generate_clause(ranker, first.word, deadline))[
                len(prefix) :
            ]
        # A low confidence asks for more ghost text, so it lowers the cost of reading too.
        cost = min(_READING_COST, 2.5 * confidence)
        options = chain(
            [(span.text, span.probability) for span in spans],
            extend_offer(ranker, first, confidence, deadline),
        )
        text, best_gain = "", 0.0
        for option, probability in options:
            if (gain := probability * (len(option) - len(prefix) - 1) - cost) > best_gain:
                text, best_gain = option, gain
        self._inline_history[prefix] = [first.word, *(span.text for span in spans)] if text else []
        return text[len(prefix) :]


def _find_rejected(history: _History, prefix: str) -> frozenset[str]:
    """Return the lower-case offers that were shown for a shorter prefix, and still match `prefix`."""
    earlier = (text for length in range(len(prefix)) for text in history.get(prefix[:length], ()))
    return frozenset(text.lower() for text in earlier if text.startswith(prefix))


def extend_offer(
    ranker: Ranker, first: Offer, confidence: float, deadline: Deadline
) -> Iterator[tuple[str, float]]:
    """Yield ever longer texts that are as likely as `confidence`, each with its probability."""
    text, word, probability = first.word, first.word, first.probability
    for _ in range(_MAX_WORDS):
        yield text, probability
        if right_context := ranker.context.right_context:
            probability *= right_context.get_gap_probability(word)
        ranker = ranker.advance(word)
        word_probability, punctuation = _predict_token_kind(ranker, deadline)
        for mark, mark_probability in punctuation.items():
            if probability * mark_probability >= confidence and not ranker.context.following:
                yield text + mark, probability * mark_probability
        probability *= word_probability
        if probability < confidence or not (offer := _predict_next_word(ranker, 1, deadline)):
            return
        if (probability := probability * offer.probability) < confidence:
            return
        text, word = f"{text} {offer.word}", offer.word


def _generate_clause(ranker: Ranker, word: str, deadline: Deadline) -> str:
    """Return `word` and the likeliest word at each step, up to punctuation or the text after the cursor."""
    text = word
    for word_count in range(1, _MAX_WORDS):
        ranker = ranker.advance(word)
        word_probability, punctuation = _predict_token_kind(ranker, deadline)
        offer = _predict_next_word(ranker, _MAX_WORDS, deadline)
        if offer and word_count >= _MIN_INVOKED_WORDS:
            word_probability *= offer.probability
        if not offer or sum(punctuation.values()) >= word_probability:
            return text + ("" if ranker.context.following else max(punctuation, key=punctuation.__getitem__))
        text, word = f"{text} {offer.word}", offer.word
    return text


def _predict_next_word(ranker: Ranker, search_size: int, deadline: Deadline) -> Offer | None:
    """Return the first of the `search_size` likeliest words that may continue ghost text.

    A chain of one document's bigrams would rebuild its sentences. So other documents take part only if
    several of them hold the whole trigram.
    """
    for offer in islice(ranker.iterate_offers("", 1, deadline), search_size):
        if _equals_next(ranker.context, offer.word):
            break
        if _allows_inline(ranker, offer.word, ""):
            if (context := ranker.context.restrict_to_trigram(offer.word)) is ranker.context:
                return offer
            return _predict_next_word(Ranker(context, ranker.word_filter), search_size, deadline)
    return None


def _predict_token_kind(ranker: Ranker, deadline: Deadline) -> tuple[float, dict[str, float]]:
    """Return the probability that a word comes next, and that of each punctuation mark."""
    context = ranker.context
    if context.sources.neural and (prediction := ranker.rank("", deadline).prediction):
        return prediction.word_start_probability, prediction.punctuation_probabilities
    return context.model.word_probability, {
        mark: context.model.get_probability(mark) for mark in PUNCTUATION_MARKS
    }


def _allows_inline(ranker: Ranker, word: str, prefix: str) -> bool:
    tokens = [token.lower() for token in (*ranker.context.tokens[-_MAX_WORDS:], word)]
    runs = [tokens[start : start + _LOOP_LENGTH] for start in range(len(tokens) - _LOOP_LENGTH)]
    is_loop = not prefix and tokens[-_LOOP_LENGTH:] in runs
    is_duplicate = is_loop or _equals_next(ranker.context, word)
    return not is_duplicate and ranker.policy.allows_inline(word.lower(), to_lower_case(prefix))


def _equals_next(context: PredictionContext, word: str) -> bool:
    return bool(context.following) and word.lower() == context.following[0].lower()


def _cut_before_following(context: PredictionContext, continuation: str) -> str:
    """Cut `continuation` at the token after the cursor, or at punctuation, which that text supplies."""
    if not context.following:
        return continuation
    return regex.split(rf"(?i)\W*\b{regex.escape(context.following[0])}\b|\s?[,.;:!?](?!\w)", continuation)[0]
