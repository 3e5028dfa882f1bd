"""The error model, P(typed | intended), as in Brill and Moore (2000), with a penalty for a different sound.

A rule replaces up to MAX_RULE_LENGTH intended characters. `fitting/error_model.py` estimates the rules.
"""

import json
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import repeat
from math import log
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nextword_lsp.arrays import Flags, Floats, Ints
from nextword_lsp.spelling.keys import (
    ADJACENT_KEYS,
    collapse_held_keys,
    convert_all_to_keys,
    convert_to_keys,
    get_phonetic_key,
    get_phonetic_keys,
)

RULES_PATH = Path(__file__).with_name("error_model.json")
MAX_RULE_LENGTH = 2
START, END = "^", "$"
ERROR_RATE = 0.02  # The prior probability that a word is misspelled. The rules assume that it is.
WHOLE_WORD_FACTOR = 30  # A prefix is likelier to be the whole word than any one of its proper prefixes.
MAX_TYPO_PROBABILITY = 0.03  # Of nearly any misspelling, so it bounds the priors that are worth searching.
_PHONETIC_EDIT_COST = 1.0  # In nats, as all costs are.
_STRAY_MARK_COST = 6.0
_HOMOPHONE_COST_FACTOR = 0.8
_IMPOSSIBLE = 1000.0
_MAX_SCORED_LENGTH, _MAX_OMITTED_LETTERS = 48, 5
_MAX_LOG_PROBABILITY = log(0.5)

# Intended characters are coded in 64 symbols. Other scripts share the upper 32, and get only the base rates.
_LATIN = f"\0{START}{END} abcdefghijklmnopqrstuvwxyz"
_RADIX = 64
_SYMBOLS = np.array(
    [_LATIN.index(chr(code)) if chr(code) in _LATIN else 32 + code % 32 for code in range(128)]
)
_LETTERS = _LATIN[4:] + "".join(map(chr, range(0x430, 0x450)))  # One letter for each symbol.


class TypoScores(NamedTuple):
    """How well some words explain one typed string."""

    log_probabilities: Floats
    is_whole_word: Flags  # Otherwise the string is a likelier misspelling of a proper prefix.
    phonetic_distances: Ints


def classify_edit(intended: str, typed: str) -> str:
    """Return the kind of the rule `intended` -> `typed`, or "" if it has no base rate."""
    match len(intended), len(typed):
        case 1, 0:
            return "deletion" * intended.isalpha()
        case 0, 1:
            return "insertion"
        case 1, 1:
            return "adjacent_substitution" if intended + typed in ADJACENT_KEYS else "substitution"
        case 1, 2 if typed == 2 * intended:
            return "repetition"
        case 1, 2 if intended in typed and typed in ADJACENT_KEYS:
            return "adjacent_insertion"
        case 2, 2 if intended == typed[::-1]:
            return "transposition"
    return ""


def score_typos(typed: str, words: Sequence[str], is_complete: bool = False) -> TypoScores:
    """Score the lower-case `typed` as a misspelling of each word, or of its start unless `is_complete`."""
    from rapidfuzz.distance import OSA  # Imported lazily, for a faster server start.

    keys = collapse_held_keys(convert_to_keys(typed))[:_MAX_SCORED_LENGTH]
    intended = convert_all_to_keys(words)
    lengths = np.array([*map(len, intended)])
    prefix_costs, whole_costs = _align(keys, intended)
    costs = whole_costs[np.minimum(lengths + 2, len(whole_costs) - 1), np.arange(len(words))]
    costs -= log(WHOLE_WORD_FACTOR)
    is_whole_word = np.ones(len(words), np.bool_)
    if not is_complete:
        best_costs = prefix_costs.min(axis=0)
        is_whole_word, costs = costs <= best_costs, np.minimum(costs, best_costs)
        lengths = np.where(is_whole_word, lengths, prefix_costs.argmin(axis=0) - 1)
    sound = get_phonetic_key(keys)
    sounds = get_phonetic_keys(
        [word[:length] for word, length in zip(intended, lengths.tolist(), strict=True)]
    )
    distances = np.array([*map(OSA.distance, repeat(sound), sounds)])
    if sound:
        offsets = log(WHOLE_WORD_FACTOR) * is_whole_word
        costs = (costs + offsets) * np.where(distances, 1, _HOMOPHONE_COST_FACTOR) - offsets
    # The alignment ignores apostrophes and diacritics, but few people type one that the word lacks.
    if marks := {character for character in typed if convert_to_keys(character) != character}:
        costs = costs + _STRAY_MARK_COST * np.array([len(marks.difference(word)) for word in words])
    # Even a missing apostrophe or diacritic, which costs nothing to align, is less likely than no error.
    log_probabilities = np.minimum(
        log(ERROR_RATE) - costs - _PHONETIC_EDIT_COST * distances, _MAX_LOG_PROBABILITY
    )
    return TypoScores(log_probabilities, is_whole_word, distances)


def get_missing_space_probability() -> float:
    """Return the probability of omitting the space between two words, weighted as a whole word."""
    return ERROR_RATE * WHOLE_WORD_FACTOR * load_rules().base_rates["missing_space"]


def _align(keys: str, words: list[str]) -> tuple[Floats, Floats]:
    """Return the least cost of typing `keys`, and of typing `keys` and END, for each prefix of each word.

    A column is a word between START and END, and a row is the length of its prefix.
    """
    height = min(max(map(len, words)), len(keys) + _MAX_OMITTED_LETTERS) + 3
    codes = np.array([f"{START}{word}{END}" for word in words], f"U{height - 1}").view(np.uint32)
    symbols = np.zeros((height, len(words)), np.intp)
    symbols[1:] = _encode_symbols(codes).reshape(len(words), -1).T
    # The index in a cost table of the 0, 1 and 2 characters that end each prefix.
    grams = np.zeros((MAX_RULE_LENGTH + 1, *symbols.shape), np.intp)
    grams[1], grams[2, 1:] = _RADIX + symbols, (symbols[:-1] + 2) * _RADIX + symbols[1:]
    typed = f"{START}{keys}{END}"
    # The table has MAX_RULE_LENGTH rows of padding. `sources[i, n]` is `table[i]` moved down by `n` rows.
    table = np.full((len(typed) + 1, height + MAX_RULE_LENGTH, len(words)), _IMPOSSIBLE, np.float32)
    table[0, MAX_RULE_LENGTH] = 0
    step, row_step, _ = table.strides
    shape, strides = (len(table), *grams.shape), (step, -row_step, *table.strides[1:])
    sources = np.ndarray(shape, table.dtype, table, MAX_RULE_LENGTH * row_step, strides)
    deletion_costs = _get_costs("").take(grams[1:])
    for end in range(1, len(typed) + 1):
        totals = sources[end - 1] + _get_costs(typed[end - 1]).take(grams)
        if end > 1:
            np.minimum(totals, sources[end - 2] + _get_costs(typed[end - 2 : end]).take(grams), out=totals)
        row = np.minimum.reduce(totals, out=table[end, MAX_RULE_LENGTH:])
        np.minimum(row, np.minimum.reduce(sources[end, 1:] + deletion_costs), out=row)
    return table[-2, MAX_RULE_LENGTH:], table[-1, MAX_RULE_LENGTH:]


def _encode_symbols(codes: Ints) -> Ints:
    return np.where(codes < len(_SYMBOLS), _SYMBOLS.take(codes, mode="clip"), codes & 31 | 32)


def _get_gram_index(gram: str) -> int:
    symbols = [_LATIN.index(each) if each in _LATIN else 32 + ord(each) % 32 for each in gram]
    return (len(gram) + sum(symbols[:-1])) * _RADIX + sum(symbols[-1:])


@lru_cache(maxsize=256)  # Of 17 kB each.
def _get_costs(typed: str) -> Floats:
    """Return the cost of typing `typed` in place of each string, by `_get_gram_index`."""
    rules, costs = load_rules(), np.full((_RADIX + 2) * _RADIX, _IMPOSSIBLE, np.float32)
    rates: dict[str, float] = {}
    if START not in typed and END not in typed:
        others = (*typed, typed[::-1]) if len(typed) == 2 else ("", *_LETTERS)
        rates = {other: rules.base_rates.get(classify_edit(other, typed), 0) for other in others}
    for intended, rate in rules.rates.get(typed, {}).items():
        rates[intended] = rates.get(intended, 0) + rate
    for intended, rate in rates.items():
        if rate:
            costs[_get_gram_index(intended)] = -log(rate)
    if typed:
        costs[_get_gram_index(typed)] = 0
    return costs


class Rules(NamedTuple):
    """The contents of RULES_PATH."""

    base_rates: dict[str, float]  # By `classify_edit`; added to the rate of each rule of that kind.
    rates: dict[str, dict[str, float]]  # By typed string, then by intended string.


@cache
def load_rules() -> Rules:
    return Rules(**json.loads(RULES_PATH.read_text("utf-8")))
