"""Optional libraries."""

import sys
from importlib.util import find_spec

from nextword_lsp.errors import NextwordError


def require_modules(purpose: str, *module_names: str) -> None:
    """Raise NextwordError, with the install command, if any of `module_names` is missing."""
    if missing := [name for name in module_names if find_spec(name) is None]:
        # An environment created by uv has no pip.
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        pip = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
        raise NextwordError(f"{purpose} needs more libraries; run: {pip} {' '.join(missing)}")
