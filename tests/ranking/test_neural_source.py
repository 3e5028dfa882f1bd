"""The engine with a neural source: a tiny real one, and a fake that returns what a test sets."""

import pytest
from support.cursor_marks import build_engine, get_labels_at, open_marked_text

from nextword_lsp import neural
from nextword_lsp.neural import NeuralPrediction


class FakeNeuralModel:
    languages = ("en",)

    def __init__(self):
        self.requests, self.words, self.punctuation = [], {}, dict.fromkeys(neural.PUNCTUATION_MARKS, 0.0)

        self.prefix_probability = 1e-7

    def predict_words(self, request, _):
        self.requests.append(request)
        words = {
            word: probability
            for word, probability in self.words.items()
            if word.lower().startswith(request.prefix.lower())
        }
        return NeuralPrediction(
            words, [], 1 - sum(self.punctuation.values()), self.punctuation, self.prefix_probability
        )


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(neural, "get_status", lambda: neural.Status(True, ""))
    monkeypatch.setattr(neural, "NeuralModel", lambda *_: fake)
    return (fake := FakeNeuralModel())


def get_labels(text, **config):
    engine = build_engine(**{"neural": True} | config)
    return get_labels_at(engine, *open_marked_text(engine, text))


def test_its_words_are_ranked_by_the_neural_mixer(model):
    model.words = {"giraffe": 0.95}
    assert get_labels("We saw a ▮")[0] == "giraffe"
    assert "giraffe" not in get_labels("We saw a ▮", neural=False)


def test_it_reads_no_code_and_no_secret(model):
    get_labels(
        "Use `zorbcode` here.\n\nPasswords:\n- mail: zorblaxian\n\n"
        + "It was a quiet day for all.\n\n" * 99
        + "PIN: zorb\n\nSo ▮"
    )
    assert model.requests[0].context_text.endswith("So ")
    assert "quiet day" in model.requests[0].context_text and "zorb" not in model.requests[0].context_text


def test_it_invents_nothing_and_yields_to_the_users_spelling(model):
    model.words = {"tierdy": 0.3, "UploadEr": 0.1, "Siobhan": 0.3}
    words = get_labels("I asked Siobhán about the uploader. Then I asked ▮")
    assert "Siobhán" in words and not model.words.keys() & set(words)
    assert "tierdy" not in get_labels("I am so tierd▮")
    model.words, model.prefix_probability = {"zorbicidal": 0.9}, 0.01
    assert [word for word in get_labels("The drug is zorb▮") if word.startswith("zorb")] == ["zorbicidal"]
    assert get_labels("The drug is zorb▮")[0] == "zorbicidal"
    model.words = {"UploadEr": 0.9}
    assert get_labels("I asked about the uploader. It is the upl▮")[0] == "uploader"


def test_ghost_text_includes_likely_punctuation(model):
    model.words, model.punctuation = {"much": 0.99}, {".": 0.95, ",": 0.01}
    engine = build_engine(neural=True)
    assert engine.get_inline_completion(*open_marked_text(engine, "Thank you very m▮")) == "uch."


def test_it_gets_no_request_in_another_language(model):
    assert get_labels("Leider habe ich heute keine Z▮")[0] == "Zeit" and not model.requests


def test_a_tiny_real_model_takes_part(monkeypatch, tmp_path):
    pytest.importorskip("onnxruntime")
    from support.tiny_neural import install_tiny_model

    install_tiny_model(monkeypatch, tmp_path)
    engine, plain = build_engine(neural=True), build_engine()
    try:
        assert engine.wait_for_neural()
        found, without = (
            each.get_completions(*open_marked_text(each, "The dog and the d▮"), 5) for each in (engine, plain)
        )
        assert len(found.suggestions) == 5 and found.suggestions != without.suggestions
    finally:
        engine.close()
