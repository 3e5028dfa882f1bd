"""Numbered mode: picks, digits, the pending space and undo, with real keystrokes."""

import random
import time

import pytest
from support.neovim_driver import each_neovim, neovim

from nextword_lsp.languages.profile import get_profile
from nextword_lsp.numbered import BACKSPACE, ESCAPE, TAKE_BACK, NumberedInput
from nextword_lsp.ranking.spacing import build_spacing
from nextword_lsp.ranking.strip import Strip
from nextword_lsp.text.cursor import split_word_at_cursor

pytestmark = each_neovim

LEAVE = "<C-Bslash><C-n>"


@pytest.fixture
def editor(program, tmp_path):
    with neovim(program, tmp_path) as editor:
        editor.setup(numbered=True, settings={"learn": False})
        editor.open("note.md")
        yield editor


def pick_word(editor, keys, word):
    """Type `keys`, and pick `word`. Returns its digit."""
    editor.type(keys)
    editor.type(digit := str(editor.strip.index(word) + 1))
    return digit


def test_the_pending_space_gives_way(editor):
    for keys, expected in [
        ("", "hand"),
        ("x", "hand x"),
        (", x", "hand, x"),
        (",x", "hand, x"),
        ("...", "hand..."),
        ("-x", "hand-x"),
        (" - x", "hand - x"),
        (".<BS>org", "hand.org"),
        ('"x', 'hand "x'),
        ("<CR>x", "hand\nx"),
        (".<CR>x", "hand.\nx"),
        ("<Esc><Esc>", "hand"),
        ("<C-c>", "hand"),
        ("<Home>", "hand"),
        ("<C-r>='.'<CR>", "hand ."),
    ]:
        pick_word(editor, "ggcGOn the other h", "hand")
        editor.type(keys + LEAVE)
        assert editor.text == f"On the other {expected}", keys


def test_the_writers_mappings_remove_the_pending_space_too(editor):
    editor.nvim.command("inoremap <CR> <C-g>u<CR>")
    editor.nvim.command("inoremap <F2> <Esc>")
    pick_word(editor, "iOn the other h", "hand")
    pick_word(editor, "<CR>On the other h", "hand")
    editor.type("<F2>")
    assert editor.text == "On the other hand\nOn the other hand"


def test_closing_quotes_and_french_spacing(editor):
    pick_word(editor, 'i"On the other h', "hand")
    editor.type('."<CR><CR>')
    editor.send_keys("Je ne sais pas si nous allons partir avec vous. Est-ce que vous ")
    pick_word(editor, "compren", "comprenez")
    editor.type("?" + LEAVE)
    assert editor.text.startswith('"On the other hand."\n') and editor.text.endswith("comprenez\u00a0?")


def test_numbers_stay_easy_to_type(editor):
    editor.type("i1. It is <Esc>12.5 or $3 or 91 on the other h")
    assert editor.text == "1. It is 12.5 or $3 or 91 on the other h"
    digit = pick_word(editor, "", "hand")
    editor.type("<BS>2 ")
    assert editor.text.endswith(f"other h{digit}2 ") and editor.strip
    editor.type("<Esc>a1")
    assert editor.text.endswith("2 a1") and not editor.strip


def test_a_pick_is_one_undo_step_and_is_repeated_by_dot(editor):
    pick_word(editor, "oWe will definat", "definitely")
    pick_word(editor, ", on the other h", "hand")
    editor.type("<Esc><Esc>")
    sentence = "\nWe will definitely, on the other hand"
    editor.type(".")
    assert editor.text == sentence * 2
    for expected in (sentence, sentence[:-3], sentence[:21], "\nWe will definitely", "\nWe will definat", ""):
        editor.type("u")
        assert editor.text == expected


def test_a_pick_is_written_on_every_line_of_a_block(editor):
    editor.nvim.current.buffer[:] = ["We will", "We will"]
    pick_word(editor, "<C-v>j$A definat", "definitely")
    editor.type("<Esc><Esc>")
    assert editor.text == "We will definitely\nWe will definitely"


def test_a_phrase_is_taken_back_across_a_wrapped_line(editor):
    editor.nvim.command("setlocal textwidth=17")
    pick_word(editor, "i> Please let m", "me know")
    assert editor.text == "> Please let me\n> know "
    editor.type("<C-z>")
    assert editor.text == "> Please let m"


def test_other_pick_keys_leave_digits_alone(editor):
    editor.setup(numbered=True, keys={"pick": ["<F1>", "<M-2>"], "hide_strip": False})
    editor.type("iRoom 1 is on the other h")
    labels = editor.strip
    assert len(labels) == 2
    editor.type("<F1><BS>")
    assert editor.text == "Room 1 is on the other h"
    editor.type("<BS>h")
    labels = editor.strip
    editor.type("<M-2><Esc>")
    assert (editor.text, editor.nvim.call("mode")) == (f"Room 1 is on the other {labels[1]}", "n")


def test_the_strip_stays_inside_the_window(editor):
    editor.nvim.ui_attach(80, 24, ext_linegrid=True)
    editor.nvim.command("botright 24vsplit | 4split | setlocal number")
    editor.type("i")
    for key in "\n\n\nThank you very much for the information about ":
        editor.send_keys(key)
        for window in editor.nvim.windows:
            if editor.nvim.api.win_get_config(window)["relative"]:
                outer = editor.nvim.current.window
                assert outer.col <= window.col <= outer.col + outer.width - window.width
                assert outer.row <= window.row <= outer.row + outer.height - window.height
                cursor_row = outer.row + editor.nvim.call("winline") - 1
                assert not window.row <= cursor_row < window.row + window.height
    assert editor.strip


def test_announce_puts_the_strip_on_the_message_line(editor):
    editor.setup(numbered=True, announce=True)
    editor.type("iOn the other h")
    read_line = "[range(1, &columns)->map({_, column -> screenstring(&lines, column)})->join('')][0]"
    assert editor.nvim.eval(read_line).startswith(" 1 ") and not editor.strip
    label = editor.nvim.eval(read_line).split("  ")[0].removeprefix(" 1 ")
    editor.type("1" + LEAVE)
    assert editor.text == f"On the other {label}" and editor.nvim.options["showmode"]


def test_a_refresh_does_not_change_the_rows(editor):
    editor.type("iOn the other ")
    labels = editor.strip
    editor.setup(numbered=True, settings={"learn": False})
    editor.type("<BS> ")
    editor.run_lua("vim.lsp.get_clients()[1].settings.nextword.blockedWords = { 'hand' }")
    editor.run_lua("vim.lsp.get_clients()[1]:notify('workspace/didChangeConfiguration', { settings = {} })")
    editor.run_lua("vim.lsp.config.nextword.handlers['nextword/refreshSuggestions']()")
    editor.type("<Ignore>")
    assert editor.strip == labels and "hand" in labels


def test_random_keys_at_any_speed_match_the_reference_model(editor):
    """The model is given the rows that were on screen at each key, so a pick must write exactly that row."""
    rng, model, pick_count = random.Random(24), NumberedInput(lambda _: None), 0
    names = {ESCAPE: "<Esc>", BACKSPACE: "<BS>", TAKE_BACK: "<C-z>", "\n": "<CR>"}
    choices = [*"tahew" * 2, *"112233457", *" " * 4, *",.?)'\n", ESCAPE, BACKSPACE, BACKSPACE, TAKE_BACK]
    editor.nvim.command("setlocal noautoindent formatoptions= | set nosmarttab")
    editor.type("i")
    for _ in range(250):
        time.sleep(0.01 * 20 ** rng.random())
        key, text_before = rng.choice(choices), model.text
        labels = editor.press_and_read_strip(names.get(key, key))
        if key == ESCAPE and not labels:  # It left Insert mode.
            editor.nvim.input("A")
            model = NumberedInput(lambda _: None, model.text[:-1] if model.is_space_pending else model.text)
            continue
        prefix = split_word_at_cursor(model.text, "")[0]
        is_pick = key in "12345"[: len(labels)] and len(key) == 1
        if is_pick:
            model.strip = Strip(prefix, labels, build_spacing("", get_profile("en")))
            model.accept_text(labels[int(key) - 1], len(prefix), key)
        else:
            model.press_key(key)
        assert editor.text == model.text, (text_before, key, labels)
        pick_count += is_pick
        if is_pick and rng.random() < 0.2:
            editor.nvim.input(f"{LEAVE}uGA")
            assert editor.text == text_before
            model = NumberedInput(lambda _: None, text_before)
    assert pick_count > 5
