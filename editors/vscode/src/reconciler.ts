/** Keeps the document in step with a draft: writes a pick, and moves or removes the space after it. */

import * as vscode from "vscode";
import { watchMovement } from "./cursor";
import { type Change, type Draft, getEndOffsets } from "./draft";

const MAX_HISTORY_LENGTH = 50;

export class Reconciler implements vscode.Disposable {
  private editor?: vscode.TextEditor;
  private draft?: Draft;
  /** The states with a pending space since the cursor last moved. Undo returns to one of them. */
  private history: Draft[] = [];
  /** While an edit is in flight, events wait here: only its result tells whether the first change is ours. */
  private queue: { isChange: boolean; handle(): void }[] = [];
  private flushing?: Promise<void>;
  private needsUndoStop = false;

  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
      if (document !== this.editor?.document || contentChanges.length === 0) return;
      this.enqueue(() => this.onChange(document, contentChanges, reason), true);
    }),
    watchMovement((editor, offset) => {
      if (editor === this.editor) this.enqueue(() => this.draft?.offsets.includes(offset) || this.leave());
    }),
    vscode.window.onDidChangeActiveTextEditor(() => this.enqueue(() => this.leave())),
    vscode.window.onDidChangeWindowState(({ focused }) => focused || this.enqueue(() => this.leave())),
    vscode.workspace.onWillSaveTextDocument((event) => {
      if (event.document !== this.editor?.document) return;
      // A timed save comes in any pause, and the next word still needs the space.
      if (event.reason !== vscode.TextDocumentSaveReason.AfterDelay) this.enqueue(() => this.leave());
      event.waitUntil(this.waitUntilIdle());
    }),
  );

  /** Makes `draft` the current one. Without `needsUndoStop`, its edit joins the undo step of the last key. */
  startDraft(editor: vscode.TextEditor, draft: Draft, needsUndoStop = false): void {
    this.enqueue(() => {
      if (editor !== this.editor) this.history = [];
      [this.editor, this.draft, this.needsUndoStop] = [editor, draft, needsUndoStop];
    });
  }

  /** Whether a Backspace in the current word turned a pick back into its digit. */
  get isPickReverted(): boolean {
    return this.draft?.isPickReverted ?? false;
  }

  /** Makes the next Backspace an ordinary one. */
  keepPick(): void {
    this.enqueue(() => {
      if (this.draft) this.draft.restoredText = undefined;
    });
  }

  async waitUntilIdle(): Promise<void> {
    while (this.flushing) await this.flushing;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private enqueue(handle: () => void, isChange = false): void {
    this.queue.push({ isChange, handle });
    // Deferred, so that every listener of the current event runs first.
    this.flushing ??= Promise.resolve().then(() => this.flush());
  }

  private onChange(
    document: vscode.TextDocument,
    changes: readonly Change[],
    reason?: vscode.TextDocumentChangeReason,
  ): void {
    if (reason && this.history.length > 0) {
      const offsets = String(getEndOffsets(changes));
      const state = this.history.findLast((state) => String(state.offsets) === offsets);
      const isIntact = state?.offsets.every((offset) => readText(document, offset - 1, offset) === " ");
      this.draft = state && isIntact ? state.clone() : undefined;
    } else if (reason || !this.draft?.applyChanges(changes)) this.draft = undefined;
  }

  private leave(): void {
    this.draft?.removePendingSpace();
    this.history = [];
  }

  private async flush(): Promise<void> {
    while (this.queue.length > 0) {
      for (const { handle } of this.queue.splice(0)) handle();
      const { editor, draft } = this;
      if (!editor || !draft) break;
      const corrections = draft.getCorrections((start, end) => readText(editor.document, start, end));
      if (corrections.length > 0) {
        const isApplied = await applyChanges(editor, corrections, this.needsUndoStop).catch(() => false);
        const changeIndex = this.queue.findIndex(({ isChange }) => isChange);
        // VS Code refuses an edit for an old version. The keys that made it old are in the queue.
        if (!isApplied && changeIndex >= 0) continue;
        if (isApplied) this.queue.splice(changeIndex, 1);
        if (isApplied) draft.commitCorrections(corrections);
        this.needsUndoStop = false;
      }
      if (draft.actual !== draft.expected) this.draft = undefined;
      else if (draft.isSpacePending)
        this.history = [...this.history.slice(-MAX_HISTORY_LENGTH), draft.clone()];
    }
    this.flushing = undefined;
  }
}

export function readText(document: vscode.TextDocument, start: number, end: number): string {
  return document.getText(getRange(document, start, end));
}

function getRange(document: vscode.TextDocument, start: number, end: number): vscode.Range {
  return new vscode.Range(document.positionAt(start), document.positionAt(end));
}

/** Resolves to false if the document has changed meanwhile. */
export async function applyChanges(
  editor: vscode.TextEditor,
  changes: Change[],
  undoStopBefore: boolean,
): Promise<boolean> {
  const { document } = editor;
  const edits = changes.map(({ rangeOffset, rangeLength, text }) =>
    vscode.TextEdit.replace(getRange(document, rangeOffset, rangeOffset + rangeLength), text),
  );
  if (!vscode.window.visibleTextEditors.includes(editor)) {
    const workspaceEdit = new vscode.WorkspaceEdit();
    workspaceEdit.set(document.uri, edits);
    return !document.isClosed && vscode.workspace.applyEdit(workspaceEdit);
  }
  return editor.edit(
    (builder) => {
      // `replace` would leave the new text selected.
      for (const { range, newText } of edits) {
        builder.delete(range);
        builder.insert(range.end, newText);
      }
    },
    { undoStopBefore, undoStopAfter: true },
  );
}
