"""The context of a request: its trigger kind, its selected completion and unknown enum values."""

import pytest
from support.lsp_client import RawLspClient, make_position

COMPLETION, INLINE = "textDocument/completion", "textDocument/inlineCompletion"
DOCUMENT = {"uri": "untitled:a"}
REPEATED = "Our quokka eats green leaves daily.\n\n" * 3


@pytest.fixture(scope="module")
def client():
    """With `ghostConfidence` 0, only a rule can silence ghost text."""
    with RawLspClient() as client:
        yield client.start({"ghostConfidence": 0}, trace="unknown")
        assert client.stop() == b"" and client.get_received_params("window/logMessage") == []


def open_marked(client, marked_text, language="markdown"):
    """Open a text without its cursor mark, and return the mark's position."""
    client.open_text(marked_text.replace("▮", ""), language=language)
    lines = marked_text.partition("▮")[0].split("\n")
    return make_position(len(lines) - 1, len(lines[-1]))


@pytest.mark.parametrize("language", ["markdown", "plaintext", "latex", "rst", "org", "typst", "gitcommit"])
def test_automatic_requests_are_empty_where_tab_indents(client, language):
    markers = ["", "- ", "-", "1. ", "1234) ", "1.2. ", "1.2 ", "(a) ", "A. ", "iv. ", "◦ ", "– ", "- [ ] "]
    markers += ["- [x] ", "> - ", "1. - ", "** ", "Name\t", "Name  ", "Done.   "]
    for line in (f"{indent}{marker}▮" for indent in ("", "  ", "\t") for marker in markers):
        for text in (line, f"- Thank you very\n{line}", f"Thank you very\n\n{line}bread"):
            cursor = open_marked(client, text, language)
            assert client.get_items(cursor, method=INLINE, trigger_kind=2) == [], text
            assert (
                client.get_items(cursor, trigger_kind=2) == client.get_items(cursor, trigger_kind=3) == []
            ), text


@pytest.mark.parametrize("text", ["I ▮", "- A ▮", "a. Thank ▮", "It is done.  ▮", "“▮", "Name\tThank ▮"])
def test_automatic_requests_are_answered_after_prose(client, text):
    assert client.get_items(open_marked(client, text), trigger_kind=2) != []


@pytest.mark.parametrize("trigger_kind", [0, 99, "future"])
def test_an_unknown_trigger_kind_counts_as_automatic(client, trigger_kind):
    cursor = open_marked(client, "Thank you very m▮")
    for method in (COMPLETION, INLINE):
        expected_items = client.get_items(cursor, method=method, trigger_kind=2)
        assert client.get_items(cursor, method=method, trigger_kind=trigger_kind) == expected_items != []
    assert client.get_items(open_marked(client, "- ▮"), method=INLINE, trigger_kind=trigger_kind) == []


def test_unknown_enum_values_in_a_code_action_request(client):
    cursor = open_marked(client, "Thank you very mu▮ch")
    span = {"start": cursor, "end": cursor}
    diagnostic = {"range": span, "message": "", "severity": 99, "tags": [1, 99]}
    context = {"diagnostics": [diagnostic], "triggerKind": 99, "only": ["future", "quickfix"]}
    params = {"textDocument": DOCUMENT, "range": span, "context": context}
    assert client.request("textDocument/codeAction", params)["result"][0]["arguments"] == ["much"]


def get_inline_items(client, cursor, span, selected_text):
    context = {"triggerKind": 2, "selectedCompletionInfo": {"range": span, "text": selected_text}}
    params = {"textDocument": DOCUMENT, "position": cursor, "context": context}
    return client.request(INLINE, params)["result"]["items"]


@pytest.mark.parametrize("prefix", ["", "e", "aet", "eats"])
def test_ghost_text_extends_the_selected_completion_over_its_range(client, prefix):
    cursor = open_marked(client, f"{REPEATED}Our quokka {prefix}▮")
    span = {"start": make_position(6, 11), "end": cursor}
    items_before = client.get_items(cursor)
    [item] = get_inline_items(client, cursor, span, "eats")
    assert item["range"] == span and item["insertText"].startswith("eats green leaves")
    assert client.get_items(cursor) == items_before


def test_ghost_text_never_contradicts_the_selected_completion(client):
    cursor = open_marked(client, "Thank you very m▮")
    span = {"start": make_position(0, 15), "end": cursor}
    for selected_text in ("many", "mzzq", "m\ud83d", "Much "):
        items = get_inline_items(client, cursor, span, selected_text)
        assert all(item["insertText"].startswith(selected_text) and item["range"] == span for item in items)


@pytest.mark.parametrize(
    ("start", "end", "selected_text"),
    [((1, 15), (1, 16), ""), ((1, 15), (1, 16), "a\nmu"), ((0, 0), (1, 16), "mu"), ((1, 0), (1, 5), "Th")],
)
def test_a_selection_that_ghost_text_cannot_extend_gets_no_item(client, start, end, selected_text):
    cursor = open_marked(client, "Hello\nThank you very m▮")
    span = {"start": make_position(*start), "end": make_position(*end)}
    assert get_inline_items(client, cursor, span, selected_text) == []


def test_a_subtitle_file_sent_as_plain_text_is_masked(client):
    uri = "untitled:film.srt"
    cues = "1\n00:00:01,000 --> 00:00:02,000\nThank you very\n\n2\n00:00:02,000 --> 00:00:03,000 \nm"
    client.open_text(cues, uri, "plaintext")
    assert client.get_items(make_position(5, 30), uri) == []
    assert client.get_items(make_position(6, 1), uri)[0]["label"] == "much"
