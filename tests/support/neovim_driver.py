"""A real Neovim with the plugin loaded, driven one keystroke at a time."""

import functools
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pytest

from support.requirements import skip_or_fail
from support.waiting import TIMEOUT_SECONDS, wait_until

CHECKOUT = Path(__file__).resolve().parents[2]
PLUGIN = CHECKOUT / "editors" / "neovim"
PROGRAMS = Path(sys.executable).parent
XDG_DIRECTORIES = ("CONFIG", "DATA", "STATE", "CACHE")
_READ_STRIP = """
local labels, namespace = {}, vim.api.nvim_create_namespace("nextword.strip")
for _, win in ipairs(vim.api.nvim_list_wins()) do
  local buf = vim.api.nvim_win_get_buf(win)
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(buf, namespace, 0, -1, { details = true })) do
    for index = 2, #mark[4].virt_text, 2 do
      table.insert(labels, vim.trim(mark[4].virt_text[index][1]))
    end
  end
end
"""


@functools.cache
def get_version(program: str) -> tuple[int, int]:
    banner = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
    major, minor = re.findall(r"\d+", banner)[:2]
    return int(major), int(minor)


def find_neovims() -> list[str]:
    if listed := os.environ.get("NEXTWORD_NVIMS"):
        return listed.split(os.pathsep)
    program = shutil.which("nvim")
    return [program] if program and get_version(program) >= (0, 11) else []


each_neovim = pytest.mark.parametrize(
    "program",
    find_neovims() or [None],
    ids=lambda program: "nvim{}.{}".format(*get_version(program)) if program else "no-nvim",
)


class Editor:
    """A running Neovim, driven by keys."""

    def __init__(self, nvim: Any) -> None:
        self.nvim = nvim

    def run_lua(self, code: str, *arguments: Any) -> Any:
        return self.nvim.exec_lua(code, *arguments)

    def setup(self, **options: Any) -> None:
        options["settings"] = {"neural": False, **options.get("settings", {})}
        self.run_lua("require('nextword').setup(...)", options)

    def open(self, name: str | Path) -> None:
        self.run_lua("vim.cmd.edit(vim.fn.fnameescape(...))", str(name))
        self.wait_until_attached()

    def wait_until(self, condition: Callable[[], Any], timeout_seconds: float = TIMEOUT_SECONDS) -> None:
        wait_until(
            condition,
            timeout_seconds=timeout_seconds,
            poll_seconds=0.005,
            describe_state=lambda: f"with {self.text!r}, {self.rows}, {self.notices}",
        )

    def wait_until_attached(self) -> None:
        self.wait_until(lambda: self.attached)

    def type(self, keys: str) -> None:
        """Press each key and let the server answer, so that every suggestion gets its chance to interfere."""
        for key in re.findall(r"<[\w-]+>|.", keys):
            self.send_keys(key)

    def send_keys(self, keys: str) -> None:
        """Press keys faster than any answer can arrive."""
        self.nvim.input(keys)
        # Neovim answers no call while it waits for the rest of a command, such as the register after q.
        if not self.nvim.api.get_mode()["blocking"]:
            self.wait_until(self._is_answered)

    def _is_answered(self) -> bool:
        return self.run_lua(
            """return vim.iter(vim.lsp.get_clients()):all(function(client)
                 return client:is_stopped() or next(client.requests) == nil
               end)"""
        )

    @property
    def attached(self) -> bool:
        return self.run_lua(
            """local client = vim.lsp.get_clients({ name = 'nextword', bufnr = 0 })
               return vim.iter(client):any(function(c) return not c:is_stopped() end)"""
        )

    @property
    def text(self) -> str:
        return "\n".join(self.nvim.current.buffer[:])

    @property
    def rows(self) -> list[str]:
        """The words in the popup menu, if it is open."""
        info = self.nvim.call("complete_info", ["pum_visible", "items"])
        return [item["word"] for item in info["items"]] if info["pum_visible"] else []

    @property
    def ghost(self) -> str:
        namespace = self.nvim.api.create_namespace("nextword.ghost")
        marks = self.nvim.api.buf_get_extmarks(0, namespace, 0, -1, {"details": True})
        return "".join(details["virt_text"][0][0] for *_, details in marks)

    @property
    def strip(self) -> list[str]:
        """The labels in numbered mode's floating window, if it is open."""
        return self.run_lua(f"{_READ_STRIP} return labels")

    def press_and_read_strip(self, key: str) -> list[str]:
        """Press `key` without waiting for the server. Returns the labels that were on screen for it."""
        return self.run_lua(f"{_READ_STRIP} vim.api.nvim_input(...) return labels", key)

    @property
    def notices(self) -> list[str]:
        return self.run_lua("return _G.notices")

    def check_health(self) -> str:
        self.nvim.command("checkhealth nextword")
        self.wait_until(lambda: "Server" in self.text)
        report = self.text
        self.nvim.command("bwipeout")
        return report


@contextmanager
def neovim(
    program: str | None,
    directory: Path,
    *,
    plugin: Path = PLUGIN,
    path: str | None = None,
    private_directories: tuple[str, ...] = XDG_DIRECTORIES,
) -> Iterator[Editor]:
    """Start Neovim in `directory`, with the server of this Python on PATH unless `path` replaces it."""
    if program is None:
        skip_or_fail("needs Neovim 0.11 or later, on PATH or in NEXTWORD_NVIMS")
    import pynvim

    writing = directory / "writing"
    writing.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(writing)
        patch.setenv("PATH", f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}" if path is None else path)
        for name in private_directories:
            patch.setenv(f"XDG_{name}_HOME", str(directory / f"my {name.lower()}"))
        nvim = pynvim.attach("child", argv=[program, "--clean", "-n", "--embed", "--headless"])
    editor = Editor(nvim)
    try:
        editor.run_lua(
            """vim.opt.runtimepath:append(...)
               vim.g.markdown_recommended_style = 0  -- so that Tab types a tab
               _G.notices = {}
               vim.notify = function(message) table.insert(_G.notices, message) end""",
            str(plugin),
        )
        yield editor
        # An error in a callback only prints a message, which no test would otherwise see.
        assert not re.search(r"stack traceback|\bE\d+:", nvim.call("execute", "messages"))
    finally:
        with suppress(EOFError, OSError):
            nvim.input("<C-\\><C-n>")
            nvim.command("qall!")
        nvim.close()
