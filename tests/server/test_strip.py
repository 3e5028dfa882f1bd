"""The `nextword/strip` request."""

import pytest
from support.lsp_client import RawLspClient, make_position


@pytest.fixture(scope="module")
def client():
    with RawLspClient() as client:
        yield client.start({"neural": False})


def request_strip(client, text, **params):
    client.open_text(text)
    position = make_position(0, len(text.encode("utf-16-le")) // 2)
    return client.request(
        "nextword/strip", {"textDocument": {"uri": "untitled:a"}, "position": position} | params
    )


def test_a_row_replaces_the_prefix_and_writes_a_space(client):
    result = request_strip(client, "😀 Thank you very mu")["result"]
    assert result["range"] == {"start": make_position(0, 18), "end": make_position(0, 20)}
    assert {"label": "much", "newText": "much "} in result["rows"]
    assert len(result["rows"]) == 5 and result["spacing"][","] == ", "


@pytest.mark.parametrize(("row_limit", "expected_count"), [(-1, 0), (0, 0), (2, 2), (9, 5)])
def test_row_limit_and_max_suggestions_both_cap_the_rows(client, row_limit, expected_count):
    result = request_strip(client, "Thank you ", rowLimit=row_limit)["result"]
    assert len(result["rows"]) == expected_count and result["spacing"]


def test_the_result_is_null_outside_prose(client):
    assert request_strip(client, "See https://example.org/th")["result"] is None


@pytest.mark.parametrize("params", [{"rowLimit": "many"}, {"position": None}, {"textDocument": {}}])
def test_malformed_parameters_are_an_error(client, params):
    assert request_strip(client, "Thank ", **params)["error"]["code"] == -32602
