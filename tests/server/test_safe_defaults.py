"""Which files the server learns from, when it drops them, and how it handles invalid settings."""

from itertools import count
from types import SimpleNamespace

import psutil
import pytest
from support.lsp_client import RawLspClient, encode_frame, make_position
from support.training import write_file
from support.waiting import wait_until

from nextword_lsp.server.settings import read_settings
from nextword_lsp.sources.workspace import reader
from nextword_lsp.sources.workspace.selection import Selection

SENTENCE = "Yesterday I had lunch with {} at the station.\n"
PULL_CAPABILITIES = {
    "workspace": {"configuration": True, "didChangeConfiguration": {"dynamicRegistration": True}}
}


def make_workspace_folder(path):
    return {"uri": path.as_uri(), "name": path.name}


def find_readers(client):
    children = psutil.Process(client.process.pid).children(recursive=True)
    return [child for child in children if reader.__name__ in child.cmdline()]


def get_learned_names(client):
    return set(client.get_labels("I met Zorb"))


@pytest.mark.parametrize("name", ["#work", "C# notes", "100%25"])
def test_exactly_the_named_folder_is_read_until_it_is_removed(tmp_path, name):
    write_file(tmp_path / "diary" / "outside.md", SENTENCE.format("Zorbout"))
    root = write_file(tmp_path / "diary" / name / "a.md", SENTENCE.format("Zorbin")).parent
    with RawLspClient().start(
        rootUri=root.as_uri(), workspaceFolders=[make_workspace_folder(root)]
    ) as client:
        assert wait_until(lambda: get_learned_names(client)) == {"Zorbin"}
        client.notify(
            "workspace/didChangeWorkspaceFolders",
            {"event": {"added": [], "removed": [make_workspace_folder(root)]}},
        )
        assert not get_learned_names(client)


def test_a_bare_root_path_is_no_workspace(tmp_path):
    write_file(tmp_path / "a.md", SENTENCE.format("Zorbin"))
    with RawLspClient().start(rootPath=str(tmp_path)) as client:
        assert client.get_labels("Thank you very m")[0] == "much"
        assert not find_readers(client)


def test_a_killed_reader_is_restarted(tmp_path):
    write_file(tmp_path / "a.md", SENTENCE.format("Zorbin"))
    with RawLspClient().start(rootUri=tmp_path.as_uri()) as client:
        wait_until(lambda: get_learned_names(client))
        find_readers(client)[-1].kill()
        write_file(tmp_path / "a.md", SENTENCE.format("Zorbnew"))
        wait_until(lambda: get_learned_names(client) == {"Zorbnew"})
        assert not client.get_shown_messages()


def test_an_ignored_or_hidden_open_file_affects_only_its_own_completions(tmp_path):
    write_file(tmp_path / ".gitignore", "diary.md\n")
    with RawLspClient().start(rootUri=tmp_path.as_uri()) as client:
        for name, word in (("diary.md", "Zorbdiary"), (".drafts/a.md", "Zorbdraft"), ("note.md", "Zorbin")):
            client.open_text(f"{SENTENCE.format(word)}\nI met Zorb", (tmp_path / name).as_uri())
        assert get_learned_names(client) - {"Zorb"} == {"Zorbin"}
        assert "Zorbdiary" in [
            item["label"] for item in client.get_items(make_position(2, 10), (tmp_path / "diary.md").as_uri())
        ]


def test_new_ignore_rules_and_new_files_take_effect_without_a_message(tmp_path):
    write_file(tmp_path / "closed.md", SENTENCE.format("Zorbclosed"))
    with RawLspClient().start(rootUri=tmp_path.as_uri()) as client:
        client.open_text(SENTENCE.format("Zorbopen"), (tmp_path / "open.md").as_uri())
        wait_until(lambda: get_learned_names(client) == {"Zorbclosed", "Zorbopen"})
        write_file(tmp_path / ".gitignore", "closed.md\nopen.md\n")
        write_file(tmp_path / "later" / "new.md", SENTENCE.format("Zorbnew"))
        wait_until(lambda: get_learned_names(client) == {"Zorbnew"})


@pytest.mark.parametrize(
    "uri",
    [
        "file:///notes/passwords.md",
        "file:///notes/bank.md.gpg",
        "sftp://host/Secrets/a.md",
        "sftp://host/.a/b.md",
    ],
)
def test_a_document_with_a_secret_name_does_not_affect_others(uri):
    with RawLspClient().start() as client:
        client.open_text(SENTENCE.format("Zorbout"), uri)
        client.open_text(SENTENCE.format("Zorbin"), "untitled:other")
        assert get_learned_names(client) == {"Zorbin"}


def test_deleted_text_is_dropped_under_autosave_and_a_closed_file_is_relearned(tmp_path):
    note = write_file(tmp_path / "a.md", SENTENCE.format("Zorbin"))
    document = {"textDocument": {"uri": note.as_uri()}}
    with RawLspClient().start(rootUri=tmp_path.as_uri()) as client:
        wait_until(lambda: get_learned_names(client))
        client.open_text(note.read_text(), note.as_uri())
        client.edit_text(make_position(0, 27), make_position(0, 33), "Zorbnew", note.as_uri())

        def save_and_get_names():
            write_file(note, SENTENCE.format("Zorbnew"))
            client.notify("textDocument/didSave", document)
            return get_learned_names(client)

        wait_until(lambda: save_and_get_names() == {"Zorbnew"})
        client.notify("textDocument/didClose", document)
        assert wait_until(lambda: get_learned_names(client)) == {"Zorbnew"}
        note.unlink()
        wait_until(lambda: not get_learned_names(client))


def create_reader(root):
    """Return a function that polls a reader of `root`, and the list of the messages that it sends."""
    messages = []
    workspace_reader = reader.Reader(SimpleNamespace(send=lambda *_, **message: messages.append(message)))
    request = {"selection": Selection((root,)).to_json(), "edited_files": [], "search_count": 0}
    return lambda: workspace_reader.poll(request), messages


def test_only_a_changed_file_is_read_again(tmp_path, monkeypatch):
    read_files, files = (
        [],
        [write_file(tmp_path / name, SENTENCE.format("Zorbin")) for name in ("a.md", "b.md")],
    )
    monkeypatch.setattr(reader, "_read_blocks", lambda file: read_files.append(file) or [file.read_text()])
    monkeypatch.setattr(reader, "monotonic", count(step=1000).__next__)
    poll, _ = create_reader(tmp_path)
    poll()
    write_file(files[1], SENTENCE.format("Zorbnewer"))
    poll()
    poll()
    assert sorted(read_files) == [*files, files[1]]


def test_files_that_are_not_utf8_are_reported_once(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "monotonic", count(step=1000).__next__)
    poll, messages = create_reader(tmp_path)
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_bytes("Un café au lait.".encode("cp1252"))
        poll()
    [notice] = [message["notice"] for message in messages if "notice" in message]
    assert "1 file" in notice and "UTF-8" in notice and "a.md" in notice


@pytest.mark.parametrize(
    ("options", "field", "value"),
    [
        ({"learn": "false"}, "learn", False),
        ({"neural": 0}, "neural", False),
        ({"blockedWords": "much, well-known"}, "blocked_words", ("much", " well-known")),
        ({"blockedWords": ["much", 5]}, "blocked_words", ("much",)),
        ({"blockedWords": ["123"]}, "blocked_words", ("123",)),
    ],
)
def test_an_invalid_setting_is_reported_and_read_restrictively(options, field, value):
    settings, problems = read_settings(options)
    assert getattr(settings, field) == value and next(iter(options)) in problems


def test_completion_waits_for_the_settings_and_null_resets_them():
    with RawLspClient() as client:
        client.configuration = {"blockedWords": ["much"]}
        client.start(capabilities=PULL_CAPABILITIES)
        words = client.get_labels("Thank you very m")
        assert words and "much" not in words
        assert (
            client.get_received_params("client/registerCapability")[0]["registrations"][0]["method"]
            == "workspace/didChangeConfiguration"
        )
        client.configuration = None
        client.notify("workspace/didChangeConfiguration", {"settings": None})
        wait_until(lambda: "much" in client.get_labels("Thank you very m"))


def test_a_client_that_never_sends_its_settings_is_still_served():
    with RawLspClient().start(capabilities=PULL_CAPABILITIES) as client:
        client.open_text("Thank you very m")
        params = {"textDocument": {"uri": "untitled:a"}, "position": make_position(0, 16)}
        client.write(encode_frame({"id": 99, "method": "textDocument/completion", "params": params}))
        while (message := client._inbox.get(timeout=60)).get("id") != 99:
            assert "method" in message
        assert message["result"]["items"][0]["label"] == "much"


def test_unknown_enum_values_are_accepted_and_actions_match_the_capabilities():
    kinds = {"completionItemKind": {"valueSet": [1, 99]}, "completionItem": {"documentationFormat": ["html"]}}
    capabilities = {
        "textDocument": {"completion": kinds},
        "general": {"positionEncodings": ["utf-7", "utf-8"]},
    }
    with RawLspClient().start(capabilities=capabilities, trace="compact") as client:
        assert client.capabilities["positionEncoding"] == "utf-8"
        client.open_text("very much")
        span = {"start": make_position(0, 6), "end": make_position(0, 6)}
        params = {"textDocument": {"uri": "untitled:a"}, "range": span, "context": {"diagnostics": []}}
        commands = client.request("textDocument/codeAction", params)["result"]
        assert [command["command"] for command in commands] == [
            "nextword.blockWord",
            "nextword.addToDictionary",
        ]
        for name, arguments in (
            ("blockWord", ["much"]),
            ("blockWord", ["so"]),
            ("unblockWord", ["so"]),
            ("blockedWords", []),
        ):
            response = client.request(
                "workspace/executeCommand", {"command": f"nextword.{name}", "arguments": arguments}
            )
        assert response["result"] == ["much"]
