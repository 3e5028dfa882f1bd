/** Keeps a suggestion from being inserted at any text or cursor position but the one it was computed for. */

import * as vscode from "vscode";
import { type CursorListener, type CursorState, hasSameSuffix } from "./cursor";

const VERIFY_COMMAND = "nextword.verifyAcceptance";

export type AcceptListener = (acceptedPrefix: string) => void;

export class StaleSuggestionGuard implements vscode.Disposable {
  /** The cursor state of the last suggestion, until that is hidden. */
  private suggestedAt?: CursorState;
  private cursor?: CursorState;
  private lastEdit?: { edit: vscode.TextDocumentContentChangeEvent; oldLine: string };
  private readonly command = vscode.commands.registerCommand(VERIFY_COMMAND, this.verifyAcceptance, this);

  /** VS Code keeps the list open after Right, End or Delete, and ghost text after Delete. */
  readonly onCursor: CursorListener = (cursor, edit) => {
    if (edit) {
      const old = this.cursor;
      const isOnCursorLine = old?.document === cursor.document && old.line === edit.range.start.line;
      this.lastEdit = isOnCursorLine ? { edit, oldLine: old.before + old.after } : undefined;
    }
    this.cursor = cursor;
    if (!this.suggestedAt || hasSameSuffix(this.suggestedAt, cursor)) return;
    this.suggestedAt = undefined;
    void hideSuggestions();
  };

  /**
   * Records a suggestion that replaces `range` with `text`, and returns the command for its item.
   * `onAccept` receives the text before the cursor, once the suggestion is accepted and verified.
   */
  track(cursor: CursorState, range: vscode.Range, text: string, onAccept?: AcceptListener): vscode.Command {
    this.suggestedAt = cursor;
    const acceptedPrefix = cursor.before.slice(0, range.start.character) + text;
    // A correction also replaces the part of its word after the cursor.
    const [line, end] = [cursor.before + cursor.after, range.end.character];
    const rangeEnd = { ...cursor, before: line.slice(0, end), after: line.slice(end) };
    return { title: "", command: VERIFY_COMMAND, arguments: [rangeEnd, acceptedPrefix, onAccept] };
  }

  dispose(): void {
    this.command.dispose();
  }

  /**
   * Reverts the acceptance of a stale suggestion. Until a response arrives, VS Code lets Tab accept the previous
   * one, which overwrites whatever was typed since. `acceptedPrefix` is the expected text before the cursor.
   */
  private async verifyAcceptance(
    suggestedAt: CursorState,
    acceptedPrefix: string,
    onAccept?: AcceptListener,
  ): Promise<void> {
    if (!this.lastEdit || !this.cursor || !acceptedPrefix.endsWith(this.lastEdit.edit.text)) return;
    const { edit, oldLine } = this.lastEdit;
    const oldPrefix = oldLine.slice(0, edit.range.end.character);
    const keepsTypedText =
      oldPrefix === suggestedAt.before || acceptedPrefix.toLowerCase().startsWith(oldPrefix.toLowerCase());
    if (keepsTypedText && this.cursor.before === acceptedPrefix && this.cursor.after === suggestedAt.after)
      return onAccept?.(acceptedPrefix);
    const { start } = edit.range;
    const inserted = new vscode.Range(start, start.translate(0, edit.text.length));
    const revert = new vscode.WorkspaceEdit();
    revert.replace(suggestedAt.document.uri, inserted, oldPrefix.slice(start.character));
    await vscode.workspace.applyEdit(revert);
  }
}

export async function hideSuggestions(): Promise<void> {
  await Promise.all(
    ["editor.action.inlineSuggest.hide", "hideSuggestWidget"].map((name) =>
      vscode.commands.executeCommand(name),
    ),
  );
}
