import json
import subprocess
import sys

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.formatted_text import to_plain_text
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from nextword_lsp import Predictor, __version__
from nextword_lsp.cli.try_ import InteractivePrompt


@pytest.fixture(autouse=True)
def no_neural_model(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def run_program(*arguments, stdin=b""):
    result = subprocess.run(
        [sys.executable, "-m", "nextword_lsp", *arguments], input=stdin, capture_output=True
    )
    return result.returncode, (result.stdout + result.stderr).decode().replace("\r\n", "\n")


def test_version():
    assert run_program("--version") == (0, f"nextword-lsp {__version__}\n")


def test_predict():
    assert run_program("predict", "Thank you very m", "-n", "1") == (0, "much\n")
    assert run_program("predict", "-", "-n", "1", stdin=b"\xef\xbb\xbfas soon as \r\n") == (0, "possible\n")
    suggestions = json.loads(run_program("predict", "as soon as ", "--json")[1])
    assert (
        len(suggestions) == 5
        and suggestions[0]["word"] == "possible"
        and 0 < suggestions[0]["probability"] < 1
    )


def test_bad_input_gets_one_line():
    assert run_program("predict", "a", "--model", "no.nwm") == (
        1,
        "nextword-lsp: cannot load the model no.nwm: there is no such file\n",
    )
    assert run_program("predict", "-", stdin=b"caf\xe9") == (
        1,
        "nextword-lsp: standard input is not UTF-8 text (byte 3)\n",
    )


def test_doctor():
    status, report = run_program("doctor")
    assert (
        status == 0
        and "kneser-ney, order 4" in report
        and "ms a keystroke" in report
        and "off (optional)" in report
    )
    status, report = run_program("doctor", "--model", __file__)
    assert status == 1 and "not a nextword model" in report


def test_try_without_a_terminal():
    assert run_program("try", "-n", "1", stdin=b"as soon as \nvery m\n") == (
        0,
        "as soon as ▮  possible\nvery m▮  much\n",
    )
    assert run_program("try")[1].count("|") == 4


def type_into_prompt(keys):
    """Send `keys` to `try`, and return its submitted text and its footer."""
    with create_pipe_input() as pipe, create_app_session(pipe, DummyOutput()):
        prompt = InteractivePrompt(Predictor(neural=False), 5)
        pipe.send_text(keys)
        prompt.run_loop()
        return prompt.history_text, to_plain_text(prompt.render_footer())


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ("See you in Los Ang\t on wednes\x1b1", "See you in Los Angeles on Wednesday"),
        ("See you in Los Ang\x1b1, on wednes\x1b1.", "See you in Los Angeles, on Wednesday."),
        ("On the other h\x1b1 , ", "On the other hand ,"),
    ],
)
def test_try_inserts_one_space_after_a_suggestion(keys, text):
    assert type_into_prompt(f"{keys}\r\x04")[0] == f"{text}\n\n"


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ("It is very imptant" + "\x02" * 4, "It is very important"),
        ("We have to care of it" + "\x02" * 10, "We have to take care of it"),
    ],
)
def test_try_preserves_the_text_after_the_cursor(keys, text):
    assert type_into_prompt(f"{keys}\t\r\x04")[0] == f"{text}\n\n"


def test_try_writes_a_word_for_each_tab():
    written, _ = type_into_prompt("Thank you very \t\t\t\r\x04")
    assert written.startswith("Thank you very much for ") and len(written.split()) >= 6


def test_try_exits_mid_line_and_shows_the_neural_hint():
    written, footer = type_into_prompt("Thank you very \x04")
    assert written == "" and "1 much" in footer and "neural install" in footer
