"""Candidates that a language's rules derive: compounds, verbs with pronouns, and keyboard spellings."""

import re
from collections.abc import Iterator
from functools import lru_cache
from heapq import nlargest
from math import log

from nextword_lsp.languages.profile import LanguageProfile
from nextword_lsp.model.vocabulary import UNKNOWN_ID
from nextword_lsp.ranking.candidate import Candidate, Source
from nextword_lsp.ranking.context import PredictionContext
from nextword_lsp.ranking.truecasing import Truecaser
from nextword_lsp.sources.ngram import NgramSource
from nextword_lsp.text.tokens import fold, matches_prefix, normalize, to_lower_case

_MIN_MODIFIER_LENGTH, _MIN_HEAD_LENGTH = 3, 4
_MIN_BOUND_MODIFIER_COUNT = 5  # The known compounds that establish a modifier which is no word: "Schul".
_COMPOUND_SAMPLE_SIZE = 24
_NEW_COMPOUND_PROBABILITY = 0.12  # That a noun or an adjective is a compound which the model lacks.
_MAX_SPLITS = 2
_PRONOUN_PROBABILITY = 0.01  # That a verb form has a given pronoun. Each is one syllable.
_KEYBOARD_SPELLING_PROBABILITY = 0.1
_VOWEL_RUN = re.compile("[aeiou]+")

# A lower-case word, the known word that the sources score in its place, and P(word | that stem).
type _Formation = tuple[str, str, float]


def form_words(context: PredictionContext, prefix: str, count: int) -> dict[str, Candidate]:
    """Return the derived candidates for `prefix`, by their text. The first derivation of a text is kept."""
    lower = to_lower_case(prefix)
    formations = [
        *_form_variants(context, lower, count // 2),
        *_form_compounds(context, prefix, count),
        *_attach_pronouns(context, lower),
    ]
    return {
        word: Candidate(word, word, Source.CORRECTION, log(_KEYBOARD_SPELLING_PROBABILITY))
        for word in _expand_keyboard_spellings(context, prefix, count)
    } | {
        text: Candidate(text, stem, Source.FORMATION, 0, log(probability))
        for text, stem, probability in reversed(formations)
        if text not in context.ngrams.vocabulary
    }


def _expand_keyboard_spellings(context: PredictionContext, prefix: str, count: int) -> Iterator[str]:
    """Yield the known words that `prefix` spells without their ligature or apostrophe."""
    lower = to_lower_case(prefix)
    expansions = {lower}
    for pattern, replacement in context.profile.keyboard_spellings.items():
        expansions |= {re.sub(pattern, replacement, each) for each in expansions}
    for expanded in sorted(expansions - {lower}):
        yield from context.model.get_top_words(_copy_capital(prefix, expanded), count // 2)


def _form_variants(context: PredictionContext, prefix: str, count: int) -> Iterator[_Formation]:
    """Yield the user's regional spellings that have parted from the model's within `prefix`: "grüs"."""
    truecaser, vocabulary = Truecaser(context), context.ngrams.vocabulary
    pairs = [
        pair for pair in context.profile.dialects.find_diverged_pairs(prefix) if pair[0] not in vocabulary
    ]
    for word, stem in nlargest(count, pairs, lambda pair: context.model.get_probability(pair[1])):
        if stem in vocabulary and truecaser.respell(stem, prefix) == word:
            yield word, stem, 1


def _form_compounds(context: PredictionContext, prefix: str, count: int) -> Iterator[_Formation]:
    """Split `prefix` into a modifier and the start of a head. The head decides gender, number and case."""
    if not context.profile.linking_elements or not prefix.isalpha():
        return
    lower, vocabulary = to_lower_case(prefix), context.ngrams.vocabulary
    # New compounds start with a modifier about as often as the vocabulary's words do.
    scale = _NEW_COMPOUND_PROBABILITY / len(vocabulary)
    splits = []
    for length in range(_MIN_MODIFIER_LENGTH, len(lower)):
        if weight := _get_modifier_weight(context, lower[:length]):
            head_prefix = _copy_capital(prefix, lower[length:])
            mass = weight * context.model.match_prefix(head_prefix).total_mass
            splits.append((mass, length, weight, head_prefix))
    truecaser = Truecaser(context)
    for _, length, weight, head_prefix in sorted(splits, reverse=True)[:_MAX_SPLITS]:
        heads = [*context.model.get_top_words(head_prefix, count)]
        if context.cache:
            heads += context.cache.get_top_words(lower[length:], count // 3)
        for head in heads:
            if _is_head(context, head, prefix[0].isupper()) and head != lower[:length]:
                text = lower[:length] + truecaser.respell(head, lower[length:])
                yield text, head, min(weight * scale, 1)


def _is_head(context: PredictionContext, word: str, is_capitalized: bool) -> bool:
    vocabulary = context.ngrams.vocabulary
    word_id = vocabulary.get_id(word)
    return (
        len(word) >= _MIN_HEAD_LENGTH
        and word_id != UNKNOWN_ID
        and word not in context.profile.stop_words
        and (not is_capitalized or vocabulary.get_surface_form(word_id)[0].isupper())
    )


def _get_modifier_weight(context: PredictionContext, modifier: str) -> float:
    """Return the smoothed count of the known compounds that start with `modifier`; 0 if none can."""
    if modifier in context.profile.stop_words:
        return 0
    compound_count = _count_compounds(context.ngrams, modifier)
    if compound_count >= _MIN_BOUND_MODIFIER_COUNT:
        return compound_count
    words = _remove_linking_elements(modifier, context.profile)
    if any(map(context.is_known, words)):
        return compound_count + 1
    return float(any(_is_compound(context.ngrams, word) for word in words))


def _remove_linking_elements(modifier: str, profile: LanguageProfile) -> set[str]:
    words = {modifier.removesuffix(element) for element in ("", *profile.linking_elements)}
    return {word for word in words if len(word) > _MIN_MODIFIER_LENGTH} - profile.stop_words


@lru_cache(maxsize=4096)
def _count_compounds(ngrams: NgramSource, modifier: str) -> float:
    """Estimate from a sample how many known words are `modifier` and a known head."""
    vocabulary = ngrams.vocabulary
    ids = range(len(vocabulary))[vocabulary.find_prefix_range(modifier)]
    sample = [*map(ngrams.get_word, ids[:: len(ids) // _COMPOUND_SAMPLE_SIZE + 1])]
    heads = (word[len(modifier) :] for word in sample if word.startswith(modifier))
    return (
        sum(len(head) >= _MIN_HEAD_LENGTH and head in vocabulary for head in heads)
        * len(ids)
        / max(len(sample), 1)
    )


@lru_cache(maxsize=4096)
def _is_compound(ngrams: NgramSource, word: str) -> bool:
    return any(
        word[length:] in ngrams.vocabulary and _count_compounds(ngrams, word[:length]) > 0
        for length in range(_MIN_MODIFIER_LENGTH, len(word) - _MIN_HEAD_LENGTH + 1)
    )


def _attach_pronouns(context: PredictionContext, prefix: str) -> Iterator[_Formation]:
    """Split `prefix` into a verb form and the start of its pronouns."""
    profile, letters = context.profile, fold(prefix)
    for length in range(_MIN_HEAD_LENGTH, len(letters) + 1) if profile.attached_pronouns else ():
        host = letters[:length]
        pronouns = [pronoun for pronoun in profile.attached_pronouns if pronoun.startswith(letters[length:])]
        for pattern, stem_suffix in profile.pronoun_hosts.items() if pronouns else ():
            match = re.fullmatch(pattern, host)
            if not match or not context.is_known(stem := host + stem_suffix):
                continue
            if any(
                map(context.is_known, {match["root"] + suffix for suffix in profile.verb_suffixes} - {stem})
            ):
                texts = (_mark_stress(match, host + pronoun) for pronoun in sorted(pronouns))
                yield from (
                    (text, stem, _PRONOUN_PROBABILITY ** len(_VOWEL_RUN.findall(text, length)))
                    for text in texts
                    if matches_prefix(text, prefix)
                )


def _mark_stress(host: re.Match[str], word: str) -> str:
    """Add an acute accent to the group "stress" of `host`, if two syllables follow it in `word`."""
    if "stress" not in host.re.groupindex or len(_VOWEL_RUN.findall(word, host.start("stress"))) < 3:
        return word
    return normalize(f"{word[: host.end('stress')]}\u0301{word[host.end('stress') :]}")


def _copy_capital(source: str, target: str) -> str:
    return target.capitalize() if source[0].isupper() else target
