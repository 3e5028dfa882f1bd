/** The cursor's position and surrounding text, as VS Code's events report them. */

import * as vscode from "vscode";
import { shiftOffset } from "./draft";
import { isServed } from "./settings";

const MAX_TRAILING_EDITS = 1000;

export interface CursorState {
  readonly document: vscode.TextDocument;
  readonly line: number;
  /** The line's text before the cursor. */
  readonly before: string;
  /** The line's text after the cursor. */
  readonly after: string;
}

/** Receives the new state, and the edit that caused it, if any. */
export type CursorListener = (cursor: CursorState, edit?: vscode.TextDocumentContentChangeEvent) => void;

export function getCursorState(document: vscode.TextDocument, position: vscode.Position): CursorState {
  const { text } = document.lineAt(position);
  const [before, after] = [text.slice(0, position.character), text.slice(position.character)];
  return { document, line: position.line, before, after };
}

/** Whether `b` differs from `a` at most in the text before the cursor, as it does after typing or Backspace. */
export function hasSameSuffix(a: CursorState | undefined, b: CursorState): boolean {
  return a?.document === b.document && a.line === b.line && a.after === b.after;
}

export function isSameState(a: CursorState | undefined, b: CursorState): boolean {
  return hasSameSuffix(a, b) && a?.before === b.before;
}

/** Calls `listener` after each edit or cursor movement in a document that gets suggestions. */
export function watchCursor(listener: CursorListener): vscode.Disposable {
  const reportSelection = (editor: vscode.TextEditor | undefined) => {
    if (editor && isServed(editor.document))
      listener(getCursorState(editor.document, editor.selection.active));
  };
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(reportSelection),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (textEditor === vscode.window.activeTextEditor) reportSelection(textEditor);
    }),
    // The selection is updated after this event, and never for the commit box, so the edit gives the position.
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges: [edit] }) => {
      if (edit && isServed(document))
        listener(getCursorState(document, document.positionAt(edit.rangeOffset + edit.text.length)), edit);
    }),
  );
}

/**
 * Calls `listener` with the primary cursor's offset after a selection event that no edit explains. Such events
 * can trail by several edits, as when dictation types a whole word.
 */
export function watchMovement(
  listener: (editor: vscode.TextEditor, offset: number) => void,
): vscode.Disposable {
  let editEnds: number[] = [];
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      // The last change of an event is the first cursor's, whose offset later edits do not shift.
      const change = contentChanges.at(-1);
      if (change && document === vscode.window.activeTextEditor?.document)
        editEnds = [
          ...editEnds.slice(-MAX_TRAILING_EDITS),
          shiftOffset(change.rangeOffset + change.rangeLength, contentChanges),
        ];
    }),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor, selections }) => {
      const offsets = selections.map(({ active }) => textEditor.document.offsetAt(active));
      const index = textEditor.selection.isEmpty ? editEnds.indexOf(Math.min(...offsets)) : -1;
      editEnds = index < 0 ? [] : editEnds.slice(index + 1);
      if (index < 0) listener(textEditor, offsets[0] ?? 0);
    }),
  );
}
