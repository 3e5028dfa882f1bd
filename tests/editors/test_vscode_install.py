"""How the VS Code extension comes by its server, and what a workspace may not decide."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from support.local_server import reserve_closed_port
from support.vscode_workbench import SERVER, wait_until, workbench

from nextword_lsp import __version__

PYTHON = Path(sys.executable).resolve()
ESSAY = {"essay.md": ""}
INSTALL_TIMEOUT_SECONDS = 600

downloads = pytest.mark.skipif(
    not os.environ.get("NEXTWORD_REQUIRE_EDITORS"),
    reason="downloads the server's libraries; set NEXTWORD_REQUIRE_EDITORS=1 to run it",
)


def expect_notification(editor, words, timeout_seconds=30):
    wait_until(
        editor.notifications,
        lambda shown: any(words in message for message in shown),
        timeout_seconds=timeout_seconds,
    )


def expect_prediction(editor, timeout_seconds=60):
    editor.expect_status("ghost text", timeout_seconds)
    editor.start("essay.md")
    editor.type_until_ghost()
    editor.accept_ghost()


def get_private_environment(editor):
    return editor.storage / json.loads((editor.storage / "installed.json").read_text())["folder"]


def test_a_workspace_cannot_choose_the_program_and_one_message_says_what_to_install(tmp_path):
    files = ESSAY | {".vscode/settings.json": json.dumps({"nextword.serverPath": str(SERVER)})}
    with workbench(tmp_path, files=files, programs={}) as editor:
        editor.start("essay.md")
        editor.expect_status("no server")
        editor.page.get_by_role("button", name="No Model", exact=True).click()
        expect_notification(editor, "There is no Python")
        editor.open("essay.md")
        editor.type("Thank you very m")
        editor.wait_for_suggestions()
        assert (editor.text(), editor.ghost()) == ("Thank you very m", "")
        assert len(editor.notifications()) == 1


def test_a_wrong_server_path_is_named(tmp_path):
    settings = {"nextword.serverPath": "~/no such program"}
    with workbench(tmp_path, files=ESSAY, programs={}, settings=settings) as editor:
        editor.open("essay.md")
        expect_notification(editor, "There is no program at “~/no such program”")
        editor.expect_status("stopped")

        (editor.root / "home").mkdir(exist_ok=True)
        (editor.root / "home" / "no such program").symlink_to(shutil.which("true"))
        editor.status_item.click()
        expect_notification(editor, "“~/no such program” is not a working")
        assert len(editor.notifications()) <= 2

        (editor.root / "home" / "no such program").unlink()
        (editor.root / "home" / "no such program").symlink_to(SERVER)
        editor.status_item.click()
        expect_prediction(editor)

        editor.command("Nextword: Check the Installation")
        wait_until(editor.logs, lambda log: "off in the settings" in log, timeout_seconds=60)
        assert __version__ in editor.logs() and "not on PATH" not in editor.logs()


def test_a_workspace_chooses_the_model_only_once_it_is_trusted(tmp_path):
    chosen = {"nextword.model": str(tmp_path / "absent.model")}
    files = ESSAY | {".vscode/settings.json": json.dumps(chosen)}
    settings = {"nextword.serverPath": str(SERVER), "security.workspace.trust.startupPrompt": "never"}
    with workbench(tmp_path, files=files, programs={}, settings=settings, trusted=False) as editor:
        editor.open("essay.md")
        expect_prediction(editor)
        assert editor.notifications() == []

        editor.page.locator(".statusbar-item", has_text="Restricted Mode").click()
        editor.page.locator(".workspace-trust-editor .monaco-button", has_text="Trust").first.click()
        expect_notification(editor, "absent.model")


@downloads
def test_one_click_installs_with_only_python_and_an_update_replaces_that_copy(tmp_path):
    with workbench(tmp_path, files=ESSAY, programs={"python3": PYTHON}) as editor:
        editor.open("essay.md")
        editor.page.get_by_role("button", name="No Model", exact=True).click()
        expect_prediction(editor, INSTALL_TIMEOUT_SECONDS)
        first = get_private_environment(editor)
        assert " " in str(first)

        (editor.storage / "installed.json").write_text(json.dumps({"folder": first.name, "digest": "older"}))
        editor.reload()
        editor.open("essay.md")
        expect_prediction(editor, INSTALL_TIMEOUT_SECONDS)
        second = get_private_environment(editor)
        assert second != first
        assert f"Starting {second}" in editor.logs()


@pytest.mark.skipif(
    not os.environ.get("NEXTWORD_REAL_NEURAL"),
    reason="downloads the neural model; set NEXTWORD_REAL_NEURAL=1",
)
def test_the_first_run_keeps_the_chosen_model_through_a_retry_and_a_command_removes_it(tmp_path):
    with workbench(
        tmp_path, files=ESSAY, programs={"python3": PYTHON}, settings={"nextword.neural": True}
    ) as editor:
        editor.open("essay.md")
        expect_notification(editor, "270 MB")
        configuration = editor.root / "home/.config/pip/pip.conf"
        configuration.parent.mkdir(parents=True)
        with reserve_closed_port() as url:
            configuration.write_text(f"[global]\nindex-url = {url}\n")
            editor.page.get_by_role("button", name="Install", exact=True).click()
            expect_notification(editor, "The package source is unreachable", INSTALL_TIMEOUT_SECONDS)
        configuration.unlink()
        editor.page.get_by_role("button", name="Retry", exact=True).click()
        expect_prediction(editor, INSTALL_TIMEOUT_SECONDS)
        editor.expect_status("ghost text. Neural model: in use", INSTALL_TIMEOUT_SECONDS)
        assert f"Starting {get_private_environment(editor)}" in editor.logs()
        expect_prediction(editor)

        server = get_private_environment(editor)
        editor.command("Nextword: Remove the Neural Model")
        expect_notification(editor, "The neural model is removed", INSTALL_TIMEOUT_SECONDS)
        assert (
            not list((editor.root / "home").rglob("weights.bin"))
            and get_private_environment(editor) == server
        )
        expect_prediction(editor)
        editor.expect_status("ghost text. Neural model: off")
        assert not any("270 MB" in message for message in editor.notifications())
