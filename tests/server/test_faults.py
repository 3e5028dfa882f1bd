import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from support.lsp_client import RawLspClient, encode_frame, make_position
from support.waiting import TIMEOUT_SECONDS, wait_until

COMPLETION = "textDocument/completion"
AT_START = {"textDocument": {"uri": "untitled:a"}, "position": make_position(0, 0)}


@pytest.fixture(scope="module")
def client():
    """One server receives all the malformed messages, and must respond after each."""
    with RawLspClient() as client:
        yield client.start()
        assert client.get_shown_messages() == [] and client.stop() == b""


def is_responsive(client):
    return client.get_labels("Thank you very m")[0] == "much"


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (b"{not json", -32700),
        (b"\xff\xfe", -32700),
        (b"[" * 100_000, -32700),
        (b"[]", -32600),
        (b"null", -32600),
        (b'{"id": 7, "method": "shutdown"}', -32600),
        ({"id": [], "method": COMPLETION}, -32600),
        ({"id": 7}, -32600),
        ({"id": 7, "method": 5}, -32600),
        ({"id": 7, "method": "initialize", "params": {"capabilities": {}}}, -32600),
        ({"id": 7, "method": "no/such", "params": {"a b": 1}}, -32601),
        ({"id": 7, "method": "textDocument/hover", "params": AT_START}, -32601),
        ({"id": 7, "method": "textDocument/didClose", "params": AT_START}, -32601),
        ({"id": 7, "method": COMPLETION}, -32602),
        ({"id": 7, "method": COMPLETION, "params": None}, -32602),
        ({"id": 7, "method": COMPLETION, "params": AT_START | {"position": make_position(-1, 0)}}, -32602),
        (
            {"id": 7, "method": COMPLETION, "params": AT_START | {"position": make_position("x", None)}},
            -32602,
        ),
        ({"id": 7, "method": "workspace/executeCommand", "params": {"command": "nope"}}, -32602),
        (
            {"id": 7, "method": "workspace/executeCommand", "params": {"command": "nextword.blockWord"}},
            -32602,
        ),
        (
            {
                "id": 7,
                "method": "workspace/executeCommand",
                "params": {"command": "nextword.blockWord", "arguments": [None]},
            },
            -32602,
        ),
        (
            {"id": 7, "method": "textDocument/codeAction", "params": {}, "error": {"code": 1, "message": ""}},
            -32600,
        ),
    ],
    ids=lambda value: str(value)[:60],
)
def test_a_malformed_request_gets_an_error(client, message, code):
    client.write(encode_frame(message))
    assert client.read_response()["error"]["code"] == code and is_responsive(client)


@pytest.mark.parametrize(
    "data",
    [
        b"stray text\r\n\r\n",
        encode_frame({"method": "textDocument/didChange", "params": {"textDocument": 3}}),
        encode_frame(
            {"method": "textDocument/didClose", "params": {"textDocument": {"uri": "never:opened"}}}
        ),
        encode_frame(
            {"method": "textDocument/didSave", "params": {"textDocument": {"uri": "file:///a%00b"}}}
        ),
        encode_frame({"method": "$/cancelRequest", "params": {"id": 999}}),
        encode_frame({"method": "$/cancelRequest"}),
        encode_frame({"method": "$/unheardOf"}),
        encode_frame({"id": "never asked", "result": 1}),
    ],
    ids=lambda value: str(value)[20:80],
)
def test_a_malformed_notification_is_ignored(client, data):
    client.write(data)
    assert is_responsive(client)


def test_case_insensitive_headers_and_fragmented_messages(client):
    data = encode_frame({"id": "x", "method": COMPLETION, "params": AT_START}).replace(
        b"Content-Length", b"Content-Type: a\r\ncontent-length"
    )
    for byte in data:
        client.write(bytes([byte]))
    assert client.read_response()["id"] == "x"
    client.write(b'Content-Length: 3\r\n\r\n{"id": 1, "method": "shutdown"}')
    assert client.read_response()["error"]["code"] == -32700 and is_responsive(client)


def test_out_of_range_positions_lone_surrogates_and_unopened_documents(client):
    client.open_text("\ud83d \0 Thank you very m\r\nmore")
    [first, *_] = client.get_items(make_position(0, 2**31 - 1))
    assert first["textEdit"] == {
        "range": {"start": make_position(0, 19), "end": make_position(0, 20)},
        "newText": "much",
    }
    assert client.get_items(make_position(2**31 - 1, 0))[0]["textEdit"]["range"]["end"] == make_position(1, 4)
    client.edit_text(make_position(0, 0), make_position(0, 0), "x", uri="never:opened")
    assert client.get_items(make_position(0, 0), uri="never:opened") == []


def test_a_cancelled_request_is_skipped_and_a_burst_is_answered_in_order(client):
    assert is_responsive(client)
    client.write(
        encode_frame({"id": 5, "method": COMPLETION, "params": AT_START})
        + encode_frame({"method": "$/cancelRequest", "params": {"id": 5}})
    )
    assert client.read_response()["error"]["code"] == -32800
    client.write(
        b"".join(
            encode_frame({"id": request_id, "method": COMPLETION, "params": AT_START})
            for request_id in range(1500)
        )
    )
    assert [client.read_response()["id"] for _ in range(1500)] == list(range(1500))


def test_an_oversized_message_is_rejected_immediately():
    with RawLspClient() as client:
        client.start().write(b"Content-Length: 99999999999999\r\n\r\n{}")
        assert is_responsive(client) and "over 128 MB" in client.get_shown_messages()[0]


def test_requests_outside_the_lifecycle_are_rejected():
    with RawLspClient() as client:
        assert client.request(COMPLETION, AT_START)["error"]["code"] == -32002
        client.start().request("shutdown", None)
        assert client.request(COMPLETION, AT_START)["error"]["code"] == -32600
    with RawLspClient() as client:
        client.start().notify("exit", None)
        assert client.process.wait(TIMEOUT_SECONDS) == 1


def test_an_unwritable_home_is_an_error_only_for_blocking(tmp_path):
    (tmp_path / "file").touch()
    with RawLspClient(
        env=dict.fromkeys(
            ["XDG_CONFIG_HOME", "HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(tmp_path / "file")
        )
    ) as client:
        response = client.start().request(
            "workspace/executeCommand", {"command": "nextword.blockWord", "arguments": ["a"]}
        )
        assert "cannot update" in response["error"]["message"] and is_responsive(client)


@pytest.fixture
def scanning_server(tmp_path):
    """A client, and the server's child process while it reads a large workspace."""
    (tmp_path / "notes").mkdir()
    for name in "abcdefgh":
        (tmp_path / f"notes/{name}.md").write_text("It was a quiet day and nothing was done.\n\n" * 80_000)
    with RawLspClient() as client:
        client.start(rootUri=(tmp_path / "notes").as_uri())
        [child] = wait_until(lambda: get_started_children(client))
        yield client, child


def get_started_children(client):
    """The server's children that listen to it. Killing a process during its creation can crash Wine."""
    started = []
    for child in psutil.Process(client.process.pid).children():
        with suppress(psutil.NoSuchProcess):
            started += [child] * (child.num_threads() > 1)
    return started


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_reader_that_keeps_exiting_is_reported_once(scanning_server):
    client, _ = scanning_server

    def kill_readers():
        for child in get_started_children(client):
            with suppress(psutil.NoSuchProcess):
                child.kill()
        return is_responsive(client) and client.get_shown_messages()

    [message] = wait_until(kill_readers)
    assert "not learned from" in message


def test_the_workspace_may_be_deleted_during_a_scan(scanning_server, tmp_path):
    client, child = scanning_server
    shutil.rmtree(tmp_path / "notes", ignore_errors=True)  # Windows keeps the file that is being read.
    assert (
        wait_until(lambda: not child.cpu_percent(0.5))
        and is_responsive(client)
        and client.get_shown_messages() == []
    )


@pytest.mark.parametrize("termination", ["close", "kill", *["interrupt"] * (sys.platform != "win32")])
def test_no_process_outlives_the_server(scanning_server, termination):
    client, child = scanning_server
    {
        "close": client.process.stdin.close,
        "kill": client.process.kill,
        "interrupt": lambda: client.process.send_signal(signal.SIGINT),
    }[termination]()
    client.process.wait(TIMEOUT_SECONDS)
    assert wait_until(lambda: has_exited(child)) and client.process.stderr.read() in (
        b"",
        b"nextword-lsp: interrupted\n",
    )


def test_the_server_exits_when_its_editor_is_killed_though_the_pipe_stays_open():
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as editor,
        RawLspClient() as client,
    ):
        assert is_responsive(client.start(processId=editor.pid))
        editor.kill()
        assert client.process.wait(TIMEOUT_SECONDS) == 1
