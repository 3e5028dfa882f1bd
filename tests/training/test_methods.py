"""Each smoothing method against worked-out values or nltk, and the search for interpolation weights."""

import math
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from nltk import FreqDist, SimpleGoodTuringProbDist, everygrams, lm
from pytest import approx
from support.training import (
    TEN_LINES,
    expect_failure,
    expect_success,
    generate_synthetic_corpus,
    run_cli,
    score_ngram,
    train_on_texts,
    write_file,
)

from nextword_lsp.api import Predictor
from nextword_lsp.evaluation.perplexity import measure_perplexity
from nextword_lsp.model.file import load_model, save_model
from nextword_lsp.model.trie import Model
from nextword_lsp.training import count
from nextword_lsp.training.config import SourceConfig, TrainingConfig
from nextword_lsp.training.encode import encode_corpus
from nextword_lsp.training.estimate import estimate_model
from nextword_lsp.training.good_turing import compute_good_turing_counts, compute_katz_counts
from nextword_lsp.training.methods import METHODS, Frequency, Interpolated, Katz, StupidBackoff
from nextword_lsp.training.smooth import KneserNey, SmoothingMethod
from nextword_lsp.training.tune import HeldOutSamples, search_weights
from nextword_lsp.training.words import Corpus, build_corpus

SYNTHETIC_TEXT, HELD_OUT = generate_synthetic_corpus(1500), generate_synthetic_corpus(150, seed=1)
NORMALIZED = [KneserNey(0.75), Katz(), Interpolated((0.1, 0.2, 0.3, 0.3, 0.1))]
ALL_METHODS = [*NORMALIZED, StupidBackoff(), Frequency()]
CORPORA = {
    "one word": ("word", {}),
    "no singletons": ("a b a\n" * 9, {}),
    "every word follows": ("a a x\na a\na y a", {"min_word_count": 2}),
    "ten lines": (TEN_LINES, {}),
    "cut-offs": (SYNTHETIC_TEXT, {"min_count": 2, "min_word_count": 3}),
}


def train_with(text: str, method: SmoothingMethod, order: int, **options: int) -> Model:
    return train_on_texts([text], replace(TrainingConfig(order, method, each_line=True), **options))


def encode_texts(*texts: str, weights: tuple[float, ...] = (1,)) -> Corpus:
    return build_corpus(
        encode_corpus([[text] for text in texts], True), [*map(SourceConfig, weights)], TrainingConfig()
    )


def compute_distributions(model: Model, text: str) -> np.ndarray:
    lines = [line.split() for line in [*text.splitlines()[:12], "never seen a the"]]
    contexts = [model.encode_context(words[:end]) for words in lines for end in range(len(words) + 1)]
    return np.array([model.compute_distribution(context) for context in contexts], np.float64)


@pytest.mark.parametrize("order", range(2, 6))
@pytest.mark.parametrize("method", ALL_METHODS, ids=lambda method: method.name)
@pytest.mark.parametrize("corpus", CORPORA)
def test_scores_are_positive_and_probabilities_sum_to_one(
    corpus: str, method: SmoothingMethod, order: int
) -> None:
    text, options = CORPORA[corpus]
    scores = compute_distributions(train_with(text, method, order, **options), text)
    assert ((scores > 0) & (scores <= 1)).all()
    if method.normalized:
        assert scores.sum(axis=1) == approx(1, abs=1e-5)


@pytest.mark.parametrize("order", range(2, 6))
@pytest.mark.parametrize("method", NORMALIZED, ids=lambda method: method.name)
def test_pruned_to_a_size_sums_to_one_within_rounding_to_a_byte(method: SmoothingMethod, order: int) -> None:
    model = train_with(SYNTHETIC_TEXT, method, order, max_bytes=16_000 + 3_000 * order)
    assert 0 < model.ngram_counts[1] < train_with(SYNTHETIC_TEXT, method, 2).ngram_counts[1]
    assert compute_distributions(model, SYNTHETIC_TEXT).sum(axis=1) == approx(1, abs=0.03)


@pytest.mark.parametrize("method", NORMALIZED, ids=lambda method: method.name)
def test_weighted_sources_sum_to_one(method: SmoothingMethod) -> None:
    model = estimate_model(
        encode_texts(SYNTHETIC_TEXT, HELD_OUT, weights=(0.2, 3)), TrainingConfig(3, method)
    )
    assert compute_distributions(model, HELD_OUT).sum(axis=1) == approx(1, abs=1e-5)


@pytest.mark.parametrize("method", ALL_METHODS, ids=lambda method: method.name)
def test_partition_size_does_not_change_probabilities(
    method: SmoothingMethod, monkeypatch: pytest.MonkeyPatch
) -> None:
    whole = compute_distributions(train_with(SYNTHETIC_TEXT, method, 4), SYNTHETIC_TEXT)
    monkeypatch.setattr(count, "MAX_PARTITION_TOKENS", 900)
    assert np.allclose(
        compute_distributions(train_with(SYNTHETIC_TEXT, method, 4), SYNTHETIC_TEXT), whole, rtol=1e-5, atol=0
    )


def test_fixed_discount() -> None:
    model = train_with(TEN_LINES, KneserNey(0.75), 3)
    # "on the" is followed by mat twice, rug and cat.
    assert score_ngram(model, "on the mat") == approx(
        (2 - 0.75) / 4 + 0.75 * 3 / 4 * score_ngram(model, "the mat")
    )


def test_katz_discounts() -> None:
    count_of_counts = Counter({1: 1000, 2: 300, 3: 150, 4: 90, 5: 60, 6: 40, 7: 30})
    adjusted = compute_katz_counts(count_of_counts, np.arange(8))
    # With A = 6 * 40 / 1000 and r* = (r + 1) n[r+1] / n[r], a count becomes (r* - r A) / (1 - A).
    assert adjusted == approx([0, *np.array([0.36, 1.02, 1.68, 10 / 3 - 0.96, 2.8]) / 0.76, 6, 7])
    assert sum(count_of_counts[r] * (r - adjusted[r]) for r in count_of_counts) == approx(count_of_counts[1])


def test_katz_backs_off_with_what_it_discounted() -> None:
    model = train_with("a b\na b\na c\nd", Katz(), 2)  # So small that every count loses a half.
    # Of 11 tokens, with the ends of lines: a 3, b 2, c 1, d 1, end 4.
    assert [score_ngram(model, word) for word in ("b", "d", "<unk>")] == approx(
        [1.5 / 11, 0.5 / 11, 2.5 / 11]
    )
    assert score_ngram(model, "a b") == approx(1.5 / 3)
    assert score_ngram(model, "a d") == approx((1 / 3) / (1 - 2 / 11) * 0.5 / 11)


def build_nltk_estimator(order: int) -> SimpleGoodTuringProbDist:
    lines = (["<s>", *line.split(), "<s>"] for line in SYNTHETIC_TEXT.splitlines())
    grams = (gram for line in lines for gram in everygrams(line[order == 1 :], order, order))
    return SimpleGoodTuringProbDist(FreqDist(grams))


@pytest.mark.parametrize("order", [1, 2, 3])
def test_simple_good_turing_matches_nltk(order: int) -> None:
    reference = build_nltk_estimator(order)
    counts = reference.freqdist()
    examples = {frequency: gram for gram, frequency in counts.items()}
    actual = compute_good_turing_counts(Counter(counts.values()), np.array([*examples]))
    assert actual / counts.N() == approx([*map(reference.prob, examples.values())])


def test_interpolation_is_the_weighted_sum_of_nltks_estimates() -> None:
    model, estimates = (
        train_with(SYNTHETIC_TEXT, Interpolated((0.1, 0.3, 0.6)), 3),
        [*map(build_nltk_estimator, (2, 3))],
    )

    def estimate_with_nltk(context: tuple[str, ...]) -> dict[str, float]:
        reference = estimates[len(context) - 1]
        counts = {gram: frequency for gram, frequency in reference.freqdist().items() if gram[:-1] == context}
        total = reference.freqdist().N()
        return {g[-1]: min(reference.prob(g) * total, r) / sum(counts.values()) for g, r in counts.items()}

    for first, second, word in everygrams(SYNTHETIC_TEXT.splitlines()[0].split(), 3, 3):
        bigram, trigram, unigram = (
            estimate_with_nltk((second,)),
            estimate_with_nltk((first, second)),
            score_ngram(model, word),
        )
        below = 0.1 * unigram + 0.3 * (bigram[word] + (1 - sum(bigram.values())) * unigram)
        expected = below + 0.6 * (trigram[word] + (1 - sum(trigram.values())) * below / 0.4)
        assert score_ngram(model, f"{first} {second} {word}") == approx(expected, rel=1e-5)


def test_stupid_backoff_matches_nltk() -> None:
    lines = [["<s>", *line.lower().split(), "</s>"] for line in TEN_LINES.splitlines()]
    reference = lm.StupidBackoff(0.4, 3)
    grams = ([gram for gram in everygrams(line, 1, 3) if gram != ("<s>",)] for line in lines)
    reference.fit(grams, [word for line in lines for word in line])
    model = train_with(TEN_LINES, StupidBackoff(), 3)
    for context in ("on the", "the cat", "<s> a", "sat on"):
        for word in set(TEN_LINES.lower().split()):
            assert score_ngram(model, f"{context} {word}") == approx(
                reference.score(word, tuple(context.split()))
            )


@pytest.mark.parametrize("weight", [1, 0.01])
def test_frequency_ranks_the_longest_match_first(weight: float, tmp_path: Path) -> None:
    texts = "big red bus\n" * 2 + "red wine\n" * 50 + "tea\n" * 99, "big red door"
    save_model(
        estimate_model(encode_texts(*texts, weights=(1, weight)), TrainingConfig(3, Frequency())),
        tmp_path / "m.nwm",
    )
    suggestions = Predictor(tmp_path / "m.nwm", learn=False, neural=False).suggest("big red ", 4)
    assert [suggestion.word for suggestion in suggestions] == ["bus", "door", "wine", "tea"]


@pytest.mark.parametrize("order", [2, 5])
def test_held_out_metrics_match_the_trained_model(order: int) -> None:
    corpus, held_out = encode_texts(SYNTHETIC_TEXT), encode_corpus([[HELD_OUT]], True)
    method = Interpolated((0.1, 0.2, 0.3, 0.3, 0.1)[:order])
    model = estimate_model(corpus, TrainingConfig(order, method))
    samples = HeldOutSamples.from_corpus(corpus, TrainingConfig(order), held_out, "likelihood")
    assert 10 ** -samples.compute_log_likelihood(method) == approx(
        measure_perplexity(model, held_out).perplexity_known, rel=1e-3
    )

    first, is_correct = model.vocabulary.first_word_id, []
    for words in map(str.split, HELD_OUT.splitlines()):
        for end, word in enumerate(map(model.vocabulary.get_id, words)):
            if word >= first:
                is_correct.append(
                    model.compute_distribution(model.encode_context(words[:end]))[first:].argmax()
                    == word - first
                )
    top1 = HeldOutSamples.from_corpus(corpus, TrainingConfig(order), held_out, "top1").compute_top1(method)
    assert top1 == approx(np.mean(is_correct), abs=0.005)


def test_the_search_beats_a_grid() -> None:
    inputs = encode_texts(SYNTHETIC_TEXT), TrainingConfig(3), encode_corpus([[HELD_OUT]], True)
    grid = [Interpolated((a, b, 10 - a - b)) for a in range(1, 9) for b in range(1, 10 - a)]
    likelihood, top1 = (
        HeldOutSamples.from_corpus(*inputs, "likelihood").compute_log_likelihood,
        HeldOutSamples.from_corpus(*inputs, "top1").compute_top1,
    )
    tuned = search_weights(*inputs, "likelihood")
    assert math.fsum(tuned.weights) == approx(1, abs=0.002)
    assert likelihood(tuned) >= max(map(likelihood, grid)) - 1e-5
    assert top1(search_weights(*inputs, "top1")) >= np.quantile([*map(top1, grid)], 0.75)


@pytest.mark.parametrize("name", METHODS)
def test_each_method_trains_from_the_command_line_and_predicts(name: str, tmp_path: Path) -> None:
    expect_success(
        "train",
        write_file(tmp_path / "a.txt", TEN_LINES),
        "--each-line",
        "--method",
        name,
        "-o",
        tmp_path / "m",
    )
    assert load_model(tmp_path / "m").method == name
    for learn in (False, True):
        assert (
            Predictor(tmp_path / "m", learn=learn, neural=False).suggest("we met in New ")[0].word == "York"
        )


def test_printed_weights_reproduce_the_tuned_model(tmp_path: Path) -> None:
    common = (
        "train",
        write_file(tmp_path / "a.txt", SYNTHETIC_TEXT),
        "--each-line",
        "--method",
        "interpolated",
    )
    stderr = run_cli(
        *common, "--tune-on", write_file(tmp_path / "b.txt", HELD_OUT), "-o", tmp_path / "found"
    ).stderr
    expect_success(*common, *stderr.split()[1:3], "-o", tmp_path / "given")
    assert (tmp_path / "found").read_bytes() == (tmp_path / "given").read_bytes()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--method katz --discount 0.5", "--discount needs --method kneser-ney"),
        ("--discount 1.5", "not a number from 0.001 to 0.999"),
        ("--method interpolated --lambdas 0.1,0.3,0.6", "has 3 weights but the order is 4"),
        ("--method interpolated --tune-for top1", "add --tune-on"),
        ("--method interpolated --tune-on a.txt", "not held out"),
        ("--method interpolated --tune-on other.txt", "no word of the corpus"),
    ],
)
def test_invalid_options_are_rejected(flags: str, message: str, tmp_path: Path) -> None:
    write_file(tmp_path / "a.txt", TEN_LINES)
    write_file(tmp_path / "other.txt", "совсем другие слова")
    assert message in expect_failure("train", "a.txt", "-o", "m", *flags.split(), cwd=tmp_path)
