"""Corrections of a word that is already written: the one around the cursor, or one before it."""

from collections.abc import Iterator
from math import exp

import regex

from nextword_lsp.model.scoring import score_spellings
from nextword_lsp.ranking.candidate import Candidate
from nextword_lsp.ranking.corrections import find_corrections
from nextword_lsp.ranking.ranker import (
    MIN_CORRECTION_PROBABILITY,
    Offer,
    Ranker,
    is_written_as,
    normalize_prefix,
)
from nextword_lsp.sources.misspellings import CONCLUSIVE_SCORE, find_intended_word
from nextword_lsp.text.buffer import BufferPosition, TextBuffer
from nextword_lsp.text.case import CasePosition
from nextword_lsp.text.cursor import Cursor, tokenize_following
from nextword_lsp.text.segmentation import normalize_newlines
from nextword_lsp.text.tokens import normalize, to_lower_case

# A word that the model lacks has this factor, times a power of its letters' probability.
_NEW_WORD_FACTOR, _SPELLING_EXPONENT = 1e-5, 0.5
_MIN_CAPITALIZATION_RATE = 0.95
_MAX_SEARCHED_WORDS = 60
_WORD = regex.compile(r"(?r)\b\p{L}(?:[\w'’´]*\w)?\b")


def correct_word(ranker: Ranker, word: str, min_joint_probability: float = 0) -> list[Offer]:
    """Return the corrections of the complete, unknown `word`, likeliest first. `ranker` is for its position.

    Their probabilities leave out that of `word` being right.
    """
    context, lower = ranker.context, to_lower_case(word)
    if context.sources.language.is_unsupported and not context.sources.language.is_only_model:
        return []

    def get_right_ratio(last_word: str) -> float:
        return exp(context.right_context.get_log_ratio(last_word)) if context.right_context else 1

    corrections = find_corrections(context, word, min_joint_probability, is_complete=True)
    weights = {
        each: joint * get_right_ratio(each.continuation.strip() or each.text)
        for each, joint in corrections.items()
    }
    own_weight = _NEW_WORD_FACTOR * 10 ** (
        _SPELLING_EXPONENT * score_spellings(context.ngrams.vocabulary, lower)
    )
    total = sum(weights.values()) + own_weight * get_right_ratio(lower)
    offers = (
        ranker.build_offer(candidate, word, weight / total)
        for candidate, weight in sorted(weights.items(), key=lambda item: -item[1])
        if weight / total >= MIN_CORRECTION_PROBABILITY
    )
    return list({offer.text: offer for offer in offers if offer and offer.text != word}.values())


def correct_word_at_cursor(ranker: Ranker, cursor: Cursor, insertions: list[Offer]) -> list[Offer]:
    """Return the corrections of the word around `cursor` that are likelier than the first of `insertions`.

    An insertion joins the word's two halves, or is a new word before the second.
    """
    if not (cursor.prefix and cursor.suffix[:1].isalpha()):
        return []
    word, suffix = normalize(cursor.prefix + cursor.suffix), normalize(cursor.suffix)
    context = ranker.context.with_following(tokenize_following(cursor.text_after))
    stem = context.profile.split_clitics(to_lower_case(word))[1]
    if context.is_recognized(word) or context.is_recognized(stem):
        return []
    min_probability = 0.0
    if insertions:
        first, model = insertions[0].word, context.ngrams.model
        min_probability = context.model.get_probability(first)
        if not first[len(cursor.prefix) :].endswith(suffix):
            history = [*context.model.context_ids, model.vocabulary.get_id(first)]
            min_probability *= model.compute_probability(history, model.vocabulary.get_id(suffix))
    offers = correct_word(Ranker(context, ranker.word_filter), word, min_probability)
    return [offer._replace(replaces_suffix=True) for offer in offers]


def find_replacement(ranker: Ranker, written: str) -> str:
    """Return the correction of the word `written` if it is likelier to be wrong than right, else ""."""
    context, word = ranker.context, normalize_prefix(written)
    lower = to_lower_case(word)
    stem = context.profile.split_clitics(lower)[1]
    if context.is_recognized(lower) or context.is_recognized(stem):
        # Only its case or its apostrophe is corrected. A capital is added only if the word always has one.
        vocabulary, is_listed = context.ngrams.vocabulary, stem in context.sources.dictionaries
        rate = vocabulary.capital_shares.item(vocabulary.get_id(stem)) / 255
        if written.islower() and "´" not in written and not is_listed and rate < _MIN_CAPITALIZATION_RATE:
            return ""
        offer = ranker.build_offer(Candidate(lower, stem), word, 1)
        is_changed = offer and to_lower_case(offer.text) == lower and not is_written_as(offer.text, written)
        return offer.text if offer and is_changed else ""
    is_name = word[0].isupper() and context.position is CasePosition.INSIDE
    use_count = context.count_uses(lower)  # Elsewhere.
    if use_count and not ranker.policy.is_misspelling(lower, use_count + 1):
        return ""
    if is_name and find_intended_word(lower, True, context.ngrams).score <= CONCLUSIVE_SCORE:
        return ""
    offers = correct_word(ranker, word)
    return offers[0].text if sum(offer.probability for offer in offers) > 0.5 else ""


def iterate_word_ends(buffer: TextBuffer, position: BufferPosition) -> Iterator[BufferPosition]:
    """Yield the end of each recent word that starts before `position`, the last first, except secrets."""
    remaining_count = _MAX_SEARCHED_WORDS
    for index in range(position.segment_index + 1)[::-1][:2]:
        text, prose = buffer.segments[index].text, buffer.get_redacted_prose(index)
        for match in _WORD.finditer(text):
            is_before = index < position.segment_index or match.start() < position.offset
            if is_before and prose.startswith(match[0], len(normalize_newlines(text[: match.start()]))):
                yield buffer.get_position(index, match.end())
                if not (remaining_count := remaining_count - 1):
                    return
