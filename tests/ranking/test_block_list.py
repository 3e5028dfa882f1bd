"""The block list's file: its syntax, its edits and its failures."""

import os
import random

import pytest

from nextword_lsp import Predictor
from nextword_lsp.config import get_block_list_path
from nextword_lsp.errors import NextwordError
from nextword_lsp.ranking.block_list import BlockListWatcher, block_entry, read_blocked_entries, unblock_entry


def write_list(data):
    get_block_list_path().parent.mkdir(parents=True, exist_ok=True)
    get_block_list_path().write_bytes(data)
    return get_block_list_path()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("delve, New York;very\tmuch ,", ["delve", "New York", "very", "much"]),
        ("- delve", ["delve"]),
        ("  12. **delve**", ["delve"]),
        ("* [x] `delve`", ["delve"]),
        ('"delve"', ["delve"]),
        ("['delve', ‘much’]", ["delve", "much"]),
        ('"well, actually", “no, thanks”', ["well, actually", "no, thanks"]),
        ("delve  # overused, by far", ["delve"]),
        ("# Words to avoid", []),
        ("don't, well-known, C#", ["don't", "well-known", "C#"]),
    ],
)
def test_syntax(line, expected):
    write_list(f"\ufeff{line}\r\n".encode())
    assert read_blocked_entries() == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_edits_preserve_the_rest_of_the_file(encoding):
    path = write_list("# Mine\r\ncafé\r\n- much, naïve, very  # why\r\n???\r\ndelve".encode(encoding))
    block_entry("therefore")
    unblock_entry("Much")
    unblock_entry("delve")
    expected = "# Mine\r\ncafé\r\n- naïve, very  # why\r\n???\r\ntherefore\r\n"
    assert path.read_bytes() == expected.encode(encoding)


@pytest.mark.parametrize("seed", range(5))
def test_random_edits_behave_as_a_set(seed):
    rng, expected = random.Random(seed), set()
    entries = ["much", "new york", "well, actually", "don't", "café", "a; b", "my #one choice", "1. first"]
    for entry in rng.choices(entries, k=30):
        edit, mirror = rng.choice([(block_entry, expected.add), (unblock_entry, expected.discard)])
        edit(entry)
        mirror(entry)
        assert sorted(read_blocked_entries()) == sorted(expected)


def test_a_failed_write_leaves_the_list_unchanged(monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = write_list(b"much\n")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(NextwordError, match="No space left"):
        block_entry("therefore")
    assert path.read_bytes() == b"much\n"


def test_invalid_lines_are_reported_once_by_number():
    warnings = []
    watcher = BlockListWatcher(write_list("much\ncafé\n\n42, very\n".encode("cp1252")), warnings.append)
    assert watcher.refresh()
    block_entry("delve")
    assert watcher.refresh() and not watcher.refresh()
    assert watcher.entries == ["much", "very", "delve"]
    [warning] = warnings
    assert warning.endswith("on line 2, 4.") and "caf" not in warning


def test_an_unreadable_list_is_reported_and_its_entries_stay():
    warnings, path = [], write_list(b"much\n")
    watcher = BlockListWatcher(path, warnings.append)
    watcher.refresh()
    path.unlink()
    path.mkdir()  # Unreadable for every user, on every system.
    assert not watcher.refresh() and not watcher.refresh()
    assert watcher.entries == ["much"] and len(warnings) == 1 and "Cannot read" in warnings[0]
    for action in (read_blocked_entries, lambda: block_entry("very"), lambda: unblock_entry("much")):
        with pytest.raises(NextwordError, match=r"cannot .*blocked-words\.txt"):
            action()
    path.rmdir()
    assert watcher.refresh() and watcher.entries == []


@pytest.mark.parametrize("name", ["İzmitli", "Søren", "Éowyn"])
def test_a_blocked_name_is_not_suggested(name):
    text = f"We met {name} today. I like {name} a lot. Then we saw {name[:2]}"
    assert name in [found.word for found in Predictor(neural=False).suggest(text)]
    block_entry(name)
    assert name not in [found.word for found in Predictor(neural=False).suggest(text)]


def test_the_predictor_warns_of_an_invalid_line():
    write_list(b"much\n42\n")
    with pytest.warns(UserWarning, match="on line 2") as caught:
        assert Predictor(neural=False).suggest("Thank you very ")[0].word != "much"
    assert len(caught) == 1
