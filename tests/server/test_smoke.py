"""The real process over stdio, as a CI job would drive it."""

import os
import sys

import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

URI = "untitled:letter"
INSTALLED = os.environ.get("NEXTWORD_SERVER")  # To test a program other than this checkout's.
COMMAND = [INSTALLED] if INSTALLED else [sys.executable, "-m", "nextword_lsp"]


@pytest_lsp.fixture(
    params=["visual-studio-code", "neovim"],
    config=ClientServerConfig([*COMMAND, "--stdio"]),
)
async def client(request, lsp_client: LanguageClient):
    lsp_client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: None)
    options = {"neural": False}
    await lsp_client.initialize_session(
        types.InitializeParams(client_capabilities(request.param), initialization_options=options)
    )
    yield
    await lsp_client.shutdown_session()


def open_text(client, text):
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(URI, "markdown", 1, text))
    )
    return types.TextDocumentIdentifier(URI), types.Position(0, len(text))


async def test_completion(client):
    result = await client.text_document_completion_async(
        types.CompletionParams(*open_text(client, "See you on wednes"))
    )
    first = result.items[0]
    assert result.is_incomplete and (first.label, first.filter_text, first.sort_text) == (
        "Wednesday",
        "wednesday",
        "00",
    )
    assert first.text_edit == types.TextEdit(
        types.Range(types.Position(0, 11), types.Position(0, 17)), "Wednesday"
    )


async def test_ghost_text(client):
    document, cursor = open_text(client, "Thank you very m")
    context = types.InlineCompletionContext(types.InlineCompletionTriggerKind.Automatic)
    [item] = (
        await client.text_document_inline_completion_async(
            types.InlineCompletionParams(context, document, cursor)
        )
    ).items
    assert item.insert_text.startswith("uch") and item.range == types.Range(cursor, cursor)
