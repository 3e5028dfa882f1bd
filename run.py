"""Run nextword-lsp from a clone, with any Python from 3.8. It installs into .venv when it has to.

python3 run.py try        any nextword-lsp command
python3 run.py test       the tests; further arguments go to pytest
"""

import subprocess
import sys
from contextlib import suppress

import bootstrap

ROOT = bootstrap.ROOT
ENVIRONMENT = ROOT / ".venv"
PYTHON = bootstrap.get_python(ENVIRONMENT)


def main() -> int:
    arguments = sys.argv[1:] or ["try"]
    is_test = arguments[0] == "test"
    try:
        install_extras("[dev]" if is_test else "")
        if is_test or arguments[:2] == ["neural", "install"]:
            install_extras("[neural]")
    except OSError as error:
        sys.exit(f"{bootstrap.describe_failure(error)} Run this command again to retry.")
    except KeyboardInterrupt:
        return 130
    module = ["pytest", *arguments[1:]] if is_test else ["nextword_lsp", *arguments]
    child = subprocess.Popen([PYTHON, "-P", "-m", *module], cwd=ROOT if is_test else None)
    while True:
        with suppress(KeyboardInterrupt):  # The child gets Ctrl-C too, and may be cleaning up.
            return child.wait()


def install_extras(extras: str) -> None:
    """Install with `extras`, unless that was done for this directory and this pyproject.toml."""
    receipt = ENVIRONMENT / f"installed-{bootstrap.compute_digest(ROOT)[:12]}{extras}"
    if not (receipt.exists() and PYTHON.exists()):
        uv = bootstrap.provide_uv(ROOT / ".tools")
        if not bootstrap.try_code(PYTHON, "import sys; assert sys.version_info >= (3, 14)"):
            bootstrap.create_environment(uv, ENVIRONMENT)
        bootstrap.install_package(uv, PYTHON, ROOT, extras)
        receipt.touch()


if __name__ == "__main__":
    sys.exit(main())
