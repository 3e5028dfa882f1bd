"""The Neovim driver of real_editors.py."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support.neovim_driver import Editor, find_neovims, neovim

from nextword_lsp.numbered import BACKSPACE, ESCAPE

_KEY_NAMES = {ESCAPE: "<Esc>", BACKSPACE: "<BS>", "\n": "<CR>", "<": "<lt>"}


class Driver:
    """Presses real keys in numbered mode."""

    def __init__(self, editor: Editor, uses_neural: bool) -> None:
        self._editor, self._uses_neural = editor, uses_neural

    def start(self, name: str, text: str) -> None:
        """Open a new file that holds `text`, and enter Insert mode at its end."""
        editor = self._editor
        editor.nvim.command("bwipeout!")
        editor.open(name)
        editor.nvim.current.buffer[:] = text.split("\n")
        editor.nvim.command("setlocal noendofline nofixendofline")
        if self._uses_neural:
            editor.wait_until(
                lambda: editor.run_lua("return require('nextword.neural').status.state") == "ready"
            )
        editor.send_keys("GA")

    def press(self, key: str) -> None:
        self._editor.send_keys(_KEY_NAMES.get(key, key))

    def read_strip(self) -> list[str]:
        return self._editor.strip

    def read_text(self) -> str:
        return self._editor.text

    def save(self) -> str:
        self._editor.send_keys("<C-Bslash><C-n>")
        self._editor.nvim.command("write")
        return Path(self._editor.nvim.current.buffer.name).read_text("utf-8")


@contextmanager
def open_editor(directory: Path, settings: dict[str, object]) -> Iterator[Driver]:
    """Start the last of `find_neovims()`, with the server's `settings` and the caller's cache directory."""
    program = next(reversed(find_neovims()), None)
    with neovim(program, directory, private_directories=("CONFIG", "DATA", "STATE")) as editor:
        editor.setup(numbered=True, settings=settings)
        yield Driver(editor, bool(settings.get("neural")))
