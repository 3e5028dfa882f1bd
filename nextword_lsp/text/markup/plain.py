"""Plain text: everything is prose."""

from nextword_lsp.text.markup.engine import Markup, MarkupState


class _Plain(Markup):
    """A markup that masks nothing."""

    def mask(self, text: str, state: MarkupState) -> str:
        return text

    def advance(self, text: str, state: MarkupState) -> MarkupState:
        return state


MARKUP = _Plain()
