"""VS Code sends the manifest's defaults to the server, so the two must agree."""

import json

from support.vscode_workbench import EXTENSION

from nextword_lsp.server.settings import Settings, read_settings


def test_the_manifest_has_the_servers_settings_and_defaults():
    manifest = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))
    described = manifest["contributes"]["configuration"]["properties"]
    defaults = {name.removeprefix("nextword."): setting["default"] for name, setting in described.items()}
    assert read_settings(defaults) == (Settings(), "")
    user_settings = vars(Settings()).keys() - {"editor_dictionaries"}  # The extension fills that one in.
    assert {name.replace("_", "") for name in user_settings} <= {name.lower() for name in defaults}
