"""Requests that come before a large document is scanned or the neural model has loaded."""

import random
import sys

import pytest
from support.lsp_client import RawLspClient, make_position
from support.tiny_neural import install_tiny_model

from nextword_lsp.server.app import REFRESH_SUGGESTIONS
from nextword_lsp.server.refresh import MAX_REFRESHES_PER_CURSOR
from nextword_lsp.text.buffer import TextBuffer
from nextword_lsp.text.markup import get_markup_for_language

CAPABILITIES = {"experimental": {"nextwordRefreshSuggestions": True}}
INLINE = "textDocument/inlineCompletion"
LARGE_URI = "untitled:large"
PARAGRAPHS = "It was a *quiet* day, and nothing was done.\n\n" * 20_000
LARGE_TEXT = f"{PARAGRAPHS}Thank you very m"
END = make_position(40_000, 16)


@pytest.fixture
def client():
    with RawLspClient() as client:
        yield client


@pytest.mark.parametrize("learn", [True, False])
def test_a_large_document_is_scanned_in_the_background(client, learn):
    client.start({"learn": learn}, capabilities=CAPABILITIES).open_text(LARGE_TEXT[:-1], LARGE_URI)
    client.edit_text(make_position(40_000, 15), make_position(40_000, 15), "m", LARGE_URI)
    assert client.get_items(END, LARGE_URI, INLINE, trigger_kind=2) == []
    client.wait_for_notification(REFRESH_SUGGESTIONS)
    [item] = client.get_items(END, LARGE_URI, INLINE, trigger_kind=2)
    assert item["insertText"].startswith("uch")


def test_a_document_within_the_scan_budget_is_answered_at_once(client):
    client.start().open_text(LARGE_TEXT[-150_000:], LARGE_URI)
    assert client.get_items(END, LARGE_URI)[0]["label"] == "much"


def test_other_documents_and_scanned_positions_are_served_during_the_scan(client):
    client.start().open_text(LARGE_TEXT, LARGE_URI)
    assert client.get_items(END, LARGE_URI) == []
    assert client.get_items(make_position(2, 7), LARGE_URI) != []
    assert client.get_labels("Thank you very m")[0] == "much"


def test_an_edit_that_changes_all_later_states_is_scanned_in_the_background(client):
    client.start(capabilities=CAPABILITIES).open_text(f"```\n{LARGE_TEXT}", LARGE_URI)
    assert client.get_items(make_position(40_001, 16), LARGE_URI) == []
    client.wait_for_notification(REFRESH_SUGGESTIONS)
    assert client.get_items(make_position(40_001, 16), LARGE_URI) == []
    client.edit_text(make_position(0, 0), make_position(1, 0), "", LARGE_URI)
    assert client.get_items(END, LARGE_URI) == []
    client.wait_for_notification(REFRESH_SUGGESTIONS)
    assert client.get_items(END, LARGE_URI)[0]["label"] == "much"
    client.edit_text(
        make_position(0, 0), make_position(0, 0), "So ", LARGE_URI
    )  # The cached states stay valid.
    assert client.get_items(END, LARGE_URI)[0]["label"] == "much"


def test_a_document_may_shrink_or_close_during_its_scan(client):
    client.start(capabilities=CAPABILITIES)
    for uri in ("untitled:closed", LARGE_URI):
        client.open_text(LARGE_TEXT, uri)
        assert client.get_items(END, uri) == []
    client.notify("textDocument/didClose", {"textDocument": {"uri": "untitled:closed"}})
    client.edit_text(make_position(0, 0), make_position(40_000, 0), "", LARGE_URI)
    client.wait_for_notification(REFRESH_SUGGESTIONS)
    assert client.get_items(make_position(0, 16), LARGE_URI)[0]["label"] == "much"
    assert client.stop() == b"" and client.get_received_params("window/logMessage") == []


def start_patched_server(patch):
    """Start a server process that executes the statement `patch` before it serves."""
    imports = "from nextword_lsp.server import methods, stdio; import platformdirs"
    code = f"{imports}; server = methods.create_server(); {patch}; stdio.serve_stdio(server)"
    return RawLspClient([sys.executable, "-c", code])


@pytest.mark.parametrize(
    ("capabilities", "expected_count"), [(CAPABILITIES, 2 * MAX_REFRESHES_PER_CURSOR), ({}, 0)]
)
def test_refreshes_need_the_capability_and_are_limited_per_cursor(capabilities, expected_count):
    # Each hover request has the effect of a late neural answer.
    patch = "server.feature('textDocument/hover')(lambda params: server.refresher._send_refresh())"
    with start_patched_server(patch) as client:
        client.start(capabilities=capabilities).open_text("Thank you very m")
        for cursor in [make_position(0, 16)] * 5 + [make_position(0, 15)] * 5:
            client.get_items(cursor)
            client.request("textDocument/hover", {"textDocument": {"uri": "untitled:a"}, "position": cursor})
        assert len(client.get_received_params(REFRESH_SUGGESTIONS)) == expected_count


def test_a_late_neural_answer_sends_a_refresh(monkeypatch, tmp_path):
    cache_directory = str(install_tiny_model(monkeypatch, tmp_path).parents[1])
    with start_patched_server(f"platformdirs.user_cache_dir = lambda name: {cache_directory!r}") as client:
        client.start({"neural": True, "neuralDeadlineMs": 0}, capabilities=CAPABILITIES).open_text("The dog ")
        client.get_items(make_position(0, 8), method=INLINE, trigger_kind=2)
        assert client.wait_for_notification(REFRESH_SUGGESTIONS) == {}


def test_scanning_in_steps_between_edits_gives_the_same_states_as_one_scan():
    rng, markup = random.Random(9), get_markup_for_language("markdown")
    fragments = ["```\n", "# Passwords\n\n", "# Notes\n\n", "$$\n", *["Some plain words. " * 20 + "\n\n"] * 9]
    buffer = TextBuffer("".join(rng.choices(fragments, k=150)), markup)
    for _ in range(60):
        start = buffer.get_position(rng.randrange(len(buffer.segments)), 0)
        buffer.replace(start, start, rng.choice(fragments))
        index = rng.randrange(len(buffer.segments))
        if buffer.scan_to(index, rng.randrange(1, 20)):
            unscanned = TextBuffer("", markup)
            unscanned.segments = [type(segment)(segment.text) for segment in buffer.segments]
            assert buffer.scan_to(index, 1) and buffer.get_entry_states(index) == unscanned.get_entry_states(
                index
            )
            assert buffer.count_unscanned(index) == 0
    assert buffer.scan_to(len(buffer.segments), len(buffer.segments))
