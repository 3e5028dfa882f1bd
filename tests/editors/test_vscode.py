"""Writing in VS Code, by real keystrokes, with the real server found on PATH."""

import json
import random
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

import pytest
from support.server_scripts import LATE_SERVER, write_server_script
from support.vscode_workbench import find_program, suspend_server, wait_until, workbench

PROSE_FILES = ["essay.md", "letter.txt", "paper.tex", "plan.org", "film.srt", "film.vtt"]
PROSE_FILES += ["SKILL.md", "a.prompt.md", "a.instructions.md", "a.agent.md"]
NOTEBOOK = {"cells": [{"cell_type": "markdown", "metadata": {}, "source": []}], "metadata": {}, "nbformat": 4}
FILES = dict.fromkeys([*PROSE_FILES, "code.py", "config.toml"], "")
FILES |= {"analysis.ipynb": json.dumps(NOTEBOOK), "links.md": "[letter](./letter.txt)"}
FILES["cspell.json"] = json.dumps({"words": ["Zyxomatic"]})

# Every default binding that edits text or moves the cursor, except the accept keys Tab and Ctrl+Right.
EDITING_KEYS = [
    *("Enter", "Shift+Enter", "Control+Enter", "Shift+Tab", "Backspace", "Control+Backspace", "Delete"),
    *("Control+Delete", "Control+z", "Control+/", "Control+]", "Alt+ArrowUp", "Escape", "Space", ".", ","),
    *("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End", "PageUp", "PageDown"),
    *("Control+ArrowLeft", "Control+End", "Shift+End", "Shift+ArrowDown"),
]
# Ghost text moves the points at which a line of short words wraps.
WRAPPED_TEXT = " for it" + ", as it is a bit of a job" * 4
TEMPLATE = "XXX\n\n" + f"Thank you very XXX\n\nThank you very XXX{WRAPPED_TEXT}\n\n" * len(EDITING_KEYS)
FILES |= {f"{name}-{seed}.md": TEMPLATE for name in ("keys", "baseline") for seed in (1, 2)}
FILES |= dict.fromkeys(["wrapped-0.md", "wrapped-1.md"], WRAPPED_TEXT)


@pytest.fixture(scope="module")
def server_script(tmp_path_factory):
    script = tmp_path_factory.mktemp("server") / "nextword-lsp"
    write_server_script(script)
    return script


@pytest.fixture(scope="module")
def session(tmp_path_factory, server_script):
    programs = {"nextword-lsp": server_script, "git": find_program("git")}
    # The most talkative trace there is, so that the last test can show that it records no text.
    settings = {"nextword.trace.server": "verbose", "nextword.learn": False}
    with workbench(
        tmp_path_factory.mktemp("vscode"), files=FILES, programs=programs, settings=settings
    ) as editor:
        editor.open("links.md")
        editor.expect_status("ghost text")
        # The Markdown server is up once it marks the link. Its start turns any open request into a list.
        editor.page.locator(".detected-link").first.wait_for(timeout=60_000)
        yield editor


@pytest.fixture
def list_mode(editor):
    editor.command("Nextword: Switch Between Ghost Text and List")
    editor.expect_status("list")
    yield editor
    editor.open("essay.md")
    editor.command("Nextword: Switch Between Ghost Text and List")
    editor.expect_status("ghost text")


def expect_first_row(editor, word):
    wait_until(lambda: editor.rows()[:1], [word])


def expect_open_list(editor):
    wait_until(editor.rows, bool)


def expect_silence(editor):
    editor.wait_for_suggestions()
    assert (editor.ghost(), editor.rows()) == ("", [])


def expect_tab_indents_a_list(editor):
    editor.type("- one\n- ")
    expect_silence(editor)
    editor.press("Tab")
    wait_until(editor.text, "- one\n-   ")
    editor.type("two\n")
    expect_silence(editor)
    editor.press("Tab")
    editor.type("-")
    wait_until(editor.text, "- one\n-   two\n    -")


@pytest.mark.parametrize("name", PROSE_FILES)
def test_tab_accepts_ghost_text_and_no_list_opens(editor, name):
    editor.start(name)
    editor.type_until_ghost()
    assert editor.rows() == []
    editor.accept_ghost()


def test_enter_is_a_new_line_despite_ghost_text(editor):
    editor.type_until_ghost()
    editor.press("Enter")
    wait_until(editor.text, "Thank you very m\n")


def test_tab_still_indents_lists(editor):
    expect_tab_indents_a_list(editor)


@pytest.mark.parametrize("name", ["essay.md", "letter.txt"])
def test_ctrl_space_opens_a_list_that_follows_the_typing(editor, name):
    editor.start(name)
    editor.type("On the other ")
    editor.press("Control+Space")
    expect_first_row(editor, "hand")
    editor.type("si")
    expect_first_row(editor, "side")
    editor.press("Tab")
    wait_until(editor.text, "On the other side")


def test_ctrl_space_works_straight_after_a_letter(editor):
    editor.start("letter.txt")
    editor.type("On the other h")
    editor.press("Control+Space")
    expect_first_row(editor, "hand")
    editor.press("Enter")
    wait_until(editor.text, "On the other h\n")


@pytest.mark.parametrize("name", ["essay.md", "letter.txt"])
def test_list_mode_opens_as_you_type(list_mode, name):
    list_mode.start(name)
    list_mode.type("On the other ")
    expect_first_row(list_mode, "hand")
    assert list_mode.ghost() == ""
    list_mode.press("Enter")
    list_mode.type("\nThan")
    wait_until(list_mode.rows, lambda rows: "Thank" in rows)
    list_mode.type("k you very m")
    expect_first_row(list_mode, "much")
    list_mode.press("Tab")
    wait_until(list_mode.text, "On the other \n\nThank you very much")


def test_list_mode_leaves_indenting_and_code_blocks_alone(list_mode):
    expect_tab_indents_a_list(list_mode)
    list_mode.clear()
    list_mode.type("~~~\nb")
    expect_silence(list_mode)


def test_a_list_that_enter_overtakes_stays_shut(list_mode):
    # A stalled editor takes the waiting key before the extension's waiting command.
    stall = "setTimeout(() => { const end = Date.now() + 400; while (Date.now() < end); }, 15)"
    list_mode.page.evaluate(
        f"addEventListener('keyup', () => {stall}, {{capture: true, signal: AbortSignal.timeout(4000)}})"
    )
    for _ in range(3):
        list_mode.press("t")
        time.sleep(0.1)
        list_mode.press("Enter")
        time.sleep(0.5)
        expect_silence(list_mode)
    list_mode.type("\nThank you very m")
    wait_until(list_mode.rows, lambda rows: rows[:1] == ["much"])


def test_a_quick_input_opened_just_after_a_letter_stays_open(list_mode):
    list_mode.type("On the other ")
    expect_first_row(list_mode, "hand")
    with suspend_server():
        list_mode.press("h", "F1")
        list_mode.wait_for_suggestions()
    list_mode.wait_for_suggestions()
    assert list_mode.page.locator(".quick-input-widget").is_visible()
    list_mode.press("Escape")


def test_code_files_are_untouched(editor):
    editor.start("code.py")
    editor.type("# Thank you very m")
    expect_silence(editor)
    assert not editor.status_item.is_visible()


def test_code_that_vs_code_calls_plain_text_is_untouched(editor):
    editor.start("config.toml")
    editor.type("It is unfortu")
    editor.wait_for_suggestions()
    assert editor.ghost() == "" and set(editor.rows()) <= {
        "unfortu"
    }  # VS Code can list the typed word itself.
    assert not editor.status_item.is_visible()


def expect_vs_codes_own_word_completion(editor):
    editor.type("zebrafish ")
    editor.wait_for_suggestions()  # A late answer for the first word would be reused for the second.
    editor.type("zebr")
    expect_first_row(editor, "zebrafish")
    editor.press("Enter")
    wait_until(editor.text, "zebrafish zebrafish")


def test_vs_code_keeps_its_own_completion_in_unknown_files_and_while_paused(editor):
    editor.start("config.toml")
    expect_vs_codes_own_word_completion(editor)
    editor.start("letter.txt")
    editor.type("zebrafish zebr")
    expect_silence(editor)
    editor.clear()
    editor.status_item.click()
    try:
        editor.expect_status("paused")
        editor.wait_for_suggestions()
        expect_vs_codes_own_word_completion(editor)  # With no click: the keyboard has stayed in the editor.
    finally:
        editor.status_item.click()
    editor.expect_status("ghost text")


def test_a_slip_survives_vs_codes_filter(list_mode):
    list_mode.type("I did not reciev")
    expect_first_row(list_mode, "receive")
    list_mode.press("Tab")
    wait_until(list_mode.text, "I did not receive")


@pytest.mark.parametrize("word", ["link", "bold", "quote"])
def test_tab_after_a_snippets_name_inserts_no_snippet(list_mode, word):
    list_mode.type(f"Here is a {word}")
    # The snippet has the same name as the prefix, which the server never suggests.
    wait_until(list_mode.rows, lambda rows: bool(rows) and rows[0].startswith(word) and rows[0] != word)
    list_mode.wait_for_suggestions()
    first_word = list_mode.rows()[0]
    list_mode.press("Tab")
    assert list_mode.save_text("essay.md") == f"Here is a {first_word}"


def test_shift_tab_outdents_while_the_list_is_open(list_mode):
    list_mode.type("- food\n    - bread")
    expect_open_list(list_mode)
    list_mode.press("Shift+Tab")
    assert list_mode.save_text("essay.md") == "- food\n- bread"


def test_up_leaves_the_line_until_down_enters_the_list(list_mode):
    list_mode.type("first\nOn the other ")
    expect_first_row(list_mode, "hand")
    second_word = list_mode.rows()[1]
    list_mode.press("ArrowDown", "ArrowDown", "ArrowUp", "Tab")
    list_mode.type(" and ")
    expect_open_list(list_mode)
    list_mode.press("ArrowUp", "!")
    assert list_mode.save_text("essay.md") == f"first!\nOn the other {second_word} and "


def type_inside_sentence(editor, text):
    editor.type("Thank you very for it")
    editor.press("Escape", *["ArrowLeft"] * len(" for it"))
    editor.type(text)


@pytest.mark.parametrize("text", [" mu", " "])
@pytest.mark.parametrize("key", ["ArrowRight", "End", "Delete"])
def test_the_list_closes_when_the_text_after_the_cursor_changes(list_mode, text, key):
    type_inside_sentence(list_mode, text)
    expect_first_row(list_mode, "much")
    list_mode.press(key)
    wait_until(list_mode.rows, [])
    list_mode.press("Tab")
    assert list_mode.save_text("essay.md").split() == f"Thank you very{text} for it".split()


def test_ghost_text_is_hidden_by_delete(editor):
    type_inside_sentence(editor, " m")
    editor.expect_ghost("uch")
    editor.press("Delete")
    wait_until(editor.ghost, "")


def test_ghost_text_does_not_shift_where_down_lands_in_a_wrapped_line(editor):
    texts = []
    for index, keys in enumerate([["ArrowDown"], ["Escape", "ArrowDown"]]):
        editor.open(f"wrapped-{index}.md")
        editor.type_until_ghost()
        editor.press(*keys, "!")
        texts.append(editor.save_text(f"wrapped-{index}.md"))
    assert texts[0] == texts[1]


@pytest.mark.parametrize(("letter", "expected"), [("s", "On the other hs"), ("a", "On the other hand")])
def test_a_stale_row_is_accepted_only_if_it_keeps_the_typed_letters(list_mode, letter, expected):
    list_mode.type("On the other h")
    expect_first_row(list_mode, "hand")
    list_mode.wait_for_suggestions()
    with suspend_server():
        list_mode.press(letter, "Tab")
        list_mode.wait_for_suggestions()
        wait_until(list_mode.text, expected)
    list_mode.type("!")
    assert list_mode.save_text("essay.md") == f"{expected}!"


def test_stale_ghost_text_is_not_accepted_after_backspace(editor):
    editor.type_until_ghost()
    with suspend_server():
        editor.press("Backspace", "Tab")
        editor.wait_for_suggestions()
        wait_until(lambda: editor.text().rstrip(), "Thank you very")


@pytest.fixture(scope="module")
def window_without_extension(session):
    query = urlencode({"folder": session.workspace, "payload": json.dumps([["disableExtensions", "true"]])})
    with session.open_window(query) as window:
        yield window


@pytest.mark.parametrize(("mode", "seed"), [("editor", 1), ("list_mode", 2)])
def test_editing_keys_give_the_same_text_without_the_extension(request, window_without_extension, mode, seed):
    editor, baseline = request.getfixturevalue(mode), window_without_extension
    # Down selects a row of the open list.
    keys = [key for key in EDITING_KEYS if (mode, key) != ("list_mode", "ArrowDown")]
    rng = random.Random(seed)
    editor.open(f"keys-{seed}.md")
    baseline.open(f"baseline-{seed}.md")
    suggestion_count = 0
    for key in rng.sample(keys, len(keys)):
        next_key = rng.choice(keys)
        for window in baseline, editor:
            window.press("F3", "m")  # F3 selects the next occurrence of the file's first word.
        # An earlier step may have edited this paragraph so that it gets no suggestion.
        with suppress(AssertionError):
            wait_until(lambda: editor.ghost() or editor.rows(), bool, timeout_seconds=3)
            suggestion_count += 1
        for window in editor, baseline:
            window.press(key, next_key, "!")  # The last key records the cursor position.
    expected = baseline.save_text(f"baseline-{seed}.md")
    assert editor.save_text(f"keys-{seed}.md").splitlines() == expected.splitlines()
    assert suggestion_count > len(keys) / 2 and not baseline.status_item.is_visible()
    editor.command("View: Close Editor")


@pytest.mark.parametrize("movement", ["End", "click"])
def test_ghost_text_appears_at_the_end_of_an_unfinished_sentence(editor, movement):
    editor.type_until_ghost()
    editor.press("Home")
    wait_until(editor.ghost, "")
    if movement == "click":
        editor.page.locator(".monaco-editor.focused .view-line").click()
    else:
        editor.press(movement)
    editor.expect_ghost("uch")
    editor.press("Tab")
    assert editor.save_text("essay.md").startswith("Thank you very much")


def test_a_resting_cursor_gets_no_ghost_text_where_tab_indents(editor):
    editor.type("Thank you very m")
    editor.press("Home", "Shift+End")
    editor.wait_for_suggestions()
    editor.press("Tab", "End", "Enter", "Enter", "Shift+Tab")
    editor.type("1. ")
    editor.press("Home", "End")
    expect_silence(editor)
    assert editor.save_text("essay.md").split() == ["Thank", "you", "very", "m", "1."]


def test_ghost_text_stays_dismissed_after_escape(editor):
    editor.type_until_ghost()
    editor.press("Escape")
    expect_silence(editor)


@contextmanager
def hold_restart(editor, server_script, *command):
    """Restart the server, which stays in its start-up until the block ends."""
    lock_file = write_server_script(server_script, *command)
    lock_file.touch()
    try:
        editor.command("Nextword: Restart the Server")
        editor.expect_status("starting")
        yield
    finally:
        lock_file.unlink()
    editor.expect_status("ghost text")


def restart_server(editor, server_script, *command):
    with hold_restart(editor, server_script, *command):
        pass


def test_typing_that_ends_before_the_server_starts_gets_ghost_text(editor, server_script):
    with hold_restart(editor, server_script):
        type_inside_sentence(editor, " m")
        expect_silence(editor)
    editor.expect_ghost("uch")
    editor.press("Tab")
    assert editor.save_text("essay.md") == "Thank you very much for it"


def test_ghost_text_is_requested_again_when_the_server_asks(editor, server_script):
    try:
        restart_server(editor, server_script, LATE_SERVER)
        editor.type("Not yet ")
        editor.expect_ghost("refreshed")
    finally:
        restart_server(editor, server_script)


def test_a_markdown_cell_gets_ghost_text(editor):
    editor.press("Control+p")
    editor.pick("analysis.ipynb", "analysis.ipynb")
    editor.page.locator(".markdown-cell-row").wait_for(state="attached")
    editor.command("Notebook: Insert Markdown Cell Below")
    editor.page.locator('.monaco-editor.focused[data-uri^="vscode-notebook-cell"]').wait_for()
    editor.type_until_ghost()
    editor.accept_ghost()
    assert "Thank you very much" in editor.save_text("analysis.ipynb")
    editor.command("View: Close Editor")


def test_link_paths_still_complete(editor):
    editor.type("[a](./")
    wait_until(editor.rows, lambda rows: "analysis.ipynb" in rows, timeout_seconds=30)
    editor.type("lett")
    expect_first_row(editor, "letter.txt")
    editor.press("Tab")
    wait_until(editor.text, "[a](./letter.txt)")


def test_snippets_still_complete(editor):
    editor.type("heading2")
    editor.press("Control+Space")
    expect_first_row(editor, "heading2")
    editor.press("Tab")
    wait_until(editor.text, lambda text: text.startswith("## "))


def test_untitled_files_work(editor):
    editor.command("File: New Untitled Text File")
    editor.page.locator('.monaco-editor.focused[data-uri^="untitled"]').wait_for()
    editor.type_until_ghost()
    editor.accept_ghost()
    editor.command("View: Revert and Close Editor")


def test_the_commit_box_gets_ghost_text_even_in_list_mode(list_mode):
    subprocess.run(["git", "init", "--quiet"], cwd=list_mode.workspace, check=True)
    list_mode.press("Control+Shift+g")
    list_mode.page.locator(".scm-editor .monaco-editor").click(timeout=60_000)
    list_mode.type_until_ghost()
    assert list_mode.rows() == []
    list_mode.accept_ghost()
    list_mode.clear()
    list_mode.type("On the other ")
    list_mode.wait_for_suggestions()
    list_mode.press("Enter")
    wait_until(list_mode.text, "On the other \n")


def test_the_status_item_pauses_and_resumes(editor):
    editor.status_item.click()
    try:
        editor.expect_status("paused")
        editor.start("essay.md")
        editor.type("Thank you very m")
        expect_silence(editor)
    finally:
        editor.status_item.click()
    editor.expect_status("ghost text")
    editor.start("essay.md")
    editor.type_until_ghost()


def write_workspace_settings(editor, settings):
    path = editor.workspace / ".vscode" / "settings.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({f"nextword.{name}": value for name, value in settings.items()}))


def wait_for_warning(editor, setting_name):
    wait_until(lambda: f"`{setting_name}`" in "".join(editor.notifications()), True, timeout_seconds=30)


def test_settings_apply_at_once(editor):
    # The server's warning about the invalid value shows that it has read the valid one.
    write_workspace_settings(editor, {"maxSuggestions": 2, "ghostConfidence": "high"})
    try:
        wait_for_warning(editor, "ghostConfidence")
        assert len(get_completion_labels(editor, "On the other ")) == 2
    finally:
        write_workspace_settings(editor, {"neuralDeadlineMs": "long"})
    wait_for_warning(editor, "neuralDeadlineMs")
    assert len(get_completion_labels(editor, "On the other ")) == 5


def test_invalid_client_settings_get_one_warning_and_their_defaults(editor):
    editor.command("Notifications: Clear All Notifications")
    write_workspace_settings(editor, {"comments": "false", "languages": "markdown", "mode": "List"})
    try:
        wait_for_warning(editor, "comments")
        (message,) = editor.notifications()
        assert "`languages` must be a list of strings" in message and "`mode`" in message
        editor.expect_status("ghost text")
        editor.start("letter.txt")
        editor.type_until_ghost()
        editor.start("code.py")
        editor.type("# Thank you very m")
        expect_silence(editor)
    finally:
        write_workspace_settings(editor, {})


def get_completion_labels(editor, text):
    editor.start("letter.txt")
    editor.type(text)
    editor.press("Control+Space")
    wait_until(editor.rows, bool)
    return editor.rows()


def test_the_code_action_blocks_a_word_across_a_restart(editor, server_script):
    assert "States" in get_completion_labels(editor, "in the United S")
    editor.type("tates")
    editor.press("Escape")
    editor.wait_for_suggestions()
    assert editor.page.locator("[class*=codicon-][class*=bulb]:visible").count() == 0
    editor.press("Control+.")
    editor.page.locator(".action-widget").get_by_text("Never suggest “States”").wait_for()
    editor.press("Enter")
    editor.wait_for_suggestions()
    assert "States" not in get_completion_labels(editor, "in the United S")

    restart_server(editor, server_script)
    assert "States" not in get_completion_labels(editor, "in the United S")


def test_the_palette_blocks_the_word_at_the_cursor(editor):
    assert "don't" in get_completion_labels(editor, "I d")
    editor.type("on't")
    editor.command("Nextword: Never Suggest a Word…")
    box = editor.page.locator(".quick-input-box input")
    wait_until(box.input_value, "don't")
    editor.press("Enter")
    box.wait_for(state="hidden")
    assert "don't" not in get_completion_labels(editor, "I d")
    editor.command("Notifications: Show Notifications")  # The toast may have gone by now.
    confirmation = editor.page.locator(".notifications-center .notification-list-item", has_text="don't")
    confirmation.get_by_role("button", name="Undo").click()
    editor.command("Notifications: Clear All Notifications")
    editor.wait_for_suggestions()
    assert "don't" in get_completion_labels(editor, "I d")

    editor.command("Nextword: List and Unblock Words…")
    editor.page.locator(".quick-input-list .label-name", has_text="states").click()
    editor.wait_for_suggestions()
    assert "States" in get_completion_labels(editor, "in the United S")


def test_f7_corrects_earlier_words_and_keeps_the_cursor(editor):
    editor.type("I did not recieve teh letter")
    editor.press("F7")
    wait_until(editor.text, "I did not recieve the letter")
    editor.press("F7")
    wait_until(editor.text, "I did not receive the letter")
    editor.type("!")
    assert editor.save_text("essay.md") == "I did not receive the letter!"


def test_a_correction_replaces_the_whole_word_around_the_cursor(editor):
    editor.type("I did not recieve it")
    editor.press("Escape", *["ArrowLeft"] * len("ieve it"), "Control+Space")
    expect_first_row(editor, "receive")
    editor.press("Tab")
    editor.wait_for_suggestions()  # The check for a stale suggestion must not revert it.
    assert editor.save_text("essay.md") == "I did not receive it"


def test_cspell_words_and_added_words_are_suggested(editor):
    assert "Zyxomatic" in get_completion_labels(editor, "We use Zyxo")
    editor.clear()
    editor.type("Zyxoplast")
    editor.command("Nextword: Add a Word to the Dictionary…")
    wait_until(editor.page.locator(".quick-input-box input").input_value, "Zyxoplast")
    editor.press("Enter")
    editor.page.locator(".quick-input-box input").wait_for(state="hidden")
    assert "Zyxoplast" in get_completion_labels(editor, "We use Zyxo")
    editor.command("Notifications: Show Notifications")
    confirmation = editor.page.locator(".notifications-center .notification-list-item", has_text="Zyxoplast")
    confirmation.get_by_role("button", name="Undo").click()
    editor.command("Notifications: Clear All Notifications")
    editor.wait_for_suggestions()
    assert "Zyxoplast" not in get_completion_labels(editor, "We use Zyxo")


def test_the_log_holds_no_text_even_at_trace_level(editor):
    editor.type("Quixotic zebras. ")
    editor.type_until_ghost()
    assert "Starting " in editor.logs()
    assert "zebras" not in editor.logs()
    assert "textDocument/" not in editor.logs()
