"""What a writer gets from `setup()` alone."""

import pytest
from support.neovim_driver import each_neovim, neovim

pytestmark = each_neovim


@pytest.fixture
def editor(program, tmp_path):
    with neovim(program, tmp_path) as editor:
        editor.setup()
        editor.open("note.md")
        yield editor


def test_ghost_text_shows_and_the_list_waits_to_be_asked(editor):
    editor.type("iThank you very m")
    assert editor.ghost.startswith("uch") and editor.rows == []
    editor.type("<Tab><CR><CR>On the other <C-Space>")
    assert editor.rows[0] == "hand"
    editor.type("si")
    assert editor.rows[0] == "side"
    editor.type("<C-n> ")
    assert editor.rows == [] and editor.text.endswith("On the other side ")


def test_vims_own_ctrl_n_works(editor):
    editor.type("ixq_zz9 and xq<C-n><Esc>")
    assert editor.text == "xq_zz9 and xq_zz9"


def test_one_buffer_can_be_turned_off(editor):
    editor.nvim.command("Nextword buffer")
    editor.type("iThank you very m")
    assert editor.ghost == ""
    editor.type("<Esc>")
    editor.open("other.md")
    editor.type("iThank you very m")
    assert editor.ghost
    editor.type("<Esc>")
    editor.nvim.command("buffer note.md")
    assert not editor.attached
    editor.nvim.command("Nextword buffer")
    editor.wait_until_attached()


def test_a_phrase_can_be_blocked_and_unblocked(editor):
    editor.type(":Nextword block very much<CR>iThank you very m")
    assert not editor.ghost.startswith("uch")
    editor.type("<Esc>:Nextword unblock very much<CR>ccThank you very m")
    assert editor.ghost.startswith("uch")


def test_comments_are_served_once_asked_for(editor):
    editor.setup(comments=True)
    editor.open("code.py")
    editor.type("iunfortun")
    assert editor.ghost == ""
    editor.type("  # Thank you very m")
    assert editor.ghost.startswith("uch")


def test_tab_accepts_from_a_requested_list_that_backspace_keeps_open(editor):
    editor.type("iThank you very mx<C-Space><BS>")
    assert editor.rows[0] == "much" and editor.ghost == ""
    editor.type("<BS>")
    first_row = editor.rows[0]
    editor.type("<Tab>")
    assert (editor.text, editor.rows) == (f"Thank you very {first_row}", [])
    editor.type("<C-z>")
    assert editor.text == "Thank you very "


def test_ghost_text_is_dismissed_requested_and_taken_back(editor):
    editor.type("iThank you very m<C-e>")
    assert (editor.text, editor.ghost) == ("Thank you very m", "")
    editor.type("<C-l>")
    clause = editor.ghost
    editor.type("<Tab>")
    assert editor.text == f"Thank you very m{clause}" and clause.startswith("uch")
    editor.type("<C-z><C-z>")
    assert editor.text == "Thank you very m"


@pytest.mark.parametrize("uses_list", [False, True])
def test_space_after_accept_gives_tab_a_pending_space(editor, uses_list):
    editor.setup(list=uses_list, space_after_accept=True, settings={"ghostConfidence": 0.8})
    editor.type("iWe live in the United Ki<Tab>")
    assert editor.text == "We live in the United Kingdom "
    editor.type("<C-z>n<Tab>.<Esc>")
    assert editor.text == "We live in the United Kingdom."


def test_the_chosen_mode_is_kept_unless_setup_names_one(editor):
    editor.run_lua(
        """vim.ui.select = function(items, options, on_choice)
             _G.lines = vim.tbl_map(options.format_item, items)
             on_choice(items[3])
           end"""
    )
    editor.type(":Nextword mode<CR>iThank you very m")
    assert [line.split()[0] for line in editor.run_lua("return _G.lines")] == ["ghost", "list", "numbered"]
    assert editor.strip and not editor.ghost
    editor.setup()
    editor.type("<BS>m")
    assert editor.strip and not editor.ghost
    editor.setup(ghost=True)
    editor.type("<BS>m")
    assert editor.ghost and not editor.strip
    editor.nvim.command("Nextword mode fast")
    assert editor.notices[-1] == 'nextword: no mode "fast"; use ghost, list, numbered'


def test_the_modes_are_presented_on_the_first_run_only(program, tmp_path):
    for expected_window_count in (2, 1):
        with neovim(program, tmp_path) as editor:
            editor.nvim.ui_attach(80, 24, ext_linegrid=True)
            editor.setup()
            editor.open("note.md")
            editor.type("i1")
            assert (len(editor.nvim.windows), editor.text) == (expected_window_count, "1")
