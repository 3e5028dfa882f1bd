"""The one installer, behind run.py and both editor plugins. It runs on Python 3.8 or later, with no library.

uv provides the server's interpreter and packages. Each install goes into a new environment, which a record
then names, so a failed install changes nothing and no file is replaced under a running server. Standard error
gets one line for each step, and its last line names the cause of a failure. Closing standard input cancels.
"""

from __future__ import annotations

import argparse
import configparser
import hashlib
import json
import os
import platform
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import Sequence, Union
from urllib.parse import urljoin
from urllib.request import urlopen
from zipfile import ZipFile

Command = Sequence[Union[str, Path]]

ROOT = Path(__file__).resolve().parent
PYTHON_VERSION = "3.14"  # The latest for which onnxruntime has wheels.
RECORD = "installed.json"
UV_PROGRAM = "uv.exe" if os.name == "nt" else "uv"
MIN_UV_VERSION = (0, 9)
ABANDONED_SECONDS = 3600
# For each of pip's settings, uv's variable and the separator of its values.
UV_VARIABLES = {
    "index-url": ("UV_INDEX_URL", " "),
    "extra-index-url": ("UV_EXTRA_INDEX_URL", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "trusted-host": ("UV_INSECURE_HOST", " "),
    "cert": ("SSL_CERT_FILE", " "),
    "proxy": ("ALL_PROXY", " "),
}
# Patterns in the output of uv and pip, and the cause that each indicates. The first match is reported.
CAUSES = {
    r"No space left|not enough space|quota exceeded": "The disk is full. Free some space.",
    r"No interpreter found|Failed to download \S*cpython": (
        f"There is no usable Python: the one found is {platform.python_version()}, and uv could not download "
        f"{PYTHON_VERSION}. Check the network, or install Python {PYTHON_VERSION}."
    ),
    r"Failed to fetch|error sending request|connection broken|urlopen error|timed out": (
        "The package source is unreachable. Check the network, and the index settings of pip and uv."
    ),
    r"(\S+) (?:has|have) no (?:usable )?wheels": r"There is no wheel of \1 for this system.",
    r"(?i)\berror: (.{1,200})": r"The install failed: \1",
}
_HAS_MODEL = "from nextword_lsp.neural.store import get_model_directory; get_model_directory().stat()"
_HAS_LIBRARIES = "from nextword_lsp.neural.store import require_libraries; require_libraries()"
_IS_UNUSED = """import os, psutil
for process in psutil.process_iter(["cmdline"]):  # The installer itself can run from the old environment.
    assert process.pid in (os.getpid(), os.getppid()) or {name!r} not in str(process.info)"""
_cancelled = threading.Event()


def update_environment(directory: Path, source: Path, needs_neural: bool, force: bool) -> Path:
    """Bring the environment under `directory` up to date with `source`, and return its interpreter."""
    record = {}
    with suppress(OSError, ValueError, TypeError):
        record = dict(json.loads((directory / RECORD).read_text()))
    environment, digest = directory / record.get("folder", "none"), compute_digest(source)
    python = get_python(environment)
    is_current = record.get("digest") == digest and python.exists()
    if force or not is_current or (needs_neural and not try_code(python, _HAS_LIBRARIES)):
        directory.mkdir(parents=True, exist_ok=True)
        environment = Path(tempfile.mkdtemp(prefix="server-", dir=directory))
        python = get_python(environment)
        try:
            uv = provide_uv(directory)
            create_environment(uv, environment)
            install_package(uv, python, source, "")
            if needs_neural or try_code(python, _HAS_MODEL):
                install_package(uv, python, source, "[neural]")
            (environment / RECORD).write_text(json.dumps({"folder": environment.name, "digest": digest}))
            (environment / RECORD).replace(directory / RECORD)
        except BaseException:
            shutil.rmtree(environment, ignore_errors=True)
            raise
    prune_environments(environment, record.get("folder"))
    return python


def provide_uv(directory: Path) -> Path:
    """Return the path of a recent uv. If there is none, download it into `directory`."""
    target = directory / "uv"
    # uv installs itself in ~/.local/bin, which an editor started from the desktop often lacks on its PATH.
    for path in filter(os.path.isabs, [*os.get_exec_path(), f"{Path.home()}/.local/bin", f"{target}/bin"]):
        with suppress(OSError):
            version = re.findall(r"\d+", run_command([Path(path, UV_PROGRAM), "--version"]))
            if tuple(map(int, version[:2])) >= MIN_UV_VERSION:
                return Path(path, UV_PROGRAM)
    report_step("Downloading uv")
    directory.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=directory) as staging:
        if try_code(sys.executable, "import pip"):
            run_command([sys.executable, "-Im", "pip", "install", "--no-user", "-t", f"{staging}/uv", "uv"])
        else:
            download_uv(Path(staging, "uv", "bin", UV_PROGRAM))
        with suppress(OSError):  # Another editor has downloaded it meanwhile.
            Path(staging, "uv").rename(target)
    return target / "bin" / UV_PROGRAM


def download_uv(path: Path) -> None:
    """Extract the program from uv's latest wheel to `path`, for a Python without pip, such as Debian's."""
    index_url = read_pip_settings().get("index-url", "https://pypi.org/simple").rstrip("/") + "/uv/"
    system = {"win32": "win", "darwin": "macosx"}.get(sys.platform, "musllinux")  # A static build.
    pattern = rf'href="([^"]*uv-([\d.]+)-py3-none-[^"]*{system}\w*_{platform.machine().lower()}\.whl)'
    with urlopen(index_url, timeout=30) as page:
        links = re.findall(pattern, page.read().decode())
    if not links:
        raise OSError("uv has no wheels for this system")
    link, version = max(links, key=lambda link: [*map(int, link[1].split("."))])
    with urlopen(urljoin(page.url, link), timeout=30) as wheel:
        path.parent.mkdir(parents=True)
        path.write_bytes(ZipFile(BytesIO(wheel.read())).read(f"uv-{version}.data/scripts/{UV_PROGRAM}"))
    path.chmod(0o755)


def read_pip_settings() -> dict[str, str]:
    """Return pip's settings from its system and user files and its variables, by pip's precedence."""
    home = Path.home()
    roots = ["/etc/xdg", "/Library/Application Support", f"{home}/Library/Application Support"]
    roots += [os.getenv(name, f"{home}/.config") for name in ("PROGRAMDATA", "APPDATA", "XDG_CONFIG_HOME")]
    directories = [Path("/etc"), home / ".pip", *(Path(root, "pip") for root in roots)]
    paths = [path / ("pip.ini" if os.name == "nt" else "pip.conf") for path in directories]
    parser, chosen_path = configparser.RawConfigParser(), os.getenv("PIP_CONFIG_FILE", "")
    parser.read([] if chosen_path == os.devnull else [*paths, chosen_path])
    items = [item for section in ("global", "install") if section in parser for item in parser.items(section)]
    items += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_") and value]
    return {name.lower().replace("_", "-"): value for name, value in items}


def create_environment(uv: Path, environment: Path) -> None:
    report_step(f"Getting Python {PYTHON_VERSION}")
    command: Command = [uv, "venv", "--no-project", "--clear", environment, "--python"]
    try:
        run_command([*command, PYTHON_VERSION])
    except ChildProcessError:  # A later Python runs everything but the neural model.
        run_command([*command, f">={PYTHON_VERSION}"])


def install_package(uv: Path, python: Path, source: Path, extras: str) -> None:
    """Install `source`, a wheel or a checkout. A checkout is editable, so new code needs no install."""
    report_step(f"Installing nextword-lsp{extras}")
    settings = read_pip_settings()
    # pip takes the best version from all indexes, and uv by default only looks in the first.
    variables = {"UV_INDEX_STRATEGY": "unsafe-best-match"} if "extra-index-url" in settings else {}
    for setting in settings.keys() & UV_VARIABLES:
        name, separator = UV_VARIABLES[setting]
        variables[name] = separator.join(settings[setting].split())
    command = [str(uv), "pip", "install", "--compile-bytecode", "--only-binary=:all:", f"--python={python}"]
    command += ["--no-index"] * (settings.get("no-index", "").lower() in ("1", "true", "yes", "on"))
    # As a URL, a path can contain spaces and brackets. pip lets the user add optional libraries later.
    command += ["pip", *["--editable"] * source.is_dir(), f"nextword-lsp{extras} @ {source.as_uri()}"]
    try:
        run_command(command, variables)
    except ChildProcessError as error:  # Without a wheel of onnxruntime, the server still works.
        if extras != "[neural]" or "There is no wheel" not in describe_failure(error):
            raise


def get_python(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def compute_digest(source: Path) -> str:
    """Hash what an environment depends on: a wheel's contents, or a checkout's path and dependencies."""
    prefix, path = (bytes(source), source / "pyproject.toml") if source.is_dir() else (b"", source)
    return hashlib.sha256(prefix + path.read_bytes()).hexdigest()


def run_command(command: Command, defaults: dict[str, str] | None = None, capture: bool = True) -> str:
    """Run `command` with `defaults` for unset variables. Return its output, or raise ChildProcessError."""
    pipe, variables = PIPE if capture else None, {**(defaults or {}), **os.environ}
    variables["PATH"] = os.pathsep.join([*os.get_exec_path(), sys.base_prefix, f"{sys.base_prefix}/bin"])
    # The working directory is ours, so that no file of the user's can configure uv or pip.
    with Popen(command, cwd=ROOT, env=variables, stdin=DEVNULL, stdout=pipe, stderr=pipe) as child:
        while not _cancelled.is_set():
            with suppress(TimeoutExpired):
                output = b"".join(filter(None, child.communicate(timeout=0.1))).decode(errors="replace")
                if child.returncode:
                    raise ChildProcessError(output)
                return output
        child.terminate()
    raise KeyboardInterrupt


def try_code(python: str | Path, code: str) -> bool:
    """Return whether `python` runs `code` without an error."""
    with suppress(OSError):
        run_command([python, "-I", "-c", code])
        return True
    return False


def describe_failure(error: OSError) -> str:
    """Return the text of `error`, followed by a line that names its cause if that is known."""
    text = " ".join(str(error).split())
    causes = [match.expand(cause) for pattern, cause in CAUSES.items() if (match := re.search(pattern, text))]
    return "\n".join([str(error).strip(), *causes[:1]])


def report_step(line: str) -> None:
    with suppress(OSError):  # The editor may have exited.
        print(line, file=sys.stderr, flush=True)


def prune_environments(current: Path, replaced_name: str | None) -> None:
    """Delete the environments that no process runs from, except any that another editor may be creating."""
    for path in set(current.parent.glob("server-*")) - {current}:
        with suppress(OSError):  # Another editor has deleted it meanwhile.
            is_obsolete = path.name == replaced_name or time.time() - path.stat().st_mtime > ABANDONED_SECONDS
            if is_obsolete and try_code(get_python(current), _IS_UNUSED.format(name=path.name)):
                shutil.rmtree(path)


def cancel_install(*_: object) -> None:
    _cancelled.set()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where the environments are kept")
    parser.add_argument("source", type=Path, help="a wheel, or a checkout")
    parser.add_argument("--model", help="also install this neural model")
    parser.add_argument("--force", action="store_true", help="install even if the environment is up to date")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, cancel_install)
    threading.Thread(target=lambda: cancel_install(os.read(0, 1)), daemon=True).start()
    try:
        directory, source = arguments.directory.resolve(), arguments.source.resolve()
        python = update_environment(directory, source, bool(arguments.model), arguments.force)
        if arguments.model:
            run_command([python, "-Im", "nextword_lsp", "neural", "install", arguments.model], capture=False)
    except OSError as error:
        sys.exit(describe_failure(error) or 1)
    except KeyboardInterrupt:
        sys.exit("The install was cancelled.")


if __name__ == "__main__":
    main()
