"""Each folder of a multi-root workspace has its own `nextword.learn`."""

import json

from support.vscode_workbench import SERVER, wait_until, workbench

FILES = {
    "all.code-workspace": json.dumps({"folders": [{"path": "private"}, {"path": "public"}]}),
    "private/.vscode/settings.json": json.dumps({"nextword.learn": False}),
    "private/diary.md": "Today we met Zorblaxo at the station. Later we met Zorblaxo again.\n",
    "public/notes.md": "Today we met Zorblaxa at the station. Later we met Zorblaxa again.\n",
    "public/draft.md": "",
}


def test_a_folder_with_learning_off_teaches_no_other_folder(tmp_path):
    programs, path = {"nextword-lsp": SERVER}, "workspace/all.code-workspace"
    with workbench(tmp_path, files=FILES, programs=programs, workspace_path=path) as editor:
        for name in "diary.md", "notes.md", "draft.md":
            editor.page.get_by_role("treeitem", name=name).dblclick(timeout=60_000)
            editor.page.locator(f'.monaco-editor.focused[data-uri$="{name}"]').wait_for()
            editor.expect_status("ghost text")
        editor.type("Yesterday we met Zorbl")
        editor.press("Control+Space")
        wait_until(editor.rows, lambda rows: "Zorblaxa" in rows, timeout_seconds=30)
        assert "Zorblaxo" not in editor.rows()
