"""Ghost text: accepting all of it or one word, also after typing through it."""

from pathlib import Path

import pytest
from support.neovim_driver import each_neovim, neovim
from support.server_scripts import LATE_SERVER, write_server_script

pytestmark = each_neovim


@pytest.fixture(params=[False, True], ids=["alone", "with-list"])
def editor(request, program, tmp_path):
    with neovim(program, tmp_path) as editor:
        editor.setup(ghost=True, list=request.param, settings={"learn": False, "ghostConfidence": 0.2})
        editor.open("note.md")
        yield editor


def type_until_a_phrase_shows(editor):
    """Returns the text as it would be with the phrase accepted; its end is up to the model."""
    editor.type("Please let m")
    assert editor.ghost.startswith("e know")
    return editor.text + editor.ghost


def test_accepting_all_or_one_word(editor):
    editor.type("i")
    whole = type_until_a_phrase_shows(editor)
    editor.type("<Tab>")
    assert editor.text == whole
    assert editor.rows == []
    editor.type("<C-u>")
    type_until_a_phrase_shows(editor)
    editor.type("<C-Right>")
    assert editor.text == "Please let me"
    editor.type("<C-Right>.<Esc>o<Esc>")
    assert editor.text == "Please let me know.\n"


def test_accepting_is_safe_when_keys_outrun_the_server(editor):
    editor.type("i")
    whole = type_until_a_phrase_shows(editor)
    editor.send_keys("e k<Tab>!")
    assert editor.text == whole + "!"
    editor.type("<C-u>")
    type_until_a_phrase_shows(editor)
    editor.send_keys("e k<C-Right>!")
    assert editor.text == "Please let me know!"
    editor.type("<C-u>")
    type_until_a_phrase_shows(editor)
    editor.send_keys("y<Tab>")
    assert editor.text == "Please let my\t"


def test_ignored_ghost_text_leaves_no_trace(editor):
    editor.type("iOn the other ")
    assert editor.ghost.startswith("hand")
    editor.type("<CR><Tab>On the other ")
    editor.type("<Left>")
    assert editor.ghost == ""
    editor.type("<End>h")
    editor.type("<C-c>")
    editor.wait_until(lambda: editor.ghost == "")
    assert editor.text == "On the other \n\tOn the other h"


def test_ghost_text_does_not_shift_the_column_of_a_vertical_move(editor):
    editor.nvim.current.buffer[:] = [" soon", "x" * 40]
    editor.type("iPlease let m")
    assert editor.ghost
    editor.type("<Right><Down>!")
    assert editor.nvim.current.line.index("!") == len("Please let m ")


def test_the_writers_own_tab_mapping_comes_back(editor):
    editor.nvim.command("inoremap <buffer> <Tab> [mine]")
    editor.type("iOn the other ")
    ghost = editor.ghost
    editor.type("<Tab><CR><Tab>")
    assert editor.text == f"On the other {ghost}\n[mine]"
    editor.type("<CR>On the other ")
    editor.send_keys("x<Tab>y")
    assert editor.text.endswith("On the other x[mine]y")


def test_accepted_text_is_repeated_by_dot(editor):
    editor.type("oAs soon as p<C-Right> x<Esc>.")
    assert editor.text == "\nAs soon as possible x\nAs soon as possible x"


def test_on_request_with_other_keys(program, tmp_path):
    with neovim(program, tmp_path) as editor:
        editor.setup(ghost=False, keys={"accept": "<C-l>", "accept_word": False})
        editor.nvim.command("imap <C-b> <Plug>(nextword-suggest)")
        editor.open("note.txt")
        editor.type("iOn the other ")
        assert editor.ghost == ""
        editor.type("<C-b>")
        assert editor.nvim.call("maparg", "<C-Right>", "i") == ""
        editor.type("<C-l>")
        assert editor.text.startswith("On the other hand")


@pytest.mark.parametrize("keys", ["<Esc>0A", "<Home><End>"])
def test_ghost_text_appears_at_the_end_of_an_unfinished_sentence(editor, keys):
    editor.type("i")
    expected = type_until_a_phrase_shows(editor)
    editor.type(keys)
    editor.wait_until(lambda: editor.ghost)
    editor.type("<Tab><Esc>:write<CR>")
    assert Path(editor.nvim.current.buffer.name).read_text() == f"{expected}\n"


def test_a_resting_cursor_gets_no_ghost_text_where_tab_indents(program, tmp_path):
    with neovim(program, tmp_path) as editor:
        editor.setup(settings={"ghostConfidence": 0})
        editor.open("note.md")
        for line in ("    ", "- ", "1. ", "- [x] ", "Name:\t", "The end. "):
            editor.nvim.current.line = line
            editor.type("A")
            editor.run_lua("vim.wait(600)")  # Longer than the plugin's IDLE_DELAY_MS.
            editor.type("<Ignore><Tab><Esc>")
            assert editor.text == f"{line}\t"


def test_typing_that_ends_before_the_server_starts_gets_ghost_text(program, tmp_path):
    lock_file = write_server_script(tmp_path / "server")
    lock_file.touch()
    with neovim(program, tmp_path) as editor:
        try:
            editor.setup(cmd=[str(tmp_path / "server")])
            editor.nvim.command("edit note.md")
            editor.type("i for it<Home>Thank you very m")
            assert not editor.attached
        finally:
            lock_file.unlink()
        editor.wait_until(lambda: editor.ghost)
        editor.type("<Tab>")
        assert editor.text == "Thank you very much for it"


def test_ghost_text_is_requested_again_when_the_server_asks(program, tmp_path):
    with neovim(program, tmp_path) as editor:
        editor.setup(cmd=LATE_SERVER)
        editor.open("note.md")
        editor.type("iNot yet. ")
        editor.wait_until(lambda: editor.ghost == "refreshed")
