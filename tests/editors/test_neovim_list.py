"""The list that opens as you type: what ends up in the buffer after real keystrokes."""

import pytest
from support.neovim_driver import each_neovim, neovim

pytestmark = each_neovim


@pytest.fixture
def editor(program, tmp_path):
    with neovim(program, tmp_path) as editor:
        editor.setup(list="auto", settings={"learn": False})
        editor.open("note.md")
        yield editor


@pytest.mark.parametrize("completeopt", ["menu,popup", "menuone,noinsert,fuzzy"])
def test_nothing_is_inserted_unasked(editor, completeopt):
    editor.nvim.options["completeopt"] = completeopt
    editor.type("iI don't know, a well-known naïve café. On the other ")
    assert "hand" in editor.rows
    editor.type("<CR>Thank you very m")
    assert "much" in editor.rows
    editor.type("<CR>On the other <Tab>end <Esc>")
    assert editor.text == (
        "I don't know, a well-known naïve café. On the other \nThank you very m\nOn the other \tend "
    )
    assert editor.nvim.eval("[&completeopt, &l:completeopt]") == [completeopt, ""]


def test_a_word_is_kept_by_typing_on_or_by_ctrl_y(editor):
    editor.type("i🙂 Thank you very m<C-n>. On the other <C-n><C-y>")
    assert editor.text == "🙂 Thank you very much. On the other hand"
    assert editor.rows == []


@pytest.mark.parametrize("apostrophe", ["'", "’"])
def test_an_apostrophe_is_part_of_the_word(editor, apostrophe):
    editor.type(f"iI don{apostrophe}<C-n> know")
    assert editor.text == f"I don{apostrophe}t know"


def test_the_list_follows_letters_and_backspace(editor):
    editor.type("iinforma")
    assert "information" in editor.rows
    editor.type("777")
    assert editor.rows == []
    editor.type("<BS><BS><BS>")
    assert "information" in editor.rows
    editor.type("<C-e>")
    assert (editor.text, editor.rows) == ("informa", [])
    editor.type("t")
    assert "information" in editor.rows


def test_a_late_answer_is_dropped(editor):
    editor.type("iOn the other")
    # The keys reach Neovim in the same turn as the request leaves it, so they always beat the answer.
    editor.run_lua(
        """vim.api.nvim_create_autocmd('LspRequest', { once = true, callback = function()
             vim.api.nvim_feedkeys('777', 't', false)
           end })"""
    )
    editor.type(" ")
    editor.wait_until(lambda: editor.text == "On the other 777")
    assert editor.rows == []


def test_arrows_move_the_cursor_until_a_row_is_chosen(editor):
    editor.type("ifirst<CR>On the other ")
    assert editor.rows
    editor.type("<Up>!<Down><End><BS> <C-n><Down><Up><C-y><Esc>")
    assert editor.text == "first!\nOn the other hand"
    assert editor.nvim.call("maparg", "<Up>", "i") == ""


def test_enter_breaks_the_line_though_mapped_to_accept(editor):
    editor.nvim.command("inoremap <expr> <CR> pumvisible() ? '<C-y>' : '<CR>'")
    editor.type("iOn the other <CR>Thank you very m<C-n><CR>!")
    assert editor.text == "On the other \nThank you very much!"


def test_repeat_undo_abbreviations_and_wrapping_survive(editor):
    editor.nvim.command("iabbrev teh the")
    editor.type("oOn teh other <C-n>.<Esc>.")
    assert editor.text == "\nOn the other hand.\nOn the other hand."
    editor.type("uu")
    assert editor.text == ""
    editor.type("iteh<CR>teh<Esc>")
    assert editor.text == "the\nthe"
    editor.type("u")
    editor.nvim.command("setlocal textwidth=15")
    editor.type("iThank you very much for the information <Esc>")
    assert editor.text == "Thank you very\nmuch for the\ninformation "


def test_a_macro_replays_what_was_recorded(editor):
    editor.type("qaoOn the other ")
    assert editor.rows == []
    editor.type("side<Esc>q@a")
    assert editor.text == "\nOn the other side\nOn the other side"


def test_other_completions_keep_working(editor, tmp_path):
    (tmp_path / "writing" / "themes.png").touch()
    editor.type("iSee th")
    assert editor.rows
    editor.type("<C-x><C-f> here")
    assert editor.text == "See themes.png here"


def test_silent_after_a_list_marker_inside_a_word_and_in_a_fence(editor):
    for keys in ("i- ", "infrmation<Esc>Frio", "<Esc>o<Esc>o<C-u>```<CR>On the other "):
        editor.type(keys)
        assert editor.rows == [], keys
    assert editor.text.startswith("- information\n")


def test_the_list_is_left_to_a_completion_plugin(editor):
    editor.run_lua("package.loaded['blink.cmp'] = {}")
    editor.type("iOn the other ")
    assert editor.rows == []
    editor.setup(list=True)
    editor.type("h")
    assert "hand" in editor.rows


def test_with_the_list_off_it_opens_on_request(editor):
    editor.setup(list=False, ghost=False)
    editor.type("iThank you very m")
    assert editor.rows == []
    editor.type("<C-x><C-o>")
    editor.wait_until(lambda: editor.text == "Thank you very much")


def test_the_list_wins_over_the_autocomplete_option(editor):
    has_option = editor.nvim.call("exists", "+autocomplete")  # new in 0.12
    editor.nvim.command("silent! set autocomplete")
    editor.open("other.md")
    editor.type("iOn the other <C-n><Esc>")
    assert editor.text == "On the other hand"
    if has_option:
        editor.nvim.command("Nextword toggle")
        editor.wait_until(lambda: editor.nvim.eval("&autocomplete"))


def test_a_slip_is_corrected_only_when_chosen(editor):
    editor.type("iWe will definat")
    assert editor.rows[0] == "definitely" and editor.text == "We will definat"
    editor.type("<C-n> go<Esc>")
    assert editor.text == "We will definitely go"
