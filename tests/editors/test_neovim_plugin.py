"""Which buffers get the server, and the commands, health check and help."""

import shutil

import pytest
from support.neovim_driver import PLUGIN, each_neovim, neovim

pytestmark = each_neovim


@pytest.fixture
def editor(program, tmp_path):
    with neovim(program, tmp_path) as editor:
        editor.setup(list=True)
        yield editor


def test_code_files_are_untouched(editor):
    editor.setup(ghost=True)
    editor.open("note.md")
    editor.nvim.command("edit script.py")
    editor.type("i# On the other ")
    assert (editor.attached, editor.rows, editor.ghost) == (False, [], "")
    editor.type("<Tab>x")
    assert editor.text.split() == ["#", "On", "the", "other", "x"]


def test_each_prose_format_gets_predictions(editor):
    for name in ("a.txt", "a.tex", "a.rst", "a.adoc", "a.org", "a.typ", "a.eml", "COMMIT_EDITMSG"):
        editor.open(name)
        editor.type("i<CR>")
        editor.send_keys("Thank you very m")
        editor.type("<C-n><Esc>")
        assert editor.text == "\nThank you very much", name


@pytest.mark.parametrize("name", ["film.srt", "film.vtt"])
def test_subtitles_get_predictions_except_in_timestamps(editor, name):
    editor.open(name)
    editor.type("i1<CR>00:00:01.000 --> 00:00:02.000 ")
    assert editor.rows == []
    editor.type("<CR>Thank you very m")
    assert editor.rows[0] == "much"


def test_toggle(editor):
    editor.open("note.md")
    editor.type(":Nextword toggle<CR>iOn the other ")
    assert editor.rows == []
    editor.wait_until(lambda: editor.run_lua("return #vim.lsp.get_clients() == 0"))
    editor.type("<Esc>:Nextword<CR>")
    editor.wait_until_attached()
    editor.type("Ah<C-n>")
    assert editor.text == "On the other hand"
    assert editor.notices == ["nextword: off", "nextword: on"]


def test_toggling_off_and_on_at_once(editor):
    editor.open("note.md")
    editor.send_keys(":Nextword<CR>:Nextword<CR>")
    editor.wait_until_attached()
    editor.type("iOn the other <C-n>")
    assert editor.text == "On the other hand"


def test_unnamed_buffers_do_not_collide(editor):
    editor.nvim.command("set filetype=markdown | new | set filetype=text")
    editor.wait_until_attached()
    editor.type("iThank you very<Esc><C-w><C-w>")
    editor.wait_until_attached()
    editor.type("iOn the other<Esc><C-w><C-w>")
    editor.wait_until_attached()
    editor.type("A m<C-n><Esc>")
    assert editor.text == "Thank you very much"
    editor.nvim.command("bwipeout!")
    editor.wait_until_attached()
    editor.type("A <C-n>")
    assert editor.text == "On the other hand"


@pytest.mark.parametrize("command", ["write", "file"])
def test_a_buffer_keeps_predicting_once_it_has_a_name(editor, command):
    editor.nvim.command("set filetype=markdown")
    editor.wait_until_attached()
    editor.type("iOn the<Esc>")
    editor.nvim.command(f"{command} named.md")
    editor.wait_until_attached()
    editor.type("A other <C-n>")
    assert editor.text == "On the other hand"


def test_only_a_project_is_given_as_workspace(editor, tmp_path):
    book = tmp_path / "my book"
    (book / ".obsidian").mkdir(parents=True)
    root = "return vim.lsp.get_clients({ bufnr = 0 })[1].root_dir"
    editor.open(book / "chapters" / "one.md")
    assert editor.run_lua(root) == str(book)
    editor.open("loose.md")
    assert editor.run_lua(root) not in (str(book), str(tmp_path / "writing"))


def test_settings_apply_at_the_start_and_live(editor):
    editor.setup(list=True, settings={"maxSuggestions": 2})
    editor.open("note.md")
    editor.type("iOn the ")
    assert len(editor.rows) == 2
    editor.setup(list=True, settings={"maxSuggestions": 4})
    # The server requests the settings before it answers <BS>, so it has them for the space.
    editor.type("<BS> ")
    assert len(editor.rows) == 4


@pytest.mark.parametrize("keys", [":Nextword block<CR>", ":Nextword block much<CR>"])
def test_a_blocked_word_stays_away_after_a_restart(program, tmp_path, keys):
    with neovim(program, tmp_path) as editor:
        editor.setup(list=True)
        editor.open("note.md")
        editor.type("iThank you very <C-n><Esc>")
        assert editor.text == "Thank you very much"
        editor.send_keys(keys)
        editor.type("oThank you very ")
        assert editor.rows and "much" not in editor.rows
    with neovim(program, tmp_path) as editor:
        editor.setup(list=True)
        editor.open("other.md")
        editor.type("iThank you very ")
        assert editor.rows and "much" not in editor.rows


def test_mistakes_are_explained(editor):
    editor.send_keys(":Nextword blok<CR>:Nextword block<CR>:Nextword neural<CR>")
    editor.setup(gohst=True, cmd=["no-such-server"])
    expected = ["no subcommand", "no server is attached", "neural install", '"gohst"', "cannot run"]
    assert all(part in notice for part, notice in zip(expected, editor.notices, strict=True))
    assert "ERROR Cannot run no-such-server" in editor.check_health()


def test_checkhealth_reports_the_server(editor):
    report = editor.check_health()
    assert "found on PATH" in report
    assert "model" in report.lower()
    assert "ERROR" not in report and "WARNING" not in report


def test_help_tags_are_current(editor, tmp_path):
    # They are committed because plugin managers make none for a plugin in a subfolder.
    copy = shutil.copytree(PLUGIN / "doc", tmp_path / "doc")
    editor.run_lua("vim.cmd.helptags(vim.fn.fnameescape(...))", str(copy))
    assert (copy / "tags").read_text() == (PLUGIN / "doc" / "tags").read_text()
    editor.nvim.command("help :Nextword")
    assert "*:Nextword*" in editor.nvim.current.line
