"""Sentence scores, from the command and the API."""

import json
import random
import string

import pytest
from support.training import TEN_LINES, expect_failure, expect_success, run_cli, train_on_texts

from nextword_lsp import NextwordError, Predictor
from nextword_lsp.model.file import save_model
from nextword_lsp.training.config import TrainingConfig
from nextword_lsp.training.methods import METHODS, Interpolated


@pytest.fixture(scope="module")
def predictor():
    return Predictor(neural=False, block_list=False)


def test_gibberish_scores_below_ordinary_words(predictor):
    rng = random.Random(0)
    lowest = min(predictor.score(f"I went to the {word}.") for word in ("store", "orchard", "harbour"))
    for alphabet in (string.ascii_lowercase, string.ascii_lowercase + string.digits, "xz_7", "жщы"):
        for length in (6, 12, 60):
            assert predictor.score(f"I went to the {''.join(rng.choices(alphabet, k=length))}.") < lowest


def test_an_unknown_word_is_scored_by_its_spelling(predictor):
    sentences = [f"I saw the {word}." for word in ("flandering", "xqzzykvwjq", "xqzzykvwjqxqzzyk")]
    assert len({predictor.score(sentence, spelling=False) for sentence in sentences}) == 1
    assert predictor.score(sentences[0]) > predictor.score(sentences[1]) > predictor.score(sentences[2])


def test_the_spelling_term_is_zero_for_known_tokens_and_minus_one_per_digit(predictor):
    sentence = '"Don’t go," Dr. Lee said - e.g. to a well-known [café]... Really?!'
    assert predictor.score(sentence) == predictor.score(sentence, spelling=False)
    assert predictor.score("In 1984.") == pytest.approx(predictor.score("In 1984.", spelling=False) - 4)


def test_the_command_agrees_with_the_api(predictor):
    sentences = ["I went to the store.", "I went to the xqzzyk."]
    result = run_cli("score", "-", input="\ufeff" + "\n\n".join(sentences))
    assert result.stdout == "".join(f"{predictor.score(text):.3f}\t{text}\n" for text in sentences)
    assert json.loads(expect_success("score", sentences[1], "--no-spelling", "--json")) == [
        {"sentence": sentences[1], "log10_probability": predictor.score(sentences[1], spelling=False)}
    ]
    assert "no sentence" in expect_failure("score", " ")


@pytest.mark.parametrize("name", METHODS)
def test_every_method_scores_an_unknown_word(name, tmp_path):
    method = Interpolated((1, 1)) if name == Interpolated.name else METHODS[name]()
    save_model(train_on_texts([TEN_LINES], TrainingConfig(2, method, each_line=True)), tmp_path / "m.nwm")
    predictor = Predictor(tmp_path / "m.nwm")
    assert predictor.score("the cat") > predictor.score("the xqzzyk") > -100


@pytest.mark.parametrize("language", ["de", "pt-BR", "German", "markdwon"])
def test_a_language_that_is_not_a_markup_id_is_refused(language):
    with pytest.raises(NextwordError, match="bundled_languages"):
        Predictor(language=language)
