"""The private install, for writers who have no server on PATH."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from support.local_server import reserve_closed_port
from support.neovim_driver import CHECKOUT, PROGRAMS, each_neovim, find_neovims, neovim
from support.requirements import REQUIRED, skip_or_fail

INSTALL_TIMEOUT_SECONDS = 600
STARTED, FINISHED = "nextword: installing the server in the background", "nextword: the server is installed"
RETRY = "Run :Nextword install to retry."


@pytest.fixture
def clone(tmp_path):
    clone = tmp_path / "my plugins" / "nextword-lsp"
    for directory in ("nextword_lsp", "models", "editors/neovim"):
        shutil.copytree(CHECKOUT / directory, clone / directory, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE", "bootstrap.py"):
        shutil.copy(CHECKOUT / file, clone)
    return clone


def build_search_path(directory, **programs):
    """A PATH that holds these programs, and what pip's launcher needs when its path has a space."""
    directory.mkdir()
    for name, target in {
        "dirname": shutil.which("dirname"),
        "realpath": shutil.which("realpath"),
        **programs,
    }.items():
        if target:
            (directory / name).symlink_to(Path(target).resolve())
    return str(directory)


# Installing is slow and does not depend on Neovim's version, so each tool gets one end of the range.
@pytest.mark.skipif(not REQUIRED, reason="downloads packages; set NEXTWORD_REQUIRE_EDITORS to run it")
@pytest.mark.parametrize(("tool", "which_neovim"), [("python", 0), ("uv", -1)])
def test_the_plugin_installs_its_checkout_and_follows_it(tool, which_neovim, clone, tmp_path):
    programs = {"python3": sys.executable}
    if tool == "uv":
        programs["uv"] = shutil.which("uv", path=PROGRAMS) or shutil.which("uv") or skip_or_fail("needs uv")
    program = (find_neovims() or [None])[which_neovim]
    path = build_search_path(tmp_path / "bin", **programs)

    def start():
        # The real configuration and cache folders stay, for the installer's index settings and downloads.
        plugin = clone / "editors" / "neovim"
        return neovim(program, tmp_path, plugin=plugin, path=path, private_directories=("DATA", "STATE"))

    def write(editor):
        editor.setup(list=True)
        editor.nvim.command("edit note.md")
        editor.type("iOn the other")
        assert editor.text == "On the other"

    def finish(editor):
        editor.wait_until(lambda: editor.attached or len(editor.notices) > 1, INSTALL_TIMEOUT_SECONDS)
        assert editor.run_lua("return require('nextword.server').failure") is None
        editor.wait_until_attached()
        editor.type(" <C-n><Esc>")
        assert editor.text == "On the other hand"

    with start() as first, start() as second:
        write(first)
        write(second)
        assert first.notices == [STARTED], "typing must not wait for the install"
        finish(first)
        finish(second)
        assert first.notices == second.notices == [STARTED, FINISHED]

    package = clone / "nextword_lsp" / "__init__.py"
    package.write_text(package.read_text() + '\n__version__ = "99.1"\n')
    with start() as editor:
        write(editor)
        finish(editor)
        assert editor.notices == []
        assert "private install" in editor.check_health()
        server = editor.run_lua("return (require('nextword.server').get_command())")
        assert "99.1" in editor.nvim.call("system", [*server, "--version"])

    project = clone / "pyproject.toml"
    project.write_text(project.read_text() + "\n# A release with other dependencies.\n")
    with start() as editor:
        write(editor)
        finish(editor)
        assert editor.run_lua("return (require('nextword.server').get_command())") != server
        assert not Path(server[0]).exists()

    project.write_text("This update cannot be installed.")
    with start() as editor:
        write(editor)
        editor.wait_until(lambda: editor.attached, INSTALL_TIMEOUT_SECONDS)
        editor.type(" <C-n><Esc>")
        assert editor.text == "On the other hand"
        [notice] = editor.notices
        assert notice.startswith("nextword: The install failed") and notice.endswith(RETRY)


@each_neovim
def test_without_uv_or_python_it_says_once_what_to_install(program, tmp_path):
    with neovim(program, tmp_path, path=build_search_path(tmp_path / "bin")) as editor:
        editor.setup(list=True)
        editor.nvim.command("edit one.md")
        editor.wait_until(lambda: len(editor.notices) == 2)
        editor.nvim.command("edit two.md")
        editor.type("iOn the other <Esc>")
        assert editor.text == "On the other "
        assert len(editor.notices) == 2
        assert "There is no Python" in editor.notices[1]
        assert "ERROR There is no Python" in editor.check_health()


@pytest.mark.skipif(not os.environ.get("NEXTWORD_REAL_NEURAL"), reason="downloads the neural model")
def test_the_first_run_asks_once_a_retry_keeps_the_choice_and_writing_goes_on(clone, tmp_path):
    path, program = (
        build_search_path(tmp_path / "bin", python3=sys.executable),
        (find_neovims() or [None])[-1],
    )
    with (
        reserve_closed_port() as closed_url,
        neovim(
            program,
            tmp_path,
            plugin=clone / "editors/neovim",
            path=path,
            private_directories=("DATA", "CACHE"),
        ) as editor,
    ):
        editor.nvim.call("setenv", "PIP_INDEX_URL", closed_url)
        editor.nvim.ui_attach(100, 30)
        editor.setup(settings={"neural": True})
        editor.nvim.input(":edit note.md<CR>")
        editor.wait_until(lambda: editor.nvim.api.get_mode()["mode"] == "c")
        editor.nvim.input("1<CR><CR>")
        editor.wait_until(lambda: editor.notices[-1].endswith(RETRY), INSTALL_TIMEOUT_SECONDS)
        assert "The package source is unreachable" in editor.notices[-1]
        editor.nvim.call("setenv", "PIP_INDEX_URL", os.environ.get("PIP_INDEX_URL"))
        editor.nvim.command("Nextword install")
        editor.wait_until(lambda: editor.attached, INSTALL_TIMEOUT_SECONDS)
        editor.type("iThank you very m<Tab><Esc>")
        assert editor.text.startswith("Thank you very much")

        environments = Path(editor.nvim.call("stdpath", "data"), "nextword")
        editor.nvim.command("Nextword cancel")
        editor.wait_until(lambda: "cancelled" in editor.notices[-1])
        assert len([*environments.glob("server-*")]) == 1 and not [*tmp_path.rglob("*.safetensors")]

        editor.nvim.command("Nextword neural install")
        editor.wait_until(
            lambda: editor.run_lua("return require('nextword.neural').status.state") == "ready",
            INSTALL_TIMEOUT_SECONDS,
        )
        server = editor.run_lua("return (require('nextword.server').get_command())")
        editor.nvim.command("Nextword neural remove")
        editor.wait_until(lambda: "remove is done" in editor.notices[-1], INSTALL_TIMEOUT_SECONDS)
        assert not [*tmp_path.rglob("weights.bin")]
        assert editor.run_lua("return (require('nextword.server').get_command())") == server
        editor.run_lua(
            "require('nextword.neural').prompt_for_model()"
        )  # A second question would block the editor.
        assert editor.nvim.api.get_mode()["mode"] == "n"
