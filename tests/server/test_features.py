import pytest
from support.lsp_client import RawLspClient, encode_frame, make_position
from support.training import train_on_texts
from support.waiting import wait_until

from nextword_lsp.config import get_block_list_path
from nextword_lsp.model.file import save_model
from nextword_lsp.server.learning import drop_home_directories
from nextword_lsp.server.settings import Settings, read_settings


@pytest.fixture
def client():
    with RawLspClient() as client:
        yield client


def test_capabilities(client):
    capabilities = client.start().capabilities
    assert capabilities["completionProvider"]["triggerCharacters"] == [" ", "'", "’", "-"]
    assert capabilities["textDocumentSync"].items() >= {"change": 2, "openClose": True, "save": True}.items()
    assert "inlineCompletionProvider" in capabilities


def test_after_a_list_marker_only_an_invoked_request_gets_items(client):
    client.start().open_text("- ")
    assert (
        client.get_items(make_position(0, 2), trigger_kind=2) == []
        and len(client.get_items(make_position(0, 2))) == 5
    )


def test_a_completion_before_a_word_ends_with_a_space(client):
    client.start().open_text("Please let me them")
    assert client.get_items(make_position(0, 14))[0]["textEdit"]["newText"] == "know "


@pytest.mark.parametrize("options", [None, [], {}, {"model": None, "learnFrom": {}, "mode": "list"}])
def test_empty_settings_are_the_defaults(options):
    assert read_settings(options) == (Settings(), "")


def test_invalid_settings_give_defaults_and_one_warning(client):
    client.start(
        {"maxSuggestions": True, "learn": "no", "blockedWords": 5, "colour": 1, "ghostConfidence": 2}
    )
    assert len(words := client.get_labels("Thank you very m")) == 5 and words[0] == "much"
    [message] = client.get_shown_messages()
    assert all(
        name in message for name in ("maxSuggestions", "learn", "blockedWords", "colour", "ghostConfidence")
    )


def test_settings_apply_live_whether_pushed_or_pulled(client):
    client.start({"maxSuggestions": 2})
    client.notify(
        "workspace/didChangeConfiguration",
        {"settings": {"nextword": {"blockedWords": ["much"], "learn": False}}},
    )
    assert len(words := client.get_labels("Thank you very m")) == 2 and "much" not in words
    assert client.get_labels("Ask Okonjo. Ask Okon") == []
    with RawLspClient() as pull_client:
        pull_client.start(capabilities={"workspace": {"configuration": True}})
        pull_client.get_labels("")
        pull_client.configuration = {"maxSuggestions": 9}
        pull_client.notify("workspace/didChangeConfiguration", {"settings": None})
        assert wait_until(lambda: len(pull_client.get_labels("the ")) == 9)


def test_an_invalid_model_is_reported_and_the_bundled_one_is_used(client):
    assert client.start({"model": __file__}).get_labels("Thank you very m")[0] == "much"
    [message] = client.get_shown_messages()
    assert "not a nextword model" in message


def test_a_model_replaced_overwritten_or_deleted_while_serving(client, tmp_path):
    path = tmp_path / "own.nwm"
    save_model(train_on_texts(["thank you very moderately"]), path)
    assert client.start({"model": "own.nwm", "learn": False}, rootUri=tmp_path.as_uri()).get_labels(
        "very m"
    ) == ["moderately"]
    save_model(train_on_texts(["thank you very mildly"]), path)
    assert client.get_labels("very m") == ["mildly"]
    path.write_bytes(b"")
    assert client.get_labels("very m")[0] == "much" and len(client.get_shown_messages()) == 1
    save_model(train_on_texts(["thank you very meekly"]), path)
    assert client.get_labels("very m") == ["meekly"]
    path.unlink()
    assert client.get_labels("very m") == ["meekly"]


def test_blocking_reaches_every_server_and_concurrent_writes_lose_no_entry(client):
    client.start().open_text("Thank you very much indeed")
    cursor_range = {"start": make_position(0, 17), "end": make_position(0, 17)}
    params = {"textDocument": {"uri": "untitled:a"}, "range": cursor_range, "context": {"diagnostics": []}}
    action, _ = client.request("textDocument/codeAction", params)["result"]
    assert action["title"] == "Never suggest “much”"
    with RawLspClient() as second_client:
        assert second_client.start().get_labels("Thank you very m")[0] == "much"
        client.request("workspace/executeCommand", action)
        assert "much" not in second_client.get_labels("Thank you very m")
        words = [a + b + c for a in "ab" for b in "cdefghij" for c in "klmnopqr"]
        for sender, half in ((client, words[:64]), (second_client, words[64:])):
            blocks = ({"command": "nextword.blockWord", "arguments": [word]} for word in half)
            sender.write(
                b"".join(
                    encode_frame({"id": 0, "method": "workspace/executeCommand", "params": block})
                    for block in blocks
                )
            )
        assert all(
            "result" in sender.read_response() for sender in (client, second_client) for _ in range(64)
        )
    assert sorted(get_block_list_path().read_text().split()) == [*words, "much"]


def test_the_workspace_is_learned_with_progress_and_refreshed_after_a_save(client, tmp_path):
    (tmp_path / "a.md").write_text("I wrote to Okonjo.")
    (tmp_path / "binary.txt").write_bytes(bytes(range(256)))
    client.start(rootUri=tmp_path.as_uri(), capabilities={"window": {"workDoneProgress": True}})
    assert wait_until(lambda: client.get_labels("Ask Okon")[:1] == ["Okonjo"])
    first, *_, last = (params["value"] for params in client.get_received_params("$/progress"))
    assert (first["kind"], first["title"], last["kind"]) == ("begin", "Learning your words", "end")
    [message] = client.get_shown_messages()
    assert "Skipped 1 file" in message and "binary.txt" in message
    (tmp_path / "a.md").write_text("I wrote to Okonedo.")
    client.notify("textDocument/didSave", {"textDocument": {"uri": (tmp_path / "a.md").as_uri()}})
    assert wait_until(
        lambda: [label for label in client.get_labels("Ask Okon") if "Okon" in label] == ["Okonedo"]
    )
    client.notify("workspace/didChangeConfiguration", {"settings": {"nextword": {"learn": False}}})
    assert "Okonedo" not in client.get_labels("Ask Okon")


def test_learn_from_expands_home_and_reports_missing_paths(tmp_path):
    (tmp_path / "letters").mkdir()
    (tmp_path / "letters/a.txt").write_text("I wrote to Okonjo.")
    with RawLspClient(env={"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}) as client:
        client.start({"learnFrom": ["~/letters", "~/gone"]})
        assert wait_until(lambda: client.get_labels("Ask Okon")[:1] == ["Okonjo"])
        [message] = client.get_shown_messages()
        assert "gone" in message


def test_home_and_roots_are_never_workspaces(tmp_path, monkeypatch):
    home = tmp_path.resolve() / "home"
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    assert drop_home_directories([home, home.parent, home.parents[-1], home / "notes"]) == [home / "notes"]


def test_no_typed_word_is_stored_or_logged_unless_blocked(tmp_path):
    directories = {
        name: tmp_path / "machine" / name for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")
    }
    for directory in (*directories.values(), tmp_path / "notes"):
        directory.mkdir(parents=True)
    (tmp_path / "notes/a.md").write_text("I wrote to Quillfeather.")
    directories["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = directories["XDG_CONFIG_HOME"]
    with RawLspClient(env={name: str(directory) for name, directory in directories.items()}) as client:
        client.start(rootUri=(tmp_path / "notes").as_uri(), trace="verbose")
        assert wait_until(lambda: "Quillfeather" in client.get_labels("Ask Quillf"))
        assert client.get_labels("A marrowgate and a bramblewick. The marrowg") == ["marrowgate"]
        client.edit_text("marrowgate", None, "marrowgate")
        client.request("textDocument/completion", {"position": "marrowgate"})
        client.request(
            "workspace/executeCommand", {"command": "nextword.blockWord", "arguments": ["bramblewick"]}
        )
        logs = client.stop().decode() + str(client.server_messages)
    stored = {path.name: path.read_text() for path in (tmp_path / "machine").rglob("*") if path.is_file()}
    assert stored.pop("blocked-words.txt.lock", "") == ""
    assert stored == {"blocked-words.txt": "bramblewick\n"}
    assert [path.name for path in (tmp_path / "notes").iterdir()] == ["a.md"]
    assert not any(word in logs.lower() for word in ("quillf", "marrowg", "bramblew"))
