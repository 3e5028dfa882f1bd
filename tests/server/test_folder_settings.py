"""Settings that differ between the folders of a workspace."""

import pytest
from support.lsp_client import RawLspClient, encode_frame, make_position
from support.training import write_file
from support.waiting import wait_until

SENTENCE = "Yesterday I had lunch with {} at the station.\n"


@pytest.mark.parametrize("learn_by_default", [True, False])
def test_learn_is_set_for_each_folder(tmp_path, learn_by_default):
    work, diary = tmp_path / "work", tmp_path / "work" / "diary"
    write_file(work / "closed.md", SENTENCE.format("Zorbwork"))
    write_file(diary / "closed.md", SENTENCE.format("Zorbclosed"))
    learn_by_scope = {None: learn_by_default, work.as_uri(): True, diary.as_uri(): False}
    folders = [{"uri": path.as_uri(), "name": path.name} for path in (work, diary)]
    with RawLspClient().start(
        capabilities={"workspace": {"configuration": True}}, workspaceFolders=folders
    ) as client:
        request = client._inbox.get(timeout=60)
        sections = [{"learn": learn_by_scope[item.get("scopeUri")]} for item in request["params"]["items"]]
        client.write(encode_frame({"id": request["id"], "result": sections}))
        client.open_text(f"{SENTENCE.format('Zorbdiary')}\nI met Zorb", uri := (diary / "open.md").as_uri())
        client.open_text(SENTENCE.format("Zorbopen"), (work / "open.md").as_uri())
        wait_until(lambda: "Zorbwork" in client.get_labels("I met Zorb"))
        assert set(client.get_labels("I met Zorb")) == {"Zorbwork", "Zorbopen"}
        assert "Zorbdiary" in [item["label"] for item in client.get_items(make_position(2, 10), uri)]


def test_an_encrypted_document_learns_its_own_lists():
    with RawLspClient().start() as client:
        client.open_text("- ask Zorbetti\n\nI met Zorb", uri := "file:///notes/diary.md.gpg")
        assert [item["label"] for item in client.get_items(make_position(2, 10), uri)] == ["Zorbetti"]
        assert not client.get_labels("I met Zorb")
