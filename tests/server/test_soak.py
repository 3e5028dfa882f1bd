"""Random edits and requests over the real protocol. NEXTWORD_SOAK_STEPS=200000 makes it the long run."""

import os
import random
import sys

import psutil
import pytest
from support.lsp_client import RawLspClient
from support.plain_text import CODECS, PlainText

STEP_COUNT = int(os.environ.get("NEXTWORD_SOAK_STEPS", 4500))
LANGUAGES = ["plaintext", "markdown", "mdx", "latex", "rst", "asciidoc", "org", "typst", "gitcommit", "mail"]
LANGUAGES += ["python", "rust"]
# A typo, as the prefix and then in the context, builds a language's indexes, which would look like a leak.
WARM_UP_TEXTS = [
    "I think that this is a very good infromation",
    "Ich glaube, dass das eine sehr gute Infromation",
    "Je pense que c'est une très bonne infromation",
    "Creo que esta es una muy buena infromación",
    "Eu acho que essa é uma boa infromação",
    "Penso che questa sia una buona infromazione",
]
# The real server, with one more method to show its copy of a document.
SERVER_CODE = """
from nextword_lsp.sources import language_models
load = language_models.load_model
# Mapped pages would look like a leak.
language_models.load_model = lambda path: load(path, verify_bundled=True)
from nextword_lsp.server.methods import create_server
from nextword_lsp.server.stdio import serve_stdio
server = create_server()
server.feature("textDocument/hover")(lambda at: server.session.documents[at.text_document.uri].buffer.text)
raise SystemExit(serve_stdio(server))
"""


@pytest.mark.parametrize("encoding", CODECS)
def test_soak(encoding):
    rng, texts, megabytes, item_count = random.Random(encoding), {}, [], 0
    with RawLspClient([sys.executable, "-c", SERVER_CODE]) as client:
        client.start(capabilities={"general": {"positionEncodings": [encoding]}})
        assert client.capabilities["positionEncoding"] == encoding
        for text in WARM_UP_TEXTS:
            assert client.get_labels(text) and client.get_labels(f"{text} ")
        round_count = STEP_COUNT // len(CODECS) // 2  # An edit and a request each.
        for step in range(round_count):
            uri = f"untitled:{rng.randrange(30)}"
            if uri not in texts:
                texts[uri] = PlainText(encoding)
                client.open_text("", uri, rng.choice(LANGUAGES))
            plain = texts[uri]
            start, end, text, cursor = plain.edit_randomly(rng)
            client.edit_text(start, end, text, uri)
            item_count += check_items(client, uri, plain, cursor, is_inline=rng.random() < 0.3)
            if rng.random() < 0.2:
                check_strip_and_correction(client, uri, plain, cursor)
                response = client.request(
                    "textDocument/hover", {"textDocument": {"uri": uri}, "position": start}
                )
                assert response["result"] == plain.text
            if rng.random() < 0.01:
                client.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
                del texts[uri]
            if step in (round_count // 2, round_count - 1):
                megabytes.append(psutil.Process(client.process.pid).memory_info().rss / 2**20)
        assert client.stop() == b"" and client.server_messages == []
    print(
        f"{encoding}: {item_count} items; {megabytes[0]:.1f} MB at the midpoint, then {megabytes[1]:.1f} MB"
    )
    assert item_count > round_count / 4
    # Under Wine, RSS grows by about 8.5 MB for 3 MB of live allocations, so it does not measure leaks there.
    assert sys.platform == "win32" or megabytes[1] < megabytes[0] + 8


def check_strip_and_correction(client, uri, plain, cursor):
    params = {"textDocument": {"uri": uri}, "position": plain.get_position(cursor)}
    if strip := client.request("nextword/strip", params)["result"]:
        assert strip["range"]["end"] == params["position"]
        assert all(row["label"] in row["newText"] for row in strip["rows"])
    command = {"command": "nextword.correctWord", "arguments": [params]}
    if edit := client.request("workspace/executeCommand", command)["result"]:
        start, end = edit["range"]["start"], edit["range"]["end"]
        assert edit["newText"] and start["line"] == end["line"] <= params["position"]["line"]


def check_items(client, uri, plain, cursor, is_inline):
    position = plain.get_position(cursor)
    if is_inline:
        items = client.get_items(position, uri, "textDocument/inlineCompletion", trigger_kind=2)
        assert all(
            item["range"] == {"start": position, "end": position} and item["insertText"] for item in items
        )
        return len(items)
    items = client.get_items(position, uri)
    for edit_range in {str(item["textEdit"]["range"]): item["textEdit"]["range"] for item in items}.values():
        start = next(
            offset for offset in range(cursor, -1, -1) if plain.get_position(offset) == edit_range["start"]
        )
        prefix = plain.text[start:cursor]
        # A correction of a whole word also replaces the letters after the cursor.
        end = next(
            offset
            for offset in range(cursor, len(plain.text) + 1)
            if plain.get_position(offset) == edit_range["end"]
        )
        assert not any(map(str.isspace, plain.text[start:end]))
        assert end == cursor or (prefix and not plain.text[end : end + 1].isalpha())
        assert all(item["filterText"].startswith(prefix) for item in items)
        labels = [item["label"] for item in items if item["textEdit"]["range"] == edit_range]
        assert plain.text[start:end] not in labels
    return len(items)
