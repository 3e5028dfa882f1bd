"""`try --numbered`."""

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from nextword_lsp import Predictor
from nextword_lsp.cli.try_ import InteractivePrompt

LEFT, BACKSPACE, ESCAPE, TAKE_BACK, CLAUSE = "\x1b[D", "\x7f", "\x1b", "\x1a", "\x0c"


def type_keys(keys, draws_footer=True):
    with create_pipe_input() as pipe, create_app_session(pipe, DummyOutput()):
        prompt = InteractivePrompt(Predictor(neural=False), 5, is_numbered=True)
        if draws_footer:
            prompt._session.app.key_processor.after_key_press += lambda _: prompt.render_footer()
        pipe.send_text(f"{keys}\r\x04")
        prompt.run_loop()
        return prompt.history_text.removesuffix("\n\n")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("1", "hand"),
        ("1,we", "hand, we"),
        (f"1{BACKSPACE}23", "123"),
        (f"{ESCAPE}12", "12"),
        (f"1{TAKE_BACK}x", "x"),
        (f"1{LEFT}y", "handy"),
    ],
)
def test_keys_follow_numbered_mode(keys, expected):
    assert type_keys(f"On the other {keys}") == f"On the other {expected}"


def test_tab_accepts_a_requested_clause():
    clause = Predictor(neural=False).ghost("On the other ", is_invoked=True)
    assert type_keys(f"On the other {CLAUSE}\t") == f"On the other {clause}" != "On the other hand"


def test_a_digit_never_picks_a_row_that_was_not_drawn():
    assert type_keys("On the other 1", draws_footer=False) == "On the other 1"
