"""The spelling commands, code actions and settings, over LSP."""

import pytest
from support.lsp_client import RawLspClient, make_position
from support.waiting import wait_until

LITERALS = {"textDocument": {"codeAction": {"codeActionLiteralSupport": {}}}}
DOCUMENT = {"textDocument": {"uri": "untitled:a"}}


@pytest.fixture
def client():
    with RawLspClient() as client:
        yield client


def execute_command(client, name, *arguments):
    return client.request("workspace/executeCommand", {"command": f"nextword.{name}", "arguments": arguments})


def make_range(line, start, end):
    return {"start": make_position(line, start), "end": make_position(line, end)}


def test_a_command_a_code_action_and_an_item_replace_the_whole_word(client):
    client.start(capabilities=LITERALS).open_text("Hello.\r\n😀 I did not recieve your letter")
    expected, position = {"range": make_range(1, 13, 20), "newText": "receive"}, make_position(1, 32)
    assert execute_command(client, "correctWord", DOCUMENT | {"position": position})["result"] == expected
    params = DOCUMENT | {"range": make_range(1, 32, 32), "context": {"diagnostics": []}}
    actions = client.request("textDocument/codeAction", params)["result"]
    titles = ["Correct “recieve” to “receive”", "Never suggest “letter”", "Add “letter” to dictionary"]
    assert [action["title"] for action in actions] == titles
    assert actions[0]["edit"] == {"changes": {"untitled:a": [expected]}}
    assert client.get_items(make_position(1, 16))[0]["textEdit"] == expected
    assert (
        execute_command(client, "correctWord", DOCUMENT | {"position": make_position(1, 5)})["result"] is None
    )
    for arguments in ([], [DOCUMENT], [DOCUMENT | {"position": make_position(-1, 0)}]):
        assert "`position`" in execute_command(client, "correctWord", *arguments)["error"]["message"]


def test_an_added_term_is_offered_at_once_until_it_is_removed(client):
    assert execute_command(client.start(), "addToDictionary", "PostGraphile")["result"] is True
    assert "PostGraphile" in client.get_labels("We use postg")
    assert execute_command(client, "addToDictionary", "PostGraphile")["result"] is False
    execute_command(client, "removeFromDictionary", "PostGraphile")
    assert "PostGraphile" not in client.get_labels("We use postg")
    assert "one argument" in execute_command(client, "addToDictionary", 5)["error"]["message"]


def test_dictionaries_are_followed_and_only_the_users_missing_ones_are_reported(client, tmp_path):
    (tmp_path / "long.txt").write_text("quuxly\n" * 5000 + "zorblat\n")
    (tmp_path / "terms.txt").write_text("Frobnitz\nGlorpware\n")
    settings = {
        "dictionaries": ["long.txt", "absent.txt"],
        "editorDictionaries": ["cspell.json"],
        "learnFrom": ["terms.txt"],
    }
    client.start(settings, rootUri=tmp_path.as_uri())
    wait_until(lambda: "zorblat" in client.get_labels("We use zorb"))
    (tmp_path / "cspell.json").write_text('{"words": ["PostGraphile"]}')
    wait_until(lambda: "PostGraphile" in client.get_labels("We use postg"))
    wait_until(lambda: client.get_labels("the ") and len(client.get_shown_messages()) == 2)
    missing, word_list = client.get_shown_messages()
    assert "absent.txt" in missing and "`dictionaries`" in word_list and "terms.txt" in word_list
