"""The handlers of LSP methods."""

import re
from collections.abc import Callable

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from nextword_lsp.deadline import Deadline
from nextword_lsp.errors import NextwordError
from nextword_lsp.ranking.block_list import block_entry, read_blocked_entries, unblock_entry
from nextword_lsp.server.app import Server
from nextword_lsp.server.document import Document, uri_to_path
from nextword_lsp.server.items import (
    TRIGGER_CHARACTERS,
    Json,
    build_completion_list,
    build_inline_list,
    build_strip_result,
)
from nextword_lsp.server.protocol import STRIP, StripParams
from nextword_lsp.server.refresh import MAX_SEGMENTS_PER_STEP
from nextword_lsp.server.spelling import (
    build_add_command,
    build_correction_actions,
    register_spelling_commands,
)
from nextword_lsp.text.buffer import BufferPosition
from nextword_lsp.text.cursor import read_cursor

BLOCK_WORD, UNBLOCK_WORD, BLOCKED_WORDS = (
    "nextword.blockWord",
    "nextword.unblockWord",
    "nextword.blockedWords",
)
# The timeout of an inline completion or a strip, as a multiple of `neuralDeadlineMs`, by trigger kind.
_AUTOMATIC_TIMEOUT_FACTOR, _INVOKED_TIMEOUT_FACTOR = 3, 20
MAX_TIMEOUT_SECONDS = 2
_MAX_KEYSTROKE_LENGTH = 200  # No request follows a longer change, which is a paste or a reload.
_SINGLE_LINE_TEXT = re.compile(rf"[^\r\n]{{1,{_MAX_KEYSTROKE_LENGTH}}}")


def create_server() -> Server:
    """Return a server with all handlers registered."""
    server = Server()
    server.feature(types.INITIALIZE)(lambda params: server.initialize(params))
    server.feature(types.INITIALIZED)(lambda _: server.handle_initialized())
    server.feature(types.SHUTDOWN)(lambda _: server.stop())
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(
        lambda params: server.change_configuration(params.settings)
    )
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(
        lambda params: server.change_folders(params.event)
    )
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(handle_did_open)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(handle_did_change)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(handle_did_save)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(handle_did_close)
    server.feature(
        types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=TRIGGER_CHARACTERS)
    )(handle_completion)
    server.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())(
        handle_inline_completion
    )
    server.feature(STRIP)(handle_strip)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION)(handle_code_action)
    server.command(BLOCK_WORD)(
        lambda *arguments: _call_block_list(block_entry, _parse_word_argument(BLOCK_WORD, arguments))
    )
    server.command(UNBLOCK_WORD)(
        lambda *arguments: _call_block_list(unblock_entry, _parse_word_argument(UNBLOCK_WORD, arguments))
    )
    server.command(BLOCKED_WORDS)(lambda *_: _call_block_list(read_blocked_entries))
    register_spelling_commands(server)
    return server


def handle_did_open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    item, encoding = params.text_document, ls.workspace.position_encoding or types.PositionEncodingKind.Utf16
    ls.session.open_document(item.uri, item.text, item.language_id, encoding)


def handle_did_change(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    if not (document := ls.session.documents.get(params.text_document.uri)) or not params.content_changes:
        return
    for change in params.content_changes:
        position = document.apply_change(getattr(change, "range", None), change.text)
    if document.path:
        ls.session.learner.mark_edited(document.path)
    is_keystroke = len(change.text) <= _MAX_KEYSTROKE_LENGTH
    if is_keystroke and document.buffer.scan_to(position.segment_index, MAX_SEGMENTS_PER_STEP):
        ls.session.last_edit = document, position
    ls.session.schedule_indexing()


def handle_did_save(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    if path := uri_to_path(uri := params.text_document.uri):
        learner = ls.session.learner
        learner.mark_edited(path) if uri in ls.session.documents else learner.mark_written(path)


def handle_did_close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.session.close_document(params.text_document.uri)


def handle_completion(ls: Server, params: types.CompletionParams) -> Json:
    if not (target := _begin_request(ls, params.text_document.uri, params.position)):
        return build_completion_list(None, 0, 0, 0)
    document, position = target
    ls.session.engine.refresh()
    completions = ls.session.engine.get_completions(
        document.buffer, position, ls.session.settings.max_suggestions, _create_deadline(ls)
    )
    is_automatic = params.context and params.context.trigger_kind != types.CompletionTriggerKind.Invoked
    # On a bare line, Tab must indent rather than accept an item.
    if not completions or (is_automatic and completions.cursor.is_indent_position):
        return build_completion_list(None, 0, 0, 0)
    line, column = document.to_lsp_position(position)
    return build_completion_list(
        completions,
        line,
        column - document.count_code_units(completions.cursor.prefix),
        column,
        column + document.count_code_units(completions.cursor.suffix),
    )


def handle_inline_completion(ls: Server, params: types.InlineCompletionParams) -> Json:
    if not (target := _begin_request(ls, params.text_document.uri, params.position)):
        return build_inline_list()
    document, position = target
    is_invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
    if not (selected := params.context.selected_completion_info):
        line, column = document.to_lsp_position(position)
        return build_inline_list(
            _predict_ghost_text(ls, document, position, is_invoked), line, column, column
        )
    # The item must have the selected item's range and extend its text, so predict as if that were accepted.
    start, end = selected.range.start, selected.range.end
    is_valid_range = start <= params.position <= end and start.line == end.line
    if not is_valid_range or not _SINGLE_LINE_TEXT.fullmatch(selected.text):
        return build_inline_list()
    with document.preview_change(selected.range, selected.text) as preview_position:
        suffix = _predict_ghost_text(ls, document, preview_position, is_invoked)
    return build_inline_list(suffix and selected.text + suffix, start.line, start.character, end.character)


def handle_strip(ls: Server, params: StripParams) -> Json | None:
    if not (target := _begin_request(ls, params.textDocument.uri, params.position)):
        return None
    (document, position), engine = target, ls.session.engine
    engine.refresh()
    row_count = min(params.rowLimit, ls.session.settings.max_suggestions)
    deadline = _create_deadline(ls, _AUTOMATIC_TIMEOUT_FACTOR)
    if not (strip := engine.get_strip(document.buffer, position, row_count, deadline)):
        return None
    line, column = document.to_lsp_position(position)
    return build_strip_result(strip, line, column - document.count_code_units(strip.prefix), column)


def _predict_ghost_text(ls: Server, document: Document, position: BufferPosition, is_invoked: bool) -> str:
    engine, confidence = ls.session.engine, ls.session.settings.ghost_confidence
    engine.refresh()
    deadline = _create_deadline(ls, _INVOKED_TIMEOUT_FACTOR if is_invoked else _AUTOMATIC_TIMEOUT_FACTOR)
    return engine.get_inline_completion(document.buffer, position, confidence, is_invoked, deadline)


def _begin_request(
    ls: Server, uri: str, lsp_position: types.Position
) -> tuple[Document, BufferPosition] | None:
    """Resolve a request's position. None if the document is not open, or not yet scanned that far."""
    if not (document := ls.session.documents.get(uri)):
        return None
    position = document.resolve_position(lsp_position)
    return (document, position) if ls.refresher.begin_request(document, position) else None


def _create_deadline(ls: Server, timeout_factor: float = 1) -> Deadline:
    timeout_seconds = min(timeout_factor * ls.session.settings.neural_deadline_ms / 1000, MAX_TIMEOUT_SECONDS)
    return Deadline.from_timeout(timeout_seconds, ls.has_newer_message, ls.refresher.schedule_refresh)


def handle_code_action(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction | types.Command]:
    """Return the actions that correct the last misspelling, and block or add the word at the cursor.

    Automatic requests get no action, or editors would show a light bulb on every word.
    """
    context = params.context
    if context.trigger_kind == types.CodeActionTriggerKind.Automatic:
        return []
    if context.only and types.CodeActionKind.QuickFix not in context.only:
        return []
    target = _begin_request(ls, params.text_document.uri, params.range.start)
    if not target:
        return []
    actions: list[types.CodeAction | types.Command] = [*build_correction_actions(ls, *target)]
    cursor = read_cursor(target[0].buffer, target[1])
    if cursor and (word := (cursor.prefix + cursor.suffix).rstrip("'’")):
        commands = (
            types.Command(f"Never suggest “{word}”", BLOCK_WORD, arguments=[word]),
            build_add_command(word),
        )
        actions += [
            types.CodeAction(each.title, types.CodeActionKind.QuickFix, command=each)
            if ls.client.code_action_literals
            else each
            for each in commands
        ]
    return actions


def _parse_word_argument(command: str, arguments: tuple[object, ...]) -> str:
    """Validate `arguments`. They are untyped, because pygls would convert any JSON value to a string."""
    if len(arguments) != 1 or not isinstance(arguments[0], str):
        raise JsonRpcInvalidParams(f"{command} takes one argument, the word")
    return arguments[0]


def _call_block_list(function: Callable[..., object], *words: str) -> object:
    try:
        return function(*words)
    except NextwordError as error:
        raise JsonRpcInvalidParams(str(error)) from error
