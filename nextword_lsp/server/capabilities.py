"""The client capabilities that the server uses, read from plain JSON.

lsprotocol never sees the capabilities, so one that it cannot parse does not fail `initialize`.
"""

from dataclasses import dataclass
from typing import Any, Self

from lsprotocol.types import PositionEncodingKind


@dataclass(frozen=True)
class Capabilities:
    """The optional features that a client supports."""

    configuration: bool = False
    configuration_registration: bool = False
    progress: bool = False
    code_action_literals: bool = False
    neural_status: bool = False
    refresh_suggestions: bool = False

    @classmethod
    def extract_from(cls, params: dict[str, Any]) -> Self:
        """Read the parameters of `initialize`, and leave in them only the capabilities that pygls needs."""
        capabilities = params.get("capabilities")

        def get_value(path: str) -> Any:
            value = capabilities
            for key in path.split("."):
                value = value.get(key) if isinstance(value, dict) else None
            return value

        if isinstance(capabilities, dict):
            encodings = get_value("general.positionEncodings")
            supported = (
                [name for name in encodings if name in [*PositionEncodingKind]]
                if isinstance(encodings, list)
                else []
            )
            params["capabilities"] = {"general": {"positionEncodings": supported}} if supported else {}
        return cls(
            configuration=bool(get_value("workspace.configuration")),
            configuration_registration=bool(
                get_value("workspace.didChangeConfiguration.dynamicRegistration")
            ),
            progress=bool(get_value("window.workDoneProgress")),
            code_action_literals=get_value("textDocument.codeAction.codeActionLiteralSupport") is not None,
            neural_status=bool(get_value("experimental.nextwordNeuralStatus")),
            refresh_suggestions=bool(get_value("experimental.nextwordRefreshSuggestions")),
        )
