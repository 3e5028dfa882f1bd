"""Models of other languages train, evaluate and complete in the server, with the right case."""

import json
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient
from support.training import COMMAND, SHARED, expect_success, needs_shared, write_file

# A corpus, and the first suggestion after each of some texts.
LANGUAGES = {
    "de": (
        "Wir gehen über die Straße. Das Haus ist groß. Ich sehe das Haus. Sie mag die großen Äpfel.",
        {"Ich sehe das ": "Haus", "Wir gehen über die str": "Straße", "Sie mag die großen a": "Äpfel"},
    ),
    "es": (
        "¿Dónde está el niño? El niño vive en España. ¡Qué canción tan bonita!",
        {"El niño vive en ": "España", "¿Dónde está el ni": "niño", "¿": "Dónde"},
    ),
    "ru": (
        "Мы живём в Москве. Он сказал, что всё хорошо. Она работает в Москве.",
        {"Мы живём в ": "Москве", "Он сказал, ": "что", "Всё хорошо. Мы ж": "живём"},
    ),
}
REAL_CORPUS = {
    "de": {"Das ist zum ": "Beispiel", "Wir leben in Deu": "Deutschland"},
    "es": {"Sin e": "embargo", "Vive en Mad": "Madrid"},
    "ru": {"Несмотря ": "на", "Он живёт в Моск": "Москве"},
}


async def get_first_suggestions(model: Path, texts: list[str]) -> dict[str, str]:
    client, result = LanguageClient("test", "1"), {}
    await client.start_io(*COMMAND)
    options = {"model": str(model), "neural": False}
    await client.initialize_async(
        types.InitializeParams(types.ClientCapabilities(), initialization_options=options)
    )
    client.initialized(types.InitializedParams())
    try:
        for text in texts:
            document_id = types.TextDocumentIdentifier("untitled:text")
            item = types.TextDocumentItem(document_id.uri, "plaintext", 1, text)
            client.text_document_did_open(types.DidOpenTextDocumentParams(item))
            params = types.CompletionParams(document_id, types.Position(0, len(text)))
            response = await client.text_document_completion_async(params)
            assert isinstance(response, types.CompletionList)
            result[text] = response.items[0].label
            client.text_document_did_close(types.DidCloseTextDocumentParams(document_id))
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()
    return result


@pytest.mark.parametrize("language", LANGUAGES)
async def test_train_evaluate_and_complete(language: str, tmp_path: Path) -> None:
    (text, expected), model = LANGUAGES[language], tmp_path / "m.nwm"
    expect_success("train", write_file(tmp_path / "a.txt", f"{text}\n\n" * 3), "-o", model)
    [result] = json.loads(
        expect_success("evaluate", write_file(tmp_path / "b.txt", text), "--model", model, "--json")
    )
    assert (result["top1"], result["unknown_words"]) == (100, 0)
    assert await get_first_suggestions(model, [*expected]) == expected


@needs_shared
@pytest.mark.parametrize("language", REAL_CORPUS)
async def test_a_real_corpus(language: str, tmp_path: Path) -> None:
    files, expected = (
        sorted((SHARED / "corpus/other-languages").glob(f"{language}--[co]*")),
        REAL_CORPUS[language],
    )
    expect_success("train", *files, "--order", 3, "-o", tmp_path / "m.nwm")
    assert await get_first_suggestions(tmp_path / "m.nwm", [*expected]) == expected
