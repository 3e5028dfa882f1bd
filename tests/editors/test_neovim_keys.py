"""Keys other than the accept keys edit the text exactly as they do without the plugin."""

import random

import pytest
from support.neovim_driver import each_neovim, neovim

pytestmark = each_neovim

# Each entry starts and ends in Insert mode. The list's own keys are CTRL-N, CTRL-P, CTRL-Y and CTRL-E.
EDITING_KEYS = [
    *("<CR>", "<S-CR>", "<kEnter>", "<C-j>", "<S-Tab>", "<BS>", "<C-h>", "<Del>", "<C-w>", "<C-u>"),
    *("<C-t>", "<C-d>", "<Space>", ".", ",", "'", "<C-g>u", "<C-v><Tab>", "<C-k>e:"),
    *("<Left>", "<Right>", "<Up>", "<Down>", "<Home>", "<End>", "<C-Left>", "<C-Home>", "<C-End>"),
    *("<PageUp>", "<PageDown>", "<kPageUp>", "<kPageDown>", "<S-Up>", "<S-Down>", "<S-Left>", "<S-Right>"),
    *("<Esc>A", "<Esc>o", "<Esc>.a", "<Esc>ua", "<C-o>b", "<C-r>.", "<C-a>"),
]
PHRASES = [" very m", " as well ", " in ord", " as soon "]


def run_steps(editor, seed, keys):
    """Presses each of `keys` after a phrase. Returns the texts after each step and the suggestion count."""
    rng = random.Random(seed)
    texts, suggestion_count = [], 0
    editor.type("iDear Ann,<Esc>o<CR>Thank you")
    for key in rng.sample(keys, len(keys)):
        # There is no suggestion directly before a word, so a space goes after the cursor.
        editor.send_keys(" <Left>" + rng.choice(PHRASES))
        suggestion_count += bool(editor.ghost or editor.rows)
        step_keys = key, rng.choice(keys)
        for key_sequence in step_keys:
            editor.send_keys(key_sequence)
            assert editor.nvim.api.get_mode()["mode"].startswith("i"), step_keys
        texts.append((step_keys, editor.text))
    editor.type("<Esc>")
    editor.nvim.command("write")
    return texts, suggestion_count


@pytest.mark.parametrize(
    ("options", "unmapped_keys", "seed"),
    [({}, [], 1), ({"list": True}, ["<Tab>", "<C-Right>"], 2), ({"list": True, "ghost": True}, [], 3)],
    ids=["ghost", "list", "both"],
)
def test_editing_keys_give_the_same_text_without_the_plugin(program, tmp_path, options, unmapped_keys, seed):
    keys = EDITING_KEYS + unmapped_keys
    with neovim(program, tmp_path) as editor:
        editor.nvim.command("edit baseline.md")
        expected_texts, _ = run_steps(editor, seed, keys)
    with neovim(program, tmp_path) as editor:
        editor.setup(**options, settings={"ghostConfidence": 0})
        editor.open("note.md")
        texts, suggestion_count = run_steps(editor, seed, keys)
    for index, (text, expected_text) in enumerate(zip(texts, expected_texts, strict=True)):
        assert text == expected_text, f"after {[step_keys for step_keys, _ in texts[: index + 1]]}"
    assert (tmp_path / "writing/note.md").read_text() == (tmp_path / "writing/baseline.md").read_text()
    assert suggestion_count > len(keys) / 3
