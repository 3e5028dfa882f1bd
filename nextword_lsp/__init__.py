"""Offline next-word prediction. `Predictor` is the Python API."""

from importlib import import_module
from typing import TYPE_CHECKING

from nextword_lsp.errors import NextwordError

if TYPE_CHECKING:
    from nextword_lsp.api import Predictor
    from nextword_lsp.engine import Suggestion

__all__ = ["NextwordError", "Predictor", "Suggestion", "__version__"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """Imports numpy only when the API is used, so that commands choose when and how it loads."""
    if name in ("Predictor", "Suggestion"):
        return getattr(import_module("nextword_lsp.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
