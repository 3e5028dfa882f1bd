"""Commands never overwrite unrelated files, and each failure prints one line that names its cause."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support.training import (
    COMMAND,
    TEN_LINES,
    expect_failure,
    expect_success,
    generate_synthetic_corpus,
    run_cli,
    train_on_texts,
    write_file,
)

from nextword_lsp import Predictor
from nextword_lsp.model.file import save_model

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs POSIX limits and signals")


@pytest.mark.parametrize("command", ["train", "export", "import", "report"])
def test_a_file_of_another_type_is_never_overwritten(tmp_path, command):
    manuscript = write_file(tmp_path / "chapter.html", "nextword is what I use.\n")
    text, model, arpa = write_file(tmp_path / "a.txt", TEN_LINES), tmp_path / "m.nwm", tmp_path / "m.arpa.gz"
    save_model(train_on_texts([TEN_LINES]), model)
    expect_success("convert", model, arpa)
    arguments = {
        "train": ["train", text, "-o"],
        "export": ["convert", model],
        "import": ["convert", arpa],
        "report": ["stats", text, "--report"],
    }[command]
    if command == "report":
        pytest.importorskip("matplotlib")
    assert "is not overwritten" in expect_failure(*arguments, manuscript)
    assert manuscript.read_text() == "nextword is what I use.\n"
    for _ in range(2):  # The command's own output is overwritten.
        expect_success(*arguments, tmp_path / "output.html")


def test_a_model_in_use_can_be_overwritten_or_retrained(tmp_path):
    save_model(train_on_texts([TEN_LINES]), path := tmp_path / "m.nwm")
    predictor = Predictor(path, learn=False, neural=False)
    model = predictor.model
    path.write_bytes(b"")
    assert model.vocabulary.get_surface_form(model.vocabulary.get_id("york")) == "York"
    expect_success("train", write_file(tmp_path / "a.txt", "the zebra sat\n"), "-o", path)
    assert predictor.suggest("the z")[0].word == "zebra"


def test_redirected_output_is_utf_8_whatever_the_locale():
    result = run_cli(
        "predict", "--no-neural", "Das ist sehr schö", env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert "schön" in result.stdout.split()


@on_linux
def test_a_full_disk(tmp_path):
    import resource

    text = write_file(tmp_path / "a.txt", generate_synthetic_corpus(3000))
    message = expect_failure(
        "train",
        text,
        "-o",
        tmp_path / "m.nwm",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)),
    )
    assert message.count("\n") == 1 and "cannot write" in message
    assert [*tmp_path.iterdir()] == [text]


def test_out_of_memory(tmp_path):
    code = "import sys, numpy, nextword_lsp.cli as c, nextword_lsp.training.pipeline as p;"
    code += "p.estimate_model = lambda *_: numpy.ones(1 << 58, 'u1'); sys.exit(c.main())"
    command = [
        sys.executable,
        "-c",
        code,
        "train",
        write_file(tmp_path / "a.txt", TEN_LINES),
        "-o",
        tmp_path / "m.nwm",
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1) and "out of memory" in result.stderr


@on_linux
@pytest.mark.parametrize("delay", [0, 0.03, 0.1])
def test_ctrl_c_as_the_workers_start(tmp_path, delay):
    command = [
        *COMMAND,
        "train",
        write_file(tmp_path / "a.txt", generate_synthetic_corpus(2000) * 400),
        "-o",
        tmp_path / "m.nwm",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while len(psutil.Process(process.pid).children()) < 2:
            assert process.poll() is None
        time.sleep(delay)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("nextword-lsp: interrupted\n", 130)
