"""The VS Code driver of real_editors.py."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.vscode_workbench import SERVER, Workbench, wait_until, workbench

from nextword_lsp.numbered import BACKSPACE, ESCAPE

SETTINGS = {
    "nextword.mode": "numbered",
    # The whole document must be on screen with its own lines, because the driver reads it there.
    "[markdown]": {"editor.wordWrap": "off"},
    "editor.fontSize": 8,
    # The text to type has its own closing brackets and indentation.
    "editor.autoClosingBrackets": "never",
    "editor.autoClosingQuotes": "never",
    "editor.autoIndent": "none",
}


@dataclass
class VsCodeDriver:
    editor: Workbench
    status: str
    name: str = ""

    def start(self, name: str, text: str) -> None:
        if self.name:
            self.editor.command("View: Close Editor")
        self.name = name
        (self.editor.workspace / name).write_text(text, "utf-8")
        self.editor.press("Control+p")
        self.editor.pick(str(self.editor.workspace / name), name)
        self.editor.page.locator(f'.monaco-editor.focused[data-uri$="{name}"]').wait_for()
        self.editor.press("Control+End")
        self.editor.expect_status(self.status, timeout_seconds=180)

    def press(self, key: str) -> None:
        if key == ESCAPE:
            self.editor.press("Escape")
            wait_until(self.read_strip, [])
        elif key == BACKSPACE:
            with self.editor.expect_strip_update():
                self.editor.press("Backspace")
        else:
            self.editor.type_with_strip(key)

    def read_strip(self) -> list[str]:
        return self.editor.read_strip()

    def read_text(self) -> str:
        return self.editor.text()

    def save(self) -> str:
        return self.editor.save_text(self.name)


@contextmanager
def open_editor(directory: Path, settings: dict[str, object]) -> Iterator[VsCodeDriver]:
    with workbench(
        directory,
        files={"empty.txt": ""},
        programs={"nextword-lsp": SERVER},
        settings=SETTINGS | {f"nextword.{name}": value for name, value in settings.items()},
        # An installed neural model is in the caller's cache.
        environment={"XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")},
    ) as editor:
        yield VsCodeDriver(editor, "numbered. Neural model: in use" if settings["neural"] else "numbered")
