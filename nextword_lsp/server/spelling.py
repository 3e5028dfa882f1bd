"""The commands and code actions that correct a word and edit the personal dictionary."""

from collections.abc import Callable

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from nextword_lsp.errors import NextwordError
from nextword_lsp.server.app import Server
from nextword_lsp.server.document import Document
from nextword_lsp.sources.dictionaries.personal import add_term, remove_term
from nextword_lsp.text.buffer import BufferPosition

CORRECT_WORD = "nextword.correctWord"
ADD_TO_DICTIONARY, REMOVE_FROM_DICTIONARY = "nextword.addToDictionary", "nextword.removeFromDictionary"


def register_spelling_commands(server: Server) -> None:
    server.command(CORRECT_WORD)(lambda *arguments: _handle_correct_word(server, arguments))
    server.command(ADD_TO_DICTIONARY)(lambda *arguments: _edit_dictionary(server, add_term, arguments))
    server.command(REMOVE_FROM_DICTIONARY)(
        lambda *arguments: _edit_dictionary(server, remove_term, arguments)
    )


def build_correction_actions(
    server: Server, document: Document, position: BufferPosition
) -> list[types.CodeAction]:
    """Return the action that corrects the last misspelled word before `position`, if there is one."""
    if not server.client.code_action_literals or not (found := _find_correction(server, document, position)):
        return []
    misspelling, edit = found
    return [
        types.CodeAction(
            f"Correct “{misspelling}” to “{edit.new_text}”",
            types.CodeActionKind.QuickFix,
            edit=types.WorkspaceEdit({document.uri: [edit]}),
        )
    ]


def build_add_command(word: str) -> types.Command:
    return types.Command(f"Add “{word}” to dictionary", ADD_TO_DICTIONARY, arguments=[word])


def _handle_correct_word(server: Server, arguments: tuple[object, ...]) -> types.TextEdit | None:
    match arguments:
        case [
            {"textDocument": {"uri": str(uri)}, "position": {"line": int(line), "character": int(column)}}
        ] if min(line, column) >= 0 and max(line, column) < 2**31:
            if not (document := server.session.documents.get(uri)):
                return None
            found = _find_correction(
                server, document, document.resolve_position(types.Position(line, column))
            )
            return found[1] if found else None
    raise JsonRpcInvalidParams(f"{CORRECT_WORD} takes one argument, with `textDocument` and `position`")


def _find_correction(
    server: Server, document: Document, position: BufferPosition
) -> tuple[str, types.TextEdit] | None:
    """Return the last misspelled word that starts before `position`, and the edit that corrects it."""
    server.session.engine.refresh()
    if not (correction := server.session.engine.find_last_correction(document.buffer, position)):
        return None
    line, column = document.to_lsp_position(correction.end)
    start = types.Position(line, column - document.count_code_units(correction.misspelling))
    edit_range = types.Range(start, types.Position(line, column))
    return correction.misspelling, types.TextEdit(edit_range, correction.replacement)


def _edit_dictionary(server: Server, edit: Callable[[str], object], arguments: tuple[object, ...]) -> object:
    if len(arguments) != 1 or not isinstance(arguments[0], str):
        raise JsonRpcInvalidParams("a dictionary command takes one argument, the term")
    try:
        result = edit(arguments[0])
    except NextwordError as error:
        raise JsonRpcInvalidParams(str(error)) from error
    server.session.engine.dictionaries.refresh(force=True)
    return result
