"""The client with a real child process."""

import json
import os
import queue
import shutil
import subprocess
import sys

import psutil
import pytest
from support.tiny_neural import install_tiny_model
from support.waiting import TIMEOUT_SECONDS, wait_until

from nextword_lsp.deadline import NO_DEADLINE, Deadline
from nextword_lsp.neural import NeuralModel, NeuralPrediction, NeuralRequest, State, store


@pytest.fixture
def model_directory(monkeypatch, tmp_path):
    return install_tiny_model(monkeypatch, tmp_path)


@pytest.fixture
def start_model():
    models = []

    def start():
        failures = queue.Queue()
        models.append(NeuralModel([], lambda _, reason: reason and failures.put(reason)))
        return models[-1], failures

    yield start
    for model in models:
        model.close()


def predict_words(model, context_text, prefix, candidates, timeout_seconds):
    return model.predict_words(
        NeuralRequest(context_text, prefix, candidates, "en"),
        NO_DEADLINE if timeout_seconds is None else Deadline.from_timeout(timeout_seconds),
    )


def get_worker_process(model):
    assert model.wait_until_loaded()
    return psutil.Process(model._child.process.pid)


def test_importing_loads_no_large_library():
    code = "import sys, nextword_lsp.neural as n; n.get_status(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", *store.LIBRARIES} & set(modules)


def test_the_prediction_is_for_the_newest_request(model_directory, start_model, capfd):
    model, failures = start_model()
    for index in range(50):
        predict_words(model, f"The dog {index} " * 100, "", [], 0)
        predict_words(model, "The dog ", "t", ["the"], 0)
    prediction = predict_words(model, "The dog \ud83d ", "d", ["dog", "don't"], None)
    assert {"dog", "don't"} <= set(prediction.word_probabilities)
    assert all(word.lower().startswith("d") for word in prediction.word_probabilities)
    assert 0 < sum(prediction.word_probabilities.values()) <= 1 + 1e-6
    assert failures.empty() and capfd.readouterr() == ("", "")


def test_modules_in_the_working_directory_are_not_imported(
    model_directory, start_model, monkeypatch, tmp_path
):
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert start_model()[0].wait_until_loaded()


def test_a_suspended_worker_blocks_no_request_and_recovers(model_directory, start_model):
    model, _ = start_model()
    child = get_worker_process(model)
    child.suspend()
    # Far more than a pipe holds.
    for index in range(100):
        assert predict_words(model, f"The dog {index} " * 750, "", [], 0.001) is None
    child.resume()
    assert predict_words(model, "The dog ", "", [], TIMEOUT_SECONDS).word_probabilities


def mock_worker(monkeypatch, code):
    popen = subprocess.Popen
    monkeypatch.setattr(
        subprocess,
        "Popen",
        lambda command, **options: popen([sys.executable, "-uc", code, command[-1]], **options),
    )


def test_a_request_does_not_wait_for_loading(start_model, monkeypatch):
    mock_worker(monkeypatch, "import sys; sys.stdin.read()")
    assert predict_words(start_model()[0], "The ", "", [], 10**6) is None


def mock_slow_worker(monkeypatch):
    fields = vars(NeuralPrediction({"dog": 0.5}, [], 1, {}))
    response = json.dumps({"request_id": 1, "prediction": fields})
    loaded = '{"loaded": true}'
    mock_worker(monkeypatch, f"import sys; print({loaded!r}); input(); print({response!r}); sys.stdin.read()")


def test_the_best_prediction_so_far_is_returned_at_the_deadline(start_model, monkeypatch):
    mock_slow_worker(monkeypatch)
    model, _ = start_model()
    assert model.wait_until_loaded()
    assert predict_words(model, "The ", "", [], 1).word_probabilities == {"dog": 0.5}


def test_a_newer_message_ends_the_wait(start_model, monkeypatch):
    mock_slow_worker(monkeypatch)
    model, _ = start_model()
    assert model.wait_until_loaded()
    polls = iter([False, False, True])
    model.predict_words(
        NeuralRequest("The ", "", [], "en"), Deadline.from_timeout(10**6, lambda: next(polls))
    )
    assert next(polls, "all used") == "all used"


def test_a_late_answer_is_reported_once_and_a_timely_one_never(model_directory, start_model):
    model, _ = start_model()
    child = get_worker_process(model)
    late_results = []
    timely = Deadline.from_timeout(TIMEOUT_SECONDS, on_late_result=lambda: late_results.append("timely"))
    assert model.predict_words(NeuralRequest("The ", "", [], "en"), timely)
    child.suspend()
    missed = Deadline.from_timeout(0, on_late_result=lambda: late_results.append("missed"))
    assert model.predict_words(NeuralRequest("The dog ", "", [], "en"), missed) is None
    child.resume()
    wait_until(lambda: model._is_final)
    assert late_results == ["missed"]


def test_a_killed_child_is_restarted_a_few_times_and_then_reported_once(model_directory, start_model):
    model, failures = start_model()
    for index in range(3):
        get_worker_process(model).kill()
        assert predict_words(model, f"The dog {index} ", "", [], None).word_probabilities
    get_worker_process(model).kill()
    assert predict_words(model, "The ", "", [], None) is None
    assert "its process ended" in failures.get_nowait()
    assert failures.empty() and model.state is State.FAILED


def test_an_idle_worker_exits_and_restarts_on_request(model_directory, start_model, monkeypatch):
    code = (
        "import sys, pathlib, nextword_lsp.neural.worker as w; w.IDLE_TIMEOUT_SECONDS = 0.3; "
        "w.main(pathlib.Path(sys.argv[1]))"
    )
    mock_worker(monkeypatch, code)
    model, failures = start_model()
    for index in range(5):
        assert predict_words(model, f"The dog {index} ", "", [], None).word_probabilities
        wait_until(lambda: model._child is None)
    assert failures.empty()


def test_an_unpacked_model_is_packed_once_and_predicts_the_same(model_directory, start_model):
    first = predict_words(start_model()[0], "The dog ", "", [], None)
    [packed] = model_directory.glob("packed-*")
    shutil.rmtree(packed)
    assert predict_words(start_model()[0], "The dog ", "", [], None) == first
    assert [*model_directory.glob("packed-*")] == [packed]


def test_a_corrupt_model_is_reported(model_directory, start_model):
    for weights in model_directory.rglob("weights.bin"):
        weights.write_bytes(b"")
    model, failures = start_model()
    assert not model.wait_until_loaded()
    assert "neural install" in failures.get_nowait()


def test_closing_ends_the_child_and_is_no_failure(model_directory, start_model):
    model, failures = start_model()
    child = get_worker_process(model)
    model.close()
    child.wait(TIMEOUT_SECONDS)
    assert predict_words(model, "The ", "", [], None) is None and failures.empty()


def test_the_worker_exits_when_its_stdin_closes(model_directory):
    command = [sys.executable, "-m", "nextword_lsp.neural.worker", model_directory]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert b"loaded" in child.stdout.readline()
        child.stdin.close()
        assert child.wait(TIMEOUT_SECONDS) == 0


@pytest.mark.skipif(not os.environ.get("NEXTWORD_REAL_NEURAL"), reason="NEXTWORD_REAL_NEURAL is not set")
@pytest.mark.parametrize(
    ("context_text", "prefix", "word"),
    [
        ("Thank you very ", "", "much"),
        ("The capital of France is ", "P", "Paris"),
        ("I’m sorry, but I ", "don", "don't"),
        ("It is a well-", "", "known"),
        ("The inner ear develops from the otic ", "pl", "placode"),
        ("Dr Okonkwo came in. " + "It rained. " * 50 + "We thanked Dr ", "", "Okonkwo"),
    ],
    ids=lambda text: text[-20:],
)
def test_the_real_model(start_model, context_text, prefix, word):
    words = predict_words(start_model()[0], context_text, prefix, [], None).word_probabilities
    assert max(words, key=words.get) == word
    assert not {"pl", "plac", "Okon"} & set(words)
