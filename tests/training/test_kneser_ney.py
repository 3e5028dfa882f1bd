import lzma
import math
import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from support.training import generate_random_lines, train_on_texts

from nextword_lsp.arrays import argsort_rows, find_top_k, lexsort_columns
from nextword_lsp.sources.ngram import NextTokenDistribution, NgramSource
from nextword_lsp.training import count
from nextword_lsp.training.config import TrainingConfig
from nextword_lsp.training.smooth import KneserNey


class ReferenceKneserNey:
    """Chen and Goodman's formulas with dictionaries: slow, but easy to verify."""

    def __init__(self, lines, order):
        raw = Counter()
        for line in lines:
            tokens = ["<s>", *line.split(), "</s>"]
            raw.update(
                tuple(tokens[i : i + n]) for n in range(1, order + 1) for i in range(len(tokens) - n + 1)
            )
        del raw["<s>",]
        predecessor_counts = Counter(ngram[1:] for ngram in raw if len(ngram) > 1)
        self.successors, counts_of_counts = defaultdict(dict), defaultdict(Counter)
        for ngram, frequency in raw.items():
            adjusted = frequency if len(ngram) == order or ngram[0] == "<s>" else predecessor_counts[ngram]
            self.successors[ngram[:-1]][ngram[-1]] = adjusted
            counts_of_counts[len(ngram)][adjusted] += 1
        self.discounts = {
            n: [0, *KneserNey().compute_discounts(count_of_counts)]
            for n, count_of_counts in counts_of_counts.items()
        }
        self.words = [*self.successors[()], "<unk>"]

    def compute_probability(self, context, word):
        lower = self.compute_probability(context[1:], word) if context else 1 / len(self.words)
        if not (counts := self.successors.get(context)):
            return lower
        discount = self.discounts[len(context) + 1]
        freed = sum(discount[min(frequency, 3)] for frequency in counts.values())
        word_count = counts.get(word, 0)
        return (word_count - discount[min(word_count, 3)] + freed * lower) / sum(counts.values())


def sample_contexts(lines, order, seed):
    rng = random.Random(seed)
    for line in rng.sample(lines, 30):
        tokens = ["<s>", *line.split()[: rng.randrange(6)], *rng.choice([[], [], ["axe"], ["never"]])]
        yield tuple(tokens[1 - order :])


def test_probabilities_match_worked_example():
    model = train_on_texts(
        ["a b\na b\na c"], TrainingConfig(order=2, each_line=True, method=KneserNey(discount=0.5))
    )

    def compute_probability(context, word):
        return model.compute_probability(model.encode_context(context), model.vocabulary.get_id(word))

    # a, b and c each follow one word and the end follows two: 5 in all, over 4 tokens and <unk>.
    # P(b) = (1 - 0.5) / 5 + (4 * 0.5 / 5) / 5 = 0.18, and P(<unk>) = 0.08.
    assert compute_probability(["zzz"], "b") == pytest.approx(0.18)
    assert compute_probability(["zzz"], "zzz") == pytest.approx(0.08)
    # After a: b twice and c once. P(b | a) = 1.5 / 3 + (2 * 0.5 / 3) * 0.18, and P(a | a) = 0.18 / 3.
    assert compute_probability(["a"], "b") == pytest.approx(0.56)
    assert compute_probability(["a"], "a") == pytest.approx(0.06)


def test_discounts():
    # Y = 100 / (100 + 2 * 50) = 0.5, so D1 = 1 - 2Y * 50/100, D2 = 2 - 3Y * 20/50, D3 = 3 - 4Y * 10/20.
    assert KneserNey().compute_discounts(Counter({1: 100, 2: 50, 3: 20, 4: 10})) == pytest.approx(
        [0.5, 1.4, 2]
    )
    assert KneserNey().compute_discounts(Counter({1: 7})) == [0.5, 1, 1.5]


@pytest.mark.parametrize("order", [2, 3, 4, 5])
@pytest.mark.parametrize("partition_size", [100, 10**6])
def test_probabilities_and_top_k_match_the_reference(order, partition_size, monkeypatch):
    monkeypatch.setattr(count, "MAX_PARTITION_TOKENS", partition_size)
    lines = generate_random_lines(order)
    model, reference = (
        train_on_texts(["\n".join(lines)], TrainingConfig(order=order, each_line=True)),
        ReferenceKneserNey(lines, order),
    )
    ids = [model.vocabulary.get_id(word.replace("</s>", "<s>")) for word in reference.words]
    for context in sample_contexts(lines, order, seed=0):
        expected = {word: reference.compute_probability(context, word) for word in reference.words}
        scores = model.compute_distribution(model.encode_context(context))
        assert scores[ids] == pytest.approx(list(expected.values()), rel=1e-5)
        assert model.compute_probability(model.encode_context(context), ids[3]) == pytest.approx(
            scores[ids[3]], rel=1e-5
        )
        for prefix in ("", "a", "by"):
            top = NextTokenDistribution(NgramSource(model), context, False).get_top_words(prefix, 4)
            ranked = sorted(
                (p for word, p in expected.items() if word.isalpha() and word.startswith(prefix)),
                reverse=True,
            )
            assert [expected[word] for word in top] == pytest.approx(ranked[:4], rel=1e-5)


@pytest.mark.parametrize(
    ("limits", "tolerance"),
    [({}, 1e-5), ({"min_count": 2}, 1e-5), ({"max_words": 10}, 1e-5), ({"max_bytes": 25_000}, 0.03)],
)
def test_sums_to_one(limits, tolerance):
    lines = generate_random_lines(7, 2000)
    model = train_on_texts(["\n".join(lines)], TrainingConfig(each_line=True, **limits))
    for context in sample_contexts(lines, 4, seed=1):
        assert model.compute_distribution(model.encode_context(context)).sum() == pytest.approx(
            1, abs=tolerance
        )


def test_agrees_with_kenlm(shared):
    model = train_on_texts([(shared / "reference/train.tok").read_text()], TrainingConfig(max_bytes=None))
    assert model.ngram_counts == [4637 - 1, 27957, 44237, 48253]  # <s> and </s> are one token here.
    with lzma.open(shared / "reference/lmplz-order4.arpa.xz", "rt") as arpa:
        entries = [line.rstrip("\n").split("\t") for line in arpa if "\t" in line]
    for log_probability, ngram, *backoff in entries:
        ids = [model.vocabulary.get_id(token.replace("</s>", "<s>")) for token in ngram.split()]
        if ngram != "<s>":
            assert (
                abs(math.log10(model.compute_probability(ids[:-1], ids[-1])) - float(log_probability)) < 1e-4
            )
        if backoff and not ngram.endswith(("</s>", "<unk>")):
            level, node = list(model.match_context(ids))[len(ids) - 1]
            assert abs(math.log10(level.backoffs.get_value(node)) - float(backoff[0])) < 1e-4


def test_array_helpers_match_numpy_sorting():
    rng = np.random.default_rng(0)
    for size in (1, 30, 5000, 70_000):
        scores = rng.integers(0, rng.choice([2, 50, 10**6]), size).astype(np.float32)
        assert find_top_k(scores, 7).tolist() == [
            i for i in np.argsort(-scores, kind="stable")[:7] if scores[i] > 0
        ]
        for limit in (3, 2**30):
            columns = list(rng.integers(0, limit, (4, size), np.uint32))
            order = np.lexsort(columns[::-1])
            assert np.array_equal(argsort_rows(columns), order)
            assert np.array_equal(lexsort_columns(columns), [column[order] for column in columns])
