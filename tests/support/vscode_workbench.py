"""Real VS Code for tests: code-server with the packaged extension, typed into by Playwright."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from urllib.parse import urlencode

import psutil

from support import waiting
from support.requirements import skip_or_fail

EXTENSION = Path(__file__).parents[2] / "editors" / "vscode"
SERVER = Path(sys.executable).with_name("nextword-lsp")

QUIET = {
    "nextword.neural": False,
    "nextword.mode": "ghost",  # Otherwise the first run offers the modes.
    "telemetry.telemetryLevel": "off",
    "chat.disableAIFeatures": True,
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "workbench.reduceMotion": "on",
    "files.autoSave": "off",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
}

SUGGESTION_SECONDS = 0.7
# Only our channel logs at trace level: for all of VS Code, that doubles the CPU time of a keystroke.
TRACE_QUERY = urlencode({"payload": json.dumps([["logLevel", "info,nextword-lsp.nextword:trace"]])})

# The focused editor's lines, split into what is written and what is only shown as ghost text.
READ_EDITOR = """() => {
  const ghostly = '[class*=ghost-text]';
  const editor = document.activeElement.closest('.monaco-editor');
  if (!editor) return {text: null, ghost: null};
  const lines = [...editor.querySelectorAll('.view-lines[role=presentation] > .view-line')];
  lines.sort((a, b) => a.offsetTop - b.offsetTop);
  const join = (line, ghost) => [...line.querySelectorAll('span > span')]
    .filter(span => span.matches(ghostly) === ghost)
    .map(span => span.textContent).join('').replaceAll('\\u00a0', ' ');
  return {text: lines.map(l => join(l, false)).join('\\n'), ghost: lines.map(l => join(l, true)).join('')};
}"""
READ_ROWS = """() => [...document.querySelectorAll('.suggest-widget.visible:not(.message) .monaco-list-row')]
  .sort((a, b) => a.dataset.index - b.dataset.index)
  .map(row => row.querySelector('.label-name').textContent)"""
READ_STRIP = """(includesHidden) => {
  const visibility = includesHidden ? '' : '[monaco-visible-content-widget]';
  const widget = document.querySelector(`.parameter-hints-widget${visibility}`);
  const rows = widget?.querySelector('.signature').textContent.split('\\u00a0\\u00a0 ') ?? [];
  return rows.map(row => row.split('\\u00a0').slice(1).join(' '));
}"""
STRIP_LOG_LINE = re.compile(r"Strip: (\d+) rows")

wait_until = partial(waiting.wait_until, timeout_seconds=10, poll_seconds=0.02)


def find_program(name: str) -> str:
    found = shutil.which(name)
    if not found:
        skip_or_fail(f"{name} is not on PATH")
    return found


@contextmanager
def suspend_server():
    """Delays every response, so that the editor still shows a suggestion for earlier text."""
    (server,) = (
        child
        for child in psutil.Process().children(recursive=True)
        if child.status() != psutil.STATUS_ZOMBIE and f"{SERVER.name} --stdio" in " ".join(child.cmdline())
    )
    server.suspend()
    try:
        yield
    finally:
        server.resume()


@cache
def _build_package() -> tempfile.TemporaryDirectory:
    if not (EXTENSION / "node_modules").is_dir():
        skip_or_fail("run `npm install` in editors/vscode")
    directory = tempfile.TemporaryDirectory(prefix="nextword-vsix-")
    search_path = f"{SERVER.parent}{os.pathsep}{os.environ['PATH']}"  # The wheel is built by this uv.
    package = [find_program("npm"), "run", "package", "--", f"{directory.name}/nextword.vsix"]
    subprocess.run(package, cwd=EXTENSION, env=os.environ | {"PATH": search_path}, check=True)
    return directory


class Workbench:
    """One browser tab. Its methods do what a writer's hands and eyes do."""

    def __init__(self, page, root: Path) -> None:
        self.page = page
        self.root = root
        self.workspace = root / "workspace"
        self.storage = root / "data" / "User" / "globalStorage" / "nextword-lsp.nextword"
        self._last_typing_time = 0.0

    def type(self, text: str) -> None:
        self.page.keyboard.type(text, delay=25)
        self._last_typing_time = time.monotonic()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)

    def command(self, title: str) -> None:
        self._open_quick_input("F1")
        self.pick(f">{title}", title)

    def open(self, name: str) -> None:
        self._open_quick_input("Control+p")
        self.pick(name, name)
        self.page.locator(f'.monaco-editor.focused[data-uri$="{name}"]').wait_for()

    def start(self, name: str) -> None:
        """Opens a file of the workspace and empties it."""
        self.open(name)
        self.clear()

    def clear(self) -> None:
        self.press("Escape", "Control+a", "Delete")
        wait_until(self.text, "")

    def type_until_ghost(self) -> None:
        self.type("Thank you very m")
        self.expect_ghost("uch")

    def expect_ghost(self, prefix: str) -> None:
        wait_until(self.ghost, lambda ghost: ghost.startswith(prefix), timeout_seconds=30)

    def accept_ghost(self) -> None:
        expected = self.text() + self.ghost()
        self.press("Tab")
        wait_until(self.text, expected)

    def save_text(self, name: str) -> str:
        """Saves the active editor, which shows `name`, and returns the file's contents."""
        self.page.locator(".tab.active.dirty").wait_for()
        self.press("Control+s")
        self.page.locator(".tab.active.dirty").wait_for(state="detached")
        return (self.workspace / name).read_text()

    @contextmanager
    def open_window(self, query: str) -> Iterator[Workbench]:
        """Opens a second window on the same code-server, with `query` as its URL's query string."""
        address = self.page.url.partition("?")[0]
        window = _open_window(self.page.context.browser, address, query, self.root)
        try:
            yield window
        finally:
            window.page.close()

    def reload(self) -> None:
        self.command("File: Save All Files")
        self.wait_for_suggestions()
        self.page.reload()
        self.wait_until_loaded()

    def wait_until_loaded(self) -> None:
        self.page.locator(".explorer-folders-view .monaco-list-row").first.wait_for(timeout=90_000)

    def text(self) -> str:
        return self.page.evaluate(READ_EDITOR)["text"]

    def ghost(self) -> str:
        return self.page.evaluate(READ_EDITOR)["ghost"]

    def rows(self) -> list[str]:
        return self.page.evaluate(READ_ROWS)

    def read_strip(self) -> list[str]:
        """Returns the labels of numbered mode's strip, without their keys."""
        return self.page.evaluate(READ_STRIP)

    @contextmanager
    def expect_strip_update(self) -> Iterator[None]:
        """Waits until the strip for the edit made in the block is on screen, or is known to have no rows."""
        (log_path,) = self._find_logs()
        log_size = log_path.stat().st_size
        yield

        def read_row_counts() -> list[int]:
            return [int(count) for count in STRIP_LOG_LINE.findall(_read_from(log_path, log_size))]

        wait_until(read_row_counts, bool, timeout_seconds=15)
        self.wait_for_frame()
        wait_until(lambda: len(self.read_strip()), read_row_counts()[-1])

    def type_with_strip(self, text: str) -> None:
        """Types each character once the strip has caught up with the previous one."""
        for character in text:
            with self.expect_strip_update():
                self.page.keyboard.type(character)

    def wait_for_frame(self) -> None:
        self.page.evaluate("new Promise(requestAnimationFrame)")

    def wait_for_suggestions(self) -> None:
        """Gives a suggestion that should not come several times as long as one takes."""
        time.sleep(SUGGESTION_SECONDS)

    @property
    def status_item(self):
        return self.page.locator('[id="nextword-lsp.nextword.status"]')

    def expect_status(self, state: str, timeout_seconds: float = 60) -> None:
        def labels() -> str:
            return self.status_item.evaluate_all("items => items.map(item => item.ariaLabel).join()")

        wait_until(
            labels, lambda label: label.startswith(f"Nextword: {state}."), timeout_seconds=timeout_seconds
        )

    def notifications(self) -> list[str]:
        messages = self.page.locator(".notification-list-item-message").all_text_contents()
        return [message for message in messages if "nextword" in message.lower()]

    def logs(self) -> str:
        return "".join(file.read_text() for file in self._find_logs())

    def _find_logs(self) -> list[Path]:
        return list((self.root / "data" / "logs").rglob("Nextword*.log"))

    def _open_quick_input(self, key: str) -> None:
        # A new list that opens late for a typed letter takes the focus, which would close the quick input.
        time.sleep(max(self._last_typing_time + SUGGESTION_SECONDS - time.monotonic(), 0))
        self.press(key)

    def pick(self, query: str, label: str) -> None:
        self.page.locator(".quick-input-box input").fill(query)
        exact = re.compile(f"^{re.escape(label)}$")
        self.page.locator(".quick-input-list .label-name").filter(has_text=exact).first.click()


@contextmanager
def workbench(
    directory: Path,
    *,
    files: dict[str, str],
    programs: dict[str, str | Path],
    settings: dict[str, object] | None = None,
    environment: dict[str, str] | None = None,
    trusted: bool = True,
    workspace_path: str = "workspace",
) -> Iterator[Workbench]:
    """Starts VS Code with a home of its own, in a path with spaces, and with only `programs` to find."""
    code_server, chromium = find_program("code-server"), find_program("chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        skip_or_fail("playwright is not installed")

    root = directory / "Ann Lée's things"
    # A setting whose value is None stays unset.
    values = {name: value for name, value in (QUIET | (settings or {})).items() if value is not None}
    user_settings = json.dumps(values)
    machine_settings = json.dumps({name: values[name] for name in values.keys() & (settings or {})})
    _write_files(root, {f"workspace/{name}": text for name, text in files.items()})
    _write_files(root, {"data/User/settings.json": user_settings, "config.yaml": "auth: none\n"})
    # To the browser, code-server is a remote machine, and those keep settings such as serverPath apart.
    _write_files(root, {"data/Machine/settings.json": machine_settings})
    shutil.copy(Path(_build_package().name, "nextword.vsix"), root)
    env = _build_environment(root, code_server, programs) | (environment or {})

    # Relative paths, because conda-forge's launcher splits its arguments at spaces.
    base = [code_server, "--config=config.yaml", "--user-data-dir=data", "--extensions-dir=extensions"]
    subprocess.run([*base, "--install-extension=nextword.vsix"], cwd=root, env=env, check=True)
    serve = [*base, "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
    if trusted:
        serve.append("--disable-workspace-trust")
    with _start_server([*serve, workspace_path], root, env) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield _open_window(browser, address, TRACE_QUERY, root)


def _open_window(browser, address: str, query: str, root: Path) -> Workbench:
    page = browser.new_page(viewport={"width": 1100, "height": 700})
    # The workbench's own pages are all it needs.
    page.route(lambda url: not url.startswith(address), lambda route: route.abort())
    page.goto(f"{address}?{query}" if query else address, timeout=120_000)
    window = Workbench(page, root)
    window.wait_until_loaded()
    return window


def _read_from(path: Path, offset: int) -> str:
    with path.open("rb") as file:
        file.seek(offset)
        return file.read().decode(errors="replace")


def _write_files(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def _build_environment(root: Path, code_server: str, programs: dict[str, str | Path]) -> dict[str, str]:
    beside = f"{Path(code_server).parent}{os.pathsep}{os.environ['PATH']}"
    launcher_needs = ("node", "sh", "bash", "dirname", "readlink", "realpath", "uname", "ps")
    links = {name: shutil.which(name, path=beside) for name in launcher_needs} | programs
    (root / "bin").mkdir()
    for name, target in links.items():
        if target:
            (root / "bin" / name).symlink_to(target)
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "VSCODE_"))
    }
    return inherited | {
        "HOME": str(root / "home"),
        "PATH": str(root / "bin"),
        "EXTENSIONS_GALLERY": "{}",
        # Stops VS Code from taking its PATH from a login shell.
        "VSCODE_CLI": "1",
    }


@contextmanager
def _start_server(command: list[str], root: Path, env: dict[str, str]) -> Iterator[str]:
    log = root / "code-server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, cwd=root, env=env, stdout=output, stderr=output, start_new_session=True
        )
    try:
        listening = re.compile(r"listening on (http://127\.0\.0\.1:\d+/)")
        wait_until(log.read_text, listening.search, timeout_seconds=60)
        yield listening.search(log.read_text())[1]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
