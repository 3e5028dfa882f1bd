"""Corrections and dictionaries."""

import pytest
from support.neovim_driver import each_neovim, neovim

pytestmark = each_neovim


@pytest.fixture
def editor(program, tmp_path):
    with neovim(program, tmp_path) as editor:
        (tmp_path / "writing/.git").mkdir()
        (tmp_path / "writing/cspell.json").write_text('{"words": ["Quorblex"]}')
        editor.setup(numbered=True, settings={"learn": False})
        editor.open("note.md")
        yield editor


def wait_until_offered(editor, prefix, term, is_offered=True):
    """Word lists load in the background, and no notification follows, so this polls with new requests."""

    def has_expected_strip():
        editor.send_keys(f"<C-Bslash><C-n>ccAsk about {prefix}")
        return (term in editor.strip) == is_offered

    editor.wait_until(has_expected_strip)
    editor.send_keys("<C-Bslash><C-n>")


def test_the_correction_key_keeps_the_cursor_and_is_one_undo_step(editor):
    editor.send_keys("iWe did not recieve the letter becuase<C-f><C-f> it<C-Bslash><C-n>")
    # Neovim answers the driver's calls while it waits for a correction.
    editor.wait_until(lambda: editor.text == "We did not receive the letter because it")
    editor.type("uu")
    assert editor.text == "We did not recieve the letter because"
    editor.type(":Nextword correct<CR>:Nextword correct<CR>")
    editor.wait_until(lambda: editor.notices)
    assert editor.text == "We did not receive the letter because"
    assert editor.notices == ["nextword: no misspelled word before the cursor"]


def test_a_correction_keeps_the_space_pending(editor):
    editor.send_keys("iWe recieve it as soon as p")
    editor.type(f"{editor.strip.index('possible') + 1}<C-f>.<C-Bslash><C-n>")
    editor.wait_until(lambda: editor.text == "We receive it as soon as possible.")


@pytest.mark.parametrize(
    ("keys", "expected"), [("<Tab>", "receive"), ("<C-n>!", "receive!"), ("<Tab><C-z>!", "rec!ieve")]
)
def test_a_row_replaces_the_whole_word_at_the_cursor(editor, keys, expected):
    editor.nvim.current.line = "We did not recieve it"
    editor.type(f"fca<C-Space>{keys}")
    assert editor.text == f"We did not {expected} it"


def test_spellfile_and_cspell_words_are_offered(editor):
    editor.nvim.command("setlocal spell spellfile=words.utf-8.add | silent spellgood Zyxwort")
    wait_until_offered(editor, "Zyx", "Zyxwort")
    wait_until_offered(editor, "Quorb", "Quorblex")


def test_a_term_is_added_to_the_dictionary_and_removed(editor):
    editor.send_keys("iXylquat<C-Bslash><C-n>:Nextword add<CR>")
    editor.wait_until(lambda: editor.notices)
    assert editor.notices == ["nextword: added to the dictionary; undo with :Nextword remove Xylquat"]
    wait_until_offered(editor, "Xylq", "Xylquat")
    editor.send_keys(":Nextword remove Xylquat<CR>")
    wait_until_offered(editor, "Xylq", "Xylquat", is_offered=False)
