"""Shell scripts that an editor runs in place of nextword-lsp."""

import shlex
import shutil
import sys
from pathlib import Path

from support.vscode_workbench import SERVER

LATE_SERVER = (sys.executable, str(Path(__file__).with_name("late_server.py")))


def write_server_script(script: Path, command: tuple[str, ...] = (str(SERVER),)) -> Path:
    """Write `script`, which runs `command` as soon as the returned lock file does not exist."""
    lock_file = script.with_suffix(".lock")
    script.write_text(
        "#!/bin/sh\n"
        f"while [ -e {shlex.quote(str(lock_file))} ]; do {shutil.which('sleep')} 0.05; done\n"
        f'exec {shlex.join(command)} "$@"\n'
    )
    script.chmod(0o755)
    return lock_file
