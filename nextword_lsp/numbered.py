"""Numbered mode's keys, for `try` and `evaluate`. The editors' plugins have the same behavior."""

from collections.abc import Callable
from typing import NamedTuple

from nextword_lsp.ranking.strip import Strip

ESCAPE, BACKSPACE, TAKE_BACK = "escape", "backspace", "take back"
PICK_KEYS = tuple("123456789")


class _Accept(NamedTuple):
    """What an accept replaced."""

    text: str
    spacing: dict[str, str]
    key: str  # The pick key while Backspace may still undo the pick, else "".


class NumberedInput:
    """The text before a cursor, edited by keys. `get_strip` returns the strip at the end of a text."""

    def __init__(self, get_strip: Callable[[str], Strip | None], text: str = "") -> None:
        self._get_strip, self.text = get_strip, text
        self.strip: Strip | None = None
        self._spacing: dict[str, str] = {}  # Empty unless `text` ends in a pending space.
        self._last_accept: _Accept | None = None
        self._is_dismissed = False

    @property
    def labels(self) -> list[str]:
        """The visible rows."""
        return self.strip.labels if self.strip and not self._is_dismissed else []

    @property
    def is_space_pending(self) -> bool:
        return bool(self._spacing)

    def press_key(self, key: str) -> None:
        """Apply a character, ESCAPE, BACKSPACE or TAKE_BACK."""
        accept, spacing = self._last_accept, self._spacing
        if key == ESCAPE:
            self._is_dismissed |= bool(self.labels)
            self._last_accept = accept and accept._replace(key="")
        elif self.strip and key in PICK_KEYS[: len(self.labels)]:
            self.accept_text(self.labels[int(key) - 1], len(self.strip.prefix), key)
        elif key == TAKE_BACK:
            if accept:
                self._set_text(accept.text, accept.spacing)
        elif key == BACKSPACE and accept and accept.key:
            self._is_dismissed = True
            self._set_text(accept.text + accept.key)
        elif key == BACKSPACE:
            self._is_dismissed &= not self.text[-1:].isspace()
            self._set_text(self.text[:-1])
        elif key in spacing:
            self._set_text(self.text[:-1] + spacing[key], spacing if spacing[key][-1] == " " else None)
        else:
            self._set_text((self.text[:-1] if spacing and key in " \n" else self.text) + key)

    def accept_text(self, text: str, replaced_length: int = 0, key: str = "") -> None:
        """Replace the last `replaced_length` characters with `text` and a pending space."""
        accept = _Accept(self.text, self._spacing, key)
        strip = self.strip or self._get_strip(self.text)
        spacing = strip.spacing if strip else None
        self._set_text(f"{self.text[: len(self.text) - replaced_length]}{text} ", spacing)
        self._last_accept = accept

    def _set_text(self, text: str, spacing: dict[str, str] | None = None) -> None:
        self.text, self._spacing, self._last_accept = text, spacing or {}, None
        self._is_dismissed &= not text[-1:].isspace()
        self.strip = None if self._is_dismissed else self._get_strip(text)
