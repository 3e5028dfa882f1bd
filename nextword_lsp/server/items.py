"""Suggestions as LSP results. They are plain JSON, since lsprotocol objects are slow to build and convert."""

from typing import Any

from lsprotocol.types import CompletionItemKind

from nextword_lsp.engine import Completions
from nextword_lsp.ranking.strip import Strip
from nextword_lsp.text.tokens import normalize

TRIGGER_CHARACTERS = (" ", "'", "’", "-")
type Json = dict[str, Any]


def build_completion_list(
    completions: Completions | None, line: int, start: int, end: int, word_end: int = 0
) -> Json:
    """Return a list whose items replace the columns `start` to `end`, or to `word_end` for a whole word."""
    items = [
        {
            "label": suggestion.word,
            "kind": CompletionItemKind.Text.value,
            "sortText": f"{rank:02}",
            "filterText": _build_filter_text(suggestion.word, completions),
            "textEdit": {
                "range": _build_range(
                    line, start, word_end if suggestion.word in completions.whole_words else end
                ),
                "newText": completions.build_insert_text(suggestion.word),
            },
        }
        for rank, suggestion in enumerate(completions.suggestions if completions else ())
        if completions
    ]
    return {"isIncomplete": True, "items": items}


def build_inline_list(text: str = "", line: int = 0, start: int = 0, end: int = 0) -> Json:
    """Ghost text that replaces the columns `start` to `end`. For null, Neovim would keep its last item."""
    return {"items": [{"insertText": text, "range": _build_range(line, start, end)}] if text else []}


def build_strip_result(strip: Strip, line: int, start: int, end: int) -> Json:
    """Return the result of `nextword/strip`, whose rows replace the columns `start` to `end`."""
    return {
        "range": _build_range(line, start, end),
        "rows": [{"label": label, "newText": f"{label} "} for label in strip.labels],
        "spacing": strip.spacing,
    }


def _build_filter_text(word: str, completions: Completions) -> str:
    """Return text that starts with the typed prefix: editors drop or demote an item that does not.

    It is longer than the prefix, or VS Code would move the item to the top as an exact match.
    """
    prefix = completions.cursor.prefix
    return prefix + (word[len(normalize(prefix)) :] or word[-1])


def _build_range(line: int, start: int, end: int) -> dict[str, Any]:
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}
