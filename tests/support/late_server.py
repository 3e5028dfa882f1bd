"""A language server whose first inline completion is empty, as nextword-lsp's is while a model loads."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

server = LanguageServer("late-server", "0")
requested_positions: list[types.Position] = []


@server.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())
def get_inline_completion(params: types.InlineCompletionParams) -> types.InlineCompletionList:
    """Answer only a repeated request for a position, and send the notification that asks for one."""
    position = params.position
    if position in requested_positions:
        return types.InlineCompletionList(
            [types.InlineCompletionItem("refreshed", range=types.Range(position, position))]
        )
    requested_positions.append(position)
    if server.client_capabilities.experimental["nextwordRefreshSuggestions"]:
        server.protocol.notify("nextword/refreshSuggestions", {})
    return types.InlineCompletionList([])


if __name__ == "__main__":
    server.start_io()
