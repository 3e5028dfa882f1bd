"""The message types of `nextword/strip`, the one request that is not in LSP."""

import sys
from dataclasses import dataclass
from typing import Any

from lsprotocol import types
from pygls.protocol import LanguageServerProtocol

STRIP = "nextword/strip"


@dataclass
class StripParams:
    """A cursor position, and the number of pick keys that the client has."""

    textDocument: types.TextDocumentIdentifier
    position: types.Position
    rowLimit: int = sys.maxsize


@dataclass
class _StripRequest:
    params: StripParams


class Protocol(LanguageServerProtocol):
    """Lets pygls validate the parameters of STRIP."""

    def get_message_type(self, method: str) -> type[Any] | None:
        return _StripRequest if method == STRIP else super().get_message_type(method)

    def get_result_type(self, method: str) -> type[Any] | None:
        return dict if method == STRIP else super().get_result_type(method)
