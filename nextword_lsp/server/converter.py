"""JSON to lsprotocol objects. LSP requires that an unknown enum value is accepted; lsprotocol rejects it."""

from enum import Enum, EnumType
from typing import Any

from lsprotocol import types
from pygls.protocol import default_converter


def create_converter() -> Any:
    """Return pygls's cattrs converter, changed to keep an unknown enum value as a plain int or str."""
    converter = default_converter()  # type: ignore[no-untyped-call]
    for value in vars(types).values():
        if isinstance(value, EnumType):  # A hook for `Enum` would lose to cattrs's hooks for int and str.
            converter.register_structure_hook(value, _structure_enum)
    return converter


def _structure_enum(value: object, enum_type: type[Enum]) -> object:
    is_unknown = isinstance(value, int | str) and value not in enum_type
    return value if is_unknown else enum_type(value)
