"""From tokens to words, on explicitly listed distributions."""

import numpy as np
import pytest
from pytest import approx
from support.tiny_neural import write_tokenizer

from nextword_lsp.neural.protocol import NeuralRequest
from nextword_lsp.neural.subwords import SubwordVocabulary
from nextword_lsp.neural.tree import Node
from nextword_lsp.neural.word_ends import WordEnds
from nextword_lsp.neural.words import WordSearch

ROOT_DISTRIBUTION = {" the": 0.3, " The": 0.1, " don": 0.2, " pl": 0.1, " dog": 0.1, ".": 0.2}


WHOLE_WORDS = (" the", " The", " dog", "'t")


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tokenizer")
    return SubwordVocabulary(directory, write_tokenizer(directory / "tokenizer.json"))


def create_search(vocabulary, prefix="", candidates=(), evaluated=None):
    """`evaluated` maps paths such as " pl|ac", parents first, to what the model predicts after them."""
    nodes = {}
    for path, next_probabilities in ({"": ROOT_DISTRIBUTION} | (evaluated or {})).items():
        node = nodes[path] = Node(
            0, None, 0, 0, next_probabilities=np.zeros(len(vocabulary.texts), np.float32)
        )
        for subword, probability in next_probabilities.items():
            node.next_probabilities[vocabulary.texts.index(subword)] = probability
        if path:
            parent, _, subword = path.rpartition("|")
            nodes[parent].children[vocabulary.texts.index(subword)] = node
    rates = [0.99 * (text in WHOLE_WORDS) for text in vocabulary.texts]
    word_ends = WordEnds(rates, rates, vocabulary.inside_word.token_ids)
    request = NeuralRequest("", prefix, candidates, "en")
    return WordSearch(vocabulary, word_ends, nodes[""], True, request)


def get_selected_paths(vocabulary, search):
    search.build_prediction()
    return ["|".join(vocabulary.texts[token] for token in path) for path in search.select_paths(6)]


def test_partial_words_are_omitted_and_selected_for_evaluation(vocabulary):
    search = create_search(vocabulary)
    prediction = search.build_prediction()
    assert set(prediction.word_probabilities) == {"the", "The", "dog"}
    assert prediction.word_start_probability == approx(0.8)
    assert get_selected_paths(vocabulary, search)[:2] == [" don", " pl"]


def test_a_word_probability_includes_its_end_rate(vocabulary):
    evaluated = {
        " pl": {"ac": 0.9, ".": 0.1},
        " pl|ac": {"ode": 1},
        " pl|ac|ode": {" the": 0.5, "-": 0.5},
        " don": {"'t": 0.5, " a": 0.5},
        " don|'t": {".": 1},
    }
    words = create_search(vocabulary, evaluated=evaluated).build_prediction().word_probabilities
    # Each is divided by 0.8, the probability that a word comes at all.
    assert words["placode"] == approx(0.1 * 0.9 / 0.8)
    assert words["don't"] == words["don"] == approx(0.2 * 0.5 / 0.8)
    assert not {"pl", "plac"} & set(words)


def test_probabilities_are_conditioned_on_the_prefix(vocabulary):
    evaluated = {" don": {"'t": 1}, " don|'t": {".": 1}, " dog": {".": 1}}
    assert create_search(
        vocabulary, "do", evaluated=evaluated
    ).build_prediction().word_probabilities == approx({"don't": 2 / 3, "dog": 1 / 3})
    assert create_search(
        vocabulary, "don’", evaluated=evaluated
    ).build_prediction().word_probabilities == approx({"don't": 1})
    assert create_search(
        vocabulary, "dog", evaluated=evaluated
    ).build_prediction().word_probabilities == approx({"dog": 1})


@pytest.mark.parametrize(("prefix", "likelier", "other"), [("t", "the", "The"), ("T", "The", "the")])
def test_either_case_matches_and_the_typed_one_is_favoured(vocabulary, prefix, likelier, other):
    words = create_search(vocabulary, prefix).build_prediction().word_probabilities
    assert words[likelier] > 10 * words[other] > 0


def test_word_ends_are_those_of_the_language(vocabulary):
    def get_rates(language, *texts):
        rates = WordEnds.estimate(vocabulary, language).first_token_rates
        return [rates[vocabulary.texts.index(text)] for text in texts]

    assert [rate > 0.5 for rate in get_rates("en", " the", "The", " don", " pl")] == [
        True,
        True,
        False,
        False,
    ]
    assert [rate > 0.5 for rate in get_rates("fr", " été", " the")] == [True, False]


def test_an_omitted_diacritic_is_likelier_than_an_added_one(vocabulary):
    def get_probability(prefix, word):
        prediction = create_search(
            vocabulary, prefix, evaluated={"": {" été": 0.5, " ete": 0.5}, " été": {".": 1}, " ete": {".": 1}}
        ).build_prediction()
        return prediction.word_probabilities[word]

    assert get_probability("et", "été") == approx(1 / 11)
    assert get_probability("ét", "ete") < 0.001


def test_a_word_does_not_end_before_the_first_byte_of_a_letter(vocabulary):
    first_byte = vocabulary.encode("ü")[0]
    assert vocabulary.texts[first_byte] == "\ufffd"
    continuation_ids = WordEnds.estimate(vocabulary, "de").continuation_ids
    assert first_byte in continuation_ids and vocabulary.encode("…")[0] not in continuation_ids


def test_a_multi_token_prefix_is_evaluated_in_one_pass(vocabulary):
    assert get_selected_paths(vocabulary, create_search(vocabulary, "placod"))[:2] == [" pl", " pl|ac"]


def test_no_path_is_selected_when_little_mass_is_unexplored(vocabulary):
    assert get_selected_paths(vocabulary, create_search(vocabulary, "th")) == []


def test_every_candidate_is_scored_and_estimates_are_flagged(vocabulary):
    prediction = create_search(
        vocabulary, candidates=["dog", "placode", "don’t"], evaluated={" don": {"'t": 1}}
    ).build_prediction()
    assert prediction.estimated_words == ["placode"]
    assert 0 < prediction.word_probabilities["placode"] < 0.1 / 0.8
    assert prediction.word_probabilities["don't"] == approx(0.2 / 0.8, rel=0.05)
    assert create_search(vocabulary, "t", ["dog"]).build_prediction().word_probabilities["dog"] == 0


def test_a_prefix_with_zero_probability_gives_no_words(vocabulary):
    assert create_search(vocabulary, "語").build_prediction().word_probabilities == {}


@pytest.mark.parametrize(
    ("context_text", "subwords", "expected_space"),
    [
        ("", [], False),
        ("The dog ", ["The", " dog"], True),
        ("The dog-", ["The", " dog", "-"], False),
        ("The\r\n\r\n", ["The", "\n", "\n"], False),
        (" don’t ", [" don", "'t"], True),
        ("\ud83d ", ["?"], True),
    ],
)
def test_the_context_is_split_as_it_will_be_once_a_word_follows(
    vocabulary, context_text, subwords, expected_space
):
    tokens, has_space = vocabulary.encode_context(context_text)
    assert ([vocabulary.texts[token] for token in tokens], has_space) == (subwords, expected_space)
