/** Requests ghost text where VS Code does not: after a cursor movement, and when a model becomes ready. */

import * as vscode from "vscode";
import { InlineCompletionRequest, type LanguageClient } from "vscode-languageclient/node";
import { type CursorListener, type CursorState, isSameState } from "./cursor";
import { getMode } from "./settings";

// Longer than the key repeat interval, so that Ctrl+Right passes the end of a line without accepting a word.
const IDLE_DELAY_MS = 400;
// On a busy machine a trigger can yield no request. `recordRequest` ends the attempts.
const MAX_TRIGGER_ATTEMPTS = 3;
// After a tab or a second space, the next Tab is for alignment. The server excludes bare list markers.
const UNFINISHED_SENTENCE = /[\p{L}\p{M}\p{N},;:'’] ?$/u;

export class GhostTextRefresher implements vscode.Disposable {
  private cursor?: CursorState;
  private isEligible = false;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly extensionId: string,
    private readonly getClient: () => LanguageClient | undefined,
  ) {}

  readonly onCursor: CursorListener = (cursor, edit) => {
    if (isSameState(this.cursor, cursor)) return;
    const isTyped = edit?.text.length === 1;
    this.cursor = cursor;
    this.isEligible = isTyped || (!cursor.after.trim() && UNFINISHED_SENTENCE.test(cursor.before.slice(-3)));
    this.scheduleRequest();
  };

  recordRequest(cursor: CursorState): void {
    if (isSameState(this.cursor, cursor)) clearTimeout(this.timer);
  }

  /** Ghost text is shown once for a cursor state: it must not change before Tab, or return after Escape. */
  recordGhostText(cursor: CursorState): void {
    if (isSameState(this.cursor, cursor)) this.isEligible = false;
  }

  scheduleRequest(attemptCount = MAX_TRIGGER_ATTEMPTS): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.request(attemptCount), IDLE_DELAY_MS);
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  private request(attemptCount: number): void {
    const document = this.cursor?.document;
    const client = this.getClient();
    if (!this.isEligible || !client || !document || getMode(document) !== "ghost") return;
    if (!vscode.workspace.getConfiguration("editor", document).get("inlineSuggest.enabled")) return;
    // With a selection, Tab indents.
    const editor = vscode.window.activeTextEditor;
    if (editor?.document === document && !editor.selection.isEmpty) return;
    if (attemptCount > 1) this.scheduleRequest(attemptCount - 1);
    // VS Code caches each provider's response for a position, so the provider is registered again.
    const feature = client.getFeature(InlineCompletionRequest.method);
    feature?.clear();
    feature?.initialize(client.initializeResult?.capabilities ?? {}, client.clientOptions.documentSelector);
    void vscode.commands.executeCommand("editor.action.inlineSuggest.trigger", {
      explicit: false,
      providerId: `${this.extensionId}:*`,
    });
  }
}
