"""Numbered mode in VS Code, by real keystrokes, with the real server."""

import copy
import json
import random
import time
from contextlib import contextmanager

import pytest
from support.vscode_workbench import READ_STRIP, SERVER, suspend_server, wait_until, workbench

from nextword_lsp.numbered import BACKSPACE, TAKE_BACK, NumberedInput
from nextword_lsp.ranking.strip import Strip
from nextword_lsp.text.cursor import split_word_at_cursor

FILES = {"essay.md": "", "letter.txt": "", "wide.txt": "\n" * 60 + "word " * 80}
SETTINGS = {"nextword.mode": None, "nextword.learn": False}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    directory, programs = tmp_path_factory.mktemp("vscode"), {"nextword-lsp": SERVER}
    with workbench(directory, files=FILES, programs=programs, settings=SETTINGS) as editor:
        editor.open("essay.md")
        # No mode is set, so the first run offers them.
        offer = editor.page.locator(".notification-list-item", has_text="saves the most keystrokes")
        offer.get_by_role("button", name="Numbered").click(timeout=60_000)
        editor.expect_status("numbered")
        yield editor


def type_until_strip(editor, text):
    """Inserts all but the last character at once, so that no earlier strip affects the rows."""
    with editor.expect_strip_update():
        editor.page.keyboard.insert_text(text[:-1])
    editor.type_with_strip(text[-1])


def get_digit(editor, label):
    return str(editor.read_strip().index(label) + 1)


def pick_word(editor, text, label):
    type_until_strip(editor, text)
    editor.type_with_strip(get_digit(editor, label))


@contextmanager
def use_settings(editor, mode="numbered", **settings):
    path = editor.workspace / ".vscode" / "settings.json"
    path.parent.mkdir(exist_ok=True)

    def write_settings(values, status):
        path.write_text(json.dumps({f"nextword.{name}": value for name, value in values.items()}))
        editor.expect_status(status)

    # The status item shows that the file has been read, if the mode changes.
    if mode == "numbered":
        write_settings({"mode": "list"}, "list")
    write_settings({"mode": mode, **settings}, {"ghost": "ghost text"}.get(mode, mode))
    try:
        yield
    finally:
        write_settings({"mode": "list"}, "list")
        write_settings({}, "numbered")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("it", "On the other hand it"),
        (",it", "On the other hand, it"),
        ("?!It", "On the other hand?! It"),
        (" -", "On the other hand -"),
        ("-it", "On the other hand-it"),
        ("\nIt", "On the other hand\nIt"),
        (".\n", "On the other hand.\n"),
        ("", "On the other hand"),
    ],
)
def test_the_space_after_a_pick_gives_way(editor, keys, expected):
    pick_word(editor, "On the other h", "hand")
    assert (editor.text(), editor.ghost(), editor.rows()) == ("On the other hand ", "", [])
    editor.type(keys)
    assert editor.save_text("essay.md") == expected


def test_the_strip_continues_after_a_hyphen_has_removed_the_space(editor):
    pick_word(editor, "It is a very wel", "well")
    editor.type_with_strip("-")
    assert editor.text() == "It is a very well-" and editor.read_strip()


def test_french_keeps_its_space(editor):
    pick_word(editor, "Est-ce que vous pouvez venir avec nous demai", "demain")
    editor.type("?")
    assert editor.save_text("essay.md").endswith("nous demain\u00a0?")


@pytest.mark.parametrize("name", ["essay.md", "letter.txt"])  # Plain text closes quotes automatically.
def test_the_space_gives_way_to_a_closing_quote(editor, name):
    editor.start(name)
    pick_word(editor, 'She said "thank you very m', "much")
    editor.type('"and')
    assert editor.save_text(name) == 'She said "thank you very much" and'


def test_the_space_gives_way_to_an_automatically_closed_bracket(editor):
    editor.type_with_strip("Yes (")
    type_until_strip(editor, "thank you very m")
    editor.type(get_digit(editor, "much") + ")and")
    assert editor.save_text("essay.md") == "Yes (thank you very much) and"


def test_leaving_the_position_removes_the_space(editor):
    pick_word(editor, "first\nOn the other h", "hand")
    editor.press("ArrowUp")
    wait_until(lambda: (editor.text(), editor.read_strip()), ("first\nOn the other hand", []))
    editor.clear()
    pick_word(editor, "On the other h", "hand")
    editor.open("letter.txt")
    editor.open("essay.md")
    assert editor.save_text("essay.md") == "On the other hand"


def test_numbers_stay_easy_to_type(editor):
    editor.type_with_strip("1. $25 or ")
    editor.press("Escape")
    editor.type_with_strip("3.14 in ")
    editor.type_with_strip("2")
    with editor.expect_strip_update():
        editor.press("Backspace")
    editor.type_with_strip("024 or 9")  # The strip has five rows.
    assert editor.save_text("essay.md") == "1. $25 or 3.14 in 2024 or 9"


def test_the_strip_returns_elsewhere_after_backspace_has_reverted_a_pick(editor):
    pick_word(editor, "first\nOn the other h", "hand")
    with editor.expect_strip_update():
        editor.press("Backspace")
    editor.press("ArrowUp")
    editor.type_with_strip(" ")
    assert editor.text().startswith("first \nOn the other h") and editor.read_strip()


def test_escape_hides_the_strip_for_one_word_even_before_it_appears(editor):
    type_until_strip(editor, "Play the")
    with suspend_server():
        editor.type(" ")
        wait_until(editor.read_strip, [])
        editor.press("Escape")
    editor.type_with_strip("mp3 ")
    assert editor.text() == "Play the mp3 " and editor.read_strip()


def test_a_pick_is_one_undo_step_at_every_cursor(editor):
    editor.type("a\nb")
    editor.press("Escape", "Shift+Alt+ArrowUp")
    type_until_strip(editor, ": on the other h")
    editor.type_with_strip(get_digit(editor, "hand") + ",")
    assert editor.text() == "a: on the other hand, \nb: on the other hand, "
    editor.press("Control+z")
    wait_until(editor.text, "a: on the other hand \nb: on the other hand ")
    editor.press("Control+z")
    assert editor.save_text("essay.md") == "a: on the other h\nb: on the other h"


def test_undo_makes_the_previous_space_pending_again(editor):
    pick_word(editor, "On the other h", "hand")
    editor.type_with_strip("1")
    editor.press("Control+z", ".")
    assert editor.save_text("essay.md") == "On the other hand."


def test_a_pick_writes_the_row_on_screen_while_the_server_lags(editor):
    type_until_strip(editor, "On the other ")
    digit = get_digit(editor, "hand")
    with suspend_server():
        editor.type(f"h{digit},it")
        wait_until(editor.text, "On the other hand, it")


def press_azerty_key(editor, digit, character):
    """Presses the top-row key of `digit`, which types that digit with Shift, and `character` without."""
    protocol = editor.page.context.new_cdp_session(editor.page)
    event = {"code": f"Digit{digit}", "windowsVirtualKeyCode": ord(digit), "key": character}
    event["modifiers"] = 8 if character == digit else 0
    with editor.expect_strip_update():
        protocol.send("Input.dispatchKeyEvent", event | {"type": "keyDown", "text": character})
        protocol.send("Input.dispatchKeyEvent", event | {"type": "keyUp"})


def test_azerty_types_its_accented_letters_and_picks_with_shift(editor):
    type_until_strip(editor, "Nous avons pris une bonne d")
    press_azerty_key(editor, "2", "é")
    assert editor.text().endswith("bonne dé")
    label = editor.read_strip()[1]
    press_azerty_key(editor, "2", "2")
    assert editor.save_text("essay.md") == f"Nous avons pris une bonne {label}"


@pytest.mark.parametrize(("pick_keys", "key"), [("function", "F2"), ("alt", "Alt+2")])
def test_other_pick_keys_leave_digits_alone(editor, pick_keys, key):
    with use_settings(editor, pickKeys=pick_keys):
        type_until_strip(editor, "Room ")
        editor.type_with_strip("2")
        type_until_strip(editor, " is on the other s")
        for undo_key in "Control+z", "Backspace":
            label = editor.read_strip()[1]
            with editor.expect_strip_update():
                editor.press(key)
            assert editor.text() == f"Room 2 is on the other {label} "
            with editor.expect_strip_update():
                editor.press(undo_key)
            assert editor.text() == "Room 2 is on the other s"


def test_the_strip_takes_no_tab_enter_or_arrow(editor):
    for key, has_next_strip in ("Tab", True), ("Enter", False):
        editor.type_with_strip("the")
        assert editor.read_strip()
        with editor.expect_strip_update():
            editor.press(key)
        assert bool(editor.read_strip()) == has_next_strip
    editor.type_with_strip("the")
    assert editor.read_strip()
    editor.press("ArrowUp")
    wait_until(editor.read_strip, [])
    editor.type("!")
    assert editor.save_text("essay.md").split() == ["the!", "the", "the"]


def test_the_strip_stays_inside_the_window_and_is_announced(editor):
    editor.open("wide.txt")
    editor.press("Control+End")
    type_until_strip(editor, "on the other h")
    box, window = (
        editor.page.locator(".parameter-hints-widget:visible").bounding_box(),
        editor.page.viewport_size,
    )
    assert 0 < box["x"] < box["x"] + box["width"] <= window["width"]
    assert 0 < box["y"] < box["y"] + box["height"] <= window["height"]
    announcement = ", ".join(f"{index + 1} {label}" for index, label in enumerate(editor.read_strip()))
    assert announcement in "".join(editor.page.locator(".monaco-alert").all_text_contents())


def test_a_correction_takes_a_row(editor):
    pick_word(editor, "I did not reciev", "receive")
    assert editor.save_text("essay.md") == "I did not receive"


@pytest.mark.parametrize("mode", ["ghost", "list", "numbered"])
def test_a_key_asks_for_a_clause_and_undo_takes_it_back(editor, mode):
    with use_settings(editor, mode):
        editor.type("We had a l")
        editor.wait_for_suggestions()
        editor.press("Control+Shift+Space")
        wait_until(editor.ghost, lambda ghost: " " in ghost)
        editor.accept_ghost()
        editor.press("Control+z")
        assert editor.save_text("essay.md") == "We had a l"


@pytest.mark.parametrize("mode", ["ghost", "list"])
def test_a_setting_gives_tab_the_same_space(editor, mode):
    with use_settings(editor, mode, spaceAfterAccept=True):
        editor.type("Thank you very m")
        editor.wait_for_suggestions()
        wait_until(lambda: editor.ghost().startswith("uch") or editor.rows()[:1] == ["much"], True)
        editor.press("Tab")
        wait_until(editor.text, lambda text: text.startswith("Thank you very much") and text.endswith(" "))
        expected = f"{editor.text()[:-1]}, it"
        editor.type(",it")
        assert editor.save_text("essay.md") == expected


def test_the_status_bar_offers_the_modes(editor):
    for label, status in ("List", "list"), ("Numbered", "numbered"):
        editor.page.locator('[id="nextword-lsp.nextword.mode"]').click()
        editor.page.locator(".quick-input-list").get_by_text("saves the most keystrokes").wait_for()
        editor.pick(label, label)
        editor.expect_status(status)


SIGNATURE = "document.querySelector('.parameter-hints-widget .signature')"
# The observer runs after VS Code has filled the hint, and before the frame that displays it.
PRESS_1_BEFORE_FRAME = f"""() => new MutationObserver((_, observer) => {{
  observer.disconnect();
  const input = document.activeElement, {{editContext}} = input, offset = editContext.selectionEnd;
  input.dispatchEvent(new KeyboardEvent('keydown', {{key: '1', code: 'Digit1', keyCode: 49, bubbles: true}}));
  const range = {{updateRangeStart: offset, updateRangeEnd: offset}};
  const update = {{...range, text: '1', selectionStart: offset + 1, selectionEnd: offset + 1}};
  // The key binding's commands run in microtasks, which a real key's text also waits for.
  (async () => {{
    for (let count = 0; count < 100; count++) await null;
    editContext.dispatchEvent(new TextUpdateEvent('textupdate', update));
  }})();
}}).observe({SIGNATURE}, {{childList: true}})"""


def test_a_digit_pressed_before_the_strip_is_displayed_stays_a_digit(editor):
    type_until_strip(editor, "Turn to page")
    with suspend_server():
        editor.type(" ")
        wait_until(editor.read_strip, [])
        editor.page.evaluate(PRESS_1_BEFORE_FRAME)
    wait_until(editor.text, lambda text: text != "Turn to page ")
    editor.wait_for_suggestions()
    assert editor.save_text("essay.md") == "Turn to page 1"


# An extension cannot observe frames, and a loaded machine delays them without bound. Rows that only await
# their frame therefore count as displayed.
RECORD_KEYS = f"""() => {{
  window.strips = [];
  if (window.pendingFrameCount !== undefined) return;
  window.pendingFrameCount = 0;
  new MutationObserver(() => {{
    pendingFrameCount++;
    requestAnimationFrame(() => pendingFrameCount--);
  }}).observe({SIGNATURE}, {{childList: true}});
  const recordStrip = () => strips.push(({READ_STRIP})(pendingFrameCount > 0));
  addEventListener('keydown', (event) => event.key === 'Control' || recordStrip(), true);
}}"""
KEY_NAMES = {BACKSPACE: "Backspace", TAKE_BACK: "Control+z", "\n": "Enter"}


def get_possible_lines(start, presses):
    """Returns the lines that `try`'s model of the keys allows, given the labels on screen at each press."""

    def get_strip(text):
        return Strip(split_word_at_cursor(text, "")[0], [], {".": ". ", ",": ", ", "-": "-"})

    states = [NumberedInput(get_strip, start[:-1])]
    states[0].press_key(start[-1])
    for key, is_settled, labels in presses:
        has_row = key.isdigit() and int(key) <= len(labels)
        picked_states = [copy.copy(state) for state in states if has_row and state.strip]
        for state in picked_states:
            state.accept_text(labels[int(key) - 1], len(state.strip.prefix), key)
        # A digit that overtakes the strip's update may stay a digit.
        typed_states = [] if has_row and is_settled else states
        for state in typed_states:
            state.press_key(key)
        states = picked_states + typed_states
    return {state.text.removesuffix("\n") for state in states}


@pytest.mark.parametrize("delay_ms", [10, 30, 70, 200])
def test_random_keys_write_only_what_was_on_screen(editor, delay_ms):
    rng, start, expected_lines = random.Random(delay_ms), "I think that the ", []
    for _ in range(4):
        type_until_strip(editor, start)
        editor.page.evaluate(RECORD_KEYS)
        keys = [rng.choice("12345"), *rng.choice([[], [], [BACKSPACE], [TAKE_BACK]])]
        keys += [*rng.choices([*"123459tahs  .,-", BACKSPACE, BACKSPACE], k=10), "\n"]
        for key in keys:
            editor.press(KEY_NAMES.get(key, key))
            time.sleep(delay_ms / 1000)
        is_settled = [True] + [False] * (len(keys) - 1)
        presses = zip(keys, is_settled, editor.page.evaluate("strips"), strict=True)
        expected_lines.append(get_possible_lines(start, presses))
        editor.wait_for_suggestions()
    for line, expected in zip(editor.save_text("essay.md").splitlines(), expected_lines, strict=True):
        assert line in expected
