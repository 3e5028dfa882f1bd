"""The error model against a plain implementation, and the estimation of its rules."""

import random
from functools import cache
from math import inf, log

import pytest

from nextword_lsp.errors import NextwordError
from nextword_lsp.fitting.error_model import estimate_rules, read_misspellings
from nextword_lsp.fitting.misspellings import Misspeller
from nextword_lsp.spelling import error_model
from nextword_lsp.spelling.error_model import classify_edit, load_rules, score_typos


def compute_reference_cost(typed, intended):
    """The cheapest partition into rules, by recursion. As in `_align`, two deletions are never adjacent."""
    rules = load_rules()

    def get_rule_cost(source, target):
        has_base_rate = not {*source, *target} & {"^", "$"}
        rate = rules.rates.get(target, {}).get(source, 0)
        rate += rules.base_rates.get(classify_edit(source, target), 0) * has_base_rate
        return 0 if source == target else -log(rate) if rate else inf

    @cache
    def get_cost(typed, intended, may_delete):
        costs = (
            get_rule_cost(intended[:source_length], typed[:target_length])
            + get_cost(typed[target_length:], intended[source_length:], target_length > 0)
            for source_length in range(min(len(intended), 2) + 1)
            for target_length in range(min(len(typed), 2) + 1)
            if target_length or (source_length and may_delete)
        )
        return min(costs, default=inf) if typed or intended else 0

    return get_cost(f"^{typed}$", f"^{intended}$", False)


def test_the_vectorized_alignment_equals_the_reference():
    rng, misspeller = random.Random(0), Misspeller()
    words = ["receive", "the", "knowledge", "phone", "accommodate", "said"]
    for _ in range(30):
        typed = misspeller.misspell_word(word := rng.choice(words), rng)
        _, whole_costs = error_model._align(typed, words)
        cost = whole_costs[len(word) + 2, words.index(word)]
        assert cost == pytest.approx(compute_reference_cost(typed, word), abs=1e-3), typed


@pytest.mark.parametrize(
    ("typed", "likelier", "other"),
    [
        ("fone", "phone", "bone"),
        ("kiero", "quiero", "hierro"),
        ("f8nd", "find", "fond"),
        ("thhhhhhank", "thank", "shank"),
        ("пирвет", "привет", "портвейн"),
        ("farmaci", "pharmacie", "formation"),
    ],
)
def test_a_likely_error_outscores_an_unlikely_one(typed, likelier, other):
    first, second = score_typos(typed, [likelier, other]).log_probabilities
    assert first > second


def test_a_prefix_is_scored_unless_the_word_is_complete():
    as_prefix, as_word = (score_typos("elefa", ["elephantine"], flag) for flag in (False, True))
    assert as_prefix.is_whole_word.tolist() == [False] and as_prefix.phonetic_distances.tolist() == [0]
    assert as_prefix.log_probabilities[0] > as_word.log_probabilities[0] + 5


def test_a_rule_is_its_discounted_count_over_the_smoothed_occurrences():
    rules = estimate_rules([("fone", "phone"), ("foto", "photo"), ("graphh", "graph"), ("alot", "a lot")])
    assert rules["rates"]["f"]["ph"] == pytest.approx((2 - 0.5) / (3 + 20), rel=0.01)
    assert rules["base_rates"]["missing_space"] == 0.25


def test_a_tenth_of_the_misspellings_is_held_out_with_all_its_copies(tmp_path):
    (path := tmp_path / "errors.tsv").write_text("".join(f"typo{n}\tword\n" for n in range(1000)) * 2)
    fitted, held_out = read_misspellings(path)
    assert 140 < len(held_out) < 260 and len(fitted) + len(held_out) == 2000
    assert set(fitted).isdisjoint(held_out)
    path.write_text("teh\tthe\nno tab\n")
    with pytest.raises(NextwordError, match=r"errors\.tsv:2"):
        read_misspellings(path)
